"""Random independent sets of a graph: from clocks, from colourings and from intervals of time."""

from collections.abc import Iterator

import numpy as np

from forest_complexity._core import clock
from forest_complexity._core.arrays import Floats, Graph, Ints
from forest_complexity._core.jit import kernel
from forest_complexity._data.graph import LabelledGraph

from .._colouring.chromatic import Colourings, colourings
from .._colouring.greedy import first_fit
from .._colouring.subgraph import induced
from .check import Ratios, from_clocks, from_intervals
from .choice import cheaper

# Intervals have whole ends below 2⁵³, which compare exactly. Simple fractions of this are whole.
_HORIZON = float(np.lcm.reduce(np.arange(1, 31)) * 2**9)
_STRETCHES = 4  # rounds in which intervals grow into the room that others left
_RECOLOURED = 400  # vertices, in all the components that get a fractional colouring of their own
_SHORTEST = 1e-100  # relative length of an interval, so that no ratio underflows


def best_on_graph(
    graph: LabelledGraph, c: Floats, coloured: Colourings, seed: int, deadline: float
) -> Ratios:
    """Never above Janson's bound from these colourings, nor above Σc² + 2 Σ over edges c·c ≤ Γ."""
    component = graph.components()
    best = cheaper(Ratios(*coloured.fractional._cover()), from_clocks(graph, c), c, component)
    for order, lengths in _schedules(coloured, c, component, deadline):
        intervals = _intervals(coloured.arrays, order, lengths, component, deadline)
        best = cheaper(best, from_intervals(graph, *intervals), c, component)
    if component.any():
        own = _coloured_apart(graph, coloured.whole, component, best, seed, deadline)
        best = cheaper(best, own, c, component)
    return best


def _schedules(
    coloured: Colourings, c: Floats, component: Ints, deadline: float
) -> Iterator[tuple[Ints, Floats]]:
    """Orders of the vertices, colour by colour, each with a first length for every interval."""
    c = np.maximum(c / c.max(), _SHORTEST)
    choices = [lambda: coloured.whole]
    if c.min() < 1:  # heavy vertices cost least when they share a colour
        choices.append(lambda: first_fit(coloured.arrays, _ascending(-c)))
    for choice in choices:
        if clock.now() >= deadline:
            return
        colours = choice()
        order = _ascending(colours)
        yield order, c
        if clock.now() < deadline:
            keys = component.astype(np.int64) * len(c) + colours
            classes = np.unique(keys, return_inverse=True)[1]
            yield order, np.sqrt(np.bincount(classes, c * c))[classes]


def _ascending(keys: Floats | Ints) -> Ints:
    return np.argsort(keys, kind="stable").astype(np.int32)


def _intervals(
    graph: Graph, order: Ints, lengths: Floats, component: Ints, deadline: float
) -> tuple[Floats, Floats, Floats]:
    """Starts, ends and horizons. Each vertex waits for its neighbours that come before it.

    Dividing each length by the longest path through its vertex leaves no path longer than 1.
    """
    backwards = order[::-1].copy()
    for _ in range(_STRETCHES):
        through = _ends(graph, order, lengths) + _ends(graph, backwards, lengths) - lengths
        lengths = lengths / through
        if clock.now() >= deadline:
            break
    lengths = np.maximum(np.rint(lengths * _HORIZON), 1)
    ends, horizons = _ends(graph, order, lengths), np.zeros(component.max() + 1)
    np.maximum.at(horizons, component, ends)
    return ends - lengths, ends, horizons[component]


def _ends(graph: Graph, order: Ints, lengths: Floats) -> Floats:
    ends = np.zeros(graph.n)
    _wait(graph.indptr, graph.indices, order, lengths, ends)
    return ends


@kernel
def _wait(indptr: Ints, indices: Ints, order: Ints, lengths: Floats, ends: Floats) -> None:
    """A neighbour that comes later still has the end 0."""
    for v in order:
        start = 0.0
        for e in range(indptr[v], indptr[v + 1]):
            if ends[indices[e]] > start:
                start = ends[indices[e]]
        ends[v] = start + lengths[v]


def _coloured_apart(
    graph: LabelledGraph, colours: Ints, component: Ints, best: Ratios, seed: int, deadline: float
) -> Ratios:
    """A colouring of the whole graph is only tuned to its most crowded component."""
    part, whole = best.part.copy(), best.whole.copy()
    sizes = np.bincount(component)
    counts = np.zeros(len(sizes), np.int32)
    np.maximum.at(counts, component, colours + 1)
    # A fractional colouring gains nothing on a bipartite component or on a clique.
    wanted = np.flatnonzero((counts > 2) & (counts < sizes))
    wanted = wanted[np.argsort(sizes[wanted], kind="stable")]
    for number in wanted[np.cumsum(sizes[wanted]) <= _RECOLOURED]:
        if clock.now() >= deadline:
            break
        vertices = np.flatnonzero(component == number)
        found = colourings(induced(graph, vertices), seed, deadline).fractional
        part[vertices], whole[vertices] = found._cover()
    return Ratios(part, whole)
