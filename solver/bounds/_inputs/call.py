"""One call of a bound on a graph or a model, and what it needs to know of a theorem."""

import copy
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from forest_complexity._core.budget import Budget
from forest_complexity._data.align import in_order
from forest_complexity._data.certificates.result import ResultBase
from forest_complexity._data.errors import InputError
from forest_complexity._engine.options import Options
from forest_complexity._witnesses.given import Found, adopt
from forest_complexity._witnesses.variables import Variables, read, vertices_of

from .._form import Statement, TailBound
from .._form.display import Value
from .differences import declared, on_graph, summarise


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
