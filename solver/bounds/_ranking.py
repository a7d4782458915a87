"""Which bound is tightest?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from forest_complexity._core import rates
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.legible import legible
from forest_complexity._data.printed.table import Table
from forest_complexity._data.scalars import log_odds

from ._form import TailBound
from ._form.display import as_latex, as_text, figure
from ._inputs.call import Call, Search
from ._theorems import theorems

_INTERRUPTED = "the run was interrupted"


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Sequence[TailBound]):
    """The bounds that apply, as a sequence with the tightest first. It prints as a table.

    Attributes
    ----------
    excluded : mapping
        Why each other theorem does not apply.
    vacuous : tuple of str
        The theorems whose deviation says nothing.
    delta, sides
        Those of the deviations in the table. The order is the same for all.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.rank(nx.cycle_graph(100), 0.01).excluded["tree"]
    'the graph has a cycle'
    """

    _bounds: tuple[TailBound, ...]
    excluded: Mapping[str, str]
    delta: float
    sides: int

    @property
    def vacuous(self) -> tuple[str, ...]:
        return tuple(bound.theorem for bound in self if bound.is_vacuous(self.delta, self.sides))

    def __getitem__(self, index: Any) -> Any:
        return self._bounds[index]

    def __len__(self) -> int:
        return len(self._bounds)

    def records(self) -> list[dict[str, Any]]:
        """Each bound's `TailBound.record`, for ``pandas.DataFrame``."""
        return [bound.record(self.delta, self.sides) for bound in self]

    def latex(self) -> str:
        """The table, as LaTeX that needs no package."""
        return self._table(str).latex(as_latex)

    def _table(self, typeset: Callable[[str], str]) -> Table:
        """The cells are written in the notation of `display`."""
        sides = "" if self.sides == 1 else ", two-sided"
        rows = [["bound", "$D$", f"deviation ($δ = {self.delta}${sides})", "effective $n$", ""]]
        for x, row in zip(self, self.records(), strict=True):
            size = f"{x.effective_sample_size:.6g}"
            numbers = figure(x.denominator), figure(row["deviation"]), size
            vacuous = f"vacuous: $Z ≤ {figure(x.ceiling)}$" if row["vacuous"] else ""
            rows.append([x.theorem, *(f"${number}$" for number in numbers), vacuous])
        header, *body = (list(map(typeset, row)) for row in rows)
        return Table(header, body, {"bound", ""})

    def __repr__(self) -> str:
        return legible("\n".join([self._table(as_text).terminal(), "", *self._reasons()]))

    def _repr_html_(self) -> str:
        return f"{self._table(as_text).html()}<p>{'<br>'.join(map(escape, self._reasons()))}</p>"

    def _reasons(self) -> list[str]:
        return [
            f"{name} {'is missing' if reason == _INTERRUPTED else 'does not apply'}: {reason}."
            for name, reason in self.excluded.items()
        ]


def rank(
    graph: Any,
    c: Any,
    statistic: str = "lipschitz",
    *,
    delta: float = 0.05,
    sides: int = 1,
    ceiling: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    result: Any = None,
    initial: Any = None,
    on_progress: Any = None,
    method: Any = "auto",
    memory_limit: float | None = None,
) -> Ranking:
    """Every bound that applies to a statistic of these variables, the tightest first.

    Parameters
    ----------
    graph, c, ceiling, and the options of the search
        As for `forest`. The time limit covers the whole call. ``result`` serves the bound that it
        is for, and the others are searched for. ``method`` and ``on_progress`` are the forest's.
    statistic
        ``"sum"`` for a sum or mean whose term i lies in an interval of length ``c[i]``, and
        ``"lipschitz"`` for any other function with the bounded differences c.
    delta, sides
        For the deviations that are shown and marked as vacuous.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> [bound.theorem for bound in bounds.rank(nx.cycle_graph(6), 1, statistic="sum")]
    ['Janson', 'sums', 'elimination', 'forest', 'm-dependent']
    """
    search = Search(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    ranking, interrupted = ranked(graph, c, statistic, delta, sides, ceiling, search)
    if interrupted:
        raise KeyboardInterrupt
    return ranking


def ranked(
    graph: Any, c: Any, statistic: str, delta: float, sides: int, ceiling: Any, search: Search
) -> tuple[Ranking, bool]:
    """Ctrl-C gives the bounds that there are by then, excludes the rest, and is reported."""
    if not isinstance(statistic, str) or statistic not in ("sum", "lipschitz"):
        raise InputError(f"statistic must be 'sum' or 'lipschitz', not {show(statistic)}")
    log_odds(delta, sides)
    call = Call(graph, c, search, ceiling, ranking=True)
    waiting, excluded, bounds = [], {}, []
    for theorem in theorems().values():
        misfit = theorem.sums_only and statistic != "sum"
        if obstacle := "it holds for sums only" if misfit else theorem.obstacle(call):
            excluded[theorem.statement.theorem] = obstacle
        else:
            waiting.append(theorem)
    check, stop = call.c.n / rates.REVEALED_VERTICES, call.budget.stop
    try:
        while waiting and not stop.is_set():
            this, *later = waiting
            fraction = this.effort / (sum(x.effort for x in waiting) or 1)
            own, kept = check * this.checks, check * sum(x.checks for x in later)
            bounds.append(this.bound(call.share(fraction, own, kept)))
            waiting = later
    except KeyboardInterrupt:
        if not bounds:
            raise
        stop.set()
    excluded |= {x.statement.theorem: _INTERRUPTED for x in waiting}
    bounds.sort(key=lambda bound: bound.denominator)
    return Ranking(tuple(bounds), excluded, float(delta), int(sides)), stop.is_set()
