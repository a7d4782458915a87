"""`auto` on a component in reach of the search."""

from forest_complexity.heuristics.local import race

from ..._exact.search.prover import Prover
from ..._lower_bounds.closed_forms import prove_connectivity
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from . import lower_bounds, search, start

_TINY = 16  # vertices: a proof is worth its time, however little it can gain
_TINY_STEPS, _GLANCE_STEPS = 10_000, 50  # for each vertex, in the first look for a proof
_WORTH_HEURISTICS = 0.002  # seconds
_FIRST_PROOF = 0.02  # seconds
# With less time than this, the heuristics go first, for so long or for this share of it.
_WORTH_TURNS, _FIRST_ANNEALING, _ANNEALING_SHARE = 3.0, 0.3, 0.75
_TURNS_SHARE = 0.3  # of the time: after it, a proof that is far off has to share the rest
_FAR = 100  # times the steps that there is time for
# Of the time that is left at their turn. The last is for a proof that is not far off.
_LOWER_BOUND_SHARE, _HEURISTICS_SHARE, _NEAR_HEURISTICS_SHARE = 0.2, 0.5, 0.1
# With no time limit, a proof that looks near may take so many times the effort, or these seconds.
_NEAR_PROOF_EFFORTS, _NEAR_PROOF_SECONDS = 8, 1.5
_IN_REACH = 80  # vertices: above this, a proof that looks near seldom is


def run(component: Component, budget: Budget) -> None:
    """Most components are proved before a heuristic would have started."""
    n = component.graph.n
    if budget.seconds() < _WORTH_HEURISTICS and n > 2 * _TINY:
        race.run(component, budget)
        return
    prover = Prover(component, budget)
    prover.run(budget, n * (_TINY_STEPS if n <= _TINY else _GLANCE_STEPS))
    if component.proved:
        return
    heuristic = race.LocalSearch(component, budget.seed)
    if budget.seconds() < _WORTH_HEURISTICS:
        heuristic.run(budget)
        return
    prover.run(budget, min(_FIRST_PROOF, budget.seconds() / 8) * rates.SEARCH_STEPS)
    if component.proved:
        return
    start.run(component, budget)
    prove_connectivity(component, budget.share(0.1))
    if not budget.timed:
        heuristic.run(budget)
        _prove_if_near(prover, budget)
        return
    if budget.seconds() < _WORTH_TURNS:
        heuristic.run(budget.at_most(min(_FIRST_ANNEALING, _ANNEALING_SHARE * budget.seconds())))
    else:
        search.take_turns(prover, heuristic, budget.share(_TURNS_SHARE))
    if budget.cluster is None and prover.forecast() > _FAR * _steps_left(budget):
        lower_bounds.run(component, budget.share(_LOWER_BOUND_SHARE))
        heuristic.run(budget.share(_HEURISTICS_SHARE))
    elif budget.cluster is None and not component.proved:
        heuristic.run(budget.share(_NEAR_HEURISTICS_SHARE))
    prover.finish(budget)


def _steps_left(budget: Budget) -> float:
    return budget.remaining() * budget.workers * rates.SEARCH_STEPS


def _prove_if_near(prover: Prover, budget: Budget) -> None:
    steps = budget.effort * rates.SEARCH_STEPS
    prover.run(budget, steps)
    if prover.component.graph.n > _IN_REACH:
        return
    most = min(_NEAR_PROOF_SECONDS * rates.SEARCH_STEPS, _NEAR_PROOF_EFFORTS * steps)
    while prover.work < most and prover.forecast() < most:
        if prover.component.proved or budget.expired():
            return
        prover.run(budget, steps / 4)
