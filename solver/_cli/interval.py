"""The command ``interval``: from a table of data and a declared model to confidence intervals.

Each row is a variable. The flags name a `Model` of how the rows depend on each other, and a column
of `Values`. An interval is then one call of `bounds`, with these two refinements:

- Rows at one vertex of a graph may depend on each other in any way. So they count as one variable,
  their mean, which is weighted by their number.
- A row may fall in a subgroup by chance. Then the subgroup's mean is a ratio: the values of its
  rows over the number of its rows, with both taken over the whole table.
"""

import argparse
import json
import math
import textwrap
import warnings
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import bounds, dependency
from .._errors import InputError, show
from .._files.printed import Table
from .._input.tables.data import DataTable, read_columns
from .._input.vertex_files import LabelFinder
from .._model.door import log_odds
from .._model.graph import collector_paused
from .inputs import load_graph, reading

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Found = dict[str, tuple[int, bounds.Interval]]  # each subgroup's number of rows, and its interval

_NO_MODEL = (
    "an interval needs a model of how the rows depend on each other: give --groups A[,B], or "
    "--time COLUMN --radius SPAN, or --graph FILE --id COLUMN. If the rows are independent, give "
    "--groups a column that differs in every row"
)
# A flag, and another that it has no meaning without.
_NEEDS = [("time", "radius"), ("radius", "time"), ("graph", "id"), ("id", "graph"), ("fixed", "by")]


class Model(NamedTuple):
    """Row i belongs to the variable ``variables[i]``, among the ``size`` of ``declared``."""

    declared: Any
    size: int
    variables: NDArray[np.intp]
    assumption: str


class Values(NamedTuple):
    """A number from ``low`` to ``high`` for each row.

    For a ratio it is the row's own quotient, and ``parts`` has the denominators, scaled to [0, 1].
    """

    numbers: Floats
    low: float
    high: float
    parts: Floats | None = None


class Subgroups(NamedTuple):
    """Row i is in the subgroup ``names[numbers[i]]``."""

    names: list[str]
    numbers: NDArray[np.intp]


class Data(NamedTuple):
    """The table, and the place of each column that a flag names."""

    table: DataTable
    column: dict[str, int]


@collector_paused()
def run_interval(arguments: argparse.Namespace) -> None:
    _check_flags(arguments)
    data = _read(arguments)
    values, model = _values(arguments, data), _model(arguments, data)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the interval is vacuous")  # the report says so
        found = _intervals(arguments, model, values, _subgroups(arguments, data))
    print(_report(arguments, model, found))


# From the flags and the table to the values and the model.


def _check_flags(arguments: argparse.Namespace) -> None:
    """A slip must cost no reading of the table."""
    given = {flag for flag, value in vars(arguments).items() if value is not None}
    for flag, other in _NEEDS:
        if flag in given and other not in given:
            raise InputError(f"--{flag} needs --{other}")
    if not given & {"groups", "time", "graph"}:
        raise InputError(_NO_MODEL)
    if "graph" not in given and given & (reading(arguments).keys() - {"encoding"}):
        raise InputError(
            "--format, --columns, --header and --no-header are for the file of --graph"
        )
    if arguments.data == arguments.graph == "-":
        raise InputError("the table and --graph cannot both come from standard input")
    if not given & {"range", "quantile"}:
        raise InputError("a mean needs --range LOW,HIGH, the limits that any sample must lie in")
    if "quantile" in given and not 0 < arguments.quantile < 1:
        raise InputError(f"--quantile must be strictly between 0 and 1, not {arguments.quantile:g}")
    if "over" in given and arguments.range[1] <= 0:
        raise InputError("--over needs denominators above 0, which --range does not allow")
    log_odds(arguments.delta, 2)


def _read(arguments: argparse.Namespace) -> Data:
    measured = [x for x in (arguments.value, arguments.minus, arguments.over) if x is not None]
    others = [*(arguments.groups or ()), arguments.time, arguments.id, arguments.by]
    names = measured + [x for x in others if x is not None]
    table, columns = read_columns(arguments.data, names, arguments.encoding)
    for name, column in zip(measured, columns, strict=False):
        if columns.count(column) > 1:
            raise InputError(f"the column {show(name)} holds values, so no other flag may name it")
    return Data(table, dict(zip(names, columns, strict=True)))


def _values(arguments: argparse.Namespace, data: Data) -> Values:
    """--range holds for each column. Under --over, no value is more than its denominator."""
    table, (low, high) = data.table, arguments.range or (-math.inf, math.inf)
    names = [x for x in (arguments.value, arguments.minus) if x is not None]
    terms, parts = [table.numbers(data.column[name], low, high) for name in names], None
    if arguments.over is not None:
        over = table.numbers(data.column[arguments.over], max(low, 0), high)
        if not over.any():
            raise table.sheet.text.error(None, f"{show(arguments.over)} is 0 in every row")
        low, high, parts = min(low, 0) / high, 1, over / high
        for name, term in zip(names, terms, strict=True):
            for row in np.flatnonzero((term > over) | (term < low * over * (1 + 1e-12)))[:1]:
                cause = f"{term[row]:g} over {over[row]:g} is outside the range from {low:g} to 1"
                raise table.error(row, data.column[name], f"{cause}, which --over needs")
        terms = [(term / np.where(over > 0, over, 1)).clip(low, high) for term in terms]
    if arguments.minus is None:
        return Values(terms[0], low, high, parts)
    return Values(terms[0] - terms[1], low - high, high - low, parts)


