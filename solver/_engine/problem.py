"""A run's graph taken apart into components, and their answers put back together.

A `Task` is what the user gave, in the user's labels and units. Its `Problem` holds the arrays that
methods work on. An *answer* is for the whole graph: a `Partition` for Λ, or an `Ordering` for Γ.
"""

import math
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints, components, from_edges, induced
from .._model.certificate_files import Claims
from .._model.graph import LabelledGraph
from .._model.results import ResultBase, is_tight
from .._model.weights import Number, Weights, rounded_down
from .._release import __version__
from .._runtime.budget import Budget
from .._runtime.component import EXACT, SLACK, Component, Price
from .._runtime.transcript import Notebook

T = TypeVar("T")
A = TypeVar("A")  # an answer
R = TypeVar("R", bound=ResultBase[Any])
Checked = tuple[Number, Any]  # the checker's value of an answer, and the answer

_LARGEST_SHARED = 64  # vertices: only components this small are likely to repeat
_TINY_BATCH = 200  # components between looks at the clock


@dataclass(frozen=True)
class Objective(Generic[A, R]):
    """All that differs between Λ and Γ. A vertex's *number* is that of its bag, or its block."""

    price: Price
    # Gives a component its first answer and its cheap lower bounds.
    begin: Callable[[Component, Budget], None]
    # Solves many components of up to `most_tiny` vertices in one call.
    solve_tiny: Callable[[Graph, Ints, Ints, Ints, Floats], None]
    most_tiny: int
    # Makes an answer of whatever the user gave as ``initial``.
    read: Callable[[LabelledGraph, Any, Weights], A]
    from_numbers: Callable[[LabelledGraph, Ints], A]
    numbers: Callable[[A], np.ndarray]
    # The checker, and about how long it takes if taking the graph apart took so many seconds.
    evaluate: Callable[[LabelledGraph, A, Weights], Number]
    checking_seconds: Callable[[Weights, float], float]
    result: type[R]


class Task(NamedTuple):
    objective: Objective[Any, Any]
    graph: LabelledGraph
    weights: Weights
    is_weighted: bool = False  # whether the user gave the weights
    starts: tuple[Checked, ...] = ()  # the answers that the run starts from
    known_lower: tuple[Number, str] = (0, "none")  # from an earlier run, with its argument

    @property
    def given_weights(self) -> Weights | None:
        return self.weights if self.is_weighted else None

    @property
    def is_solved(self) -> bool:
        """Whether an earlier run has proved one of the starts."""
        return any(0 < value <= self.known_lower[0] for value, _ in self.starts)

    def starting_from(self, answer: Any) -> "Task":
        """The task with one more start, which must pass the checker."""
        value = self.objective.evaluate(self.graph, answer, self.weights)
        return self._replace(starts=((value, answer), *self.starts))

    def best_start(self) -> Checked:
        """Of two with one value, it is the newer."""
        return min(self.starts, key=lambda start: start[0])


class Scale(NamedTuple):
    """The unit of which the kernels' weights are whole multiples.

    A value scales with the square of the unit and grows with every weight. So a lower bound for
    weights that were rounded down is a lower bound for the true ones.
    """

    unit: Fraction
    whole: bool  # whether the user's weights are integers

    def square(self, value: float) -> Number:
        """A value from the kernels in the user's units, rounded down."""
        return rounded_down(Fraction(value) * self.unit**2, self.whole)


def rescale(weights: Weights, starts: Ints) -> tuple[Floats, Scale]:
    """Round the weights down, by as little as keeps each component's sum exact in float64."""
    whole = weights.dtype.kind != "f"
    if not weights.any():
        return np.zeros(len(weights)), Scale(Fraction(1), whole)
    divisor = int(np.gcd.reduce(weights)) if whole else float(weights.max())
    if whole or np.all((weights == divisor) | (weights == 0)):
        weights, unit = weights // divisor, Fraction(divisor)
        if np.add.reduceat(weights, starts[:-1]).max() < 2**52:
            return weights.astype(np.float64), Scale(unit, whole)
    else:
        unit = Fraction(1)
    shift = math.frexp(np.add.reduceat(weights, starts[:-1]).max())[1] - 52
    rounded = weights >> shift if whole else np.floor(np.ldexp(weights, -shift))
    return rounded.astype(np.float64), Scale(unit * Fraction(2) ** shift, whole)


@dataclass
class Kind:
    """Components that are alike in every way are solved once."""

    component: Component
    members: list[int]  # their indices
    notebook: Notebook = field(default_factory=Notebook)

    @property
    def gain(self) -> float:
        """The most that more work on them could take off the value."""
        return len(self.members) * max(0.0, self.component.value - self.component.lower)


