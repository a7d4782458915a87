"""The method `dissection`: nested separators of several kinds, and most of the kind that does best.

`separators.py` finds the cuts, and `nested.py` turns them into heights. A dissection is also a
*start* for the annealer.
"""

import itertools
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Graph, Ints, distances
from forest_complexity._kernels.pricing import price
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

from . import separators
from .heights import bags_from
from .nested import nested_heights, root_layers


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


@dataclass(frozen=True)
class DissectionTuning:
    """`bench/ablations.py forests` measures the kinds, the preference and the steps."""

    # The kinds, in the order in which they are first tried. A short budget reaches the first alone.
    kinds: tuple[Kind, ...] = (
        Kind.CONTOURS,
        Kind.MULTILEVEL,
        Kind.UNCUT,
        Kind.HUBS,
        Kind.EAGER,
        Kind.MANY,
    )
    # These go before them if the highest degree is `hub_degree` times the mean one.
    hub_kinds: tuple[Kind, ...] = (Kind.RIM, Kind.HUBS, Kind.UNCUT, Kind.MANY)
    hub_degree: float = 20
    # The dissections that are made however small the effort is, and however large.
    least_tries: int = 3
    most_tries: int = 400
    # A kind's odds are the best value of all over its own best, to this power, plus the least odds.
    preference: float = 6
    least_odds: float = 0.03
    # The range of the factor by which an eager cut may cost more than plain layers.
    eagerness: tuple[float, float] = (1.15, 1.4)
    # The range of the larger side's share, where a graph is halved by an order.
    halving_shares: tuple[float, float] = (0.5, 0.85)
    # The most that one part may have of its region, where a cut leaves many parts.
    largest_share: float = 0.7
    # The factors by which the search for the best such share moves.
    share_steps: tuple[float, ...] = (3, 1.7, 1.3)


TUNING = DissectionTuning()


class Start(NamedTuple):
    value: float
    bags: Ints
    kind: Kind


def run(component: Component, budget: Budget) -> None:
    Dissector(component, np.random.default_rng(budget.seed)).sample(budget, budget, cores=1)


def dissection_seconds(graph: Graph) -> float:
    return 1 / rates.DISSECTIONS + (graph.n + graph.m) / rates.DISSECTED_SIZE


def dissect(graph: Graph, kind: Kind, seed: int, budget: Budget) -> Ints:
    """The bags of one dissection."""
    random = np.random.default_rng(seed)
    if kind is Kind.UNCUT:
        ends = graph.indices[random.integers(2 * graph.m, size=random.choice([1, 100]))]
        hub = int(ends[np.diff(graph.indptr)[ends].argmax()])
        return bags_from(graph, distances(graph, hub))
    cutter = _cutter(graph, kind, random, budget)
    eagerness = random.uniform(*TUNING.eagerness) if kind is Kind.EAGER else 1.0
    if not budget.expired():
        heights = nested_heights(graph, cutter, budget, eagerness)
        if not budget.stop.is_set():
            return bags_from(graph, heights)
    return (np.arange(graph.n) > 0).astype(np.int32)  # the caller waits, and any valid bags will do


def _cutter(
    graph: Graph, kind: Kind, random: np.random.Generator, budget: Budget
) -> separators.Cutter:
    if kind is Kind.CONTOURS:
        return separators.contours(graph, random, budget)
    if kind is Kind.RIM:
        order = separators.rim_order(graph, random)
        share = min(TUNING.largest_share, random.uniform(1, 3) / graph.n**0.5)
        return separators.by_order(graph, order, _best_share(graph, order, share, budget))
    halving = kind in (Kind.MULTILEVEL, Kind.EAGER)
    if halving and graph.n + graph.m <= separators.LARGEST_CUT:
        return separators.multilevel(graph, random, budget)
    if kind is Kind.HUBS:
        order = separators.degree_order(graph, random)
    else:
        order = separators.multilevel_order(graph, random, budget)
    if halving:
        return separators.by_order(graph, order, random.uniform(*TUNING.halving_shares))
    share = TUNING.largest_share * max(30, graph.n**0.5) ** -random.random()
    return separators.by_order(graph, order, _best_share(graph, order, share, budget))


def _best_share(graph: Graph, order: Ints, share: float, budget: Budget) -> float:
    """Go from this share to one at which plain layers round the order's separator cost least.

    Round hubs all parts hang from the root bag, and λ depends sharply on their size. On a wheel
    the best share is near 1/√n, where the parts are about as heavy as the root.
    """

    def value(share: float) -> float:
        if share > TUNING.largest_share or budget.expired():
            return np.inf
        heights = root_layers(graph, separators.by_order(graph, order, share))
        return price(graph, bags_from(graph, heights))

    least = value(share)
    for factor in TUNING.share_steps:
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
        has_hubs = degrees.max() > TUNING.hub_degree * degrees.mean()
        kinds = TUNING.hub_kinds + TUNING.kinds if has_hubs else TUNING.kinds
        self._best = dict.fromkeys(kinds, 1e300)  # the least value of each kind

    def record(self, start: Start, by: str) -> None:
        """Offer a dissection, annealed or not, and credit its kind with its value."""
        if start.value < self._component.value:
            self._component.offer(start.bags, by)
        if start.kind in self._best:
            self._best[start.kind] = min(self._best[start.kind], start.value)

    def _choose(self) -> Kind:
        """A random kind of separator: mostly the best so far, and now and then any."""
        values = np.array(list(self._best.values())) + 1
        odds = (values.min() / values) ** TUNING.preference + TUNING.least_odds
        return list(self._best)[self._random.choice(len(odds), p=odds / odds.sum())]

    def sample(self, allotted: Budget, whole: Budget, cores: int) -> list[Start]:
        """Offer as many dissections as fit the allotted time on these cores, and return them.

        The first few are made in any case. One that has begun may run on into the whole budget.
        """
        component, graph, begun = self._component, self._component.graph, itertools.count()
        affordable = cores * allotted.seconds() / dissection_seconds(graph)
        count = int(np.clip(affordable, TUNING.least_tries, TUNING.most_tries))

        def attempt(plan: tuple[Kind, int]) -> Start | None:
            if (whole if next(begun) < TUNING.least_tries else allotted).expired():
                return None
            bags = dissect(graph, *plan, whole)
            return Start(price(graph, bags), bags, plan[0])

        starts: list[Start] = []
        # A third of the tries go to all kinds alike, and the others by what those have shown.
        kinds = (list(self._best) * max(1, count // (3 * len(self._best))))[:count]
        while kinds and not component.proved:
            plans = [(kind, int(self._random.integers(2**63))) for kind in kinds]
            for start in filter(None, whole.each(attempt, plans)):
                self.record(start, "dissection")
                starts.append(start)
            count -= len(kinds)
            kinds = [self._choose() for _ in range(count)]
        return starts
