"""Orbits of a weighted graph's automorphisms, found by refining colours.

Vertices are put in one orbit only on the evidence of a permutation that has been checked edge by
edge. An automorphism that is missed costs the search time, and nothing else.
"""

import numpy as np

from forest_complexity._core.arrays import Graph
from forest_complexity._core.budget import Budget

Colours = np.ndarray  # a number from 0 for each vertex, which an automorphism must keep


class Symmetry:
    """It finds no more once ``refinements`` are spent, or the budget has expired."""

    def __init__(self, graph: Graph, refinements: int, budget: Budget) -> None:
        self._graph, self._left, self._budget = graph, refinements, budget
        self._tails = np.repeat(np.arange(graph.n), np.diff(graph.indptr))
        self._adjacent = np.zeros((graph.n, graph.n), bool)
        self._adjacent[self._tails, graph.indices] = True
        self._hashes = np.random.default_rng(0).integers(2**40, size=(2, graph.n + 1))
        self._plain = self._refine(np.unique(graph.weights, return_inverse=True)[1])
        self._found: list[np.ndarray] = []

    @property
    def cut_short(self) -> bool:
        return not self._may_go_on()

    def orbit(self, vertex: int, fixed: list[int]) -> list[int]:
        """The vertex, and others that it is mapped to by automorphisms that keep ``fixed``."""
        return self.largest_orbit([vertex], fixed)

    def largest_orbit(self, among: list[int], fixed: list[int]) -> list[int]:
        """`orbit` of the vertex that seems to have the largest one. That vertex comes first."""
        colours = self._plain
        if not among or np.bincount(colours)[colours[among]].max() == 1 or not self._may_go_on():
            return among[:1]
        colours = self._single_out(colours, fixed)
        vertex = among[int(np.bincount(colours)[colours[among]].argmax())]
        maps = [image for image in self._found if (image[fixed] == fixed).all()]
        orbit, marked = _closure(vertex, maps), self._single_out(colours, [vertex])
        for other in np.flatnonzero(colours == colours[vertex]).tolist():
            if other not in orbit and self._may_go_on():
                image = self._match(marked, self._single_out(colours, [other]))
                if image is not None and (image[fixed] == fixed).all():
                    maps.append(image)
                    self._found.append(image)
                    orbit = _closure(vertex, maps)
        return orbit

    def _may_go_on(self) -> bool:
        return self._left > 0 and not self._budget.expired()

    def _single_out(self, colours: Colours, vertices: list[int]) -> Colours:
        colours = colours.copy()
        colours[vertices] = len(colours) + np.arange(len(vertices))
        return self._refine(np.unique(colours, return_inverse=True)[1])

    def _refine(self, colours: Colours) -> Colours:
        """Part vertices whose neighbours differ in colour, until none do."""
        own, seen = self._hashes
        self._left -= 1
        while True:
            sums = np.add.reduceat(seen[colours][self._graph.indices], self._graph.indptr[:-1])
            finer = np.unique(own[colours] + sums, return_inverse=True)[1]
            if finer.max() <= colours.max():
                return finer
            colours = finer

    def _match(self, source: Colours, target: Colours) -> np.ndarray | None:
        """An automorphism that takes one colouring to the other, if one is found."""
        counts = np.bincount(source)
        if not np.array_equal(counts, np.bincount(target)):
            return None
        image = np.empty(len(source), np.int64)
        image[np.argsort(source, kind="stable")] = np.argsort(target, kind="stable")
        if self._is_automorphism(image):
            return image
        if counts.max() > 1:
            colour = counts.argmax()
            marked = self._single_out(source, [int((source == colour).argmax())])
            for other in np.flatnonzero(target == colour).tolist():
                if not self._may_go_on():
                    break
                if (found := self._match(marked, self._single_out(target, [other]))) is not None:
                    return found
        return None

    def _is_automorphism(self, image: np.ndarray) -> bool:
        graph = self._graph
        keeps_edges = self._adjacent[image[self._tails], image[graph.indices]].all()
        return bool(keeps_edges and (graph.weights[image] == graph.weights).all())


def _closure(vertex: int, maps: list[np.ndarray]) -> list[int]:
    orbit = [vertex]
    for v in orbit:
        orbit += {int(image[v]) for image in maps}.difference(orbit)
    return orbit
