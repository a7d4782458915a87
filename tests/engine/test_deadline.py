"""What a time limit pays for, and what is kept back from it."""

import time

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._engine import options, problem, schedule
from forest_complexity._kernels import clock
from forest_complexity._runtime import rates

N, SET_UP = 20_000, 0.02  # vertices, and seconds on the test's own clock


@pytest.fixture
def kept(monkeypatch):
    """A function that gives the seconds by which a call's deadline comes before its limit."""
    now, deadlines, components = [0.0], [], problem.components

    def slowly(graph):
        now[0] += SET_UP
        return components(graph)

    monkeypatch.setattr(clock, "now", lambda: now[0])
    monkeypatch.setattr(problem, "components", slowly)
    monkeypatch.setattr(schedule, "share", lambda *given: deadlines.append(given[-1].deadline))

    def kept(call, graph, limit):
        now[0] = 0.0
        call(graph, time_limit=limit)
        return limit - deadlines[-1]

    return kept


def test_time_is_kept_for_the_check_and_for_a_step_on_a_huge_component(kept):
    path = nx.path_graph(N)
    assert kept(fc.solve, path, 100) == pytest.approx(SET_UP)
    assert kept(fc.eliminate, path, 100) > N / rates.REVEALED_VERTICES
    assert kept(fc.solve, path, 0.1) > 2 * SET_UP
    path.remove_edges_from((v, v + 1) for v in range(0, N, 2))
    assert kept(fc.solve, path, 0.1) == pytest.approx(SET_UP)


def test_a_hitch_on_a_small_graph_costs_its_search_nothing_more(kept):
    assert kept(fc.solve, nx.petersen_graph(), 0.1) < SET_UP / 100


def test_the_clock_stands_still_while_a_method_is_imported(monkeypatch):
    readings, resolve_name = [], options.resolve_name

    def slowly(*names):
        readings.append(clock.now())
        time.sleep(0.01)
        readings.append(clock.now())
        return resolve_name(*names)

    monkeypatch.setattr(options, "resolve_name", slowly)
    fc.solve(nx.path_graph(3), "layering")
    assert readings[0] == readings[1]
