"""`search`: the branch and bound, with the heuristics for its goal."""

import math

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._data.errors import InputError
from forest_complexity._exact.search.prover import MOST_VERTICES, Prover
from forest_complexity._lower_bounds.closed_forms import prove_connectivity
from forest_complexity.heuristics.local import race

from . import start


def admit(graph: Graph, budget: Budget) -> None:
    if graph.n > MOST_VERTICES:
        raise InputError(
            f"search takes components of up to {MOST_VERTICES} vertices, and this graph has one of "
            f"{graph.n}: use the method auto"
        )


def run(component: Component, budget: Budget) -> None:
    """Search, and take turns with the heuristics once the search has gone on for a while."""

    prover = Prover(component, budget.memory)
    prover.run(budget, 0.01 * rates.SEARCH_STEPS)
    if component.proved:
        return
    start.run(component, budget.at_most(0.01))
    prove_connectivity(component, budget.share(0.1))
    heuristic = race.LocalSearch(component, budget.seed)
    for seconds, steps in [
        (0.03, rates.SEARCH_STEPS),
        (0.3, 20 * rates.SEARCH_STEPS),
        (3, math.inf),
    ]:
        heuristic.run(budget.at_most(min(seconds, budget.remaining() / 4)))
        prover.run(budget, steps)
