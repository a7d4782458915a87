"""Packing: Λ is at least the sum of Λ over disjoint pieces, which the search solves or bounds."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from forest_complexity.heuristics.cuts import parts

from .._exact import tiny
from .._exact.search.prover import QUICK_VERTICES, bound_piece
from .._kernels.arrays import (
    Floats,
    Graph,
    Ints,
    components,
    contracted,
    from_edges,
    group,
    induced,
    nearest_seed,
    renumbered,
)
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.component import EXACT, SLACK, Component
from .closed_forms import prove_closed_forms

# Dividing a large graph into *regions*, so that it can be cut into cells a little at a time.

_MEAN_REGION = 40_000  # vertices and edges


def regions(graph: Graph, random: np.random.Generator, budget: Budget) -> Iterator[Graph]:
    count = min(graph.n, 1 + (graph.n + graph.m) // _MEAN_REGION)
    region = nearest_seed(graph, random.choice(graph.n, count, replace=False).astype(np.int32))
    number = np.zeros(graph.n, np.int32)
    for vertices in affordable_regions(graph, region, budget):
        yield induced(graph, vertices, number)


def affordable_regions(graph: Graph, region: Ints, budget: Budget) -> list[Ints]:
    """The vertices of each region, unless a hub has made it too large to cut in the time."""
    starts, order = group(region, int(region.max()) + 1)
    sizes = np.bincount(region, 1 + np.diff(graph.indptr) / 2)
    largest = max(_MEAN_REGION, budget.seconds() * rates.CUT_SIZE)
    return [order[starts[r] : starts[r + 1]] for r in np.flatnonzero(sizes <= largest)]


# Cutting a region into pieces, and finding what each is worth to the packing.

SET_UP_STEPS = 1500  # what a piece or a region costs, in steps of the search
_BASE_STEPS = 100  # a piece takes about so many, times an exponential in its size
_CRUMB = 0.4  # of a part's size
_LEAST_SIZE = 10  # vertices
# The least and most in one round. A piece that the search only bounds can still gain by growing.
_SIZE_GROWTH = 1.12, 2.2


class Pieces(NamedTuple):
    """Disjoint connected pieces, with an entry for each vertex."""

    first: Ints  # the vertex that stands for its piece
    lower: Floats  # a lower bound on the piece's Λ at that vertex, and 0 at the others
    size: Floats  # the size that the piece asks for, at the next round's steps


class Steps(NamedTuple):
    """What one piece may take, in this round and in the next."""

    now: float
    later: float


def cut(region: Graph, count: int, seed: int, budget: Budget) -> Ints:
    """Each vertex's part. A crumb that lies apart from its own part joins a neighbour."""
    part, size = parts(region, count, seed, budget), region.n / count
    piece = components_of_parts(region, part)[2]
    is_crumb = np.bincount(piece)[piece] < _CRUMB * size
    tails, heads = np.repeat(np.arange(region.n), np.diff(region.indptr)), region.indices
    joins, host = is_crumb[tails] & ~is_crumb[heads], np.full(region.n, -1, np.int32)
    np.maximum.at(host, piece[tails[joins]], part[heads[joins]])
    joined = np.where(host[piece] < 0, part, host[piece])
    # A hub would gather so many that the search could not take its piece.
    fits = np.bincount(joined)[joined] <= min(QUICK_VERTICES, (1 + _CRUMB) * size)
    return np.where(fits, joined, part)


