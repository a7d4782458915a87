"""Hölder weights w for the bound on sums, D = Σ c²/w.

Each kind of model has its own argument for which weights are valid. On a graph, w is the chance to
be in a random independent set. On sources, the readers of each source have Σw ≤ 1, for Finner's
inequality. On a Gaussian field w = c/(ρc). `find` gives good weights for a given c, and `balanced`
gives weights of large sum. docs/appendix/bounds-proofs.md has the proofs.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..._kernels.arrays import Graph, Ints
from ..._model.graph import LabelledGraph
from ..._runtime.budget import Budget
from . import colouring, set_kernels
from .checkers import (
    Floats,
    FractionalColouring,
    Ratios,
    SumWeights,
    cheaper,
    from_clocks,
    from_clocks_of_readers,
    from_intervals,
    from_loads,
)
from .colouring import Pricing, arrays_of, first_fit
from .variables import Variables, induced

_LIGHTEST, _CHEAPEST = 1e-60, 1e-200  # the least relative c and price, so that nothing underflows
_TINY = 1e-100  # likewise for a rate, a share or the length of an interval
_NEGLIGIBLE = 1e-9  # a balanced weight below this is dropped
_GAIN = 1e-6  # relative: a smaller change in balanced weights does not count
# Intervals have whole ends below 2⁵³, which compare exactly. Simple fractions of this are whole.
_HORIZON = float(np.lcm.reduce(np.arange(1, 31)) * 2**9)


@dataclass(frozen=True)
class WeightsTuning:
    """*Work* counts the variables, edges and reads that are visited, and so bounds the time.

    `python bench/bounds_tuning.py weights` varies ``stretches``. No benchmark varies the others.
    """

    stretches: int = 4  # rounds in which intervals grow into the room that others left
    recoloured: int = 400  # vertices, in all the components that get a colouring of their own
    pricing_work: float = 3e8  # in all the rounds that price the sources
    pricing_rounds: tuple[int, int] = (10, 5000)  # the fewest and the most, whatever their work
    rounds_between_tests: int = 20  # of the gap, as a test costs more than a round
    pricing_gap: float = 1e-8  # relative: the prices stop so near to their lower bound
    balancing_work: float = 1e8  # in one search for balanced weights
    balancing_rounds: tuple[int, int] = (5, 300)  # the fewest and the most
    balancing_gap: float = 1e-3  # relative: on sources it stops so near to the largest sum
    settling_rounds: int = 8  # in which the prices settle, before the shares move again
    product_work: int = 100  # for each variable: a guess at what one product ρc costs
    searches: int = 8  # tabu searches for a large independent set
    moves_a_vertex: int = 20  # in each of them


TUNING = WeightsTuning()


def find(
    variables: Variables,
    budget: Budget,
    independent_sets: bool = False,
    coloured: FractionalColouring | None = None,
) -> SumWeights:
    """``independent_sets`` rules out Finner's weights. The graph may be ``coloured`` already."""
    c, finner = variables.weight_array().astype(np.float64), None
    if not len(c):
        return priced(variables, Ratios(c, c))
    if variables.field is not None:
        return priced(variables, Ratios(c, variables.correlate(c)))
    if variables.model is not None and not independent_sets:
        first, component = budget.share(0.5 if variables.tiled else 1), variables.components
        finner = best_on_sources(variables.readers, variables.labels, c, component, first)
        # Readers of a named source are neighbours, so the graph has no better weights to offer.
        # Readers of one tile of space may not be.
        if not variables.tiled or variables.affordable_graph() is None:
            return priced(variables, finner, coloured)
    elif variables.affordable_graph() is None:
        return priced(variables, from_clocks_of_readers(variables.readers, np.ones(len(c))))
    coloured = coloured or colouring.find(variables.graph, budget.share(0.7))
    ratios = best_on_graph(variables.graph, c, coloured, budget)
    if finner is not None:
        ratios = cheaper(finner, ratios, c, variables.components)
    return priced(variables, ratios, coloured)


def priced(
    variables: Variables, ratios: Ratios, coloured: FractionalColouring | None = None
) -> SumWeights:
    costs = ratios.costs(variables.weight_array().astype(np.float64))
    return SumWeights(math.fsum(costs.tolist()), variables.labels, ratios, coloured)


# Weights for Finner's inequality: least Σ c²/w, where each source's readers have Σw ≤ 1.
#
# ``readers`` is a CSR matrix of ones, of sources by variables. With a price p for each source, the
# best w is c/√(the prices of its sources). A source's price is multiplied by its load Σw, so it
# rises while the source is overloaded. Every price gives a lower bound, which says when to stop.


