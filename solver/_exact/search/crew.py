"""Working through the cases of one round on several threads, with the checker close behind.

A `Crew` shares the open cases among its *hands*, one for each thread. A hand searches on a lane of
its own, or has a cluster do so. Each report passes the `Audit` before anything comes of it, so only
what the checker has accepted is ever claimed.
"""

import math
import threading
from collections.abc import Callable
from typing import Any, Protocol

from ..._kernels import clock
from ..._kernels.arrays import Graph
from ..._proofs.compiled import ROUNDING, CompiledLane
from ..._proofs.referee import Choices, Ledger, Piece, require
from ..._runtime.budget import Budget
from ..._runtime.component import EXACT, SLACK, Component
from ..._runtime.transcript import Notebook, Round, Spans, Spool, Transcript
from .lane import Lane, Report

_BETWEEN_NOTES = 0.1  # seconds
_WAIT = 0.05  # seconds between an idle thread's looks at the clock


def as_piece(graph: Graph) -> Piece:
    """The graph as the checker holds it."""
    starts, neighbours = graph.indptr.tolist(), graph.indices.tolist()
    around = [set(neighbours[starts[v] : starts[v + 1]]) for v in range(graph.n)]
    return Piece(around, [int(weight) for weight in graph.weights.tolist()], CompiledLane)


def under(cost: float, margins: int) -> float:
    """Where floats are not exact, the cost less so many margins for rounding.

    Each use takes more margins than the one whose result it must accept: the audit 2, a goal 3, and
    a lower bound from another search 6.
    """
    return cost if cost < EXACT else cost * (1 - margins * ROUNDING)


class Audit:
    """The checker of one component. With a spool, it keeps the records for a proof file."""

    def __init__(self, graph: Graph, spool: Spool | None, spans: Spans | None) -> None:
        self.piece, self._lock = as_piece(graph), threading.Lock()
        self._transcript = Transcript(spool, spans or ()) if spool else None

    def begin(self, begun: Round) -> None:
        """A round that has begun before is taken as its own checker left it."""
        self.piece.read(["round"])
        if begun.ledger is None:
            self._keep(["round"], b"")
        else:
            self.piece.ledger, self.piece.least = begun.ledger, math.floor(under(begun.goal, 2))

    def accept(self, lane: int, report: Report) -> None:
        """Raises `Refused` if a record breaks a rule, or shows less than the report says.

        Threads may call it side by side, each for another lane.
        """
        for record, steps in report.records:
            kind, record[1] = record[0], lane
            if kind == "steps":
                path, least = self.piece.follow(lane, record[2], steps)
                require(least >= math.floor(under(report.goal, 2)), "a bound falls short")
            elif kind == "flow":  # its arcs are an array, which becomes lists only for a file
                self.piece.lane(lane).add_flows(record[2], record[3])
                record[3] = record[3].tolist() if self._transcript else None
            else:
                require(kind in ("lane", "mirrors"), "a record is out of place")
                self.piece.read(record)
            with self._lock:
                if kind == "steps":
                    self.piece.enter(lane, path, least)
                self._keep(record, steps)

    def _keep(self, record: list[Any], steps: bytes) -> None:
        if self._transcript:
            self._transcript.write(record, steps)

    def standing(self) -> tuple[Ledger, int, Spans | None]:
        """The closed cases, the least of their bounds, and the records that show them."""
        with self._lock:
            spans = self._transcript.flush() if self._transcript else None
            return self.piece.ledger, self.piece.least, spans

    def open_cases(self, jobs: list[Choices]) -> list[Choices]:
        """What is left of these jobs. The last is the one that a lane would have come to first."""
        found: list[Choices] = []

        def gather(ledger: Ledger, path: Choices, job: Choices) -> None:
            if ledger is None:
                found.append(max(path, job, key=len))
            elif ledger is not True:
                for side in (job[len(path)][1],) if len(path) < len(job) else (0, 1):
                    gather(ledger[1 + side], (*path, (ledger[0], side)), job)

        for job in jobs:
            gather(self.piece.ledger, (), job)
        return found


class Hand(Protocol):
    """It takes jobs as a `Lane` does, and its reports have passed the audit."""

    @property
    def busy(self) -> bool: ...
    def assign(self, jobs: list[Choices]) -> None: ...
    def advance(self, goal: float, steps: float, budget: Budget) -> Report: ...


