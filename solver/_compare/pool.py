"""Where the rows are run: local processes, the caller's executor or a Dask cluster."""

import logging
import queue
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple

from .._engine.options import cores
from .._runtime.cluster import Cluster
from .._runtime.workers import Worker
from . import task
from .task import BATCH_SECONDS, Answer, Task, cause, run_batch

# A user's function on an executor that is not ours runs in a process apart.
#
# A thread cannot be stopped, and a crash would take a Dask worker or the caller's program with it.
# So the executor's worker hands the batch to a `Worker`, which waits a while for the next one.

_IDLE_SECONDS = 10.0

# Each belongs to one run, as a later run may need newer copies of the modules that it has imported.
_idle: dict[Worker, tuple[str, threading.Timer]] = {}
_lock = threading.Lock()


def run_apart(run: str, tasks: Sequence[Task]) -> list[Answer]:
    worker = _take(run) or Worker()
    try:
        answers = worker.call(run_batch, tasks)
    except BaseException:
        worker.close()
        raise
    timer = threading.Timer(_IDLE_SECONDS, _retire, [worker])
    timer.daemon = True
    with _lock:
        _idle[worker] = run, timer
    timer.start()
    return answers


def _take(run: str) -> Worker | None:
    with _lock:
        worker = next((w for w, (owner, _) in _idle.items() if owner == run and w.alive()), None)
        if worker:
            _idle.pop(worker)[1].cancel()
        return worker


def _retire(worker: Worker) -> None:
    with _lock:
        idle = _idle.pop(worker, None)
    if idle:
        worker.close()


# An executor of local processes, of which each can die alone.
#
# The standard library's pool fails every task when one worker dies, and its workers import the
# caller's script again, which needs a ``__main__`` guard. These are fresh interpreters that import
# only this package.


class Processes(ThreadPoolExecutor):
    """Each thread hands its call to an idle process, or starts one."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, "forest-complexity-compare")
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._started: list[Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, fn, *args, **kwargs)

    def close(self) -> None:
        """End the workers at once, busy or not."""
        with self._lock:
            self._closed = True
            for worker in self._started:
                worker.kill()
        self.shutdown(cancel_futures=True)
        for worker in self._started:
            worker.close()

    def _call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        worker = self._take()
        try:
            return worker.call(function, *arguments, **keywords)
        finally:
            self._idle.put(worker)

    def _take(self) -> Worker:
        with self._lock:
            if self._closed:
                raise ChildProcessError("the run has ended")
            while not self._idle.empty():
                worker = self._idle.get()
                if worker.alive():
                    return worker
            self._started.append(Worker())
            return self._started[-1]


# Where the rows are run: local processes, the caller's executor or a Dask cluster.

_log = logging.getLogger("forest_complexity")
_MOST_QUEUED = 1000  # batches in the caller's executor, whose size is unknown


class Pool(ExitStack):
    """Starts nothing until the first row comes, so a finished run costs no process."""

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
        self._local_jobs = max(1, cores() // workers)
        self._executor, self._scheduler = executor, scheduler
        self._room: Callable[[], int] = lambda: _MOST_QUEUED
        self._local = False
        self._run = uuid.uuid4().hex

    def capacity(self) -> int:
        """How many batches may be under way. A graph is read only when there is room for it."""
        try:
            return self._jobs or self._room()
        except BrokenExecutor as error:
            self.replace_broken(error)
            return self.capacity()

    def submit(self, tasks: Sequence[task.Task]) -> Future[list[task.Answer]]:
        if self._executor is None:
            self._executor = self._dask() if self._scheduler else self._processes()
        if self._local:
            return self._executor.submit(task.run_batch, tasks)
        try:
            if any(each.function for each in tasks):
                return self._executor.submit(run_apart, self._run, tasks)
            return self._executor.submit(task.run_batch, tasks)
        except Exception as error:  # a Dask client that has lost its scheduler raises a bare one
            self.replace_broken(error)
            return self.submit(tasks)

    def replace_broken(self, error: BaseException) -> None:
        """A broken executor does not say which row broke it. Local processes find that out."""
        if self._local:
            return
        why = str(error) if self._scheduler else f"the executor is broken ({task.cause(error)})"
        _log.warning("Local processes finish the remaining rows, as %s.", why)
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


# The loop that hands tasks to the pool, in batches where they are quick, and collects answers.

_TINY = 64  # vertices: a larger graph takes longer to solve than to send
_LARGEST_BATCH = 100
_PATIENCE = 0.5  # seconds: an endless wait would not see every Ctrl-C


class Job(NamedTuple):
    """``finish`` takes the answer, and may return a job that follows from it."""

    task: Task
    finish: Callable[[Answer], "Job | None"]


class Run:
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
