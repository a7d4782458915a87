"""Sharing one budget among a graph's components."""

from collections.abc import Callable

from ._core.budget import Budget
from ._core.component import Component
from ._lower.closed_forms import prove_closed_forms
from ._methods import Method
from ._problem import Problem
from .heuristics.tree_layering import first_answer

Run = Callable[[Component, Budget], None]


def begin(problem: Problem, method: Method, budget: Budget) -> None:
    """Give every component its cheap lower bounds and first answer, before any gets more."""
    for kind in problem.open(cliques_too=method.literal):
        if method.anytime:
            first_answer(kind.component)
        prove_closed_forms(kind.component)
        if budget.expired():
            break


def share(problem: Problem, method: Method, run: Run, budget: Budget) -> None:
    """Run the method on each open component, for a time in proportion to what it can gain.

    The smallest go first, so the time that their proofs leave over goes to the larger ones.
    """
    if method.literal or not method.anytime:
        _pass(problem, run, budget, method.literal, at_least_one=True)
        return
    _pass(problem, run, budget)
    while budget.timed and not budget.expired() and _pass(problem, run, budget):
        pass


def _pass(
    problem: Problem, run: Run, budget: Budget, literal: bool = False, at_least_one: bool = False
) -> bool:
    kinds = [kind for kind in problem.kinds if literal or not kind.component.proved]
    gains = [kind.gain + 1 for kind in kinds]
    total = left = sum(gains)
    for kind, gain in zip(reversed(kinds), reversed(gains), strict=True):
        if budget.expired() and not (at_least_one and kind is kinds[0]):
            continue
        run(kind.component, budget.share(gain / max(gain, left if budget.timed else total)))
        left -= gain
    return bool(kinds)
