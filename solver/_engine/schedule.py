"""Sharing one budget among a graph's components."""

import itertools
from collections.abc import Callable
from dataclasses import replace

from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._lower_bounds.closed_forms import prove_closed_forms
from forest_complexity.heuristics.tree_layering import first_answer

from .methods import Method
from .problem import Problem

Run = Callable[[Component, Budget], None]

_ONE_THREAD = 0.2  # seconds of effort: less is not worth splitting among threads


def begin(problem: Problem, method: Method, budget: Budget) -> None:
    """Give every component its cheap lower bounds and first answer, before any gets more."""
    if method.enumerates:
        problem.enumerate_tiny(budget)
    for kind in problem.open(cliques_too=method.literal):
        if method.anytime and not budget.stop.is_set():
            first_answer(kind.component)
        if not budget.stop.is_set():
            prove_closed_forms(kind.component)
        if budget.expired():
            break


def share(problem: Problem, method: Method, run: Run, budget: Budget) -> None:
    """Run the method on each open component, for a time in proportion to what it can gain.

    The smallest go first, so the time that their proofs leave over goes to the larger ones.
    """
    if method.anytime and not method.exact and not budget.timed:
        _share_effort(problem, run, budget)
        return
    for turn in itertools.count():
        kinds = [kind for kind in problem.kinds if method.literal or not kind.component.proved]
        gains = [kind.gain + 1 for kind in kinds]
        total = left = sum(gains)
        seeded = replace(budget, seed=budget.seed + turn * 2**32)
        for kind, gain in zip(reversed(kinds), reversed(gains), strict=True):
            # The largest component gets one layering even if there is no time for it.
            if not budget.expired() or (kind is kinds[0] and not method.anytime):
                run(kind.component, seeded.share(gain / max(gain, left if budget.timed else total)))
            left -= gain
        if not (kinds and method.anytime and budget.timed) or budget.expired():
            return


def _share_effort(problem: Problem, run: Run, budget: Budget) -> None:
    """With no time limit the shares are fixed, so the small ones can run side by side."""

    def run_on(component: Component, part: Budget) -> None:
        if not part.expired():
            run(component, part)

    kinds = [kind for kind in problem.kinds if not kind.component.proved]
    total = sum(kind.gain + 1 for kind in kinds)
    parts = [(kind.component, budget.share((kind.gain + 1) / total)) for kind in kinds]
    small = [(c, replace(part, workers=1)) for c, part in parts if part.effort < _ONE_THREAD]
    budget.map(lambda job: run_on(*job), small)
    for component, part in parts:
        if part.effort >= _ONE_THREAD:
            run_on(component, part)
