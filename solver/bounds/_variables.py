"""A graph with its differences, and the checked certificates that bounds on it rest on."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .._certificate import Certificate, Numbered
from .._check import aligned, as_certificate, evaluate, numbered
from .._core import clock
from .._core.budget import Budget
from .._errors import InputError, show
from .._graph import LabelledGraph
from .._methods import METHODS
from .._read import as_labelled
from .._solve import checked_limits, solve
from ._colouring import FractionalColouring
from ._differences import on_graph, summarise

_LIMITS = ("time_limit", "seed", "workers", "memory_limit")
_OPTIONS = ("method", *_LIMITS, "initial", "on_progress")


class Variables:
    """The variables that matter: f does not depend on one with c = 0, so that one is deleted.

    Attributes
    ----------
    graph, c
        What is left of the graph and of the differences.
    weights, unit
        c = weights × unit. Equal differences have no weights, so that λ stays a whole number.
    """

    def __init__(self, graph: Any, c: Any, result: Any, options: Mapping[str, Any]) -> None:
        self._started = clock.now()
        self._limits = _checked_options(options, result)
        self._whole = as_labelled(graph)
        differences = on_graph(self._whole, c)
        self._kept = np.flatnonzero(differences > 0)
        self.graph = _induced(self._whole, self._kept)
        self.c = summarise(differences[self._kept])
        self.weights = None if self.c.equal else differences[self._kept]
        self.unit = self.c.largest if self.c.equal else 1.0
        self._options = dict(options)
        if options.get("initial") is not None:
            self._options["initial"] = self._adopt(options["initial"])
        self._given = None if result is None else self._adopt(result)

    @property
    def notes(self) -> tuple[str, ...]:
        deleted = self._whole.n - self.graph.n
        note = f"The graph is taken without the variables that have $c_i = 0$ ({deleted} of them)."
        return (note,) if deleted else ()

    def is_forest(self) -> bool:
        graph = self.graph
        links = coo_array((np.ones(graph.m), (graph.tails, graph.heads)), shape=(graph.n, graph.n))
        return bool(graph.m == graph.n - connected_components(links, directed=False)[0])

    def as_it_stands(self) -> Certificate:
        """A forest as its own approximation."""
        return self._price(_quotient(self.graph, np.arange(self.graph.n)))

    def approximation(self) -> tuple[Certificate, bool]:
        """The caller's or the solver's certificate, and whether its λ is proved to be least."""
        if self._given is not None:
            return self._given, False
        options = dict(self._options)
        if options.get("time_limit") is not None:
            options["time_limit"] = max(0.0, self._started + self._limits.deadline - clock.now())
        result = solve(self.graph, weights=self.weights, **options)
        return result.certificate, result.optimal

    def colouring(self, share: float) -> FractionalColouring:
        """A colouring, found in this share of the time limit."""
        from ._chromatic import fractional_colouring

        deadline = self._started + share * self._limits.deadline
        return fractional_colouring(self.graph, self._limits.seed, deadline)

    def _adopt(self, result: Any) -> Certificate:
        """Check the caller's partition and price it with c. Its own λ is never believed."""
        certificate = as_certificate(getattr(result, "certificate", result))
        if self.graph is self._whole or self._fits_what_is_left(certificate):
            return self._price(aligned(self.graph, certificate))
        partition = aligned(self._whole, certificate)
        evaluate(self._whole, partition, np.ones(self._whole.n, np.int64))
        return self._price(_quotient(self.graph, partition.bags[self._kept]))

    def _fits_what_is_left(self, certificate: Certificate) -> bool:
        return len(numbered(certificate).labels) == self.graph.n

    def _price(self, partition: Numbered) -> Certificate:
        weights = np.ones(self.graph.n, np.int64) if self.weights is None else self.weights
        value = evaluate(self.graph, partition, weights)
        partition = partition._replace(nodes=range(len(partition.nodes)))
        return Certificate._from_arrays(partition, value, self.weights)


def sample(graph: Any, result: Any, options: Mapping[str, Any]) -> Variables:
    """The points of a training sample, all with the difference 1."""
    variables = Variables(graph, 1, result, options)
    if variables.graph.n == 0:
        raise InputError("graph has no vertices, and a training error needs at least one point")
    return variables


def _checked_options(options: Mapping[str, Any], result: Any) -> Budget:
    """Refuse a bad option here, as some bounds never reach the solver."""
    for name in options:
        if name not in _OPTIONS:
            raise InputError(
                f"unknown option {show(name)}: choose from result, {', '.join(_OPTIONS)}"
            )
    method = options.get("method", "auto")
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"unknown method {show(method)}: choose from {', '.join(METHODS)}")
    if result is not None and (method != "auto" or options.get("initial") is not None):
        raise InputError("result= is used as it is, with no solve; to improve on it, give initial=")
    return checked_limits(**{name: options[name] for name in _LIMITS if name in options})


def _induced(graph: LabelledGraph, kept: Any) -> LabelledGraph:
    if len(kept) == graph.n:
        return graph
    number = np.full(graph.n, -1, np.int32)
    number[kept] = np.arange(len(kept))
    tails, heads = number[graph.tails], number[graph.heads]
    both = (tails >= 0) & (heads >= 0)
    return LabelledGraph([graph.labels[v] for v in kept.tolist()], tails[both], heads[both])


def _quotient(graph: LabelledGraph, bags: Any) -> Numbered:
    """The partition with only the nodes and edges that the graph forces, which never costs more."""
    used, bags = np.unique(bags, return_inverse=True)
    forest = LabelledGraph.from_links(range(len(used)), bags[graph.tails], bags[graph.heads])
    return Numbered(
        graph.labels, bags, forest.labels, np.column_stack([forest.tails, forest.heads])
    )
