"""The work of one row, as a worker does it."""

import hashlib
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.weights import Weights, vertex_weights
from forest_complexity._engine.check import check
from forest_complexity._engine.methods import METHODS
from forest_complexity._engine.solve import solve
from forest_complexity.instances import internal
from forest_complexity.instances.internal import fingerprint

from .rows import Row


class Work(NamedTuple):
    """A graph as arrays alone, so that a worker needs neither the file nor the user's classes."""

    graph: LabelledGraph
    weights: Weights | None

    @classmethod
    def of(cls, graph: LabelledGraph, weights: Any) -> "Work":
        bare = LabelledGraph(range(graph.n), graph.tails, graph.heads)
        return cls(bare, None if weights is None else vertex_weights(graph, weights))

    def fingerprint(self) -> str:
        edges = fingerprint(self.graph)
        if self.weights is None:
            return edges
        return hashlib.sha256(f"{edges} {self.weights.tolist()}".encode()).hexdigest()[:16]


def run(row: Row, work: Work) -> Row:
    """Fill in the row with a checked answer, or with the cause of its failure."""
    try:
        warm_up(row.method)
        result = solve(
            work.graph,
            row.method,
            work.weights,
            row.time_limit,
            row.seed,
            row.workers,
            memory_limit=row.memory_limit,
        )
        value = check(work.graph, result.certificate, work.weights)
    except Exception as error:
        return row.failed(cause(error))
    if result.interrupted:
        return row.failed("interrupted")
    return row._replace(
        value=value, lower_bound=result.lower_bound, optimal=result.optimal, seconds=result.seconds
    )


@cache
def warm_up(*methods: str) -> None:
    """Load or compile the kernels, so that a worker's first row is timed like any other."""
    for method in methods:
        with suppress(Exception):  # the rows will meet the same fault, and report it
            solve(internal.labelled("grid:3x4"), method, time_limit=0.1, workers=1)
            if not METHODS[method].exact:  # large graphs take other kernels
                solve(internal.labelled("grid:15x15"), method, time_limit=0.1, workers=1)


def cause(error: BaseException) -> str:
    text = " ".join(str(error).splitlines())[:1000]
    if isinstance(error, InputError | ChildProcessError):
        return text
    return f"{type(error).__name__}: {text}".removesuffix(": ")
