"""Workers: other Python processes, each of which makes one call at a time and can die alone.

The standard library's pool fails every task when one process dies, and its processes import the
caller's script again, which needs a ``__main__`` guard. A worker is a fresh interpreter that
imports only what its calls need. This file imports no NumPy, so that one starts quickly.

A worker ends together with every program that its calls have started: when it is closed, when it
overruns `stopped_after`, and when its parent ends, even by a kill. So the way to run a program
that must leave nothing behind is to start it from a call in a `Worker`, and then to close that.

Calls go in on its standard input and messages come out, all as pickles. A message is the outcome
of a call, or the seconds after which the parent is to stop the worker, or None to lift that limit.
"""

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

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
NEW_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows has no sessions
_USERS_PATH = "FOREST_COMPLEXITY_PYTHONPATH"  # keeps the PYTHONPATH that a worker's replaces
_IDLE_SECONDS = 10.0  # for which a worker of a pool waits for another call

_messages: IO[bytes] | None = None  # in a worker process only


def start_python(*arguments: str, piped: bool = False) -> "subprocess.Popen[bytes] | None":
    """A process that finds the modules that this one does, or None if none can be started.

    If ``piped``, its standard input and output are unbuffered pipes, and it shares this process's
    standard error. Otherwise it prints nothing.
    """
    # In a program that embeds Python, `sys.executable` is that program.
    if "python" not in Path(sys.executable or "").name.lower():
        return None
    path = os.pathsep.join(str(entry) or os.curdir for entry in sys.path)
    paths = {"PYTHONPATH": path, _USERS_PATH: users_environment().get("PYTHONPATH", "")}
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    try:
        return subprocess.Popen(
            [sys.executable, "-P", *arguments],
            bufsize=0,
            stdin=stream,
            stdout=stream,
            stderr=None if piped and sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | paths,
            # It ends with its pipe, and Ctrl-C is for the parent alone.
            start_new_session=piped,
            creationflags=NEW_GROUP if piped else 0,
        )
    except OSError:
        return None


def users_environment() -> dict[str, str]:
    """For a program of the user's, which may be another Python and must not find our modules."""
    environment = dict(os.environ)
    if _USERS_PATH in environment:
        environment["PYTHONPATH"] = environment.pop(_USERS_PATH)
    return environment


def how_it_ended(status: int) -> str:
    return f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"status {status}"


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
        self._is_killed = False

    def call(self, function: Callable[..., T], /, *arguments: Any) -> T:
        """Return or raise what the function does. The worker must be able to import it."""
        unsent = memoryview(pickle.dumps((function, arguments)))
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
        return not self._is_killed and self._process.poll() is None

    def kill(self) -> None:
        """End it and what it started, even if it has died itself. Any thread may call this."""
        if not self._is_killed:  # after that, its id may be another's
            self._is_killed = True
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
        timer = _after(within, self._stop, within)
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
        return f"the worker process died ({how_it_ended(self._process.returncode)})"


class Workers:
    """A pool that makes each call in an idle worker, or in a new one. Threads may share it.

    Idle workers end by themselves, as a pool on another machine is never told that its work is
    over.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._busy: set[Worker] = set()
        self._idle: dict[Worker, threading.Timer] = {}
        self._is_closed = False

    def call(self, function: Callable[..., T], /, *arguments: Any) -> T:
        worker = self._take()
        try:
            value = worker.call(function, *arguments)
        except BaseException:
            worker.close()
            with self._lock:
                self._busy.remove(worker)
            raise
        with self._lock:
            self._busy.remove(worker)
            self._idle[worker] = _after(_IDLE_SECONDS, self._retire, worker)
        return value

    def close(self) -> None:
        """End the workers at once. The calls that they were making raise `ChildProcessError`."""
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
            idle = list(self._idle)
        for worker in idle:
            self._retire(worker)

    def _take(self) -> Worker:
        with self._lock:
            if self._is_closed:
                raise ChildProcessError("the run has ended")
            while self._idle:
                worker, timer = self._idle.popitem()
                timer.cancel()
                if worker.alive():
                    break
                worker.close()
            else:
                worker = Worker()
            self._busy.add(worker)
            return worker

    def _retire(self, worker: Worker) -> None:
        with self._lock:
            if timer := self._idle.pop(worker, None):  # unless it has just been taken
                timer.cancel()
                worker.close()


def _after(seconds: float, function: Callable[..., None], *arguments: Any) -> threading.Timer:
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), function, arguments)
    timer.daemon = True
    timer.start()
    return timer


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
        function, arguments = calls.get()
        try:
            outcome = _Outcome(function(*arguments), None)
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


def adopt_orphans() -> None:
    """On Linux, keep a process among this one's `descendants` even after its parent has ended."""
    if sys.platform == "linux":
        import ctypes

        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def descendants(pid: int) -> list[int]:
    """The processes that this one started, and so on. Only Linux tells of any."""
    children: dict[int, list[int]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # it has just ended
            parent = int((process / "stat").read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(process.name))
    found = children.pop(pid, [])
    for child in found:
        found += children.pop(child, [])
    return found


def _kill_with_children(pid: int) -> None:
    """A worker's job on Windows holds any program that a call started. So does its process group
    elsewhere, unless a program has left that, as ``timeout`` and daemons do."""
    if sys.platform == "win32":
        with suppress(OSError):
            os.kill(pid, signal.SIGTERM)
    else:
        for target in [*descendants(pid), -pid]:  # a negative id names a group
            with suppress(OSError):
                os.kill(target, signal.SIGKILL)
