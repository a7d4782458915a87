"""Running a solve on a thread of its own, while the caller's thread hears progress and Ctrl-C.

Ctrl-C then never breaks into a method half way, and no signal handler is touched.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Supervisor(Generic[T]):
    def __init__(self, listener: Callable[[T], Any] | None) -> None:
        self.stop = threading.Event()
        self.interrupted = False
        self._listener = listener
        self._news: queue.SimpleQueue[T | None] = queue.SimpleQueue()

    def tell(self, news: T) -> None:
        """Pass news to the listener, from any thread."""
        if self._listener is not None:
            self._news.put(news)

    def run(self, work: Callable[[], R]) -> R:
        """Return what the work returns. The first Ctrl-C sets `stop`, and a second one raises."""
        outcome: Future[R] = Future()

        def attempt() -> None:
            try:
                if outcome.set_running_or_notify_cancel():
                    outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
            self._news.put(None)

        thread = threading.Thread(target=attempt, name="forest-complexity", daemon=True)
        try:
            thread.start()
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
        while True:
            try:
                news = self._news.get(timeout=0.1)  # an endless wait would not see every Ctrl-C
            except queue.Empty:
                continue
            if news is None or (self._listener is not None and self._listener(news)):
                return