def _model(arguments: argparse.Namespace, data: Data) -> Model:
    table, rows = data.table, np.arange(len(data.table.rows))
    if arguments.groups is not None:
        ids = [table.ids(data.column[name]) for name in arguments.groups]
        shared = dependency.groups(*ids, sources=True)
        effects = " and each ".join(map(show, arguments.groups))
        said = (
            f"Each {effects} has an independent random effect, and a row depends only on its own "
            "effects and on independent noise."
        )
        return Model(shared, len(rows), rows, said)
    if arguments.time is not None:
        read = table.times if isinstance(arguments.radius, timedelta) else table.positions
        near = dependency.discs(read(data.column[arguments.time]), arguments.radius, sources=True)
        radius, reach = _span_text(arguments.radius), _span_text(2 * arguments.radius)
        said = (
            f"A row depends only on what happens within {radius} of its {show(arguments.time)}, "
            "and separate stretches of time are independent. So rows more than "
            f"{reach} apart are exactly independent."
        )
        return Model(near, len(rows), rows, said)
    graph = dependency.as_declared(load_graph(arguments))
    column = data.column[arguments.id]
    cells = table.cells(column)
    vertices = list(map(cache(LabelFinder(graph).find), cells))
    if None in vertices:
        cell = cells[row := vertices.index(None)]
        cause = f"{show(cell)} is not a vertex of the graph" if cell else "an id is missing"
        raise table.error(row, column, cause)
    said = (
        "Two sets of rows are exactly independent if they share no vertex and no edge joins them. "
        f"The rows are at {len(set(vertices)):,} of the graph's {graph.n:,} vertices."
    )
    numbered = replace(graph, labels=range(graph.n), attributes=None, incidental_order=False)
    return Model(numbered, graph.n, np.array(vertices), said)


def _span_text(span: float | timedelta) -> str:
    if not isinstance(span, timedelta):
        return f"{span:.15g}"
    units = {"d": 86400, "h": 3600, "min": 60}
    unit = next((x for x in units if span.total_seconds() % units[x] == 0), "s")
    return f"{span.total_seconds() / units.get(unit, 1):.15g}{unit}"


def _subgroups(arguments: argparse.Namespace, data: Data) -> Subgroups:
    """Sorted by name, with whole numbers first. Without --by the whole table is the only one."""
    if arguments.by is None:
        return Subgroups([""], np.zeros(len(data.table.rows), np.intp))
    cells = data.table.ids(data.column[arguments.by])
    names = sorted(set(cells), key=lambda x: (len(x) if x.isdigit() else math.inf, x))
    number = {name: k for k, name in enumerate(names)}
    return Subgroups(names, np.array([number[cell] for cell in cells]))


# The intervals.


class Sample:
    """The calls of `bounds` on some rows, which must not have been chosen by chance."""

    def __init__(self, model: Model, chosen: Mask, delta: float) -> None:
        self._model, self._chosen, self._delta = model, chosen, delta
        self._counts = np.bincount(model.variables[chosen], minlength=model.size).astype(float)

    def _pooled(self, numbers: NDArray[Any]) -> Floats:
        """The mean of each variable's rows. One that has none has no weight either."""
        variables, numbers = self._model.variables[self._chosen], numbers[self._chosen]
        return np.bincount(variables, numbers, self._model.size) / np.maximum(self._counts, 1)

    @cached_property
    def _ratio(self) -> Callable[[Floats, Floats], bounds.Interval]:
        return bounds.ratios_on(self._model.declared, self._counts, self._delta)

    def mean(self, values: Values, members: Mask) -> bounds.Interval:
        """Of the ``members``, which are among the chosen rows."""
        numbers, low, high, parts = values
        if parts is None and np.array_equal(members, self._chosen):
            means, model = self._pooled(numbers).clip(low, high), self._model.declared
            return bounds.mean_interval(means, model, low, high, self._delta, weights=self._counts)
        counted = members * (1.0 if parts is None else parts)
        scaled = (numbers - low) / (high - low)
        found = self._ratio(self._pooled(counted * scaled), self._pooled(counted))
        ends = (low + (high - low) * x for x in (found.estimate, found.low, found.high))
        return replace(found, estimate=next(ends), low=next(ends), high=next(ends))

    def quantile(self, values: Values, members: Mask, q: float) -> bounds.Interval:
        if self._counts.max() == 1 and np.array_equal(members, self._chosen):
            numbers, model = self._pooled(values.numbers), self._model.declared
            found = bounds.quantile_interval(numbers, model, q, self._delta, weights=self._counts)
        else:
            found = self._quantile_by_shares(values.numbers, members, q)
        return replace(found, low=max(found.low, values.low), high=min(found.high, values.high))

    def _quantile_by_shares(self, numbers: Floats, members: Mask, q: float) -> bounds.Interval:
        """Rule out each value if the share of members up to it is surely below q, or above it.

        Both ends of that share's interval rise with the value. So if the lower end here misses, so
        does the upper end for the share up to the true quantile. If the upper end misses, so does
        the lower end for the share strictly below it.
        """
        steps = [-math.inf, *np.unique(numbers[members]).tolist(), math.inf]
        whole, last = self._pooled(members), len(steps) - 1

        @cache
        def share(limit: float) -> bounds.Interval:
            return self._ratio(self._pooled(members & (numbers <= limit)), whole)

        low = steps[bisect_left(steps, True, hi=last, key=lambda x: share(x).high >= q)]
        high = steps[bisect_left(steps, True, hi=last, key=lambda x: share(x).low > q)]
        estimate = min(max(float(np.quantile(numbers[members], q)), low), high)
        vacuous = math.isinf(low) and math.isinf(high)
        return replace(share(low), estimate=estimate, low=low, high=high, vacuous=vacuous)


