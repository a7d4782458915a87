"""A weighted graph's automorphisms, found by refining colours.

One that is missed costs the search time, and nothing else.
"""

from collections import Counter
from typing import Any

import numpy as np

from ..._kernels.arrays import Graph
from ..._runtime.budget import Budget

Colours = np.ndarray  # a number from 0 for each vertex, which an automorphism must keep


class Symmetry:
    """It finds no more once ``refinements`` are spent, or the budget has expired."""

    def __init__(self, graph: Graph, refinements: int, budget: Budget) -> None:
        self._graph, self._left, self._budget = graph, refinements, budget
        self._tails = np.repeat(np.arange(graph.n), np.diff(graph.indptr))
        self._adjacent = np.zeros((graph.n, graph.n), bool)
        self._adjacent[self._tails, graph.indices] = True
        self._hashes = np.random.default_rng(0).integers(2**40, size=(2, graph.n + 1))
        # Swapping twins gains nothing, as a core holds all of them or none. So they are told apart.
        colours = np.unique(graph.weights, return_inverse=True)[1]
        for rows in (self._adjacent, self._adjacent | np.eye(graph.n, dtype=bool)):
            earlier: Counter[bytes] = Counter()
            for v, row in enumerate(map(bytes, rows)):
                colours[v] += graph.n * earlier[row]
                earlier[row] += 1
        self._plain = self._refine(np.unique(colours, return_inverse=True)[1])
        self._found: list[np.ndarray] = []

    @property
    def cut_short(self) -> bool:
        return not self._may_go_on()

    def mirrors(self, centrality: np.ndarray, most: int) -> tuple[list[Any], list[Any], np.ndarray]:
        """Up to so many automorphisms, as generators and products of two, and then all as rows.

        If there are more, those that fix the search's first anchor are the most useful.
        """
        anchor = int(centrality.argmax())
        self._generate(self._plain, anchor)
        given = [image.astype(np.uint8).tobytes() for image in self._found]
        found, products = list(given), []
        seen = {*given, bytes(range(self._graph.n))}
        fixing = [i for i, image in enumerate(given) if image[anchor] == anchor]
        for generators, room in ((fixing, most * 3 // 4), (range(len(given)), most)):
            tables = {i: given[i].ljust(256) for i in generators}
            queue = list(fixing if generators is fixing else range(len(found)))
            for inner in queue:
                for outer, table in tables.items():
                    if len(found) < room and (image := found[inner].translate(table)) not in seen:
                        seen.add(image)
                        queue.append(len(found))
                        found.append(image)
                        products.append([outer, inner])
        rows = np.frombuffer(b"".join(found), np.uint8).reshape(-1, self._graph.n)
        return [list(image) for image in given], products, rows.copy()

    def _generate(self, colours: Colours, vertex: int) -> None:
        """Find generators of the automorphisms that keep the colours.

        Those that fix the vertex come first. The rest take it to each vertex not yet in its orbit.
        """
        if np.bincount(colours).max() == 1 or not self._may_go_on():
            return
        marked = self._single_out(colours, [vertex])
        self._generate(marked, int(np.bincount(marked)[marked].argmax()))
        orbit = _closure(vertex, self._found)
        for other in np.flatnonzero(colours == colours[vertex]).tolist():
            if other not in orbit and self._may_go_on():
                image = self._match(marked, self._single_out(colours, [other]))
                if image is not None:
                    self._found.append(image)
                    orbit = _closure(vertex, self._found)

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
