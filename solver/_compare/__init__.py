"""`compare`: methods over graphs, with every row checked and saved as it finishes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from numbers import Integral
from typing import Any

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import FilePath
from forest_complexity._engine.methods import METHODS
from forest_complexity._engine.options import Options

from .comparison import Comparison
from .pool import Pool
from .results_file import ResultsFile
from .rows import Row
from .run import run_all
from .sources import Source, sources
from .task import Work, cause

__all__ = ["Comparison", "compare"]


def compare(
    graphs: Any,
    methods: str | Iterable[str] | None = None,
    *,
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int = 1,
    memory_limit: float | None = None,
    format: str | None = None,
    results: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Run each method on each graph, and set its λ against the optimum or the best known value.

    A bad file or a crashed worker gives a row with an ``error``, and the run goes on. Ctrl-C
    returns the rows that have finished.

    Parameters
    ----------
    graphs
        A graph as for `solve`, a folder, or the name of an instance or a suite; a list of those;
        or a mapping from names to those.
    methods
        Names of methods. By default every heuristic, and ``auto``.
    weights, time_limit, seed, memory_limit
        As for `solve`, for each row.
    workers
        Threads for each row.
    format
        The format of the files, as for `read_graph`.
    results
        A file to which each row is added as it finishes. A row that it holds already, for the same
        graph, method, options and version, is not run again.
    jobs
        Rows to run at once. By default as many as fill the cores, or the executor.
    executor
        Any `concurrent.futures.Executor`, which is left open. By default, local processes.
    scheduler
        The address of a Dask scheduler to use instead.
    progress
        Whether to show a progress bar. By default it shows on a terminal and in a notebook.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> for row in fc.compare("karate", "layering").rows:
    ...     print(row.value, row.best, f"{row.gap:.0%}", row.gap_to)
    916 542 69% optimum
    """
    names = _checked_methods(methods)
    blank = _blank_row(time_limit, seed, workers, memory_limit)
    _require_one_pool(jobs, executor, scheduler)
    listed = sources(graphs, own_files=[results])
    requests = [blank._replace(graph=s.name, method=m).request() for s in listed for m in names]
    done: dict[tuple[object, ...], Row] = {}
    interrupted = False
    with ExitStack() as stack:
        file = None
        if results is not None:
            file = stack.enter_context(closing(ResultsFile(results, set(requests))))
        saved = {(row.request(), row.fingerprint): row for row in (file.rows if file else [])}
        bar = stack.enter_context(_progress_bar(len(requests), progress))
        pool = stack.enter_context(Pool(names, jobs, blank.workers, executor, scheduler))

        def finish(row: Row) -> None:
            if file and (row.request(), row.fingerprint) not in saved:
                file.append(row)
            done[row.request()] = row
            bar.update()

        try:
            run_all(_tasks(listed, names, blank, weights, format, saved, finish), pool, finish)
        except KeyboardInterrupt:
            interrupted = True
    return Comparison([done[key] for key in requests if key in done], interrupted=interrupted)


def _tasks(
    listed: Sequence[Source],
    methods: Sequence[str],
    blank: Row,
    weights: Any,
    format: str | None,
    saved: Mapping[Any, Row],
    finish: Callable[[Row], None],
) -> Iterator[tuple[Row, Work]]:
    """Yield the rows that need a worker, and finish the others."""
    for source in listed:
        row = blank._replace(graph=source.name)
        try:
            work = Work.of(source.load(format), weights)
        except Exception as error:
            for method in methods:
                finish(row._replace(method=method).failed(cause(error)))
            continue
        row = row._replace(
            vertices=work.graph.n,
            edges=work.graph.m,
            instance=source.instance if weights is None else None,  # the table is unweighted
            fingerprint=work.fingerprint(),
        )
        for method in methods:
            row = row._replace(method=method)
            if earlier := saved.get((row.request(), row.fingerprint)):
                finish(earlier)
            else:
                yield row, work


def _checked_methods(methods: Any) -> list[str]:
    if methods is None:
        return [*(name for name in METHODS if not METHODS[name].exact and name != "auto"), "auto"]
    listed = isinstance(methods, Iterable) and not isinstance(methods, str)
    names = list(methods) if listed else [methods]
    names = [Options.checked(name).method for name in names]
    if not names:
        raise InputError("there are no methods to compare")
    return list(dict.fromkeys(names))


def _blank_row(time_limit: Any, seed: Any, workers: Any, memory_limit: Any) -> Row:
    limits = Options.checked("auto", time_limit, seed, workers, memory_limit)
    return Row(
        graph="",
        method="",
        seed=limits.seed,
        time_limit=limits.time_limit,
        workers=limits.workers,
        memory_limit=None if memory_limit is None else float(limits.memory_limit),
    )


def _require_one_pool(jobs: Any, executor: Any, scheduler: Any) -> None:
    if jobs is not None and (isinstance(jobs, bool) or not isinstance(jobs, Integral) or jobs < 1):
        raise InputError(f"jobs must be a whole number ≥ 1, not {show(jobs)}")
    if executor is not None and scheduler is not None:
        raise InputError("give an executor or a scheduler, not both")
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, such as a Dask client's "
            f"get_executor(), not {show(executor)}"
        )
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler):
        raise InputError(f"scheduler must be an address, not {show(scheduler)}")


def _progress_bar(total: int, progress: bool | None) -> Any:
    from tqdm import tqdm

    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return tqdm(total=total, unit="row", leave=False, disable=not progress)
