"""Saving a proof, and going on from it."""

import json
import logging
import subprocess
import sys
import time
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._engine import checkpoint_file
from forest_complexity._exact.search.lane import Lane

GRID, OPTIMUM = nx.grid_2d_graph(7, 7), 909
SAMPLE = Path(__file__).parent.parent / "samples" / "checkpoint-version-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


@pytest.fixture
def steps(monkeypatch):
    """Counts the search's steps, and stops each run as Ctrl-C would after ``steps["most"]``."""
    count, real = {"all": 0, "this run": 0, "most": 10**12}, Lane.advance

    def advance(lane, goal, wanted, budget):
        work, solution = real(lane, goal, min(wanted, 2000), budget)
        count["all"] += work
        count["this run"] += work
        if count["this run"] > count["most"]:
            count["this run"] = 0
            budget.stop.set()
        return work, solution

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
        (lambda text: text.replace('"version":1', '"version":2', 1), "upgrade"),
        (lambda text: "[1, 2]", "no checkpoint"),
        (lambda text: "0 1\n1 2\n", "no checkpoint"),
    ],
)
def test_a_damaged_file_is_refused_and_kept(path, change, cause):
    path.write_text(change(SAMPLE.read_text()))
    before = path.read_bytes()
    with pytest.raises(fc.InputError, match=rf"proof\.json: .*{cause}"):
        fc.solve(GRID, checkpoint=path)
    assert path.read_bytes() == before


def test_version_1_opens_even_once_an_editor_has_saved_it(path):
    text = json.dumps(json.loads(SAMPLE.read_text()), indent=2, sort_keys=True)
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    result = fc.solve(GRID, "search", checkpoint=path)
    assert (result.value, result.optimal) == (OPTIMUM, True)


def test_a_later_search_keeps_the_certificate_and_the_lower_bound(path, monkeypatch):
    path.write_bytes(SAMPLE.read_bytes())
    saved = json.loads(SAMPLE.read_text())["certificate"]
    monkeypatch.setattr(checkpoint_file, "_SEARCH", 99)
    result = fc.solve(GRID, "search", time_limit=0, checkpoint=path)
    assert (result.value, result.lower_bound) == (saved["value"], saved["claims"]["lower_bound"])
    assert 800 < result.lower_bound < OPTIMUM


def test_a_full_disk_costs_a_warning_and_not_the_answer(path, monkeypatch, caplog):
    def full(path, content):
        raise fc.InputError("cannot write: No space left on device")

    monkeypatch.setattr(checkpoint_file, "write_atomically", full)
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
