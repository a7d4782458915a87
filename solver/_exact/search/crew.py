"""The lanes that work through the jobs of one goal together, on a thread each."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import EXACT, SLACK, Component
from forest_complexity._core.open_proof import Job, OpenProof

from .lane import Solution

_STEPS_BETWEEN_NOTES = 200_000  # of how far a lane has come
_WAIT = 0.05  # seconds between an idle thread's looks at the clock


class AnyLane(Protocol):
    """What a crew needs of a lane, here or on a cluster. `Lane` describes each part."""

    @property
    def busy(self) -> bool: ...
    def assign(self, jobs: list[Job], goal: float) -> None: ...
    def advance(self, goal: float, steps: float, budget: Budget) -> tuple[int, Solution | None]: ...
    def open_jobs(self) -> list[Job]: ...
    def give_away(self) -> list[Job]: ...


class Crew:
    """Once it is no longer `busy`, no solution is below its `goal`. Each one found lowers that.

    A job is in exactly one place until it is finished: waiting, or with a lane. So none is lost.
    ``component.open_proof`` always covers all that is left, though it may lag behind.
    """

    def __init__(self, component: Component, new_lane: Callable[[], AnyLane]) -> None:
        self._component, self._new_lane = component, new_lane
        self.goal, self.work = 0.0, 0
        self._waiting: list[Job] = []
        self._held: dict[AnyLane, list[Job]] = {}  # jobs that cover all that each busy lane has
        self._parked: list[AnyLane] = []  # those that no thread is driving
        self._changed = threading.Condition()
        self._until = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._held)

    def begin(self, proof: OpenProof) -> None:
        self.goal, self._waiting = proof.goal, list(proof.jobs)
        self._begun, self._work_before = proof, self.work

    def run(self, budget: Budget, steps: float, threads: int) -> None:
        """Work until the jobs are done, the budget expires or so many steps are taken."""
        self._until = self.work + steps
        crew = replace(budget, workers=threads)
        crew.map(lambda _: self._drive(budget, threads), range(threads))

    def _goes_on(self, budget: Budget) -> bool:
        open_question = self.busy and not self._component.proved
        return open_question and self.work < self._until and not budget.expired()

    def _drive(self, budget: Budget, threads: int) -> None:
        try:
            while (lane := self._take_lane(budget)) is not None:
                self._drive_lane(lane, budget, threads)
        except BaseException:
            self._until = 0  # the other threads must not wait for this one's jobs
            raise

    def _take_lane(self, budget: Budget) -> AnyLane | None:
        """A busy lane, as soon as there is one."""
        with self._changed:
            while self._goes_on(budget):
                for lane in self._parked:
                    if lane.busy:
                        self._parked.remove(lane)
                        return lane
                if self._waiting:
                    lane = self._parked.pop() if self._parked else self._new_lane()
                    self._held[lane], self._waiting = self._waiting, []
                    lane.assign(self._held[lane], self.goal)
                    return lane
                self._changed.wait(_WAIT)
        return None

    def _drive_lane(self, lane: AnyLane, budget: Budget, threads: int) -> None:
        unnoted = 0
        while True:
            with self._changed:
                self.goal = min(self.goal, just_above(self._component.value))
                if threads > 1 and not self._waiting:
                    self._waiting = lane.give_away()
                    self._changed.notify()
            work, solution = lane.advance(self.goal, self._until - self.work, budget)
            with self._changed:
                self.work, unnoted = self.work + work, unnoted + work
                if solution is not None:
                    self._accept(solution)
                stops = not (lane.busy and self._goes_on(budget))
                if stops or unnoted > _STEPS_BETWEEN_NOTES:
                    unnoted = 0
                    self._note(lane)
                if stops:
                    self._parked.append(lane)
                    self._changed.notify_all()
                    return

    def _accept(self, solution: Solution) -> None:
        value = self._component.offer(solution.bags)
        if abs(value - solution.value) > (0 if value < EXACT else SLACK * value):
            raise AssertionError(
                f"the search found {solution.value:.0f}, but its bags cost {value:.0f}"
            )
        self.goal = min(self.goal, value if value < EXACT else value * (1 - SLACK))

    def _note(self, lane: AnyLane) -> None:
        if lane.busy:
            self._held[lane] = lane.open_jobs()
        else:
            del self._held[lane]
        jobs = [job for held in self._held.values() for job in held] + self._waiting
        self._component.open_proof = self._begun._replace(
            goal=self.goal,
            jobs=tuple(dict.fromkeys(jobs)),
            steps=self._begun.steps + self.work - self._work_before,
        )


def just_above(value: float) -> float:
    """The last goal. The search must find this value again, or its proof is refused."""
    return value + 1 if value < EXACT else value * (1 + 2 * SLACK)
