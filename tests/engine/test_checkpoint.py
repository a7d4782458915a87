"""Saving a proof, and going on from it."""

import json
import logging
import shutil
import subprocess
import sys
import time
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._engine import checkpoints
from forest_complexity._exact.search.lane import Lane
from forest_complexity._files.outputs import locked

GRID, OPTIMUM = nx.grid_2d_graph(7, 7), 909
SAMPLES = Path(__file__).parent.parent / "samples"
SAMPLE = SAMPLES / "checkpoint-version-2.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


@pytest.fixture
def steps(monkeypatch):
    """Counts the search's steps, and stops each run as Ctrl-C would after ``steps["most"]``."""
    count, real = {"all": 0, "this run": 0, "most": 10**12}, Lane.advance

    def advance(lane, goal, wanted, budget):
        report = real(lane, goal, min(wanted, 2000), budget)
        count["all"] += report.work
        count["this run"] += report.work
        if count["this run"] > count["most"]:
            count["this run"] = 0
            budget.stop.set()
        return report

    monkeypatch.setattr(Lane, "advance", advance)
    return count


@pytest.mark.parametrize(("method", "workers"), [("search", 1), ("search", 2), ("auto", 2)])
def test_a_proof_in_many_runs_repeats_little_work(path, steps, method, workers):
    assert fc.solve(GRID, method, time_limit=600, workers=workers).optimal
    whole = steps["all"]
    steps.update({"all": 0, "this run": 0, "most": whole // 5})
    results = []
    while not (results and results[-1].optimal):
        results.append(fc.solve(GRID, method, time_limit=600, workers=workers, checkpoint=path))
        assert len(results) < 20
    lowers, values = [r.lower_bound for r in results], [r.value for r in results]
    assert len(results) > 3
    assert (lowers, values) == (sorted(lowers), sorted(values, reverse=True))
    assert values[-1] == fc.check(GRID, results[-1].certificate) == OPTIMUM
    assert steps["all"] < 2 * whole


def test_a_finished_proof_is_not_done_again_even_in_another_order(path, steps):
    fc.solve(GRID, "search", checkpoint=path)
    steps["all"], backwards = 0, nx.Graph(list(GRID.edges)[::-1])
    for graph in (GRID, backwards):
        result = fc.solve(graph, "search", checkpoint=path)
        assert (result.value, result.optimal, result.lower_bound_argument) == (909, True, "search")
    assert steps["all"] == 0


def test_components_and_real_weights(path, steps):
    graph = nx.disjoint_union_all([nx.grid_2d_graph(5, 6), nx.petersen_graph(), nx.wheel_graph(20)])
    weights = [1 + v % 3 / 7 for v in graph]
    expected = fc.solve(graph, "search", weights).value
    steps["most"] = steps["all"] // 3
    results = [fc.solve(graph, "search", weights, checkpoint=path) for _ in range(12)]
    assert not results[0].optimal
    assert results[-1].optimal
    assert results[-1].value == pytest.approx(expected, rel=1e-9)


def test_a_run_with_no_time_loses_nothing(path, steps):
    steps["most"] = 100_000
    first = fc.solve(GRID, "search", checkpoint=path)
    saved = json.loads(path.read_text())["components"]
    again = fc.solve(GRID, "search", time_limit=0, checkpoint=path)
    assert (again.value, again.lower_bound) == (first.value, first.lower_bound)
    assert json.loads(path.read_text())["components"] == saved


def test_the_command_goes_on_after_a_kill(path):
    command = [sys.executable, "-m", "forest_complexity", "solve", "grid:8x8", "--json"]
    command += ["--method", "search", "--workers", "1", "--checkpoint", str(path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while not path.exists() and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    assert json.loads(path.read_text())["certificate"]["claims"]["lower_bound"] > 0
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (result["value"], result["optimal"]) == (1359, True)


@pytest.mark.parametrize(
    ("graph", "weights", "cause"),
    [
        (nx.cycle_graph(12), None, "another graph"),
        (nx.relabel_nodes(nx.path_graph(12), {0: 5, 5: 0}), None, "another graph"),
        (nx.path_graph(12), [1] * 11 + [2], "other weights"),
    ],
)
def test_another_problem_is_refused_and_the_file_kept(path, graph, weights, cause):
    fc.solve(nx.path_graph(12), checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(fc.InputError, match=rf"proof\.json: the checkpoint is for {cause}"):
        fc.solve(graph, weights=weights, checkpoint=path)
    assert path.read_bytes() == before
    assert fc.solve(nx.path_graph(12), weights=[1.0] * 12, checkpoint=path).optimal


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"lower_bound":', '"lower_bound":1'), "checksum"),
        (lambda text: text.replace('"version":2', '"version":3', 1), "upgrade"),
        (lambda text: "[1, 2]", "not a checkpoint"),
        (lambda text: "0 1\n1 2\n", "no checkpoint"),
    ],
)
def test_a_damaged_file_is_refused_and_kept(path, change, cause):
    path.write_text(change(SAMPLE.read_text()))
    before = path.read_bytes()
    with pytest.raises(fc.InputError, match=rf"proof\.json: .*{cause}"):
        fc.solve(GRID, checkpoint=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_opens_even_once_an_editor_has_saved_it(path, version):
    sample = SAMPLES / f"checkpoint-version-{version}.json"
    text = json.dumps(json.loads(sample.read_text()), indent=2, sort_keys=True)
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    result = fc.solve(GRID, "search", checkpoint=path)
    assert (result.value, result.optimal) == (OPTIMUM, True)


@pytest.mark.parametrize("version", [1, 2])
def test_the_partition_is_kept_and_the_lower_bound_only_if_it_was_checked(path, version):
    shutil.copy(SAMPLES / f"checkpoint-version-{version}.json", path)
    saved = json.loads(path.read_text())["certificate"]
    for _ in range(2):  # saving it again must not make an old claim look checked
        result = fc.solve(GRID, "search", time_limit=0, checkpoint=path)
        assert result.value == saved["value"]
        assert (result.lower_bound == saved["claims"]["lower_bound"] > 600) == (version == 2)


def test_the_steps_of_0_3_0_go_into_a_proof(tmp_path, caplog):
    for sample in SAMPLES.glob("checkpoint-with-steps.*"):
        shutil.copy(sample, tmp_path)
    files = {"checkpoint": tmp_path / "checkpoint-with-steps.json", "proof": tmp_path / "p"}
    for limit, shown in [(0, 399), (None, OPTIMUM)]:
        fc.solve(GRID, "search", time_limit=limit, **files)
        assert fc.check_proof(GRID, files["proof"]) == shown
    assert "starts again" not in caplog.text


def test_a_false_optimum_of_0_2_0_is_proved_again(tmp_path):
    folder = shutil.copytree(SAMPLES / "false-claims", tmp_path / "old")
    result = fc.solve(folder / "glued.gr", "search", checkpoint=folder / "checkpoint.json")
    assert (result.value, result.lower_bound) == (53, 53)


def test_a_second_run_on_one_checkpoint_is_refused(path, capsys):
    with locked(path):
        assert main(["solve", "karate", "--checkpoint", str(path)]) == 2
    assert "another run is using it" in capsys.readouterr().err
    assert not path.exists()


@pytest.mark.parametrize("workers", [1, 2])
def test_many_runs_write_one_whole_proof(path, steps, workers):
    proof, graph = path.with_name("grid.proof"), nx.disjoint_union(GRID, nx.petersen_graph())
    fc.solve(graph, "search", workers=workers)
    whole, shown = steps["all"], []
    steps.update({"all": 0, "this run": 0, "most": whole // 5})
    while OPTIMUM + 98 not in shown and len(shown) < 20:
        result = fc.solve(graph, "search", workers=workers, checkpoint=path, proof=proof)
        shown.append(fc.check_proof(graph, proof))
        assert result.proof_bound == shown[-1]
    assert len(shown) > 3
    assert (shown, shown[-1]) == (sorted(shown), OPTIMUM + 98)
    assert steps["all"] < 3 * whole


@pytest.mark.parametrize("loss", ["never kept", "deleted", "damaged"])
@pytest.mark.parametrize("most", [100_000, 10**12])
def test_a_proof_is_whole_though_earlier_steps_are_missing(path, steps, loss, most, caplog):
    proof, kept, steps["most"] = path.with_name("p"), path.with_name("proof.json.steps"), most
    fc.solve(GRID, "search", checkpoint=path, proof=None if loss == "never kept" else proof)
    is_lost = loss != "never kept" and most < 10**12  # after success there are none to lose
    if is_lost and loss == "deleted":
        kept.unlink()
    elif is_lost:
        kept.write_bytes(kept.read_bytes()[::-1])
    proof.unlink(missing_ok=True)
    steps["most"] = 10**12
    fc.solve(GRID, "search", checkpoint=path, proof=proof)
    assert fc.check_proof(GRID, proof) == OPTIMUM
    assert ("the proof file starts again" in caplog.text) == is_lost


def test_a_full_disk_costs_a_warning_and_not_the_answer(path, monkeypatch, caplog):
    def full(path, content, is_last):
        raise fc.InputError("cannot write: No space left on device")

    monkeypatch.setattr(checkpoints, "write_atomically", full)
    with caplog.at_level(logging.WARNING, "forest_complexity"):
        assert fc.solve(GRID, "search", checkpoint=path).optimal
    assert caplog.text.count("its checkpoint is out of date") == 1


def test_what_cannot_work_is_refused_at_once(path):
    with pytest.raises(fc.InputError, match="for the methods auto and search, not local"):
        fc.solve(GRID, "local", checkpoint=path)
    with pytest.raises(fc.InputError, match="its folder does not exist"):
        fc.solve(GRID, checkpoint=path / "inside")
    with pytest.raises(fc.InputError, match="cannot hold the label"):
        fc.solve(nx.path_graph([0.5, 1.5]), checkpoint=path)
    with pytest.raises(fc.InputError, match="give it a limit, or use the method search"):
        fc.solve(GRID, scheduler="tcp://127.0.0.1:1")


@pytest.mark.parametrize("graph", [nx.Graph(), nx.empty_graph(3), nx.grid_2d_graph(15, 15)])
def test_graphs_with_nothing_to_search(path, graph):
    first = fc.solve(graph, checkpoint=path)
    assert fc.solve(graph, time_limit=0, checkpoint=path).value == first.value
