"""Which bound is tightest?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import Any, NamedTuple

from forest_complexity._core import rates
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.scalars import log_odds

from ._classical import banded, independent
from ._form import statements
from ._form.display import as_latex, as_text, figure
from ._form.statements import Statement
from ._form.tail import TailBound
from ._theorems import (
    elimination_bound,
    forest_bound,
    janson_bound,
    sources_bound,
    sums_bound,
    tree_bound,
)
from ._witnesses import Witnesses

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
        head, *body = (" & ".join(map(as_latex, row)) + r" \\" for row in self._cells())
        lines = [r"\begin{tabular}{lrrrl}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}"])

    def _cells(self) -> Iterator[tuple[str, ...]]:
        """In the notation of `display`."""
        sides = "" if self.sides == 1 else ", two-sided"
        yield "bound", "$D$", f"deviation ($δ = {self.delta}${sides})", "effective $n$", ""
        for bound in self:
            deviation = bound._deviation(self.delta, self.sides)
            vacuous = bound.is_vacuous(self.delta, self.sides)
            yield (
                bound.theorem,
                f"${figure(bound.denominator)}$",
                f"${figure(deviation)}$",
                f"${bound.effective_sample_size:.6g}$",
                f"vacuous: $Z ≤ {figure(bound.ceiling)}$" if vacuous else "",
            )

    def _rows(self) -> list[list[str]]:
        return [list(map(as_text, row)) for row in self._cells()]

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, "", *self._reasons()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<td>{escape(cell)}</td>" if i else f"<th>{escape(cell)}</th>" for cell in row)
            for i, row in enumerate(self._rows())
        )
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table>{table}</table><p>{'<br>'.join(map(escape, self._reasons()))}</p>"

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
    result: Any = None,
    ceiling: float | None = None,
    **options: Any,
) -> Ranking:
    """Every bound that applies to a statistic of these variables, the tightest first.

    Parameters
    ----------
    graph, c, result, ceiling, **options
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
    return ranked(graph, c, statistic, delta, sides, result, ceiling, options, keep_best=False)


def ranked(
    graph: Any,
    c: Any,
    statistic: str,
    delta: float,
    sides: int,
    result: Any,
    ceiling: float | None,
    options: Mapping[str, Any],
    *,
    keep_best: bool,
) -> Ranking:
    """With ``keep_best``, Ctrl-C gives the bounds that there are by then, and excludes the rest."""
    if not isinstance(statistic, str) or statistic not in ("sum", "lipschitz"):
        raise InputError(f"statistic must be 'sum' or 'lipschitz', not {show(statistic)}")
    log_odds(delta, sides)
    witnesses = Witnesses(graph, c, result, options, ceiling, ranking=True, keep_best=keep_best)
    candidates = _candidates(witnesses, statistic)
    excluded = {x.theorem: x.obstacle for x in candidates if x.obstacle}
    waiting = [x for x in candidates if not x.obstacle]
    bounds: list[TailBound] = []
    try:
        while len(bounds) < len(waiting) and not witnesses.interrupted:
            this, *later = rest = waiting[len(bounds) :]
            fraction = this.effort / (sum(x.effort for x in rest) or 1)
            kept = sum(x.least for x in later)
            bounds.append(this.make(witnesses.limits.share_of(fraction, this.least, kept)))
    except KeyboardInterrupt:
        if not (keep_best and bounds):
            raise
    excluded |= {x.theorem: _INTERRUPTED for x in waiting[len(bounds) :]}
    bounds.sort(key=lambda bound: bound.denominator)
    return Ranking(tuple(bounds), excluded, float(delta), int(sides))


class _Candidate(NamedTuple):
    theorem: str
    obstacle: str  # why it does not apply, or nothing
    make: Callable[[float], TailBound]  # from a share of the time that is left
    effort: float = 0  # its part of the time limit, relative to the others
    least: float = 0  # seconds that it takes however short its part is


def _candidates(witnesses: Witnesses, statistic: str) -> list[_Candidate]:
    """In the order in which they are made. Among equal bounds the earlier is ranked first."""
    variables, ceiling = witnesses.variables, witnesses.ceiling

    def closed(statement: Statement) -> TailBound:
        return replace(independent(statement, variables.c, ceiling), _notes=variables.notes)

    def sequence(_: float) -> TailBound:
        return replace(banded(m, variables.c, ceiling), _notes=variables.notes)

    def unless(holds: bool, obstacle: str) -> str:
        return "" if holds else obstacle

    dense = unless(variables.graph_is_small(), "the graph is large, and was not built")
    m = variables.longest_edge()
    edges = unless(m == 0, "it needs independent variables, and the graph has edges")
    no_edges = unless(m > 0, "the graph has no edges, and 4mn needs m ≥ 1")
    no_sum = unless(statistic == "sum", "it holds for sums only")
    cycle = dense or unless(variables.is_forest(), "the graph has a cycle")
    no_sources = unless(
        variables.model is not None, "it needs independent sources, which a graph cannot state"
    )
    check = variables.c.n / rates.REVEALED_VERTICES  # an elimination checks its start and its end
    return [
        _Candidate("Hoeffding", edges or no_sum, lambda _: closed(statements.HOEFFDING_SUM)),
        _Candidate("McDiarmid", edges, lambda _: closed(statements.MCDIARMID)),
        _Candidate("m-dependent", no_edges, sequence),
        _Candidate("Janson", no_sum or dense, partial(janson_bound, witnesses), 2),
        _Candidate("sums", no_sum, partial(sums_bound, witnesses), 1),
        _Candidate("tree", cycle, lambda _: tree_bound(witnesses)),
        _Candidate("forest", dense, partial(forest_bound, witnesses), 2),
        _Candidate("elimination", dense, partial(elimination_bound, witnesses), 3, 2 * check),
        _Candidate("sources", no_sources, partial(sources_bound, witnesses), 3, check),
    ]
