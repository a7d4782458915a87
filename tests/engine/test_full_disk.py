"""What a proof survives: a full disk, a want of memory, a file in its place and a lack of time."""

import errno
import gzip
import io
import json
import shutil
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import terminal
from forest_complexity._engine import checkpoints, filing, proof_files, saving
from forest_complexity._exact.search.lane import Lane
from forest_complexity._proofs.compiled import CompiledLane
from forest_complexity._runtime import transcript

GRID, OPTIMUM = nx.grid_2d_graph(7, 7), 909


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "grid.proof"


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / "saved"


@pytest.fixture(scope="module")
def whole_proof(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "grid.proof"
    assert solve(proof=path).proof_bound == OPTIMUM
    return path.read_bytes()


def solve(graph=GRID, **options):
    return fc.solve(graph, "search", workers=1, **options)


def names(path):
    return sorted(each.name for each in path.parent.iterdir())


def raises(error):
    def function(*_, **__):
        raise error

    return function


@pytest.fixture
def disk(monkeypatch):
    """The file of steps can grow to ``room`` bytes, and it gets more after ``failures``."""
    disk = SimpleNamespace(room=10**12, failures=10**9)

    class File(io.FileIO):
        def write(self, data):
            if (room := disk.room - self.tell()) > 0:
                return super().write(data[:room])
            disk.failures -= 1
            disk.room = disk.room if disk.failures else 10**12
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(transcript, "FileIO", File)
    monkeypatch.setattr(transcript, "_BLOCK", 10_000)
    return disk


@pytest.fixture
def work(monkeypatch):
    """Counts the search's steps, and stops the run as Ctrl-C would after ``most``."""
    work, real = SimpleNamespace(steps=0, most=10**12), Lane.advance

    def advance(lane, goal, wanted, budget):
        report = real(lane, goal, min(wanted, 2000), budget)
        work.steps += report.work
        if work.steps > work.most:
            budget.stop.set()
        return report

    monkeypatch.setattr(Lane, "advance", advance)
    return work


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_the_command_prints_and_saves_its_answer_though_files_cannot_grow(tmp_path):
    fc.solve(fc.instances.load("karate"))  # compiles
    line = f"ulimit -f 2; '{sys.executable}' -m forest_complexity solve karate --proof p -o c.json"
    done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, encoding="utf-8")
    value = fc.check(fc.instances.load("karate"), tmp_path / "c.json")
    assert (done.returncode, str(value) in done.stdout) == (2, True)
    assert "File too large" in done.stderr
    assert set(names(tmp_path / "p")) <= {"c.json", "p"}


@pytest.mark.parametrize("room", [0, 1, 50_000])
def test_a_full_disk_leaves_the_answer_and_the_proof_that_fits(proof, disk, room, caplog):
    disk.room = room
    result = solve(proof=proof)
    assert (result.value, result.optimal) == (OPTIMUM, True)
    assert (600 if room > 1 else 0) < result.proof_bound == fc.check_proof(GRID, proof) < OPTIMUM
    assert caplog.text.count("No space left") == 1
    assert f"room only for a proof of Λ ≥ {result.proof_bound}" in caplog.text
    assert names(proof) == ["grid.proof"]


