"""Packing: Λ is at least the sum of Λ over disjoint pieces, which `search` solves or bounds."""

import math
from collections.abc import Iterator

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, Ints, components, group, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.cells import nearest_seed
from forest_complexity._core.component import Component
from forest_complexity._core.metis import parts
from forest_complexity._exact.search.prover import QUICK_VERTICES, Prover
from forest_complexity.heuristics.tree_layering import first_answer

from .closed_forms import prove_closed_forms

# A large graph is packed a region at a time, so a short budget still gains on some of it.
_REGION = 20_000  # vertices and edges
# A hub can make a region far larger. METIS cannot be interrupted, so that one is left whole.
_LARGEST_REGION = 100_000
_FIRST_SIZE = 20
_PIECE_STEPS = 3000  # what setting up one piece costs, in steps of the search


def run(component: Component, budget: Budget) -> None:
    """Round after round, pack with more work for each piece, and larger pieces while that gains."""
    graph = component.graph
    left = np.inf if budget.timed else budget.effort * rates.SEARCH_STEPS
    if component.proved or budget.seconds() * rates.SEARCH_STEPS < 10 * _PIECE_STEPS:
        return
    random = np.random.default_rng(budget.seed)
    regions = _regions(graph, random)
    lowers = [_with_formulas(region).lower for region in regions]
    cuttable = [i for i, region in enumerate(regions) if 1 < region.n + region.m <= _LARGEST_REGION]
    size, steps = min(_FIRST_SIZE, graph.n / 2), 20_000.0
    while cuttable:
        before = sum(lowers)
        for i in cuttable:
            if left <= 0 or budget.expired() or component.proved:
                return
            pieces = list(_pieces(regions[i], size, int(random.integers(2**31))))
            affordable = min(left, budget.seconds() * rates.SEARCH_STEPS) / len(pieces)
            found = budget.map(_Solver(min(steps, affordable), budget), pieces)
            left -= sum(work for _, work in found)
            lowers[i] = max(lowers[i], sum(lower for lower, _ in found))
            component.prove(math.fsum(lowers), "packing")
        size = min(size * (1.4 if sum(lowers) > before else 0.9), graph.n / 2, QUICK_VERTICES)
        size, steps = max(size, 2), 2.5 * steps


class _Solver:
    def __init__(self, steps: float, budget: Budget) -> None:
        self._steps, self._budget = steps, budget

    def __call__(self, piece: Graph) -> tuple[float, float]:
        """A lower bound on the piece's Λ, and the work that it took."""
        component = _with_formulas(piece)
        if not (component.proved or self._budget.expired()):
            first_answer(component)
        if component.proved or self._budget.expired() or piece.n > QUICK_VERTICES:
            return component.lower, _PIECE_STEPS / 4
        prover = Prover(component, self._budget.memory // self._budget.workers)
        prover.run(self._budget, self._steps)
        return component.lower, prover.work + _PIECE_STEPS


def _with_formulas(graph: Graph) -> Component:
    component, weights = Component(graph), graph.weights
    ends = np.repeat(weights, np.diff(graph.indptr)) * weights[graph.indices]
    component.prove((weights**2).sum() + ends.sum(), "edges")
    prove_closed_forms(component)
    return component


def _regions(graph: Graph, random: np.random.Generator) -> list[Graph]:
    count = 1 + min((graph.n + graph.m) // _REGION, graph.n // QUICK_VERTICES)
    seeds = random.choice(graph.n, count, replace=False).astype(np.int32)
    return list(_subgraphs(graph, *group(nearest_seed(graph, seeds), count)))


def _pieces(region: Graph, size: float, seed: int) -> Iterator[Graph]:
    """Connected pieces of about this size, with few edges between them."""
    count = max(1, round(region.n / size))
    for part in _subgraphs(region, *group(parts(region, count, seed), count)):
        yield from _subgraphs(part, *components(part))


def _subgraphs(graph: Graph, starts: Ints, order: Ints) -> Iterator[Graph]:
    number = np.zeros(graph.n, np.int32)
    for first, last in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
        if first < last:
            yield induced(graph, order[first:last], number)
