"""A lane whose work is done on a cluster, in calls of a few seconds."""

import logging
import threading
from concurrent.futures import CancelledError, Future, wait
from typing import NamedTuple

from forest_complexity._core import clock
from forest_complexity._core.arrays import Graph
from forest_complexity._core.budget import Budget, Cluster
from forest_complexity._core.open_proof import Job

from .lane import Lane, Solution
from .shared import Shared
from .stack import SLICE

# A call ends between two root bags if it can, as a part of one cannot be handed back.
_FIRST_CALL, _LONGEST_CALL, _LONGEST_OVERTIME = 0.1, 2.0, 30.0  # seconds
_WAIT = 0.05  # seconds between looks at the clock
_MOST_FAILURES = 5  # in a row

_log = logging.getLogger("forest_complexity")


class Report(NamedTuple):
    jobs_left: list[Job]
    work: int
    solution: Solution | None


class RemoteLane:
    """It keeps its jobs until a call reports what is left of them, so a lost call loses nothing."""

    def __init__(self, graph: Graph, memory: int, cluster: Cluster) -> None:
        self._graph, self._memory, self._cluster = graph, memory, cluster
        self._jobs: list[Job] = []
        self._call: Future[Report] | None = None
        self._seconds, self._failures = _FIRST_CALL, 0

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def assign(self, jobs: list[Job], goal: float) -> None:
        self._jobs, self._seconds = jobs, _FIRST_CALL

    def advance(self, goal: float, steps: float, budget: Budget) -> tuple[int, Solution | None]:
        if self._call is None:
            self._call = self._cluster.submit(
                work_on, self._graph, self._memory, self._jobs, goal, self._seconds
            )
        if not wait([self._call], _WAIT).done:
            return 0, None
        call, self._call = self._call, None
        try:
            report = call.result()
        except AssertionError:
            raise
        except (Exception, CancelledError) as error:
            self._failures += 1
            cause = f"{type(error).__name__}: {error}"
            if self._failures == _MOST_FAILURES:
                raise ClusterLost(cause) from None
            _log.warning("A job of the proof was lost, and is sent again. %s", cause)
            return 0, None
        self._jobs, self._failures = report.jobs_left, 0
        self._seconds = min(_LONGEST_CALL, 2 * self._seconds)
        return report.work, report.solution

    def open_jobs(self) -> list[Job]:
        return self._jobs

    def give_away(self) -> list[Job]:
        if self._call is not None:
            return []
        given, self._jobs = self._jobs[1::2], self._jobs[::2]
        return given


class ClusterLost(Exception):
    """The cluster fails every call."""


_lock = threading.Lock()
_last: dict[bytes, Shared] = {}  # a worker keeps the table of its latest graph between calls


def work_on(graph: Graph, memory: int, jobs: list[Job], goal: float, seconds: float) -> Report:
    """Runs on a worker."""
    key, budget = b"".join(array.tobytes() for array in graph), Budget()
    with _lock:
        if key not in _last:
            _last.clear()
            _last[key] = Shared(graph, memory)
        shared = _last[key]
    lane, work, best, end = Lane(shared), 0, None, clock.now() + seconds
    lane.assign(jobs, goal)
    overdue = None  # the root bag that was in hand when the time ran out
    while lane.busy and clock.now() < end + _LONGEST_OVERTIME:
        steps, solution = lane.advance(goal, SLICE, budget)
        work, best = work + steps, solution or best
        if clock.now() > end and (left := lane.open_jobs()):
            if left[0].free or overdue not in (None, left[0]):
                break
            overdue = left[0]
    return Report(lane.open_jobs(), work, best)
