"""The Python side of a search from one root: its memory, its questions and its solution."""

import math

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.component import SLACK

from . import state
from .branch import NEW, advance
from .cuts import least_cuts
from .state import BAG, GROUP, Search
from .table import new_table


class RootedSearch:
    """Answers "what is the least λ, if it is below this goal?" a slice of work at a time."""

    def __init__(self, graph: Graph, root: int, memory: int) -> None:
        self._weights, self._root, self._memory = graph.weights, root, memory
        self._below_root = (1 << graph.n) - 1 - (1 << root)
        starts, neighbours = graph.indptr.tolist(), graph.indices.tolist()
        self._around = [
            sum(1 << u for u in neighbours[starts[v] : starts[v + 1]]) for v in range(graph.n)
        ]
        words = state.QUICK_WORDS if graph.n <= 64 * state.QUICK_WORDS else state.MOST_WORDS
        self._search = Search(
            (0,) * words,
            self._vertices(graph),
            np.zeros(3 * graph.n + 3, state.FRAME),
            np.zeros(4 * graph.n + 4, state.OPTION),
            np.zeros(graph.n * (graph.n + 1) // 2 + 1, state.PART),
            np.zeros(1, state.COUNTERS)[0],
            new_table(graph.n**2, words, memory),
        )
        self._counters = self._search.counters
        self._counters["depth"], self._counters["lightest"] = -1, graph.weights.min()

    @property
    def work(self) -> int:
        return int(self._counters["work"])

    def aim(self, goal: float) -> None:
        self._pose(BAG, 1, self._below_root, self._weights[self._root], -1.0, goal)

    def advance(self, steps: int) -> float | None:
        """Λ if it is below the goal, a lower bound if it is not, and None if that is still open."""
        self._grow_table()
        advance(self._search, self.work + steps)
        return float(self._counters["answer"]) if self._counters["depth"] < 0 else None

    def best_bags(self) -> Ints:
        """The partition behind an answer below the goal."""
        bags = np.zeros(len(self._weights), np.int32)
        margin = 1 + SLACK * self._counters["answer"]

        # The table keeps no choices, so each problem on the way is solved again from its entries.
        def fill(rooted: int, inside: int, bag: float, pair: float, number: int) -> None:
            rest, joined = self._choice(), _members(inside & ~self._choice())
            bags[joined] = number
            added = self._weights[joined].sum()
            above = (pair + added) ** 2 if pair >= 0 else 0.0
            hang(rooted, rest, bag + added, self._counters["answer"] - above)

        def hang(rooted: int, inside: int, bag: float, value: float) -> float:
            if not inside:
                return rooted * bag**2
            value = self._solve(GROUP, rooted, inside, bag, 0.0, value + margin)
            group, in_group = self._choice(), int(self._search.frames[0]["choice_rooted"])
            left = value - hang(rooted - in_group, inside & ~group, bag, value)
            top = self._boundary(group)
            number, child = bags.max() + 1, self._weights[_members(top)].sum()
            bags[_members(top)] = number
            if group != top:
                self._solve(BAG, in_group, group & ~top, child, bag + child, left + margin)
                fill(in_group, group & ~top, child, bag + child, number)
            return value

        fill(1, self._below_root, self._weights[self._root], -1.0, 0)
        return bags

    def _vertices(self, graph: Graph) -> np.ndarray:
        # Twins have the same weight and the same neighbours, with or without each other.
        keys = [
            ((around, weight), (around | 1 << v, weight))
            for v, (around, weight) in enumerate(zip(self._around, graph.weights, strict=True))
        ]
        alike: dict[tuple[int, float], int] = {}
        for v, pair in enumerate(keys):
            for key in pair:
                alike[key] = alike.get(key, 0) | 1 << v
        vertices = np.zeros(graph.n, state.VERTEX)
        vertices["around"] = _words(self._around)
        vertices["twins"] = _words([alike[apart] | alike[joined] for apart, joined in keys])
        vertices["weight"], vertices["rate"] = graph.weights, 4 * least_cuts(graph, self._root)
        vertices["toll"] = vertices["rate"] * graph.weights
        return vertices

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

    def _solve(
        self, kind: int, rooted: int, inside: int, bag: float, pair: float, budget: float
    ) -> float:
        self._pose(kind, rooted, inside, bag, pair, budget)
        advance(self._search, 2**62)
        assert self._counters["answer"] < budget, "the search has lost a part of its solution"
        return float(self._counters["answer"])

    def _choice(self) -> int:
        return int.from_bytes(self._search.frames[0]["choice"].tobytes(), "little")

    def _boundary(self, inside: int) -> int:
        return sum(1 << v for v in _members(inside) if self._around[v] & ~inside)

    def _grow_table(self) -> None:
        """Start afresh in a larger table: what is lost is small beside the work to come."""
        table, words = self._search.table, len(self._search.width)
        if 4 * self._counters["filled"] > len(table) and 2 * table.nbytes < self._memory:
            larger = new_table(8 * len(table), words, self._memory - table.nbytes)
            self._search, self._counters["filled"] = self._search._replace(table=larger), 0


def _members(bits: int) -> list[int]:
    return [v for v in range(bits.bit_length()) if bits >> v & 1]


def _words(sets: list[int]) -> np.ndarray:
    data = b"".join(bits.to_bytes(8 * state.MOST_WORDS, "little") for bits in sets)
    return np.frombuffer(data, "<u8").reshape(len(sets), -1)