def best_on_sources(
    readers: Any, labels: Sequence[Hashable], c: Floats, component: Ints, budget: Budget
) -> Ratios:
    """Equal parts are never above Janson's bound, and the parts c never above the clocks'."""
    reads = readers.T.tocsr()

    def checked(part: Floats) -> Ratios:
        return from_loads(readers, labels, fitted(readers, reads, part))

    best = checked(np.ones(len(c)))
    if c.min() < c.max():
        best = cheaper(best, checked(c), c, component)
    if not budget.expired():
        scaled = np.maximum(c / c.max(), _LIGHTEST)
        best = cheaper(best, checked(_by_prices(readers, reads, scaled, budget)), c, component)
    return best


def fitted(readers: Any, reads: Any, part: Floats) -> Ratios:
    """Divide each part by the largest load among its sources."""
    whole, reading = part.copy(), np.diff(reads.indptr) > 0
    loads = (readers @ part)[reads.indices]
    whole[reading] = np.maximum.reduceat(loads, reads.indptr[:-1][reading])
    return Ratios(part, whole)


def _by_prices(readers: Any, reads: Any, c: Floats, budget: Budget) -> Floats:
    own = np.where(np.diff(reads.indptr) == 0, c * c, 0)  # the price of w ≤ 1, with no source
    prices = np.square(readers @ c)
    rounds = int(np.clip(TUNING.pricing_work / (len(c) + readers.nnz), *TUNING.pricing_rounds))
    for done in range(1, rounds + 1):
        roots = np.sqrt(reads @ prices + own)
        w = c / roots
        if budget.expired():
            break
        if done % TUNING.rounds_between_tests == 0:
            lower = 2 * (c * roots).sum() - prices.sum() - own.sum()
            if fitted(readers, reads, w).costs(c).sum() <= lower * (1 + TUNING.pricing_gap):
                break
        prices = np.maximum(prices * (readers @ w), _CHEAPEST)
    return np.divide(*fitted(readers, reads, w))


# Random independent sets of a graph: from clocks, from colourings and from intervals of time.


def best_on_graph(
    graph: LabelledGraph, c: Floats, coloured: FractionalColouring, budget: Budget
) -> Ratios:
    """Never above Janson's bound from these colourings, nor above Σc² + 2 Σ over edges c·c ≤ Γ."""
    component, arrays = graph.components(), arrays_of(graph)
    best = cheaper(Ratios(*coloured._cover()), from_clocks(graph, c), c, component)

    def timetable(schedule: tuple[Ints, Floats]) -> Ratios:
        if budget.expired():
            return best
        intervals = _intervals(arrays, *schedule, component, budget)
        return from_intervals(graph, *intervals)

    for ratios in budget.map(
        timetable, _schedules(arrays, coloured._colours, c, component, budget)
    ):
        best = cheaper(best, ratios, c, component)
    if component.any():
        own = _coloured_apart(graph, coloured._colours, component, best, budget)
        best = cheaper(best, own, c, component)
    return best


def _schedules(
    graph: Graph, whole: Ints, c: Floats, component: Ints, budget: Budget
) -> Iterator[tuple[Ints, Floats]]:
    """Orders of the vertices, colour by colour, each with a first length for every interval."""
    c = np.maximum(c / c.max(), _TINY)
    colourings = [whole]
    if c.min() < 1 and not budget.expired():  # heavy vertices cost least when they share a colour
        colourings.append(first_fit(graph, _ascending(-c)))
    for colours in colourings:
        if budget.expired():
            return
        order = _ascending(colours)
        yield order, c
        if not budget.expired():
            keys = component.astype(np.int64) * len(c) + colours
            classes = np.unique(keys, return_inverse=True)[1]
            yield order, np.sqrt(np.bincount(classes, c * c))[classes]


def _ascending(keys: Floats | Ints) -> Ints:
    return np.argsort(keys, kind="stable").astype(np.int32)


def _intervals(
    graph: Graph, order: Ints, lengths: Floats, component: Ints, budget: Budget
) -> tuple[Floats, Floats, Floats]:
    """Starts, ends and horizons. Each vertex waits for its neighbours that come before it.

    Dividing each length by the longest path through its vertex leaves no path longer than 1.
    """
    backwards = order[::-1].copy()
    for _ in range(TUNING.stretches):
        through = _ends(graph, order, lengths) + _ends(graph, backwards, lengths) - lengths
        lengths = lengths / through
        if budget.expired():
            break
    lengths = np.maximum(np.rint(lengths * _HORIZON), 1)
    ends, horizons = _ends(graph, order, lengths), np.zeros(component.max() + 1)
    np.maximum.at(horizons, component, ends)
    return ends - lengths, ends, horizons[component]


def _ends(graph: Graph, order: Ints, lengths: Floats) -> Floats:
    ends = np.zeros(graph.n)
    set_kernels.wait(graph.indptr, graph.indices, order, lengths, ends)
    return ends


