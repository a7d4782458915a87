"""Where the rows are run: local processes, the caller's executor or a Dask cluster.

A *batch* is a list of rows that travel together, as a tiny graph takes longer to send than to
solve. `Pool` chooses where a batch goes, and `Dispatcher` forms batches and collects their answers.
"""

import logging
import queue
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from .._engine.options import cores
from .._runtime.cluster import Cluster
from .._runtime.workers import Workers
from .rows import cause
from .task import BATCH_SECONDS, Answer, Task, run_batch, warm_up

_log = logging.getLogger("forest_complexity")

_MOST_QUEUED = 1000  # batches in the caller's executor, whose size is unknown
_TINY = 64  # vertices: a larger graph travels alone
_LARGEST_BATCH = 100
_PATIENCE = 0.5  # seconds: an endless wait would not see every Ctrl-C


@cache
def _workers_of(run: str) -> Workers:
    """Each run has its own, as a later one may need newer copies of the user's modules."""
    return Workers()


def call_apart(run: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Make the call in a process apart, from whichever thread or machine an executor chose.

    A thread cannot be stopped, and a crash would take a Dask worker or the caller's program along.
    """
    return _workers_of(run).call(function, *arguments)


class Pool(ExitStack):
    """Starts nothing until the first row comes, so a finished run costs no process.

    ``methods`` are those to warm up, and ``workers`` is the number of threads that a row takes.
    """

    def __init__(
        self,
        methods: Sequence[str | None],
        jobs: int | None,
        workers: int,
        executor: Executor | None,
        scheduler: str | None,
    ) -> None:
        super().__init__()
        self._methods, self._jobs, self._workers = methods, jobs, workers
        self._executor, self._scheduler = executor, scheduler
        self._filling = max(1, cores() // workers)  # so many rows at once fill the local cores
        self._is_local = False
        self._run = uuid.uuid4().hex
        self.callback(_workers_of(self._run).close)

    def capacity(self) -> int:
        """How many batches may be under way. A graph is read only when there is room for it."""
        if self._jobs or not isinstance(self._executor, Cluster):
            return self._jobs or _MOST_QUEUED
        try:
            return max(1, self._executor.threads() // self._workers)
        except BrokenExecutor as error:
            self.replace_broken(error)
            return self.capacity()

    def submit(self, tasks: Sequence[Task]) -> Future[list[Answer]]:
        if self._executor is None and self._scheduler:
            self._executor = self.enter_context(Cluster(self._scheduler))
        executor = self._executor or self._go_local(self._jobs or self._filling)
        try:
            if self._is_local or any(task.function for task in tasks):
                return executor.submit(call_apart, self._run, run_batch, tasks)
            return executor.submit(run_batch, tasks)
        except Exception as error:  # a Dask client that has lost its scheduler raises a bare one
            if self._is_local:
                raise
            self.replace_broken(error)
            return self.submit(tasks)

    def replace_broken(self, error: BaseException) -> None:
        """A broken executor does not say which row broke it. Local processes find that out."""
        if not self._is_local:
            why = str(error) if self._scheduler else f"the executor is broken ({cause(error)})"
            _log.warning("Local processes finish the remaining rows, as %s.", why)
            self._go_local(min(self._jobs or self._filling, self._filling))

    def _go_local(self, jobs: int) -> Executor:
        """Use threads that each wait on a worker. They can end only once the workers have."""
        threads = ThreadPoolExecutor(jobs, "forest-complexity-compare")
        self.callback(threads.shutdown, cancel_futures=True)
        self.callback(_workers_of(self._run).close)
        self._executor, self._jobs, self._is_local = threads, jobs, True
        # One worker goes first, so that the kernels compile once and the others find them on disk.
        threads.submit(call_apart, self._run, warm_up, *self._methods).exception()
        return threads


class Job(NamedTuple):
    """``finish`` takes the answer, and may return a job that follows from it."""

    task: Task
    finish: Callable[[Answer], "Job | None"]


class Dispatcher:
    """Calls each job's ``finish`` once, as soon as its batch ends."""

    def __init__(self, jobs: Iterable[Job], pool: Pool) -> None:
        self._jobs: Iterator[Job] = iter(jobs)
        self._pool = pool
        self._again: deque[list[Job]] = deque()  # batches that go before any new job
        self._following: deque[Job] = deque()
        self._running: dict[Future[list[Answer]], list[Job]] = {}
        self._ended: queue.SimpleQueue[Future[list[Answer]]] = queue.SimpleQueue()
        self._batch_size = 1

    def to_the_end(self) -> None:
        try:
            while True:
                if self._ended.empty() and self._has_room() and (batch := self._next_batch()):
                    future = self._pool.submit([job.task for job in batch])
                    self._running[future] = batch
                    future.add_done_callback(self._ended.put)
                elif self._running:
                    self._collect()
                else:
                    return
        finally:
            for future in self._running:
                future.cancel()

    def _has_room(self) -> bool:
        return not self._running or len(self._running) < self._pool.capacity()

    def _next_batch(self) -> list[Job]:
        if self._again:
            return self._again.popleft()
        batch: list[Job] = []
        following = (self._following.popleft() for _ in range(len(self._following)))
        for job in chain(following, self._jobs):
            if batch and job.task.graph.n > _TINY:
                self._again.append([job])
                break
            batch.append(job)
            if len(batch) >= self._batch_size or job.task.graph.n > _TINY:
                break
        return batch

    def _collect(self) -> None:
        try:
            future = self._ended.get(timeout=_PATIENCE)
        except queue.Empty:
            return
        batch = self._running.pop(future)
        error = CancelledError() if future.cancelled() else future.exception()
        if error is None:
            self._answered(batch, future.result())
        elif isinstance(error, BrokenExecutor | CancelledError):
            self._pool.replace_broken(error)
            self._again.append(batch)
        elif len(batch) > 1:  # alone, each row shows whether it is to blame
            self._again.extend([job] for job in batch)
            self._batch_size = 1
        else:
            self._finish(batch[0], Answer(batch[0].task.row.failed(cause(error))))

    def _finish(self, job: Job, answer: Answer) -> None:
        if following := job.finish(answer):
            self._following.append(following)

    def _answered(self, batch: list[Job], answers: list[Answer]) -> None:
        for job, answer in zip(batch, answers, strict=False):
            self._finish(job, answer)
        # The next batches are sized to take half their time, if rows stay as quick as these.
        mean = sum(answer.row.seconds or 0 for answer in answers) / len(answers)
        fitting = BATCH_SECONDS / 2 / mean if mean else 2 * len(answers)
        self._batch_size = size = max(1, min(_LARGEST_BATCH, int(fitting)))
        rest = batch[len(answers) :]
        self._again.extend(rest[first : first + size] for first in range(0, len(rest), size))
