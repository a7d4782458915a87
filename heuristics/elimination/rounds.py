"""The steps of a round of local search, each for several decompositions side by side."""

from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Floats, Graph
from forest_complexity._core.budget import Budget

from .anneal import anneal
from .bag_tree import rooted_blocks, unrooted
from .cutting import cut
from .decomposition import Decomposition, decompose
from .least_degree import least_degree
from .orders import by_fill
from .siblings import tidied
from .windows import MOST_VERTICES, Shape, Windows

_ANNEALED = Shape(vertices=300, span=4.0, bags=MOST_VERTICES)
_REBUILT_BAGS = [12, 30, 60]
_REBUILT_HEATS = (0.2, 0.1, 0.0)
# What a window costs in the annealer's work: the calls from Python, and each member of its bags.
_OPENING_WORK, _REBUILDING_WORK, _MEMBER_WORK = 6e4, 2e5, 100
_LEAST_ANNEALING = 2  # times the cost of opening the window


class _Job(NamedTuple):
    windows: Windows
    number: int
    work: float
    seed: int


def improved(
    graph: Graph,
    trees: list[Decomposition],
    heat: float | None,
    work: float,
    random: np.random.Generator,
    budget: Budget,
) -> list[Decomposition]:
    """Anneal each window at this heat. With no heat given, build it afresh and keep the better.

    Annealing moves separators a vertex at a time, and rebuilding changes how they are nested.
    """
    if budget.expired():
        return trees
    shape, opening = _ANNEALED, _OPENING_WORK
    if heat is None:
        shape, opening = Shape(MOST_VERTICES, 1.0, random.choice(_REBUILT_BAGS)), _REBUILDING_WORK
    cuts = [Windows(graph, tree, shape, random) for tree in trees]
    jobs = [job for windows in cuts for job in _jobs(windows, work / len(cuts), opening, random)]
    jobs.sort(key=lambda job: -job.work)
    budget.map(lambda job: None if budget.expired() else _improve(job, heat, budget), jobs)
    if budget.expired():
        return trees
    new = budget.map(lambda windows: tidied(graph, windows.blocks), cuts)
    return [changed or tree for changed, tree in zip(new, trees, strict=True)]


def recut(
    graph: Graph, trees: list[Decomposition], random: np.random.Generator, budget: Budget
) -> list[Decomposition]:
    """Order each block by least degree, and cut that order afresh. No tree comes back worse."""

    def attempt(plan: tuple[Decomposition, Floats]) -> Decomposition:
        tree, tie = plan
        blocks = cut(graph, least_degree(graph, budget, tree.blocks, tie), budget)
        new = None if budget.expired() else tidied(graph, blocks)
        return new if new and new.value <= tree.value else tree

    return budget.map(attempt, zip(trees, random.random((len(trees), graph.n)), strict=True))


def _jobs(windows: Windows, work: float, opening: float, random: np.random.Generator) -> list[_Job]:
    """Share the work by value. A window whose share is too small for it draws lots for enough."""
    values = windows.values * (windows.sizes <= MOST_VERTICES)
    shares = work * values / max(1.0, values.sum())
    overhead = opening + _MEMBER_WORK * windows.members + windows.sizes**2
    enough = (1 + _LEAST_ANNEALING) * overhead
    chosen = np.flatnonzero(random.random(len(shares)) * enough < shares)
    annealing = np.maximum(shares, enough) - overhead
    return [_Job(windows, i, annealing[i], int(random.integers(2**63))) for i in chosen.tolist()]


def _improve(job: _Job, heat: float | None, budget: Budget) -> None:
    window, random = job.windows.open(job.number), np.random.default_rng(job.seed)
    graph, blocks = window.graph, window.blocks
    if heat is None:
        blocks = cut(graph, by_fill(graph, random, budget), budget)
    start = decompose(graph, blocks)
    assert start is not None  # a window is too small for that
    tree, heats = unrooted(start), _REBUILT_HEATS if heat is None else (heat,)
    for each in heats:
        seed = int(random.integers(2**63))
        anneal(tree, window.adjacent, graph.weights, each, job.work / len(heats), seed, budget)
    if heat is not None or tree.value <= job.windows.values[job.number]:
        job.windows.replace(job.number, window, rooted_blocks(tree, graph.n, window.rim))
