"""A hash that knows a graph again, whatever the order of its vertices.

A *form* of a graph is a hash of all its edges, after the vertices have been renumbered in an
order that the structure suggests. Two graphs with one form are therefore the same graph, however
good that order is. A poor order only gives one graph several forms.

The order comes from colour refinement. Where that leaves vertices alike, the first of them gets a
colour of its own, and refinement goes on. Alike vertices are nearly always images of each other
under a symmetry, and then the choice does not matter. In some regular graphs they are not, so
`forms` collects what other choices give. The table of public graphs stores forms, so a change
here is a change of its format.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from forest_complexity._model.graph import LabelledGraph

from ._generators import Random, mixed

Colours = NDArray[np.uint64]

# Rounds of refinement in one component. A long path would take one for every other vertex.
_MOST_ROUNDS = 5000
_DIGITS = 20
# `forms` tries about so many vertices in all, within these numbers of orders.
_VERTICES_TO_TRY, _FEWEST_ORDERS, _MOST_ORDERS = 20_000, 4, 500


def form(graph: LabelledGraph) -> str:
    """One of the graph's forms."""
    ends = np.append(graph.tails, graph.heads), np.append(graph.heads, graph.tails)
    links = coo_array((np.ones(2 * graph.m, np.uint64), ends), shape=(graph.n,) * 2).tocsr()
    component = graph.components()
    members = np.split(np.argsort(component, kind="stable"), np.bincount(component).cumsum()[:-1])
    parts = [_renumbered(links[part][:, part]) for part in members if len(part) > 1]
    digests = sorted(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(b"%d " % graph.n + b"".join(digests)).hexdigest()[:_DIGITS]


def forms(graph: LabelledGraph) -> list[str]:
    """The forms that the graph has as it is, and in many random orders."""
    found = {form(graph)}
    for seed in range(min(_MOST_ORDERS, max(_FEWEST_ORDERS, _VERTICES_TO_TRY // graph.n))):
        number = Random(seed).permutation(graph.n)
        shuffled = LabelledGraph.from_links(graph.labels, number[graph.tails], number[graph.heads])
        found.add(form(shuffled))
    return sorted(found)


def _renumbered(links: csr_array) -> bytes:
    """The edges of a connected graph, with its vertices numbered by their final colours."""
    n = links.shape[0]
    colours, classes = _twins_told_apart(links), 0
    for _ in range(_MOST_ROUNDS):
        colours = mixed(colours + links @ mixed(~colours))
        _, firsts, sizes = np.unique(colours, return_index=True, return_counts=True)
        if len(sizes) == n:
            break
        if len(sizes) == classes:  # refinement has come to rest
            colours[firsts[np.argmax(sizes > 1)]] ^= np.uint64(1)
        classes = len(sizes)
    number = np.argsort(np.argsort(colours, kind="stable"))
    tails, heads = links.nonzero()
    return np.sort(number[tails] << 32 | number[heads]).astype("<i8").tobytes()


def _twins_told_apart(links: csr_array) -> Colours:
    """Vertices with the same neighbours, apart from each other, can take any order at once."""
    own = Random(0).words(links.shape[0])
    around = links @ own
    return mixed(_earlier_equals(around)) + _earlier_equals(around + own)


def _earlier_equals(keys: Colours) -> Colours:
    """For each key, how many before it are equal to it."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(keys)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts
