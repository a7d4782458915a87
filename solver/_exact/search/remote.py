"""The search on a cluster. Workers send their steps back, and the checker here follows them.

A worker's thread keeps its lane between calls, but a call may go to any thread, or be lost. So each
answer comes with a new *token*, which names the lane as it then is. A worker goes on with its lane
only if the checker has a lane with that token, and otherwise begins afresh.
"""

import logging
import threading
import uuid
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from typing import NamedTuple

from ..._kernels import clock
from ..._kernels.arrays import Graph
from ..._proofs.referee import MOST_LANES, Choices, Refused
from ..._runtime.budget import Budget, Cluster
from .crew import Audit
from .lane import SLICE, Lane, Report

_FIRST_CALL, _LONGEST_CALL = 0.1, 2.0  # seconds. The steps of a call are held in memory.
_EARLIER = 2 * 10**6  # steps: a proof goes to a cluster only after about so many
_WAIT = 0.05  # seconds between looks at the clock
_OVERDUE = 30.0  # seconds, after which a call's worker is taken to be frozen
_MOST_FAILURES = 5  # in a row

_log = logging.getLogger("forest_complexity")


class Answer(NamedTuple):
    old_token: str | None  # None if it began afresh
    token: str
    report: Report


class RemoteLanes:
    """The checker's lanes, each of which has the lemmas that go with one token."""

    def __init__(self, audit: Audit, cluster: Cluster) -> None:
        self.audit, self.cluster, self._lock = audit, cluster, threading.Lock()
        # Each token's lane number, and a lock that is held while it is checked. The oldest first.
        self._by_token: dict[str, tuple[int, threading.Lock]] = {}

    def tokens(self) -> set[str]:
        with self._lock:
            return set(self._by_token)

    def accept(self, answer: Answer) -> None:
        """The token is good at once, so its worker need not wait for the check."""
        with self._lock:
            if answer.old_token is not None:
                number, in_use = self._by_token.pop(answer.old_token)
            elif len(self._by_token) < min(MOST_LANES, 2 * self.cluster.threads() + 1):
                number, in_use = len(self._by_token), threading.Lock()
            else:
                number, in_use = self._by_token.pop(next(iter(self._by_token)))
            in_use.acquire()
            self._by_token[answer.token] = number, in_use
        try:
            self.audit.accept(number, answer.report)
        finally:
            in_use.release()


class RemoteHand:
    """It keeps its jobs until the checker has closed them, so a lost call loses nothing."""

    def __init__(self, graph: Graph, lanes: RemoteLanes) -> None:
        self._graph, self._lanes, self._cluster = graph, lanes, lanes.cluster
        self._jobs: list[Choices] = []
        self._call: Future[Answer] | None = None
        self._seconds, self._failures = _FIRST_CALL, 0
        self._due = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def assign(self, jobs: list[Choices]) -> None:
        self._jobs, self._seconds, self._call = jobs, _FIRST_CALL, None

    def advance(self, goal: float, steps: float, budget: Budget) -> Report:
        """Raises `BrokenExecutor` if the cluster is lost, or fails every call."""
        if self._call is None:
            problem = self._graph, budget.memory // budget.workers, self._lanes.tokens()
            self._call = self._cluster.submit(work_on, *problem, self._jobs, goal, self._seconds)
            self._due = clock.now() + _OVERDUE
        while not wait([self._call], _WAIT).done and clock.now() < self._due:
            if budget.expired():
                return Report([], 0, goal)
        call, self._call = self._call, None
        try:
            if not call.done():  # It is not cancelled, so Dask counts that worker as busy.
                raise TimeoutError(f"a worker has not answered in {_OVERDUE:g} seconds")
            answer = call.result()
            self._lanes.accept(answer)
        except BrokenExecutor:
            raise
        except Refused as error:
            raise BrokenExecutor(f"the checker refused a worker's steps ({error})") from None
        except (Exception, CancelledError) as error:
            self._failures, cause = self._failures + 1, f"{type(error).__name__}: {error}"
            if self._failures == _MOST_FAILURES:
                raise BrokenExecutor(cause) from None
            _log.warning("A job of the proof was lost, and is sent again. %s", cause)
            return Report([], 0, goal)
        self._jobs, self._failures = self._lanes.audit.open_cases(self._jobs), 0
        self._seconds = min(_LONGEST_CALL, 2 * self._seconds)
        return answer.report


_thread = threading.local()


def work_on(
    graph: Graph, memory: int, tokens: set[str], jobs: list[Choices], goal: float, seconds: float
) -> Answer:
    """Runs on a worker."""
    token, lane = getattr(_thread, "held", (None, None))
    _thread.held = None, None  # if this call fails, no checker has its lemmas
    if lane is None or token not in tokens:
        token, lane = None, Lane(graph, memory, _EARLIER)
    lane.assign(jobs)
    report, end = Report([], 0, goal), clock.now() + seconds
    while lane.busy and not (report.work and clock.now() > end):
        new = lane.advance(report.goal, SLICE, Budget())
        records, work = report.records + new.records, report.work + new.work
        report = (new if new.found else report)._replace(records=records, work=work)
    _thread.held = uuid.uuid4().hex, lane
    return Answer(token, _thread.held[0], report)
