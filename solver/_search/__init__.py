"""`search`: a memoised branch and bound on bit sets. docs/proofs.md describes it."""

import math

from .._core.arrays import Graph
from .._core.budget import Budget
from .._core.component import Component
from .._errors import InputError
from .prover import MOST_VERTICES, STEPS_A_SECOND, Prover


def admit(graph: Graph, budget: Budget) -> None:
    if graph.n > MOST_VERTICES:
        raise InputError(
            f"search takes components of up to {MOST_VERTICES} vertices, and this graph has one of "
            f"{graph.n}: use the method auto"
        )


def run(component: Component, budget: Budget) -> None:
    """Search, and take turns with the heuristics once the search has gone on for a while."""
    from .._lower.closed_forms import prove_connectivity
    from ..heuristics import local, start

    prover = Prover(component, budget.memory)
    prover.run(budget, 0.01 * STEPS_A_SECOND)
    if component.proved:
        return
    start.run(component, budget.at_most(0.01))
    prove_connectivity(component)
    heuristic = local.LocalSearch(component, budget.seed)
    for seconds, steps in [(0.03, STEPS_A_SECOND), (0.3, 20 * STEPS_A_SECOND), (3, math.inf)]:
        heuristic.run(budget.at_most(min(seconds, budget.remaining() / 4)))
        prover.run(budget, steps)
