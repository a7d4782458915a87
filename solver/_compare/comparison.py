"""What `compare` returns: the rows, their summaries and their printed tables."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import compress
from pathlib import Path
from statistics import fmean, geometric_mean, stdev
from typing import TYPE_CHECKING, Any, NamedTuple

from .._errors import InputError, show, stdout_encoding
from .._files import printed
from .._files.atomic import FilePath, write_atomically
from .._files.outputs import guard
from .._files.printed import Table
from .._model.results import number_text
from .._model.weights import Number
from .results_file import read_rows
from .rows import OPTIMUM, Row, with_gaps
from .sources import unused_name

if TYPE_CHECKING:
    import pandas as pd

_STYLES = {".txt": "text", ".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}


class OverSeeds(NamedTuple):
    """λ of one method on one graph, over the seeds that gave one."""

    graph: str
    method: str
    seeds: int
    best: Number
    mean: float
    worst: Number
    spread: float  # the sample's standard deviation


class Summary(NamedTuple):
    """One method over all graphs. The gaps and the spread are None if it solved none."""

    method: str
    solved: int
    failed: int
    at_best: int
    proved: int
    mean_gap: float | None
    worst_gap: float | None
    seconds: float
    best_gap: float | None
    spread: float | None


def over_seeds(rows: Sequence[Row]) -> list[OverSeeds]:
    lines = []
    for group in _repeats(rows):
        values = [row.value for row in group if row.value is not None]
        numbers = len(values), min(values), fmean(values), max(values), _spread(values)
        lines.append(OverSeeds(group[0].graph, group[0].method, *numbers))
    return lines


def summarise(rows: Sequence[Row]) -> list[Summary]:
    by_method = defaultdict(list)
    for row in rows:
        by_method[row.method].append(row)
    return [_summary(method, own) for method, own in by_method.items()]


def _summary(method: str, rows: Sequence[Row]) -> Summary:
    gaps = [row.gap for row in rows if row.gap is not None]
    by_graph = [[row.gap or 0.0 for row in group] for group in _repeats(rows)]
    return Summary(
        method,
        solved=len(gaps),
        failed=len(rows) - len(gaps),
        at_best=gaps.count(0),
        proved=sum(bool(row.optimal) for row in rows),
        mean_gap=_mean_gap(gaps) if gaps else None,
        worst_gap=max(gaps, default=None),
        seconds=sum(row.seconds or 0.0 for row in rows),
        best_gap=_mean_gap(map(min, by_graph)) if gaps else None,
        spread=fmean(map(_spread, by_graph)) if gaps else None,
    )


def _repeats(rows: Sequence[Row]) -> Iterable[list[Row]]:
    """The rows with a value, in groups that differ only in their seeds."""
    groups = defaultdict(list)
    for row in rows:
        if row.value is not None:
            groups[row.graph, row.fingerprint, row.labelling, row.code, *row.settings()].append(row)
    return groups.values()


def _spread(values: Sequence[Number]) -> float:
    return stdev(values) if len(values) > 1 else 0.0


def _mean_gap(gaps: Iterable[float]) -> float:
    return geometric_mean(1 + gap for gap in gaps) - 1


# The printed tables of a comparison.

_GRAPH_HEADER = ("graph", "vertices", "edges")
_ROW_HEADER = ("method", "seed", "λ", "lower bound", "Λ", "gap", "gap to", "seconds", "error")


def tables(rows: Sequence[Row], by_graph: bool) -> list[Table]:
    """What concerns seeds shows only if there are several, and errors only if there are any."""
    seeded = len({row.seed for row in rows}) > 1
    hidden = set() if seeded else {"seed", "best gap", "spread"}
    if not any(row.error for row in rows):
        hidden.add("error")
    summary = _table(Summary._fields, map(_summary_cells, summarise(rows)), hidden)
    if by_graph:
        return [_by_graph(rows), summary]
    shown = [_table(_GRAPH_HEADER + _ROW_HEADER, map(_row_cells, rows), hidden)]
    if seeded:
        shown.append(_table(OverSeeds._fields, map(_seeds_cells, over_seeds(rows)), hidden))
    return [*shown, summary]


def _by_graph(rows: Sequence[Row]) -> Table:
    """A line for each graph, and a column for each method and its options."""
    columns: dict[object, str] = {}
    graphs: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        if row.settings() not in columns:
            columns[row.settings()] = unused_name(row.method, columns.values())
        graphs[row.graph, row.fingerprint].append(row)
    lines = []
    for own in graphs.values():
        known = next((row for row in own if row.value is not None), own[0])
        cells = (_outcome([row for row in own if row.settings() == key]) for key in columns)
        lines.append([*_graph_cells(known), _optimum(known), *cells])
    return Table([*_GRAPH_HEADER, "Λ", *columns.values()], lines, words={"graph"})


def _outcome(seeds: Sequence[Row]) -> str:
    """The mean λ of one method on one graph, and its gap if it has one."""
    values = [row.value for row in seeds if row.value is not None]
    if not values:
        return "failed" if seeds else ""
    gap = fmean(row.gap for row in seeds if row.gap is not None)
    text = number_text(values[0]) if len(set(values)) == 1 else _statistic(fmean(values), values[0])
    failed = len(seeds) - len(values)
    remarks = [f"+{_percent(gap)}"] * bool(gap) + [f"{failed} failed"] * bool(failed)
    return f"{text} ({', '.join(remarks)})" if remarks else text


def _table(fields: Sequence[str], lines: Iterable[list[str]], hidden: Container[str]) -> Table:
    header = [name.replace("_", " ") for name in fields]
    shown = [name not in hidden for name in header]
    cells = [list(compress(line, shown)) for line in lines]
    return Table(list(compress(header, shown)), cells, words={"graph", "method", "gap to", "error"})


def _graph_cells(row: Row) -> list[str]:
    return [row.graph, _number(row.vertices), _number(row.edges)]


def _row_cells(row: Row) -> list[str]:
    values = [_number(row.value), _number(row.lower_bound), _optimum(row)]
    seconds = "" if row.seconds is None else f"{row.seconds:.2f}"
    outcome = [_percent(row.gap), row.gap_to or "", seconds, row.error or ""]
    return [*_graph_cells(row), row.method, str(row.seed), *values, *outcome]


def _summary_cells(line: Summary) -> list[str]:
    counts = map(str, (line.solved, line.failed, line.at_best, line.proved))
    gaps = map(_percent, (line.mean_gap, line.worst_gap))
    seeds = map(_percent, (line.best_gap, line.spread))
    return [line.method, *counts, *gaps, f"{line.seconds:.2f}", *seeds]


def _seeds_cells(line: OverSeeds) -> list[str]:
    mean, spread = (_statistic(x, line.best) for x in (line.mean, line.spread))
    values = number_text(line.best), mean, number_text(line.worst), spread
    return [line.graph, line.method, str(line.seeds), *values]


def _optimum(row: Row) -> str:
    """Λ if it is proved, and otherwise the range in which it lies."""
    if row.best is None or row.gap_to == OPTIMUM:
        return _number(row.best)
    return f"{_number(row.best_lower_bound)}–{_number(row.best)}"


def _number(x: Number | None) -> str:
    return "" if x is None else number_text(x)


def _statistic(x: float, of: Number) -> str:
    return f"{x:.1f}" if isinstance(of, int) else f"{x:.6g}"


def _percent(gap: float | None) -> str:
    """A gap that is not zero never reads as zero."""
    return "" if gap is None else f"{max(gap, 1e-4) if gap else 0:.2%}"


class Comparison:
    """The rows of a comparison. It prints as a table, with a summary for each method.

    Attributes
    ----------
    rows : tuple of named tuples
        One for each graph, method and seed: ``graph``, ``method``, ``value``, ``lower_bound``,
        ``best``, ``best_lower_bound``, ``gap``, ``gap_to``, ``seconds``, ``error`` and more.
    summary : tuple of named tuples
        One for each method: ``solved``, ``failed``, ``at_best``, ``proved``, ``mean_gap``,
        ``worst_gap``, ``seconds`` and, over the seeds, ``best_gap`` and ``spread``.
    over_seeds : tuple of named tuples
        One for each graph and method: the ``best``, ``mean`` and ``worst`` λ of its ``seeds``, and
        their standard deviation as ``spread``.
    interrupted : bool
        Whether Ctrl-C ended the run, so that rows are missing.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> comparison = fc.compare(["cycle:4", "cycle:6"], "layering")
    >>> [row.gap for row in comparison.rows], comparison.summary[0].at_best
    ([0.1875, 0.0], 1)
    """

    def __init__(self, rows: Sequence[Row], *, interrupted: bool = False) -> None:
        self.rows = tuple(with_gaps(rows))
        self.summary = tuple(summarise(self.rows))
        self.over_seeds = tuple(over_seeds(self.rows))
        self.interrupted = interrupted
        self._inputs: list[str] = []  # the files that it was made from
        self._unsaved: list[str] = []  # what its run could not write

    @classmethod
    def load(cls, results: FilePath) -> "Comparison":
        """Every row of a results file, finished or not. An impossible one raises `InputError`.

        Rows from a function's earlier code are kept apart, under a name such as ``mine@1a2b3c``.
        """
        rows = read_rows(results)
        latest = {row.method: row.code for row in rows}
        loaded = cls([row if row.code == latest[row.method] else _dated(row) for row in rows])
        loaded._inputs = [str(Path(results).absolute())]
        return loaded

    def save(self, path: FilePath, *, by_graph: bool = False) -> None:
        """Write the output that the suffix names: .txt, .csv, .json, .md or .tex.

        It replaces none of the comparison's graphs, nor its results file. A comparison in which no
        row has a value replaces no file at all.
        """
        guard({"path": path}, self._inputs, {"path": "comparison"})
        if all(row.error for row in self.rows) and Path(path).is_file():
            raise InputError(f"{path} is left as it was, as no row of the comparison has a value")
        write_atomically(path, self._as(style_of(path), by_graph))

    def to_text(self, *, by_graph: bool = False) -> str:
        """The rows and the summary, aligned for a terminal.

        With ``by_graph``, each graph has one line, and each method a column with its λ and its gap.
        """
        return self._as("text", by_graph, stdout_encoding())

    def to_markdown(self, *, by_graph: bool = False) -> str:
        """The tables of `to_text` in Markdown."""
        return self._as("markdown", by_graph, stdout_encoding())

    def to_latex(self, *, by_graph: bool = False) -> str:
        """The tables of `to_text` as ``tabular`` environments that need no package.

        pdflatex sets European letters and the Greek of formulas, and shows any other character as
        its code point. XeLaTeX and LuaLaTeX set those too, given a font.
        """
        return self._as("latex", by_graph)

    def to_csv(self) -> str:
        """Every field of the rows. An apostrophe goes before text that looks like a formula."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(Row._fields)
        for row in self.rows:
            writer.writerow(printed.spreadsheet(x) if isinstance(x, str) else x for x in row)
        return text.getvalue()

    def to_json(self) -> str:
        """Every field of the rows and of the summary, with a format version."""
        content = {
            "format": "forest-complexity comparison",
            "version": 1,
            "interrupted": self.interrupted,
            "rows": [row._asdict() for row in self.rows],
            "summary": [line._asdict() for line in self.summary],
            "over_seeds": [line._asdict() for line in self.over_seeds],
        }
        return json.dumps(content, indent=1) + "\n"

    def to_pandas(self) -> "pd.DataFrame":
        """Every field of the rows. Whole values stay exact where a row has failed."""
        try:
            import pandas as pd
        except ImportError:
            raise ImportError("to_pandas needs pandas: pip install pandas") from None

        return pd.DataFrame({name: _series(self.rows, name) for name in Row._fields})

    def _as(self, style: str, by_graph: bool, encoding: str = "utf-8") -> str:
        if style in ("csv", "json"):  # these are for programs, and always have every row
            return self.to_csv() if style == "csv" else self.to_json()
        parts = (
            table.terminal(encoding) if style == "text" else getattr(table, style)()
            for table in tables(self.rows, by_graph)
        )
        # Markdown can write any character as a reference.
        return "\n\n".join(parts).encode(encoding, "xmlcharrefreplace").decode(encoding) + "\n"

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in tables(self.rows, by_graph=False))


def style_of(path: FilePath) -> str:
    style = _STYLES.get(Path(path).suffix.lower())
    if style is None:
        raise InputError(f"cannot write {show(str(path))}: end it in one of {', '.join(_STYLES)}")
    return style


def _dated(row: Row) -> Row:
    return row._replace(method=f"{row.method}@{str(row.code)[:6]}")


def _series(rows: Sequence[Row], name: str) -> "pd.Series":
    import pandas as pd

    cells: list[Any] = [getattr(row, name) for row in rows]
    exact = name in ("vertices", "edges", "best") or name.endswith(("value", "lower_bound"))
    if exact and None in cells:
        whole = all(x is None or (isinstance(x, int) and x < 2**63) for x in cells)
        return pd.Series(cells, dtype="Int64" if whole else object)
    # A file's name may hold undecodable bytes, which only Python's own strings take.
    return pd.Series(cells, dtype=object if name in ("graph", "error") else None)
