"""Work on a thread of its own, and the waiting for it.

A solve runs so, while the caller's thread hears progress and Ctrl-C. Ctrl-C then never breaks into
a method half way, and no signal handler is touched. Another program's solver runs so too, as it
looks at no budget, and so does a chore that must be done every so often.
"""

import itertools
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from .budget import Budget

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_BETWEEN_POLLS = 0.02
# How long to wait for news at a time. An endless wait would not see every Ctrl-C.
_SECONDS_TO_LISTEN = 0.1


class _Aside(Generic[T, R]):
    """One piece of work on its own thread, with its outcome and the news that it sends."""

    def __init__(self) -> None:
        self.outcome: Future[R] = Future()
        self.news: queue.SimpleQueue[T | None] = queue.SimpleQueue()  # None marks the end

    def start(self, work: Callable[[], R], daemon: bool = True) -> None:
        def attempt() -> None:
            try:
                if self.outcome.set_running_or_notify_cancel():
                    self.outcome.set_result(work())
            except BaseException as error:
                self.outcome.set_exception(error)
            self.news.put(None)

        threading.Thread(target=attempt, name="forest-complexity", daemon=daemon).start()

    def listen(self, is_late: Callable[[], bool] = lambda: False) -> Iterator[T]:
        """Yield the news until the work ends, or until it is late and has fallen silent."""
        while True:
            was_late = is_late()
            try:
                news = self.news.get(timeout=_SECONDS_TO_LISTEN)
            except queue.Empty:
                if was_late:
                    return
                continue
            if news is None:
                return
            yield news


class Supervisor(Generic[T]):
    """Runs a solve. The listener hears its news, and may end it by returning true."""

    def __init__(self, listener: Callable[[T], Any] | None) -> None:
        self.stop = threading.Event()
        self.interrupted = False
        self._listener = listener
        self._aside: _Aside[T, Any] = _Aside()

    def tell(self, news: T) -> None:
        """Pass news to the listener, from any thread."""
        self._aside.news.put(news)

    def run(self, work: Callable[[], R]) -> R:
        """Return what the work returns. The first Ctrl-C sets `stop`, and a second one raises."""
        outcome: Future[R] = self._aside.outcome
        try:
            self._aside.start(work)
            self._relay()
            self.stop.set()
            return outcome.result()
        except KeyboardInterrupt:
            self.interrupted = True
            self.stop.set()
            if outcome.cancel():  # the work had not begun
                raise
            return outcome.result()
        finally:
            self.stop.set()

    def _relay(self) -> None:
        for news in self._aside.listen():
            if self._listener is not None and self._listener(news):
                return


@contextmanager
def repeating(action: Callable[[], Any], waits: Iterable[float]) -> Iterator[None]:
    """Call the action after each wait, for as long as the block runs. Its error is raised last."""
    ended = threading.Event()

    def repeat() -> None:
        for seconds in waits:
            if ended.wait(seconds):
                return
            action()

    aside: _Aside[None, None] = _Aside()
    aside.start(repeat)
    try:
        yield
    finally:
        ended.set()
        aside.outcome.result()


def follow(
    work: Callable[[Callable[[T], None]], None], stop: Callable[[], Any], budget: Budget
) -> Iterator[T]:
    """Run another program's solver, and yield its news until it is done or the budget expires.

    ``work`` gets the function that sends news. Such a solver may be deaf to ``stop`` for seconds
    while it loads a large model. It is then left to end on its own thread, which is no daemon
    because Python cannot exit safely in the middle of one.
    """
    aside: _Aside[T, None] = _Aside()
    unwanted = threading.Event()

    def stop_if_due() -> None:
        if unwanted.is_set() or budget.expired():
            stop()

    def guarded() -> None:
        # A solver forgets a request to stop that comes before its search, so keep asking.
        with repeating(stop_if_due, itertools.repeat(_SECONDS_BETWEEN_POLLS)):
            work(aside.news.put)

    try:
        aside.start(guarded, daemon=False)
        yield from aside.listen(budget.expired)
        if aside.outcome.done():
            aside.outcome.result()  # raises the solver's error
    finally:
        unwanted.set()
