"""The process in which METIS runs: requests come in on standard input, and answers go out.

It runs as a script, and imports neither NumPy nor this package, so that it starts quickly.
"""

import os
import pickle
import signal
import sys
from array import array
from typing import Any


def answer(
    function: str, indptr: bytes, indices: bytes, options: dict[str, int], arguments: dict[str, Any]
) -> bytes:
    """Call a function of pymetis for its number of each vertex. All arrays hold 64-bit integers."""
    import pymetis

    adjacency = pymetis.CSRAdjacency(array("q", indptr), array("q", indices))
    result = getattr(pymetis, function)(
        adjacency=adjacency, options=pymetis.Options(**options), **arguments
    )
    return array("q", result[1]).tobytes()


def _serve() -> None:
    """Answer until the parent closes the pipe, as it does even when it is killed."""
    if hasattr(signal, "pthread_sigmask"):  # a batch system signals every process of a job
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what METIS prints must not land among the answers
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        pickle.dump(answer(*pickle.load(sys.stdin.buffer)), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
