"""Where the rows are run: local processes, the caller's executor or a Dask cluster."""

import logging
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack

from forest_complexity._engine.cluster import Cluster
from forest_complexity._engine.options import cores

from . import task
from .processes import Processes
from .rows import Row

_log = logging.getLogger("forest_complexity")


class Pool(ExitStack):
    """Starts nothing until the first row comes, so a finished run costs no process."""

    def __init__(
        self,
        methods: Sequence[str],
        jobs: int | None,
        workers: int,
        executor: Executor | None,
        scheduler: str | None,
    ) -> None:
        super().__init__()
        self._methods, self._jobs, self._workers = methods, jobs, workers
        self._local_jobs = max(1, cores() // workers)
        self._executor, self._scheduler = executor, scheduler
        self._room: Callable[[], int] = lambda: sys.maxsize
        self._local = False

    def capacity(self) -> int:
        """How many rows may be under way. A graph is read only when there is room for it."""
        return self._jobs or self._room()

    def submit(self, row: Row, work: task.Work) -> Future[Row]:
        if self._executor is None:
            self._executor = self._dask() if self._scheduler else self._processes()
        try:
            return self._executor.submit(task.run, row, work)
        except BrokenExecutor:
            self.replace_broken()
            return self._executor.submit(task.run, row, work)

    def replace_broken(self) -> None:
        """A broken executor does not say which row broke it. Local processes find that out."""
        if self._local:
            return
        _log.warning("The executor is broken. Local processes take over.")
        self._jobs = min(self._jobs or self._local_jobs, self._local_jobs)
        self._executor = self._processes()

    def _processes(self) -> Executor:
        processes = Processes(self._jobs or self._local_jobs)
        self.callback(processes.close)
        self._local, self._room = True, lambda: self._local_jobs
        # One worker goes first, so that the kernels compile once and the others find them on disk.
        processes.submit(task.warm_up, *self._methods).exception()
        return processes

    def _dask(self) -> Executor:
        assert self._scheduler
        cluster = self.enter_context(Cluster(self._scheduler))
        self._room = lambda: max(1, cluster.threads() // self._workers)
        return cluster
