"""`check`: the checker, for any kind of input. Like the checker, it imports no method."""

from typing import Any

from forest_complexity._data.certificate import as_certificate, own_weights, partition_of
from forest_complexity._data.checker import evaluate, require_value
from forest_complexity._data.weights import Number, vertex_weights
from forest_complexity._io.read import as_labelled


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
    partition = partition_of(certificate).aligned(labelled)
    if weights is None:
        weights = own_weights(certificate, labelled.labels)
    value = evaluate(labelled, partition, vertex_weights(labelled, weights))
    require_value(certificate.value, value)
    return value
