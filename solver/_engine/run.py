"""One call of the engine: from the user's graph to a checked answer.

All of this is the same for Λ and Γ. A subclass says what an answer is, and how it is checked.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .._errors import InputError, show
from .._input.read import as_labelled
from .._kernels import clock
from .._model.certificate_files import Claims
from .._model.graph import LabelledGraph
from .._model.results import Progress, ResultBase, is_tight
from .._model.weights import Number, Weights, vertex_weights
from .._release import __version__
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.supervise import Supervisor
from .options import Method, Options

if TYPE_CHECKING:
    from .._kernels.arrays import Ints
    from .problem import Objective, Problem

A = TypeVar("A")  # an answer for the whole graph, as arrays
R = TypeVar("R", bound=ResultBase[Any])

# With no time limit the effort grows as √n. It is one second at so many vertices.
_VERTICES_FOR_A_SECOND = 1500
_MOST_EFFORT = 10  # seconds
_SLOWEST = 10  # times the usual: the longest set-up that is believed
_LONGEST_STEP = 2  # times the set-up: between a method's looks at the clock, on a huge component
_OVERRUN = 0.05  # of the limit: half of what is allowed
# After so many entries, the history takes one in so many seconds.
_FULL_HISTORY, _SECONDS_BETWEEN_ENTRIES = 1000, 0.05


class Run(ABC, Generic[A, R]):
    """Holds the input, the checked answers and their history. `accept` adds one to start from."""

    result_type: type[R]

    def __init__(
        self,
        method: Method,
        options: Options,
        graph: Any,
        weights: Any,
        on_progress: Callable[[Progress], Any] | None = None,
    ) -> None:
        self.started = clock.now()
        if on_progress is not None and not callable(on_progress):
            raise InputError(f"on_progress must be a function, not {show(on_progress)}")
        self.method, self.options = method, options
        self.graph: LabelledGraph = as_labelled(graph)
        self.weights: Weights = vertex_weights(self.graph, weights)
        self.given_weights = None if weights is None else self.weights
        self.answers: list[tuple[Number, A]] = []
        self.known_lower: tuple[Number, str] = 0, "none"  # from an earlier run, with its argument
        self._history: list[Progress] = []
        self._supervisor = Supervisor(on_progress)

    @abstractmethod
    def objective(self) -> "Objective":
        """What the methods minimise."""

    @abstractmethod
    def finishing_seconds(self, set_up: float) -> float:
        """About how long it will take to put the answer together and check it.

        ``set_up`` is how long it took to take the graph apart. That follows the machine, its load,
        and how the vertices lie in memory.
        """

    def prepare(self) -> None:
        """Anything that must happen before the first kernel runs."""

    def improve(self, problem: "Problem", run: Any, budget: Budget) -> None:
        """Run the method, unless an earlier run has proved an answer."""
        from .schedule import share

        if not any(0 < value <= self.known_lower[0] for value, _ in self.answers):
            share(problem, self.method, run, budget)

    @abstractmethod
    def answer_from(self, numbers: "Ints") -> A:
        """The answer with this bag or block for each vertex."""

    @abstractmethod
    def numbers_of(self, answer: A) -> Any:
        """The bag or block of each vertex."""

    @abstractmethod
    def evaluate(self, answer: A) -> Number:
        """The checker's value."""

    @abstractmethod
    def certificate(self, answer: A, value: Number, claims: Claims) -> Any:
        """What the result holds."""

    def accept(self, answer: A) -> None:
        self.answers.append((self.evaluate(answer), answer))

    def finish(self) -> R:
        return self._supervisor.run(self._work)

    def _work(self) -> R:
        with clock.paused():
            from .problem import Problem
            from .schedule import begin

            run, admit = self.method.load()
            objective = self.objective()
            self.prepare()
        before = clock.now()
        self._problem = problem = Problem(self.graph, self.weights, objective, self._report)
        budget = self._budget(set_up=clock.now() - before)
        if admit:
            admit(problem.largest(), budget)
        begin(problem, self.method, budget)
        if run:
            for _, answer in self.answers:
                problem.offer(self.numbers_of(answer), budget)
            notebooks = {kind.component: kind.notebook for kind in problem.kinds}
            self.improve(problem, run, replace(budget, notebooks=notebooks))
            self.accept(self.answer_from(problem.numbers()))
        return self._result()

    def _budget(self, set_up: float) -> Budget:
        """Its deadline leaves time for a method to notice it, and for the check."""
        options = self.options
        # A hitch while a small graph was taken apart must not cost its search the time.
        set_up = min(set_up, _SLOWEST * (self.graph.n + self.graph.m) / rates.SET_UP_SIZE)
        seconds = math.inf if options.time_limit is None else options.time_limit
        step = _LONGEST_STEP * set_up * self._problem.largest_size / max(1, self.graph.n)
        kept = self.finishing_seconds(set_up) + max(0, step - _OVERRUN * seconds)
        return Budget(
            deadline=self.started + seconds - kept,
            seed=options.seed,
            workers=options.workers,
            effort=min(_MOST_EFFORT, math.sqrt(self.graph.n / _VERTICES_FOR_A_SECOND)),
            memory=options.memory_limit,
            stop=self._supervisor.stop,
        )

    def _report(self) -> None:
        """Record the totals, unless a flood of tiny components would swell the history."""
        seconds, history = clock.now() - self.started, self._history
        flood = (
            len(history) > _FULL_HISTORY
            and seconds < history[-1].seconds + _SECONDS_BETWEEN_ENTRIES
        )
        if not (flood or self.method.literal):
            square = self._problem.scale.square
            value = square(self._problem.value)
            lower = max(square(self._problem.lower), self.known_lower[0])
            self._record(Progress(seconds, value, min(value, lower)))

    def _record(self, progress: Progress) -> None:
        if not self._history or progress[1:] != self._history[-1][1:]:
            self._history.append(progress)
            self._supervisor.tell(progress)

    def lower_bound(self) -> tuple[Number, str]:
        return max(self._problem.lower_bound(), self.known_lower, key=lambda pair: pair[0])

    def _result(self) -> R:
        value, answer = min(reversed(self.answers), key=lambda pair: pair[0])
        lower, argument = self.lower_bound()
        if not is_tight(lower, value):
            raise AssertionError(f"the lower bound {lower} ({argument}) is above {value}")
        lower = min(lower, value)
        seconds = clock.now() - self.started
        self._record(Progress(seconds, value, lower))
        return self.result_type(
            value=value,
            lower_bound=lower,
            lower_bound_argument=argument,
            optimal=is_tight(value, lower),
            method=self.options.method,
            seconds=seconds,
            vertices=self.graph.n,
            edges=self.graph.m,
            effective_sample_size=float(self.weights.sum()) ** 2 / value if value else 0.0,
            interrupted=self._supervisor.interrupted,
            certificate=self.certificate(answer, value, Claims(lower, argument, __version__)),
            history=tuple(self._history),
            _checksum=self.graph.checksum(),
        )
