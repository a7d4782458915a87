"""How much a method may spend, and on how many threads."""

import math
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeVar

from .._kernels import clock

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
    ``workers``. It plans from `seconds`, and may `count` its work, which `seconds` then leaves out.
    Every budget that is made from this one counts afresh.
    """

    deadline: float = math.inf
    seed: int = 0
    workers: int = 1
    effort: float = 1.0
    memory: int = 2 * 10**9  # bytes, for a search table or a model
    stop: threading.Event = field(default_factory=threading.Event)
    cluster: Cluster | None = None
    untimed_lanes: int = 2  # the cores that ``effort`` stands for
    _counted: list[float] = field(default_factory=lambda: [0.0], init=False, compare=False)

    @property
    def timed(self) -> bool:
        return self.deadline < math.inf

    @property
    def lanes(self) -> int:
        """The workers to plan for. With no deadline, a plan must not depend on their number."""
        return self.workers if self.timed else self.untimed_lanes

    @property
    def time_limit(self) -> float | None:
        """The time that is left, as `solve` takes it."""
        return self.remaining() if self.timed else None

    @property
    def counted(self) -> float:
        return self._counted[0]

    def count(self, seconds: float) -> None:
        """Record work that takes so long at the rates in `rates`."""
        self._counted[0] += seconds

    def remaining(self) -> float:
        return 0.0 if self.stop.is_set() else max(0.0, self.deadline - clock.now())

    def expired(self) -> bool:
        return self.remaining() == 0

    def seconds(self) -> float:
        """The time to plan for: what is left by the clock, or of the effort."""
        if self.timed or self.expired():
            return self.remaining()
        return max(0.0, self.effort - self.counted)

    def share(self, fraction: float, own: float = 0.0, kept: float = 0.0) -> Self:
        """A budget for that fraction of the effort, or of the time, that is left.

        Under a deadline, ``own`` seconds come on top of the fraction and ``kept`` are held back for
        later steps, as far as the time goes.
        """
        left = self.seconds()
        if not self.timed:
            return replace(self, effort=fraction * left)
        return self.within(own + fraction * max(0.0, left - own - kept))

    def for_one_thread(self) -> Self:
        """A budget with the same end, for a job that runs beside others."""
        effort = self.effort if self.timed else self.seconds()
        return replace(self, workers=1, untimed_lanes=1, effort=effort)

    def at_most(self, seconds: float) -> Self:
        """A budget of so much effort, or of so much of the time that is left."""
        if not self.timed:
            return replace(self, effort=seconds)
        return self.within(seconds)

    def within(self, seconds: float) -> Self:
        """A budget that ends in so many seconds at the latest, even if this one has no deadline."""
        return replace(self, deadline=min(self.deadline, clock.now() + seconds))

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Call the function on all workers, and return its results in order."""
        items = list(items)
        if self.workers == 1 or len(items) < 2:
            return [function(item) for item in items]
        with ThreadPoolExecutor(self.workers) as pool:
            return list(pool.map(function, items))
