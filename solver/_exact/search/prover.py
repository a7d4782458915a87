"""Raising a component's lower bound goal by goal, until it meets the value."""

import math

import numpy as np

from forest_complexity._core.arrays import Graph
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import SLACK, Component

from .rooted import RootedSearch
from .state import MOST_WORDS, QUICK_WORDS

MOST_VERTICES = 64 * MOST_WORDS
QUICK_VERTICES = 64 * QUICK_WORDS

_SLICE = 50_000  # steps between looks at the clock
_AT_ONCE = 16  # so few vertices need no goals on the way
_GROWTH = 4  # each goal should take this many times the work of the last
_ROOTS = 8


class Prover:
    """A search on one component, which can be paused and taken up again.

    Work grows exponentially with the goal, so the goals on the way cost little beside the last, and
    a search that is stopped still leaves a lower bound.
    """

    def __init__(self, component: Component, memory: int) -> None:
        self.component, self.work, self._memory = component, 0, memory
        root, *self._rivals = _dense_vertices(component.graph)
        self._search = RootedSearch(component.graph, root, memory)
        self._goal: float | None = None
        self._stride = 0.1
        self._spent = self._last_spent = 0

    def run(self, budget: Budget, steps: float = math.inf) -> None:
        """Go on until there is a proof, the budget expires or so many steps are done."""
        until = self.work + steps
        while not self.component.proved and self.work < until and not budget.expired():
            if self._goal is None:
                self._goal = self._next_goal()
                self._search.aim(self._goal)
            before = self._search.work
            answer = self._search.advance(math.ceil(min(_SLICE, until - self.work)))
            self.work += self._search.work - before
            self._spent += self._search.work - before
            if answer is not None:
                self._conclude(answer, self._goal)
                if until - self.work > _ROOTS * self._spent > _ROOTS * _SLICE:
                    self._try_rivals(self._goal, budget)
                self._goal, self._spent, self._last_spent = None, 0, self._spent

    def forecast(self) -> float:
        """A rough guess at the steps that the proof still needs."""
        goals = math.log((self.component.target + 1) / (self.component.lower + 1)) / self._stride
        return max(self._spent, self._last_spent * _GROWTH ** min(goals, 100))

    def _next_goal(self) -> float:
        lower, target = self.component.lower, self.component.target
        if self.component.graph.n <= _AT_ONCE or lower * (1 + 1.5 * self._stride) >= target:
            return target
        return float(math.floor(max(lower * (1 + self._stride), target / 16)) + 1)

    def _conclude(self, answer: float, goal: float) -> None:
        component = self.component
        if answer < goal:
            value = component.offer(self._search.best_bags())
            if abs(value - answer) > SLACK * value:
                raise AssertionError(
                    f"the search found {answer:.0f}, but its bags cost {value:.0f}"
                )
        component.prove(answer, "search")
        growth = max(1.0, (self._spent + 1000) / (self._last_spent + 1000))
        change = math.log(_GROWTH) / max(math.log(growth), math.log(_GROWTH) / 1.5)
        self._stride = min(0.15, max(0.005, self._stride * change))

    def _try_rivals(self, goal: float, budget: Budget) -> None:
        """Before a long search, take the root that reaches the last goal with the least work."""
        far = self.component.lower * (1 + 3 * self._stride) < self.component.target
        while far and self._rivals and not budget.expired():
            rival = RootedSearch(self.component.graph, self._rivals.pop(0), self._memory)
            rival.aim(goal)
            if rival.advance(min(self._spent, 10 * _SLICE)) is not None:
                self._search, self._spent = rival, rival.work
            self.work += rival.work


def _dense_vertices(graph: Graph) -> list[int]:
    """Good roots. Cost that is met at the top of the tree prunes, so start where it is highest."""
    crowd = graph.weights
    for _ in range(2):
        crowd = crowd + np.add.reduceat(crowd[graph.indices], graph.indptr[:-1])
    return np.argsort(-crowd, kind="stable")[:_ROOTS].tolist()
