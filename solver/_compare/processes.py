"""An executor of local processes, of which each can die alone.

The standard library's pool fails every task when one worker dies, and its workers import the
caller's script again, which needs a ``__main__`` guard. These are fresh interpreters that import
only this package.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from .worker import Outcome, kill_with_children

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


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

    def _take(self) -> "Worker":
        with self._lock:
            if self._closed:
                raise ChildProcessError("the run has ended")
            while not self._idle.empty():
                worker = self._idle.get()
                if worker.alive():
                    return worker
            self._started.append(Worker())
            return self._started[-1]


class Worker:
    """One process, which takes one call at a time."""

    def __init__(self) -> None:
        path = os.pathsep.join(str(entry) or os.curdir for entry in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__package__}.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C is for the parent alone
        )
        assert self._process.stdin and self._process.stdout
        self._calls, self._messages = self._process.stdin, self._process.stdout
        self._overran: float | None = None  # the seconds that it was given

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """What the function returns or raises. `ChildProcessError` says that the process ended."""
        try:
            pickle.dump((function, arguments, keywords), self._calls)
            self._calls.flush()
            message = None
            while not isinstance(message, Outcome):
                message = self._next_message(within=message)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError(self._last_words()) from None
        if message.error is not None:
            raise message.error
        return message.value

    def alive(self) -> bool:
        return self._overran is None and self._process.poll() is None

    def kill(self) -> None:
        if self._process.returncode is None:  # after that, its id may be another's
            kill_with_children(self._process.pid)

    def close(self) -> None:
        self.kill()
        for pipe in (self._calls, self._messages):
            with suppress(OSError):
                pipe.close()
        self._process.wait()

    def _next_message(self, within: float | None) -> Any:
        if within is None:
            return pickle.load(self._messages)
        timer = threading.Timer(min(within, threading.TIMEOUT_MAX), self._stop, [within])
        timer.daemon = True
        timer.start()
        try:
            return pickle.load(self._messages)
        finally:
            timer.cancel()

    def _stop(self, seconds: float) -> None:
        self._overran = seconds
        self.kill()

    def _last_words(self) -> str:
        self.close()
        if self._overran is not None:
            return f"stopped after {self._overran:.1f} s, far over its time limit"
        status = self._process.returncode
        how = f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"status {status}"
        return f"the worker process died ({how})"
