"""`auto`: heuristics, proofs and lower bounds under one budget."""

from ._core.budget import Budget
from ._core.component import Component
from .heuristics import start


def run(component: Component, budget: Budget) -> None:
    start.run(component, budget)