class LocalHand(Lane):
    """The thread checks each slice as soon as it has searched it, so no steps pile up."""

    def __init__(self, graph: Graph, earlier: int, reads: bool, audit: Audit, number: int) -> None:
        super().__init__(graph, 0, earlier, reads)
        self._audit, self._number = audit, number

    def advance(self, goal: float, steps: float, budget: Budget) -> Report:
        self.limit_memory(budget.memory // budget.workers)
        report = super().advance(goal, steps, budget)
        self._audit.accept(self._number, report)
        return report


class Crew:
    """A case is with one hand or is waiting, until the checker has closed it.

    Each solution that is found lowers the goal. `round` is the round as the checker has it, and
    becomes ``notebook.open_round`` several times a second.
    """

    def __init__(
        self,
        component: Component,
        notebook: Notebook,
        audit: Audit,
        new_hand: Callable[[int], Hand],
    ) -> None:
        self._component, self.audit, self._new_hand = component, audit, new_hand
        self._notebook = notebook
        self.work, self._until, self._noted, self._hands = 0, 0.0, 0.0, 0
        self._waiting: list[Choices] = []
        self._held: dict[Hand, list[Choices]] = {}  # the jobs of each busy hand
        self._parked: list[Hand] = []  # those that no thread is driving
        self._changed = threading.Condition()

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._held)

    def begin(self, begun: Round) -> None:
        self.audit.begin(begun)
        self._notebook.open_round = self.round = begun
        self._goal, self._work_before = begun.goal, self.work - begun.steps
        self._waiting, self._held = self.audit.open_cases([()]), {}
        self.has_found = False  # a solution below the goal

    def run(self, budget: Budget, steps: float, threads: int, is_done: Callable[[], bool]) -> None:
        """Work until the cases are closed, the budget expires or so many steps are taken."""
        self._until, self._is_done = self.work + steps, is_done
        crew = budget.on_threads(threads)
        try:
            crew.map(lambda _: self._drive(crew), range(threads))
        finally:
            self._note()
        require(self.busy or self.round.ledger is True, "a case was left open")

    def _goes_on(self, budget: Budget) -> bool:
        open_question = self.busy and not self._is_done()
        return open_question and self.work < self._until and not budget.expired()

    def _drive(self, budget: Budget) -> None:
        try:
            while (hand := self._take_hand(budget)) is not None:
                self._drive_hand(hand, budget)
        except BaseException:
            self._until = 0  # the other threads must not wait for this one's jobs
            raise

    def _take_hand(self, budget: Budget) -> Hand | None:
        """A busy hand, as soon as there is one."""
        with self._changed:
            while self._goes_on(budget):
                for hand in self._parked:
                    if hand in self._held:
                        self._parked.remove(hand)
                        return hand
                if self._waiting:
                    if not self._parked:
                        self._parked.append(self._new_hand(self._hands))
                        self._hands += 1
                    hand = self._parked.pop()
                    self._held[hand], self._waiting = self._waiting, []
                    hand.assign(self._held[hand])
                    return hand
                self._changed.wait(_WAIT)
        return None

    def _drive_hand(self, hand: Hand, budget: Budget) -> None:
        while True:
            with self._changed:
                self._goal = min(self._goal, under(self._component.value, 3))
                if len(self._held) < budget.workers and not self._waiting:
                    self._share_out(hand)
            report = hand.advance(self._goal, self._until - self.work, budget)
            with self._changed:
                self.work, self.has_found = self.work + report.work, self.has_found or report.found
                self._goal = min(self._goal, under(report.goal, 3) if report.found else report.goal)
                self._offer(report)
                if not hand.busy:
                    del self._held[hand]
                if not (hand.busy and self._goes_on(budget)):
                    self._parked.append(hand)
                    self._changed.notify_all()
                    return
                if clock.now() > self._noted + _BETWEEN_NOTES:
                    self._note()

    def _share_out(self, hand: Hand) -> None:
        """A thread is idle, so the hand gives up every second case that it has left."""
        if len(left := self.audit.open_cases(self._held[hand])) > 1:
            self._held[hand], self._waiting = left[::-2][::-1], left[-2::-2][::-1]
            hand.assign(self._held[hand])
            self._changed.notify()

    def _offer(self, report: Report) -> None:
        if report.bags is not None:
            value = self._component.offer(report.bags, "search")
            if value - report.goal > (0 if value < EXACT else SLACK * value):
                raise AssertionError(
                    f"the search found {report.goal:.0f}, but its bags cost {value:.0f}"
                )

    def _note(self) -> None:
        ledger, least, spans = self.audit.standing()
        # A hand may have closed a case with a solution that it has not reported yet.
        goal = self._goal if least >= under(self._goal, 2) else least
        steps, self._noted = self.work - self._work_before, clock.now()
        self.round = self.round._replace(goal=goal, steps=steps, ledger=ledger, spans=spans)
        self._notebook.open_round = self.round
