"""The commands solve, check and export, and what all commands share."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from forest_complexity import _cli
from forest_complexity._cli import parser
from forest_complexity._cli import solve as _solve
from forest_complexity._cli import terminal as progress
from forest_complexity._model.graph import LabelledGraph
from forest_complexity._model.results import Progress

COMMAND = [sys.executable, "-m", "forest_complexity"]
HEXAGON = "a b\nb c\nc d\nd e\ne f\nf a\n"
QUICK = "--method tree-layering"

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs terminals, signals or /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.txt").write_text(HEXAGON)
    Path("w.csv").write_text("".join(f"{label},2\n" for label in "abcdef"))


@pytest.fixture
def run(capsys):
    """Run a command line, require its exit status, and return what it printed."""

    def run(line, status=0):
        try:
            got = _cli.main(line.split(" "))
        except SystemExit as stop:
            got = stop.code
        printed = capsys.readouterr()
        assert got == status, printed.err
        return printed

    return run


def modules_after(line):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        "from forest_complexity._cli import main; sys.exit(main())"
    )
    return subprocess.check_output([sys.executable, "-c", script, *line.split()], text=True).split()


def test_solve_says_what_it_read_and_found(run):
    first, *rest = run("solve g.txt").out.splitlines()
    assert "6 vertices" in first
    rows = {line[:23].strip(): line[23:] for line in rest}
    assert (rows["λ"], rows["gap"], rows["proved optimal"]) == ("35", "0.00%", "yes")
    assert float(rows["effective sample size"]) == pytest.approx(36 / 35, rel=1e-5)


def test_json_is_one_object_and_all_that_is_on_standard_output(run):
    printed = run("solve g.txt --json --weights w.csv --seed 3 --workers 1 --time-limit 9")
    expected = {"vertices": 6, "edges": 6, "value": 140, "lower_bound": 140, "optimal": True}
    assert json.loads(printed.out).items() >= {**expected, "method": "auto"}.items()
    assert "6 vertices" in printed.err
    assert "\r" not in printed.err


def test_check_says_whose_weights_it_used(run):
    run(f"solve g.txt {QUICK} --output c.json")
    assert run("check g.txt c.json").out == "valid: λ = 35\n"
    assert "wrong λ" in run("check g.txt c.json --weights w.csv", 1).err
    run(f"solve g.txt {QUICK} --weights w.csv --output c.json")
    assert "140, with the certificate's own weights" in run("check g.txt c.json").out
    assert json.loads(run("check g.txt c.json --json").out)["weights"] == "certificate"
    assert json.loads(run("check g.txt c.json --json --weights w.csv").out)["weights"] == "file"


def test_an_invalid_certificate_has_status_1(run):
    run(f"solve g.txt {QUICK} -o c.json")
    Path("g.txt").write_text(HEXAGON + "a z\n")
    printed = run("check g.txt c.json --json", 1)
    assert printed.err == "invalid certificate: vertex 'z' is missing from φ\n"
    assert json.loads(printed.out)["valid"] is False
    run("solve karate --initial c.json", 1)


def test_a_certificate_is_improved_in_place(run):
    best = json.loads(run("solve karate --method tree-layering -o c.json --json").out)["value"]
    again = run("solve karate --method layering --initial c.json -o c.json --json")
    assert json.loads(again.out)["value"] == best < 916
    run("check karate c.json")


def test_a_file_wins_over_an_instance_and_a_folder_does_not(run):
    Path("karate").write_text(HEXAGON)
    assert json.loads(run(f"solve karate {QUICK} --json").out)["vertices"] == 6
    Path("karate").unlink()
    Path("karate").mkdir()
    assert json.loads(run(f"solve karate {QUICK} --json").out)["vertices"] == 34


def test_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(HEXAGON.encode())))
    assert json.loads(run(f"solve - {QUICK} --json").out)["value"] == 35


def test_export(run):
    run("export g.txt --weights w.csv --output m.lp")
    assert "+ 8 same_0_1" in Path("m.lp").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve", "GRAPH"),
        ("dissolve g.txt", "invalid choice"),
        ("solve nothing", "no such file, and no instance"),
        ("solve no\x1b[2J\nthing", "no\\x1b[2J\\nthing"),
        ("solve " + "x" * 5000, "no such file"),
        ("solve karate --format pace", "is an instance"),
        ("solve g.txt --format tiff", "tiff"),
        ("solve g.txt --method best", "unknown method 'best'"),
        ("solve g.txt --time-limit nan", "time_limit"),
        ("solve g.txt --workers 0", "workers"),
        ("solve g.txt --memory-limit lots", "500MB"),
        ("solve g.txt --weights nothing.csv", "nothing.csv"),
        ("solve g.txt --output no/c.json", "folder does not exist"),
        ("solve g.txt --output .", "is a folder"),
        ("solve g.txt --output -", "name of a file"),
        ("solve g.txt --output ./g.txt", "is an input"),
        ("solve g.txt --weights w.csv --output w.csv", "is an input"),
        ("check g.txt nothing.json", "nothing.json"),
        ("check g.txt g.txt", "not a certificate"),
        ("export g.txt --output m.txt", ".mps or .lp"),
    ],
    ids=lambda text: repr(text[:40]),
)
def test_bad_input_gets_one_line_before_any_solve(run, monkeypatch, line, cause):
    monkeypatch.setattr(_solve, "solve", None)
    printed = run(line, 2)
    assert cause in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert Path("g.txt").read_text() == HEXAGON


def test_labels_that_cannot_be_saved_are_refused_before_the_solve(run, monkeypatch):
    monkeypatch.setattr(_solve, "solve", None)
    graph = LabelledGraph.from_links([0.5, 1], [0], [1])
    monkeypatch.setattr("forest_complexity._cli.solve.load_graph", lambda arguments: graph)
    assert "label 0.5" in run("solve g.txt -o c.json", 2).err


@pytest.mark.skipif(sys.flags.dev_mode, reason="development mode shows the traceback")
def test_a_bug_is_neither_a_traceback_nor_a_verdict(run, monkeypatch):
    monkeypatch.setattr(_solve, "solve", None)
    assert run("solve g.txt", 70).err.startswith("internal error: TypeError")


@pytest.mark.parametrize(
    ("text", "size"), [("500MB", 5e8), ("1.5g", 1.5e9), ("2 GiB", 2**31), ("4000000", 4e6)]
)
def test_sizes(text, size):
    assert parser.byte_count(text) == size


def test_flags_may_stand_between_the_other_arguments(run):
    run(f"solve g.txt {QUICK} -o c.json")
    assert json.loads(run("check g.txt --json c.json").out)["valid"]
    assert "petersen" in run("instances kite --seed 1 petersen").out
    assert parser.build_parser().parse_args(["compare", "a", "--seed", "1", "b"]).graphs == [
        "a",
        "b",
    ]
    assert (
        parser.build_parser().parse_args(["check", "--json", "--", "-g.txt", "-c.json"]).certificate
        == "-c.json"
    )


def test_help_loads_no_numpy_and_check_no_numba(run):
    assert "numpy" not in modules_after("--help")
    run(f"solve g.txt {QUICK} -o c.json")
    assert not {"numba", "ortools"} & set(modules_after("check g.txt c.json"))


def test_progress_needs_a_terminal():
    with progress.live_progress() as on_progress:
        assert on_progress is None


def test_a_zero_value_has_no_gap():
    assert "gap 0.00%" in progress._text(Progress(0.0, 0, 0))


@posix
def test_a_full_disk_still_shows_the_answer(run):
    printed = run(f"solve g.txt {QUICK} --json --output /dev/full", 2)
    assert json.loads(printed.out)["value"] == 35
    assert "No space left" in printed.err


@posix
def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_best(run):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    line = "solve grid:6x6 --method cpsat --time-limit 300 --workers 1 --json --output c.json"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        while b"lower bound" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    os.close(screen)
    assert (process.returncode, result["interrupted"], result["optimal"]) == (0, True, False)
    assert json.loads(run("check grid:6x6 c.json --json").out)["value"] == result["value"]
