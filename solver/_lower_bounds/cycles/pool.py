"""The cycles of one graph: finding more, tuning their shares, and having the result checked.

A *step* prices every cycle once and moves its claims. The *cover* is the number of cycles on an
average pair of vertices. All that is chosen here affects only how high the lower bound is.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._kernels.arrays import Graph, Ints, induced
from ..._proofs.cycles import AT_ONCE, Bundle, Witness, checked_bound
from ..._proofs.referee import WHOLE_SHARE
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..rounding import in_units
from . import claims, finding
from .price import HEAVIEST, LONGEST, ONE, new_tables
from .vectors import WIDTH

TABLE_BYTES = 5  # times n²: the distances, the totals of the claims, and the check's totals
_PAIR_BYTES, _CYCLE_BYTES = 10, 150  # for each pair of a cycle, and for each cycle that was seen
_SLICE = 0.005  # seconds for one call of a kernel
_GRACE = 0.1  # seconds: a turn is lost without its check, so that may end a little late
_RESCALING = 20  # steps, before the claims could overflow
# What the check takes: so many steps for its price, and so many passes over the pairs besides.
_CHECKING_STEPS, _CHECKING_PASSES = 3.5, 4


@dataclass(frozen=True)
class CycleTuning:
    """`bench/lower_bounds.py alone` and `unseen` measure these together."""

    # The longest cycle has so many vertices in a turn of one second, and grows as this power.
    longest: float = 46
    longest_growth: float = 0.18
    # Cycles are added while there is time for so many steps, and more for each unit of cover.
    least_steps: int = 9
    steps_per_cover: int = 7
    most_steps: int = 800  # a small graph gains nothing from more
    last_rate: float = 0.005  # the rate of a step falls from 1 to this
    # A vertex's length in the search for cycles, in hundredths of an edge. It gains the second for
    # each unit of *crowding*, which is the square of its number of cycles over the mean.
    least_length: int = 25
    crowded_length: int = 55
    most_crowding: int = 8
    # The lengths are renewed after so many tries, or after this share of the cycles so far.
    least_tries: int = 32
    renewal: float = 1 / 8
    least_new: float = 0.03  # if fewer of the tries give a new cycle, the graph has run out

    least_seconds: float = 0.15  # with less, the gain is not worth compiling the kernels for
    trial_share: float = 0.03  # of the budget, for the turn that shows what the argument can reach
    shortest_turn: float = 0.04  # seconds
    # The lower bound grows as a power of a turn's time. That power is the first of these at a cover
    # of 1. Fewer cycles leave more to gain, so it rises by the second each time the cover halves.
    growth: float = 0.065
    growth_per_halving: float = 0.038
    most_growth: float = 0.3  # it is also the power where finding the cycles takes most of a turn
    # The other arguments gain about this factor more than they promise, so this one promises less.
    modesty: float = 1.15

    # A graph is taken whole up to so many vertices, if its distances take at most this share of the
    # time. Otherwise it is cut into cells within these sizes, whose distances take the last share.
    most_vertices: int = 8000
    set_up_share: float = 0.25
    least_in_cell: int = 100
    most_in_cell: int = 5000
    cell_set_up_share: float = 0.08


TUNING = CycleTuning()


def set_up_seconds(graph: Graph) -> float:
    """How long one thread takes for the table of distances, at most."""
    return graph.n * (graph.n + 2 * graph.m) / rates.SWEPT_VISITS


def _step_seconds(count: int, length: int) -> float:
    """How long one thread takes for a step of so many cycles. Above 42 vertices, L⁴ takes over."""
    return count * length * (length + 1) / 2 * (1 + (length / 42) ** 2) / rates.PRICED_PAIRS


class Pool:
    """`improve` may be called again with more time. It keeps the cycles, and tunes afresh."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        self._graph = graph
        self._lighter, self._unit = in_units(graph)
        self._random = np.random.default_rng(budget.seed)
        self._vertices, self._starts = finding.cyclic_part(graph)
        self._core = core = induced(self._lighter, self._vertices, np.zeros(graph.n, np.int32))
        self._distance, self.set_up = _distances(core, budget), set_up_seconds(core)
        self._tuner = _Tuner(np.minimum(core.weights, HEAVIEST).astype(np.int32), self._random)
        self._cycles: dict[int, list[Ints]] = defaultdict(list)  # by length
        self._uses = np.zeros(core.n)  # the number of cycles through each vertex
        self._keys = np.r_[self._random.integers(2**63, size=core.n), 0]  # they add up to a hash
        self._seen: set[int] = set()
        self._pairs, self._seconds = 0, 0.0  # of all cycles, and of one step on one thread
        self._hard_to_find = False  # whether finding took most of the last turn, as it does at hubs

    @property
    def cover(self) -> float:
        return 2 * self._pairs / max(1, self._core.n) ** 2

    def growth(self) -> float:
        """The power of a turn's time as which the lower bound is likely to grow."""
        if self._hard_to_find or not self.cover:
            return TUNING.most_growth
        halvings = max(0, -math.log2(self.cover))
        return min(TUNING.most_growth, TUNING.growth + TUNING.growth_per_halving * halvings)

    def improve(self, budget: Budget, in_bytes: bool = False) -> tuple[int, Witness]:
        """Spend the budget, and return a checked lower bound on Λ with what shows it.

        A proof file needs the shares ``in_bytes``, which costs a little of the lower bound.
        """
        before = budget.seconds()
        if self._core.n:
            self._grow(budget)
        self._hard_to_find = budget.seconds() < before / 2
        on_cycle = np.zeros(self._graph.n, bool)
        on_cycle[self._vertices[self._uses > 0]] = True
        hosts = _hosts(self._graph, on_cycle)
        held = np.bincount(hosts + 1, self._lighter.weights, self._graph.n + 1)[1:]
        satellites = np.minimum(held[self._vertices], HEAVIEST).astype(np.int32)
        cycles = [np.concatenate(parts) for _, parts in sorted(self._cycles.items())]
        tuned = self._tuner.shares(cycles, satellites, budget)
        bundles = [Bundle(self._vertices[rows], shares) for rows, shares in tuned]
        witness = Witness(bundles, ONE, hosts if bundles else np.full_like(hosts, -1), self._unit)
        if in_bytes:
            witness = _in_bytes(witness)
        return checked_bound(self._graph, witness, budget.extended(_GRACE)), witness

    def _grow(self, budget: Budget) -> None:
        """Find cycles until the time that is left will just do to tune and check them."""
        core, random, threads = self._core, self._random, budget.racing_threads
        longest = TUNING.longest * (budget.seconds() * threads) ** TUNING.longest_growth
        longest = int(np.clip(longest, 8, LONGEST))
        room = budget.memory - TABLE_BYTES * self._graph.n**2
        seeds = random.integers(2**63, size=budget.cores).tolist()
        scratches = [finding.new_scratch(core, seed) for seed in seeds]
        tries = TUNING.least_tries  # for each core
        while _PAIR_BYTES * self._pairs + _CYCLE_BYTES * len(self._seen) < room:
            steps = TUNING.least_steps + TUNING.steps_per_cover * self.cover
            steps = steps / threads + _CHECKING_STEPS / budget.cores
            if steps * self._seconds * self._tuner.slowness >= budget.seconds():
                return
            starts = self._starts[np.sort(random.integers(core.n, size=(budget.cores, tries)))]
            found = np.full((budget.cores, tries, longest), -1, np.int32)
            # A vertex that is on many cycles is long, so that new ones go round it.
            crowding = np.minimum(TUNING.most_crowding, (self._uses / (self._uses.mean() + 1)) ** 2)
            lengths = (TUNING.least_length + TUNING.crowded_length * crowding).astype(np.int32)
            shared = zip(scratches, starts, found, strict=True)
            jobs = [(core, self._distance, lengths, *job) for job in shared]
            visits = sum(budget.map(lambda job: finding.find_cycles(*job), jobs))
            budget.count(seconds := visits / rates.PATH_VISITS / budget.cores)
            if self._add(found.reshape(-1, longest)) < TUNING.least_new * budget.cores * tries:
                return
            most = min(TUNING.renewal * len(self._seen) / budget.cores, tries * _SLICE / seconds)
            tries = max(TUNING.least_tries, int(most))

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
            self._seconds += _step_seconds(len(cycles), length)
        self._uses += np.bincount(found[new].ravel() + 1, minlength=self._core.n + 1)[1:]
        return int(new.sum())


