"""One call of a bound, validated: its model, its bounded differences and its options."""

import copy
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._engine.options import Options
from .._errors import InputError, show
from .._model import door
from .._model.door import is_number, positive, real, squarable, whole
from .._model.graph import LabelledGraph
from .._model.matching import in_order, vertices_for
from .._model.results import ResultBase
from .._model.weights import Weights, vertex_weights
from .._runtime.budget import Budget
from ._tail import Statement, TailBound, Value
from ._witnesses.variables import Found, Variables, adopt, read, vertices_of

# The bounded differences c, validated.


class Differences(NamedTuple):
    """All that the closed forms need of c. A sequence of 10¹² equal differences has no array."""

    n: int
    largest: float
    total: float
    squares: float
    equal: bool

    def numbers(self, symbol: str = "c") -> dict[str, Value]:
        if self.equal:
            return {"n": self.n, symbol: self.largest}
        return {"n": self.n, f"max {symbol}_i": self.largest, f"Σ {symbol}_i²": self.squares}

    def bound(
        self,
        statement: Statement,
        denominator: float,
        numbers: Mapping[str, Value],
        ceiling: float,
        **rest: Any,
    ) -> TailBound:
        """A bound on a statistic with these differences, which cannot move by more than Σc."""
        size = (self.total / math.sqrt(denominator)) ** 2 if denominator else 0.0
        return TailBound(
            statement,
            denominator,
            numbers,
            ceiling=min(ceiling, self.total),
            effective_sample_size=float(f"{size:.14g}"),  # without the noise of the square root
            **rest,
        )


def declared(ceiling: Any) -> float:
    """The user's ``ceiling=``, where None and infinity both declare nothing."""
    unbounded = ceiling is None or (is_number(ceiling) and ceiling == math.inf)
    return math.inf if unbounded else positive(ceiling, "ceiling")


def checked_range(low: Any, high: Any) -> tuple[float, float]:
    low, high = real(low, "low"), real(high, "high")
    if high < low:
        raise InputError(f"high must be at least low, but {high:g} is below {low:g}")
    squarable(high - low, "high − low")
    return low, high


def summarise(c: Weights) -> Differences:
    largest = float(c.max(initial=0))
    if (c == c[:1]).all():
        return all_equal(len(c), largest)
    values = c.astype(np.float64)
    return Differences(len(c), largest, math.fsum(values), math.fsum(values * values), False)


def all_equal(n: int, c: float) -> Differences:
    return Differences(n, c, n * c, n * (c * c), True)


def on_graph(graph: LabelledGraph, c: Any, name: str = "c") -> Weights:
    """One difference a vertex."""
    if is_number(c):
        c = np.full(graph.n, squarable(c, name))
    elif not (isinstance(c, str) or door.is_collection(c)):
        raise _wrong_kind(c, name)
    return vertex_weights(graph, c, name)


def without_graph(c: Any, n: Any, name: str = "c") -> Differences:
    """The differences of n variables, or with ``n=None`` of as many as there are entries."""
    n = None if n is None else whole(n, "n", 1)
    if is_number(c):
        if n is None:
            raise InputError(f"{name} is one number, so give the number of variables too, as n=")
        return all_equal(n, squarable(c, name))
    if not door.is_collection(c):
        raise _wrong_kind(c, name)
    rows = door.rows(c, name)
    if n is not None and len(rows) != n:
        raise InputError(f"{name} has {len(rows)} entries, but n is {n}")
    return summarise(vertex_weights(vertices_for(rows, name), rows, name))


def _wrong_kind(c: Any, name: str) -> InputError:
    return InputError(f"{name} must be a number, a sequence or a mapping, not {show(c)}")


# One call of a bound on a graph or a model, and what it needs to know of a theorem.


class Search(NamedTuple):
    """The user's options for the search for a witness. Each call takes the first few."""

    time_limit: float | None = None
    seed: int = 0
    workers: int | None = None
    result: Any = None
    initial: Any = None
    on_progress: Any = None
    method: Any = "auto"
    memory_limit: float | None = None

    def chosen(self) -> list[str]:
        """The options that are not at their defaults."""
        pairs = zip(self._field_defaults.items(), self, strict=True)
        return [x for (x, usual), y in pairs if (y is not None if usual is None else y != usual)]

    def budget(self) -> Budget:
        """Refuse a bad option, as some bounds never reach a solver, and start the clock."""
        if self.result is not None and (self.method != "auto" or self.initial is not None):
            raise InputError("result= is used as it is; to improve on it, give it as initial=")
        checked = Options.checked(self.method, *self[:3], self.memory_limit)
        budget = Budget(seed=checked.seed, workers=checked.workers)
        return budget.within(math.inf if checked.time_limit is None else checked.time_limit)


