"""Packing: Λ is at least the sum of Λ over disjoint pieces, which the search solves or bounds.

Each round gathers neighbouring pieces into *regions*, cuts every region afresh, and keeps the new
pieces where they are worth more than the old. A piece that took little work asks for larger ones.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import (
    Floats,
    Graph,
    Ints,
    components,
    from_edges,
    group,
    induced,
    renumbered,
)
from forest_complexity._core.budget import Budget
from forest_complexity._core.cells import contracted, nearest_seed
from forest_complexity._core.component import EXACT, SLACK, Component
from forest_complexity._core.metis import parts
from forest_complexity._exact import tiny
from forest_complexity._exact.search.prover import QUICK_VERTICES, Prover

from .closed_forms import prove_closed_forms
from .meter import Meter

_FIRST_REGION = 10_000  # vertices and edges
_LARGEST_REGION = 100_000  # a hub can make one so large. METIS cannot be interrupted.
_FIRST_SIZE = 20  # vertices in a piece
_REGION_PIECES = 6
_JITTER = 0.15  # how far a region's pieces may be from the size asked for, in its logarithm
_MOST_GROWTH = 1.6  # of that size, in one round
# Steps of the search. Those that a piece may take grow until a round has its share of the budget.
_FIRST_STEPS, _STEPS_GROWTH, _ROUND_SHARE = 10_000.0, 3, 0.15
_BASE_STEPS = 100  # a piece takes about so many, times an exponential in its size
_SET_UP_STEPS = 1500  # for each piece or region
_BATCH_SECONDS = 0.3  # at most, unless it is for one region
_UNTIMED_WORKERS = 2  # what an effort is planned for


class _Pieces(NamedTuple):
    """Disjoint connected pieces, with an entry for each vertex."""

    first: Ints  # the vertex that stands for its piece
    lower: Floats  # a lower bound on the piece's Λ at that vertex, and 0 at the others
    size: Floats  # the size that the piece asks for, at the next round's steps


def rounds(component: Component, meter: Meter) -> Iterator[float]:
    """Raise the lower bound. After each batch, yield what this argument may soon reach."""
    graph, budget = component.graph, meter.budget
    random = np.random.default_rng(budget.seed)
    speed = rates.SEARCH_STEPS * (budget.workers if budget.timed else _UNTIMED_WORKERS)
    most_steps, steps = _ROUND_SHARE * meter.left() * speed, _FIRST_STEPS
    pieces = _first_pieces(graph, random)
    while regions := _regions(graph, pieces, random):
        wanted = (1 / pieces.size).sum()
        later = max(steps, min(_STEPS_GROWTH * steps, most_steps / wanted))
        seconds = min(_BATCH_SECONDS, meter.left() / 4)
        count = min(len(regions), math.ceil(wanted * (steps + _SET_UP_STEPS) / speed / seconds))
        for batch in range(count):
            before, left = pieces.lower.sum(), meter.left()
            work = _repack(
                graph, pieces, regions[batch::count], _Steps(steps, later), random, budget
            )
            meter.count(work / speed)
            total = float(pieces.lower.sum())
            component.prove(total if total < EXACT else total * (1 - SLACK), "packing")
            affordable = meter.left() / max(left - meter.left(), 1e-6)
            yield total + (total - before) * min(2 * count - batch - 1, affordable)
            if not meter.left():
                return
        steps = later


class _Steps(NamedTuple):
    """What one piece may take."""

    now: float
    later: float


def _first_pieces(graph: Graph, random: np.random.Generator) -> _Pieces:
    """Large cells, each worth what any connected graph of its weight is."""
    count = 1 + min((graph.n + graph.m) // _FIRST_REGION, graph.n // QUICK_VERTICES)
    seeds = random.choice(graph.n, count, replace=False).astype(np.int32)
    cell, least, lower = nearest_seed(graph, seeds), graph.weights.min(), np.zeros(graph.n)
    lower[seeds] = least * (4 * np.bincount(cell, graph.weights) - 3 * least)
    lower[seeds] = np.minimum(lower[seeds], np.bincount(cell, graph.weights) ** 2)
    return _Pieces(seeds[cell], lower, np.full(graph.n, float(_FIRST_SIZE)))


def _regions(graph: Graph, pieces: _Pieces, random: np.random.Generator) -> list[Ints]:
    """Unions of a few neighbouring pieces each, as lists of vertices."""
    region = renumbered(pieces.first)
    count = math.ceil((1 / pieces.size).sum() / _REGION_PIECES * random.uniform(0.5, 1.2))
    if count <= region.max():
        seeds = random.choice(region.max() + 1, count, replace=False).astype(np.int32)
        region = nearest_seed(contracted(graph, region), seeds)[region]
    starts, order = group(region, int(region.max()) + 1)
    sizes = np.bincount(region, 1 + np.diff(graph.indptr) / 2)
    return [order[starts[r] : starts[r + 1]] for r in np.flatnonzero(sizes <= _LARGEST_REGION)]


def _repack(
    graph: Graph,
    pieces: _Pieces,
    regions: list[Ints],
    steps: _Steps,
    random: np.random.Generator,
    budget: Budget,
) -> float:
    """Cut these regions afresh, and keep what gains. Return the work, in steps of the search."""
    vertices, number = np.concatenate(regions), np.zeros(graph.n, np.int32)
    jobs = []
    for region in regions:
        count = (1 / pieces.size[region]).sum() * math.exp(random.uniform(-_JITTER, _JITTER))
        count = max(
            round(count), math.ceil(len(region) / QUICK_VERTICES), 1 + (len(region) == graph.n)
        )
        jobs.append((induced(graph, region, number), count, int(random.integers(2**31))))
    labels = budget.map(lambda job: parts(*job), jobs)
    ends = np.cumsum([0, *map(len, regions)])
    part = np.concatenate([label + end for label, end in zip(labels, ends, strict=False)])
    found, work = _solve_parts(induced(graph, vertices, number), part, steps, budget)
    for region, first, last in zip(regions, ends, ends[1:], strict=False):
        if found.lower[first:last].sum() >= pieces.lower[region].sum():
            pieces.first[region] = vertices[found.first[first:last]]
            pieces.lower[region], pieces.size[region] = (
                found.lower[first:last],
                found.size[first:last],
            )
    return (
        work + _SET_UP_STEPS * len(regions) + len(vertices) * rates.SEARCH_STEPS / rates.METIS_SIZE
    )


def _solve_parts(graph: Graph, part: Ints, steps: _Steps, budget: Budget) -> tuple[_Pieces, float]:
    """The components of the parts as pieces, and the work that they took."""
    tails, heads = graph.edges()
    inside = part[tails] == part[heads]
    apart = from_edges(tails[inside], heads[inside], graph.weights)
    starts, order = components(apart)
    number, sizes = np.zeros(graph.n, np.int32), np.diff(starts)
    lower, work = np.add.reduceat(graph.weights[order], starts[:-1]) ** 2, np.zeros(len(sizes))
    small = np.flatnonzero((sizes > 2) & (sizes <= tiny.MOST_VERTICES)).astype(np.int32)
    tiny.solve_tiny(induced(apart, order, number), starts, small, number.copy(), lower)
    large = np.flatnonzero(sizes > tiny.MOST_VERTICES)
    graphs = [induced(apart, order[starts[i] : starts[i + 1]], number) for i in large]
    solved = budget.map(partial(_solve, steps=steps.now, budget=budget), graphs)
    lower[large], work[large] = np.reshape(solved, (-1, 2)).T
    piece = np.zeros(graph.n, np.int32)
    piece[order] = np.repeat(np.arange(len(sizes)), sizes)
    first, at_first = order[starts[:-1]], np.zeros(graph.n)
    at_first[first] = lower
    # Work is about exponential in the size, so the size can grow with the logarithm of the steps.
    taken = np.bincount(part[first], work)[part]
    growth = math.log(steps.later / _BASE_STEPS) / np.log(np.maximum(2, taken / _BASE_STEPS))
    size = np.bincount(part)[part] * np.where(taken < steps.now, growth.clip(1, _MOST_GROWTH), 1)
    size = np.clip(size, _FIRST_SIZE / 2, QUICK_VERTICES)
    return _Pieces(first[piece], at_first, size), work.sum() + _SET_UP_STEPS * len(large)


def _solve(piece: Graph, steps: float, budget: Budget) -> tuple[float, float]:
    """A lower bound on the piece's Λ, and the steps that it took."""
    component = Component(piece)
    if not budget.expired():
        prove_closed_forms(component)
    is_tree = piece.m < piece.n and piece.weights.min() == piece.weights.max()
    if is_tree or budget.expired() or piece.n > QUICK_VERTICES:
        return component.lower, 0
    prover = Prover(component, budget.memory // (budget.workers if budget.timed else 1))
    prover.run(budget, steps)
    return component.lower, prover.work
