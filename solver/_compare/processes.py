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

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Processes(ThreadPoolExecutor):
    """Each thread hands its call to an idle process, or starts one."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, "forest-complexity-compare")
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._started: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, (fn, args, kwargs))

    def close(self) -> None:
        """End the workers at once, busy or not."""
        with self._lock:
            self._closed = True
            for worker in self._started:
                worker.process.kill()
        self.shutdown(cancel_futures=True)
        for worker in self._started:
            worker.close()

    def _call(self, call: Any) -> Any:
        worker = self._take()
        value, error = worker.ask(call)
        self._idle.put(worker)
        if error is not None:
            raise error
        return value

    def _take(self) -> "_Worker":
        with self._lock:
            if self._closed:
                raise ChildProcessError("the run has ended")
            while not self._idle.empty():
                worker = self._idle.get()
                if worker.process.poll() is None:
                    return worker
            self._started.append(_Worker())
            return self._started[-1]


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__package__}.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent alone
        )
        assert self.process.stdin and self.process.stdout
        self._calls, self._outcomes = self.process.stdin, self.process.stdout

    def ask(self, call: Any) -> Any:
        try:
            pickle.dump(call, self._calls)
            self._calls.flush()
            return pickle.load(self._outcomes)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
        status = self.process.returncode
        how = f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"status {status}"
        raise ChildProcessError(f"the worker process died ({how})")

    def close(self) -> None:
        for pipe in (self._calls, self._outcomes):
            with suppress(OSError):
                pipe.close()
        self.process.wait()