def _in_bytes(witness: Witness) -> Witness:
    n = len(witness.hosts)
    carried = np.full(n * (n + 1) // 2, ONE // 2, np.int32)
    for cycles, shares in witness.bundles:
        claims.coarsen(cycles, shares, ONE, WHOLE_SHARE, carried)
    return witness._replace(whole=WHOLE_SHARE)


def _distances(graph: Graph, budget: Budget) -> finding.Distances:
    """The table of all distances. It is unfinished if the budget ends."""
    table = np.zeros((graph.n, graph.n), np.uint8)
    rows = max(1, int(graph.n * _SLICE / max(_SLICE, set_up_seconds(graph))))

    def fill(first: int) -> None:
        if not budget.expired():
            finding.fill_distances(graph, table, first, min(graph.n, first + rows))

    budget.map(fill, range(0, graph.n, rows))
    return table


def _hosts(graph: Graph, on_cycle: NDArray[np.bool_]) -> Ints:
    """A vertex on no cycle is a *satellite* of one neighbour that is on some. Others have −1."""
    tails, heads = np.repeat(np.arange(graph.n), np.diff(graph.indptr)), graph.indices
    edges = np.flatnonzero(~on_cycle[tails] & on_cycle[heads])
    edges = edges[np.argsort(np.diff(graph.indptr)[heads[edges]], kind="stable")]
    host = np.full(graph.n, -1, np.int32)
    host[tails[edges]] = heads[edges]  # the last one stays, which has the highest degree
    return host


class _Claimants(NamedTuple):
    """Cycles of one length, for one call of a kernel."""

    cycles: Ints
    claims: claims.Claims

    def seconds(self) -> float:
        """Of one step. A vector that is not full costs as much as one that is."""
        count, length = self.cycles.shape
        return _step_seconds(WIDTH * math.ceil(count / WIDTH), length)


class _Tuner:
    """It keeps its table of totals, and what it has learnt of the machine, from call to call."""

    def __init__(self, weights: Ints, random: np.random.Generator) -> None:
        self._weights, self._random = weights, random
        self._totals = np.zeros(len(weights) * (len(weights) + 1) // 2, np.float32)
        self.slowness = 1.0  # the time of a step over `_step_seconds`

    def shares(self, cycles: list[Ints], satellites: Ints, budget: Budget) -> list[Bundle]:
        """The cycles with their shares. Time is left for the check, or there are none.

        Each item of ``cycles`` has rows of one length.
        """
        groups = [group for rows in cycles for group in _first_claims(rows, budget)]
        if not groups or budget.expired():
            return []
        self._tune(groups, satellites, budget)
        budget = budget.extended(_GRACE)
        self._count(groups, budget)
        bundles = budget.map(lambda g: Bundle(g.cycles, self._divide(g, budget)), groups)
        return [] if budget.expired() else bundles

    def _tune(self, groups: list[_Claimants], satellites: Ints, budget: Budget) -> None:
        """Take steps at a rate that falls with the time. Threads race for the totals."""
        tables = [new_tables() for _ in range(budget.racing_threads)]
        step, start = sum(group.seconds() for group in groups), budget.seconds()
        self._count(groups, budget)
        passes, steps = _CHECKING_PASSES * (start - budget.seconds()), 0
        pricing = _CHECKING_STEPS * step / budget.cores

        def work(waiting: Iterator[_Claimants], kept: float, thread: int) -> None:
            for group in waiting:
                if (left := budget.seconds()) <= kept:
                    return
                ahead = min((left - kept) / (start - kept), 1 - steps / TUNING.most_steps)
                rate = max(TUNING.last_rate, ahead)
                claims.tune(tables[thread], *group, self._totals, self._weights, satellites, rate)
                budget.count(group.seconds())

        while budget.seconds() > (kept := passes + pricing * self.slowness):
            if steps and steps % _RESCALING == 0:
                budget.map(lambda g: np.maximum(self._divide(g, budget), 1, out=g.claims), groups)
                self._count(groups, budget)
            waiting = iter([groups[i] for i in self._random.permutation(len(groups))])
            budget.map(partial(work, waiting, kept), range(len(tables)))
            steps += 1
            if budget.seconds() <= kept or steps == TUNING.most_steps:
                return
            self.slowness = (start - budget.seconds()) * len(tables) / steps / step

    def _count(self, groups: list[_Claimants], budget: Budget) -> None:
        self._totals.fill(0)
        for group in groups:
            if not budget.expired():
                claims.add_claims(*group, self._totals)

    def _divide(self, group: _Claimants, budget: Budget) -> Ints:
        shares = np.zeros(group.claims.shape, np.int32)
        if not budget.expired():
            claims.divide(*group, self._totals, shares)
        return shares


def _first_claims(cycles: Ints, budget: Budget) -> Iterator[_Claimants]:
    """A short cycle starts with larger claims, as it has fewer pairs to live on."""
    length = cycles.shape[1]
    cycles = cycles[np.argsort(cycles[:, 0], kind="stable")]  # neighbours share the cache
    size = AT_ONCE * math.ceil(_SLICE / _step_seconds(AT_ONCE, length))
    for first in range(0, len(cycles), size):
        if budget.expired():
            return
        some = cycles[first : first + size]
        shape = len(some), length * (length + 1) // 2
        yield _Claimants(some, np.full(shape, 1 / length, np.float32))
