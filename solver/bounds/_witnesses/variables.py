"""The variables of a statistic, and the certificate that a user may give for them.

The user's *model* of dependence is a graph, a `Sources` or a field. `Variables` joins it to the
bounded differences c, and works out what a theorem asks of the two, such as the graph of the
variables that matter. `adopt` checks a ``result=`` or an ``initial=``, and prices it again with c.
"""

import math
import os
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..._engine.starts import start_ordering, start_partition
from ..._errors import InputError, InvalidCertificate
from ..._input.vertex_files import read_answer
from ..._model.certificates import (
    Certificate,
    EliminationCertificate,
    SourceBlocks,
    own_weights,
    packed,
    packed_ordering,
    priced,
)
from ..._model.forest_checker import TOLERANCE, evaluate
from ..._model.given import given_ordering, given_partition, priced_elimination
from ..._model.graph import LabelledGraph, Ordering, Partition
from ..._model.matching import in_order
from ..._model.results import ResultBase
from ..._model.weights import Weights, vertex_weights
from ..._runtime.budget import Budget
from ...dependency import GaussianField, Influences, Listing, Sources, as_declared

# The variables times a typical source's readers, which is near the number of edges. Up to here a
# bound that is tighter with the graph builds it.
_AFFORDABLE = 1.2e7
# Shares of the time that is left. What follows each step takes a few times as long.
_TILING_SHARE, _GRAPH_SHARE = 0.1, 0.3


Field = GaussianField | Influences  # a model whose dependence fades, so that it has no graph
Given = LabelledGraph | Sources | Field


def read(graph: Any, *, fields: bool = False) -> Given:
    """Every bound reads its model here. A `Field` is refused, unless ``fields`` are taken."""
    taken = isinstance(graph, Sources) or (fields and isinstance(graph, Field))
    return graph if taken else as_declared(graph)


def vertices_of(given: Given) -> LabelledGraph:
    """The labels and attributes that differences and values are matched to. Ignore its edges."""
    return given if isinstance(given, LabelledGraph) else given._variables


def induced(graph: LabelledGraph, kept: NDArray[np.intp]) -> LabelledGraph:
    """``kept`` is in ascending order. With all vertices kept, the answer is the graph itself."""
    if len(kept) == graph.n:
        return graph
    number = np.full(graph.n, -1, np.int32)
    number[kept] = np.arange(len(kept))
    tails, heads = number[graph.tails], number[graph.heads]
    both = (tails >= 0) & (heads >= 0)
    return LabelledGraph([graph.labels[v] for v in kept.tolist()], tails[both], heads[both])


class Variables:
    """The variables that matter: f does not depend on one with c = 0, so that one is deleted.

    Attributes
    ----------
    given, differences
        The user's model, and c for all its variables in their order.
    model, field
        The user's `Sources` or `Field`. Both are None if only a graph was given.
    influences, noise
        The field if it is an `Influences`, and its noise if it has equations. Otherwise None.
    kept, labels, n
        The numbers and labels of the variables that are left, and how many they are.
    weights, unit
        c = weights × unit. Equal differences have no weights, so that λ stays a whole number.
    """

    def __init__(self, given: Given, c: Weights, budget: Budget) -> None:
        self.given, self.differences, self._budget = given, c, budget
        self.model = given if isinstance(given, Sources) else None
        self.field = given if isinstance(given, Field) else None
        self.influences = given if isinstance(given, Influences) else None
        self.noise = given._noise if isinstance(given, Influences) else None
        self.vertices = vertices_of(given)
        self.kept = np.flatnonzero(c > 0)
        self.n, self.deleted = len(self.kept), len(c) - len(self.kept)
        equal = (c[self.kept] == c.max(initial=0)).all()
        self.weights = None if equal else c[self.kept]
        self.unit = float(c.max(initial=0)) if equal else 1.0

    @cached_property
    def labels(self) -> Sequence[Hashable]:
        labels = self.vertices.labels
        return [labels[v] for v in self.kept.tolist()] if self.deleted else labels

    def weight_array(self) -> NDArray[Any]:
        return np.ones(self.n, np.int64) if self.weights is None else self.weights

    def weights_with_zeros(self) -> NDArray[Any] | None:
        """One for every variable, deleted or not."""
        if not self.deleted:
            return self.weights
        weights = np.zeros(self.vertices.n, self.weight_array().dtype)
        weights[self.kept] = self.weight_array()
        return weights

    @property
    def whole_graph(self) -> LabelledGraph:
        assert self.field is None, "a field has no graph, and must not pass for one with no edges"
        return self.vertices if self.model is None else self.model._labelled_graph

    @cached_property
    def graph(self) -> LabelledGraph:
        """What is left of the graph. That of a `Sources` is built now."""
        return induced(self.whole_graph, self.kept)

    @property
    def tiled(self) -> bool:
        """Whether the variables read space, so that `readers` has tiles for its sources."""
        return self.model is not None and not isinstance(self.model._read, Listing)

    @cached_property
    def readers(self) -> Any:
        """A CSR matrix of ones, of the model's sources by the variables that are left."""
        assert self.model is not None
        readers = self.model._readers(self._budget.share(_TILING_SHARE).expired)
        return (readers[:, self.kept] if self.deleted else readers).astype(np.float64)

    def correlate(self, c: NDArray[np.float64]) -> NDArray[np.float64]:
        """At least ρc, among the variables of the field that are left. Influences have K for ρ."""
        assert self.field is not None
        padded = np.zeros(self.vertices.n)
        padded[self.kept] = c
        if isinstance(self.field, Influences):
            return self.field._overlap(padded)[self.kept]
        return self.field.correlate(in_order(self.vertices, padded))[self.kept]

    @cached_property
    def components(self) -> NDArray[np.int32]:
        """A number for each variable. Those with different numbers are independent, set by set."""
        if self.field is not None:
            return np.zeros(self.n, np.int32)
        if self.model is None:
            return self.graph.components()
        readers, size = self.readers, sum(self.readers.shape)
        rows = np.concatenate([np.zeros(self.n, readers.indptr.dtype), readers.indptr])
        links = csr_array((readers.data, readers.indices, rows), shape=(size, size))
        return connected_components(links, directed=False)[1][: self.n]

    def graph_is_small(self) -> bool:
        """Whether the user gave the graph, or it takes only seconds to build and solve."""
        return self.model is None or self.model._is_small()

    def affordable_graph(self) -> LabelledGraph | None:
        """The graph, unless it would have to be built and the sharing is dense."""
        model, expired = self.model, self._budget.share(_GRAPH_SHARE).expired
        # Tiles overstate who shares with whom, so for shapes first try the graph itself.
        if model is not None and not (self.tiled and model._is_small(expired)):
            crowds = np.diff(self.readers.indptr).astype(np.float64)
            if self.n * (crowds @ crowds) > _AFFORDABLE * crowds.sum():
                return None
        with suppress(InputError):  # past the limit on edges after all
            return self.graph
        return None

    @cached_property
    def longest_edge(self) -> int:
        """In the order of its vertices, any graph is m-dependent for at least this m."""
        if self.graph_is_small():
            return int((self.graph.heads - self.graph.tails).max(initial=0))
        indices, indptr = self.readers.indices, self.readers.indptr
        starts = indptr[:-1][np.diff(indptr) > 0]
        spans = np.maximum.reduceat(indices, starts) - np.minimum.reduceat(indices, starts)
        return int(spans.max(initial=0))


