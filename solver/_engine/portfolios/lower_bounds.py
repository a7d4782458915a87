"""`lower_bound`: which arguments get the budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..._exact.search.prover import QUICK_VERTICES, Prover
from ..._kernels import clock
from ..._lower_bounds import packing, sizes
from ..._lower_bounds.closed_forms import prove_connectivity
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..._runtime.component import Component

_LEAST_SECONDS = 0.005  # less is not enough for a round of any argument
_CONNECTIVITY_SHARE = 0.7  # at most. It seldom needs a tenth of that.
# An argument's share of the time is its prospect over the best one's, to this power, or the least.
_PREFERENCE, _LEAST_SHARE = 12, 0.04
# Before a turn of the cycles, the others may have this share of the budget, times their prospect
# over the cycles' to this power.
_RIVALS_SHARE, _RIVALS_PREFERENCE = 0.45, 6
# Until an argument is ripe its lower bound grows as this power of its time, by at most this factor.
_RIPENING, _MOST_RIPENING = 0.3, 1.5


def run(component: Component, budget: Budget) -> None:
    """Spend the budget on the arguments that suit the component's size."""
    if component.graph.n > QUICK_VERTICES:
        _take_turns(component, budget)
        return
    prover = Prover(component, budget)
    prover.run(budget, budget.seconds() * rates.SEARCH_STEPS / 5)
    if not component.proved:
        _take_turns(component, budget.share(0.25))
    search_on(prover, budget)


def search_on(prover: Prover, budget: Budget) -> None:
    """Give the search all the time that is left, or with no limit twice the effort."""
    if budget.timed:
        prover.finish(budget)
    else:
        prover.run(budget, 2 * budget.effort * rates.SEARCH_STEPS)


@dataclass
class _Argument:
    rounds: Iterator[float]
    prospect: float = 1.0  # the lower bound that it may soon reach
    spent: float = 0.0  # seconds
    must_finish: bool = False  # it is worth little until its end, so it keeps the turn as it leads
    ripe: float = 0.0  # the seconds that it needs before its prospect says how far it can go

    def hope(self, left: float) -> float:
        """The lower bound that it may reach with all the time that is left."""
        if not self.spent:
            return math.inf
        if not self.spent < self.ripe < self.spent + left:  # it is ripe, or never will be
            return self.prospect
        return self.prospect * min(_MOST_RIPENING, (self.ripe / self.spent) ** _RIPENING)


def _take_turns(component: Component, budget: Budget) -> None:
    """Connectivity first, as it is quick. Then the time goes to the argument that is gaining.

    The turns of the cycles grow until one takes all that is left. So after their first, they get a
    turn only while they lead, and when their rivals have had the time to catch up.
    """
    with clock.paused():  # it imports numba, which an easy graph never needs
        from ..._lower_bounds.cycles import pool

    level = prove_connectivity(component, budget.share(_CONNECTIVITY_SHARE))
    ripe = sizes.ripe_seconds(component.graph) / budget.lanes
    rivals = [
        _Argument(sizes.rounds(component, level, budget), ripe=ripe),
        _Argument(packing.rounds(component, budget)),
        _Argument(sizes.cell_rounds(component, budget), must_finish=True),
    ]
    cycles, seconds, spent = pool.rounds(component, budget), budget.seconds(), 0.0
    lead = None if component.proved else next(cycles, None)
    while (lead or rivals) and not component.proved and (left := budget.seconds()) > _LEAST_SECONDS:
        if lead and _outrun(rivals, lead.given(left), left, spent / seconds):
            lead = next(cycles, None)
            continue
        turn = _next_turn(rivals)
        prospect, taken = next(turn.rounds, None), left - budget.seconds()
        turn.prospect, turn.spent, spent = (
            max(1.0, prospect or 0),
            turn.spent + taken,
            spent + taken,
        )
        if prospect is None:
            rivals.remove(turn)


def _outrun(rivals: list[_Argument], prospect: float, left: float, share: float) -> bool:
    """Whether the rivals are behind this prospect, though they have had this share of the time."""
    ratio = max((rival.hope(left) for rival in rivals), default=0) / prospect
    return ratio < 1 and share >= _RIVALS_SHARE * ratio**_RIVALS_PREFERENCE


def _next_turn(arguments: list[_Argument]) -> _Argument:
    leader = max(arguments, key=lambda argument: argument.prospect)
    if leader.must_finish:
        return leader
    shares = [max(_LEAST_SHARE, (a.prospect / leader.prospect) ** _PREFERENCE) for a in arguments]
    return min(zip(arguments, shares, strict=True), key=lambda pair: pair[0].spent / pair[1])[0]
