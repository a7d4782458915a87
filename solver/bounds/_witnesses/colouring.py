"""Good colourings: whole ones in linear time, and the best fractional one that we can find.

A greedy colouring comes first, with a clique to judge it by. If the clique is smaller and the graph
is small, `columns` improves it to a fractional one. Either way the answer is checked.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..._kernels.arrays import Graph, Ints, from_edges
from ..._model.graph import LabelledGraph
from ..._runtime import rates
from ..._runtime.budget import Budget
from . import set_kernels
from .checkers import FractionalColouring, checked_colouring
from .columns import improve

_WORK = 20_000_000  # vertices and edge ends to visit while recolouring
_SMALL = 200  # the most vertices for column generation, as the manual says


def find(graph: LabelledGraph, budget: Budget) -> FractionalColouring:
    rng, arrays = np.random.default_rng(budget.seed), arrays_of(graph)
    colours, clique = colour(arrays, rng, budget) if graph.m else (np.zeros(graph.n, np.int32), 1)
    count = int(colours.max(initial=-1)) + 1
    if count > clique and graph.n <= _SMALL and not budget.expired():
        classes, copies, lower = improve(arrays, colours, clique, rng, budget)
        checked = checked_colouring(graph, csr_array(classes), copies, lower)
    else:
        entries = np.ones(graph.n, bool), colours, np.arange(graph.n + 1)
        members = csr_array(entries, shape=(graph.n, count))
        checked = checked_colouring(graph, members, np.ones(count, np.int64), clique)
    return replace(checked, _colours=colours)


def arrays_of(graph: LabelledGraph) -> Graph:
    return from_edges(graph.tails, graph.heads, np.ones(graph.n))


def colour(graph: Graph, rng: np.random.Generator, budget: Budget) -> tuple[Ints, int]:
    """A colour for each vertex, and the size of a clique.

    The saturation order is exact on bipartite graphs and the smallest-last order on chordal ones,
    such as windows. Recolouring class by class never adds a colour, and often saves one.
    """

    def time_for_an_order() -> bool:
        return (graph.n + graph.m) / rates.COLOURED_SIZE < budget.remaining()

    plain = np.arange(graph.n, dtype=np.int32)
    colours = first_fit(graph, _saturation_order(graph) if time_for_an_order() else plain)
    clique = _clique_size(graph, colours, budget)
    if colours.max() + 1 > clique and time_for_an_order():
        other = first_fit(graph, _smallest_last_order(graph))
        clique = max(clique, _clique_size(graph, other, budget))
        colours = min(colours, other, key=lambda found: int(found.max()))
    for _ in range(min(500, 2 + _WORK // (graph.n + 2 * graph.m))):
        if colours.max() + 1 == clique or budget.expired():
            break
        turns = rng.permutation(int(colours.max()) + 1).astype(np.min_scalar_type(colours.max()))
        colours = first_fit(graph, np.argsort(turns[colours], kind="stable").astype(np.int32))
    return colours, clique


def first_fit(graph: Graph, order: Ints) -> Ints:
    """The greedy colouring in this order."""
    colours = np.full(graph.n, graph.n, np.int32)
    set_kernels.fit(graph.indptr, graph.indices, order, colours, np.full(graph.n + 1, -1, np.int32))
    return colours


def _saturation_order(graph: Graph) -> Ints:
    """Next is the vertex whose neighbours show the most colours (DSATUR)."""
    return _order(graph, np.zeros(graph.n, np.int32), saturation=True)


def _smallest_last_order(graph: Graph) -> Ints:
    """Last is a vertex of least degree, and so on in what remains."""
    degrees = np.diff(graph.indptr)
    return _order(graph, degrees.max() - degrees, saturation=False)[::-1].copy()


def _order(graph: Graph, priority: Ints, saturation: bool) -> Ints:
    # A stack for each priority, as linked entries. Entry i < n starts as the i-th by degree.
    degrees = np.diff(graph.indptr)
    vertex, below = np.full((2, graph.n + 2 * graph.m), -1, np.int32)
    vertex[: graph.n] = np.argsort(degrees, kind="stable")
    levels = priority[vertex[: graph.n]]
    below[1 : graph.n] = np.where(levels[1:] == levels[:-1], np.arange(graph.n - 1), -1)
    top = np.full(degrees.max() + 1, -1, np.int32)
    np.maximum.at(top, levels, np.arange(graph.n, dtype=np.int32))
    order, seen = np.empty(graph.n, np.int32), np.zeros(graph.n, np.int64)
    set_kernels.pick(
        graph.indptr, graph.indices, priority, top, vertex, below, seen, saturation, order
    )
    return order


def _clique_size(graph: Graph, colours: Ints, budget: Budget) -> int:
    """Grow cliques from the vertices of the last colours, which a large clique tends to force."""

    def neighbours(v: int) -> Ints:
        return graph.indices[graph.indptr[v] : graph.indptr[v + 1]]

    best, count = 0, int(colours.max()) + 1
    for v in np.argsort(-colours, kind="stable")[: 1 + 256 // count]:
        size, common = 1, neighbours(v)
        while len(common) and not budget.expired():
            chosen = common[colours[common].argmax()]
            size, common = size + 1, np.intersect1d(common, neighbours(chosen), assume_unique=True)
        best = max(best, size)
        if best == count:
            break
    return best