class Found(NamedTuple):
    """A checked certificate for the variables that are left, and what is known of its value."""

    theorem: str
    certificate: Any
    optimal: bool = False

    @property
    def verdict(self) -> str:
        return "It is proved to be the least." if self.optimal else "A smaller one may exist."


def adopt(variables: Variables, given: Any) -> Found:
    """Check a certificate, a result or a file. Its own value is never believed."""
    if isinstance(given, str | os.PathLike):
        given = read_answer(given, variables.vertices)
    certificate = given.certificate if isinstance(given, ResultBase) else given
    if isinstance(certificate, SourceBlocks):
        if variables.model is None:
            raise InputError("blocks of sources need the dependency.Sources, and not only a graph")
        blocks = priced(variables.model, certificate, variables.weights_with_zeros())
        return Found("sources", blocks)
    if isinstance(certificate, EliminationCertificate):
        found = Found("elimination", _elimination(variables, certificate))
    else:
        found = Found("forest", forest_of(variables, _partition(variables, certificate)))
    return found._replace(optimal=_stays_optimal(variables, given, found.certificate.value))


def adopt_start(variables: Variables, given: Any) -> Found:
    """As `adopt`, but a forest or an elimination from before an edit of the graph is mended."""
    if isinstance(given, str | os.PathLike):
        given = read_answer(given, variables.vertices, exact=False)
    certificate = given.certificate if isinstance(given, ResultBase) else given
    try:
        return adopt(variables, given)
    except InvalidCertificate:
        if isinstance(certificate, SourceBlocks):
            raise
    whole = variables.whole_graph
    ones = np.ones(whole.n, np.int64)
    if isinstance(certificate, EliminationCertificate):
        return adopt(variables, packed_ordering(start_ordering(whole, certificate, ones), 0, None))
    return adopt(variables, packed(start_partition(whole, certificate, ones), 0, None))


def forest_of(variables: Variables, partition: Partition) -> Certificate:
    value = evaluate(variables.graph, partition, variables.weight_array())
    return packed(partition, value, variables.weights)


def _partition(variables: Variables, certificate: Any) -> Partition:
    """It may be for the graph with or without the deleted variables."""
    if not variables.deleted:
        return given_partition(variables.graph, certificate)
    with suppress(InvalidCertificate):
        return given_partition(variables.graph, certificate)
    whole = variables.whole_graph
    partition = given_partition(whole, certificate)
    evaluate(whole, partition, np.ones(whole.n, np.int64))
    return Partition.quotient(variables.graph, partition.bags[variables.kept])


def _elimination(variables: Variables, given: EliminationCertificate) -> EliminationCertificate:
    whole = variables.whole_graph
    if variables.deleted and sum(map(len, given.blocks)) == whole.n:
        blocks = given_ordering(whole, given, np.ones(whole.n, np.int64)).blocks
        ordering = Ordering.closed_up(variables.graph.labels, blocks[variables.kept])
        given = packed_ordering(ordering, 0, None)
    return priced_elimination(variables.graph, given, variables.weights)


def _stays_optimal(variables: Variables, result: Any, value: float) -> bool:
    """A proof holds for the weights that it was made with, at any scale, and for its own graph."""
    graph = variables.graph
    if not (isinstance(result, ResultBase) and result.optimal):
        return False
    if not graph.n or result._checksum != graph.checksum():
        return False
    if list(result.certificate._labels) != list(graph.labels):
        return False
    theirs = vertex_weights(graph, own_weights(result.certificate, graph.labels))
    scales = theirs.astype(np.float64) / variables.weight_array().astype(np.float64)
    scale = float(scales[0])
    alike = scale > 0 and np.allclose(scales, scale, rtol=TOLERANCE / 1000, atol=0)
    return bool(alike and math.isclose(value * scale * scale, result.value, rel_tol=TOLERANCE))
