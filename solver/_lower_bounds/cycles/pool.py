"""The cycles of one graph: finding more, choosing their shares, and having the result checked."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._kernels.arrays import Graph, Ints, group, induced
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from ..packing import cut, regions
from ..rounding import in_units, rounded_down
from . import finding, tuning
from .check import checked_bound, hosts, satellite_weights
from .lanes import LANES
from .price import HEAVIEST, LONGEST, new_tables

# Choosing the shares of given cycles, in the time that there is.

CHECKING_STEPS = 1.3  # the time that is kept for pricing the cycles once more, in the check
_CHECKING_COUNTS = 4  # and for its other passes over the pairs
_GRACE = 0.1  # seconds
_TUNING_SLICE = 0.004  # seconds for one call of a kernel
_FIRST_RATE, _LAST_RATE = 1.0, 0.005
_MOST_STEPS = 800  # a small graph gains nothing from more, and leaves its time to other arguments
_RESCALING = 20  # steps, before the claims could overflow


class _Bundle(NamedTuple):
    """Cycles of one length, for one call of a kernel."""

    cycles: Ints
    claims: tuning.Claims

    def seconds(self) -> float:
        """Of one step. Idle lanes cost as much as the others."""
        count, length = self.cycles.shape
        return step_seconds(LANES * math.ceil(count / LANES), length)


def step_seconds(count: int, length: int) -> float:
    """How long one thread takes to price and tune so many cycles once."""
    return count * length * (length + 1) / 2 * (1 + (length / 42) ** 2) / rates.PRICED_PAIRS


def tuning_threads(budget: Budget) -> int:
    """Threads race for the totals, so an answer that must repeat has only one."""
    return budget.workers if budget.timed else 1


def with_grace(budget: Budget) -> Budget:
    """The budget for the check. A turn is lost without it, so it may end a little late."""
    return replace(budget, deadline=budget.deadline + _GRACE)


class Tuner:
    """It keeps its table of totals, and what it has learnt of the machine, from call to call."""

    def __init__(self, weights: Ints, random: np.random.Generator) -> None:
        self._weights, self._random = weights, random
        self._totals = np.zeros(len(weights) * (len(weights) + 1) // 2, np.float32)
        self.slowness = 1.0  # the time of a step over `step_seconds`

    def shares(
        self, cycles: list[Ints], satellites: Ints, budget: Budget
    ) -> list[tuple[Ints, Ints]]:
        """The cycles in bundles, with their shares. Time is left for the check, or there are none.

        Each item of ``cycles`` has rows of one length.
        """
        bundles = [bundle for rows in cycles for bundle in _bundles(rows, budget)]
        if not bundles or budget.expired():
            return []
        self._tune(bundles, satellites, budget)
        budget = with_grace(budget)
        self._count(bundles, budget)
        shares = budget.map(lambda bundle: self._divide(bundle, budget), bundles)
        return (
            [] if budget.expired() else list(zip((b.cycles for b in bundles), shares, strict=True))
        )

    def _tune(self, bundles: list[_Bundle], satellites: Ints, budget: Budget) -> None:
        """Take steps at a rate that falls with the time."""
        tables = [new_tables() for _ in range(tuning_threads(budget))]
        step = sum(bundle.seconds() for bundle in bundles) / len(tables)
        start = budget.seconds()
        self._count(bundles, budget)
        passes, steps = _CHECKING_COUNTS * (start - budget.seconds()), 0

        def work(waiting: Iterator[_Bundle], kept: float, thread: int) -> None:
            for bundle in waiting:
                if (left := budget.seconds()) <= kept:
                    return
                ahead = min((left - kept) / (start - kept), 1 - steps / _MOST_STEPS)
                rate = max(_LAST_RATE, _FIRST_RATE * ahead)
                tuning.tune(tables[thread], *bundle, self._totals, self._weights, satellites, rate)
                budget.count(bundle.seconds())

        while budget.seconds() > (kept := passes + CHECKING_STEPS * step * self.slowness):
            if steps and steps % _RESCALING == 0:
                budget.map(lambda b: np.maximum(self._divide(b, budget), 1, out=b.claims), bundles)
                self._count(bundles, budget)
            waiting = iter([bundles[i] for i in self._random.permutation(len(bundles))])
            budget.map(partial(work, waiting, kept), range(len(tables)))
            steps += 1
            if budget.seconds() <= kept or steps == _MOST_STEPS:
                return
            self.slowness = (start - budget.seconds()) / steps / step

    def _count(self, bundles: list[_Bundle], budget: Budget) -> None:
        self._totals.fill(0)
        for bundle in bundles:
            if not budget.expired():
                tuning.add_claims(*bundle, self._totals)

    def _divide(self, bundle: _Bundle, budget: Budget) -> Ints:
        shares = np.zeros(bundle.claims.shape, np.int32)
        if not budget.expired():
            tuning.divide(*bundle, self._totals, shares)
        return shares


def _bundles(cycles: Ints, budget: Budget) -> Iterator[_Bundle]:
    """A short cycle starts with larger claims, as it has fewer pairs to live on."""
    length = cycles.shape[1]
    cycles = cycles[np.argsort(cycles[:, 0], kind="stable")]  # neighbours share the cache
    size = LANES * math.ceil(_TUNING_SLICE / step_seconds(LANES, length))
    for first in range(0, len(cycles), size):
        if budget.expired():
            return
        some = cycles[first : first + size]
        yield _Bundle(
            some, np.full((len(some), length * (length + 1) // 2), 1 / length, np.float32)
        )


# The cycles of one graph: finding more, tuning their shares, and having the result checked.

TABLE_BYTES = 5  # times n²: the distances, the totals of the claims, and the checker's totals
_PAIR_BYTES, _CYCLE_BYTES = 10, 150  # for each pair of a cycle, and for each cycle that was seen
_SLICE = 0.02  # seconds for one call of a kernel
_LONGEST_IN_A_SECOND, _LONGEST_POWER = 46, 0.18  # longer cycles pay as the time grows
_LEAST_STEPS, _STEPS_PER_COVER = 9, 7  # to plan for: shares need more as the cover grows
_LEAST_TRIES, _RENEWAL = 32, 8  # the tolls are renewed when the cycles have grown by an eighth
_LEAST_NEW = 0.03  # of the tries: with fewer new cycles, the graph has run out of them
# A vertex's length, in hundredths of an edge, grows with the square of its cycles over the mean.
_LEAST_TOLL, _CROWDED_TOLL, _MOST_CROWDING = 25, 55, 8


def set_up_seconds(graph: Graph) -> float:
    """How long one thread takes for the table of distances, at most."""
    return graph.n * (graph.n + 2 * graph.m) / rates.SWEPT_VISITS


class Pool:
    """`improve` may be called again with more time. It keeps the cycles, and tunes afresh."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        graph, self._unit = in_units(graph)
        self._graph = graph._replace(weights=np.minimum(graph.weights, HEAVIEST))
        self._random = np.random.default_rng(budget.seed)
        self._vertices, self._starts = finding.cyclic_part(graph)
        self._core = core = induced(graph, self._vertices, np.zeros(graph.n, np.int32))
        self._distance = _distances(core, budget)
        self._tuner = Tuner(self._graph.weights[self._vertices].astype(np.int32), self._random)
        self._cycles: dict[int, list[Ints]] = defaultdict(list)  # by length
        self._uses = np.zeros(core.n)
        self._keys = np.r_[self._random.integers(2**63, size=core.n), 0]  # they add up to a hash
        self._seen: set[int] = set()
        self._pairs, self._seconds = 0, 0.0  # of all cycles, and of one step on one thread
        self.hard_to_find = False  # whether finding took most of the last call, as it does at hubs

    @property
    def cover(self) -> float:
        """The number of cycles on a mean pair of vertices."""
        return 2 * self._pairs / max(1, self._core.n) ** 2

    def improve(self, budget: Budget) -> int:
        """Spend the budget, and return a lower bound on Λ."""
        before = budget.seconds()
        if self._core.n:
            self._grow(budget)
        self.hard_to_find = budget.seconds() < before / 2
        on_cycle = np.zeros(self._graph.n, bool)
        on_cycle[self._vertices[self._uses > 0]] = True
        satellites = satellite_weights(self._graph, hosts(self._graph, on_cycle))[self._vertices]
        cycles = [np.concatenate(parts) for _, parts in sorted(self._cycles.items())]
        tuned = self._tuner.shares(cycles, satellites, budget)
        witness = [(self._vertices[rows], shares) for rows, shares in tuned]
        return self._unit**2 * checked_bound(self._graph, witness, with_grace(budget))

    def _grow(self, budget: Budget) -> None:
        """Find cycles until the time that is left will just do to tune them."""
        core, random, threads = self._core, self._random, tuning_threads(budget)
        longest = _LONGEST_IN_A_SECOND * (budget.seconds() * threads) ** _LONGEST_POWER
        longest = int(np.clip(longest, 8, LONGEST))
        room = budget.memory - TABLE_BYTES * self._graph.n**2
        searches = [
            finding.new_search(core, int(random.integers(2**63))) for _ in range(budget.lanes)
        ]
        tries = _LEAST_TRIES  # for each thread
        while _PAIR_BYTES * self._pairs + _CYCLE_BYTES * len(self._seen) < room:
            steps = _LEAST_STEPS + _STEPS_PER_COVER * self.cover
            wanted = (steps + CHECKING_STEPS) * self._seconds * self._tuner.slowness / threads
            if wanted >= budget.seconds():
                return
            starts = self._starts[np.sort(random.integers(core.n, size=(len(searches), tries)))]
            found = np.full((len(searches), tries, longest), -1, np.int32)
            # A vertex that is on many cycles is long, so that new ones go round it.
            crowding = np.minimum(_MOST_CROWDING, (self._uses / (self._uses.mean() + 1)) ** 2)
            toll = (_LEAST_TOLL + _CROWDED_TOLL * crowding).astype(np.int32)
            jobs = [
                (core, self._distance, toll, *job)
                for job in zip(searches, starts, found, strict=True)
            ]
            visits = sum(budget.map(lambda job: finding.find_cycles(*job), jobs))
            budget.count(seconds := visits / rates.PATH_VISITS / len(searches))
            if self._add(found.reshape(-1, longest)) < _LEAST_NEW * len(searches) * tries:
                return
            most = min(len(self._seen) / _RENEWAL / len(searches), tries * _SLICE / seconds)
            tries = max(_LEAST_TRIES, int(most))

    def _add(self, found: Ints) -> int:
        """Keep the cycles that are new, and count them. A triangle adds nothing to its edges."""
        lengths, new = (found >= 0).sum(axis=1), np.zeros(len(found), bool)
        for row, key in enumerate(self._keys[found].sum(axis=1).tolist()):
            new[row] = key not in self._seen
            self._seen.add(key)
        new &= lengths > 3
        for length in set(lengths[new].tolist()):
            cycles = found[new & (lengths == length), :length]
            self._cycles[length].append(cycles)
            self._pairs += len(cycles) * length * (length + 1) // 2
            self._seconds += step_seconds(len(cycles), length)
        self._uses += np.bincount(found[new].ravel() + 1, minlength=self._core.n + 1)[1:]
        return int(new.sum())


