"""`milp`: the heuristics, and then the pairwise model on SCIP."""

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._exact.models.exact import solve_model
from forest_complexity._exact.models.milp import Scip, admit

from .warm_start import warm_start

__all__ = ["admit", "run"]


def run(component: Component, budget: Budget) -> None:
    warm_start(component, budget)
    solve_model(component, budget, Scip)
