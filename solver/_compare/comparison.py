"""What `compare` returns, and its outputs."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import FilePath, write_atomically
from forest_complexity._data.legible import stdout_encoding
from forest_complexity._data.outputs import guard
from forest_complexity._data.printed import escape

from .results_file import read_rows
from .rows import Row
from .summary import over_seeds, summarise
from .tables import tables
from .targets import with_gaps

if TYPE_CHECKING:
    import pandas as pd

_STYLES = {".txt": "text", ".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}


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
