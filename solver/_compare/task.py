"""The work of a row, as a worker does it."""

import pickle
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from forest_complexity.instances import catalogue

from .._engine.check import check
from .._engine.options import METHODS
from .._engine.solve import solve
from .._kernels import jit
from .._model.certificate_files import Claims
from .._model.certificates import partition_of
from .._model.graph import LabelledGraph, Partition
from .._model.matching import in_order
from .._model.weights import Weights
from .._release import __version__
from .._runtime.workers import stopped_after
from .entrants import Folder
from .rows import Row, cause

BATCH_SECONDS = 0.2  # a batch starts no further row after so long

# A function is stopped after twice its time limit and so many seconds, which cover an import or a
# small compile. It gets one more for so many vertices and edges, to build and check its graph.
_GRACE_SECONDS = 5.0
_SIZE_A_SECOND = 100_000


class Task(NamedTuple):
    """A row to fill in. The graph is bare arrays, so our methods need no class of the user's."""

    row: Row
    graph: LabelledGraph
    weights: Weights | None
    function: bytes | None = None  # a user's method, pickled
    labelling: bytes | None = None  # the labels and attributes that it is shown, pickled
    folder: str | None = None  # where its imports are looked for first
    wants_certificate: bool = False
    is_timed: bool = True
    python: tuple[int, int] = sys.version_info[:2]  # of the process that made the pickles


class Answer(NamedTuple):
    """The row and, if it was wanted, the certificate with the vertices' numbers as labels."""

    row: Row
    partition: Partition | None = None
    claims: Claims | None = None


def run_batch(tasks: Sequence[Task]) -> list[Answer]:
    """Answer the first task, and as many more as are quick."""
    answers, seconds = [], 0.0
    for task in tasks:
        if task.is_timed:
            warm_up(None if task.function else task.row.method)
        started = time.monotonic()
        answers.append(run(task))
        seconds += time.monotonic() - started
        if seconds > BATCH_SECONDS:
            break
    return answers


def run(task: Task) -> Answer:
    """Fill in the row with a checked answer, or with the cause of its failure."""
    row, graph = task.row, task.graph
    if row.version != __version__:  # the caller's executor may reach other machines
        why = f"the worker has version {__version__} of forest-complexity, and not {row.version}"
        return Answer(row.failed(why))
    if task.python != (here := sys.version_info[:2]):  # it would crash on a function's bytecode
        versions = (".".join(map(str, x)) for x in (here, task.python))
        return Answer(row.failed("the worker runs Python {}, and not {}".format(*versions)))
    try:
        with _folder(task.folder, task.function).opened() if task.folder else nullcontext():
            method = _function(task.function, task.folder) if task.function else row.method
            if task.labelling:
                labels, attributes = pickle.loads(task.labelling)
                graph = replace(graph, labels=labels, attributes=attributes)
            weights = in_order(graph, task.weights)
            with stopped_after(_most_seconds(task)):
                options = row.time_limit, row.seed, row.workers
                result = solve(graph, method, weights, *options, memory_limit=row.memory_limit)
        value = check(graph, result.certificate, weights)
    except BaseException as error:
        return Answer(row.failed(cause(error) + (_line_of(error) if task.function else "")))
    if result.interrupted:
        return Answer(row.failed("interrupted"))
    row = row._replace(
        value=value, lower_bound=result.lower_bound, optimal=result.optimal, seconds=result.seconds
    )
    if not task.wants_certificate:
        return Answer(row)
    partition = partition_of(result.certificate).aligned(graph)
    bare = partition._replace(labels=range(graph.n), nodes=range(len(partition.nodes)))
    return Answer(row, bare, result.certificate.claims)


@lru_cache(maxsize=16)
def _function(pickled: bytes, folder: str | None) -> Any:
    """It is loaded once, so that what it compiles or caches serves its later rows."""
    return pickle.loads(pickled)


@lru_cache(maxsize=16)
def _folder(path: str, function: bytes | None) -> Folder:
    """Each function keeps the modules that it has imported."""
    return Folder(path)


def _most_seconds(task: Task) -> float | None:
    if task.function is None or task.row.time_limit is None:
        return None
    size = task.graph.n + task.graph.m
    return 2 * task.row.time_limit + _GRACE_SECONDS + size / _SIZE_A_SECOND


def warm_up(*methods: str | None) -> None:
    """Load or compile the kernels, so that a worker's first row is timed like any other.

    None stands for a user's function.
    """
    jit.stop_interpreting()
    for name in methods:
        _warm_up_once(name)


@cache
def _warm_up_once(name: str | None) -> None:
    with suppress(Exception):  # the rows will meet the same fault, and report it
        solve(catalogue.labelled("grid:3x4"), name or _one_bag, time_limit=0.1, workers=1)
        if name and not METHODS[name].exact:  # large graphs take other kernels
            solve(catalogue.labelled("grid:15x15"), name, time_limit=0.1, workers=1)


def _one_bag(graph: Any, weights: Any, seed: int, time_limit: float | None) -> dict[Any, int]:
    return dict.fromkeys(graph, 0)


def _line_of(error: BaseException) -> str:
    """The place in the user's function at which it failed, if it was running."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if not str(frame.f_globals.get("__name__")).startswith(("forest_complexity", "concurrent")):
            return f" (in {frame.f_code.co_name}, line {line})"
    return ""
