"""Packing: Λ is at least the sum of Λ over disjoint pieces, which the search solves or bounds.

Each round gathers neighbouring pieces into *regions*, cuts every region afresh, and keeps the new
pieces where they are worth more than the old. A piece that took little work asks for larger ones.
"""

import math
from collections.abc import Iterator

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, Ints, induced, renumbered
from forest_complexity._core.budget import Budget
from forest_complexity._core.cells import contracted, nearest_seed
from forest_complexity._core.component import EXACT, SLACK, Component
from forest_complexity._exact.search.prover import QUICK_VERTICES

from .pieces import SET_UP_STEPS, Pieces, Steps, cut, solve_parts
from .regions import affordable_regions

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
