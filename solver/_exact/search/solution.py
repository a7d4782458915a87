"""The partition behind an answer. The table keeps no choices, so each is found again from it."""

import numpy as np

from forest_complexity._core.arrays import Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import SLACK

from ..branching.state import BAG, GROUP
from .shared import Shared
from .stack import SLICE, Stack
from .vertex_sets import members


def read_solution(shared: Shared, below: int, value: float, budget: Budget) -> Ints:
    """The partition of this value whose root bag is all but ``below``.

    Raises `TimeoutError` if the budget expires first.
    """
    stack, weights = Stack(shared), shared.graph.weights
    root = members((1 << len(weights)) - 1 - below)
    anchor = min(shared.anchors_with_cuts.intersection(root), default=root[0])
    shared.find_cuts(anchor)
    stack.anchor_at(anchor)
    bags, margin = np.zeros(len(weights), np.int32), 1 + SLACK * value

    def solve(
        kind: int, last_term: int, inside: int, bag: float, pair: float, most: float
    ) -> float:
        stack.pose(kind, last_term, inside, bag, pair, most + margin)
        while stack.advance(SLICE) and stack.open:
            if budget.expired():
                raise TimeoutError
        if not stack.status["answer"] < most + margin:
            raise AssertionError("the search has lost a part of its solution")
        return float(stack.status["answer"])

    def hang(last_term: int, inside: int, bag: float, most: float) -> float:
        """Number the bags below a finished one, and return what they cost."""
        if not inside:
            return last_term * bag**2
        cost = solve(GROUP, last_term, inside, bag, 0.0, most)
        subtree, has_last_term = stack.choice, int(stack.lowest["choice_has_last_term"])
        left = cost - hang(last_term - has_last_term, inside & ~subtree, bag, cost)
        top, deeper = shared.boundary(subtree), 0
        if subtree != top:
            child = weights[members(top)].sum()
            most = left - (bag + child) ** 2
            solve(BAG, has_last_term, subtree & ~top, child, bag + child, most)
            deeper = stack.choice
        bags[members(subtree & ~deeper)] = bags.max() + 1
        child = weights[members(subtree & ~deeper)].sum()
        hang(has_last_term, deeper, child, left - (bag + child) ** 2)
        return cost

    hang(1, below, weights[root].sum(), value)
    return bags
