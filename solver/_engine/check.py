"""`check` and `certify`: the checkers, for any kind of input. Like them, it imports no method."""

import os
from typing import Any

from .._input.read import as_labelled
from .._input.vertex_files import read_answer
from .._model.certificate_files import Contents
from .._model.certificates import (
    Certificate,
    EliminationCertificate,
    SourceBlocks,
    as_certificate,
    from_contents,
    ordering_of,
    own_weights,
    packed_with_names,
    partition_of,
)
from .._model.elimination_checker import evaluate_ordering
from .._model.forest_checker import evaluate, require_value
from .._model.given import given_partition
from .._model.graph import LabelledGraph
from .._model.results import ResultBase
from .._model.sources_checker import Model
from .._model.weights import Number, Weights, vertex_weights


def check(graph: Any, certificate: Any, weights: Any = None) -> Number:
    """Check a certificate of any kind against a graph or a model, and return its value.

    Parameters
    ----------
    graph
        Anything that `solve` takes, or a `dependency.Sources`, which blocks of sources need.
    certificate
        A `Certificate`, an `EliminationCertificate` or `bounds.SourceBlocks`, the result that
        holds one, the path of a saved one, or any triple (φ, F, λ).
    weights
        As for `solve`. By default they are the certificate's own.

    Raises
    ------
    InvalidCertificate
        If a vertex or source is missed or invented, F is no forest, an edge is not covered or the
        value is wrong. It must be exact for integer weights, and within 10⁻⁹ of itself otherwise.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> fc.check(nx.cycle_graph(4), ({0: "a", 1: "b", 2: "c", 3: "b"}, nx.path_graph("abc"), 19))
    19
    """
    if isinstance(certificate, str | os.PathLike):
        certificate = Certificate.load(certificate)
    elif isinstance(certificate, ResultBase):
        certificate = certificate.certificate
    if isinstance(certificate, SourceBlocks):
        return certificate.check(graph, weights)
    labelled = graph._labelled_graph if isinstance(graph, Model) else as_labelled(graph)
    if isinstance(certificate, EliminationCertificate):
        ordering = ordering_of(certificate).aligned(labelled)
        value = evaluate_ordering(labelled, ordering, _weights(labelled, certificate, weights))
        require_value(certificate.value, value, "D", "blocks")
    else:
        certificate = as_certificate(certificate)
        partition = partition_of(certificate).aligned(labelled)
        value = evaluate(labelled, partition, _weights(labelled, certificate, weights))
        require_value(certificate.value, value)
    return value


def renamed_by_order(graph: LabelledGraph, certificate: Any) -> Any:
    """The certificate with the graph's labels, if just one of them numbers its vertices from 1.

    Otherwise None. A file keeps no order, so its labels are sorted, as those of a named instance
    are. Any renaming is sound, since the result is checked like any other certificate.
    """
    if not isinstance(certificate, Certificate | EliminationCertificate):
        return None
    answer, from_one = certificate._arrays(), set(range(1, graph.n + 1))
    own, given = set(answer.labels), set(graph.labels)
    other = given if own == from_one else own
    is_renamed = other == set(range(graph.n)) or other.isdisjoint(from_one)
    if own == given or len(own) != graph.n or from_one not in (own, given) or not is_renamed:
        return None
    try:
        name = dict(zip(sorted(own), graph.labels, strict=True))  # type: ignore[type-var]
    except TypeError:  # labels of mixed kinds have no order
        return None
    answer = answer._replace(labels=[name[label] for label in answer.labels])
    return from_contents(
        Contents(answer, certificate.value, certificate._weights, certificate.claims)
    )


def certify(graph: Any, partition: Any, weights: Any = None) -> Certificate:
    """Turn a partition into a checked certificate, with the forest that the graph forces on it.

    Parameters
    ----------
    graph, weights
        As for `solve`.
    partition
        A mapping from vertices to the names of their bags, a list of bags, the bag of each
        vertex in order, or the path of a file with a label and a bag a row. A forest's result or
        certificate is priced again with these weights.

    Raises
    ------
    InvalidCertificate
        If it misses, repeats or invents a vertex, or if the graph joins some bags in a cycle. The
        message names them.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> fc.certify(nx.cycle_graph(4), [[0], [1, 3], [2]])
    Certificate(value=19, vertices=4, bags=3)
    """
    labelled = as_labelled(graph)
    array = vertex_weights(labelled, weights)
    if isinstance(partition, str | os.PathLike):
        partition = read_answer(partition, labelled)
    checked = given_partition(labelled, partition)
    value = evaluate(labelled, checked, array)
    return packed_with_names(checked, value, None if weights is None else array)


def _weights(
    graph: LabelledGraph, certificate: Certificate | EliminationCertificate, given: Any
) -> Weights:
    return vertex_weights(graph, own_weights(certificate, graph.labels) if given is None else given)
