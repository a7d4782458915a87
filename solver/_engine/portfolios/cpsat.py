"""`cpsat`: the heuristics, and then the pairwise model on CP-SAT."""

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._exact.models.cpsat import CpSat, admit
from forest_complexity._exact.models.exact import solve_model

from .warm_start import warm_start

__all__ = ["admit", "run"]


def run(component: Component, budget: Budget) -> None:
    warm_start(component, budget)
    solve_model(component, budget, CpSat)
