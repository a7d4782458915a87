"""`compare`: methods over graphs, with every row checked and saved as it finishes."""

import logging
import sys
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

from .._engine.options import Options
from .._errors import InputError, show
from .._files.atomic import FilePath
from .._files.outputs import guard
from .._runtime.cluster import require_address
from .comparison import Comparison
from .entrants import entrants
from .plan import Plan
from .pool import Dispatcher, Pool
from .results_file import Evidence, ResultsFile
from .rows import Reference, Row
from .sources import files_of, sources

__all__ = ["Comparison", "compare"]

_MOST_SEEDS = 10**6

_log = logging.getLogger("forest_complexity")


def compare(
    graphs: Any,
    methods: Any = None,
    *,
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    seeds: int | Iterable[int] | None = None,
    workers: int = 1,
    memory_limit: float | None = None,
    reference: bool | float = True,
    format: str | None = None,
    columns: str | Iterable[str | int] | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    results: FilePath | None = None,
    certificates: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Run each method on each graph, and set its λ against the optimum or the best known value.

    A bad file, a function that fails or a crashed worker gives a row with an ``error``, and the run
    goes on. Ctrl-C returns the rows that have finished.

    Parameters
    ----------
    graphs
        A graph as for `solve`, a folder, a graph6 or sparse6 file of many graphs, or the name of an
        instance, a suite or a range such as ``wheel:5..9``; any iterable of those, or of pairs of a
        name and a graph; or a mapping from names to those, or to lists of them.
    methods
        Names of methods, functions ``f(graph, weights, seed, time_limit)`` as for `solve`, and
        programs as `Command`; or a mapping from names to those. By default every heuristic, and
        ``auto``.
    weights, time_limit, seed, memory_limit
        As for `solve`, for each row. A function that far overruns its time limit is stopped.
    seeds
        Several seeds, or how many to take from ``seed`` up. Each has its own rows.
    workers
        Threads for each row.
    reference
        Where neither the rows nor a table of ours have Λ, `auto` looks for it and for a lower
        bound, outside every method's time. Give it so many seconds a graph, or False for none. By
        default it does its fixed amount of work, or takes 2 s above 1,500 vertices.
    format, columns, header, encoding
        How to read the files, as for `read_graph`.
    results
        A file to which each row is added as it finishes. A row that it holds already, for the same
        graph, method, code, options and version, is not run again.
    certificates
        A folder in which to save each row's certificate.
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
    blanks = [_blank_row(time_limit, x, workers, memory_limit) for x in _seeds(seed, seeds)]
    chosen = entrants(methods)
    runs = [(x, blank._replace(method=x.name, code=x.code)) for x in chosen for blank in blanks]
    _require_one_pool(jobs, executor, scheduler)
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        columns = tuple(columns)  # each file needs them again
    reading = {"format": format, "columns": columns, "header": header, "encoding": encoding}
    wanted, listed = Reference(reference), sources(graphs, reading)
    evidence = None if certificates is None else Evidence(certificates)
    inputs = files_of(listed) + [file for x in chosen for file in x.files]
    guard({"results": results}, inputs)
    if results is not None:
        inputs.append(str(Path(results).absolute()))
        for doubtful in (x for x in chosen if x.doubt):
            _log.warning(
                "Saved rows of %s are never reused: it uses a %s, whose state cannot be compared.",
                *map(show, (doubtful.name, doubtful.doubt)),
            )
    interrupted = False
    with ExitStack() as stack:
        file = None if results is None else stack.enter_context(closing(ResultsFile(results)))
        bar = stack.enter_context(_progress_bar(len(listed) * len(runs), progress))
        plan = Plan(runs, weights, reading, file, evidence, wanted, bar)
        names = [None if x.function else x.name for x in chosen]
        try:
            with Pool(names, jobs, blanks[0].workers, executor, scheduler) as pool:
                Dispatcher(plan.jobs(listed), pool).to_the_end()
        except KeyboardInterrupt:
            interrupted = True
        if file:
            file.settle()
    comparison = Comparison([row for row in plan.rows if row], interrupted=interrupted)
    comparison._inputs = inputs
    if file and file.lacks_rows:
        comparison._unsaved.append(f"{results} may lack some rows")
    if evidence and evidence.lacks_files:
        comparison._unsaved.append(f"{certificates} lacks some certificates")
    return comparison


def _seeds(seed: Any, seeds: Any) -> list[int]:
    first = Options.checked(seed=seed).seed
    if seeds is None:
        return [first]
    if isinstance(seeds, Integral) and not isinstance(seeds, bool):
        seeds = range(first, first + int(seeds))
    elif first:
        raise InputError("give seed or a list of seeds, not both")
    several = isinstance(seeds, Iterable) and not isinstance(seeds, str | bytes)
    listed = list(islice(seeds, _MOST_SEEDS + 1)) if several else []
    if not 0 < len(listed) <= _MOST_SEEDS:
        raise InputError(f"seeds must be a count or a list of 1 to {_MOST_SEEDS:,} seeds")
    return list(dict.fromkeys(Options.checked(seed=x).seed for x in listed))


def _blank_row(time_limit: Any, seed: int, workers: Any, memory_limit: Any) -> Row:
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
    if scheduler is not None:
        require_address(scheduler)


def _progress_bar(total: int, progress: bool | None) -> Any:
    from tqdm import tqdm

    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return tqdm(total=total, unit="row", leave=False, disable=not progress)
