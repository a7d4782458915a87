"""Which bound is tightest, and how much data does it need?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from typing import Any

from .._errors import InputError, legible, show
from .._files.printed import Table
from .._model.door import log_odds, positive, whole
from .._runtime import rates
from ._call import Call, Settings
from ._says import as_latex, as_text, figure
from ._tail import TailBound
from ._theorems import theorems

_INTERRUPTED = "the run was interrupted"
_RUN = 64  # `sample_size` tries so many consecutive sizes at the start, and below an answer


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
        """The cells are written in the notation of `_says`."""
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
    asked = Settings(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    ranking, interrupted = ranked(graph, c, statistic, delta, sides, ceiling, asked)
    if interrupted:
        raise KeyboardInterrupt
    return ranking


def ranked(
    graph: Any, c: Any, statistic: str, delta: float, sides: int, ceiling: Any, asked: Settings
) -> tuple[Ranking, bool]:
    """Ctrl-C gives the bounds that there are by then, excludes the rest, and is reported."""
    if not isinstance(statistic, str) or statistic not in ("sum", "lipschitz"):
        raise InputError(f"statistic must be 'sum' or 'lipschitz', not {show(statistic)}")
    log_odds(delta, sides)
    call = replace(Call.checked(graph, c, asked, ceiling), ranking=True)
    waiting, excluded = [], {}
    bounds: list[TailBound] = []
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
            budget = call.budget.share(fraction, own, kept)
            bounds.append(this.bound(replace(call, budget=budget, earlier=tuple(bounds))))
            waiting = later
    except KeyboardInterrupt:
        if not bounds:
            raise
        stop.set()
    excluded |= {x.statement.theorem: _INTERRUPTED for x in waiting}
    bounds.sort(key=lambda bound: bound.denominator)
    return Ranking(tuple(bounds), excluded, float(delta), int(sides)), stop.is_set()


def sample_size(
    bound: Callable[[int], TailBound],
    deviation: float,
    delta: float,
    *,
    sides: int = 1,
    smallest: int = 1,
    largest: int = 10**15,
) -> int:
    """The least n at which ``bound(n).deviation(delta, sides)`` is at most ``deviation``.

    The deviation need not fall as n grows: it may jump about at small n, have teeth, or fall and
    rise again, as it does for a constant β. The first 64 sizes are all tried, then sizes a quarter
    apart and the floor of each valley between them, and last the 64 sizes below the answer. So
    the answer is always enough, and only an isolated dip elsewhere can be missed.

    Parameters
    ----------
    bound
        A function from n to a `TailBound`.
    deviation, delta, sides
        The deviation that is wanted, with probability at least 1 − delta.
    smallest, largest
        The sizes to search. Lower ``largest`` if the function's cost grows with n, as when it
        builds a graph.

    Raises
    ------
    InputError
        If no n is enough. The message gives the best deviation found, and its n.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bound = lambda n: bounds.m_dependent_stability(n, 2, lambda i: 0.5 / i, 1)
    >>> bounds.sample_size(bound, 0.1, 0.05)
    10885
    """
    if not callable(bound):
        raise InputError(f"bound must be a function from n to a TailBound, not {show(bound)}")
    target, smallest = positive(deviation, "deviation"), whole(smallest, "smallest", 1)
    largest = whole(largest, "largest", smallest)
    log_odds(delta, sides)

    @cache
    def reached(n: int) -> float:
        answer = bound(n)
        if not isinstance(answer, TailBound):
            raise InputError(f"bound({n}) must return a TailBound, not {show(answer)}")
        return answer._deviation(delta, sides)

    tried: list[int] = []
    for n in _probes(reached, smallest, largest):
        if reached(n) <= target:
            too_few = max((size for size in tried if size < n), default=smallest - 1)
            return _least(lambda size: reached(size) <= target, too_few, n, smallest)
        tried.append(n)
    best = min(tried, key=reached)
    raise InputError(
        f"no n up to {largest:,} is enough for a deviation of {target:g}: the least found is "
        f"{figure(reached(best))}, at n = {best:,}"
    )


def _probes(reached: Callable[[int], float], smallest: int, largest: int) -> Iterator[int]:
    """Growing sizes, and the floor of a valley as soon as one is passed."""
    before = last = n = smallest
    while True:
        yield n
        if reached(before) >= reached(last) < reached(n):
            yield _floor(reached, before, n)
        if n == largest:
            yield _floor(reached, last, n)
            return
        before, last = last, n
        n = min(largest, n + (1 if n < smallest + _RUN else n // 4))


def _floor(reached: Callable[[int], float], low: int, high: int) -> int:
    """Ternary search for the least deviation."""
    while high - low > 2:
        third = (high - low) // 3
        if reached(low + third) <= reached(high - third):
            high -= third
        else:
            low += third
    return min(range(low, high + 1), key=reached)


def _least(enough: Callable[[int], bool], too_few: int, n: int, smallest: int) -> int:
    """Bisect, then look below the answer in case the deviation has teeth, and repeat."""
    while True:
        while n - too_few > 1:
            middle = (too_few + n) // 2
            too_few, n = (too_few, middle) if enough(middle) else (middle, n)
        lower = next(filter(enough, range(max(smallest, n - _RUN), n)), None)
        if lower is None:
            return n
        too_few, n = smallest - 1, lower