def _intervals(
    arguments: argparse.Namespace, model: Model, values: Values, subgroups: Subgroups
) -> Found:
    """The subgroups share δ equally, so that all their intervals hold at once."""
    delta, q, found = arguments.delta / len(subgroups.names), arguments.quantile, {}
    everyone = Sample(model, np.ones(len(values.numbers), bool), delta)
    for number, name in enumerate(subgroups.names):
        members = subgroups.numbers == number
        sample = Sample(model, members, delta) if arguments.fixed else everyone
        interval = (
            sample.mean(values, members) if q is None else sample.quantile(values, members, q)
        )
        found[name] = int(members.sum()), interval
    return found


# The report.


def _report(arguments: argparse.Namespace, model: Model, found: Found) -> str:
    target = _target(arguments)
    assumptions = [model.assumption, *_other_assumptions(arguments)]
    if arguments.json:
        records = [{"subgroup": name} | _record(*found[name]) for name in found]
        ends = _record(*found[""]) if arguments.by is None else {"subgroups": records}
        about = {"delta": arguments.delta, "assumption": " ".join(assumptions)}
        return json.dumps({"target": target} | ends | about)
    by = [] if arguments.by is None else [f"by {arguments.by}"]
    rows = [
        [name] * len(by) + [f"{size:,}", *interval._figures(), "vacuous" * interval.vacuous]
        for name, (size, interval) in found.items()
    ]
    table = Table([*by, "rows", "estimate", "low", "high", ""], rows, by).terminal()
    holds = "all these intervals hold at once" if by else "this interval holds"
    promise = f"With probability at least 1 - {arguments.delta:g}, {holds}. It assumes:"
    listed = (textwrap.fill(f"- {x}", 100, subsequent_indent="  ") for x in assumptions)
    return "\n".join([target, "", table, "", promise, *listed])


def _record(rows: int, interval: bounds.Interval) -> dict[str, Any]:
    """JSON has no infinity, so an end that the sample cannot give is null."""
    ends = {"estimate": interval.estimate, "low": interval.low, "high": interval.high}
    finite = {name: x if math.isfinite(x) else None for name, x in ends.items()}
    return {"rows": rows} | finite | {"vacuous": interval.vacuous}


def _target(arguments: argparse.Namespace) -> str:
    value = " minus ".join(show(x) for x in (arguments.value, arguments.minus) if x is not None)
    if arguments.quantile is not None:
        return f"The true {arguments.quantile:g}-quantile of {value}"
    over = "" if arguments.over is None else f", over the true mean of {show(arguments.over)}"
    return f"The true mean of {value}{over}"


def _other_assumptions(arguments: argparse.Namespace) -> list[str]:
    said = [
        "Which rows there are, and where they stand in this model, is fixed and not an outcome."
    ]
    if len(arguments.groups or ()) > 1:
        said.append("Equal ids in different columns are unrelated.")
    if arguments.range is not None:
        low, high = arguments.range
        said.append(f"Any value that could occur is from {low:.15g} to {high:.15g}.")
    if arguments.over is not None:
        limits = f"from {min(low, 0) / high:g} to 1 times its {show(arguments.over)}"
        said.append(f"Any value that could occur is {limits}, which is at least 0.")
    if arguments.fixed:
        said.append(f"Each row's {show(arguments.by)} is fixed by design, and is not random.")
    elif arguments.by is not None:
        said.append(
            f"A row's {show(arguments.by)} may be random, and then follows the model too. "
            "No subgroup could occur but those listed."
        )
    return said
