"""`eliminate`: heuristics, proofs and lower bounds for Γ under one budget."""

from dataclasses import replace

from forest_complexity.heuristics import heights
from forest_complexity.heuristics.elimination import race

from ..._exact import revealed_sets as exact
from ..._exact.revealed_sets import MOST_TINY, solve_tiny
from ..._kernels.pricing import rooted_tree
from ..._lower_bounds import closed_forms as lower_bounds
from ..._runtime.budget import Budget
from ..._runtime.component import Component

__all__ = ["MOST_TINY", "begin", "run", "solve_tiny"]

_ALWAYS_EXACT = 16  # vertices
_QUICK_SIZE = 20_000  # vertices and edges: up to here, an order is found even with no time for it
_WORTH_SEARCHING = 0.001  # seconds
_LOWER_BOUND_SHARE, _PROOF_SHARE = 0.05, 0.8  # of the budget that is left at their turn
_BEFORE_A_PROOF = 0.1  # seconds of heuristics
_PROOF_EFFORTS = 8  # with no time limit, a proof may take so many times the effort
_LONG_RUN, _GROWTH = 20, 5  # times the length of an early search


def begin(component: Component, budget: Budget) -> None:
    graph = component.graph
    lower_bounds.prove_connected(component)
    _offer_forest(component)
    if graph.n + graph.m <= _QUICK_SIZE and not component.proved:
        race.first_answer(component, Budget(stop=budget.stop))


def run(component: Component, budget: Budget) -> None:
    n = component.graph.n
    if n <= _ALWAYS_EXACT:
        exact.run(component, budget)
        return
    if budget.seconds() < _WORTH_SEARCHING and not budget.timed:
        return
    lower_bounds.run(component, budget.share(_LOWER_BOUND_SHARE))
    if n <= exact.MOST_VERTICES:
        race.run(component, budget.at_most(min(_BEFORE_A_PROOF, budget.seconds() / 2)))
        if not (component.proved or budget.expired()):
            steps = _PROOF_EFFORTS * budget.seconds() * exact.STEPS_PER_SECOND
            exact.run(component, budget.share(_PROOF_SHARE), steps)
    # A long run may be stopped early, and annealing is at its best only at the end.
    early, seed = budget.effort, budget.seed
    while budget.seconds() > _LONG_RUN * early > 0 and not component.proved:
        race.run(component, replace(budget.at_most(early), seed=seed))
        early, seed = _GROWTH * early, seed + 1
    race.run(component, replace(budget, seed=seed))


def _offer_forest(component: Component) -> None:
    """Root a layering at its lightest bag, and reveal children first. That costs λ at most."""
    forest = Component(component.graph, component.given)
    heights.first_answer(forest)
    tree = rooted_tree(forest.graph, forest.bags, 0)
    root = int((tree.bags == tree.load.argmin()).argmax())
    component.offer(len(tree.load) - 1 - rooted_tree(forest.graph, forest.bags, root).bags)
