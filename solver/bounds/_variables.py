"""A graph with its differences, and the checked certificates that bounds on it rest on."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from forest_complexity._core import clock
from forest_complexity._data.certificate import Certificate, as_certificate, packed, partition_of
from forest_complexity._data.checker import evaluate
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.partition import Partition
from forest_complexity._engine.options import Options
from forest_complexity._engine.solve import solve
from forest_complexity._io.read import as_labelled

from ._colouring.fractional import FractionalColouring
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
        return bool(self.graph.m == self.graph.n - self.graph.components().max(initial=-1) - 1)

    def as_it_stands(self) -> Certificate:
        """A forest as its own approximation."""
        return self._price(Partition.quotient(self.graph, np.arange(self.graph.n)))

    def approximation(self) -> tuple[Certificate, bool]:
        """The caller's or the solver's certificate, and whether its λ is proved to be least."""
        if self._given is not None:
            return self._given, False
        options = dict(self._options)
        if self._limits.time_limit is not None:
            options["time_limit"] = max(0.0, self._started + self._limits.time_limit - clock.now())
        result = solve(self.graph, weights=self.weights, **options)
        return result.certificate, result.optimal

    def colouring(self, share: float) -> FractionalColouring:
        """A colouring, found in this share of the time limit."""
        from ._colouring.chromatic import fractional_colouring

        seconds = self._limits.time_limit
        deadline = np.inf if seconds is None else self._started + share * seconds
        return fractional_colouring(self.graph, self._limits.seed, deadline)

    def _adopt(self, result: Any) -> Certificate:
        """Check the caller's partition and price it with c. Its own λ is never believed."""
        certificate = as_certificate(getattr(result, "certificate", result))
        if self.graph is self._whole or self._fits_what_is_left(certificate):
            return self._price(partition_of(certificate).aligned(self.graph))
        partition = partition_of(certificate).aligned(self._whole)
        evaluate(self._whole, partition, np.ones(self._whole.n, np.int64))
        return self._price(Partition.quotient(self.graph, partition.bags[self._kept]))

    def _fits_what_is_left(self, certificate: Certificate) -> bool:
        return len(partition_of(certificate).labels) == self.graph.n

    def _price(self, partition: Partition) -> Certificate:
        weights = np.ones(self.graph.n, np.int64) if self.weights is None else self.weights
        value = evaluate(self.graph, partition, weights)
        return packed(partition, value, self.weights)


def sample(graph: Any, result: Any, options: Mapping[str, Any]) -> Variables:
    """The points of a training sample, all with the difference 1."""
    variables = Variables(graph, 1, result, options)
    if variables.graph.n == 0:
        raise InputError("graph has no vertices, and a training error needs at least one point")
    return variables


def _checked_options(options: Mapping[str, Any], result: Any) -> Options:
    """Refuse a bad option here, as some bounds never reach the solver."""
    for name in options:
        if name not in _OPTIONS:
            raise InputError(
                f"unknown option {show(name)}: choose from result, {', '.join(_OPTIONS)}"
            )
    method = options.get("method", "auto")
    if result is not None and (method != "auto" or options.get("initial") is not None):
        raise InputError("result= is used as it is, with no solve; to improve on it, give initial=")
    return Options.checked(method, **{name: options[name] for name in _LIMITS if name in options})


def _induced(graph: LabelledGraph, kept: Any) -> LabelledGraph:
    if len(kept) == graph.n:
        return graph
    number = np.full(graph.n, -1, np.int32)
    number[kept] = np.arange(len(kept))
    tails, heads = number[graph.tails], number[graph.heads]
    both = (tails >= 0) & (heads >= 0)
    return LabelledGraph([graph.labels[v] for v in kept.tolist()], tails[both], heads[both])
