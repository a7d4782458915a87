"""A good incumbent for the pairwise model, as it prunes the back end's search."""

from forest_complexity.heuristics.local import race

from ..._runtime.budget import Budget
from ..._runtime.component import Component
from . import start

_WARM_SECONDS_PER_PAIR = 2e-4


def warm_start(component: Component, budget: Budget) -> None:
    """A small component needs only a moment to get one."""
    start.run(component, budget.share(0.1))
    seconds, enough = budget.seconds(), _WARM_SECONDS_PER_PAIR * component.graph.n**2
    if not component.proved and seconds > 0:
        race.run(component, budget.share(min(0.2, enough / seconds)))
