"""Raising a component's lower bound goal by goal, until it meets the value."""

import logging
import math
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial

from ..._kernels.arrays import Graph
from ..._proofs.referee import MOST_LANES, Refused
from ..._runtime import rates
from ..._runtime.budget import Budget, Cluster
from ..._runtime.component import Component
from ..._runtime.transcript import Notebook, Round
from .crew import Audit, Crew, LocalLane, under
from .lane import SLICE
from .remote import Checkers, RemoteLane

# Choosing goals. Work grows exponentially with them, so those on the way cost little in all.

GROWTH = 4  # each goal should take this many times the work of the last
# A goal is above the last lower bound by its stride: a fraction, which grows by a factor at most.
FIRST_STRIDE = 0.1
_SHORTEST_STRIDE, _LONGEST_STRIDE, _MOST_CHANGE = 0.005, 0.15, 1.5
_FIRST_GOAL = 1 / 16  # of the last one, at least
_MOST_SKIPPED, _SAFETY = 1, 4  # goals before the last, if there is time for so many times its work
_SET_UP_STEPS = 1000  # what any goal is taken to cost


def next_goal(lower: float, stride: float, last_goal: float, steps_left: float) -> float:
    """The goals that are left get equal strides, so none is wasted just under the last one.

    ``steps_left`` is in units of the work of the goal before. With enough, the search skips ahead.
    """
    lower = max(lower, last_goal * _FIRST_GOAL, 1)
    goals = round(math.log(max(1, last_goal / lower)) / math.log(1 + stride))
    if goals <= 1 or (goals <= _MOST_SKIPPED + 1 and steps_left > _SAFETY * GROWTH**goals):
        return last_goal
    return float(math.floor(lower * (last_goal / lower) ** (1 / goals)) + 1)


def next_stride(stride: float, steps: int, last_steps: int) -> float:
    """From the steps that this goal took, and those of the one before."""
    growth = max(1.0, (steps + _SET_UP_STEPS) / (last_steps + _SET_UP_STEPS))
    change = math.log(GROWTH) / max(math.log(growth), math.log(GROWTH) / _MOST_CHANGE)
    return min(_LONGEST_STRIDE, max(_SHORTEST_STRIDE, stride * change))


# Raising a component's lower bound goal by goal, until it meets the value.

QUICK_VERTICES = 128  # more need a wider set, which is a compile of its own

_AT_ONCE = 16  # so few vertices need no goals on the way
_WORTH_THREADS = 4 * SLICE  # steps of this goal and the last
_ROLL_CALL = 5.0  # seconds between counts of a cluster's threads

_log = logging.getLogger("forest_complexity")


