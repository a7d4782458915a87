"""Long runs: the results file, killed runs and workers, and the executors."""

import json
import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import crashing
import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._compare import Comparison, task
from forest_complexity._compare.results_file import ResultsFile

CYCLES = ["cycle:6", "cycle:7", crashing.FATAL, "cycle:9", "cycle:10"]
VALUES = [35, 42, 51, 58, 67]

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and locks")


class Counting(ThreadPoolExecutor):
    def __init__(self, interrupt_at=None):
        super().__init__(1)
        self.graphs, self.interrupt_at = [], interrupt_at

    def submit(self, function, row, work):
        if row.graph == self.interrupt_at:
            raise KeyboardInterrupt
        self.graphs.append(row.graph)
        return super().submit(function, row, work)


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.jsonl"


def ran(results, graphs=CYCLES, **options):
    """The graphs that a run had to solve."""
    with Counting() as executor:
        fc.compare(graphs, "layering", results=results, executor=executor, **options)
    return executor.graphs


def saved(results):
    return sorted(json.loads(line)["value"] for line in results.read_text().splitlines()[1:])


def test_a_run_resumes_from_wherever_its_file_was_cut(results):
    assert ran(results, jobs=1) == CYCLES
    whole = results.read_bytes()
    ends = [i for i, byte in enumerate(whole) if byte == ord("\n")]
    for cut, rows in [(0, 0), (9, 0), (ends[0], 0), (ends[2] - 1, 1), (ends[2], 2), (None, 5)]:
        results.write_bytes(whole[:cut])
        assert ran(results) == CYCLES[rows:]
        assert saved(results) == VALUES


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"time_limit": 5}, {"workers": 2}, {"weights": [2] * 6}]
)
def test_other_options_are_other_rows(results, change):
    assert ran(results, "cycle:6") == ran(results, "cycle:6", **change) == ["cycle:6"]
    assert ran(results, "cycle:6") == ran(results, "cycle:6", **change) == []


def test_a_changed_graph_or_version_is_run_again(results):
    assert ran(results, {"g": nx.path_graph(4)}) == ran(results, {"g": nx.star_graph(3)}) == ["g"]
    results.write_text(results.read_text().replace(f'"{fc.__version__}"', '"0.0.1"'))
    assert ran(results, {"g": nx.path_graph(4)}) == ["g"]


def test_a_failed_row_is_tried_again_and_replaced(results, tmp_path):
    path = tmp_path / "late.gr"
    assert ran(results, path) == ran(results, path) == []
    assert saved(results) == [None]
    path.write_text("p tw 1 0\n")
    assert ran(results, path) == ["late.gr"]
    assert saved(results) == [1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "my notes", "not a results file"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "cannot read"),
        (lambda text: text.replace('"value": 35', '"value": "35"'), "line 2"),
        (lambda text: text.replace('"value": 35', '"value": null'), "line 2"),
        (lambda text: text + "[" * 10**5 + "\n", "line 3"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_and_left_alone(results, damage, message):
    ran(results, "cycle:6")
    results.write_text(text := damage(results.read_text()))
    with pytest.raises(fc.InputError, match=message):
        ran(results)
    assert results.read_text() == text


@posix
def test_two_runs_cannot_share_a_file(results):
    first = ResultsFile(results, [])
    with pytest.raises(fc.InputError, match="another run"):
        ran(results)
    first.close()
    assert ran(results) == CYCLES


def test_ctrl_c_returns_and_keeps_the_finished_rows(results):
    with Counting(interrupt_at=CYCLES[2]) as executor:
        comparison = fc.compare(CYCLES, "layering", results=results, executor=executor, jobs=1)
    assert comparison.interrupted and [row.value for row in comparison.rows] == VALUES[:2]
    assert Comparison.load(results).rows == comparison.rows
    assert ran(results) == CYCLES[2:]


@posix
def test_a_killed_script_with_no_main_guard_resumes_and_leaves_no_worker(results, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, networkx as nx, forest_complexity as fc\n"
        "class Fatal(nx.Graph):\n"
        "    def __iter__(self): os.kill(os.getpid(), 9)\n"
        "print('started', flush=True)\n"
        f"graphs = [*{CYCLES[:2]}, Fatal([(1, 2)])]\n"
        f"fc.compare(graphs, 'layering', jobs=1, results={str(results)!r})\n"
    )
    # The worker shares the pipe for standard error, so this returns only when it has ended too.
    process = subprocess.run([sys.executable, script], capture_output=True, timeout=300)
    assert (process.returncode, process.stdout) == (-signal.SIGKILL, b"started\n")
    assert ran(results) == CYCLES[2:]
    assert saved(results) == VALUES


def assert_only_the_fatal_row_failed(comparison, cause):
    assert [row.value for row in comparison.rows] == [35, 42, None, 58, 67]
    assert cause in comparison.rows[2].error


@posix
def test_a_crashed_worker_costs_one_row(monkeypatch):
    monkeypatch.setattr(task, "run", crashing.always)
    assert_only_the_fatal_row_failed(fc.compare(CYCLES, "layering", jobs=2), "died (signal 9")


@posix
def test_a_crash_that_breaks_the_callers_executor_costs_one_row(monkeypatch):
    monkeypatch.setattr(task, "run", crashing.always)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        comparison = fc.compare(CYCLES, "layering", executor=executor)
    assert_only_the_fatal_row_failed(comparison, "died (signal 9")


@posix
def test_a_dask_worker_that_is_killed_mid_run_costs_no_row(monkeypatch, results, tmp_path):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(task, "run", partial(crashing.once, tmp_path / "killed"))
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as cluster:
        address = cluster.scheduler_address
        comparison = fc.compare(CYCLES, "layering", scheduler=address, results=results)
    assert (tmp_path / "killed").exists()
    assert [row.value for row in comparison.rows] == saved(results) == VALUES
