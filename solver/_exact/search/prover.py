"""Raising a component's lower bound goal by goal, until it meets the value.

A *round* shows that no solution is below its *goal*, or finds the best one that is. Work grows
exponentially with the goal, so the rounds on the way cost little in all, and a search that is
stopped still leaves a lower bound.
"""

import logging
import math
from concurrent.futures import BrokenExecutor

from ..._kernels.arrays import Graph
from ..._proofs.referee import MOST_LANES, Refused
from ..._runtime import rates
from ..._runtime.budget import Budget, Cluster
from ..._runtime.component import Component
from ..._runtime.transcript import Notebook, Round
from .crew import Audit, Crew, Hand, LocalHand, under
from .lane import SLICE
from .remote import RemoteHand, RemoteLanes
from .tuning import TUNING

QUICK_VERTICES = 128  # more need a wider set, which is a compile of its own
_ROLL_CALL = 5.0  # seconds between counts of a cluster's threads

_log = logging.getLogger("forest_complexity")


class Prover:
    """A search on one component, which can be paused and taken up again.

    It keeps its place in a notebook, by default the budget's, from which it or another goes on. If
    the notebook has a spool, only what a proof file would show counts. Without ``partitions``, it
    stops once it knows Λ. A lower bound that is known to hold can be given as ``enough``, which is
    then the only goal.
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
        self._crew: Crew | None = None
        self._cluster: Cluster | None = None

    @property
    def lower(self) -> float:
        return self.component.lower if self.notebook.spool is None else self.notebook.filed.lower

    def is_done(self) -> bool:
        wanted = min(self.component.target, under(self._enough, 6))
        return self.lower >= wanted or self._knows_optimum or self.notebook.refused

    def run(
        self, budget: Budget, steps: float = math.inf, threads: int = 1, goes_on: bool = False
    ) -> None:
        """Go on until there is a proof, the budget expires or so many steps are done.

        On one thread, what it has found after so many steps is always the same. If it ``goes_on``
        after them, it chooses its goals for the whole budget.
        """
        until, budget = self.work + steps, budget.with_memory(self._memory)
        try:
            while not self.is_done() and self.work < until and not budget.expired():
                crew = self._ready_crew()
                before = crew.work
                if crew.round.recent_steps < TUNING.worth_threads:
                    crew.run(budget, min(SLICE, until - self.work), 1, self.is_done)
                else:
                    crew.run(budget, until - self.work, min(threads, MOST_LANES), self.is_done)
                self.work += crew.work - before
                if not crew.busy:
                    in_time = budget.remaining() * threads * rates.SEARCH_STEPS
                    self._conclude(crew, in_time if goes_on else min(until - self.work, in_time))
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
        if (begun := self.notebook.open_round) is None:
            return 0.0
        goals = math.log((self.component.target + 1) / (self.lower + 1)) / begun.stride
        this_goal = max(begun.steps, TUNING.growth * begun.last_steps)
        return float(max(begun.steps, this_goal * TUNING.growth ** min(goals - 1, 100)))

    def _ready_crew(self) -> Crew:
        """The crew, at work on the notebook's round. Another prover may have moved that on."""
        notebook, begun = self.notebook, self.notebook.open_round
        if self._crew is not None and self._crew.round is begun:
            return self._crew
        if begun is None or begun.goal <= self.lower:
            begun = self._next_round(TUNING.first_stride)
        elif notebook.spool is not None and begun.spans is None:  # its records were not kept
            begun = self._next_round(begun.stride)
        graph, cluster, partitions = self.component.graph, self._cluster, self._partitions
        audit = Audit(graph, notebook.spool, begun.spans)
        remote = None if cluster is None else RemoteLanes(audit, cluster)

        def new_hand(number: int) -> Hand:
            if remote:
                return RemoteHand(graph, remote)
            earlier = notebook.open_round.recent_steps if notebook.open_round else 0
            return LocalHand(graph, earlier, partitions, audit, number)

        self._crew = Crew(self.component, notebook, audit, new_hand)
        self._crew.begin(begun)
        return self._crew

    def _conclude(self, crew: Crew, steps_left: float) -> None:
        """Claim what the round has shown, and begin the next one if there is more to show."""
        _, least, spans = crew.audit.standing()
        self.component.prove(least, "search")
        if spans is not None:
            self.notebook.file(least, spans)
        self._knows_optimum = not self._partitions and crew.has_found
        if self.is_done():
            self.notebook.open_round = None
        else:
            crew.begin(self._next_round(_next_stride(crew.round), crew.round.steps, steps_left))

    def _next_round(self, stride: float, last_steps: int = 0, steps_left: float = 0) -> Round:
        # The search tries trees of three or more bags. Fewer cost at least what one bag does.
        goal = under(min(self.component.value, float(self.component.graph.weights.sum()) ** 2), 3)
        if self._enough < math.inf:
            goal = min(goal, self._enough)
        elif self.component.graph.n > TUNING.at_once:
            can_skip = steps_left > TUNING.safety * TUNING.growth**2 * (last_steps + 1)
            goal = _next_goal(max(1, self.lower), stride, goal, can_skip)
        return Round(goal, stride, last_steps)


def _next_goal(lower: float, stride: float, last_goal: float, can_skip: bool) -> float:
    """The goals that are left get equal strides, so none is wasted just under the last one."""
    goals = round(math.log(max(1, last_goal / lower)) / math.log(1 + stride))
    if goals <= (2 if can_skip else 1):
        return last_goal
    return float(math.floor(lower * (last_goal / lower) ** (1 / goals)) + 1)


def _next_stride(done: Round) -> float:
    """The stride that would have given the wanted growth, as log(steps) follows the stride."""
    growth = (done.steps + TUNING.set_up_steps) / (done.last_steps + TUNING.set_up_steps)
    excess = math.log(growth, TUNING.growth)  # 1 if the stride was just right
    return min(TUNING.longest_stride, done.stride / max(excess, 1 / TUNING.most_change))


def bound_piece(graph: Graph, lower: float, steps: float, budget: Budget) -> tuple[float, int]:
    """Raise a lower bound on Λ in about so many steps. Returns it, and the steps that it took."""
    component = Component(graph)
    component.prove(lower, "closed forms")
    prover = Prover(component, budget, partitions=False)
    prover.run(budget, steps)
    return component.lower, prover.work
