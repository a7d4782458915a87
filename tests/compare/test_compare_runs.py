"""Long runs: the results file, killed runs and workers, and the executors."""

import errno
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import crashing
import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._compare import Comparison, pool, results_file, task
from forest_complexity._compare.results_file import ResultsFile
from forest_complexity._compare.rows import Row

CYCLES = ["cycle:6", "cycle:7", crashing.FATAL, "cycle:9", "cycle:10"]
VALUES = [35, 42, 51, 58, 67]
SAMPLES = Path(__file__).parent.parent / "samples"

# The status of a process that `os.kill(pid, 9)` has ended, and the words for it.
KILLED, DIED = (9, "died (status 9") if sys.platform == "win32" else (-9, "died (signal 9")


class Counting(ThreadPoolExecutor):
    def __init__(self, interrupt_at=None):
        super().__init__(1)
        self.graphs, self.batches, self.interrupt_at = [], 0, interrupt_at

    def submit(self, function, tasks):
        graphs = [task.row.graph for task in tasks]
        if self.interrupt_at in graphs:
            raise KeyboardInterrupt
        future = super().submit(function, tasks)
        self.graphs += graphs[: len(future.result())]
        self.batches += 1
        return future


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.jsonl"


def ran(results, graphs=CYCLES, **options):
    """The graphs that a run had to solve."""
    with Counting() as executor:
        fc.compare(
            graphs, "layering", results=results, executor=executor, reference=False, **options
        )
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


def test_a_worker_of_another_version_gives_no_value(results, monkeypatch):
    monkeypatch.setattr(task, "__version__", "0.0.1")
    ran(results, "cycle:6")
    (row,) = Comparison.load(results).rows
    assert row.value is None and "has version 0.0.1" in row.error


def test_a_worker_of_another_python_gives_no_value():
    row = Row("g", "mine")
    answer = task.run(task.Task(row, None, None, function=b"never loaded", python=(3, 99)))
    assert answer.row.error.endswith("and not 3.99")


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
        (lambda text: text.replace('"version": 3', '"version": 4'), "format version 4"),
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


@pytest.mark.parametrize(
    ("line", "changes", "message"),
    [
        (4, {"value": 200}, "line 4: λ = 200 is under its own lower bound 216"),
        (4, {"value": 541}, "line 4: λ = 541 is under the lower bound 542 in "),
        (4, {"optimal": True}, "line 4: it is called optimal"),
        (5, {"value": 543, "lower_bound": 543}, "line 5: the lower bound 543 is above λ = 542"),
        (2, {"instance": "nothing"}, "line 2: unknown instance"),
        (3, {"fingerprint": None}, "line 3: not a row"),
        (3, {"value": 10**400}, "line 3: not a row"),
    ],
)
def test_an_impossible_row_is_refused_by_its_line(results, line, changes, message):
    lines = (SAMPLES / "0.1.0" / "results.jsonl").read_text().splitlines()
    lines[line - 1] = json.dumps(json.loads(lines[line - 1]) | changes)
    results.write_text(text := "\n".join([*lines, ""]))
    for use in (Comparison.load, ran):
        with pytest.raises(fc.InputError, match=message):
            use(results)
    assert results.read_text() == text


def test_a_saved_row_that_a_new_proof_disproves_is_refused(results):
    graph = nx.gnm_random_graph(11, 19, seed=1)  # no formula or table knows it
    ran(results, graph)
    header, row = results.read_text().splitlines()
    least = json.loads(row)["lower_bound"]
    results.write_text(f"{header}\n{json.dumps(json.loads(row) | {'value': least})}\n")
    with Counting() as executor, pytest.raises(fc.InputError, match=r"line 2: .* in line 3"):
        fc.compare(graph, ["layering", "auto"], results=results, executor=executor)


def test_a_file_of_version_1_is_carried_on(results):
    results.write_bytes((SAMPLES / "0.1.0" / "results.jsonl").read_bytes())
    before = Comparison.load(results).rows
    ran(results, "cycle:6")
    assert Comparison.load(results).rows[:-1] == before and len(before) == 4


def test_the_sample_of_version_2_loads():
    rows = Comparison.load(SAMPLES / "results-version-2.jsonl").rows
    assert [(row.method, row.value, row.public, bool(row.code)) for row in rows] == [
        ("auto", 98, "petersen", False),
        ("one_bag", 100, "petersen", True),
    ]
    assert all(row.certificate.endswith(".json") for row in rows)


def test_a_file_that_was_edited_by_hand_loads(results):
    sample = SAMPLES / "results-version-3.jsonl"
    text = "\ufeff" + sample.read_text().replace("\n", "\r\n \r\n")
    results.write_bytes(text.encode())
    assert Comparison.load(results).rows == Comparison.load(sample).rows
    results.write_bytes(text.replace('"value": 81', '"value": 5').encode())
    with pytest.raises(fc.InputError, match="line 3: λ = 5"):
        Comparison.load(results)


def test_the_sample_of_version_3_loads():
    rows = Comparison.load(SAMPLES / "results-version-3.jsonl").rows
    assert [(row.method, row.value, row.best, row.gap_to, bool(row.labelling)) for row in rows] == [
        ("layering", 81, 78, "optimum", False),
        ("one_bag", 81, 78, "optimum", True),
    ]


