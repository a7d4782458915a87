"""The methods that combine others: what runs on a component, in which order, and for how long.

A *portfolio* is a list of stages. A *stage* is one method, its share of the budget, and the
condition on which it runs. The portfolios come first in this file, and their stages below them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from forest_complexity.heuristics import blocks, heights, layering
from forest_complexity.heuristics.local import LocalSearch

from .._errors import InputError
from .._exact import revealed_sets
from .._exact.search.prover import QUICK_VERTICES, Prover
from .._kernels import clock
from .._kernels.arrays import Graph, distances
from .._kernels.pricing import rooted_tree
from .._lower_bounds import closed_forms
from .._lower_bounds import schedule as arguments
from .._proofs.referee import MOST_VERTICES
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.component import Component


@dataclass(frozen=True)
class PortfolioTuning:
    """A share is a fraction of the time that is left at its turn, or with no limit of the effort.

    `bench/auto.py` holds `auto` to its two aims: to prove what `search` proves in a third of the
    time, and to lose little on graphs that have no proof. `bench/elimination.py` measures Γ.
    """

    # The first look for a proof. Up to `tiny` vertices, one is worth its steps whatever the budget.
    tiny: int = 16
    tiny_steps: int = 10_000  # for each vertex
    glance_steps: int = 50  # for each vertex of a larger component, and then these seconds:
    glance_seconds: float = 0.02
    # Seconds of budget below which only the local search runs, and below which `blocks` does not.
    brief: float = 0.002
    worth_blocks: float = 0.05
    # The most that the quick heuristics may take, and that any one quick step may.
    start_share: float = 0.5
    quick_share: float = 0.05
    # The search has the first share in any case, and the second if its proof then looks near.
    # Together they are over a third of the limit.
    trial_share: float = 0.1
    near_share: float = 0.35
    # A proof is near, or due, if it is forecast to need at most so many times the steps that are
    # left. An early forecast is often far too high.
    near: float = 100
    due: float = 4
    # Seconds of local search and of proof side by side, on one core each, turn after turn.
    turns: tuple[tuple[float, float], ...] = ((0.02, 2), (0.1, 20), (0.5, 200), (2, 20))
    cluster_turns: tuple[tuple[float, float], ...] = ((0.02, 1), (1, 1))
    # The other lower bounds, with a limit and with none.
    arguments_share: float = 0.25
    fixed_arguments_share: float = 0.1
    # The local search before a search or a model that takes all the rest.
    local_share: float = 0.15
    # The same, before a search that only raises the lower bound.
    far_local_share: float = 0.4
    # A limit of so many times the effort may well be cut short by Ctrl-C, so it begins with a short
    # run of the heuristics. For Γ more follow, each so many times as long as the last.
    long_run: float = 30
    growth: float = 5
    # With no limit, a proof may take so many times the effort. One of Λ must look that near, takes
    # these seconds at most, and is on so few vertices that it is likely to be as near as it looks.
    proof_efforts: float = 8
    proof_seconds: float = 1.5
    proof_vertices: int = 80
    # The pairwise model's first answer takes at most these seconds for each pair of vertices.
    warm_seconds: float = 2e-4
    # For Γ: the seconds of heuristics before an enumeration, and the enumeration's share.
    before_enumeration: float = 0.1
    enumeration_share: float = 0.8
    # Up to so many vertices and edges, an order for Γ is found even with no time for it.
    quick_order_size: int = 20_000


TUNING = PortfolioTuning()


class _Job:
    """A component, with the methods that go on in one stage from where they stopped in another."""

    def __init__(self, component: Component, budget: Budget) -> None:
        self.component, self.n, self._budget = component, component.graph.n, budget
        turns = TUNING.turns if budget.cluster is None else TUNING.cluster_turns
        self.turns: Iterator[tuple[float, float]] = iter(turns)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.component, self._budget)

    @cached_property
    def local(self) -> LocalSearch:
        return LocalSearch(self.component, self._budget.seed)

    def fits_search(self) -> bool:
        return self.n <= MOST_VERTICES

    def is_near(self) -> bool:
        """Whether the proof looks near enough to be worth a good part of the time."""
        return self._needs_at_most(TUNING.near)

    def is_due(self) -> bool:
        """Whether the search is likely to finish its proof in the time that is left."""
        return self._needs_at_most(TUNING.due)

    def search_pays(self) -> bool:
        """Whether more search may bring the proof, or at least raise the best lower bound."""
        return self.is_due() or (self.fits_search() and self.component.argument == "search")

    def _needs_at_most(self, times: float) -> bool:
        budget = self._budget
        if not self.fits_search():
            return False
        steps_left = budget.seconds() * budget.cores * rates.SEARCH_STEPS
        return budget.cluster is not None or self.prover.forecast() <= times * steps_left


class _Stage(NamedTuple):
    run: Callable[[_Job, Budget], None]
    share: float = 1.0
    when: Callable[[_Job], bool] = lambda job: True  # asked at the stage's turn


def _run(component: Component, budget: Budget, stages: list[_Stage]) -> None:
    job = _Job(component, budget)
    for stage in stages:
        if component.proved or budget.expired():
            return
        if stage.when(job):
            stage.run(job, budget.share(stage.share))


# The portfolios


def auto(component: Component, budget: Budget) -> None:
    """Heuristics, proofs and lower bounds together."""
    n = component.graph.n
    if budget.seconds() < TUNING.brief and n <= MOST_VERTICES:
        stages = [_Stage(_glance, when=lambda _: n <= 2 * TUNING.tiny), _Stage(_local)]
    elif budget.timed:
        stages = [
            *_opening(),
            _Stage(_local_early, when=lambda job: not job.fits_search()),
            _Stage(_search_in_turns, TUNING.trial_share, when=_Job.fits_search),
            _Stage(_search_in_turns, TUNING.near_share, when=_Job.is_near),
            _Stage(_arguments, TUNING.arguments_share, when=lambda job: not job.is_due()),
            _Stage(_local, when=lambda job: not job.search_pays()),
            _Stage(_local_briefly, when=lambda job: job.fits_search() and not budget.cluster),
            _Stage(_search_to_the_end, when=_Job.fits_search),
        ]
    else:
        stages = [
            *_opening(),
            _Stage(_local, 1 - TUNING.fixed_arguments_share),
            # On a small component the search also gives the best lower bound for its work.
            _Stage(_search_while_near, when=lambda job: n <= QUICK_VERTICES or job.is_near()),
            _Stage(_arguments, TUNING.fixed_arguments_share),
        ]
    _run(component, budget, stages)


def search(component: Component, budget: Budget) -> None:
    """The branch and bound, with the heuristics to lower its last goal."""
    _run(component, budget, [*_opening(), _Stage(_search_in_turns), _Stage(_search_to_the_end)])


def admit_to_search(graph: Graph, budget: Budget) -> None:
    if graph.n > MOST_VERTICES:
        raise InputError(
            f"search takes components of up to {MOST_VERTICES} vertices, and this graph has one of "
            f"{graph.n}: use the method auto"
        )


def _opening() -> list[_Stage]:
    """Most small components are proved before a heuristic would have started."""
    return [
        _Stage(_glance, when=_Job.fits_search),
        _Stage(_quick_heuristics, TUNING.start_share),
        _Stage(_connectivity, 2 * TUNING.quick_share, when=_Job.fits_search),
    ]


def cpsat(component: Component, budget: Budget) -> None:
    """The pairwise model on CP-SAT. OR-Tools is loaded only for this and `milp`."""
    from .._exact.models.cpsat import solve

    _pairwise(component, budget, solve)


def milp(component: Component, budget: Budget) -> None:
    """The pairwise model on SCIP."""
    from .._exact.models.milp import solve

    _pairwise(component, budget, solve)


def _pairwise(
    component: Component, budget: Budget, solve: Callable[[Component, Budget], None]
) -> None:
    """A good first answer prunes the back end's search."""
    stages = [
        _Stage(_quick_heuristics, TUNING.start_share),
        _Stage(_local_by_size, TUNING.local_share),
        _Stage(lambda _, part: solve(component, part)),
    ]
    _run(component, budget, stages)


