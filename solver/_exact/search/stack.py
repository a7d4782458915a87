"""The compiled search as Python sees it."""

import numpy as np

from forest_complexity._core import jit
from forest_complexity._core.arrays import Graph
from forest_complexity._core.kernel_types.bits import Record, as_sets, as_words, words_for
from forest_complexity._proofs.referee import FORGET, MOST_LEMMAS, Choices

from ..branching import state
from ..branching.advance import advance

SLICE = 50_000  # steps between looks at the clock: a few milliseconds
_INTERPRETED_SLICE = 50

_FIRST_LEMMAS, _GROWTH = 1024, 4
# A lemma takes this many times its own size: it is in the hash tables of the search and of the
# checker, and a table that grows is there twice for a moment.
_COPIES = 3
# The cuts from one anchor take about as long as so many steps, times vertices × (vertices + ends).
_STEPS_FOR_CUTS, _STEPS_FOR_CALLS = 0.1, 2500
_LEAST_PATIENCE = 1000  # steps. Many anchors need fewer.


class Stack:
    """`pose` a problem, and `advance` until it is no longer `open`.

    Its lemmas, and the checker's copies of them, take up to ``memory`` bytes.
    """

    def __init__(self, graph: Graph, memory: int) -> None:
        n, self.words, self.memory = graph.n, words_for(graph.n), memory
        kinds, weights = state.types(self.words), graph.weights
        self.status = status = np.zeros(1, kinds.status)[0]
        status["everything"] = as_words([(1 << n) - 1], self.words)[0]
        status["total"], status["lightest"] = weights.sum(), weights.min()
        status["unweighted"], status["top"], status["asked"] = (weights == 1).all(), -1, -1
        self.patience = int(_STEPS_FOR_CUTS * n * (n + 2 * graph.m)) + _STEPS_FOR_CALLS
        self.search = state.Search(
            status,
            self._vertices(graph, kinds.vertex),
            np.zeros((n, n), np.int64),
            np.zeros((n, n), kinds.level),
            np.zeros(n, np.int64),
            np.zeros((0, n), np.uint8),
            np.zeros(n + 1, np.int64),
            np.zeros(n, np.int64),
            # A vertex accounts for at most three nested problems. Each GROUP lists its parts.
            np.empty(20 * n + 20, kinds.case),
            np.empty(n * (n + 64) // 2, kinds.term),
            np.zeros(3 * n + 3, kinds.frame),
            np.zeros(2, kinds.term),
            np.empty(0, kinds.lemma),
            np.zeros(1, np.int32),
            np.empty(2 * SLICE, "<u2"),
        )
        self.bottom = self.search.frames[0]

    def _vertices(self, graph: Graph, kind: np.dtype) -> np.ndarray:
        vertices, adjacent = np.zeros(graph.n, kind), np.zeros((graph.n, graph.n), bool)
        adjacent[np.repeat(np.arange(graph.n), np.diff(graph.indptr)), graph.indices] = True
        vertices["around"] = as_sets(adjacent, self.words)
        vertices["itself"] = as_sets(np.eye(graph.n, dtype=bool), self.words)
        vertices["weight"] = crowd = graph.weights
        for _ in range(2):
            crowd = crowd + np.add.reduceat(crowd[graph.indices], graph.indptr[:-1])
        vertices["crowd"] = np.unique(crowd, return_inverse=True)[1]
        return vertices

    @property
    def open(self) -> bool:
        return bool(self.status["top"] >= 0 or self.status["asked"] >= 0)

    def set_cuts(self, anchor: int, cuts: np.ndarray) -> None:
        above = as_sets(cuts > np.arange(len(cuts))[:, None], self.words)
        self.search.cuts[anchor], self.search.levels["members"][anchor] = cuts, above
        self.search.spent[anchor] = -(2**62)

    def pose(self, term: Record, ceiling: float) -> None:
        status, self.search.terms[0], self.bottom["ceiling"] = self.status, term, ceiling
        status["top"], status["depth"], status["asked"], status["best_count"] = -1, 0, 0, 0
        self.bottom["limit"] = ceiling
        self.search.cases[-1]["end"] = 1  # the first case is a copy of the one at −1

    def pose_root(self, job: Choices, goal: float) -> None:
        root = np.zeros(1, self.search.terms.dtype)[0]
        root["kind"], root["e"], root["inside"] = state.ROOT, 1, self.status["everything"]
        self.pose(root, goal)
        self.status["start_length"] = len(job)
        self.search.path[:] = 0
        self.search.path[: len(job)] = [2 * v + joins for v, joins in job]

    def advance(self, steps: int) -> tuple[int, bytes]:
        """Return the work that it did, and the steps of the proof."""
        status, before = self.status, int(self.status["work"])
        # The longer the proof, the sooner an anchor gets its cuts.
        status["written"], status["patience"] = (
            0,
            max(_LEAST_PATIENCE, self.patience - before // 32),
        )
        if status["count"] + 1 >= len(self.search.lemmas):
            self._make_room()
        # An interpreted call is charged for all that it may do, so it is given a little at a time.
        until, end, goes_on = before, before + steps, True
        while goes_on:
            until = min(end, until + _INTERPRETED_SLICE) if jit.steps_left else end
            goes_on = advance(self.search, until) and until < end
        return int(status["work"]) - before, self.search.steps[: status["written"]].tobytes()

    def _make_room(self) -> None:
        """Keep the lemmas in a larger table, or else forget them. That costs only time."""
        status, old = self.status, self.search.lemmas
        fitting = min(MOST_LEMMAS, max(2, self.memory // (_COPIES * (old.itemsize + 8))))
        size = min(max(_FIRST_LEMMAS, _GROWTH * len(old)), 1 << fitting.bit_length() - 1)
        try:
            lemmas, newest = np.empty(size, old.dtype), np.zeros(2 * size, np.int32)
        except MemoryError:
            lemmas, newest, self.memory = old, self.search.newest, old.nbytes * _COPIES
            newest[:] = 0
        if 0 < len(old) < len(lemmas):
            lemmas[: len(old)] = old
        elif len(old):
            self.search.steps[0], status["written"], status["count"] = FORGET << 13, 1, 0
        self.search, status["indexed"] = self.search._replace(lemmas=lemmas, newest=newest), 0
