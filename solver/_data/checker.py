"""The checker. It follows the definition, and imports no method and no kernel."""

import math
from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .errors import InvalidCertificate, show
from .graph import LabelledGraph
from .partition import Partition
from .weights import Number, Weights

TOLERANCE = 1e-9


def evaluate(graph: LabelledGraph, partition: Partition, weights: Weights) -> Number:
    """λ of an aligned (φ, F), after checking that it is a forest approximation."""
    tree_of = _require_forest(partition.nodes, partition.edges)
    _require_cover(graph, partition)
    load = np.zeros(len(partition.nodes), weights.dtype)
    np.add.at(load, partition.bags, weights)
    lightest = np.zeros(tree_of.max(initial=-1) + 1, weights.dtype)
    lightest[tree_of] = load
    np.minimum.at(lightest, tree_of, load)
    terms = np.concatenate([load[partition.edges].sum(axis=1), lightest]).tolist()
    squares = (term * term for term in terms)
    return math.fsum(squares) if weights.dtype.kind == "f" else sum(squares)


def _require_forest(nodes: Sequence[Hashable], edges: NDArray[np.integer]) -> NDArray[np.int32]:
    """Return the tree that each node is in."""
    size = len(nodes)
    links = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), shape=(size, size))
    trees, tree_of = connected_components(links, directed=False)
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
    links, needed = np.sort(pair(*partition.edges.T)), pair(a, b)
    covered = (a == b) | (np.append(links, -1)[np.searchsorted(links, needed)] == needed)
    if not covered.all():
        i = int(covered.argmin())
        u, v = graph.labels[graph.tails[i]], graph.labels[graph.heads[i]]
        raise InvalidCertificate(
            f"the edge from {show(u)} to {show(v)} has its ends on the non-adjacent nodes "
            f"{show(partition.nodes[a[i]])} and {show(partition.nodes[b[i]])}"
        )


def require_value(claimed: Any, value: Number) -> None:
    if not isinstance(claimed, Real) or isinstance(claimed, bool):
        raise InvalidCertificate(f"λ must be a number, not {show(claimed)}")
    stated = int(claimed) if isinstance(claimed, Integral) else float(claimed)
    if isinstance(value, int):
        right = stated == value
    else:
        right = value * (1 - TOLERANCE) <= stated <= value * (1 + TOLERANCE)
    if not right:
        raise InvalidCertificate(
            f"wrong λ: the certificate says {show(stated)}, but its bags and forest give {value}"
        )
