"""Lower bounds on Λ. docs/proofs.md has the arguments."""

from .._core.budget import Budget
from .._core.component import Component
from .._search.prover import QUICK_VERTICES, STEPS_A_SECOND, Prover
from . import packing, sizes
from .closed_forms import prove_connectivity


def run(component: Component, budget: Budget) -> None:
    """Spend the budget on the arguments that suit the component's size."""
    if component.graph.n > QUICK_VERTICES:
        sizes.run(component, budget.share(0.3))
        packing.run(component, budget)
        return
    prover = Prover(component, budget.memory)
    prover.run(budget, budget.seconds() * STEPS_A_SECOND / 10)
    if not component.proved:
        prove_connectivity(component)
        sizes.run(component, budget.share(0.1))
        packing.run(component, budget.share(0.2))
        prover.run(budget, budget.seconds() * STEPS_A_SECOND * (10 if budget.timed else 2))
