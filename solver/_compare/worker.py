"""A worker process of `Processes`: calls come in on standard input and outcomes go out."""

import os
import pickle
import queue
import sys
import threading
from typing import Any


def serve() -> None:
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the outcomes
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        function, arguments, keywords = calls.get()
        outcome: tuple[Any, Exception | None]
        try:
            outcome = function(*arguments, **keywords), None
        except Exception as error:
            outcome = None, error
        pickle.dump(outcome, outcomes)
        outcomes.flush()


def _listen(calls: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, even by a kill, and the worker ends with it."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)
