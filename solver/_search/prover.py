"""A search on one component, which can be paused and taken up again."""

import math

import numpy as np

from .._core.arrays import Graph, Ints
from .._core.budget import Budget
from .._core.component import EXACT, SLACK, Component
from . import state
from .branch import NEW, advance
from .cuts import least_cuts
from .state import BAG, GROUP, Search
from .table import new_table

MOST_VERTICES = 64 * state.MOST_WORDS
_SLICE = 100_000  # steps between looks at the clock


class Prover:
    """Raises the lower bound in steps, by showing that nothing costs less than each goal."""

    def __init__(self, component: Component, memory: int, root: int | None = None) -> None:
        self.component, self._memory = component, memory
        graph = component.graph
        self._root = densest_vertex(graph) if root is None else root
        self._around = [0] * graph.n
        for u, v in zip(*(ends.tolist() for ends in graph.edges()), strict=True):
            self._around[u] |= 1 << v
            self._around[v] |= 1 << u
        words = 2 if graph.n <= 128 else state.MOST_WORDS
        import os
        words = int(os.environ.get("WORDS", words))
        self._search = Search(
            (0,) * words,
            self._vertices(),
            np.zeros(3 * graph.n + 3, state.FRAME),
            np.zeros(4 * graph.n + 4, state.OPTION),
            np.zeros(graph.n * (graph.n + 1) // 2 + 1, state.PART),
            np.zeros(1, state.COUNTERS)[0],
            new_table(graph.n**2, words, memory),
        )
        self._counters = self._search.counters
        self._counters["depth"], self._counters["lightest"] = -1, graph.weights.min()
        self._goal, self._stride, self._work_before = 0.0, 1 / 8, 0

    @property
    def work(self) -> int:
        return int(self._counters["work"])

    def run(self, budget: Budget, steps: float = math.inf) -> None:
        """Go on until there is a proof, the budget expires or so many steps are done."""
        until = self.work + steps
        while not self.component.proved and self.work < until and not budget.expired():
            if self._counters["depth"] < 0:
                self._next_goal()
            advance(self._search, int(min(until, self.work + _SLICE)))
            if self._counters["depth"] < 0:
                self._conclude()
            self._grow_table()

    def _vertices(self) -> np.ndarray:
        graph = self.component.graph
        alike: dict[tuple[int, float], int] = {}
        keys = [
            [(around, weight), (around | 1 << v, weight)]
            for v, (around, weight) in enumerate(zip(self._around, graph.weights, strict=True))
        ]
        for v, pair in enumerate(keys):
            for key in pair:
                alike[key] = alike.get(key, 0) | 1 << v
        vertices = np.zeros(graph.n, state.VERTEX)
        vertices["around"] = _words(self._around)
        vertices["twins"] = _words([alike[apart] | alike[joined] for apart, joined in keys])
        vertices["weight"], vertices["rate"] = graph.weights, 4 * least_cuts(graph, self._root)
        vertices["toll"] = vertices["rate"] * graph.weights
        return vertices

    def _next_goal(self) -> None:
        component = self.component
        self._goal = component.target
        self._pose(BAG, 1, self._inside_root(), component.graph.weights[self._root], -1, self._goal)

    def _inside_root(self) -> int:
        return (1 << self.component.graph.n) - 1 - (1 << self._root)

    def _pose(
        self, kind: int, rooted: int, inside: int, bag: float, pair: float, budget: float
    ) -> None:
        frame = self._search.frames[0]
        frame["inside"], frame["near"] = _words([inside, self._boundary(inside)])
        frame["kind"], frame["rooted"], frame["bag"], frame["pair"] = kind, rooted, bag, pair
        frame["limit"] = frame["budget"] = budget
        frame["best"], frame["phase"] = math.inf, NEW
        frame["base"] = frame["top"] = frame["first"] = frame["last"] = 0
        self._counters["depth"] = 0

    def _conclude(self) -> None:
        answer = float(self._counters["answer"])
        if answer < self._goal:
            self.component.offer(self._best_bags(answer))
        self.component.prove(min(self.component.value, math.ceil(answer * (1 - 1e-13))), "search")

    def _best_bags(self, value: float) -> Ints:
        """Read the choice of the problem just solved, then solve and read each that it leads to."""
        weights = self.component.graph.weights
        bags = np.zeros(len(weights), np.int32)
        budget, frame = value * (1 + SLACK) + 1, self._search.frames[0]
        todo = [(BAG, 1, self._inside_root(), weights[self._root], -1.0, 0)]
        count = 0
        while todo:
            kind, rooted, inside, bag, pair, number = todo.pop()
            if not inside:
                continue
            if pair >= 0:
                self._pose(kind, rooted, inside, bag, pair, budget)
                advance(self._search, 2**62)
            choice = int.from_bytes(frame["choice"].tobytes(), "little")
            if kind == BAG:
                joined = _members(inside & ~choice)
                bags[joined] = number
                todo.append((GROUP, rooted, choice, bag + weights[joined].sum(), 0.0, 0))
            else:
                top, below = self._boundary(choice), int(frame["choice_rooted"])
                count += 1
                bags[_members(top)], child = count, weights[_members(top)].sum()
                todo.append((BAG, below, choice & ~top, child, bag + child, count))
                todo.append((GROUP, rooted - below, inside & ~choice, bag, 0.0, 0))
        return bags

    def _boundary(self, inside: int) -> int:
        return sum(1 << v for v in _members(inside) if self._around[v] & ~inside)

    def _grow_table(self) -> None:
        """Start afresh in a larger table: what is lost is small beside the work to come."""
        table, words = self._search.table, len(self._search.width)
        if 2 * self._counters["filled"] > len(table) and 2 * table.nbytes <= self._memory:
            larger = new_table(8 * len(table), words, self._memory - table.nbytes)
            self._search, self._counters["filled"] = self._search._replace(table=larger), 0


def densest_vertex(graph: Graph) -> int:
    around = np.add.reduceat(graph.weights[graph.indices], graph.indptr[:-1]) + graph.weights
    return int((np.add.reduceat(around[graph.indices], graph.indptr[:-1]) + around).argmax())


def _members(bits: int) -> list[int]:
    return [v for v in range(bits.bit_length()) if bits >> v & 1]


def _words(sets: list[int]) -> np.ndarray:
    data = b"".join(bits.to_bytes(8 * state.MOST_WORDS, "little") for bits in sets)
    return np.frombuffer(data, "<u8").reshape(len(sets), -1)
