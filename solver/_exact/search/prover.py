"""Raising a component's lower bound goal by goal, until it meets the value."""

import logging
import math

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._core.open_proof import OpenProof

from ..branching.state import MOST_WORDS
from . import pace
from .crew import Crew, just_above
from .jobs import first_jobs
from .lane import Lane
from .remote import ClusterLost, RemoteLane
from .shared import Shared
from .stack import SLICE
from .symmetry import Symmetry

MOST_VERTICES = 64 * MOST_WORDS
QUICK_VERTICES = 128  # more need a wider set, which is a compile of its own

_AT_ONCE = 16  # so few vertices need no goals on the way
_WORTH_SYMMETRY = 20_000  # steps of the last goal
_STEPS_FOR_A_REFINEMENT = 4000  # so symmetries take less time than the last goal did
_ROLL_CALL = 5.0  # seconds between counts of a cluster's threads

_log = logging.getLogger("forest_complexity")


class Prover:
    """A search on one component, which can be paused and taken up again.

    One that is stopped leaves its last goal as a lower bound, and the rest in
    ``component.open_proof``, from which it or another goes on.
    """

    def __init__(self, component: Component, memory: int) -> None:
        self.component, self.work = component, 0
        self._shared = Shared(component.graph, memory)
        self._crew = Crew(component, lambda: Lane(self._shared))
        self._jobs, self._more_symmetry = first_jobs(self._shared), True

    def run(self, budget: Budget, steps: float = math.inf, threads: int = 1) -> None:
        """Go on until there is a proof, the budget expires or so many steps are done.

        On one thread, what it has found after so many steps is always the same.
        """
        until, component, crew = self.work + steps, self.component, self._crew
        while not component.proved and self.work < until and not budget.expired():
            proof = component.open_proof or self._next_goal(pace.FIRST_STRIDE, 0, budget)
            if not crew.busy:
                crew.begin(proof)
            before = crew.work
            if proof.steps + proof.last_steps < SLICE:  # too little to wake other threads for
                crew.run(budget, min(SLICE, until - self.work), 1)
            else:
                crew.run(budget, until - self.work, threads)
            self.work += crew.work - before
            if not crew.busy:
                self._conclude(component.open_proof or proof, budget)

    def finish(self, budget: Budget) -> None:
        """Go on to the proof or the end of the budget, on its cluster or else on all workers."""
        if (cluster := budget.cluster) is not None:
            graph = self.component.graph
            self._crew = Crew(self.component, lambda: RemoteLane(graph, budget.memory, cluster))
            try:
                while not (self.component.proved or budget.expired()):
                    self.run(budget.within(_ROLL_CALL), threads=max(1, cluster.threads()))
            except (ClusterLost, OSError) as error:
                _log.warning("The cluster has failed, so the proof goes on here. %s", error)
            self._crew = Crew(self.component, lambda: Lane(self._shared))
        self.run(budget, threads=budget.workers)

    def forecast(self) -> float:
        """A rough guess at the steps that the proof still needs."""
        component, proof = self.component, self.component.open_proof
        if proof is None:
            return 0.0
        goals = math.log((component.target + 1) / (component.lower + 1)) / proof.stride
        return float(max(proof.steps, proof.last_steps * pace.GROWTH ** min(goals, 100)))

    def _conclude(self, done: OpenProof, budget: Budget) -> None:
        self.component.prove(done.goal, "search")
        if self.component.proved:
            self.component.open_proof = None
            return
        stride = pace.next_stride(done.stride, done.steps, done.last_steps)
        self._next_goal(stride, done.steps, budget)

    def _next_goal(self, stride: float, last_steps: int, budget: Budget) -> OpenProof:
        component = self.component
        if self._more_symmetry and last_steps > _WORTH_SYMMETRY:
            symmetry = Symmetry(component.graph, last_steps // _STEPS_FOR_A_REFINEMENT, budget)
            self._jobs, self._more_symmetry = first_jobs(self._shared, symmetry), symmetry.cut_short
        # The search tries trees of three or more bags. Fewer cost at least what one bag does.
        goal = min(just_above(component.value), float(component.graph.weights.sum()) ** 2)
        if component.graph.n > _AT_ONCE:
            goal = pace.next_goal(component.lower, stride, goal)
        component.open_proof = OpenProof(goal, tuple(self._jobs), stride, 0, last_steps)
        return component.open_proof
