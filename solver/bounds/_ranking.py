"""Which bound is tightest?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.scalars import log_odds

from . import _statements as statements
from ._classical import banded, independent
from ._display import figure
from ._graphs import forest_bound, janson_bound, tree_bound
from ._tail import TailBound
from ._variables import Variables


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

    def _rows(self) -> Iterator[tuple[str, str, str, str]]:
        sides = "" if self.sides == 1 else ", two-sided"
        yield "bound", "D", f"deviation (δ = {self.delta}{sides})", ""
        for bound in self:
            deviation = figure(bound._deviation(self.delta, self.sides))
            remark = (
                f"vacuous: Σc = {figure(bound.ceiling)}" if bound.theorem in self.vacuous else ""
            )
            yield bound.theorem, figure(bound.denominator), deviation, remark

    def __repr__(self) -> str:
        rows = list(self._rows())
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
        return [f"{name} does not apply: {reason}." for name, reason in self.excluded.items()]


def rank(
    graph: Any,
    c: Any,
    statistic: str = "lipschitz",
    *,
    delta: float = 0.05,
    sides: int = 1,
    result: Any = None,
    **options: Any,
) -> Ranking:
    """Every bound that applies to a statistic of these variables, the tightest first.

    Parameters
    ----------
    graph, c, result, **options
        As for `forest`. The time limit covers the whole call.
    statistic
        ``"sum"`` for a sum or mean whose term i lies in an interval of length ``c[i]``, and
        ``"lipschitz"`` for any other function with the bounded differences c.
    delta, sides
        For the deviations that are shown and marked as vacuous.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> [bound.theorem for bound in bounds.rank(nx.cycle_graph(100), 0.01, statistic="sum")]
    ['Janson', 'forest', 'm-dependent']
    """
    if not isinstance(statistic, str) or statistic not in ("sum", "lipschitz"):
        raise InputError(f"statistic must be 'sum' or 'lipschitz', not {show(statistic)}")
    log_odds(delta, sides)
    variables = Variables(graph, c, result, options)
    # In the order of its vertices, any graph is m-dependent for its longest edge.
    m = int((variables.graph.heads - variables.graph.tails).max(initial=0))

    def closed(bound: TailBound) -> TailBound:
        return replace(bound, _notes=variables.notes)

    edges = m > 0 and "it needs independent variables, and the graph has edges"
    no_sum = statistic != "sum" and "it holds for sums only"
    cycle = not variables.is_forest() and "the graph has a cycle"
    no_edges = m == 0 and "the graph has no edges, and 4mn needs m ≥ 1"
    # Among equals the simpler theorem comes first. The solve is last, to use what time is left.
    candidates = [
        (
            "Hoeffding",
            edges or no_sum,
            lambda: closed(independent(statements.HOEFFDING_SUM, variables.c)),
        ),
        ("McDiarmid", edges, lambda: closed(independent(statements.MCDIARMID, variables.c))),
        ("Janson", no_sum, lambda: janson_bound(variables, share=0.5)),
        ("tree", cycle, lambda: tree_bound(variables)),
        ("m-dependent", no_edges, lambda: closed(banded(m, variables.c))),
        ("forest", False, lambda: forest_bound(variables)),
    ]
    bounds = [make() for _, reason, make in candidates if not reason]
    bounds.sort(key=lambda bound: bound.denominator)
    excluded = {name: str(reason) for name, reason, _ in candidates if reason}
    return Ranking(tuple(bounds), excluded, float(delta), int(sides))
