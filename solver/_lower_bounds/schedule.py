"""Sharing a budget: each argument has a short trial, and the one that promises most gets the rest.

An argument is a generator that raises the component's lower bound in steps. After each step it
yields its *promise*: a guess at the lower bound that it would reach with all the time that is left.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from .._kernels import clock
from .._runtime.budget import Budget
from .._runtime.component import Component
from . import packing, sizes
from .closed_forms import prove_connectivity


@dataclass(frozen=True)
class ScheduleTuning:
    """`bench/lower_bounds.py alone` sets the schedule beside each argument by itself."""

    connectivity_share: float = 0.7  # of the budget, at most. It seldom needs a tenth of that.
    # A trial takes this share of the rest, or these seconds, as less would say nothing. Both are
    # under their like in `CycleTuning`, so that a trial ends before the cycles' last turn begins.
    trial_share: float = 0.025
    least_trial: float = 0.035
    most_trial_share: float = 0.25  # of a budget that is too short for that


TUNING = ScheduleTuning()


def run(component: Component, budget: Budget) -> None:
    """Connectivity goes first, as it is quick and the size recursion builds on its levels."""
    with clock.paused():  # it imports numba, which an easy graph never needs
        from .cycles import turns

    level = prove_connectivity(component, budget.share(TUNING.connectivity_share))
    arguments = [
        turns.rounds(component, budget),
        sizes.rounds(component, level, budget),
        packing.rounds(component, budget),
    ]
    favour_the_leader(arguments, component, budget)


def favour_the_leader(
    arguments: list[Iterator[float]], component: Component, budget: Budget
) -> None:
    """If the leader comes to its end early, the next best goes on in its place."""

    def advance(argument: Iterator[float], seconds: float) -> float:
        promise, until = 0.0, max(0.0, budget.seconds() - seconds)
        while budget.seconds() > until and not component.proved:
            if (step := next(argument, None)) is None:
                break
            promise = step
        return promise

    trial = max(TUNING.trial_share * budget.seconds(), TUNING.least_trial)
    trial = min(trial, TUNING.most_trial_share * budget.seconds())
    promises = {argument: advance(argument, trial) for argument in arguments}
    for argument in sorted(arguments, key=lambda argument: -promises[argument]):
        advance(argument, budget.seconds())
