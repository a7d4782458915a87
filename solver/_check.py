"""The checker. It follows the definition, and imports no method and no kernel."""

import math
import os
from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ._certificate import Certificate, Numbered
from ._errors import InvalidCertificate, show
from ._graph import LabelledGraph
from ._read import as_labelled
from ._weights import Number, Weights, vertex_weights

TOLERANCE = 1e-9


def check(graph: Any, certificate: Any, weights: Any = None) -> Number:
    """Check a certificate against a graph and return its λ.

    Parameters
    ----------
    graph
        Anything that `solve` takes.
    certificate
        A `Certificate`, any triple (φ, F, λ), or the path of a saved certificate.
    weights
        As for `solve`. By default they are the certificate's own.

    Raises
    ------
    InvalidCertificate
        If φ misses or invents a vertex, F is no forest, an edge is not covered or λ is wrong.
        λ must be exact for integer weights, and within a relative 10⁻⁹ for real ones.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> fc.check(nx.cycle_graph(4), ({0: "a", 1: "b", 2: "c", 3: "b"}, nx.path_graph("abc"), 19))
    19
    """
    labelled = as_labelled(graph)
    certificate = as_certificate(certificate)
    arrays = aligned(labelled, certificate)
    if weights is None and certificate._untouched() and _same_order(labelled, certificate._arrays):
        weights = certificate._weight_array
    elif weights is None:
        weights = certificate.weights
    value = evaluate(labelled, arrays, vertex_weights(labelled, weights))
    _require_value(certificate.value, value)
    return value


def as_certificate(certificate: Any) -> Certificate:
    if isinstance(certificate, Certificate):
        return certificate
    if isinstance(certificate, str | os.PathLike):
        return Certificate.load(certificate)
    try:
        phi, forest, value = certificate
    except (TypeError, ValueError):
        raise InvalidCertificate(
            f"a certificate is a triple (φ, F, λ), not {show(certificate)}"
        ) from None
    return Certificate(phi, forest, value)


def numbered(certificate: Certificate) -> Numbered:
    """The certificate's φ and F as arrays, in its own vertex order."""
    if certificate._untouched():
        return certificate._arrays
    phi, forest = certificate.phi, certificate.forest
    if not hasattr(phi, "items"):
        raise InvalidCertificate(f"φ must be a mapping from vertices to nodes, not {show(phi)}")
    if not (hasattr(forest, "nodes") and hasattr(forest, "edges")):
        raise InvalidCertificate(f"F must be a networkx graph, not {show(forest)}")
    number = {node: i for i, node in enumerate(forest.nodes)}
    labels, bags = [], []
    for label, node in phi.items():
        if node not in forest:
            raise InvalidCertificate(
                f"vertex {show(label)} is on {show(node)}, which is not a node of the forest"
            )
        labels.append(label)
        bags.append(number[node])
    edges = np.array([(number[a], number[b]) for a, b in forest.edges()], np.int64)
    return Numbered(labels, np.array(bags, np.int64), list(number), edges.reshape(-1, 2))


def aligned(graph: LabelledGraph, certificate: Certificate) -> Numbered:
    """φ and F as arrays in the graph's vertex order. φ must place each vertex exactly once."""
    arrays = numbered(certificate)
    if _same_order(graph, arrays):
        return arrays
    position = {label: i for i, label in enumerate(graph.labels)}
    places = np.array([position.get(label, -1) for label in arrays.labels], np.int64)
    if (places < 0).any():
        unknown = arrays.labels[int(places.argmin())]
        raise InvalidCertificate(f"unknown vertex {show(unknown)}: it is in φ but not in the graph")
    times = np.bincount(places, minlength=graph.n)
    if (times > 1).any():
        twice = graph.labels[int(times.argmax())]
        raise InvalidCertificate(f"vertex {show(twice)} is in more than one place")
    if (times == 0).any():
        missing = graph.labels[int(times.argmin())]
        raise InvalidCertificate(f"vertex {show(missing)} is missing from φ")
    bags = np.empty(graph.n, np.int64)
    bags[places] = arrays.bags
    return arrays._replace(labels=graph.labels, bags=bags)


def evaluate(graph: LabelledGraph, arrays: Numbered, weights: Weights) -> Number:
    """λ of an aligned (φ, F), after checking that it is a forest approximation."""
    tree_of = _require_forest(arrays.nodes, arrays.edges)
    _require_cover(graph, arrays)
    load = np.zeros(len(arrays.nodes), weights.dtype)
    np.add.at(load, arrays.bags, weights)
    lightest = np.zeros(tree_of.max(initial=-1) + 1, weights.dtype)
    lightest[tree_of] = load
    np.minimum.at(lightest, tree_of, load)
    terms = np.concatenate([load[arrays.edges].sum(axis=1), lightest]).tolist()
    squares = (term * term for term in terms)
    return math.fsum(squares) if weights.dtype.kind == "f" else sum(squares)


def _same_order(graph: LabelledGraph, arrays: Numbered) -> bool:
    return graph.labels is arrays.labels or graph.labels == arrays.labels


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


def _require_cover(graph: LabelledGraph, arrays: Numbered) -> None:
    def pair(a: NDArray[np.integer], b: NDArray[np.integer]) -> NDArray[np.int64]:
        return np.minimum(a, b).astype(np.int64) * len(arrays.nodes) + np.maximum(a, b)

    a, b = arrays.bags[graph.tails], arrays.bags[graph.heads]
    links, needed = np.sort(pair(*arrays.edges.T)), pair(a, b)
    covered = (a == b) | (np.append(links, -1)[np.searchsorted(links, needed)] == needed)
    if not covered.all():
        i = int(covered.argmin())
        u, v = graph.labels[graph.tails[i]], graph.labels[graph.heads[i]]
        raise InvalidCertificate(
            f"the edge from {show(u)} to {show(v)} has its ends on the non-adjacent nodes "
            f"{show(arrays.nodes[a[i]])} and {show(arrays.nodes[b[i]])}"
        )


def _require_value(claimed: Any, value: Number) -> None:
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