class Prover:
    """A search on one component, which can be paused and taken up again.

    One that is stopped leaves its last goal as a lower bound, and the rest in
    its notebook, from which it or another goes on. If the component has a spool, only
    what a proof file would show counts. Without ``partitions``, it stops once it knows Λ. A lower
    bound that is known to hold can be given as ``enough``, which is then the only goal.
    """

    def __init__(
        self,
        component: Component,
        budget: Budget,
        partitions: bool = True,
        enough: float = math.inf,
        notebook: Notebook | None = None,
    ) -> None:
        self.component, self.work, self._memory, self._enough = component, 0, budget.memory, enough
        self.notebook = notebook or budget.notebooks.get(component) or Notebook()
        self._partitions, self._knows_optimum = partitions, False
        self._steps_left = 0.0
        self._crew: Crew | None = None
        self._cluster: Cluster | None = None

    @property
    def lower(self) -> float:
        return self.component.lower if self.notebook.spool is None else self.notebook.filed.lower

    def is_done(self) -> bool:
        wanted = min(self.component.target, under(self._enough, 6))
        return self.lower >= wanted or self._knows_optimum or self.notebook.refused

    def run(self, budget: Budget, steps: float = math.inf, threads: int = 1) -> None:
        """Go on until there is a proof, the budget expires or so many steps are done.

        On one thread, what it has found after so many steps is always the same.
        """
        until, budget = self.work + steps, replace(budget, memory=self._memory)
        try:
            while not self.is_done() and self.work < until and not budget.expired():
                crew = self._ready_crew()
                before, proof = crew.work, crew.proof
                if proof.steps + proof.last_steps < _WORTH_THREADS:
                    crew.run(budget, min(SLICE, until - self.work), 1, self.is_done)
                else:
                    crew.run(budget, until - self.work, min(threads, MOST_LANES), self.is_done)
                self.work += crew.work - before
                seconds = budget.remaining() * threads
                self._steps_left = min(until - self.work, seconds * rates.SEARCH_STEPS)
                if not crew.busy:
                    self._conclude(crew)
        except Refused as error:
            self.notebook.refused = True
            _log.error(
                "The checker has refused a step of the search (%s). That is a bug in "
                "forest-complexity: please report it. The partition and the lower bound that were "
                "accepted before it stand.",
                error,
            )

    def finish(self, budget: Budget) -> None:
        """Go on to the proof or the end of the budget, on its cluster or else on all workers."""
        if budget.cluster is not None:
            self._crew, self._cluster = None, budget.cluster
            try:
                while not (self.is_done() or budget.expired()):
                    self.run(budget.within(_ROLL_CALL), threads=max(1, budget.cluster.threads()))
            except (BrokenExecutor, OSError) as error:
                _log.warning("The cluster has failed, so the proof goes on here: %s", error)
            self._crew, self._cluster = None, None
        self.run(budget, threads=budget.workers)

    def forecast(self) -> float:
        """A rough guess at the steps that the proof still needs."""
        component, proof = self.component, self.notebook.open_round
        if proof is None:
            return 0.0
        goals = math.log((component.target + 1) / (self.lower + 1)) / proof.stride
        this_goal = max(proof.steps, GROWTH * proof.last_steps)
        return float(max(proof.steps, this_goal * GROWTH ** min(goals - 1, 100)))

    def _ready_crew(self) -> Crew:
        """The crew, at work on the component's round. Another prover may have moved that on."""
        component, crew, proof = self.component, self._crew, self.notebook.open_round
        if crew is not None and crew.proof is proof:
            return crew
        if proof is None or proof.goal <= self.lower:
            proof = self._next_round(FIRST_STRIDE, 0)
        if self.notebook.spool is not None and proof.spans is None:  # its records were not kept
            proof = self._next_round(proof.stride, 0)
        graph, cluster = component.graph, self._cluster
        self._audit = audit = Audit(graph, self.notebook.spool, proof.spans)
        if cluster is None:
            crew = Crew(component, self.notebook, audit, partial(self._local_lane, audit))
        else:
            checkers = Checkers(audit, cluster)
            crew = Crew(
                component, self.notebook, audit, lambda _: RemoteLane(graph, checkers, cluster)
            )
        crew.begin(proof)
        self._crew = crew
        return crew

    def _local_lane(self, audit: Audit, number: int) -> LocalLane:
        proof = self.notebook.open_round
        earlier = proof.steps + proof.last_steps if proof else 0
        return LocalLane(self.component.graph, earlier, self._partitions, audit, number)

    def _conclude(self, crew: Crew) -> None:
        component, done, (_, least, spans) = self.component, crew.proof, self._audit.standing()
        component.prove(least, "search")
        if spans is not None:
            self.notebook.file(least, spans)
        self._knows_optimum = not self._partitions and crew.has_found
        if self.is_done():
            self.notebook.open_round = None
        else:
            stride = next_stride(done.stride, done.steps, done.last_steps)
            crew.begin(self._next_round(stride, done.steps))

    def _next_round(self, stride: float, last_steps: int) -> Round:
        # The search tries trees of three or more bags. Fewer cost at least what one bag does.
        goal = under(min(self.component.value, float(self.component.graph.weights.sum()) ** 2), 3)
        if self._enough < math.inf:
            goal = min(goal, self._enough)
        elif self.component.graph.n > _AT_ONCE:
            goal = next_goal(self.lower, stride, goal, self._steps_left / (last_steps + 1))
        return Round(goal, stride, last_steps)


def bound_piece(graph: Graph, lower: float, steps: float, budget: Budget) -> tuple[float, int]:
    """Raise a lower bound on Λ in about so many steps. Returns it, and the steps that it took."""
    component = Component(graph)
    component.prove(lower, "closed forms")
    prover = Prover(component, budget, partitions=False)
    prover.run(budget, steps)
    return component.lower, prover.work
