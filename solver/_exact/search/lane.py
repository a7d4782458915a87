"""A lane: one thread's share of the jobs of a proof."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.open_proof import Job

from ..branching import state
from .shared import Shared
from .solution import read_solution
from .stack import SLICE, Stack
from .vertex_sets import as_words, from_words

# The cuts from one anchor take about as long as so many steps, times vertices × (vertices + ends).
_STEPS_FOR_CUTS = 0.1
_STEPS_TO_RESTART = 1000  # what it costs to begin a job again with them


class Solution(NamedTuple):
    value: float
    bags: Ints


class Lane:
    """It looks for solutions below a goal, and can be paused after any slice of work."""

    def __init__(self, shared: Shared) -> None:
        self._stack = Stack(shared)
        self._waiting: list[Job] = []  # the search takes them from the end
        self._given: list[Job] = []  # as they were assigned
        self._with_tolls: frozenset[int] = frozenset()  # anchors whose jobs begin with their cuts
        n, ends = shared.graph.n, len(shared.graph.indices)
        self._slice = self._steps_for_cuts = (
            int(_STEPS_FOR_CUTS * n * (n + ends)) + _STEPS_TO_RESTART
        )
        self._unreported = False  # whether there was no time to read off the last solution

    @property
    def busy(self) -> bool:
        return self._stack.open or self._unreported

    @property
    def limit(self) -> float:
        """The goal, or the value of the best solution below it."""
        return float(self._stack.lowest["limit"])

    def assign(self, jobs: list[Job], goal: float) -> None:
        stack = self._stack
        stack.pose(state.ROOT, 1, (1 << stack.shared.graph.n) - 1, 0.0, 0.0, goal)
        self._given = jobs
        self._begin(jobs)

    def work(self, steps: float) -> int:
        """Do a slice of at most so many steps, and return how many it took."""
        stack = self._stack
        work = stack.advance(int(max(1, min(steps, self._slice, SLICE))))
        del self._waiting[stack.status["jobs_left"] :]
        return work + self._give_tolls() if stack.open else work

    def advance(self, goal: float, steps: float, budget: Budget) -> tuple[int, Solution | None]:
        """`work` below a goal that may have fallen, and read off any solution that it finds."""
        work = 0
        if not self._unreported:
            limit = self._stack.lowest["limit"] = min(goal, self.limit)
            work = self.work(steps)
            self._unreported = self.limit < limit
        if self._unreported:
            with suppress(TimeoutError):
                bags = read_solution(self._stack.shared, self._stack.choice, self.limit, budget)
                self._unreported = False
                return work, Solution(self.limit, bags)
        return work, None

    def open_jobs(self) -> list[Job]:
        """Jobs that cover all that is left to do, from the one in hand on."""
        if self._unreported:
            return self._given
        if not self._stack.open:
            return []
        root = self._stack.lowest
        # While the root waits for an answer, its finished core lies just above the top.
        end = root["top_option"] + 1 + (root["phase"] == state.ASKED)
        begun = [self._job_at(i) for i in range(root["first_option"], end)]
        return (self._waiting + begun)[::-1]

    def give_away(self) -> list[Job]:
        """Hand over about half of the jobs that are not begun, or the oldest open option."""
        root = self._stack.lowest
        if len(self._waiting) > (root["top_option"] < root["first_option"]):
            given = self._waiting[::2][::-1]
            self._set_waiting(self._waiting[1::2])
            return given
        if root["first_option"] < root["top_option"] + (root["phase"] == state.ASKED):
            root["first_option"] += 1
            return [self._job_at(root["first_option"] - 1)]
        return []

    def _begin(self, jobs: list[Job]) -> None:
        stack, root = self._stack, self._stack.lowest
        root["phase"], root["first_option"], root["top_option"] = state.CHOOSING, 0, -1
        stack.status["depth"], self._with_tolls = 0, stack.shared.anchors_with_cuts
        self._set_waiting(jobs[::-1])

    def _give_tolls(self) -> int:
        """Most anchors are ruled out at once. One that a slice ends on is worth its cuts.

        Returns the steps that they count as.
        """
        anchor = int(self._stack.status["anchor"])
        if anchor in self._with_tolls:
            self._slice = min(SLICE, 2 * self._slice)
            return 0
        self._stack.shared.find_cuts(anchor)
        # Its options have counted the old tolls, so they begin again as jobs.
        self._begin(self.open_jobs())
        self._slice = self._steps_for_cuts
        return self._steps_for_cuts

    def _job_at(self, index: int) -> Job:
        option, anchor = self._stack.search.core_options[index], self._stack.status["anchor"]
        return Job(from_words(option["core"]), from_words(option["free"]), int(anchor))

    def _set_waiting(self, jobs: list[Job]) -> None:
        records = np.zeros(len(jobs), state.JOB)
        records["core"] = as_words([job.core for job in jobs])
        records["free"] = as_words([job.free for job in jobs])
        records["anchor"] = [job.anchor for job in jobs]
        self._waiting, self._stack.status["jobs_left"] = jobs, len(jobs)
        self._stack.search = self._stack.search._replace(jobs=records)
