"""A labelled graph taken apart into components, and their answers put back together."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from forest_complexity._core.arrays import Graph, Ints, components, from_edges, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import EXACT, SLACK, Component
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.partition import Partition
from forest_complexity._data.weights import Number, Weights
from forest_complexity._exact.search import tiny

from .scale import rescale

# Only components this small are likely to repeat.
_LARGEST_SHARED = 64
_TINY_BATCH = 200  # components between looks at the clock


@dataclass
class Kind:
    """Components that are alike in every way are solved once."""

    component: Component
    members: list[int]

    @property
    def gain(self) -> float:
        """The most that more work on them could take off λ."""
        return len(self.members) * max(0.0, self.component.value - self.component.lower)


class Problem:
    """Holds an answer for every component at all times: one bag, until a method has seen it.

    Vertices are numbered in breadth-first order. That makes each component a slice, and keeps
    neighbours near each other in memory however the user's were numbered.
    """

    def __init__(
        self, labelled: LabelledGraph, weights: Weights, on_change: Callable[[], None]
    ) -> None:
        self._labelled, self._on_change = labelled, on_change
        given = from_edges(labelled.tails, labelled.heads, np.zeros(labelled.n))
        self._starts, self._order = components(given)
        rounded, self.scale = rescale(weights[self._order], self._starts)
        graph = induced(given, self._order, np.zeros(labelled.n, np.int32))
        self._graph = graph._replace(weights=rounded)
        self._values, self._lowers = self._first_answers()
        self.value, self.lower = float(self._values.sum()), float(self._lowers.sum())
        self._bags = np.zeros(labelled.n, np.int32)
        self._enumerated = np.zeros(len(self._values), bool)
        self.kinds: list[Kind] = []
        self._lock = threading.Lock()

    def _first_answers(self) -> tuple[np.ndarray, np.ndarray]:
        """One bag, and the lower bound Σ w(v)² + 2 Σ over edges w(u)w(v), for each component."""
        indptr, indices, weights = self._graph
        around, linked = np.zeros(len(weights)), indptr[:-1] < indptr[1:]
        around[linked] = np.add.reduceat(weights[indices], indptr[:-1][linked])
        totals = np.add.reduceat(weights, self._starts[:-1])
        return totals**2, np.add.reduceat(weights * (weights + around), self._starts[:-1])

    def enumerate_tiny(self, budget: Budget) -> None:
        """Solve the tiny components outright, so that they are never opened."""
        wanted = (np.diff(self._starts) <= tiny.MOST_VERTICES) & (self._lowers < self._values)
        indices = np.flatnonzero(wanted).astype(np.int32)
        for first in range(0, len(indices), _TINY_BATCH):
            batch = indices[first : first + _TINY_BATCH]
            tiny.solve_tiny(self._graph, self._starts, batch, self._bags, self._values)
            self._lowers[batch], self._enumerated[batch] = self._values[batch], True
            if budget.expired():
                break
        self.value, self.lower = float(self._values.sum()), float(self._lowers.sum())

    def largest(self) -> Graph:
        return self._slice(int(np.diff(self._starts).argmax())) if self._labelled.n else self._graph

    def _slice(self, index: int) -> Graph:
        first, last = self._starts[index : index + 2].tolist()
        indptr = self._graph.indptr[first : last + 1]
        indices = self._graph.indices[indptr[0] : indptr[-1]]
        if first:
            indptr, indices = indptr - indptr[0], indices - first
        return Graph(indptr, indices, self._graph.weights[first:last])

    def open(self, cliques_too: bool) -> Iterator[Kind]:
        """Yield each new kind of component that one bag may not solve, largest first."""
        sizes = np.diff(self._starts)
        wanted = np.flatnonzero(sizes > 1 if cliques_too else self._lowers < self._values)
        seen: dict[bytes, Kind] = {}
        for index in wanted[np.argsort(-sizes[wanted], kind="stable")].tolist():
            graph = self._slice(index)
            key = b"".join(a.tobytes() for a in graph) if graph.n <= _LARGEST_SHARED else b""
            if key and key in seen:
                kind = seen[key]
                kind.members.append(index)
                self.value += kind.component.value - self._values[index]
                self.lower += kind.component.lower - self._lowers[index]
                continue
            component = Component(graph, self._vertices(index))
            component.prove(self._lowers[index], "edges")
            seen[key] = kind = Kind(component, [index])
            component.on_change = partial(self._changed, kind.members)
            self.kinds.append(kind)
            yield kind

    def _vertices(self, index: int) -> Ints:
        return self._order[self._starts[index] : self._starts[index + 1]]

    def _changed(self, members: list[int], value: float, lower: float) -> None:
        with self._lock:
            self.value += len(members) * value
            self.lower += len(members) * lower
            self._on_change()

    def offer(self, bags: np.ndarray) -> None:
        """Give each open component its part of a partition of the whole graph."""
        for kind in self.kinds:
            for index in kind.members:
                part = np.unique(bags[self._vertices(index)], return_inverse=True)[1]
                kind.component.offer(part.astype(np.int32))

    def partition(self) -> Partition:
        """The best bags, with the forest edges that the graph forces."""
        labelled = self._labelled
        spaced = np.repeat(self._starts[:-1], np.diff(self._starts)) + self._bags
        for kind in self.kinds:
            for first in self._starts[kind.members].tolist():
                spaced[first : first + kind.component.graph.n] += kind.component.bags
        bags = np.empty(labelled.n, np.int32)
        bags[self._order] = spaced
        return Partition.quotient(labelled, bags)

    def lower_bound(self) -> tuple[Number, str]:
        """The sum over components in the user's units, and the arguments behind it."""
        parts: Counter[str] = Counter()
        rest = self._lowers.copy()
        for kind in self.kinds:
            rest[kind.members] = 0
            parts[kind.component.argument] += len(kind.members) * _surely(kind.component.lower)
        for argument, mask in (("enumeration", self._enumerated), ("edges", ~self._enumerated)):
            parts[argument] += sum(map(_surely, rest[mask].tolist()))
        names = [name for name, part in parts.most_common() if part]
        return self.scale.square(parts.total()), ", ".join(names) or "edges"


def _surely(lower: float) -> int:
    """Take off what rounding in float64 may have added."""
    return int(lower if lower < EXACT else lower * (1 - SLACK))
