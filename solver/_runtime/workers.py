"""A worker: a second Python process that makes one call at a time, and can die alone."""

import io
import os
import pickle
import queue
import signal
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar, cast

# Starting a second Python process.

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_NEW_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows has no sessions


def start_python(*arguments: str, piped: bool = False) -> "subprocess.Popen[bytes] | None":
    """A process that finds the modules that this one does, or None if none can be started.

    If ``piped``, its standard input and output are unbuffered pipes, and it shares this process's
    standard error. Otherwise it prints nothing.
    """
    # In a program that embeds Python, `sys.executable` is that program.
    if "python" not in Path(sys.executable or "").name.lower():
        return None
    path = os.pathsep.join(str(entry) or os.curdir for entry in sys.path)
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    try:
        return subprocess.Popen(
            [sys.executable, "-P", *arguments],
            bufsize=0,
            stdin=stream,
            stdout=stream,
            stderr=None if piped and sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
            # It ends with its pipe, and Ctrl-C is for the parent alone.
            start_new_session=piped,
            creationflags=_NEW_GROUP if piped else 0,
        )
    except OSError:
        return None


# A worker: a second Python process that makes one call at a time, and can die alone.
#
# Calls go in on its standard input and messages come out, all as pickles. A message is the outcome
# of a call, or the seconds after which the parent is to stop the worker, or None to lift that
# limit. This file imports no NumPy, so that a worker starts quickly.

T = TypeVar("T")

_messages: IO[bytes] | None = None  # in a worker process only


class _Outcome(NamedTuple):
    value: Any
    error: Exception | None


class Worker:
    """The parent's side. `ChildProcessError` says that the process has ended, or cannot start."""

    def __init__(self) -> None:
        process = start_python("-c", f"from {__name__} import serve; serve()", piped=True)
        if process is None:
            raise ChildProcessError(f"no second Python process can be started: {sys.executable}")
        self._process, self._calls = process, cast(IO[bytes], process.stdin)
        self._messages = io.BufferedReader(cast(io.RawIOBase, process.stdout))
        self._overran: float | None = None  # the seconds that it was given

    def call(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
        """Return or raise what the function does. The worker must be able to import it."""
        unsent = memoryview(pickle.dumps((function, arguments, keywords)))
        try:
            while unsent:  # with no buffer, which a forked child would write into the pipe again
                unsent = unsent[self._calls.write(unsent) :]
            message = None
            while not isinstance(message, _Outcome):
                message = self._next_message(within=message)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError(self._last_words()) from None
        if message.error is not None:
            raise message.error
        return cast(T, message.value)

    def alive(self) -> bool:
        return self._overran is None and self._process.poll() is None

    def kill(self) -> None:
        if self._process.returncode is None:  # after that, its id may be another's
            _kill_with_children(self._process.pid)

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


def serve() -> None:
    """The worker's side."""
    global _messages
    requests, _messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a call reads or prints must not mix with the calls and the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "win32":
        _bind_children()
    else:  # a fork that held the pipe open would hide this worker's death
        pipe = _messages.fileno()
        os.register_at_fork(after_in_child=lambda: os.dup2(0, pipe))
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    while True:
        function, arguments, keywords = calls.get()
        try:
            outcome = _Outcome(function(*arguments, **keywords), None)
        except Exception as error:
            outcome = _Outcome(None, error)
        _tell(outcome)


@contextmanager
def stopped_after(seconds: float | None) -> Iterator[None]:
    """Have the parent end this worker if the block takes longer, whatever it is doing."""
    if seconds is None:
        yield
        return
    _tell(seconds)
    try:
        yield
    finally:
        _tell(None)


def _tell(message: _Outcome | float | None) -> None:
    assert _messages, "only a worker process has a parent to tell"
    pickle.dump(message, _messages)
    _messages.flush()


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, even by a kill, and the worker ends with it."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        _kill_with_children(os.getpid())
        os._exit(1)


def _bind_children() -> None:
    """Have Windows end every program that this process starts when it ends, however it ends.

    They share a *job*, which kills its processes once its only handle, held here, is closed.
    """
    import ctypes

    kernel, handle = ctypes.CDLL("kernel32"), ctypes.c_void_p  # 64 bits have one way to call
    kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = handle
    job = handle(kernel.CreateJobObjectW(None, None))
    extended_limits, kill_on_close = 9, 0x2000
    # A 64-bit JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with nothing set but its LimitFlags.
    limits = struct.pack("16xI124x", kill_on_close)
    kernel.SetInformationJobObject(job, extended_limits, limits, len(limits))
    kernel.AssignProcessToJobObject(job, handle(kernel.GetCurrentProcess()))


def _kill_with_children(pid: int) -> None:
    """A worker's process group, or its job on Windows, holds any program that a call started."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)
