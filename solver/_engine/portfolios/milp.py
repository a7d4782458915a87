"""`milp`: the heuristics, and then the pairwise model on SCIP."""

from ..._exact.models.milp import Scip, admit
from ..._exact.models.solving import solve_model
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from .warm_start import warm_start

__all__ = ["admit", "run"]


def run(component: Component, budget: Budget) -> None:
    warm_start(component, budget)
    solve_model(component, budget, Scip)
