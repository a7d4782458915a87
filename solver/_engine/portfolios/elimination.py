"""`eliminate`: heuristics, proofs and lower bounds for Γ under one budget."""

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._core.pricing import rooted_tree
from forest_complexity._exact import elimination as exact
from forest_complexity._exact.elimination import MOST_TINY, solve_tiny
from forest_complexity.heuristics.elimination import search
from forest_complexity.heuristics.tree_layering import first_answer

__all__ = ["MOST_TINY", "begin", "run", "solve_tiny"]

_ALWAYS_EXACT = 16  # vertices


def begin(component: Component, budget: Budget) -> None:
    forest = Component(component.graph, component.given)
    first_answer(forest)
    _offer_forest(component, forest)


def run(component: Component, budget: Budget) -> None:
    if component.graph.n > _ALWAYS_EXACT:
        search.run(component, budget)
    else:
        exact.run(component, budget)


def _offer_forest(component: Component, forest: Component) -> None:
    """Root the tree at its lightest bag, and reveal children first. That costs λ at most."""
    tree = rooted_tree(forest.graph, forest.bags, 0)
    root = int((tree.bags == tree.load.argmin()).argmax())
    component.offer(len(tree.load) - 1 - rooted_tree(forest.graph, forest.bags, root).bags)