def test_a_row_of_the_unsound_search_keeps_its_value_and_proves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES / "false-claims", tmp_path / "copy"))
    stored = json.loads(Path("results.jsonl").read_text().splitlines()[1])
    before = Comparison.load("results.jsonl")
    (old,) = before.rows
    assert (old.value, old.gap_to, old.optimal, old.lower_bound) == (54, "best known", False, 0)
    assert before.summary[0].proved == 0
    command = ["compare", "glued.gr", "--methods", "search", "--results", "results.jsonl"]
    assert main(command) == 0
    rows = Comparison.load("results.jsonl").rows
    assert [(x.value, x.optimal, x.best, x.gap_to) for x in rows] == [
        (54, False, 53, "optimum"),
        (53, True, 53, "optimum"),
    ]
    assert json.loads(Path("results.jsonl").read_text().splitlines()[1]).items() >= stored.items()
    with Counting() as executor:
        (row,) = fc.compare("glued.gr", "auto", results="results.jsonl", executor=executor).rows
    assert (row.value, row.version) == (53, fc.__version__)


def test_a_full_disk_costs_no_row(results, monkeypatch, caplog):
    def full(row):
        monkeypatch.undo()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(results_file, "_line", full)
    assert ran(results) == CYCLES
    assert caplog.text.count("No space left") == 1
    assert saved(results) == VALUES


def test_tiny_graphs_travel_in_batches_and_a_slow_batch_hands_back_the_rest(monkeypatch):
    graphs = [f"cycle:{n}" for n in range(6, 46)]
    for seconds, most_batches in [(100, 2), (-1, 40)]:
        monkeypatch.setattr(pool, "BATCH_SECONDS", 100)
        monkeypatch.setattr(task, "BATCH_SECONDS", seconds)
        with Counting() as executor:
            rows = fc.compare(graphs, "layering", executor=executor).rows
        assert executor.batches == most_batches
        assert executor.graphs == graphs == [row.graph for row in rows if row.gap == 0]


def test_rows_are_saved_again_once_the_disk_has_room(results, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    rows = fc.compare(CYCLES[:3], "layering", reference=False).rows
    with closing(results_file.ResultsFile(results)) as file:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            file.append(rows[0])
        file.append(rows[1])
        file.append(rows[2])
        assert saved(results) == VALUES[:3]


def test_a_row_whose_certificate_is_lost_or_altered_is_run_again(results, tmp_path):
    folder = tmp_path / "kept"
    assert ran(results) == ran(results, certificates=folder) == CYCLES
    assert ran(results, certificates=folder) == ran(results) == []
    first, second, *_ = (folder / row.certificate for row in Comparison.load(results).rows)
    first.replace(second)
    assert ran(results, certificates=folder) == CYCLES[:2]
    assert saved(results) == VALUES and len(list(folder.glob("*.json"))) == 5


@pytest.mark.skipif(sys.platform == "win32", reason="no process can catch its SIGTERM")
def test_sigterm_ends_the_command_as_ctrl_c_does(results, tmp_path):
    (tmp_path / "endless.py").write_text(
        "import time\n"
        "def wait(graph, weights, seed, time_limit):\n"
        "    print('waiting')\n"
        "    time.sleep(1000)\n"
    )
    options = ["--methods", "layering,endless:wait", "--jobs", "1", "--results", results, "--csv"]
    command = [sys.executable, "-m", "forest_complexity", "compare", "cycle:100", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        assert b"waiting\n" in process.stderr
        process.terminate()
        out, _ = process.communicate(timeout=300)  # the worker shares a pipe, so it has ended too
    assert process.returncode == 128 + signal.SIGTERM
    assert b"cycle:100,layering,100,100,787" in out and saved(results) == [787]


def test_two_runs_cannot_share_a_file(results):
    first = ResultsFile(results)
    with pytest.raises(fc.InputError, match="another run"):
        ran(results)
    first.close()
    assert ran(results) == CYCLES


def test_ctrl_c_returns_and_keeps_the_finished_rows(results, monkeypatch):
    monkeypatch.setattr(pool, "_LARGEST_BATCH", 1)
    with Counting(interrupt_at=CYCLES[2]) as executor:
        comparison = fc.compare(CYCLES, "layering", results=results, executor=executor, jobs=1)
    assert comparison.interrupted and [row.value for row in comparison.rows] == VALUES[:2]
    assert Comparison.load(results).rows == comparison.rows
    assert ran(results) == CYCLES[2:]


def test_a_killed_script_with_no_main_guard_resumes_and_leaves_no_worker(results, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, networkx as nx, forest_complexity as fc\n"
        "class Fatal(nx.Graph):\n"
        "    def __iter__(self): os.kill(os.getpid(), 9)\n"
        "print('started', flush=True)\n"
        f"graphs = [{CYCLES[0]!r}, Fatal([(1, 2)])]\n"
        f"fc.compare(graphs, 'layering', jobs=1, results={str(results)!r})\n"
    )
    # The worker shares the pipe for standard error, so this returns only when it has ended too.
    process = subprocess.run([sys.executable, script], capture_output=True, timeout=300)
    assert (process.returncode, process.stdout.split()) == (KILLED, [b"started"])
    assert ran(results) == CYCLES[1:]
    assert saved(results) == VALUES


def assert_only_the_fatal_row_failed(comparison, cause):
    assert [row.value for row in comparison.rows] == [35, 42, None, 58, 67]
    assert cause in comparison.rows[2].error


def test_a_crashed_worker_costs_one_row(monkeypatch):
    monkeypatch.setattr(pool, "run_batch", crashing.always)
    assert_only_the_fatal_row_failed(fc.compare(CYCLES, "layering", jobs=2), DIED)


def test_a_crash_that_breaks_the_callers_executor_costs_one_row(monkeypatch):
    monkeypatch.setattr(pool, "run_batch", crashing.always)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        comparison = fc.compare(CYCLES, "layering", executor=executor)
    assert_only_the_fatal_row_failed(comparison, DIED)


def test_a_dask_worker_that_is_killed_mid_run_costs_no_row(monkeypatch, results, tmp_path):
    import distributed

    monkeypatch.setattr(pool, "run_batch", partial(crashing.once, tmp_path / "killed"))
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
