"""The loop that hands rows to the pool and collects them."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from .pool import Pool
from .rows import Row
from .task import Work, cause


def run_all(tasks: Iterable[tuple[Row, Work]], pool: Pool, finish: Callable[[Row], None]) -> None:
    """Call ``finish`` once for each task, as soon as it ends."""
    running: dict[Future[Row], tuple[Row, Work]] = {}
    try:
        for row, work in tasks:
            running[pool.submit(row, work)] = row, work
            _collect(running, pool, finish, patience=0)
            while len(running) >= pool.capacity():
                _collect(running, pool, finish)
        while running:
            _collect(running, pool, finish)
    finally:
        for future in running:
            future.cancel()


def _collect(
    running: dict[Future[Row], tuple[Row, Work]],
    pool: Pool,
    finish: Callable[[Row], None],
    patience: float = 0.5,  # an endless wait would not see every Ctrl-C
) -> None:
    wait(running, patience, FIRST_COMPLETED)
    # `wait` overlooks a future that was cancelled and never taken up.
    for future in [future for future in running if future.done()]:
        row, work = running.pop(future)
        if future.cancelled():
            finish(row.failed("the executor cancelled it"))
        elif isinstance(error := future.exception(), BrokenExecutor):
            pool.replace_broken()
            running[pool.submit(row, work)] = row, work
        else:
            finish(future.result() if error is None else row.failed(cause(error)))