def _distances(graph: Graph, budget: Budget) -> finding.Distances:
    """The table of all distances. It is unfinished if the budget ends."""
    table = np.zeros((graph.n, graph.n), np.uint8)
    rows = max(1, int(graph.n * _SLICE / max(_SLICE, set_up_seconds(graph))))

    def fill(first: int) -> None:
        if not budget.expired():
            finding.fill_distances(graph, table, first, min(graph.n, first + rows))

    budget.map(fill, range(0, graph.n, rows))
    budget.count(set_up_seconds(graph) / budget.lanes)
    return table


# The cycle argument's turns: on the whole graph, or on cells if its tables would be too large.
#
# A turn is worth nothing until its end, when its shares are checked. So short turns come first.
# They show what the argument can reach, and leave a lower bound in case the run is stopped.

_LEAST_SECONDS = 0.15  # with less, the gain is not worth compiling the kernels for
_GROWTH = 9  # from the length of one turn to the next
_FIRST_TURN = 0.04  # seconds, at least
# The lower bound grows as a power of the time: about the first of these over the root of the cover,
# and at most the second. It is the third while cycles are hard to find.
_POWER, _MOST_POWER, _FINDING_POWER = 0.11, 0.15, 0.27
_MOST_VERTICES, _MOST_IN_CELL, _LEAST_IN_CELL = 8000, 5000, 100
_SET_UP_SHARE, _CELL_SET_UP_SHARE = 0.25, 0.08  # of the time, at most
_SAMPLE_SHARE = 0.03  # of the time, for the first cells, which show what all would give


