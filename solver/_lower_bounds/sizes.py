"""The size recursion: flows show how heavy bags must be, and a recursion what they then cost.

*Terminals* send flow to each other along *stars*, which `size_kernels` defines. A *routing* is a
list of stars of one reach. Any terminals and any stars give a true lower bound, so all but
`least_bags` and `Terminals.price` affects only how high it is. docs/appendix/lower-bounds.md has
the proofs.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.component import Component
from .closed_forms import cuts_and_masses, level_bound
from .rounding import in_units, rounded_down
from .size_kernels import (
    COVER,
    PRICE,
    SOURCE_BONUS,
    STARS,
    TRANSIT,
    Plan,
    Ranges,
    least_cost,
    mass_ranges,
    send,
    sweep_visits,
)

_ROUNDING = 1e-9  # relative, and far above the error of the sums that it covers
_SLICE = 3 * 10**7  # visits between looks at the clock
_MOST_PRICING = 0.3  # seconds, as the recursion cannot be interrupted
_CALL_VISITS, _VERTEX_VISITS = 10_000, 6  # what a slice costs besides its stars
_PRICING_VISITS = 10  # what a pricing costs, for each routing and each vertex or pair of ranges
_WORTH_THREADS = 3 * 10**5  # visits
_ROUTING_BYTES = 6 * 32  # for each vertex: a tally, with room for other choices' and for copies


@dataclass(frozen=True)
class SizeTuning:
    """`bench/lower_bounds.py alone` and `generated` measure these together.

    A routing's *quality* is its depth over the number of vertices in the cut that it has found.
    """

    # Each choice of terminals drops this share of the last, until this share of them is left.
    drop: float = 0.2
    fewest_share: float = 0.02
    # So many choices go on to a higher quality, if they have this share of the best one's bound.
    finalists: int = 4
    close: float = 0.9
    # The first quality is within these: the highest that leaves time for cuts of so many vertices.
    first_qualities: tuple[float, float] = 5, 16
    cut_vertices: int = 300
    last_quality: float = 200
    least_depth: int = 8  # with time for less, there is nothing to gain
    first_step: float = 0.025  # of the budget. A later step may take as long as all before it.
    # What the stars add to the lower bound grows as this power of the time, until there are so many
    # for each vertex.
    growth: float = 0.4
    ripe_stars: int = 5
    pricing_share: float = 0.004  # of the budget, for one pricing. It doubles with the quality.
    # The ratios of a range's two ends that a pricing may use, from the finest to the coarsest.
    ratios: tuple[float, ...] = 1.01, 1.015, 1.02, 1.03, 1.045, 1.07, 1.1, 1.15, 1.25, 1.5

    least_reach: int = 12  # terminals
    # The crowded vertices are looked for again when the depth has grown by this factor and amount.
    look_growth: float = 1.2
    least_look: int = 4
    short_of_a_pass: float = 0.7  # a first pass is finished if less than this share of it is left
    crossing: float = 0.4  # about so much of credit × reach must cross between halves of a reach

    # As shares of the reach: the y at which r(y) is found, and the s for which loads are.
    chord_points: tuple[float, ...] = -1, 0, 1 / 8, 1 / 3, 2 / 3, 1
    load_masses: tuple[float, ...] = 1 / 8, 1 / 4, 3 / 8, 1 / 2, math.inf
    most_sorted: int = 4096  # vertices. The others count as if as loaded as the last of these.


TUNING = SizeTuning()


def rounds(component: Component, level: Ints, budget: Budget) -> Iterator[float]:
    """Raise the lower bound, and yield the promise after each step.

    Choices of fewer and fewer terminals are tried, until one falls behind. Then the better half of
    them goes on to twice the quality, again and again.
    """
    (graph, unit), seconds, best = in_units(component.graph), budget.seconds(), 0.0
    ripe = TUNING.ripe_stars * graph.n * sweep_visits(graph) / rates.ROUTING_VISITS / budget.cores
    connectivity = level_bound(component.graph, level)  # with more stars it tends to pass this

    def improve(choice: Terminals, quality: float, pricing: float) -> Iterator[float]:
        nonlocal best
        ratio, done = choice.finest_ratio(pricing), False
        spare = 1.5 * choice.pricing_seconds(ratio)
        while not done and budget.seconds() > spare:
            step = max(TUNING.first_step * seconds, seconds - budget.seconds())
            done = choice.deepen(quality, budget, max(spare, budget.seconds() - step))
            choice.lower = rounded_down(unit**2 * choice.price(ratio, budget))
            component.prove(choice.lower, "size recursion")
            best, spent = max(best, choice.lower), seconds - budget.seconds()
            longer = max(1, min(seconds, ripe) / max(spent, spare))
            yield connectivity + (best - starless) * longer**TUNING.growth

    random = np.random.default_rng(budget.seed)
    vertices = random.permutation(np.flatnonzero(graph.weights)).astype(np.int32)
    fewest, pricing = max(4, TUNING.fewest_share * len(vertices)), TUNING.pricing_share * seconds
    field: list[Terminals] = []
    while len(vertices) >= fewest:
        choice, before = Terminals(graph, level, vertices, budget.memory), budget.seconds()
        if choice.seconds(TUNING.least_depth) > before:
            break
        if not field:
            starless = unit**2 * choice.price(TUNING.ratios[-1], budget)
        affordable = seconds / choice.seconds(TUNING.cut_vertices)
        quality = float(np.clip(affordable, *TUNING.first_qualities))
        yield from improve(choice, quality, pricing)
        field = _leaders([*field, choice], TUNING.finalists)
        if choice.lower < TUNING.close * best or 2 * (before - budget.seconds()) > budget.seconds():
            break
        vertices = choice.without_dearest(TUNING.drop)
    while field and quality < TUNING.last_quality:
        quality, pricing = 2 * quality, 2 * pricing
        for choice in field:
            yield from improve(choice, quality, pricing)
        field = _leaders(field, (len(field) + 1) // 2)


def _leaders(field: "list[Terminals]", count: int) -> "list[Terminals]":
    ranked = sorted(field, key=lambda choice: -choice.lower)[:count]
    return [choice for choice in ranked if choice.lower >= TUNING.close * ranked[0].lower]


class Terminals:
    """One choice of terminals, its routings at every scale, and the lower bound from them."""

    def __init__(self, graph: Graph, level: Ints, terminals: Ints, memory: int) -> None:
        """``terminals`` are vertices of positive weight, in random order."""
        self.graph, self.level, self.terminals = graph, level, terminals
        self.mass = np.zeros(graph.n)
        self.mass[terminals] = graph.weights[terminals]
        self.total = float(self.mass.sum())
        # A star cannot be interrupted, so on a huge graph even the widest is not to all terminals.
        widest = self.total * min(1.0, _SLICE / sweep_visits(graph))
        narrowest = min(widest, TUNING.least_reach * self.total / len(terminals))
        count = min(math.log2(widest / narrowest), memory / (_ROUTING_BYTES * graph.n))
        step = max(2.0, (widest / narrowest) ** (1 / max(1, count)))
        reaches = [math.ceil(widest / step**k) for k in range(int(count) + 1)]
        self.lower = 0.0  # the last lower bound that they gave
        self.routings = [Routing(graph, self.mass, float(r), terminals) for r in reaches]

    def seconds(self, depth: float) -> float:
        """About how long one thread takes to deepen the widest three routings by so much."""
        return 3 * depth * sweep_visits(self.graph) / rates.ROUTING_VISITS

    def pricing_seconds(self, ratio: float) -> float:
        ranges = len(mass_ranges(self.total, ratio).low)
        visits = len(self.routings) * _PRICING_VISITS * (self.graph.n + ranges**2)
        return ranges**3 / rates.RECURSION_STEPS + visits / rates.ROUTING_VISITS

    def deepen(self, quality: float, budget: Budget, spare: float) -> bool:
        """Route until only ``spare`` seconds are left, and say whether all have this quality.

        The widest go first. Light bags high in the tree would make the narrow ones worthless.
        """
        return all(routing.advance(quality, budget, spare) for routing in self.routings)

    def price(self, ratio: float, budget: Budget) -> int:
        """A lower bound on Λ from the stars so far, with ranges whose ends have this ratio."""
        budget.count(self.pricing_seconds(ratio))
        masses = mass_ranges(self.total, ratio)
        cuts = self._cuts()
        tolls = 4 * sum(
            int(weight) * int(cut)
            for weight, cut in zip(self._by_level(self.graph.weights, cuts), cuts, strict=True)
        )
        # So much mass holds a terminal of this level or more.
        level = np.searchsorted(np.cumsum(self._by_level(self.mass, cuts)), masses.low)
        least = np.repeat(cuts[level][:, None], len(level), axis=1)
        for routing in self.routings:
            if budget.expired():
                return 0
            if routing.depth:
                least = np.maximum(least, least_bags(routing, masses))
        return tolls + least_cost(masses, least, self.graph.weights.sum(), ratio, cuts[-1])

    def finest_ratio(self, seconds: float) -> float:
        """The finest ratio whose pricing takes about so long, beyond what none would save."""
        fixed = self.pricing_seconds(TUNING.ratios[-1])
        allowed = fixed + min(max(seconds, fixed), _MOST_PRICING)
        return next(ratio for ratio in TUNING.ratios if self.pricing_seconds(ratio) <= allowed)

    def without_dearest(self, share: float) -> Ints:
        """The terminals, less this share of those that are hardest to reach and least connected."""
        price = (self.routings[0].prices() / self.level)[self.terminals]
        kept = np.argsort(price, kind="stable")[: int((1 - share) * len(price))]
        return self.terminals[np.sort(kept)]

    def _cuts(self) -> Floats:
        """The least weight of k vertices, for k from 0 to the level K that tolls stop at.

        Terminals of level K or more must outweigh half the mass by a cut of K.
        """
        cuts, held = cuts_and_masses(self.graph, self.level, self.mass)
        return cuts[held >= self.total / 2 + cuts]

    def _by_level(self, weights: Floats, cuts: Floats) -> Floats:
        levels = np.minimum(self.level, len(cuts) - 1)
        return np.asarray(np.bincount(levels, weights, len(cuts)), np.float64)


class Routing:
    """Stars of one reach. Their sources are the terminals that they have served least so far."""

    def __init__(self, graph: Graph, mass: Floats, reach: float, terminals: Ints) -> None:
        """``terminals`` has the vertices with mass, in the order in which to try them."""
        self.graph, self.mass, self.reach, self._terminals = graph, mass, reach, terminals
        self.tally = np.zeros((graph.n, 4))
        # The least credit of any terminal, over their mean mass: about how many stars hold it.
        self.depth = 0.0
        self.cut = 1  # about how many vertices it takes to part half of the reach from the rest

    def advance(self, quality: float, budget: Budget, spare: float = 0) -> bool:
        """Add stars until the depth is ``quality`` times the cut, and say whether it got there.

        A cut shows only in many more stars than it has vertices. The routing also stops when the
        budget has only ``spare`` seconds left.
        """
        graph = self.graph
        ease = graph.weights.mean() / np.maximum(graph.weights, 0.1)
        unit, widest = self.mass.sum() / len(self._terminals), self.reach == self.mass.sum()
        while budget.seconds() > spare:
            cover, stars = (self.tally[:, column][self._terminals] for column in (COVER, STARS))
            credits = cover + SOURCE_BONUS * self.reach * stars
            self.depth = float(credits.min()) / unit
            crowded = self._find_crowds(ease, self.depth * unit)
            enough = self.depth >= quality * (self.cut + 1)
            # Stars to all terminals give most when each has had as many, so a pass is finished.
            waiting = stars == stars.min() if widest else np.ones(len(stars), bool)
            begun = stars.min() > 0 or (enough and waiting.mean() < TUNING.short_of_a_pass)
            if enough and (waiting.all() or not begun):
                return True
            aim = max(TUNING.look_growth * self.depth, self.depth + TUNING.least_look)
            worth = int((aim - self.depth) * sweep_visits(graph) / _WORTH_THREADS)
            visits = int(min(_SLICE, (budget.seconds() - spare) * rates.ROUTING_VISITS))
            plan = Plan(self.mass, self.reach, ease, crowded, aim * unit, max(1, visits))
            due = np.flatnonzero(waiting & (credits < plan.credit))
            sources = self._terminals[due[np.argsort(stars[due].astype(np.int16), kind="stable")]]
            self._add(plan, sources, max(1, min(budget.cores, worth)), budget)
        return False

    def prices(self) -> Floats:
        """How dear each vertex was to reach."""
        return self.tally[:, PRICE] / np.maximum(self.tally[:, COVER], 1)

    def _find_crowds(self, ease: Floats, credit: float) -> float:
        """Estimate `cut`, and return the median load of the vertices that would form it."""
        loads, mean = self.tally[:, TRANSIT] * ease, self.graph.weights.mean()
        count = min(len(loads), 8 * self.cut + 64)
        highest = np.sort(np.partition(loads, -count)[-count:])[::-1]
        carried = np.cumsum(highest + credit * mean)
        self.cut = 1 + int(np.searchsorted(carried, TUNING.crossing * credit * self.reach))
        return float(max(highest[self.cut // 2], self.reach * mean / 4))

    def _add(self, plan: Plan, sources: Ints, threads: int, budget: Budget) -> None:
        """Each thread takes a share of the sources, and does not see the others' stars."""

        def run_thread(thread: int) -> tuple[Floats, int]:
            tally = self.tally.copy()
            visits = send(self.graph, plan, sources[thread::threads].copy(), tally)
            if thread:
                tally -= self.tally
            return tally, visits

        tallies, visits = zip(*budget.map(run_thread, range(threads)), strict=True)
        self.tally = tallies[0]
        for added in tallies[1:]:
            self.tally += added
        overhead = _VERTEX_VISITS * self.graph.n + _CALL_VISITS
        budget.count((max(visits) + overhead) / rates.ROUTING_VISITS)


