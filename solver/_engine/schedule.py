"""Sharing one budget among a graph's components.

A component's *gain* is how much its proof could narrow the whole graph's gap. This file and
`portfolios` are the planner: they decide how long each method runs, so that no method has to.
"""

import itertools
from collections.abc import Callable

from .._runtime.budget import Budget
from .._runtime.component import Component
from .options import Method
from .problem import Kind, Problem, side_by_side

Run = Callable[[Component, Budget], None]

_ONE_THREAD = 0.2  # seconds: less is not worth splitting among threads
_TURNS_A_WORKER = 4  # shares so small that each worker gets this many keep all of them busy


def begin(problem: Problem, method: Method, budget: Budget) -> None:
    """Give every component its cheap lower bounds and first answer, before any gets more."""
    if method.enumerates:
        problem.enumerate_tiny(budget)
    for kind in problem.open(budget, cliques_too=method.literal):
        if not budget.stop.is_set():
            problem.objective.begin(kind.component, budget)


def share(problem: Problem, method: Method, run: Run, budget: Budget) -> None:
    """Run the method on each open component, and go round again while a time limit lasts."""
    if budget.expired() and not method.anytime:
        # It has no first answer, so the largest gets one layering even with no time for it.
        for kind in _unsettled(problem, method)[:1]:
            run(kind.component, budget)
    for turn in itertools.count():
        if budget.expired() or not (kinds := _unsettled(problem, method)):
            return
        _go_round(kinds[::-1], method, run, budget.reseeded(turn))
        if not (method.anytime and budget.timed):
            return


def _unsettled(problem: Problem, method: Method) -> list[Kind]:
    return [kind for kind in problem.kinds if method.literal or not kind.component.proved]


def _go_round(kinds: list[Kind], method: Method, run: Run, budget: Budget) -> None:
    """Give each a share in proportion to what it can gain.

    Small shares go first, side by side on a thread each, and the others then take all workers in
    turn. The kinds come smallest first, so time that their proofs leave over goes to larger ones.
    """
    gains = [kind.gain + 1 for kind in kinds]
    total = sum(gains)
    most = _small_fraction(method, budget) * total
    small = [i for i, gain in enumerate(gains) if gain < most]
    large = [i for i, gain in enumerate(gains) if gain >= most]
    # Effort is shared out of the whole, and time out of what is left for those not yet begun.
    backwards = (small + large)[::-1]
    left = dict(zip(backwards, itertools.accumulate(gains[i] for i in backwards), strict=True))

    def run_on(i: int, part: Budget, at_once: int) -> None:
        fraction = min(1.0, at_once * gains[i] / left[i]) if budget.timed else gains[i] / total
        run(kinds[i].component, part.share(fraction))

    crew = budget.on_threads(max(1, min(budget.workers, len(small))))
    one = budget.on_threads(1).with_memory(budget.memory // crew.racing_threads)
    side_by_side(lambda i: run_on(i, one, crew.workers), small, budget)
    for i in large:
        # A method with no first answer always reaches the largest.
        if not budget.expired() or (i == large[-1] and not method.anytime):
            run_on(i, budget, 1)


def _small_fraction(method: Method, budget: Budget) -> float:
    """A share under this fraction of the budget runs on one thread."""
    if not method.anytime or (method.exact and not budget.timed):
        return 0.0  # its work does not follow its share
    brief = _ONE_THREAD / max(budget.seconds(), _ONE_THREAD)
    return max(brief, 1 / (_TURNS_A_WORKER * budget.workers)) if budget.timed else brief