class Prospect(NamedTuple):
    """The lower bound that a turn of so many seconds gives, and how it grows with the time."""

    lower: float
    seconds: float
    power: float

    def given(self, seconds: float) -> float:
        return float(max(1, self.lower * (seconds / self.seconds) ** self.power))


def rounds(component: Component, budget: Budget) -> Iterator[Prospect]:
    """Raise the lower bound. After each turn, yield what another may give."""
    graph = component.graph
    if budget.seconds() < _LEAST_SECONDS or graph.m <= graph.n:
        return
    fits = graph.n <= min(_MOST_VERTICES, _vertices_in(budget.memory))
    if fits and set_up_seconds(graph) <= _SET_UP_SHARE * budget.seconds() * budget.lanes:
        yield from _whole(component, budget)
    else:
        yield from _in_cells(component, budget)


def _vertices_in(memory: int) -> float:
    """The most for which the tables take half of this memory."""
    return math.sqrt(memory / 2 / TABLE_BYTES)


def _whole(component: Component, budget: Budget) -> Iterator[Prospect]:
    pool = Pool(component.graph, budget)
    first = max(_FIRST_TURN, set_up_seconds(component.graph) / budget.lanes / 2)
    for later in range(int(math.log(max(1, budget.seconds() / first), _GROWTH)), -1, -1):
        if budget.expired():
            return
        part = budget.share(_GROWTH**-later)
        seconds = part.seconds()
        lower = pool.improve(part)
        budget.count(seconds)
        component.prove(rounded_down(lower), "cycles")
        power = min(_MOST_POWER, _POWER / math.sqrt(max(pool.cover, 0.01)))
        power = _FINDING_POWER if pool.hard_to_find else power
        if later <= 1 or (lower and not pool.hard_to_find):  # otherwise it says too little
            yield Prospect(lower, max(seconds, first), power)