def test_a_failure_is_said_while_the_run_goes_on(proof, disk, caplog, monkeypatch):
    disk.room, said, real = 0, [], Lane.advance
    monkeypatch.setattr(Lane, "advance", lambda *a: said.append(caplog.text) or real(*a))
    solve(proof=proof)
    assert "No space left" in said[len(said) // 2]


def test_a_passing_failure_costs_nothing(proof, checkpoint, disk):
    disk.room, disk.failures = 50_000, 3
    assert solve(proof=proof, checkpoint=checkpoint).proof_bound == OPTIMUM
    assert (disk.failures, fc.check_proof(GRID, proof)) == (0, OPTIMUM)


def test_a_run_goes_on_from_the_last_good_save(proof, checkpoint, disk, work, caplog):
    work.most = 100_000
    first = solve(proof=proof, checkpoint=checkpoint)
    saved = json.loads(checkpoint.read_text())
    work.most, disk.room = 150_000, saved["spool"][0] + 5
    solve(proof=proof, checkpoint=checkpoint)
    assert json.loads(checkpoint.read_text())["spool"] == saved["spool"]
    proof.unlink()
    disk.room, work.most = 10**12, 10**12
    assert solve(proof=proof, checkpoint=checkpoint, time_limit=0).proof_bound == first.proof_bound
    assert solve(proof=proof, checkpoint=checkpoint).proof_bound == OPTIMUM
    assert fc.check_proof(GRID, proof) == OPTIMUM
    assert "starts again" not in caplog.text


def test_long_steps_are_not_read_once_the_time_is_up(proof, checkpoint, work, monkeypatch, caplog):
    work.most = 100_000
    first = solve(proof=proof, checkpoint=checkpoint)
    before = {path: path.read_bytes() for path in proof.parent.iterdir()}
    monkeypatch.setattr(transcript, "_READ_AT_ONCE", 0)
    again = solve(proof=proof, checkpoint=checkpoint, time_limit=0)
    assert (again.value, again.lower_bound) == (first.value, first.lower_bound)
    assert "saved.steps: the time was up" in caplog.text
    assert {path: path.read_bytes() for path in proof.parent.iterdir()} == before


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """A disk of ``size`` bytes, which holds the test's folder. It notes the most that was used."""
    disk = SimpleNamespace(size=10**12, most=0)

    def usage(_=None):
        used = 0
        for path in list(tmp_path.iterdir()):
            if not path.name.startswith("saved") or path.suffix == ".steps":
                try:
                    used += min(path.stat().st_size, 512 * path.stat().st_blocks)
                except FileNotFoundError:  # a draft of the checkpoint
                    continue
        disk.most = max(disk.most, used)
        return SimpleNamespace(free=disk.size - used)

    real = transcript.Spool.read
    monkeypatch.setattr(transcript.Spool, "read", lambda *a: usage() and real(*a))
    monkeypatch.setattr(shutil, "disk_usage", usage)
    monkeypatch.setattr(transcript, "_BLOCK", 10_000)
    monkeypatch.setattr(saving, "_SPARE_BYTES", 10_000)
    return disk


sparse_files = pytest.mark.skipif(sys.platform != "linux", reason="it counts a file's blocks")


@sparse_files
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_run_stops_before_the_disk_is_full(proof, checkpoint, small_disk, monkeypatch, is_saved):
    monkeypatch.setattr(transcript, "_MOST_WAITING", 10_000)
    saves, real = [], Lane.advance  # a save before each slice, and not by the clock
    monkeypatch.setattr(checkpoints, "repeating", lambda save, _: nullcontext(saves.append(save)))

    def advance(lane, goal, wanted, budget):
        for save in saves[-1:]:
            save()
        return real(lane, goal, min(wanted, 2000), budget)

    monkeypatch.setattr(Lane, "advance", advance)
    small_disk.size, options = 100_000, {"checkpoint": checkpoint} if is_saved else {}
    result = solve(proof=proof, **options)
    assert not result.optimal
    assert 500 < result.proof_bound == fc.check_proof(GRID, proof)
    assert small_disk.most < small_disk.size
    small_disk.size = 10**12
    assert solve(proof=proof, **options).proof_bound == fc.check_proof(GRID, proof) == OPTIMUM


@sparse_files
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_proof_needs_no_second_copy(proof, checkpoint, small_disk, monkeypatch, is_saved):
    graph = nx.disjoint_union_all([GRID, nx.grid_2d_graph(6, 7), nx.petersen_graph()])
    real, steps = filing.file_all, []

    def file_all(problem, spool, *more):
        found = real(problem, spool, *more)
        steps.append(spool.written)
        small_disk.size = spool.written + 50_000
        return found

    monkeypatch.setattr(filing, "file_all", file_all)
    result = solve(graph, proof=proof, checkpoint=checkpoint if is_saved else None)
    assert result.value == fc.check_proof(graph, proof)
    assert steps[0] <= small_disk.most < small_disk.size < steps[0] + proof.stat().st_size


def test_success_removes_the_steps_and_is_not_repeated(proof, checkpoint, work, caplog):
    for _ in range(2):
        work.steps = 0
        assert solve(proof=proof, checkpoint=checkpoint).proof_bound == OPTIMUM
        assert names(proof) == ["grid.proof", "saved"]
    assert (work.steps, caplog.text) == (0, "")


@pytest.mark.parametrize("failing_saves", ["the last", "all"])
def test_a_failed_last_save_does_not_make_the_proof_start_again(
    proof, checkpoint, work, monkeypatch, caplog, failing_saves
):
    work.most = 100_000
    solve(proof=proof, checkpoint=checkpoint)
    real, work.most = checkpoints.write_atomically, 10**12

    def write(path, text, **options):
        if failing_saves == "all" or json.loads(text)["spool"] is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(path, text, **options)

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "write_atomically", write)
        assert solve(proof=proof, checkpoint=checkpoint).proof_bound == OPTIMUM
    assert "out of date" in caplog.text
    work.steps = 0
    assert solve(proof=proof, checkpoint=checkpoint).proof_bound == OPTIMUM
    assert "starts again" not in caplog.text
    assert work.steps == 0 or failing_saves == "all"
    assert (names(proof), fc.check_proof(GRID, proof)) == (["grid.proof", "saved"], OPTIMUM)