def least_bags(routing: Routing, masses: Ranges) -> Floats:
    """Entry [j, k] is a least weight for a bag with s in range j and x in range k.

    s is the mass below the bag, and x the mass under its largest child. The letters are those of
    the proof, under "Flow through a bag".
    """
    transit, cover, stars = (routing.tally[:, column].copy() for column in (TRANSIT, COVER, STARS))
    least, first = np.zeros((len(masses.low),) * 2), 0
    flow = _least_flow(routing.reach, cover[routing.mass > 0], stars[routing.mass > 0], masses)
    for share in TUNING.load_masses:
        last = int(np.searchsorted(masses.high, share * routing.reach, "right"))
        if first < last:
            s = masses.high[last - 1]
            sent = stars * min(s, routing.reach + routing.mass.max())
            loads = transit + routing.mass * (sent + np.minimum(cover, stars.max() * s))
            least[first:last] = _least_weight(flow[first:last], loads, routing.graph.weights)
        first = last
    return least


def _least_flow(reach: float, cover: Floats, stars: Floats, masses: Ranges) -> Floats:
    """The flow that has an end under the bag, and does not stay under one child."""
    s_low, s_high = masses.low[:, None], masses.high[:, None]
    x_low, x_high = masses.low, np.minimum(masses.high, s_high)
    # r is a minimum of linear functions, so it lies above its chords.
    points = reach * np.array(TUNING.chord_points)
    known = [(cover + y * stars).min() for y in points]
    largest, others = (
        np.interp(reach - s_high - x, points, known)
        for x in (x_high, np.minimum(x_high, s_high - x_low))
    )
    by_credit = s_low * others - x_high * (others - largest)
    by_credit -= _ROUNDING * s_high * (known[-1] + reach * stars.max())
    by_cover = cover.min() * np.minimum(s_low, reach - x_high)
    return np.maximum(by_cover, np.where(s_high <= reach, by_credit, 0))


def _least_weight(flow: Floats, loads: Floats, weights: Floats) -> Floats:
    """The least weight of vertices whose loads add up to the flow, if one may be taken in part."""
    free, loads, weights = loads[weights == 0].sum(), loads[weights > 0], weights[weights > 0]
    ratios = loads / weights
    top = np.argpartition(-ratios, min(TUNING.most_sorted, len(ratios) - 1))[: TUNING.most_sorted]
    top = top[np.argsort(-ratios[top])]
    rest = weights.sum() - weights[top].sum()
    carried = np.cumsum(np.r_[free, loads[top], rest * ratios[top[-1]]])
    held = np.cumsum(np.r_[0, weights[top], rest])
    # The margin grows with each vertex, so that the loads rise strictly even where some are 0.
    carried = (carried + _ROUNDING * held) * (1 + _ROUNDING)
    return np.ceil(np.interp(flow, carried, held) * (1 - _ROUNDING))