def _coloured_apart(
    graph: LabelledGraph, colours: Ints, component: Ints, best: Ratios, budget: Budget
) -> Ratios:
    """A colouring of the whole graph is only tuned to its most crowded component."""
    part, whole = best.part.copy(), best.whole.copy()
    sizes = np.bincount(component)
    counts = np.zeros(len(sizes), np.int32)
    np.maximum.at(counts, component, colours + 1)
    # A fractional colouring gains nothing on a bipartite component or on a clique.
    wanted = np.flatnonzero((counts > 2) & (counts < sizes))
    wanted = wanted[np.argsort(sizes[wanted], kind="stable")]
    for number in wanted[np.cumsum(sizes[wanted]) <= TUNING.recoloured]:
        if budget.expired():
            break
        vertices = np.flatnonzero(component == number)
        found = colouring.find(induced(graph, vertices), budget)
        part[vertices], whole[vertices] = found._cover()
    return Ratios(part, whole)


# Hölder weights of large sum. A mean that is weighted by them has the effective size Σw.
#
# The best weights for a mean with the shares w sum to at least Σw, by Cauchy and Schwarz. So each
# search here takes its last weights as the next shares. That treats alike variables alike, where a
# linear programme would keep one of each group and drop the rest. On a graph the largest sum is the
# size of a largest independent set, so there the answer may fall short of it.


def balanced(variables: Variables, budget: Budget, independent_sets: bool = False) -> Floats:
    """Checked weights for variables with equal c. Each component takes its best candidate."""
    plain = find(variables, budget.share(0.3), independent_sets)
    best, component = np.divide(*plain._ratios), variables.components
    for w in _candidates(variables, budget, independent_sets):
        gains = np.bincount(component, w) > np.bincount(component, best) * (1 + _GAIN)
        best = np.where(gains[component], w, best)
    return np.where(best < _NEGLIGIBLE, 0, best)


def _candidates(variables: Variables, budget: Budget, independent_sets: bool) -> Iterator[Floats]:
    ones = np.ones(variables.n)
    if variables.field is not None:
        rounds = _rounds(TUNING.product_work * variables.n)
        yield _iterated(lambda c: Ratios(c, variables.correlate(c)), ones, rounds, budget)
        return
    finner = variables.model is not None and not independent_sets
    if finner:
        yield _packed(variables, budget.share(0.5 if variables.tiled else 1))
    if finner and not variables.tiled:
        return
    if variables.affordable_graph() is not None:
        yield from _balanced_on_graph(variables, budget)
    elif not finner:
        clocks = partial(from_clocks_of_readers, variables.readers)
        yield _iterated(clocks, ones, _rounds(3 * variables.readers.nnz), budget)


def _rounds(work_a_round: float) -> int:
    return int(np.clip(TUNING.balancing_work / work_a_round, *TUNING.balancing_rounds))


def _iterated(weigh: Callable[[Floats], Ratios], c: Floats, rounds: int, budget: Budget) -> Floats:
    for _ in range(rounds):
        w = np.divide(*weigh(np.maximum(c, _TINY)))
        if budget.expired() or np.abs(w - c).sum() <= _GAIN * w.sum():
            break
        c = w
    return w


def _balanced_on_graph(variables: Variables, budget: Budget) -> Iterator[Floats]:
    """Clocks, and then one independent set, which starts greedy and grows in a tabu search."""
    graph, random = variables.graph, np.random.default_rng(budget.seed)
    clocks, rounds = partial(from_clocks, graph), _rounds(graph.n + 2 * graph.m)
    yield (w := _iterated(clocks, np.ones(graph.n), rounds, budget.share(0.4)))
    start = np.sqrt(w) * random.uniform(0.5, 1, graph.n)  # unequal rates break the ties
    order = np.argsort(-_iterated(clocks, start, rounds, budget.share(0.6))).astype(np.int32)
    arrays = arrays_of(graph)
    chosen, search = first_fit(arrays, order) == 0, Pricing(arrays, random, budget)
    affordable = TUNING.balancing_work / TUNING.searches / graph.n  # a move looks at every vertex
    moves = int(min(TUNING.moves_a_vertex * graph.n, affordable))
    for _ in range(TUNING.searches):
        if not budget.expired():
            chosen = search.tabu(np.ones(graph.n), chosen, moves)
    yield np.divide(*clocks(np.where(chosen, 1, _TINY)))  # checked: these clocks ring first


def _packed(variables: Variables, budget: Budget) -> Floats:
    """Finner's weights, by the prices of `_by_prices`. Prices that cover each variable bound Σw."""
    readers, reads = variables.readers, variables.readers.T.tocsr()
    w = np.divide(*fitted(readers, reads, np.ones(variables.n)))
    prices = np.square(readers @ w)
    for _ in range(_rounds(TUNING.settling_rounds * (variables.n + readers.nnz) / 5)):
        shares = w
        for _ in range(TUNING.settling_rounds):
            w = np.maximum(shares / np.sqrt(reads @ prices), _TINY)
            prices = np.maximum(prices * (readers @ w), _TINY)
        w = np.divide(*fitted(readers, reads, w))
        most = prices.sum() / (reads @ prices).min()
        if budget.expired() or w.sum() >= (1 - TUNING.balancing_gap) * most:
            break
    return np.divide(*from_loads(readers, variables.labels, fitted(readers, reads, w)))
