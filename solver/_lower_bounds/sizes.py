"""The size recursion: flows show how heavy bags must be, and a recursion what they then cost."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints, induced
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.component import Component
from .closed_forms import prove_closed_forms, prove_connectivity
from .packing import components_of_parts, cut, regions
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

# Choosing stars, so that every terminal is served and no small cut could carry their flow.
#
# Any stars at all give a true lower bound. What is chosen here affects only how good it is.

SLICE = 3 * 10**7  # visits between looks at the clock
_CALL_VISITS, _VERTEX_VISITS = 10_000, 6  # what a slice costs besides its stars
_WORTH_THREADS = 3 * 10**5  # visits
_GROWTH, _LEAST_STEP = 1.2, 4  # of the depth, between two looks at which vertices are crowded
_SHORT_OF_A_PASS = 0.7  # a first pass is finished if less than this share of it is left
_CROSSING = 0.4  # about so much of credit × reach must cross between two halves of a reach


class Routing:
    """Stars of one reach. Their sources are the terminals that they have served least so far."""

    def __init__(self, graph: Graph, mass: Floats, reach: float, terminals: Ints) -> None:
        """``terminals`` has the vertices with mass, in the order in which to try them."""
        self.graph, self.mass, self.reach, self._terminals = graph, mass, reach, terminals
        self.tally = np.zeros((graph.n, 4))
        self.depth = 0.0  # the least credit of any terminal, over their mean mass: about its sweeps
        self.cut = 1  # about how many vertices it takes to part half of the reach from the rest

    def advance(self, quality: float, depth: float, budget: Budget, spare: float = 0) -> bool:
        """Add stars until the depth is ``quality`` times the cut, and say whether it got there.

        A cut shows only in many more stars than it has vertices. The routing also stops at the
        given depth, and when the budget has only ``spare`` seconds left.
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
            begun = stars.min() > 0 or (enough and waiting.mean() < _SHORT_OF_A_PASS)
            if (enough or self.depth >= depth) and (waiting.all() or not begun):
                return enough
            aim = max(_GROWTH * self.depth, self.depth + _LEAST_STEP)
            worth = int((aim - self.depth) * sweep_visits(graph) / _WORTH_THREADS)
            visits = int(min(SLICE, (budget.seconds() - spare) * rates.ROUTING_VISITS))
            plan = Plan(self.mass, self.reach, ease, crowded, aim * unit, max(1, visits))
            due = np.flatnonzero(waiting & (credits < plan.credit))
            sources = self._terminals[due[np.argsort(stars[due].astype(np.int16), kind="stable")]]
            self._add(plan, sources, max(1, min(budget.lanes, worth)), budget)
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
        self.cut = 1 + int(np.searchsorted(carried, _CROSSING * credit * self.reach))
        return float(max(highest[self.cut // 2], self.reach * mean / 4))

    def _add(self, plan: Plan, sources: Ints, lanes: int, budget: Budget) -> None:
        """Each lane takes a share of the sources, and does not see the others' stars."""

        def run_lane(lane: int) -> tuple[Floats, int]:
            tally = self.tally.copy()
            visits = send(self.graph, plan, sources[lane::lanes].copy(), tally)
            if lane:
                tally -= self.tally
            return tally, visits

        tallies, visits = zip(*budget.map(run_lane, range(lanes)), strict=True)
        self.tally = tallies[0]
        for added in tallies[1:]:
            self.tally += added
        overhead = _VERTEX_VISITS * self.graph.n + _CALL_VISITS
        budget.count((max(visits) + overhead) / rates.ROUTING_VISITS)


# How heavy a bag must be to carry the flow of the terminals below it.
#
# docs/appendix/lower-bounds.md has the proof, under "Flow through a bag", and this file uses its
# letters: the reach N, the mass s below the bag, and the mass x under its largest child.

_ROUNDING = 1e-9  # relative, and far above the error of the sums that it covers
_MOST_SORTED = 4096  # vertices. The others count as if as loaded as the last of these.
# Both as shares of the reach: where r(y) is evaluated, and the s for which loads are found.
_BONUSES = np.array([-1, 0, 1 / 8, 1 / 3, 2 / 3, 1])
_MASSES = (1 / 8, 1 / 4, 3 / 8, 1 / 2, np.inf)


def least_bags(routing: Routing, masses: Ranges) -> Floats:
    """Entry [j, k] is a least weight for a bag with s in range j and x in range k."""
    transit, cover, stars = (routing.tally[:, column].copy() for column in (TRANSIT, COVER, STARS))
    least, first = np.zeros((len(masses.low),) * 2), 0
    flow = _least_flow(routing.reach, cover[routing.mass > 0], stars[routing.mass > 0], masses)
    for share in _MASSES:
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
    known = [(cover + y * stars).min() for y in _BONUSES * reach]
    largest, others = (
        np.interp(reach - s_high - x, _BONUSES * reach, known)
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
    top = np.argpartition(-ratios, min(_MOST_SORTED, len(ratios) - 1))[:_MOST_SORTED]
    top = top[np.argsort(-ratios[top])]
    rest = weights.sum() - weights[top].sum()
    carried = np.cumsum(np.r_[free, loads[top], rest * ratios[top[-1]]])
    held = np.cumsum(np.r_[0, weights[top], rest])
    # The margin grows with each vertex, so that the loads rise strictly even where some are 0.
    carried = (carried + _ROUNDING * held) * (1 + _ROUNDING)
    return np.ceil(np.interp(flow, carried, held) * (1 - _ROUNDING))


# One choice of terminals: its routings at every scale, and the lower bound that they give.

_LEAST_REACH = 12  # terminals
_ROUTING_BYTES = 6 * 32  # for each vertex: a tally, with room for other trials' and for copies
_DEEPENING, _LEAST_DEPTH = 2, 16  # a step multiplies the depth, and adds to it
_LEAST_TURN = 0.5  # seconds: a step that is shorter would not be worth pricing
_PRICING_VISITS = 10  # for each routing, and each vertex or pair of ranges


class Trial:
    def __init__(self, graph: Graph, level: Ints, terminals: Ints, memory: int) -> None:
        """``terminals`` are vertices of positive weight, in random order."""
        self.graph, self.level, self.terminals = graph, level, terminals
        self.mass = np.zeros(graph.n)
        self.mass[terminals] = graph.weights[terminals]
        self.total = float(self.mass.sum())
        # A star cannot be interrupted, so on a huge graph even the widest is not to all terminals.
        widest = self.total * min(1.0, SLICE / sweep_visits(graph))
        narrowest = min(widest, _LEAST_REACH * self.total / len(terminals))
        count = min(math.log2(widest / narrowest), memory / (_ROUTING_BYTES * graph.n))
        step = max(2.0, (widest / narrowest) ** (1 / max(1, count)))
        reaches = [math.ceil(widest / step**k) for k in range(int(count) + 1)]
        self.routings = [Routing(graph, self.mass, float(r), terminals) for r in reaches]

    def seconds(self, depth: float) -> float:
        """About how long one thread takes to deepen the widest three routings by so much."""
        return 3 * depth * sweep_visits(self.graph) / rates.ROUTING_VISITS

    def pricing_seconds(self, ratio: float) -> float:
        ranges = len(mass_ranges(self.total, ratio).low)
        visits = len(self.routings) * _PRICING_VISITS * (self.graph.n + ranges**2)
        return ranges**3 / rates.RECURSION_STEPS + visits / rates.ROUTING_VISITS

    def deepen(self, quality: float, budget: Budget, spare: float) -> bool:
        """Take a step towards this quality, and say whether every routing has it.

        The widest go first. Light bags high in the tree would make the narrow ones worthless.
        """
        least = max(_LEAST_DEPTH, _LEAST_TURN / self.seconds(1))
        return all(
            routing.advance(quality, _DEEPENING * routing.depth + least, budget, spare)
            for routing in self.routings
        )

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

    def without_dearest(self, share: float) -> Ints:
        """The terminals, less this share of those that are hardest to reach and least connected."""
        price = (self.routings[0].prices() / self.level)[self.terminals]
        kept = np.argsort(price, kind="stable")[: int((1 - share) * len(price))]
        return self.terminals[np.sort(kept)]

    def _cuts(self) -> Floats:
        """The least weight of k vertices, for k from 0 to the level K that tolls stop at.

        Terminals of level K or more must outweigh half the mass by a cut of K.
        """
        held = np.cumsum(np.bincount(self.level, self.mass)[::-1])[::-1]
        top = len(held) - 1
        lightest = np.sort(np.partition(self.graph.weights, top - 1)[:top])
        cuts = np.concatenate([[0.0], np.cumsum(lightest)])
        return cuts[held >= self.total / 2 + cuts]

    def _by_level(self, weights: Floats, cuts: Floats) -> Floats:
        levels = np.minimum(self.level, len(cuts) - 1)
        return np.asarray(np.bincount(levels, weights, len(cuts)), np.float64)


# Choosing the terminals, and routing between the best of them for as long as it gains.

_FEWEST_TERMINALS = 4
_LEAST_RACE_DEPTH = 8  # with time for less, there is nothing to gain
# Qualities, as `Routing.advance` takes them. A race begins with one in this range: the highest that
# leaves time for trials whose cuts have so many vertices together.
_FIRST_QUALITIES, _CUT_VERTICES = (5.0, 16.0), 300
_LAST_QUALITY = 200
_RATIOS = (1.01, 1.015, 1.02, 1.03, 1.045, 1.07, 1.1, 1.15, 1.25, 1.5)  # of a range's two ends
_PRICING_SHARE = 0.004  # of the time that is left at the start. It doubles with the quality.
_MOST_PRICING = 0.3  # seconds, as the recursion cannot be interrupted
_DROP = 0.2  # the share of terminals that each trial drops from the last
_FEWEST_SHARE = 0.02  # of the vertices stay terminals
_MOST_RIVALS, _RIVAL = 4, 0.85  # trials go on if they have this share of the best one's bound
_SETBACK = 0.97  # dropping ends after two trials that are under this share of the best
_RIPE_STARS = 5  # for each vertex


def rounds(component: Component, level: Ints, budget: Budget) -> Iterator[float]:
    """Raise the lower bound. After each step, yield what this argument may soon reach."""
    race = _Race(component, level, budget)
    for turn in itertools.count():
        drop = _DROP * (race.random.uniform(0.4, 1) if turn else 1)
        yield from race.run(drop)
        if not race.rivals or budget.seconds() < race.seconds / 2:
            return


def ripe_seconds(graph: Graph) -> float:
    """About how long one thread takes until the lower bound levels off."""
    return _RIPE_STARS * graph.n * sweep_visits(graph) / rates.ROUTING_VISITS


class _Race:
    """Trials with fewer and fewer terminals. The better half goes on to twice the quality."""

    def __init__(self, component: Component, level: Ints, budget: Budget) -> None:
        self.component, self.level, self.budget = component, level, budget
        self.graph, self.unit = in_units(component.graph)
        self.random = np.random.default_rng(budget.seed)
        self.rivals: dict[Trial, float] = {}  # with the last lower bound of each
        self.best = 0.0
        self.seconds = 0.0  # that the last race took

    def run(self, drop: float) -> Iterator[float]:
        """One race. It has no rivals if there are too few terminals or too little time."""
        self.rivals = {}
        seconds = self.budget.seconds()
        terminals = self.random.permutation(np.flatnonzero(self.graph.weights)).astype(np.int32)
        fewest, setbacks = max(_FEWEST_TERMINALS, _FEWEST_SHARE * len(terminals)), 0
        quality, pricing = 0.0, _PRICING_SHARE * seconds
        while len(terminals) >= fewest and setbacks < 2:
            trial = Trial(self.graph, self.level, terminals, self.budget.memory)
            if trial.seconds(_LEAST_RACE_DEPTH) > self.budget.seconds():
                break
            before = self.budget.seconds()
            quality = float(np.clip(seconds / trial.seconds(_CUT_VERTICES), *_FIRST_QUALITIES))
            yield from self._improve(trial, quality, pricing)
            if not self.rivals:
                return
            share = self.rivals[trial] / max(1, *self.rivals.values())
            setbacks = 0 if share == 1 else setbacks + (share < _SETBACK) + (share < _RIVAL)
            self._keep(_MOST_RIVALS)
            if 3 * (before - self.budget.seconds()) > self.budget.seconds():
                break
            terminals = trial.without_dearest(drop)
        while self.rivals and quality < _LAST_QUALITY:
            quality, pricing = 2 * quality, 2 * pricing
            for trial in list(self.rivals):
                yield from self._improve(trial, quality, pricing)
            self._keep((len(self.rivals) + 1) // 2)
        self.seconds = seconds - self.budget.seconds()

    def _improve(self, trial: Trial, quality: float, pricing: float) -> Iterator[float]:
        """Route to this quality, and take about so many seconds for each pricing."""
        fixed = trial.pricing_seconds(_RATIOS[-1])  # the part that no ratio saves
        allowed, done = fixed + min(max(pricing, fixed), _MOST_PRICING), False
        ratio = next(r for r in _RATIOS if trial.pricing_seconds(r) <= allowed)
        spare = 1.5 * trial.pricing_seconds(ratio)
        while not done:
            if self.budget.seconds() <= spare:
                self.rivals.clear()
                return
            done = trial.deepen(quality, self.budget, spare)
            lower = rounded_down(self.unit**2 * trial.price(ratio, self.budget))
            self.component.prove(lower, "size recursion")
            self.rivals[trial], self.best = lower, max(self.best, lower)
            yield max(self.best, max(self.rivals.values()) * (1 + 1 / quality))

    def _keep(self, count: int) -> None:
        ranked = sorted(self.rivals.items(), key=lambda pair: -pair[1])[:count]
        self.rivals = {trial: lower for trial, lower in ranked if lower >= _RIVAL * ranked[0][1]}


# The size recursion in disjoint cells, for a graph that is too large to route as a whole.
#
# Stars from all terminals give far more than stars from a sample, but their work is quadratic. So a
# mesh is cut into the largest *cells* that there is time for, and their lower bounds add up.

_LEAST_SIZE = 250  # vertices in a cell
_FEWEST_CELLS = 16  # with time for larger ones, the graph is better routed as a whole
_FEWEST_CELL_TERMINALS = 4
_SHARE = 0.85  # of the time that is left. All cells must be done for their sum to be worth much.
_BATCH_SECONDS = 0.3  # at most, unless it is for one cell on each worker
_RATIO = 1.05  # of a range's two ends


def cell_rounds(component: Component, budget: Budget) -> Iterator[float]:
    """Raise the lower bound. After each batch, yield what this argument may reach in the end."""
    graph, pace = component.graph, _Pace(component.graph, budget)
    if not _LEAST_SIZE / 3 < pace.affordable_size() < graph.n / _FEWEST_CELLS:
        return
    random, total, weight = np.random.default_rng(budget.seed), 0, 0.0
    for region in regions(graph, random, budget):
        if not budget.seconds():
            return
        size = max(_LEAST_SIZE, pace.affordable_size())
        cells = _cells(region, max(1, round(region.n / size)), int(random.integers(2**31)), budget)
        budget.count((region.n + region.m) / rates.CUT_SIZE)
        step = budget.lanes * math.ceil(_BATCH_SECONDS / budget.lanes / pace.seconds(size))
        for first in range(0, len(cells), step):
            batch = cells[first : first + step]
            lowers, seconds = zip(*budget.map(partial(_solve, budget), batch), strict=True)
            budget.count(sum(seconds) / budget.lanes)
            pace.note(batch)
            total, weight = total + sum(lowers), weight + sum(x.weights.sum() for x in batch)
            component.prove(rounded_down(total), "size recursion")
            in_reach = min(1.0, pace.affordable_size() / _LEAST_SIZE)
            yield max(total, in_reach * graph.weights.sum() * total / max(1, weight))


class _Pace:
    """How fast the cells get done, with the other arguments' turns between them."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        self._budget, self._vertices_left, self._left = budget, graph.n, budget.seconds()
        # Work goes by the pairs of vertices in one cell. A guess stands for the first cell.
        self._pairs = float(_LEAST_SIZE**2)
        visits = self._pairs * sweep_visits(graph) / graph.n
        self._seconds = visits / (rates.ROUTING_VISITS * budget.lanes)

    def note(self, cells: list[Graph]) -> None:
        before, self._left = self._left, self._budget.seconds()
        self._vertices_left -= sum(cell.n for cell in cells)
        self._pairs += sum(cell.n**2 for cell in cells)
        self._seconds += before - self._left

    def seconds(self, size: float) -> float:
        """What a cell of this size adds to the time."""
        return size**2 * self._seconds / self._pairs

    def affordable_size(self) -> float:
        return _SHARE * self._budget.seconds() / (max(1, self._vertices_left) * self.seconds(1))


def _cells(region: Graph, count: int, seed: int, budget: Budget) -> list[Graph]:
    apart, order, cell = components_of_parts(region, cut(region, count, seed, budget))
    number = np.zeros(region.n, np.int32)
    return [induced(apart, x, number) for x in np.split(order, np.cumsum(np.bincount(cell))[:-1])]


def _solve(whole: Budget, cell: Graph) -> tuple[int, float]:
    """A lower bound on the cell's Λ, and the seconds of work that it counted."""
    (graph, unit), budget = in_units(cell), whole.for_one_thread()
    component, terminals = Component(graph), np.flatnonzero(graph.weights).astype(np.int32)
    if len(terminals) < _FEWEST_CELL_TERMINALS or not budget.seconds():
        return unit**2 * int((graph.weights**2).sum()), 0
    prove_closed_forms(component)
    level = prove_connectivity(component, budget)
    np.random.default_rng(budget.seed).shuffle(terminals)
    trial = Trial(graph, level, terminals, memory=0)  # room for the widest routing alone
    trial.routings[0].advance(math.inf, len(terminals), budget)
    return unit**2 * max(int(component.lower), trial.price(_RATIO, budget)), budget.counted
