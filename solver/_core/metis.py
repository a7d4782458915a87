"""The two calls to METIS. Neither can be interrupted, so callers keep its graphs small.

METIS takes over the whole process's handler of SIGTERM while it runs, and crashes if the signal
reaches another thread. Its random numbers are global too. So each thread that calls it borrows a
server, a process of its own that stays for later calls. Only where no process can be started does
METIS run in this one.
"""

import atexit
import os
import pickle
import subprocess
import threading
from contextlib import suppress
from typing import IO, Any, cast

import numpy as np

from . import metis_server
from .arrays import Graph, Ints
from .interpreter import start_python

_idle: list["subprocess.Popen[bytes]"] = []
_in_this_process = threading.Lock()


def dissection_ranks(graph: Graph, seed: int, imbalance: int) -> Ints:
    """Each vertex's place in a nested dissection order, where separators come after their sides."""
    return _call("nested_dissection", graph, {"seed": seed, "ufactor": imbalance})


def parts(graph: Graph, count: int, seed: int) -> Ints:
    """Each vertex's part, of so many parts of about one size with few edges between them."""
    if count == 1:
        return np.zeros(graph.n, np.int32)
    return _call("part_graph", graph, {"seed": seed, "ufactor": 50}, nparts=count, recursive=True)


def _call(function: str, graph: Graph, options: dict[str, int], **arguments: Any) -> Ints:
    indptr, indices = (a.astype(np.int64).tobytes() for a in (graph.indptr, graph.indices))
    request = function, indptr, indices, options, arguments
    # A server may have been killed since its last call, so a second one is tried.
    answer = _ask(_borrow(), request) or _ask(_start(), request)
    if answer is None:
        with _in_this_process:
            answer = metis_server.answer(*request)
    return np.frombuffer(answer, np.int64).astype(np.int32)


def _borrow() -> "subprocess.Popen[bytes] | None":
    try:
        return _idle.pop()
    except IndexError:
        return _start()


def _start() -> "subprocess.Popen[bytes] | None":
    return start_python(metis_server.__file__, piped=True)


def _ask(server: "subprocess.Popen[bytes] | None", request: tuple[Any, ...]) -> bytes | None:
    """The server's answer, or None if it is dead."""
    if server is None:
        return None
    requests, answers = cast(tuple[IO[bytes], IO[bytes]], (server.stdin, server.stdout))
    try:
        # No buffer is used, as a forked child would write its copy into the pipe again.
        unsent = memoryview(pickle.dumps(request))
        while unsent:
            unsent = unsent[requests.write(unsent) :]
        with open(answers.fileno(), "rb", closefd=False) as buffered:
            answer: bytes = pickle.load(buffered)
    except (OSError, EOFError, pickle.UnpicklingError):
        _end(server)
        return None
    _idle.append(server)
    return answer


def _end(server: "subprocess.Popen[bytes]") -> None:
    with server:  # closes its pipes, and waits for it
        server.kill()


@atexit.register
def _end_idle_servers() -> None:
    with suppress(IndexError):
        while True:
            _end(_idle.pop())


def _disown() -> None:
    """A forked child must not talk to its parent's servers, or wait for its parent's threads."""
    global _in_this_process
    _in_this_process = threading.Lock()
    for server in _idle:
        server.returncode = 0  # so that it is neither killed nor waited for
    _end_idle_servers()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
