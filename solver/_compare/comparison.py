"""What `compare` returns, and its outputs."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import FilePath, write_atomically
from forest_complexity._data.result import number_text
from forest_complexity._io.printed import escape
from forest_complexity._io.printed.table import Table

from .results_file import read_rows
from .rows import Row, Summary, summarise, with_gaps

if TYPE_CHECKING:
    import pandas as pd

_STYLES = {".txt": "text", ".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}


class Comparison:
    """The rows of a comparison. It prints as a table, with a summary for each method.

    Attributes
    ----------
    rows : tuple of named tuples
        One for each graph and method: ``graph``, ``method``, ``value``, ``lower_bound``,
        ``best``, ``gap``, ``gap_to``, ``seconds``, ``error`` and more.
    summary : tuple of named tuples
        One for each method: ``solved``, ``failed``, ``at_best``, ``proved``, ``mean_gap``,
        ``worst_gap`` and ``seconds``.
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
        self.interrupted = interrupted

    @classmethod
    def load(cls, results: FilePath) -> "Comparison":
        """Every row of a results file, finished or not."""
        return cls(read_rows(results))

    def save(self, path: FilePath) -> None:
        """Write the output that the suffix names: .txt, .csv, .json, .md or .tex."""
        write_atomically(path, self._as(style_of(path)))

    def to_text(self) -> str:
        """The rows and the summary, aligned for a terminal."""
        return "\n\n".join(table.terminal() for table in self._tables()) + "\n"

    def to_markdown(self) -> str:
        """The rows and the summary as two Markdown tables."""
        return "\n\n".join(table.markdown() for table in self._tables()) + "\n"

    def to_latex(self) -> str:
        """The rows and the summary as two ``tabular`` environments that need no package."""
        return "\n\n".join(table.latex() for table in self._tables()) + "\n"

    def to_csv(self) -> str:
        """Every field of the rows. An apostrophe goes before text that looks like a formula."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(Row._fields)
        for row in self.rows:
            writer.writerow(escape.spreadsheet(x) if isinstance(x, str) else x for x in row)
        return text.getvalue()

    def to_json(self) -> str:
        """Every field of the rows and of the summary, with a format version."""
        content = {
            "format": "forest-complexity comparison",
            "version": 1,
            "interrupted": self.interrupted,
            "rows": [row._asdict() for row in self.rows],
            "summary": [line._asdict() for line in self.summary],
        }
        return json.dumps(content, indent=1) + "\n"

    def to_pandas(self) -> "pd.DataFrame":
        """Every field of the rows. Whole values stay exact where a row has failed."""
        try:
            import pandas as pd
        except ImportError:
            raise ImportError("to_pandas needs pandas: pip install pandas") from None

        return pd.DataFrame({name: _series(self.rows, name) for name in Row._fields})

    def _as(self, style: str) -> str:
        return str(getattr(self, f"to_{style}")())

    def _tables(self) -> tuple[Table, Table]:
        header = ["graph", "vertices", "edges", "method", "λ", "lower bound", "gap", "gap to"]
        header += ["seconds", "error"][: 1 + any(row.error for row in self.rows)]
        rows = [_row_cells(row)[: len(header)] for row in self.rows]
        names = [name.replace("_", " ") for name in Summary._fields]
        return (
            Table(header, rows, words={"graph", "method", "gap to", "error"}),
            Table(names, [_summary_cells(line) for line in self.summary], words={"method"}),
        )

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self._tables())


def style_of(path: FilePath) -> str:
    style = _STYLES.get(Path(path).suffix.lower())
    if style is None:
        raise InputError(f"cannot write {show(str(path))}: end it in one of {', '.join(_STYLES)}")
    return style


def _row_cells(row: Row) -> list[str]:
    n, m, value, lower = (
        "" if x is None else number_text(x)
        for x in (row.vertices, row.edges, row.value, row.lower_bound)
    )
    seconds = "" if row.seconds is None else f"{row.seconds:.2f}"
    outcome = [_percent(row.gap), row.gap_to or "", seconds, row.error or ""]
    return [row.graph, n, m, row.method, value, lower, *outcome]


def _summary_cells(line: Summary) -> list[str]:
    counts = map(str, (line.solved, line.failed, line.at_best, line.proved))
    gaps = map(_percent, (line.mean_gap, line.worst_gap))
    return [line.method, *counts, *gaps, f"{line.seconds:.2f}"]


def _percent(gap: float | None) -> str:
    """A gap that is not zero never reads as zero."""
    return "" if gap is None else f"{max(gap, 1e-4) if gap else 0:.2%}"


def _series(rows: Sequence[Row], name: str) -> "pd.Series":
    import pandas as pd

    cells: list[Any] = [getattr(row, name) for row in rows]
    if name in ("vertices", "edges", "value", "lower_bound", "best") and None in cells:
        whole = all(x is None or (isinstance(x, int) and x < 2**63) for x in cells)
        return pd.Series(cells, dtype="Int64" if whole else object)
    # A file's name may hold undecodable bytes, which only Python's own strings take.
    return pd.Series(cells, dtype=object if name in ("graph", "error") else None)
