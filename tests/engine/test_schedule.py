"""How components share a budget. The clock is the test's own."""

import threading
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from forest_complexity._engine import schedule
from forest_complexity._engine.options import METHODS
from forest_complexity._engine.problem import Problem, Task, side_by_side
from forest_complexity._engine.solve import forest
from forest_complexity._input.read import as_labelled
from forest_complexity._kernels import clock
from forest_complexity._runtime.budget import Budget


@pytest.fixture
def time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clock, "now", lambda: now[0])
    return now


def cycles(sizes, budget):
    graph = as_labelled(nx.disjoint_union_all(map(nx.cycle_graph, sizes)))
    objective = replace(forest(METHODS["local"]), begin=lambda *_: None)
    problem = Problem(Task(objective, graph, np.ones(graph.n, np.int64)), lambda _: None)
    schedule.begin(problem, METHODS["local"], budget)
    return problem


def test_under_a_limit_small_components_run_side_by_side_and_a_large_one_on_all_workers(time):
    budget, pair, calls = Budget(deadline=100, workers=2), threading.Barrier(2, timeout=30), []

    def run(component, part):
        calls.append((component.graph.n, part.workers, part.memory))
        if part.workers == 1:
            pair.wait()
        component.prove(component.value, "test")

    schedule.share(cycles([*range(10, 30), 200], budget), METHODS["auto"], run, budget)
    assert sorted(calls[:-1]) == [(n, 1, budget.memory // 2) for n in range(10, 30)]
    assert calls[-1] == (200, 2, budget.memory)


def test_the_shares_of_time_fill_the_limit_in_proportion_to_the_gain(time):
    budget, spent = Budget(deadline=100), {}

    def run(component, part):
        spent[component.graph.n], time[0] = part.remaining(), part.deadline

    schedule.share(cycles([10, 20, 40], budget), METHODS["auto"], run, budget)
    gains = {n: n * n - 3 * n + 1 for n in (10, 20, 40)}
    assert spent == pytest.approx({n: 100 * x / sum(gains.values()) for n, x in gains.items()})


def test_alike_components_are_not_opened_after_the_limit(time):
    assert [kind.members for kind in cycles([10] * 3, Budget(deadline=1)).kinds] == [[0, 1, 2]]
    assert [kind.members for kind in cycles([10] * 3, Budget(deadline=0)).kinds] == [[0]]


def test_a_failure_ends_every_lane():
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda k: 1 / k, range(100), Budget(workers=2))
