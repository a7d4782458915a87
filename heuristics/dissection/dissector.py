"""Nested dissection with several kinds of separator, favouring the kind that suits the graph."""

import itertools
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Graph, Ints, distances
from forest_complexity._kernels.pricing import price
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

from ..heights import bags_from
from . import separators
from .nested import nested_heights, root_layers

_MOST_TRIES = 200
_HALVING_SHARES = 0.5, 0.85  # the range of the larger side's share
_LARGEST_SHARE = 0.7  # of one part, where a cut may leave many
_SEARCHED_SHARES = 0.75  # the chance of a search for the best share. Random ones add variety.
_SHARE_STEPS = 3, 1.7, 1.3  # the factors by which the search for the best share moves
# The highest degree over the mean one, in a graph that has hubs and in one that they dominate.
_SOME_HUBS, _LARGE_HUBS = 2, 20
_EAGERNESS = 1.15, 1.4  # its range
_EAGER_DISCOUNT = 0.94  # what annealing makes up for in an eager dissection's value
# A kind's odds are the best value of all over its own best, to this power, plus the least odds.
_PREFERENCE, _LEAST_ODDS = 6, 0.03


class Kind(Enum):
    """A way to dissect."""

    UNCUT = auto()  # plain layers round one vertex, often a hub
    CONTOURS = auto()
    MULTILEVEL = auto()
    # Annealing makes a cut much cheaper, but never finds a new one. So this kind keeps
    # multilevel cuts that do not quite pay yet.
    EAGER = auto()
    MANY = auto()  # several levels of multilevel cuts at once, which leave many small parts
    HUBS = auto()
    RIM = auto()


class Start(NamedTuple):
    value: float
    bags: Ints
    kind: Kind

    def promise(self) -> float:
        """The value by which to compare it with other dissections before they are annealed."""
        return self.value * (_EAGER_DISCOUNT if self.kind is Kind.EAGER else 1)


def priced(component: Component, bags: Ints, kind: Kind, budget: Budget) -> Start:
    """Price bags on any thread. Under a time limit they are offered at once.

    With none they wait for `offer_best`, as the order of the threads must not decide a tie.
    """
    return Start(
        component.offer(bags) if budget.timed else price(component.graph, bags), bags, kind
    )


def offer_best(component: Component, starts: list[Start]) -> None:
    best = min(starts, key=lambda start: start.value, default=None)
    if best is not None and best.value < component.value:
        component.offer(best.bags)


def run(component: Component, budget: Budget) -> None:
    graph, work = component.graph, budget.seconds() * rates.ANNEALING_WORK
    tries = min(_MOST_TRIES, int(work / dissection_work(graph.n + graph.m)))
    Dissector(component, np.random.default_rng(budget.seed)).sample(tries, budget)


def dissection_work(size: float) -> float:
    """About what one dissection of so many vertices and edges takes, in the annealer's unit."""
    return rates.ANNEALING_WORK * (1 / rates.DISSECTIONS + size / rates.DISSECTED_SIZE)


def dissect(graph: Graph, kind: Kind, seed: int, pinned: bool, budget: Budget) -> Ints:
    """The bags of one dissection. If ``pinned``, vertex 0 is a bag by itself."""
    random = np.random.default_rng(seed)
    if kind is Kind.UNCUT:
        ends = graph.indices[random.integers(2 * graph.m, size=random.choice([1, 100]))]
        hub = int(ends[np.diff(graph.indptr)[ends].argmax()])
        return bags_from(graph, distances(graph, 0 if pinned else hub))
    cutter = _cutter(graph, kind, pinned, random, budget)
    eagerness = random.uniform(*_EAGERNESS) if kind is Kind.EAGER else 1.0
    if not budget.expired():
        heights = nested_heights(graph, cutter, pinned, budget, eagerness)
        if not budget.stop.is_set():
            return bags_from(graph, heights)
    return (np.arange(graph.n) > 0).astype(np.int32)  # the caller waits, and any valid bags will do