class Problem:
    """Holds an answer for every component at all times: one bag, until a method has seen it.

    Vertices are numbered in breadth-first order. That makes each component a slice, and keeps
    neighbours near each other in memory however the user's were numbered.
    """

    def __init__(self, task: Task, on_change: Callable[["Problem"], None]) -> None:
        self.task, self.objective, self._on_change = task, task.objective, on_change
        self.known_lower = task.known_lower  # for the whole graph. A proof file may raise it.
        labelled = task.graph
        given = from_edges(labelled.tails, labelled.heads, np.zeros(labelled.n))
        self._starts, self._order = components(given)
        self.largest_size = int(np.diff(self._starts).max(initial=0))  # vertices
        rounded, self.scale = rescale(task.weights[self._order], self._starts)
        graph = induced(given, self._order, np.zeros(labelled.n, np.int32))
        self._graph = graph._replace(weights=rounded)
        self._values, self._lowers = self._first_answers()
        self.value, self.lower = float(self._values.sum()), float(self._lowers.sum())
        self._edge_lowers = self._lowers.copy()
        self._bags = np.zeros(labelled.n, np.int32)
        self._enumerated = np.zeros(len(self._values), bool)
        self.kinds: list[Kind] = []
        self._lock = threading.Lock()

    def _first_answers(self) -> tuple[np.ndarray, np.ndarray]:
        """One bag, and the lower bound Σ w(v)² + 2 Σ over edges w(u)w(v), for each component.

        Both hold for Γ as they do for Λ.
        """
        indptr, indices, weights = self._graph
        around, linked = np.zeros(len(weights)), indptr[:-1] < indptr[1:]
        around[linked] = np.add.reduceat(weights[indices], indptr[:-1][linked])
        totals = np.add.reduceat(weights, self._starts[:-1])
        return totals**2, np.add.reduceat(weights * (weights + around), self._starts[:-1])

    def enumerate_tiny(self, budget: Budget) -> None:
        """Solve the tiny components outright, so that they are never opened."""
        tiny = np.diff(self._starts) <= self.objective.most_tiny
        indices = np.flatnonzero(tiny & (self._lowers < self._values)).astype(np.int32)

        def solve(first: int) -> None:
            batch = indices[first : first + _TINY_BATCH]
            self.objective.solve_tiny(self._graph, self._starts, batch, self._bags, self._values)
            self._lowers[batch], self._enumerated[batch] = self._values[batch], True

        if len(indices):
            solve(0)  # even if there is no time
        side_by_side(solve, range(_TINY_BATCH, len(indices), _TINY_BATCH), budget)
        self.value, self.lower = float(self._values.sum()), float(self._lowers.sum())

    def largest(self) -> Graph:
        return self._slice(int(np.diff(self._starts).argmax())) if self._graph.n else self._graph

    def _slice(self, index: int) -> Graph:
        first, last = self._starts[index : index + 2].tolist()
        indptr = self._graph.indptr[first : last + 1]
        indices = self._graph.indices[indptr[0] : indptr[-1]]
        if first:
            indptr, indices = indptr - indptr[0], indices - first
        return Graph(indptr, indices, self._graph.weights[first:last])

    def open(self, budget: Budget, cliques_too: bool) -> Iterator[Kind]:
        """Yield each new kind of component that one bag may not solve, largest first.

        The largest is opened even if there is no time.
        """
        sizes = np.diff(self._starts)
        wanted = np.flatnonzero(sizes > 1 if cliques_too else self._lowers < self._values)
        seen: dict[bytes, Kind] = {}
        for index in wanted[np.argsort(-sizes[wanted], kind="stable")].tolist():
            if self.kinds and budget.expired():
                return
            graph = self._slice(index)
            key = graph.key() if graph.n <= _LARGEST_SHARED else b""
            if key and key in seen:
                kind = seen[key]
                kind.members.append(index)
                self.value += kind.component.value - self._values[index]
                self.lower += kind.component.lower - self._lowers[index]
                continue
            component = Component(graph, self.vertices(index), price=self.objective.price)
            component.prove(self._lowers[index], "edges")
            seen[key] = kind = Kind(component, [index])
            component.on_change = partial(self._changed, kind.members)
            self.kinds.append(kind)
            yield kind

    def vertices(self, index: int) -> Ints:
        """The user's numbers for the vertices of a component."""
        return self._order[self._starts[index] : self._starts[index + 1]]

    def _changed(self, members: list[int], value: float, lower: float) -> None:
        with self._lock:
            self.value += len(members) * value
            self.lower += len(members) * lower
            self._on_change(self)

    def offer_starts(self, budget: Budget) -> None:
        """Give each open component its part of the task's starts, while time lasts."""
        for _, answer in self.task.starts:
            numbers = self.objective.numbers(answer)
            for kind in self.kinds:
                for index in kind.members:
                    if budget.expired():
                        return
                    part = np.unique(numbers[self.vertices(index)], return_inverse=True)[1]
                    kind.component.offer(part.astype(np.int32), "initial")

    def best(self) -> Checked:
        """The components' answers as one, through the checker, or a start if that is better."""
        answer = self.objective.from_numbers(self.task.graph, self._numbers())
        return self.task.starting_from(answer).best_start()

    def best_value(self) -> Number:
        """The value of `best` by the kernels' prices, which takes no time."""
        return min([self.scale.square(self.value), *(value for value, _ in self.task.starts)])

    def _numbers(self) -> Ints:
        """The best bag of each of the user's vertices. No two components share a number."""
        spaced = np.repeat(self._starts[:-1], np.diff(self._starts)) + self._bags
        for kind in self.kinds:
            for index in kind.members:
                first, bags = self._starts.item(index), kind.component.bags
                spaced[first : first + len(bags)] += bags
        bags = np.empty(len(spaced), np.int32)
        bags[self._order] = spaced
        return bags

    def lower_bound(self) -> tuple[Number, str]:
        """The sum over components, or `known_lower`, in the user's units, with its arguments."""
        parts: Counter[str] = Counter()
        rest = self._lowers.copy()
        rest[[index for kind in self.kinds for index in kind.members]] = 0
        for kind in self.kinds:
            parts[kind.component.argument] += len(kind.members) * _surely(kind.component.lower)
        for argument, mask in (("enumeration", self._enumerated), ("edges", ~self._enumerated)):
            parts[argument] += _sum_surely(rest[mask])
        names = [name for name, part in parts.most_common() if part]
        found = self.scale.square(parts.total()), ", ".join(names) or "edges"
        return max(found, self.known_lower, key=lambda pair: pair[0])

    def found_by(self) -> str:
        """What found the components' answers, with the largest part of the value first."""
        parts = Counter({"enumeration": int(self._values[self._enumerated].sum())})
        for kind in self.kinds:
            parts[kind.component.found_by] += len(kind.members) * int(kind.component.value)
        return ", ".join(name for name, part in parts.most_common() if name and part)

    def claims(self, value: Number) -> Claims:
        """What the certificate of an answer of this value may say of the optimum."""
        lower, argument = self.lower_bound()
        if not is_tight(lower, value):
            raise AssertionError(f"the lower bound {lower} ({argument}) is above {value}")
        return Claims(min(lower, value), argument, __version__)

    def open_enumerated(self, budget: Budget) -> Iterator[Kind]:
        """Yield each new kind of component that enumeration solved, while time lasts."""
        seen: dict[bytes, Kind] = {}
        for index in np.flatnonzero(self._enumerated).tolist():
            if budget.expired():
                return
            graph = self._slice(index)
            if (key := graph.key()) in seen:
                seen[key].members.append(index)
                continue
            component = Component(graph)
            component.offer(self._bags[self._starts[index] : self._starts[index + 1]])
            component.prove(self._lowers[index], "enumeration")
            seen[key] = Kind(component, [index])
            yield seen[key]

    def enumerated_gain(self) -> float:
        """By how much enumeration has raised the lower bound."""
        return float((self._lowers - self._edge_lowers).sum())

    def edges_lower(self, without: list[int]) -> int:
        """The sum of the `edges` bounds of all components but these."""
        return _sum_surely(np.delete(self._edge_lowers, without))


def _surely(lower: float) -> int:
    """Take off what rounding in float64 may have added."""
    return int(lower if lower < EXACT else lower * (1 - SLACK))


def _sum_surely(lowers: Floats) -> int:
    total = float(lowers.sum())
    return int(total) if total < EXACT else sum(map(_surely, lowers.tolist()))


def side_by_side(work: Callable[[T], None], items: Iterable[T], budget: Budget) -> None:
    """Each worker takes the next item until none is left, the time is up, or one has failed."""
    waiting = deque(items)

    def work_through(_: int) -> None:
        try:
            while not budget.expired():
                try:
                    item = waiting.popleft()
                except IndexError:
                    return
                work(item)
        finally:
            waiting.clear()

    budget.map(work_through, range(min(budget.workers, len(waiting))))
