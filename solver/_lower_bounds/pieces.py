"""Cutting a region into pieces, and finding what each is worth to the packing."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Floats, Graph, Ints, components, from_edges, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import EXACT, SLACK, Component
from forest_complexity._core.cuts import parts
from forest_complexity._exact import tiny
from forest_complexity._exact.search.prover import QUICK_VERTICES, bound_piece

from .closed_forms import prove_closed_forms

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