def _cutter(
    graph: Graph, kind: Kind, pinned: bool, random: np.random.Generator, budget: Budget
) -> separators.Cutter:
    if kind is Kind.CONTOURS:
        return separators.contours(graph, random, budget)
    if kind is Kind.RIM:
        order = separators.rim_order(graph, random)
        share = min(_LARGEST_SHARE, random.uniform(1, 3) / graph.n**0.5)
        return separators.by_order(graph, order, _best_share(graph, order, share, budget))
    halving = kind in (Kind.MULTILEVEL, Kind.EAGER)
    if halving and graph.n + graph.m <= separators.LARGEST_CUT:
        return separators.multilevel(graph, random, budget)
    if kind is Kind.HUBS:
        order = separators.degree_order(graph, random)
    else:
        order = separators.multilevel_order(graph, random, budget)
    if halving:
        return separators.by_order(graph, order, random.uniform(*_HALVING_SHARES))
    share = _LARGEST_SHARE * max(30, graph.n**0.5) ** -random.random()
    if not pinned and random.random() < _SEARCHED_SHARES:
        share = _best_share(graph, order, share, budget)
    return separators.by_order(graph, order, share)


def _best_share(graph: Graph, order: Ints, share: float, budget: Budget) -> float:
    """Go from this share to one at which plain layers round the order's separator cost least.

    Round hubs all parts hang from the root bag, and λ depends sharply on their size. On a wheel
    the best share is near 1/√n, where the parts are about as heavy as the root.
    """

    def value(share: float) -> float:
        if share > _LARGEST_SHARE or budget.expired():
            return np.inf
        heights = root_layers(graph, separators.by_order(graph, order, share))
        return price(graph, bags_from(graph, heights))

    least = value(share)
    for factor in _SHARE_STEPS:
        for step in (factor, 1 / factor):
            before = share
            while (tried := value(share * step)) < least:
                share, least = share * step, tried
            if share != before:
                break
    return share


class Dissector:
    """Dissects a component, and learns which kind of separator does best on it."""

    def __init__(self, component: Component, random: np.random.Generator) -> None:
        self._component, self._random = component, random
        degrees = np.diff(component.graph.indptr)
        spread = degrees.max() / degrees.mean()
        # A short budget may reach the first kinds alone.
        if spread > _LARGE_HUBS:
            kinds = [Kind.RIM, Kind.HUBS, Kind.UNCUT, Kind.MANY]
            kinds += [Kind.MULTILEVEL, Kind.CONTOURS, Kind.EAGER]
        else:
            kinds = [Kind.CONTOURS, Kind.MULTILEVEL, Kind.UNCUT]
            kinds += [Kind.HUBS] * bool(spread > _SOME_HUBS) + [Kind.EAGER, Kind.MANY]
        self._least_tries = 4 if spread > _SOME_HUBS else 3
        self._best = dict.fromkeys(kinds, 1e300)  # the least promise of each kind

    def learn(self, start: Start) -> None:
        self._best[start.kind] = min(self._best[start.kind], start.promise())

    def choose(self, random: np.random.Generator) -> Kind:
        """A random kind of separator: mostly the best so far, and now and then any."""
        values = np.array(list(self._best.values())) + 1
        odds = (values.min() / values) ** _PREFERENCE + _LEAST_ODDS
        return list(self._best)[random.choice(len(odds), p=odds / odds.sum())]

    def sample(self, count: int, budget: Budget, share: float = 1.0) -> list[Start]:
        """Offer about so many dissections, and no fewer than three. Return the best first.

        Under a time limit, only those few begin after this ``share`` of the time.
        """
        component, allotted, begun = self._component, budget.share(share), itertools.count()

        def attempt(plan: tuple[Kind, int]) -> Start | None:
            if (budget if next(begun) < self._least_tries else allotted).expired():
                return None
            bags = dissect(component.graph, *plan, False, budget)
            return priced(component, bags, plan[0], budget)

        starts: list[Start] = []
        # A third of the tries go to all kinds alike, and the others by what those have shown.
        kinds = list(self._best) * max(1, count // (3 * len(self._best)))
        kinds = kinds[: max(count, self._least_tries)]
        while kinds and not component.proved:
            plans = [(kind, int(self._random.integers(2**63))) for kind in kinds]
            starts += filter(None, budget.map(attempt, plans))
            for start in starts:
                self.learn(start)
            offer_best(component, starts)
            count -= len(kinds)
            kinds = [self.choose(self._random) for _ in range(count)]
        return sorted(starts, key=Start.promise)