def test_a_killed_runs_steps_are_removed_and_any_other_file_stays(proof):
    steps, graph = proof.with_name("grid.proof.steps"), nx.petersen_graph()
    steps.write_text("mine")
    with pytest.raises(fc.InputError, match=r"grid\.proof\.steps: it is not the steps"):
        fc.solve(graph, proof=proof)
    assert steps.read_text() == "mine"
    steps.write_bytes(gzip.compress(b'["round"]\n') * 1000)
    assert fc.solve(graph, proof=proof).proof_bound == fc.check_proof(graph, proof) == 98
    assert names(proof) == ["grid.proof"]


def test_the_progress_line_has_the_size_of_the_steps(proof):
    assert terminal._size(str(proof)) == terminal._size(None) == ""
    proof.write_bytes(bytes(2_500_000))
    assert terminal._size(str(proof)) == "proof 2.5 MB"


def test_a_want_of_memory_is_no_damage(proof, whole_proof, monkeypatch, caplog):
    proof.write_bytes(whole_proof)
    monkeypatch.setattr(CompiledLane, "follow", raises(MemoryError))
    with pytest.raises(MemoryError):
        fc.check_proof(GRID, proof)
    assert solve(proof=proof, time_limit=0).lower_bound < OPTIMUM
    assert (proof.read_bytes(), names(proof)) == (whole_proof, ["grid.proof"])
    assert "not checked" in caplog.text


def test_a_want_of_memory_costs_no_checkpoint_and_no_answer(checkpoint, monkeypatch, caplog):
    graph = nx.petersen_graph()
    solve(graph, checkpoint=checkpoint)
    before = checkpoint.read_bytes()
    monkeypatch.setattr(checkpoints, "write_atomically", raises(MemoryError))
    assert solve(graph, checkpoint=checkpoint).value == 98
    assert "out of date: out of memory" in caplog.text
    monkeypatch.setattr(checkpoints, "_digest", raises(MemoryError))
    with pytest.raises(MemoryError):
        solve(graph, checkpoint=checkpoint)
    assert checkpoint.read_bytes() == before


def test_a_large_proof_stays_unchecked_and_earns_no_credit(proof, whole_proof, monkeypatch, caplog):
    proof.write_bytes(whole_proof)
    monkeypatch.setattr(proof_files, "_CHECKED_AT_ONCE", 0)
    monkeypatch.setattr(proof_files, "checked_bound", raises(AssertionError))
    result = solve(nx.Graph(list(GRID.edges)[::-1]), proof=proof, time_limit=0)
    assert 0 < result.proof_bound <= result.lower_bound < OPTIMUM
    assert (proof.read_bytes(), names(proof)) == (whole_proof, ["grid.proof"])
    assert "It claims Λ ≥ 909, which was not checked" in caplog.text


def test_a_signal_ends_the_check_of_a_large_proof(proof, whole_proof, monkeypatch):
    proof.write_bytes(whole_proof)
    monkeypatch.setattr(proof_files, "_CHECKED_AT_ONCE", 0)
    best, real, records = solve(), CompiledLane.follow, []
    checked = proof_files.checked_bound

    def check(graph, weights, path, budget):
        def follow(*arguments):
            records.append(budget.stop.set())
            return real(*arguments)

        monkeypatch.setattr(CompiledLane, "follow", follow)
        return checked(graph, weights, path, budget)

    monkeypatch.setattr(proof_files, "checked_bound", check)
    assert not solve(proof=proof, initial=best).optimal
    assert (len(records), proof.read_bytes()) == (1, whole_proof)


@pytest.mark.parametrize("is_small", [True, False])
@pytest.mark.parametrize("case", ["cut short", "another graph", "other weights"])
def test_any_other_proof_is_moved_aside(proof, whole_proof, monkeypatch, case, is_small):
    held = whole_proof[:-1000] if case == "cut short" else whole_proof
    graph = nx.grid_2d_graph(7, 7 + (case == "another graph"))
    weights = [1 + (case == "other weights")] * len(graph)
    proof.write_bytes(held)
    monkeypatch.setattr(proof_files, "_CHECKED_AT_ONCE", 10**9 * is_small)
    result = solve(graph, weights=weights, proof=proof, time_limit=0)
    assert result.proof_bound == fc.check_proof(graph, proof, weights)
    assert proof.with_name("grid.proof.old").read_bytes() == held


def test_a_proof_costs_tiny_components_nothing_of_their_answer(proof, checkpoint, work):
    graph = nx.disjoint_union_all(nx.gnp_random_graph(9, 0.4, seed) for seed in range(100))
    optimum, shown = fc.solve(graph).value, []
    while optimum not in shown:
        work.steps, work.most = 0, 2000
        result = fc.solve(graph, proof=proof, checkpoint=checkpoint)
        assert (result.value, result.optimal) == (optimum, True)
        shown.append(fc.check_proof(graph, proof))
        assert len(shown) < 50
    assert len(shown) > 1