def lower_bound(component: Component, budget: Budget) -> None:
    """Lower bounds alone. On a small component the search gets the rest, unless it is outdone."""
    stages = [_Stage(_arguments)]
    if component.graph.n <= QUICK_VERTICES:
        stages = [
            _Stage(_search_on, TUNING.trial_share),
            _Stage(_arguments, TUNING.arguments_share),
            _Stage(_arguments, when=lambda _: component.argument in ("cycles", "size recursion")),
            _Stage(_search_on),
        ]
    _run(component, budget, stages)


def eliminate(component: Component, budget: Budget) -> None:
    """Heuristics, proofs and lower bounds for Γ."""
    n = component.graph.n
    if n <= TUNING.tiny:
        revealed_sets.run(component, budget)
    elif budget.timed or budget.seconds() >= TUNING.brief:
        fits = n <= revealed_sets.MOST_VERTICES
        stages = [
            _Stage(lambda _, part: closed_forms.run(component, part), TUNING.quick_share),
            _Stage(_enumerate, TUNING.enumeration_share, when=lambda _: fits),
            _Stage(_orders),
        ]
        _run(component, budget, stages)


def begin_elimination(component: Component, budget: Budget) -> None:
    """The first answer and lower bound for Γ, which every component gets whatever the budget."""
    with clock.paused():
        from forest_complexity.heuristics.elimination import search as orders

    graph = component.graph
    closed_forms.prove_connected(component)
    # Root a layering at its lightest bag, and reveal children first. That costs λ at most.
    forest = Component(graph, component.given)
    heights.first_answer(forest)
    tree = rooted_tree(graph, forest.bags, 0)
    root = int((tree.bags == tree.load.argmin()).argmax())
    component.offer(len(tree.load) - 1 - rooted_tree(graph, forest.bags, root).bags)
    if graph.n + graph.m <= TUNING.quick_order_size and not component.proved:
        orders.first_answer(component, budget.extended())


