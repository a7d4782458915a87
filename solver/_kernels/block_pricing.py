"""The price of an ordered partition, whose least value is Γ. Every method gets it from here.

The *rim* of a revealed component is the set of hidden vertices next to it. A block costs the square
of its weight plus that of the rims of the components that it meets. A rim may be huge and change
little, so rims are kept as sets, and the smaller is always poured into the larger.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Graph, Ints, find, group
from .jit import kernel, step

_SCATTER = 2654435761  # an odd multiplier that spreads the rims over the hash table


class _Rims(NamedTuple):
    """Sets of vertices, named by their components' leaders. An entry is an index into `indices`."""

    leader: Ints  # of each revealed vertex, towards the leader of its component
    weight: Floats  # of each rim
    size: Ints  # of each rim
    first: Ints  # each rim's list of entries, which may still hold vertices since revealed
    following: Ints  # the next entry in that list
    owner: Ints  # each entry's rim
    bucket: Ints  # a hash table of the entries of hidden vertices, by rim and vertex
    chained: Ints  # the next entry in the same bucket


def price(graph: Graph, blocks: Ints) -> float:
    """``blocks[v]`` is the position of v's block, from 0 to n − 1. Positions may be skipped."""
    n, ends = graph.n, len(graph.indices)
    rims = _Rims(
        np.arange(n, dtype=np.int32),
        np.zeros(n),
        np.zeros(n, np.int32),
        np.full(n, -1, np.int32),
        np.empty(ends, np.int32),
        np.empty(ends, np.int32),
        np.full(1 << (ends // 2).bit_length(), -1, np.int32),
        np.empty(ends, np.int32),
    )
    return _price(graph, blocks, *group(blocks, n), rims, np.full(n, -1, np.int32))


@kernel
def _price(graph: Graph, blocks: Ints, starts: Ints, order: Ints, rims: _Rims, seen: Ints) -> float:
    value = 0.0
    for j in range(len(blocks)):
        block = order[starts[j] : starts[j + 1]]
        if len(block) == 0:
            continue
        for v in block:
            _reveal(graph, blocks, rims, v)
        largest = find(rims.leader, block[0])
        for v in block:
            if rims.size[find(rims.leader, v)] > rims.size[largest]:
                largest = find(rims.leader, v)
        length, seen[largest] = rims.weight[largest], j
        for v in block:
            length += graph.weights[v]
            rim = find(rims.leader, v)
            if seen[rim] != j:
                seen[rim] = j
                length += _weight_beyond(graph, blocks, rims, rim, largest, j, seen)
        value += length * length
    return value


@step
def _reveal(graph: Graph, blocks: Ints, rims: _Rims, v: int) -> None:
    """Join v to the components before it. Within a block, vertices come in rising order."""
    for e in range(graph.indptr[v], graph.indptr[v + 1]):
        u = graph.indices[e]
        if blocks[u] < blocks[v]:
            _remove(graph, rims, find(rims.leader, u), v)
    for e in range(graph.indptr[v], graph.indptr[v + 1]):
        u, large = graph.indices[e], find(rims.leader, v)
        if blocks[u] > blocks[v]:
            _add(graph, rims, large, e)
        elif blocks[u] < blocks[v] or u < v:
            small = find(rims.leader, u)
            if rims.size[small] > rims.size[large]:
                small, large = large, small
            entry = rims.first[small] if small != large else -1
            rims.leader[small] = large
            while entry >= 0:
                after = rims.following[entry]
                if _remove(graph, rims, small, graph.indices[entry]):
                    _add(graph, rims, large, entry)
                entry = after


@step
def _weight_beyond(
    graph: Graph, blocks: Ints, rims: _Rims, rim: int, largest: int, j: int, seen: Ints
) -> float:
    """The weight in a rim that block j has not yet counted. Revealed vertices leave its list."""
    weight, entry = 0.0, rims.first[rim]
    rims.first[rim] = -1
    while entry >= 0:
        u, after = graph.indices[entry], rims.following[entry]
        if blocks[u] > j:
            rims.following[entry], rims.first[rim] = rims.first[rim], entry
            if seen[u] != j and not _holds(graph, rims, largest, u):
                seen[u] = j
                weight += graph.weights[u]
        entry = after
    return weight


@step
def _slot(rims: _Rims, rim: int, v: int) -> int:
    return (rim * _SCATTER + v) & (len(rims.bucket) - 1)


@step
def _holds(graph: Graph, rims: _Rims, rim: int, v: int) -> bool:
    entry = rims.bucket[_slot(rims, rim, v)]
    while entry >= 0 and (rims.owner[entry] != rim or graph.indices[entry] != v):
        entry = rims.chained[entry]
    return entry >= 0


@step
def _add(graph: Graph, rims: _Rims, rim: int, entry: int) -> None:
    v = graph.indices[entry]
    if not _holds(graph, rims, rim, v):
        slot = _slot(rims, rim, v)
        rims.chained[entry], rims.bucket[slot], rims.owner[entry] = rims.bucket[slot], entry, rim
        rims.following[entry], rims.first[rim] = rims.first[rim], entry
        rims.weight[rim] += graph.weights[v]
        rims.size[rim] += 1


@step
def _remove(graph: Graph, rims: _Rims, rim: int, v: int) -> bool:
    """Take v out of the rim, and say whether it was there."""
    slot = _slot(rims, rim, v)
    before, entry = -1, rims.bucket[slot]
    while entry >= 0 and (rims.owner[entry] != rim or graph.indices[entry] != v):
        before, entry = entry, rims.chained[entry]
    if entry < 0:
        return False
    if before < 0:
        rims.bucket[slot] = rims.chained[entry]
    else:
        rims.chained[before] = rims.chained[entry]
    rims.weight[rim] -= graph.weights[v]
    rims.size[rim] -= 1
    return True