def _in_cells(component: Component, budget: Budget) -> Iterator[Prospect]:
    """The lower bounds of disjoint cells add up. Each worker takes a cell of its own."""
    graph = component.graph
    seconds = budget.seconds() * budget.lanes
    # A cell's set-up goes by the square of its size, and its time by the size.
    size = graph.n * _CELL_SET_UP_SHARE * seconds / set_up_seconds(graph)
    size = min(size, _MOST_IN_CELL, _vertices_in(budget.memory // budget.lanes))
    if size < _LEAST_IN_CELL:
        return
    total, left, cells = 0, graph.n, _cells(graph, size, budget)
    while budget.seconds() and (batch := list(itertools.islice(cells, budget.lanes))):
        share = sum(cell.n for cell in batch) / left
        if left == graph.n:
            brief, seconds = min(_SAMPLE_SHARE, share), max(budget.seconds(), _FIRST_TURN)
            scale = graph.weights.sum() / max(1, sum(cell.weights.sum() for cell in batch))
            lower = _side_by_side(batch, budget, brief)
            yield Prospect(lower * scale, seconds * brief / share, _POWER)
        total += _side_by_side(batch, budget, share)
        left -= sum(cell.n for cell in batch)
        component.prove(rounded_down(total), "cycles")


def _cells(graph: Graph, size: float, budget: Budget) -> Iterator[Graph]:
    """Cells of at most about so many vertices. They need not be connected."""
    random = np.random.default_rng(budget.seed)
    for region in regions(graph, random, budget):
        if not budget.seconds():
            return
        count, number = math.ceil(region.n / size), np.zeros(region.n, np.int32)
        starts, order = group(cut(region, count, int(random.integers(2**31)), budget), count)
        if budget.expired():  # the cells may be far too large
            return
        budget.count((region.n + region.m) / rates.CUT_SIZE)
        yield from (induced(region, x, number) for x in np.split(order, starts[1:-1]) if len(x))


def _side_by_side(cells: list[Graph], budget: Budget, share: float) -> int:
    """The sum of the cells' lower bounds, in this share of the budget."""
    part = budget.share(share)
    workers, memory = max(1, budget.workers // len(cells)), budget.memory // len(cells)

    def solve(cell: Graph) -> int:
        own = replace(part.for_one_thread(), workers=workers, memory=memory)
        return Pool(cell, own).improve(own)

    budget.count(part.seconds())
    return sum(budget.map(solve, cells))
