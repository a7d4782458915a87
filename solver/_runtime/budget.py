"""How much a method may spend, and on how many threads.

A solve runs in one of two ways. With a *deadline* it follows the clock. With none it does a fixed
amount of work, its *effort*, and its answer depends on neither the clock nor the number of workers.
A method is written once for both: each operation of `Budget` does what is right for either.
"""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from .._kernels import clock

if TYPE_CHECKING:
    from .component import Component
    from .transcript import Notebook

T = TypeVar("T")
R = TypeVar("R")


class Cluster(Protocol):
    """Other machines, which can take the jobs of a proof."""

    def submit(self, fn: Callable[..., R], /, *args: Any) -> Future[R]: ...
    def threads(self) -> int: ...


@dataclass(frozen=True)
class Budget:
    """A method polls `expired` at least a few times a second, and returns when it is true.

    It plans from `seconds`, and may `count` its work, which stands in for the clock where there is
    no deadline. Every budget that is made from this one counts afresh.
    """

    deadline: float = math.inf
    seed: int = 0
    workers: int = 1
    effort: float = 1.0  # seconds of work at the rates in `rates`, on each of `effort_cores`
    memory: int = 2 * 10**9  # bytes, for a search table or a model
    stop: threading.Event = field(default_factory=threading.Event)
    cluster: Cluster | None = None
    # Where the search keeps its place in each of the run's components.
    notebooks: "Mapping[Component, Notebook]" = field(default_factory=dict)
    effort_cores: int = 2
    _began: float = field(default_factory=lambda: clock.now(), init=False, compare=False)
    _counted: list[float] = field(default_factory=lambda: [0.0], init=False, compare=False)

    @property
    def timed(self) -> bool:
        """Only the planner asks this. A method uses the operations below."""
        return self.deadline < math.inf

    # What is left

    def remaining(self) -> float:
        """The seconds to the deadline, which are infinite if there is none, or 0 after Ctrl-C."""
        return 0.0 if self.stop.is_set() else max(0.0, self.deadline - clock.now())

    def expired(self) -> bool:
        return self.remaining() == 0

    def seconds(self) -> float:
        """The time to plan for: what is left by the clock, or of the effort."""
        if self.timed or self.expired():
            return self.remaining()
        return max(0.0, self.effort - self._counted[0])

    @property
    def time_limit(self) -> float | None:
        """The time that is left, as `solve` takes it."""
        return self.remaining() if self.timed else None

    def cap(self, work: float) -> float:
        """Where to end a loop that polls `expired`: after this work, unless a deadline ends it."""
        return math.inf if self.timed else work

    # What is spent

    def count(self, seconds: float) -> None:
        """Record work that takes so long at the rates in `rates`."""
        self._counted[0] += seconds

    def spent(self) -> float:
        """The seconds since this budget was made: by the clock, or as counted."""
        return clock.now() - self._began if self.timed else self._counted[0]

    def progress(self, done: float) -> float:
        """How far on, from 0 to 1, a plan should be that has done this fraction of its work.

        It is further than that if the clock is, so a plan that falls behind can skip to its end.
        """
        allowed = self.deadline - self._began
        return max(done, min(1.0, (clock.now() - self._began) / allowed)) if allowed > 0 else 1.0

    # Budgets for the steps of a method

    def share(self, fraction: float, own: float = 0.0, kept: float = 0.0) -> Self:
        """A budget for that fraction of the effort, or of the time, that is left.

        Under a deadline, ``own`` seconds come on top of the fraction and ``kept`` are held back for
        later steps, as far as the time goes.
        """
        left = self.seconds()
        if not self.timed:
            return replace(self, effort=fraction * left)
        return self.within(own + fraction * max(0.0, left - own - kept))

    def split(self, weights: Sequence[float]) -> Iterator[Self]:
        """Budgets for steps that run in turn, in proportion to their positive weights.

        Take each as its step begins: time that a step leaves over, or overruns, is shared among
        the later ones.
        """
        to_come = list(accumulate(reversed(weights)))[::-1]
        for weight, rest in zip(weights, to_come, strict=True):
            yield self.share(weight / (rest if self.timed else to_come[0]))

    def at_most(self, seconds: float) -> Self:
        """A budget of so much effort, or of so much of the time that is left."""
        return self.within(seconds) if self.timed else replace(self, effort=seconds)

    def within(self, seconds: float) -> Self:
        """A budget that ends in so many seconds at the latest, even if this one has no deadline."""
        return replace(self, deadline=min(self.deadline, clock.now() + seconds))

    def keeping(self, seconds: float) -> Self:
        """A budget whose deadline, if it has one, leaves so many seconds for what follows."""
        return replace(self, deadline=self.deadline - seconds, effort=self._effort_left())

    def extended(self, seconds: float = math.inf) -> Self:
        """A budget for a step that must not be lost. It may end so much later, or on Ctrl-C."""
        return self.keeping(-seconds)

    def reseeded(self, turn: int) -> Self:
        """The budget for another turn of one method, which must not repeat its random choices."""
        return replace(self, seed=self.seed + turn * 2**32)

    def with_memory(self, memory: int) -> Self:
        return replace(self, memory=memory)

    def _effort_left(self) -> float:
        return self.effort if self.timed else self.seconds()

    # Threads

    @property
    def cores(self) -> int:
        """The cores to plan for. With no deadline, a plan must not depend on the workers."""
        return self.workers if self.timed else self.effort_cores

    @property
    def racing_threads(self) -> int:
        """The threads for work whose outcome depends on which of them comes first."""
        return self.workers if self.timed else 1

    def on_threads(self, workers: int) -> Self:
        """The same budget on so many threads."""
        return replace(self, workers=workers)

    def for_one_thread(self) -> Self:
        """A budget with the same end for one job of a `map`: one core, and its part of memory."""
        memory = self.memory // self.racing_threads
        return replace(self, workers=1, effort_cores=1, effort=self._effort_left(), memory=memory)

    def each(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Call the function on all workers, and yield its results in order as they come in."""
        items = list(items)
        if self.workers == 1 or len(items) < 2:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(self.workers) as pool:
            yield from pool.map(function, items)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Call the function on all workers, and return its results in order."""
        return list(self.each(function, items))
