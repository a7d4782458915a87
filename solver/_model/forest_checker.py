"""The checker of forests. It follows the definition, and imports no method and no kernel."""

import math
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from .._errors import InvalidCertificate, show
from .graph import LabelledGraph, Partition
from .weights import Number, Weights

TOLERANCE = 1e-9
_MOST_NAMED = 30  # bags of a cycle, in a message


def evaluate(graph: LabelledGraph, partition: Partition, weights: Weights) -> Number:
    """λ of an aligned (φ, F), after checking that it is a forest approximation."""
    tree_of = _require_forest(partition.nodes, partition.edges)
    _require_cover(graph, partition)
    load = np.zeros(len(partition.nodes), weights.dtype)
    np.add.at(load, partition.bags, weights)
    lightest = np.zeros(tree_of.max(initial=-1) + 1, weights.dtype)
    lightest[tree_of] = load
    np.minimum.at(lightest, tree_of, load)
    ends = partition.edges
    return _sum_of_squares(np.concatenate([load[ends[:, 0]] + load[ends[:, 1]], lightest]))


def _sum_of_squares(terms: Weights) -> Number:
    if terms.dtype.kind == "f":
        return math.fsum((terms * terms).tolist())
    if terms.dtype != object and np.square(terms, dtype=np.float64).sum() < 2**62:
        return int(terms @ terms)
    return sum(term * term for term in terms.tolist())


def require_no_cycle(partition: Partition) -> None:
    """For a quotient, whose edges the graph forces: name the bags on a cycle, if it has one."""
    size, edges = len(partition.nodes), partition.edges
    if len(edges) == size - connected_components(adjacency(edges, size), directed=False)[0]:
        return
    a, b = _closing_edge(edges)
    others = edges[(edges != (a, b)).any(axis=1)]
    towards_a = breadth_first_order(adjacency(others, size), a, directed=False)[1]
    cycle = [b]
    while cycle[-1] != a:
        cycle.append(int(towards_a[cycle[-1]]))
    names = [show(partition.nodes[bag]) for bag in cycle[::-1][:_MOST_NAMED]]
    last = f"{len(cycle) - len(names)} more" if len(cycle) > len(names) else names.pop()
    raise InvalidCertificate(
        f"the bags do not form a forest: the graph's edges join the bags {', '.join(names)} and "
        f"{last} in a cycle"
    )


def adjacency(edges: NDArray[np.integer], size: int) -> Any:
    return coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), shape=(size, size)).tocsr()


def _require_forest(nodes: Sequence[Hashable], edges: NDArray[np.integer]) -> NDArray[np.int32]:
    """Return the tree that each node is in."""
    size = len(nodes)
    trees, tree_of = connected_components(adjacency(edges, size), directed=False)
    if len(edges) == size - trees:
        return tree_of
    a, b = _closing_edge(edges)
    if a == b:
        raise InvalidCertificate(f"the forest has a loop at node {show(nodes[a])}")
    raise InvalidCertificate(
        f"the forest has a cycle through its edge from {show(nodes[a])} to {show(nodes[b])}"
    )


def _closing_edge(edges: NDArray[np.integer]) -> tuple[int, int]:
    from scipy.cluster.hierarchy import DisjointSet

    trees = DisjointSet(edges.ravel().tolist())
    return next((a, b) for a, b in edges.tolist() if not trees.merge(a, b))


def _require_cover(graph: LabelledGraph, partition: Partition) -> None:
    def pair(a: NDArray[np.integer], b: NDArray[np.integer]) -> NDArray[np.int64]:
        return np.minimum(a, b).astype(np.int64) * len(partition.nodes) + np.maximum(a, b)

    a, b = partition.bags[graph.tails], partition.bags[graph.heads]
    apart = np.flatnonzero(a != b)
    needed = pair(a[apart], b[apart])
    # Both sides are sorted, as looking up millions of pairs at random takes several times as long.
    links, wanted = np.sort(pair(*partition.edges.T)), np.sort(needed)
    absent = wanted[np.append(links, -1)[np.searchsorted(links, wanted)] != wanted]
    if len(absent):
        i = int(apart[np.isin(needed, absent).argmax()])
        u, v = graph.labels[graph.tails[i]], graph.labels[graph.heads[i]]
        raise InvalidCertificate(
            f"the edge from {show(u)} to {show(v)} has its ends on the non-adjacent nodes "
            f"{show(partition.nodes[a[i]])} and {show(partition.nodes[b[i]])}"
        )


def require_value(
    claimed: Any, value: Number, symbol: str = "λ", source: str = "bags and forest"
) -> None:
    """``symbol`` is what errors call the value, and ``source`` what it was computed from."""
    if not isinstance(claimed, Real) or isinstance(claimed, bool):
        raise InvalidCertificate(f"{symbol} must be a number, not {show(claimed)}")
    # Python's own numbers compare exactly at any size, where NumPy's would round or overflow.
    stated: Any = claimed.item() if isinstance(claimed, np.generic) else claimed
    if isinstance(value, int):
        right = stated == value
    else:
        right = value * (1 - TOLERANCE) <= stated <= value * (1 + TOLERANCE)
    if not right:
        raise InvalidCertificate(
            f"wrong {symbol}: the certificate says {show(stated)}, but its {source} give {value}"
        )