class Call:
    """The validated arguments. ``c`` sums up the differences of the ``variables`` that are left.

    In a ``ranking`` several bounds are wanted, so a certificate for one is no error in another.
    A `GaussianField` or an `Influences` is refused unless the call takes ``fields``.
    """

    def __init__(
        self,
        graph: Any,
        c: Any,
        search: Search,
        ceiling: Any = None,
        *,
        ranking: bool = False,
        fields: bool = False,
    ) -> None:
        self.search, self.budget, self.ceiling = search, search.budget(), declared(ceiling)
        self._given = given = read(graph, fields=fields)
        self.differences = differences = on_graph(vertices_of(given), c)
        self.variables = Variables(given, differences, self.budget)
        self.c = summarise(differences[self.variables.kept])
        self.result, self.initial = self._adopted(search.result), self._adopted(search.initial)
        self.ranking = ranking

    def with_differences(self, c: Any) -> "Call":
        """A call on the same model with another c in vertex order, in the time that is left."""
        search = self.search._replace(time_limit=self.budget.time_limit)
        labelled = in_order(self.variables.vertices, c)
        return Call(self._given, labelled, search, self.ceiling, fields=True)

    def share(self, fraction: float, own: float = 0, kept: float = 0) -> "Call":
        """The same call, with a `Budget.share` of the time that is left."""
        part = copy.copy(self)
        part.budget = self.budget.share(fraction, own, kept)
        return part

    def usable(self, found: Found | None, *theorems: str) -> Found | None:
        """The user's `result` or `initial`, if it is for one of these theorems."""
        if found and found.theorem not in theorems and not self.ranking:
            raise InputError(
                f"the certificate is for the {found.theorem} bound, and not for the {theorems[0]} "
                f"bound: use bounds.{found.theorem}, or via={found.theorem!r} for a learner"
            )
        return found if found and found.theorem in theorems else None

    def solved(self, theorem: str, result: ResultBase[Any]) -> Found:
        """After Ctrl-C a ranking keeps the solver's answer, and any other call raises."""
        if result.interrupted:
            self.budget.stop.set()
            if not self.ranking:
                raise KeyboardInterrupt
        return Found(theorem, result.certificate, result.optimal)

    def bound(
        self,
        statement: Statement,
        denominator: float,
        numbers: Mapping[str, Value],
        certificate: Any = None,
        *notes: str,
    ) -> TailBound:
        if deleted := self.variables.deleted:
            notes = (f"The variables that have $c_i = 0$ are left out ({deleted} of them).", *notes)
        numbers = {**self.c.numbers(), **numbers}
        return self.c.bound(
            statement, denominator, numbers, self.ceiling, certificate=certificate, _notes=notes
        )

    def priced(self, statement: Statement, symbol: str, certificate: Any, *notes: str) -> TailBound:
        """D is the certificate's value, times c² if all c are equal. Later searches start at it."""
        self.variables.found[statement.theorem] = certificate
        if not self.c.equal:
            statement = statement._replace(formula=f"$D = {symbol}$, with the weights $c_i$")
        denominator = certificate.value * self.variables.unit**2
        return self.bound(statement, denominator, {symbol: certificate.value}, certificate, *notes)

    def needs_graph(self) -> str:
        return "" if self.variables.graph_is_small() else "the graph is large, and was not built"

    def needs_independence(self) -> str:
        edges = self.variables.longest_edge > 0
        return "it needs independent variables, and the graph has edges" if edges else ""

    def _adopted(self, given: Any) -> Found | None:
        given = given.certificate if isinstance(given, TailBound) else given
        return None if given is None else adopt(self.variables, given)


class Theorem(NamedTuple):
    """A theorem's entry in the table that `rank` and ``via=`` read."""

    statement: Statement
    bound: Callable[[Call], TailBound]
    obstacle: Callable[[Call], str] = lambda call: ""  # why it does not apply, or nothing
    effort: float = 0  # its part of a ranking's time limit, relative to the others
    sums_only: bool = False
    checks: int = 0  # runs of a checker in plain Python that it needs, however short its part is
    symbol: str = ""  # of its D at c = 1, if that may stand for λ in the bounds for learners
    refuses: tuple[str, ...] = ()  # the options of those bounds that it has no use for
