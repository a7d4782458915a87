"""Each write of a command fails in turn, once or from then on, and no work is lost."""

import errno
import io
import itertools
import json
import os
import shutil
from pathlib import Path

import pytest

import forest_complexity as fc
from forest_complexity import instances
from forest_complexity._cli import main
from forest_complexity._compare import pool
from forest_complexity._engine import schedule
from forest_complexity._exact.search.lane import Lane
from forest_complexity._runtime import transcript

SAMPLES = Path(__file__).parent.parent / "samples"
GRAPH, OPTIMUM = instances.load("grid:4x4"), 167


class Disk:
    """Counts each creation, write, sync and renaming, and fails those in ``failing``."""

    def __init__(self, monkeypatch, folder):
        self.failing, self.count, self.has_worked = range(0), 0, False
        disk, real_open, real_begin = self, Path.open, schedule.begin

        class File(io.FileIO):
            def write(self, data):
                half = super().write(data[: len(data) // 2])  # a failure tears what it writes
                disk.use()
                return half + super().write(data[half:])

        def is_ours(path):
            return isinstance(path, int) or Path(path).absolute().is_relative_to(folder)

        def opened(path, mode="r", *arguments, **keywords):
            if mode not in ("xb", "ab") or not is_ours(path):
                return real_open(path, mode, *arguments, **keywords)
            disk.use()
            return io.BufferedWriter(File(path, mode))

        def failing(real):
            def call(path, *arguments, **keywords):
                if is_ours(path):
                    disk.use()
                return real(path, *arguments, **keywords)

            return call

        def begin(*arguments):
            disk.has_worked = True
            return real_begin(*arguments)

        monkeypatch.setattr(Path, "open", opened)
        monkeypatch.setattr(transcript, "FileIO", File)
        monkeypatch.setattr(schedule, "begin", begin)
        for name in ("open", "fsync", "rename", "replace"):
            monkeypatch.setattr(os, name, failing(getattr(os, name)))

    def use(self):
        self.count += 1
        if self.count in self.failing:
            raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(autouse=True)
def start(tmp_path, monkeypatch):
    """The folder of which each run gets a copy."""
    monkeypatch.setattr(pool, "call_apart", lambda _, call, *given: call(*given))  # is quicker
    (tmp_path / "start").mkdir()
    monkeypatch.chdir(tmp_path / "start")


@pytest.fixture(params=[1, 10**9], ids=["once", "from then on"])
def sweep(request, tmp_path, monkeypatch, capsys):
    """Yields the status and printed JSON of each run that got to work, in that run's folder."""

    def runs(line, precious):
        disk, worked = Disk(monkeypatch, tmp_path), 0
        before = {name: Path(name).read_bytes() for name in precious}
        for first in itertools.count(1):
            monkeypatch.chdir(shutil.copytree(tmp_path / "start", tmp_path / str(first)))
            capsys.readouterr()
            disk.count, disk.has_worked = 0, False
            disk.failing = range(first, first + request.param)
            status, disk.failing = main([*line.split(), "--json"]), range(0)
            has_failed, printed = disk.count >= first, capsys.readouterr()
            assert status in ((0, 2) if has_failed else (0,)), printed.err
            for name, content in before.items():
                places = [Path(name), *Path().glob(f"{name}.old*")]
                assert content in [x.read_bytes() for x in places if x.exists()], (first, name)
            assert not list(Path().rglob("*.tmp"))
            if disk.has_worked:
                worked += 1
                yield status, json.loads(printed.out)
            else:
                assert "cannot write" in printed.err
            if not has_failed:
                break
        assert worked > 5

    runs.is_lasting = request.param > 1
    return runs


def holds(path, check):
    """What checking an output gives, or else the copy that could not take its place."""
    for name in (path, f"{path}.new"):
        try:
            return check(GRAPH, name)
        except (fc.InputError, fc.InvalidCertificate):
            pass
    return None


def stop_a_proof_halfway(monkeypatch):
    real, calls = Lane.advance, itertools.count()

    def advance(lane, goal, wanted, budget):
        if next(calls) > 3:
            budget.stop.set()
        return real(lane, goal, min(wanted, 20), budget)

    with monkeypatch.context() as patch:
        patch.setattr(Lane, "advance", advance)
        result = fc.solve(GRAPH, "search", workers=1, checkpoint="c", proof="p")
    assert result.proof_bound < OPTIMUM and Path("c.steps").stat().st_size


@pytest.mark.parametrize("checkpoint", ["none", "new", "resumed"])
def test_solve(checkpoint, sweep, monkeypatch, caplog):
    if checkpoint == "resumed":
        stop_a_proof_halfway(monkeypatch)
    shutil.copy(SAMPLES / "proof-version-1.proof", "p")
    shutil.copy(SAMPLES / "0.2.0" / "karate.json", "a.json")
    Path("a.json.old").write_text("earlier work")
    line = "solve grid:4x4 --method search --workers 1 -o a.json --proof p"
    line += "" if checkpoint == "none" else " --checkpoint c"
    for status, answer in sweep(line, ["p", "a.json", "a.json.old"]):
        assert answer["value"] == OPTIMUM and answer["optimal"]
        saved = [holds("a.json", fc.check), holds("p", fc.check_proof)].count(OPTIMUM)
        assert saved == 2 or status == 2
        assert saved or sweep.is_lasting
        if "proof_bound" in answer:
            assert fc.check_proof(GRAPH, "p") == answer["proof_bound"]
        caplog.clear()
        assert main(line.split()) == 0
        assert "starts again" not in caplog.text
        assert fc.check_proof(GRAPH, "p") == fc.check(GRAPH, "a.json") == OPTIMUM
        assert not list(Path().glob("*.steps"))


def test_eliminate(sweep):
    shutil.copy(SAMPLES / "elimination-version-1.json", "a.json")
    for status, answer in sweep("eliminate cycle:8 -o a.json", ["a.json"]):
        assert answer["optimal"]
        assert status == 2 or fc.check(instances.load("cycle:8"), "a.json") == answer["value"]


def test_compare(sweep):
    fc.compare("cycle:5", "layering", reference=False, results="r").save("t.csv")
    earlier, values = Path("t.csv").read_bytes(), [35, 42, 51]
    line = "compare cycle:6..8 --methods layering --no-reference --jobs 1"
    line += " --results r --certificates kept --output t.csv"
    for status, answer in sweep(line, []):
        assert [row["value"] for row in answer["rows"]] == values
        first, *saved = fc.Comparison.load("r").rows
        table, kept = Path("t.csv").read_bytes(), [row["certificate"] for row in answer["rows"]]
        assert first.graph == "cycle:5" and (table == earlier or table.count(b"\n") == 4)
        written = [len(saved) == 3, table != earlier, *map(bool, kept)]
        assert written.count(False) <= 1 or sweep.is_lasting
        assert all(written) or status == 2
        assert main(line.split()) == 0
        rows = fc.Comparison.load("r").rows[1:]
        checked = (fc.check(instances.load(x.graph), f"kept/{x.certificate}") for x in rows)
        assert sorted(checked) == values
