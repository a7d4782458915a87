"""Multilevel cuts, after Karypis and Kumar: light separators, and parts of equal size.

Neighbours are merged level by level until a region is small. It is cut there several times, and
the best cut is carried back through the levels and refined on each. All regions of a graph go
through the levels together, so a call to a kernel takes about linear time, and the budget is
looked at between calls. The constants were set by `bench/cuts.py`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import Floats, Graph, Ints, from_edges, group, induced
from forest_complexity._runtime.budget import Budget

from .cut_kernels import SEPARATOR, Level, coarsened, refine_edge_cuts, refine_separators

_FEWEST_CELLS = 20  # no merged vertex is heavier than one in so many of its region
_STALLED = 0.92  # a level that keeps this share of the vertices is not worth making
_TRIES = 4  # on the coarsest level
_PART_SLACK = 1.03  # how far a side may exceed its share of the vertices
_MEAN_WEIGHT = 16  # weights are rounded to this scale, so that a gain fits in 32 bits


def separators(
    graph: Graph,
    share: float,
    random: np.random.Generator,
    budget: Budget,
    region: Ints,
    count: int,
) -> NDArray[np.bool_]:
    """A mask of light separators that leave no side above this share of its region's weight.

    ``region`` numbers each vertex's connected region from 0, or is −1 outside them all. No edge
    joins two regions. If the budget ends, a region may be cut badly or not at all.
    """
    level, vertices = _first_level(graph, region, count)
    scale = _MEAN_WEIGHT * len(vertices) / max(1, level.weights.sum())
    level = level._replace(weights=np.floor(scale * level.weights) + 1)
    room = np.outer(np.add.reduceat(level.weights, level.starts[:-1]), [share, share])
    side = _sides(level, partial(refine_separators, room), SEPARATOR, random, budget)
    mask = np.zeros(graph.n, bool)
    mask[vertices] = side == SEPARATOR
    return mask


def parts(graph: Graph, count: int, seed: int, budget: Budget) -> Ints:
    """Each vertex's part, of so many parts of about one size with few edges between them.

    Parts are halved again and again. If the budget ends first, there are fewer and larger ones.
    """
    random, (tails, heads) = np.random.default_rng(seed), graph.edges()
    # Part p is still to become the parts from p to before p + span[p].
    part, span = np.zeros(graph.n, np.int32), np.zeros(count, np.int32)
    span[0] = count
    while not budget.expired():
        sizes = np.bincount(part, minlength=count)
        split = np.flatnonzero((span > 1) & (sizes > 1))
        if not len(split):
            break
        region = np.full(count, -1, np.int32)
        region[split] = np.arange(len(split))
        inside = part[tails] == part[heads]
        apart = from_edges(tails[inside], heads[inside], np.ones(graph.n))
        level, vertices = _first_level(apart, region[part], len(split))
        halves = np.stack([span[split], span[split] + 1], axis=1) // 2
        refine = partial(_refine_halves, halves * (sizes[split] / span[split])[:, None])
        span[split], span[split + halves[:, 0]] = halves.T
        part[vertices] += _sides(level, refine, 1, random, budget) * span[part[vertices]]
    return part


def _refine_halves(wanted: Floats, level: Level, side: Ints) -> Floats:
    """A coarse level cannot meet the wanted sizes, so its sides have room for one more vertex."""
    mean_weight = wanted.sum(axis=1) / np.diff(level.starts)
    room = np.maximum(np.ceil(wanted), _PART_SLACK * wanted) + np.rint(mean_weight - 1)[:, None]
    return refine_edge_cuts(room, level, side)


def _first_level(graph: Graph, region: Ints, count: int) -> tuple[Level, Ints]:
    """The regions side by side, and the graph's vertex at each place."""
    starts, order = group(region + 1, count + 1)
    vertices, starts = order[starts[1] :], starts[1:] - starts[1]
    indptr, indices, weights = induced(graph, vertices, np.zeros(graph.n, np.int32))
    return Level(indptr, indices, np.ones(len(indices), np.int32), weights, starts), vertices


def _sides(
    level: Level,
    refine: Callable[[Level, Ints], Floats],
    first_side: int,
    random: np.random.Generator,
    budget: Budget,
) -> Ints:
    """Each vertex's side. A try puts one vertex on ``first_side``, and refining grows the cut."""
    heaviest = np.add.reduceat(level.weights, level.starts[:-1]) / _FEWEST_CELLS
    finer = []
    while len(level.weights) > _FEWEST_CELLS * len(heaviest) and not budget.expired():
        noise = random.integers(2**31, size=len(level.weights), dtype=np.int32)
        coarse, cell = coarsened(level, heaviest, noise)
        if len(coarse.weights) > _STALLED * len(cell):
            break
        finer.append((level, cell))
        level = coarse
    sizes = np.diff(level.starts)
    side, least = np.zeros(len(level.weights), np.int32), np.full(len(sizes), np.inf)
    for seeds in level.starts[:-1] + random.integers(2**31, size=(_TRIES, len(sizes))) % sizes:
        if budget.expired():
            break
        tried = np.zeros_like(side)
        tried[seeds] = first_side
        scores = refine(level, tried)
        side = np.where(np.repeat(scores < least, sizes), tried, side)
        least = np.minimum(least, scores)
    for level, cell in reversed(finer):
        side = side[cell]
        if not budget.expired():
            refine(level, side)
    return side
