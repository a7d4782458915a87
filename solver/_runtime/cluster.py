"""A connection to a Dask scheduler, as an executor that says when the cluster is lost."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from .._errors import InputError, show
from .._release import __version__

T = TypeVar("T")

_log = logging.getLogger("forest_complexity")

_ROLL_CALL = 0.25  # seconds between two questions to the scheduler
_ANSWER = 1.0  # seconds to wait for it at a time
_LONGEST_SILENCE = 30.0  # seconds, of a scheduler whose connection stays open
_GREETING = 10.0  # seconds for all workers to tell their versions
_RESTART = 5.0  # seconds with no worker, in which Dask may start a dead one again

# It travels as source, which runs whatever the worker has installed. Bytecode could crash it.
_ON_THE_WORKER = """
import importlib, pickle, sys

try:
    found = "version " + importlib.import_module("forest_complexity").__version__
except ImportError:
    found = "no copy"
if tuple(sys.version_info[:2]) != python:
    raise ChildProcessError(
        "the Dask worker runs Python %d.%d, and this is Python %d.%d: use the same minor version "
        "on every worker" % (*sys.version_info[:2], *python)
    )
if found != "version " + version:
    raise ChildProcessError(
        f"the Dask worker has {found} of forest-complexity, and this is {version}: "
        "install the same version on every worker"
    )
answer = call and pickle.loads(call)()
"""


def require_address(scheduler: Any) -> None:
    if not (isinstance(scheduler, str) and scheduler):
        raise InputError(f"scheduler must be an address, not {show(scheduler)}")


class Cluster(Executor):
    """Connects at once. `close`, or the end of a ``with`` block, drops what has not finished.

    The cluster is *lost* when its scheduler dies, or when it has had workers and all are gone. Then
    every unfinished call fails with `concurrent.futures.BrokenExecutor`, whose message gives the
    cause, and `submit` and `threads` raise the same from there on.

    A worker with another version of this package, or another minor version of Python, is refused
    with `InputError`. If one joins later, each call that it is given fails with
    `ChildProcessError`, before any of the call is unpickled.
    """

    def __init__(self, address: str) -> None:
        require_address(address)
        try:
            from distributed import Client
        except ImportError:
            raise InputError('a scheduler needs Dask: pip install ".[dask]"') from None
        try:
            self._client: Any = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".splitlines())
            raise InputError(f"no Dask scheduler at {show(address)}: {cause}") from None
        logging.getLogger("distributed.client").addFilter(_is_news)
        self._executor = self._client.get_executor(pure=False)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._unfinished: set[Future[Any]] = set()
        self._loss: str | None = None
        try:
            self._threads: int = sum(self._client.nthreads().values())
            self._require_versions()
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._watch, daemon=True).start()

    def threads(self) -> int:
        """How many calls the workers can run at once, as of a moment ago. It may be 0.

        Dask blames a death on every call that the worker holds, so submit no more than this.
        """
        if self._loss:
            raise BrokenExecutor(self._loss)
        return self._threads

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Run a call on some worker. If that worker dies, Dask gives the call to another."""
        import cloudpickle

        call = _guarded(cloudpickle.dumps(partial(fn, *args, **kwargs)))
        future: Future[T] = Future()
        with self._lock:
            if self._loss:
                raise BrokenExecutor(self._loss)
            self._unfinished.add(future)
        try:
            self._executor.submit(call).add_done_callback(partial(self._pass_on, future))
        except Exception:  # Dask raises a bare one once its connection has closed
            self._lose("the Dask scheduler is gone")
        return future

    def close(self) -> None:
        self._closed.set()
        self._lose("the connection to the Dask cluster is closed")
        with suppress(OSError):  # a scheduler that hangs
            self._client.close(timeout=_ANSWER)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.close()

    def _require_versions(self) -> None:
        ask = partial(self._client.run, _guarded(None), on_error="return")
        try:
            outcomes = self._client.sync(ask, callback_timeout=_GREETING)
        except TimeoutError:  # each call checks the versions again
            _log.warning("A Dask worker does not answer, and may be frozen.")
            return
        for worker, outcome in sorted(outcomes.items()):
            if isinstance(outcome, ChildProcessError):
                raise InputError(f"{worker}: {outcome}")
        if not outcomes:
            _log.warning("Waiting for the Dask cluster's first worker.")

    def _pass_on(self, future: Future[T], remote: Future[T]) -> None:
        if remote.cancelled() or self._client.status != "running":
            self._lose("the Dask scheduler is gone")
            return
        with self._lock:
            self._unfinished.discard(future)
        with suppress(InvalidStateError):  # it was cancelled, or has failed with the cluster
            if (error := remote.exception()) is None:
                future.set_result(remote.result())
            else:
                future.set_exception(error)

    def _watch(self) -> None:
        answered = time.monotonic()
        staffed = answered if self._threads else None  # when it last had a worker
        while not (self._closed.wait(_ROLL_CALL) or self._loss):
            with suppress(Exception):  # a silence, which is judged below
                self._threads = sum(self._client.nthreads(callback_timeout=_ANSWER).values())
                answered = time.monotonic()
                staffed = answered if self._threads else staffed
            if self._client.status != "running" or time.monotonic() > answered + _LONGEST_SILENCE:
                self._lose("the Dask scheduler is gone")
            elif staffed is not None and answered > staffed + _RESTART:
                self._lose("every Dask worker is gone")

    def _lose(self, cause: str) -> None:
        with self._lock:
            self._loss = self._loss or cause
            unfinished, self._unfinished = self._unfinished, set()
        for future in unfinished:
            with suppress(InvalidStateError):
                future.set_exception(BrokenExecutor(self._loss))


def _guarded(call: bytes | None) -> Callable[[], Any]:
    """The pickled call behind the check of versions, made of built-ins alone."""
    names = {"python": tuple(sys.version_info[:2]), "version": __version__, "call": call}
    return partial(eval, "exec(source, globals()) or answer", {"source": _ON_THE_WORKER, **names})


def _is_news(record: logging.LogRecord) -> bool:
    """Dask logs a traceback when `close` cancels its attempt to reach a dead scheduler."""
    import asyncio

    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
