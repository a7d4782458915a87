"""One call of a bound, validated: its model, its bounded differences and its options.

A public function makes one `Call`, and a theorem turns it into a `TailBound`. A call never changes.
In a ranking each theorem gets a copy with its own share of the time and the bounds made so far, so
that it can start from their certificates.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._engine.options import Options
from .._errors import InputError, show
from .._model import door
from .._model.door import is_number, positive, real, squarable, whole
from .._model.matching import in_order, vertices_for
from .._model.results import ResultBase
from .._model.weights import Weights, vertex_weights
from .._runtime.budget import Budget
from ._says import Statement, Value
from ._tail import TailBound
from ._witnesses.variables import Found, Given, Variables, adopt, adopt_start, read, vertices_of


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


def variables_of(given: Given, c: Any, budget: Budget) -> Variables:
    """The model's variables, with the user's c matched to them."""
    vertices = vertices_of(given)
    if is_number(c):
        c = np.full(vertices.n, squarable(c, "c"))
    elif not (isinstance(c, str) or door.is_collection(c)):
        raise _wrong_kind(c, "c")
    return Variables(given, vertex_weights(vertices, c, "c"), budget)


def reweighted(variables: Variables, c: Weights, budget: Budget) -> Variables:
    """The same model with other differences, which are in the order of its variables."""
    return variables_of(variables.given, in_order(variables.vertices, c), budget)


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


class Settings(NamedTuple):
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

    def adopted(self, variables: Variables) -> "Settings":
        """With ``result`` and ``initial`` checked against these variables, each as a `Found`."""
        result, initial = (
            x.certificate if isinstance(x, TailBound) else x for x in (self.result, self.initial)
        )
        return self._replace(
            result=None if result is None else adopt(variables, result),
            initial=None if initial is None else adopt_start(variables, initial),
        )


@dataclass(frozen=True)
class Call:
    """All that a theorem needs to make its bound."""

    variables: Variables
    budget: Budget
    asked: Settings = Settings()  # noqa: RUF009 (a tuple). It has been `adopted`.
    ceiling: float = math.inf
    ranking: bool = False  # then a certificate for one theorem is no error in another
    earlier: tuple[TailBound, ...] = ()  # the bounds that a ranking has made so far

    @classmethod
    def checked(
        cls, graph: Any, c: Any, asked: Settings, ceiling: Any = None, *, fields: bool = False
    ) -> "Call":
        """From the user's arguments. A field is refused, unless the call takes ``fields``."""
        budget, ceiling = asked.budget(), declared(ceiling)
        variables = variables_of(read(graph, fields=fields), c, budget)
        return cls(variables, budget, asked.adopted(variables), ceiling)

    @cached_property
    def c(self) -> Differences:
        """Of the variables that are left."""
        return summarise(self.variables.differences[self.variables.kept])

    def certificate_of(self, theorem: str) -> Any:
        """That of an earlier bound in the ranking, or None."""
        return next((x.certificate for x in self.earlier if x.theorem == theorem), None)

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
        """D is the certificate's value, times c² if all c are equal."""
        if not self.c.equal:
            statement = statement._replace(formula=f"$D = {symbol}$, with the weights $c_i$")
        denominator = certificate.value * self.variables.unit**2
        return self.bound(statement, denominator, {symbol: certificate.value}, certificate, *notes)

    def needs_graph(self) -> str:
        return "" if self.variables.graph_is_small() else "the graph is large, and was not built"

    def needs_independence(self) -> str:
        edges = self.variables.longest_edge > 0
        return "it needs independent variables, and the graph has edges" if edges else ""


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
