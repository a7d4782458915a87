"""`lower_bound`: which arguments get the budget."""

from forest_complexity._core import rates
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._exact.search.prover import QUICK_VERTICES, Prover
from forest_complexity._lower_bounds import packing, sizes
from forest_complexity._lower_bounds.closed_forms import prove_connectivity


def run(component: Component, budget: Budget) -> None:
    """Spend the budget on the arguments that suit the component's size."""
    if component.graph.n > QUICK_VERTICES:
        sizes.run(component, budget.share(0.3))
        packing.run(component, budget)
        return
    prover = Prover(component, budget.memory)
    prover.run(budget, budget.seconds() * rates.SEARCH_STEPS / 10)
    if not component.proved:
        prove_connectivity(component, budget.share(0.1))
        sizes.run(component, budget.share(0.1))
        packing.run(component, budget.share(0.2))
        prover.run(budget, budget.seconds() * rates.SEARCH_STEPS * (10 if budget.timed else 2))
