"""`auto`: heuristics, proofs and lower bounds under one budget."""

from ..._exact.search.prover import QUICK_VERTICES
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from . import large, small


def run(component: Component, budget: Budget) -> None:
    (small if component.graph.n <= QUICK_VERTICES else large).run(component, budget)
