"""What the pairwise model needs from a solver, and how to run one under a budget."""

import queue
from collections.abc import Callable, Iterator, Sequence
from threading import Event, Thread
from typing import NamedTuple, Protocol, TypeVar

from forest_complexity._core.budget import Budget

from .constraints import Array, Rows

T = TypeVar("T")

_SECONDS_BETWEEN_POLLS = 0.02
_SECONDS_TO_STOP = 0.15


class News(NamedTuple):
    """A number that the least cost is at least, and perhaps a solution."""

    lower: int = 0
    solution: Array | None = None


class Task(NamedTuple):
    """Minimise ``costs @ x``, which is at most ``most``, from the solution ``hint``."""

    costs: Array
    most: int
    hint: Array


class Backend(Protocol):
    name: str
    bits: int  # it is exact on whole costs whose least sum is below 2 ** bits

    def add_variables(self, upper: Sequence[int]) -> None: ...

    def add_rows(self, rows: Rows) -> None: ...

    def minimise(self, task: Task, tell: Callable[[News], None]) -> None: ...

    def stop(self) -> None: ...


def follow(backend: Backend, task: Task, budget: Budget) -> Iterator[News]:
    """Yield the back end's news until it is done or the budget expires.

    A back end may be deaf for seconds while it loads a large model. It is then left to end on its
    own thread, which is no daemon because Python cannot exit safely in the middle of one.
    """
    news: queue.SimpleQueue[News | Exception | None] = queue.SimpleQueue()
    done, unwanted = Event(), Event()

    def work() -> None:
        try:
            backend.minimise(task, news.put)
        except Exception as error:
            news.put(error)
        finally:
            done.set()
            news.put(None)

    def guard() -> None:
        """A back end forgets a request to stop that comes before its search, so keep asking."""
        while not done.wait(_SECONDS_BETWEEN_POLLS):
            if unwanted.is_set() or budget.expired():
                backend.stop()

    for job in (work, guard):
        Thread(target=job, name=backend.name, daemon=False).start()
    try:
        while (item := _next(news, budget)) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        unwanted.set()


def _next(news: queue.SimpleQueue[T], budget: Budget) -> T | None:
    """The next item, or None if none comes soon after the budget expires."""
    while True:
        expired = budget.expired()
        try:
            return news.get(timeout=_SECONDS_TO_STOP if expired else _SECONDS_BETWEEN_POLLS)
        except queue.Empty:
            if expired:
                return None
