"""`auto`: heuristics, proofs and lower bounds under one budget."""

from dataclasses import replace

from . import _lower
from ._core.budget import Budget
from ._core.component import Component
from ._lower.closed_forms import prove_connectivity
from ._search.prover import QUICK_VERTICES, STEPS_A_SECOND, Prover
from .heuristics import local, start

_TINY = 16  # vertices: a proof is worth its time, however little it can gain
_WORTH_HEURISTICS = 0.002  # seconds
# With no time limit: the steps that a small graph may spend on a proof that looks near.
_PROOF_STEPS = 1.5 * STEPS_A_SECOND
_IN_REACH = 80  # vertices: above this, a proof that looks near seldom is


def run(component: Component, budget: Budget) -> None:
    if component.graph.n <= QUICK_VERTICES:
        _small(component, budget)
        return
    start.run(component, budget.share(0.5))
    heuristic = local.LocalSearch(component, budget.seed)
    if budget.seconds() > 60 * budget.effort:  # a long run may be stopped early: get a good λ first
        heuristic.run(budget.at_most(budget.effort))
    _lower.run(component, budget.share(0.1))
    heuristic.run(budget if budget.timed else budget.share(0.9))


def _small(component: Component, budget: Budget) -> None:
    """A component in reach of the search. Most are proved before a heuristic would have started."""
    n = component.graph.n
    if budget.seconds() < _WORTH_HEURISTICS and n > 2 * _TINY:
        local.run(component, budget)
        return
    prover = Prover(component, budget.memory)
    prover.run(budget, n * (10_000 if n <= _TINY else 50))
    if component.proved:
        return
    heuristic = local.LocalSearch(component, budget.seed)
    if budget.seconds() < _WORTH_HEURISTICS:
        heuristic.run(budget)
        return
    prover.run(budget, min(0.02, budget.seconds() / 4) * STEPS_A_SECOND)
    if component.proved:
        return
    start.run(component, budget)
    prove_connectivity(component)
    if not budget.timed:
        heuristic.run(budget)
        _prove_if_near(prover, budget)
        return
    heuristic.run(budget.at_most(min(0.2, budget.seconds() / 2)))
    if budget.workers == 1:
        prover.run(budget.share(0.7))
    others = replace(budget, workers=max(1, budget.workers - 1))
    budget.map(lambda job: job(), [lambda: heuristic.run(others), lambda: prover.run(budget)])


def _prove_if_near(prover: Prover, budget: Budget) -> None:
    steps = budget.effort * STEPS_A_SECOND
    prover.run(budget, steps)
    most = min(_PROOF_STEPS, 8 * steps) if prover.component.graph.n <= _IN_REACH else 0
    while prover.work < most and prover.forecast() < most:
        if prover.component.proved or budget.expired():
            return
        prover.run(budget, steps / 4)
