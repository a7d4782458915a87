"""Packing: Λ is at least the sum of Λ over disjoint *pieces*, which the search solves or bounds.

Each round gathers neighbouring pieces into regions, cuts every region afresh, and keeps the new
pieces where they are worth more than the old. A piece that took little work asks for larger ones.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .._exact import tiny
from .._exact.search.prover import QUICK_VERTICES, bound_piece
from .._kernels.arrays import Floats, Graph, Ints, contracted, induced, nearest_seed, renumbered
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.component import EXACT, SLACK, Component
from .cells import affordable_regions, components_of_parts, cut
from .closed_forms import prove_closed_forms

_SET_UP_STEPS = 1500  # what a piece or a region costs, in steps of the search
_BASE_STEPS = 100  # a piece takes about so many, times an exponential in its size
_BATCH_SECONDS = 0.3  # at most, unless it is for one region


@dataclass(frozen=True)
class PackingTuning:
    """`bench/lower_bounds.py alone` and `medium` measure these together."""

    first_region: int = 2000  # vertices and edges
    region_pieces: int = 8  # in a region of a later round, on average
    first_size: int = 20  # vertices in a piece
    least_size: int = 10
    # The least and most in a round. A piece that the search only bounds can still gain by growing.
    size_growth: tuple[float, float] = 1.12, 2.2
    jitter: float = 0.15  # how far a region's pieces may be from the size asked for, in its log
    # The steps of the search that a piece may take grow by this factor in each round, until a round
    # could take this share of the budget. It is above 1 because most pieces need far fewer.
    first_steps: float = 10_000
    steps_growth: float = 6
    round_share: float = 1.6
    hope: float = 1.2  # later rounds add about this factor to the first, so it promises that
    batch_share: float = 0.025  # of the time that is left, at most, between two promises


TUNING = PackingTuning()


class Pieces(NamedTuple):
    """Disjoint connected pieces, with an entry for each vertex."""

    first: Ints  # the vertex that stands for its piece
    lower: Floats  # a lower bound on the piece's Λ at that vertex, and 0 at the others
    size: Floats  # the size that the piece asks for, at the next round's steps


class Steps(NamedTuple):
    """What one piece may take, in this round and in the next."""

    now: float
    later: float


def rounds(
    component: Component, budget: Budget, keep: Callable[[Pieces], None] = lambda pieces: None
) -> Iterator[float]:
    """Raise the lower bound, and yield what the round promises. ``keep`` gets the pieces."""
    graph, random = component.graph, np.random.default_rng(budget.seed)
    speed = rates.SEARCH_STEPS * budget.cores
    round_steps = TUNING.round_share * budget.seconds() * speed
    pieces, steps = _first_pieces(graph, random), Steps(0, TUNING.first_steps)
    while (regions := _regions(graph, pieces, random, budget)) and (left := budget.seconds()):
        wanted, now = (1 / pieces.size).sum(), steps.later
        steps = Steps(now, max(now, min(TUNING.steps_growth * now, round_steps / wanted)))
        seconds = wanted * (now + _SET_UP_STEPS) / speed
        batches = math.ceil(seconds / min(_BATCH_SECONDS, TUNING.batch_share * left))
        batches, before, done = min(batches, len(regions)), pieces.lower.sum(), 0
        for batch in range(batches):
            if not budget.seconds():
                return
            work = _repack(graph, pieces, regions[batch::batches], steps, random, budget)
            budget.count(work / speed)
            keep(pieces)
            total = float(pieces.lower.sum())
            component.prove(total if total < EXACT else total * (1 - SLACK), "packing")
            done += sum(map(len, regions[batch::batches]))
            yield TUNING.hope * (before + (total - before) * sum(map(len, regions)) / done)


def _first_pieces(graph: Graph, random: np.random.Generator) -> Pieces:
    """Large cells, each worth what any connected graph of its weight is."""
    count = 1 + min((graph.n + graph.m) // TUNING.first_region, graph.n // QUICK_VERTICES)
    seeds = random.choice(graph.n, count, replace=False).astype(np.int32)
    cell, least, lower = nearest_seed(graph, seeds), graph.weights.min(), np.zeros(graph.n)
    lower[seeds] = least * (4 * np.bincount(cell, graph.weights) - 3 * least)
    lower[seeds] = np.minimum(lower[seeds], np.bincount(cell, graph.weights) ** 2)
    return Pieces(seeds[cell], lower, np.full(graph.n, float(TUNING.first_size)))


def _regions(
    graph: Graph, pieces: Pieces, random: np.random.Generator, budget: Budget
) -> list[Ints]:
    """Unions of a few neighbouring pieces each, as lists of vertices."""
    region = renumbered(pieces.first)
    count = math.ceil((1 / pieces.size).sum() / TUNING.region_pieces * random.uniform(0.5, 1.2))
    if count <= region.max():
        seeds = random.choice(region.max() + 1, count, replace=False).astype(np.int32)
        region = nearest_seed(contracted(graph, region), seeds)[region]
    return affordable_regions(graph, region, budget)


def _repack(
    graph: Graph,
    pieces: Pieces,
    regions: list[Ints],
    steps: Steps,
    random: np.random.Generator,
    budget: Budget,
) -> float:
    """Cut these regions afresh, and keep what gains. Return the work, in steps of the search."""
    vertices, number = np.concatenate(regions), np.zeros(graph.n, np.int32)
    jobs = []
    for region in regions:
        wanted = (1 / pieces.size[region]).sum() * math.exp(
            random.uniform(-TUNING.jitter, TUNING.jitter)
        )
        fewest = max(math.ceil(len(region) / QUICK_VERTICES), 2 if len(region) == graph.n else 1)
        seed = int(random.integers(2**31))
        jobs.append((induced(graph, region, number), max(fewest, round(wanted)), seed))
    labels = budget.map(lambda job: cut(*job, budget), jobs)
    starts = np.cumsum([0, *map(len, regions)])[:-1]
    part = np.concatenate([label + start for label, start in zip(labels, starts, strict=True)])
    found, work = solve_parts(induced(graph, vertices, number), part, steps, budget)
    for region, start in zip(regions, starts, strict=True):
        its = slice(start, start + len(region))
        if found.lower[its].sum() >= pieces.lower[region].sum():
            pieces.first[region] = vertices[found.first[its]]
            pieces.lower[region], pieces.size[region] = found.lower[its], found.size[its]
    cutting = len(vertices) * rates.SEARCH_STEPS / rates.CUT_SIZE
    return work + cutting + _SET_UP_STEPS * len(regions)


def solve_parts(graph: Graph, part: Ints, steps: Steps, budget: Budget) -> tuple[Pieces, float]:
    """The components of the parts as pieces, and the work that they took."""
    apart, order, piece = components_of_parts(graph, part)
    number, sizes = np.zeros(graph.n, np.int32), np.bincount(piece)
    starts = np.r_[0, np.cumsum(sizes)].astype(np.int32)
    lower, work = np.add.reduceat(graph.weights[order], starts[:-1]) ** 2, np.zeros(len(sizes))
    small = np.flatnonzero((sizes > 2) & (sizes <= tiny.MOST_VERTICES)).astype(np.int32)
    tiny.solve_tiny(induced(apart, order, number), starts, small, number.copy(), lower)
    large = np.flatnonzero(sizes > tiny.MOST_VERTICES)
    graphs = [induced(apart, order[starts[i] : starts[i + 1]], number) for i in large]
    solved = budget.map(partial(_solve, steps=steps.now, budget=budget), graphs)
    lower[large], work[large] = np.reshape(solved, (-1, 2)).T
    first, at_first = order[starts[:-1]], np.zeros(graph.n)
    at_first[first] = lower
    # Work is about exponential in the size, so the size can grow with the logarithm of the steps.
    taken = np.bincount(part[first], work)[part]
    growth = math.log(steps.later / _BASE_STEPS) / np.log(np.maximum(2, taken / _BASE_STEPS))
    growth[taken >= steps.now] = 0
    size = np.bincount(part)[part] * growth.clip(*TUNING.size_growth)
    size = np.clip(size, TUNING.least_size, QUICK_VERTICES)
    return Pieces(first[piece], at_first, size), work.sum() + _SET_UP_STEPS * len(large)


def _solve(piece: Graph, steps: float, budget: Budget) -> tuple[float, float]:
    """A lower bound on the piece's Λ, and the steps that it took."""
    component, weights = Component(piece), piece.weights
    ends = np.repeat(weights, np.diff(piece.indptr)) * weights[piece.indices]
    edges = float((weights**2).sum() + ends.sum())
    component.prove(edges if edges < EXACT else edges * (1 - SLACK), "edges")
    if not budget.expired():
        prove_closed_forms(component)
    is_tree = piece.m < piece.n and weights.min() == weights.max()
    if is_tree or budget.expired() or piece.n > QUICK_VERTICES:
        return component.lower, 0
    return bound_piece(piece, component.lower, steps, budget.for_one_thread())
