"""The variables of a statistic: their differences, and their graph or the sources they read."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.read import as_labelled
from forest_complexity.dependency import Sources, internal

from .._colouring.subgraph import induced
from .differences import on_graph, summarise
from .limits import Limits

# The variables times a typical source's readers, which is near the number of edges. Up to here a
# bound that is tighter with the graph builds it.
_AFFORDABLE = 1.2e7
# Shares of the time that is left. What follows each step takes a few times as long.
_TILING_SHARE, _GRAPH_SHARE = 0.1, 0.3


def read(graph: Any) -> LabelledGraph | Sources:
    """Read a file or an object once. A `Sources` stays as it is."""
    return graph if isinstance(graph, Sources) else as_labelled(graph)


def vertices_of(given: LabelledGraph | Sources) -> LabelledGraph:
    """The labels and attributes that differences and values are matched to. Ignore its edges."""
    return internal.variables_of(given) if isinstance(given, Sources) else given


class Variables:
    """The variables that matter: f does not depend on one with c = 0, so that one is deleted.

    Attributes
    ----------
    model
        The user's `Sources`, or None if only a graph was given.
    kept, labels, c
        The numbers, labels and differences of the variables that are left.
    weights, unit
        c = weights × unit. Equal differences have no weights, so that λ stays a whole number.
    """

    def __init__(self, graph: Any, c: Any, limits: Limits) -> None:
        self._limits = limits
        given = read(graph)
        self.model = given if isinstance(given, Sources) else None
        self._vertices = vertices_of(given)
        differences = on_graph(self._vertices, c)
        self.kept = np.flatnonzero(differences > 0)
        self.c = summarise(differences[self.kept])
        self.weights = None if self.c.equal else differences[self.kept]
        self.unit = self.c.largest if self.c.equal else 1.0
        self.deleted = self._vertices.n - self.c.n

    @property
    def notes(self) -> tuple[str, ...]:
        note = f"The variables that have $c_i = 0$ are left out ({self.deleted} of them)."
        return (note,) if self.deleted else ()

    @cached_property
    def labels(self) -> Sequence[Hashable]:
        labels = self._vertices.labels
        return [labels[v] for v in self.kept.tolist()] if self.deleted else labels

    def weight_array(self) -> NDArray[Any]:
        return np.ones(self.c.n, np.int64) if self.weights is None else self.weights

    def weights_with_zeros(self) -> NDArray[Any] | None:
        """One for every variable, deleted or not."""
        if not self.deleted:
            return self.weights
        weights = np.zeros(self._vertices.n, self.weight_array().dtype)
        weights[self.kept] = self.weight_array()
        return weights

    @property
    def whole_graph(self) -> LabelledGraph:
        return self._vertices if self.model is None else internal.labelled_graph(self.model)

    @cached_property
    def graph(self) -> LabelledGraph:
        """What is left of the graph. That of a `Sources` is built now."""
        return induced(self.whole_graph, self.kept)

    @property
    def tiled(self) -> bool:
        """Whether the variables read space, so that `readers` has tiles for its sources."""
        return self.model is not None and internal.listing(self.model) is None

    @cached_property
    def readers(self) -> Any:
        """A CSR matrix of ones, of the model's sources by the variables that are left."""
        assert self.model is not None
        readers = internal.readers(self.model, self._limits.timer(_TILING_SHARE))
        return (readers[:, self.kept] if self.deleted else readers).astype(np.float64)

    def graph_is_small(self) -> bool:
        """Whether the user gave the graph, or it takes only seconds to build and solve."""
        return self.model is None or internal.is_small(self.model)

    def affordable_graph(self) -> LabelledGraph | None:
        """The graph, unless it would have to be built and the sharing is dense."""
        model, expired = self.model, self._limits.timer(_GRAPH_SHARE)
        # Tiles overstate who shares with whom, so for shapes first try the graph itself.
        if model is not None and not (self.tiled and internal.is_small(model, expired)):
            crowds = np.diff(self.readers.indptr).astype(np.float64)
            if self.c.n * (crowds @ crowds) > _AFFORDABLE * crowds.sum():
                return None
        with suppress(InputError):  # past the limit on edges after all
            return self.graph
        return None

    def degrees(self) -> tuple[NDArray[np.int64], bool]:
        """At least each degree, and whether they are exact."""
        graph, n = self.affordable_graph(), self.c.n
        if graph is not None:
            return np.bincount(np.concatenate([graph.tails, graph.heads]), minlength=n), True
        others = self.readers.T @ np.maximum(np.diff(self.readers.indptr) - 1, 0)
        return np.minimum(others, n - 1).astype(np.int64), False

    def longest_edge(self) -> int:
        """In the order of its vertices, any graph is m-dependent for at least this m."""
        if self.graph_is_small():
            return int((self.graph.heads - self.graph.tails).max(initial=0))
        indices, indptr = self.readers.indices, self.readers.indptr
        starts = indptr[:-1][np.diff(indptr) > 0]
        spans = np.maximum.reduceat(indices, starts) - np.minimum.reduceat(indices, starts)
        return int(spans.max(initial=0))

    def is_forest(self) -> bool:
        return bool(self.graph.m == self.graph.n - self.graph.components().max(initial=-1) - 1)
