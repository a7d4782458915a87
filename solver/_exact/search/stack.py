"""One stack of the compiled search, as Python sees it."""

import math

import numpy as np

from ..branching import state
from ..branching.advance import advance
from .shared import Shared
from .vertex_sets import as_words, from_words

SLICE = 50_000  # steps between looks at the clock: a few milliseconds


class Stack:
    """`pose` a problem, and `advance` until it is no longer `open`."""

    def __init__(self, shared: Shared) -> None:
        self.shared, n, weights = shared, shared.graph.n, shared.graph.weights
        # On the way down, a vertex accounts for at most a frame of each kind, a second EXTRAS and
        # GROUP, and three more options. Each GROUP lists its parts again.
        frames = 8 * n + 8
        options = frames + 3 * n
        self.search = state.Search(
            (0,) * shared.words,
            np.zeros(1, state.STATUS)[0],
            shared.vertices.copy(),
            np.zeros(0, state.JOB),
            np.zeros(frames, state.FRAME),
            np.zeros(options, state.CORE_OPTION),
            np.zeros(options, state.LIFT_OPTION),
            np.zeros(options, state.GROUP_OPTION),
            np.zeros(n * (n + 9) // 2, state.PART),
            shared.cuts,
            shared.table,
        )
        self.status, self.lowest = self.search.status, self.search.frames[0]
        self.status["depth"], self.status["half"] = -1, weights.sum() / 2
        self.status["lightest"] = weights.min()
        self.status["common_weight"] = weights.min() if weights.min() == weights.max() else 0

    @property
    def open(self) -> bool:
        return bool(self.status["depth"] >= 0)

    @property
    def choice(self) -> int:
        return from_words(self.lowest["choice"])

    def anchor_at(self, anchor: int) -> None:
        """Measure tolls from a vertex outside the problems to come. A job does so for itself."""
        vertices = self.search.vertices
        vertices["rate"] = 4 * self.shared.cuts[anchor]
        vertices["toll"] = vertices["rate"] * vertices["weight"]

    def pose(
        self, kind: int, last_term: int, inside: int, bag: float, pair: float, ceiling: float
    ) -> None:
        frame = self.lowest
        frame["inside"], frame["near"] = as_words([inside, self.shared.boundary(inside)])
        frame["kind"], frame["last_term"], frame["bag"], frame["pair"] = kind, last_term, bag, pair
        frame["limit"] = frame["ceiling"] = ceiling
        frame["least"], frame["phase"] = math.inf, state.NEW
        frame["first_option"] = frame["top_option"] = frame["first_part"] = frame["end_part"] = 0
        frame["work_before"], self.status["depth"] = self.status["work"], 0

    def advance(self, steps: int) -> int:
        """Returns the steps that it took."""
        if self.search.table is not self.shared.table:
            self.search = self.search._replace(table=self.shared.table)
        before, self.status["filled"] = int(self.status["work"]), 0
        advance(self.search, before + steps)
        self.shared.note_filled(int(self.status["filled"]))
        return int(self.status["work"]) - before
