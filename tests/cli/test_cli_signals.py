"""A command keeps its answer at a signal, and its exit status whatever becomes of its output."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._files import outputs

COMMAND = [sys.executable, "-m", "forest_complexity"]
FULL = Path("/dev/full")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


def signalling(function, number, times=1):
    def signal_first(*arguments, **options):
        for _ in range(times):
            signal.raise_signal(number)
        return function(*arguments, **options)

    return signal_first


def test_sigterm_during_a_dissection_leaves_a_certificate(tmp_path, monkeypatch, capsys):
    from forest_complexity.heuristics import separators

    ranks = separators.multilevel_order

    def terminated(*arguments):
        for _ in range(2):  # as `timeout` does
            os.kill(os.getpid(), signal.SIGTERM)
        return ranks(*arguments)

    monkeypatch.setattr(separators, "multilevel_order", terminated)
    name, path = "delaunay:5000", tmp_path / "c.json"
    options = ["--method", "dissection", "--time-limit", "1e6", "--json", "-o", str(path)]
    assert main(["solve", name, *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["interrupted"]
    assert fc.check(fc.instances.load(name), path) == result["value"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize(
    ("number", "times", "status"),
    [(signal.SIGTERM, 2, 0), (signal.SIGINT, 1, 0), (signal.SIGINT, 2, 130)],
)
def test_only_a_second_ctrl_c_breaks_into_saving(number, times, status, tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "write", signalling(outputs.write, number, times))
    assert main(["solve", "petersen", "-o", str(tmp_path / "c.json")]) == status
    assert (tmp_path / "c.json").exists() == (status == 0)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_before_any_answer_gives_the_shells_status(number, status, monkeypatch):
    monkeypatch.setattr("forest_complexity._cli.build_parser", signalling(None, number))
    assert main(["solve", "petersen"]) == status


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("solve petersen --json", 0), ("info missing.gr", 2), ("solve --no-such-flag", 2)],
)
def test_unwritable_standard_error_does_not_change_the_status(arguments, status):
    with FULL.open("w") as full:
        done = subprocess.run(COMMAND + arguments.split(), stdout=subprocess.PIPE, stderr=full)
    assert done.returncode == status
    assert status or json.loads(done.stdout)["value"] == 98


def test_unwritable_standard_output_is_a_failed_write():
    with FULL.open("w") as full:
        assert (
            subprocess.run([*COMMAND, "info", "path:3"], stdout=full, stderr=full).returncode == 2
        )


def test_redirected_output_is_utf_8():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "λ" in subprocess.check_output([*COMMAND, "--help"], env=environment).decode()
