"""`auto`: heuristics, proofs and lower bounds under one budget."""

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._exact.search.prover import QUICK_VERTICES

from . import large, small


def run(component: Component, budget: Budget) -> None:
    (small if component.graph.n <= QUICK_VERTICES else large).run(component, budget)
