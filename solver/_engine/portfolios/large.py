"""`auto` on a component that is too large for the search."""

from forest_complexity.heuristics.local import race

from ..._runtime.budget import Budget
from ..._runtime.component import Component
from . import lower_bounds, start

# Of the budget that is left at their turn. With no limit, there is less to spare for lower bounds.
_START_SHARE, _LOWER_BOUND_SHARE, _UNTIMED_SHARE = 0.5, 0.2, 0.1
_LONG_RUN = 60  # times the effort of a run with no limit


def run(component: Component, budget: Budget) -> None:
    start.run(component, budget.share(_START_SHARE))
    if component.proved:
        return
    heuristic = race.LocalSearch(component, budget.seed)
    if budget.seconds() > _LONG_RUN * budget.effort:
        # A long run may be stopped early, so get a good λ first.
        heuristic.run(budget.at_most(budget.effort))
    lower_bounds.run(
        component, budget.share(_LOWER_BOUND_SHARE if budget.timed else _UNTIMED_SHARE)
    )
    heuristic.run(budget if budget.timed else budget.share(1 - _UNTIMED_SHARE))