def components_of_parts(graph: Graph, part: Ints) -> tuple[Graph, Ints, Ints]:
    """The graph less the edges between parts, its vertices by component, and their components."""
    tails, heads = graph.edges()
    inside = part[tails] == part[heads]
    apart = from_edges(tails[inside], heads[inside], graph.weights)
    starts, order = components(apart)
    piece = np.zeros(graph.n, np.int32)
    piece[order] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return apart, order, piece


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
    size = np.bincount(part)[part] * np.where(taken < steps.now, growth, 0).clip(*_SIZE_GROWTH)
    size = np.clip(size, _LEAST_SIZE, QUICK_VERTICES)
    return Pieces(first[piece], at_first, size), work.sum() + SET_UP_STEPS * len(large)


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
    share = replace(budget, memory=budget.memory // (budget.workers if budget.timed else 1))
    return bound_piece(piece, component.lower, steps, share)


# Packing: Λ is at least the sum of Λ over disjoint pieces, which the search solves or bounds.
#
# Each round gathers neighbouring pieces into *regions*, cuts every region afresh, and keeps the new
# pieces where they are worth more than the old. A piece that took little work asks for larger ones.

_FIRST_REGION = 10_000  # vertices and edges
_FIRST_SIZE = 20  # vertices in a piece
_REGION_PIECES = 8
_JITTER = 0.15  # how far a region's pieces may be from the size asked for, in its logarithm
# Steps of the search. Those that a piece may take grow until a round could take this share
# of the budget, though most pieces need far fewer. Few rounds of large pieces gain the most.
_FIRST_STEPS, _STEPS_GROWTH, _ROUND_SHARE = 10_000.0, 6, 1.6
_BATCH_SECONDS = 0.3  # at most, unless it is for one region


def rounds(component: Component, budget: Budget) -> Iterator[float]:
    """Raise the lower bound. After each batch, yield what this argument may soon reach."""
    graph = component.graph
    random = np.random.default_rng(budget.seed)
    speed = rates.SEARCH_STEPS * budget.lanes
    round_seconds, steps = _ROUND_SHARE * budget.seconds(), Steps(0, _FIRST_STEPS)
    all_work, all_seconds = speed * _BATCH_SECONDS, _BATCH_SECONDS  # the speed so far, from a guess
    pieces = _first_pieces(graph, random)
    while (regions := _regions(graph, pieces, random, budget)) and (left := budget.seconds()):
        wanted, now = (1 / pieces.size).sum(), steps.later
        round_steps = round_seconds * all_work / all_seconds
        steps = Steps(now, max(now, min(_STEPS_GROWTH * now, round_steps / wanted)))
        seconds = wanted * (now + SET_UP_STEPS) / speed
        batches = min(len(regions), math.ceil(seconds / min(_BATCH_SECONDS, left / 4)))
        for batch in range(batches):
            before, left = pieces.lower.sum(), budget.seconds()
            if not left:
                return
            work = _repack(graph, pieces, regions[batch::batches], steps, random, budget)
            budget.count(work / speed)
            all_work, all_seconds = all_work + work, all_seconds + left - budget.seconds()
            total = float(pieces.lower.sum())
            if component.pieces is None or total > component.pieces[1].sum():
                component.pieces = pieces.first.copy(), pieces.lower.copy()
            component.prove(total if total < EXACT else total * (1 - SLACK), "packing")
            # It may gain as much in each batch of this round and the next, if there is time.
            affordable = budget.seconds() / max(left - budget.seconds(), 1e-6)
            yield total + (total - before) * min(2 * batches - batch - 1, affordable)


def _first_pieces(graph: Graph, random: np.random.Generator) -> Pieces:
    """Large cells, each worth what any connected graph of its weight is."""
    count = 1 + min((graph.n + graph.m) // _FIRST_REGION, graph.n // QUICK_VERTICES)
    seeds = random.choice(graph.n, count, replace=False).astype(np.int32)
    cell, least, lower = nearest_seed(graph, seeds), graph.weights.min(), np.zeros(graph.n)
    lower[seeds] = least * (4 * np.bincount(cell, graph.weights) - 3 * least)
    lower[seeds] = np.minimum(lower[seeds], np.bincount(cell, graph.weights) ** 2)
    return Pieces(seeds[cell], lower, np.full(graph.n, float(_FIRST_SIZE)))


def _regions(
    graph: Graph, pieces: Pieces, random: np.random.Generator, budget: Budget
) -> list[Ints]:
    """Unions of a few neighbouring pieces each, as lists of vertices."""
    region = renumbered(pieces.first)
    count = math.ceil((1 / pieces.size).sum() / _REGION_PIECES * random.uniform(0.5, 1.2))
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
        wanted = (1 / pieces.size[region]).sum() * math.exp(random.uniform(-_JITTER, _JITTER))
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
    return work + cutting + SET_UP_STEPS * len(regions)