# Stages that look for a partition


def _quick_heuristics(job: _Job, budget: Budget) -> None:
    component, graph = job.component, job.component.graph
    component.offer(distances(graph, layering.best_peripheral(graph, budget)), "layering")
    for heuristic in [heights, blocks] if budget.seconds() >= TUNING.worth_blocks else [heights]:
        if not (component.proved or budget.expired()):
            heuristic.run(component, budget.share(TUNING.quick_share))


def _local(job: _Job, budget: Budget) -> None:
    job.local.run(budget)


def _local_early(job: _Job, budget: Budget) -> None:
    if budget.seconds() > TUNING.long_run * budget.effort:
        job.local.run(budget.at_most(budget.effort))


def _local_briefly(job: _Job, budget: Budget) -> None:
    """Its share, and on top what a run with no limit would give it, or half of a short limit."""
    share = TUNING.local_share if job.is_due() else TUNING.far_local_share
    job.local.run(budget.share(share, own=min(budget.effort, budget.seconds() / 2)))


def _local_by_size(job: _Job, budget: Budget) -> None:
    job.local.run(budget.at_most(min(budget.seconds(), TUNING.warm_seconds * job.n**2)))


# Stages that prove


def _connectivity(job: _Job, budget: Budget) -> None:
    closed_forms.prove_connectivity(job.component, budget)


def _arguments(job: _Job, budget: Budget) -> None:
    arguments.run(job.component, budget)


def _glance(job: _Job, budget: Budget) -> None:
    """The search alone for a moment, which is a small part of even a short budget."""
    steps_a_vertex = TUNING.tiny_steps if job.n <= TUNING.tiny else TUNING.glance_steps
    job.prover.run(budget, job.n * steps_a_vertex)
    seconds = min(TUNING.glance_seconds, TUNING.trial_share * budget.seconds())
    job.prover.run(budget.share(TUNING.quick_share), seconds * rates.SEARCH_STEPS)


def _search_in_turns(job: _Job, budget: Budget) -> None:
    """The search on all workers, with a little local search beside it to lower its last goal."""

    def anneal(seconds: float) -> None:
        job.local.run(budget.at_most(min(seconds, budget.remaining() / 2)).on_threads(1))

    for annealing, proving in job.turns:
        steps = proving * rates.SEARCH_STEPS
        prove = partial(job.prover.run, budget, steps, budget.workers, goes_on=True)
        budget.map(lambda work: work(), [partial(anneal, annealing), prove])
        if job.prover.is_done() or budget.expired():
            return
    if budget.cluster is None:
        job.prover.finish(budget)


def _search_while_near(job: _Job, budget: Budget) -> None:
    """The effort's worth of search, and more for as long as the proof looks within reach."""
    prover, steps = job.prover, budget.effort * rates.SEARCH_STEPS
    prover.run(budget, steps)
    most = min(TUNING.proof_seconds * rates.SEARCH_STEPS, TUNING.proof_efforts * steps)
    while job.n <= TUNING.proof_vertices and max(prover.work, prover.forecast()) < most:
        if prover.is_done() or budget.expired():
            return
        prover.run(budget, steps / 4)


def _search_to_the_end(job: _Job, budget: Budget) -> None:
    job.prover.finish(budget)


def _search_on(job: _Job, budget: Budget) -> None:
    search_on(job.prover, budget)


def search_on(prover: Prover, budget: Budget) -> None:
    """Give the search all the time that is left, or with no limit the effort of all its cores."""
    if budget.timed:
        prover.finish(budget)
    else:
        prover.run(budget, budget.cores * budget.effort * rates.SEARCH_STEPS)


# Stages for Γ


def _enumerate(job: _Job, budget: Budget) -> None:
    """A good answer first, as it prunes the enumeration."""
    _orders(job, budget.at_most(min(TUNING.before_enumeration, budget.seconds() / 2)))
    if not job.component.proved:
        steps = TUNING.proof_efforts * budget.seconds() * rates.REVEALED_BLOCKS
        revealed_sets.run(job.component, budget, steps)


def _orders(job: _Job, budget: Budget) -> None:
    """Annealing is at its best only at its end, so a long run begins with shorter ones."""
    from forest_complexity.heuristics.elimination import search as orders

    seconds, turn = budget.effort, 0
    while budget.seconds() > TUNING.long_run * seconds > 0 and not job.component.proved:
        turn += 1
        orders.run(job.component, budget.at_most(seconds).reseeded(turn))
        seconds *= TUNING.growth
    orders.run(job.component, budget)
