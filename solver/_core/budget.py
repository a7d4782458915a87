"""How much a method may spend, and on how many threads."""

import math
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeVar

from . import clock

T = TypeVar("T")
R = TypeVar("R")


class Cluster(Protocol):
    """Other machines, which can take the jobs of a proof."""

    def submit(self, fn: Callable[..., R], /, *args: Any) -> Future[R]: ...
    def threads(self) -> int: ...


@dataclass(frozen=True)
class Budget:
    """A method polls `expired` at least a few times a second, and returns when it is true.

    With no deadline an exact method runs to its proof. Any other does a fixed amount of work, about
    ``effort`` seconds of it on two cores, and its answer depends on neither the clock nor
    ``workers``.
    """

    deadline: float = math.inf
    seed: int = 0
    workers: int = 1
    effort: float = 1.0
    memory: int = 2 * 10**9  # bytes, for a search table or a model
    stop: threading.Event = field(default_factory=threading.Event)
    cluster: Cluster | None = None

    @property
    def timed(self) -> bool:
        return self.deadline < math.inf

    def remaining(self) -> float:
        return 0.0 if self.stop.is_set() else max(0.0, self.deadline - clock.now())

    def expired(self) -> bool:
        return self.remaining() == 0

    def share(self, fraction: float) -> Self:
        """A budget for that fraction of the effort, or of the time that is left."""
        if not self.timed:
            return replace(self, effort=fraction * self.effort)
        return replace(self, deadline=clock.now() + fraction * self.remaining())

    def at_most(self, seconds: float) -> Self:
        """A budget of so much effort, or of so much of the time that is left."""
        if not self.timed:
            return replace(self, effort=seconds)
        return self.within(seconds)

    def within(self, seconds: float) -> Self:
        """A budget that ends in so many seconds at the latest, even if this one has no deadline."""
        return replace(self, deadline=min(self.deadline, clock.now() + seconds))

    def seconds(self) -> float:
        """The time to plan for: what is left, or the effort."""
        return self.remaining() if self.timed else self.effort

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Call the function on all workers, and return its results in order."""
        items = list(items)
        if self.workers == 1 or len(items) < 2:
            return [function(item) for item in items]
        with ThreadPoolExecutor(self.workers) as pool:
            return list(pool.map(function, items))
