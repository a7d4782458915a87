"""The budget's operations, and how `auto` shares its time. The clock is the test's own."""

import math

import networkx as nx
import numpy as np
import pytest

import forest_complexity as fc
from forest_complexity._engine import portfolios
from forest_complexity._kernels import clock
from forest_complexity._kernels.arrays import from_edges
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component
from forest_complexity._runtime.supervise import repeating


@pytest.fixture
def time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clock, "now", lambda: now[0])
    return now


def test_time_that_a_step_leaves_over_goes_to_the_later_ones(time):
    parts = Budget(deadline=8).split([2, 1, 1])
    assert [part.seconds() for part in parts] == [4, 4, 8]


def test_with_no_limit_the_clock_and_the_workers_change_no_plan(time):
    budget = Budget(effort=8, workers=7)
    time[0] = 1000
    assert [part.seconds() for part in budget.split([2, 1, 1])] == [4, 2, 2]
    budget.count(3)
    assert (budget.spent(), budget.keeping(1).seconds(), budget.progress(0.25)) == (3, 5, 0.25)
    assert (budget.cores, budget.racing_threads, budget.cap(9)) == (2, 1, 9)
    assert budget.for_one_thread().memory == budget.memory


def test_with_a_limit_a_plan_follows_the_clock(time):
    budget = Budget(deadline=8, workers=4)
    time[0] = 4
    assert (budget.spent(), budget.keeping(1).seconds(), budget.progress(0.25)) == (4, 3, 0.5)
    assert (budget.cores, budget.racing_threads, budget.cap(9)) == (4, 4, math.inf)
    assert budget.for_one_thread().memory == budget.memory // 4
    time[0] = 9
    assert budget.expired() and not budget.extended().expired()


def test_the_error_of_a_repeated_chore_is_not_lost():
    def waits():
        raise ZeroDivisionError
        yield

    with pytest.raises(ZeroDivisionError), repeating(print, waits()):
        pass


def shares(monkeypatch, time, n, forecast):
    """The seconds of 100 that `auto` gives to methods which use all that they get."""
    spent = {"search": 0.0, "local": 0.0, "arguments": 0.0}

    def spend(name, seconds):
        spent[name] += seconds
        time[0] += seconds

    class Prover:
        def run(self, budget, steps=math.inf, threads=1, goes_on=False):
            spend("search", min(budget.remaining(), steps / rates.SEARCH_STEPS))

        finish = run

        def forecast(self):
            return forecast

        def is_done(self):
            return False

    class Local:
        def run(self, budget):
            spend("local", budget.remaining())

    monkeypatch.setattr(portfolios, "Prover", lambda *_: Prover())
    monkeypatch.setattr(portfolios, "LocalSearch", lambda *_: Local())
    monkeypatch.setattr(portfolios, "_quick_heuristics", lambda *_: None)
    monkeypatch.setattr(portfolios, "_connectivity", lambda *_: None)
    monkeypatch.setattr(portfolios, "_arguments", lambda _, b: spend("arguments", b.remaining()))
    path = Component(from_edges(np.arange(n - 1), np.arange(1, n), np.ones(n)))
    portfolios.auto(path, Budget(deadline=100))
    assert time[0] == pytest.approx(100)
    return spent


@pytest.mark.parametrize("n", [40, 129, 256])
def test_a_near_proof_gets_most_of_the_time(monkeypatch, time, n):
    assert shares(monkeypatch, time, n, 30 * rates.SEARCH_STEPS)["search"] > 80


@pytest.mark.parametrize(("n", "most"), [(129, 10.1), (256, 10.1), (257, 0)])
def test_a_hopeless_proof_leaves_the_time_to_the_others(monkeypatch, time, n, most):
    spent = shares(monkeypatch, time, n, 1e30)
    assert spent["search"] <= most and spent["arguments"] > 20 and spent["local"] > 65


def test_auto_proves_a_long_thin_grid_with_no_limit():
    result = fc.solve(nx.grid_2d_graph(3, 43))
    assert (result.value, result.optimal) == (1509, True)
