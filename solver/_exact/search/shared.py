"""What all threads of a search on one graph share: its vertices, its cuts and its table."""

import threading

import numpy as np

from forest_complexity._core.arrays import Graph

from ..branching import state
from ..branching.cuts import least_cuts
from ..branching.table import ENTRIES_IN_A_ROW, new_table, row_bytes
from .vertex_sets import as_words, neighbour_sets, twin_sets

_GROWTH = 8  # of the table, each time that a quarter of it is full


class Shared:
    def __init__(self, graph: Graph, memory: int) -> None:
        self.graph, self.around, self._memory = graph, neighbour_sets(graph), memory
        self.twins = twin_sets(self.around, graph.weights.tolist())
        # Each width of set is a compile of its own.
        self.words = 1 if graph.n <= 64 else 2 if graph.n <= 128 else state.MOST_WORDS
        self.vertices = np.zeros(graph.n, state.VERTEX)
        self.vertices["around"] = as_words(self.around)
        self.vertices["twins"] = as_words(self.twins)
        self.vertices["weight"] = graph.weights
        self.cuts = np.zeros((graph.n, graph.n))
        self.anchors_with_cuts: frozenset[int] = frozenset()
        rows = max(1, min(graph.n**2, memory // row_bytes(self.words)))
        self.table, self._filled = new_table(rows, self.words), 0
        self._lock = threading.Lock()

    def find_cuts(self, anchor: int) -> None:
        """Find the cuts from a vertex. Until then they count as 0, which is safe."""
        with self._lock:
            if anchor not in self.anchors_with_cuts:
                least_cuts(self.graph, anchor, self.cuts)
                self.anchors_with_cuts |= {anchor}

    def note_filled(self, entries: int) -> None:
        """Start afresh in a larger table in time: what is lost is small beside the work to come."""
        with self._lock:
            self._filled += entries
            old = self.table
            rows = min(_GROWTH * len(old), (self._memory - old.nbytes) // row_bytes(self.words))
            if 4 * self._filled > ENTRIES_IN_A_ROW * len(old) and rows > len(old):
                try:
                    self.table, self._filled = new_table(rows, self.words), 0
                except MemoryError:
                    self._memory = old.nbytes

    def boundary(self, inside: int) -> int:
        """The vertices of a set that have a neighbour outside it."""
        if inside.bit_count() == self.graph.n:
            return 0
        return inside & sum(1 << v for v, around in enumerate(self.around) if around & ~inside)
