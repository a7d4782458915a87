"""Ctrl-C and the time limit, in the library and in the command."""

import json
from contextlib import nullcontext

import networkx as nx
import pytest

from forest_complexity import bounds, dependency
from forest_complexity._cli import bound as command
from forest_complexity._cli import main
from forest_complexity._kernels import clock
from forest_complexity._runtime.supervise import Supervisor
from forest_complexity.bounds._theorems import elimination, forest
from forest_complexity.bounds._witnesses import colouring as chromatic

GRAPH = nx.gnp_random_graph(70, 0.1, seed=1)  # no search of it ends before it is stopped


def ctrl_c(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "call",
    [
        lambda x: bounds.forest(GRAPH, 1, **x),
        lambda x: bounds.rank(GRAPH, 1, **x),
        lambda x: bounds.stability(GRAPH, 0.1, 1, **x),
        lambda x: bounds.excess_risk(GRAPH, 0, 1, 0, **x),
    ],
)
def test_ctrl_c_is_raised_and_a_listener_may_still_stop_a_search(call):
    with pytest.raises(KeyboardInterrupt):
        call({"on_progress": ctrl_c, "time_limit": 60})
    assert call({"on_progress": lambda _: True, "time_limit": 0.1}) is not None


def test_ctrl_c_stops_a_search_for_a_sample_size():
    sizes = []

    def bound(n):
        sizes.append(n)
        return bounds.forest(GRAPH, 1 / n, on_progress=ctrl_c, time_limit=60)

    with pytest.raises(KeyboardInterrupt):
        bounds.sample_size(bound, 0.01, 0.05, smallest=5, largest=9)
    assert sizes == [5]


def test_ctrl_c_is_raised_from_a_search_for_blocks_of_sources(monkeypatch):
    monkeypatch.setattr(Supervisor, "_relay", ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        bounds.sources(dependency.moving_average(nx.karate_club_graph(), 1, sources=True), 1)


def test_the_command_keeps_an_interrupted_solve(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "live_progress", lambda: nullcontext(ctrl_c))
    path = str(tmp_path / "forest.json")
    assert main(["bound", "grid:20x20", "--c", "1", "--time-limit", "60", "--output", path]) == 0
    out = capsys.readouterr().out
    assert "The forest bound" in out
    assert "elimination is missing: the run was interrupted" in out
    assert main(["check", "grid:20x20", path]) == 0


def test_the_command_prints_what_it_has_before_any_solve(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(chromatic, "colour", ctrl_c)
    line = ["bound", "cycle:9", "--c", "1", "--statistic", "sum", "--json"]
    assert main([*line, "--output", str(tmp_path / "forest.json")]) == 130
    assert [x["theorem"] for x in json.loads(capsys.readouterr().out)["bounds"]] == ["m-dependent"]


def test_the_steps_of_a_ranking_share_one_limit(monkeypatch):
    """On a clock that moves only when a search uses up all that it was given."""
    now, given = [0.0], []
    monkeypatch.setattr(clock, "now", lambda: now[0])

    def greedy(search):
        def run(*problem, time_limit, **options):
            given.append(time_limit)
            now[0] += time_limit
            return search(*problem, **options)

        return run

    for module, name in [(forest, "solve"), (elimination, "eliminate")]:
        monkeypatch.setattr(module, name, greedy(getattr(module, name)))
    bounds.rank(nx.cycle_graph(6), 1, "sum", time_limit=10)
    assert given == pytest.approx([4, 6], abs=1e-3)
