"""`search`: the branch and bound, with the heuristics for its last goal."""

from dataclasses import replace
from functools import partial

from forest_complexity.heuristics.local import race

from ..._errors import InputError
from ..._exact.search.prover import Prover
from ..._kernels.arrays import Graph
from ..._lower_bounds.closed_forms import prove_connectivity
from ..._proofs.referee import MOST_VERTICES
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from . import start

_GLANCE = 0.01  # seconds
# Seconds of heuristics and of proof, each on one thread, before the proof goes on alone.
_TURNS = [(0.02, 2.0), (0.1, 20.0), (0.5, 200.0), (2.0, 20.0)]
_CLUSTER_TURNS = [(0.02, 1.0), (1.0, 1.0)]
_HEURISTICS_SHARE = 0.25  # the most of the time left that one turn of them takes


def admit(graph: Graph, budget: Budget) -> None:
    if graph.n > MOST_VERTICES:
        raise InputError(
            f"search takes components of up to {MOST_VERTICES} vertices, and this graph has one of "
            f"{graph.n}: use the method auto"
        )


def run(component: Component, budget: Budget) -> None:
    prover = Prover(component, budget)
    prover.run(budget, _GLANCE * rates.SEARCH_STEPS)
    if component.proved:
        return
    start.run(component, budget.at_most(_GLANCE))
    prove_connectivity(component, budget.share(0.1))
    take_turns(prover, race.LocalSearch(component, budget.seed), budget)
    prover.finish(budget)


def take_turns(prover: Prover, heuristic: race.LocalSearch, budget: Budget) -> None:
    """Give the heuristics a small part of the proof's time.

    On so small a graph they gain little from a second thread, so they run beside the proof.
    """

    def anneal(seconds: float) -> None:
        if not (prover.component.proved or prover.notebook.refused):
            part = budget.at_most(min(seconds, _HEURISTICS_SHARE * budget.remaining()))
            heuristic.run(replace(part, workers=1))

    for heuristics, proof in _TURNS if budget.cluster is None else _CLUSTER_TURNS:
        prove = partial(prover.run, budget, proof * rates.SEARCH_STEPS, budget.workers)
        budget.map(lambda job: job(), [partial(anneal, heuristics), prove])
