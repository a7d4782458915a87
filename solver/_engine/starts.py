"""The answer that a run starts from, mended if it was made before the graph was edited.

A vertex that is gone is dropped, and a new one joins the nearest old one. That mends any ordering.
For a partition, the bags get the forest that covers the most edges, and any other edge is *stray*.
Vertices near a stray edge then move up the forest until its ends meet. The checker has the last
word, as for every answer.
"""

import logging
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree

from .._errors import InvalidCertificate
from .._input.vertex_files import read_answer
from .._model.forest_checker import adjacency, evaluate
from .._model.given import as_stated, children_first, given_ordering, given_partition
from .._model.graph import LabelledGraph, Ordering, Partition, is_label
from .._model.weights import Weights

Numbers = NDArray[np.integer]

_log = logging.getLogger("forest_complexity")


def start_partition(graph: LabelledGraph, given: Any, weights: Weights) -> Partition:
    """From anything that `certify` takes, for this graph or for one like it."""
    if isinstance(given, str | os.PathLike):
        given = read_answer(given, graph, exact=False)
    given = list(given) if isinstance(given, Iterator) else given  # it may be read twice
    try:
        partition = given_partition(graph, given)
        evaluate(graph, partition, weights)
    except InvalidCertificate as fault:
        return _mended(graph, _placed(graph, as_stated(graph, given), fault), weights)
    return partition


def start_ordering(graph: LabelledGraph, given: Any, weights: Weights) -> Ordering:
    """From anything that `given_ordering` takes, for this graph or for one like it."""
    given = list(given) if isinstance(given, Iterator) else given
    try:
        return given_ordering(graph, given, weights)
    except InvalidCertificate as fault:
        stated = as_stated(graph, given, ordered=True)
        numbers = _placed(graph, stated, fault)
    if isinstance(stated, Ordering):
        return Ordering.closed_up(graph.labels, numbers)
    return children_first(_mended(graph, numbers, weights), weights)


def _placed(graph: LabelledGraph, stated: Partition | Ordering, fault: Exception) -> Numbers:
    """A bag or a block for each vertex of the graph. ``fault`` is why the start does not fit it."""
    labels, old = stated[:2]
    if not all(map(is_label, labels)) or len(set(labels)) < len(labels):
        raise fault  # no edit explains that
    number_of = dict(zip(labels, old.tolist(), strict=True))
    numbers = np.array([number_of.get(label, -1) for label in graph.labels], np.int64)
    known, new = np.flatnonzero(numbers >= 0), np.flatnonzero(numbers < 0)
    if 2 * len(known) < len(labels) or not len(known):
        raise InvalidCertificate(
            f"the initial answer is for another graph, as this one has only {len(known)} of its "
            f"{len(labels)} vertices ({fault})"
        )
    if len(new):
        links = adjacency(np.column_stack([graph.tails, graph.heads]), graph.n)
        nearest = dijkstra(links, False, known, return_predecessors=True, min_only=True)[2]
        numbers = numbers[np.maximum(nearest, 0)]
        numbers[nearest < 0] = old.max() + 1 + graph.components()[nearest < 0]
    changes = f"{len(new)} new, {len(labels) - len(known)} gone"
    cause = f"its vertices differ from the graph's ({changes})"
    if len(labels) == len(known) == graph.n:
        cause = "it does not fit the graph's edges"
    _log.warning("The initial answer is mended, as %s.", cause)
    return numbers


def _mended(graph: LabelledGraph, numbers: Numbers, weights: Weights) -> Partition:
    """The cheapest of a few repairs, which differ in the bag towards which the vertices move."""
    partition = Partition.quotient(graph, numbers)
    bags, size = partition.bags, len(partition.nodes)
    ends = np.sort(np.column_stack([bags[graph.tails], bags[graph.heads]]))
    forest = minimum_spanning_tree(-adjacency(ends[ends[:, 0] != ends[:, 1]], size))
    if forest.nnz == len(partition.edges):
        return partition

    # A tree's root is its fullest bag. The longest stray edge has its ends meet about half way.
    tree_of = connected_components(forest, directed=False)[1]
    fullest_first = np.argsort(-np.bincount(bags), kind="stable")
    roots = fullest_first[np.unique(tree_of[fullest_first], return_index=True)[1]]
    way = _Rooted(forest, roots).longest_way(partition.edges)
    repairs = []
    for root in dict.fromkeys(way[len(way) * quarter // 4] for quarter in (1, 2, 3)):
        roots[tree_of[root]] = root
        repairs.append(Partition.quotient(graph, _lifted(graph, bags, _Rooted(forest, roots))))
    return min(repairs, key=lambda repair: evaluate(graph, repair, weights))


def _lifted(graph: LabelledGraph, bags: Numbers, forest: "_Rooted") -> Numbers:
    """Move each vertex to an ancestor of its bag, by as few steps as cover every edge.

    The upper end of an edge goes at least to where the ways from both ends meet. Both then lie on
    one way to the root, and it is enough that their depths differ by at most 1. The greatest such
    depths are distances from an extra vertex, whose edge to each vertex is as long as its limit.
    """
    tails, heads, n = graph.tails, graph.heads, graph.n
    old = forest.depth[bags]
    limit = old.copy()
    upper = np.where(old[tails] <= old[heads], tails, heads)
    np.minimum.at(limit, upper, forest.depth[forest.meeting(bags[tails], bags[heads])])
    lengths = np.append(np.ones(graph.m), limit + 1)  # a length of 0 would be no edge
    ends = np.append(tails, np.full(n, n)), np.append(heads, np.arange(n))
    new = dijkstra(coo_array((lengths, ends), shape=(n + 1, n + 1)).tocsr(), False, n)[:n] - 1
    return forest.above(bags, old - new.astype(np.int64))


class _Rooted:
    """A rooted forest of bags. Its methods answer for many bags at once."""

    def __init__(self, forest: Any, roots: Numbers) -> None:
        depth, parent, _ = dijkstra(abs(forest), False, roots, True, unweighted=True, min_only=True)
        parent[roots] = roots
        self.depth = depth.astype(np.int64)
        self._jumps = [parent]  # the k-th has each bag's ancestor 2^k steps up
        while 2 ** len(self._jumps) <= self.depth.max():
            self._jumps.append(self._jumps[-1][self._jumps[-1]])

    def above(self, bags: Any, steps: Numbers) -> Numbers:
        for k, jump in enumerate(self._jumps):
            bags = np.where(steps >> k & 1, jump[bags], bags)
        return np.asarray(bags)

    def meeting(self, a: Numbers, b: Numbers) -> Numbers:
        """The lowest common ancestors."""
        level = np.minimum(self.depth[a], self.depth[b])
        a, b = (self.above(x, self.depth[x] - level) for x in (a, b))
        for jump in reversed(self._jumps):
            apart = jump[a] != jump[b]
            a, b = np.where(apart, jump[a], a), np.where(apart, jump[b], b)
        return np.where(a == b, a, self._jumps[0][a])

    def longest_way(self, pairs: Numbers) -> list[int]:
        """The bags on the way between the pair that is farthest apart."""
        steps = self.depth[pairs] - self.depth[self.meeting(*pairs.T), None]
        farthest = steps.sum(axis=1).argmax()
        (a, b), (up, down) = pairs[farthest], steps[farthest]
        return [*self.above(a, np.arange(up + 1)), *self.above(b, np.arange(down)[::-1])]
