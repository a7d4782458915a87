"""Weights files: a label and a number a row."""

import json
import re
import unicodedata
from collections.abc import Hashable
from contextlib import suppress

from .._errors import show
from .._files import FilePath
from .._graph import LabelledGraph
from .amounts import is_amount, read_amounts
from .headings import WEIGHT, name_words
from .sheet import Sheet, filled, trimmed
from .source import load, name_of
from .text import Row, Text

_MOST_TITLES = 12


def read_weights(path: FilePath, graph: LabelledGraph) -> dict[Hashable, int | float]:
    """One weight for each of the graph's labels. Whole numbers stay exact."""
    sheet = Sheet(Text.decode(name_of(path), load(path)))
    text, finder = sheet.text, _Finder(graph)
    rows = [(line, _rejoined(cells, sheet.gap, finder)) for line, cells in sheet.rows()]
    rows = [row for row in rows if not sheet.is_marked(row) or finder.find(row[1][0]) is not None]
    start, label, weight = _columns(text, rows, finder)
    found: dict[int, tuple[int, str]] = {}
    width = max((len(cells) for _, cells in rows[max(start - 1, 0) : start + 1]), default=0)
    for line, cells in rows[start:]:
        name, cell = ("".join(cells[column : column + 1]) for column in (label, weight))
        vertex = finder.find(name)
        if vertex is None:
            raise text.error(line, f"{show(name)} is not a vertex of the graph")
        if vertex in found:
            first = found[vertex][0]
            raise text.error(line, f"vertex {show(name)} is repeated; it is on line {first} too")
        if not is_amount(cell):
            cause = f"vertex {show(name)} has the weight {show(cell)}"
            raise text.error(line, f"{cause}; each must be a finite number ≥ 0")
        if len(trimmed(cells)) > (len(trimmed(rows[start - 1][1])) if start else width) > 1:
            raise text.error(line, "this row has too many fields; does a comma need quotes?")
        found[vertex] = line, cell
    for vertex, missing in enumerate(graph.labels):
        if vertex not in found:
            raise text.error(None, f"the weight of vertex {show(missing)} is missing")
    weights = {}
    for vertex, amount in zip(found, read_amounts(sheet, list(found.values())), strict=True):
        if not 0 <= amount < float("inf"):
            cause = f"vertex {show(graph.labels[vertex])} has a negative or infinite weight"
            raise text.error(found[vertex][0], cause)
        weights[graph.labels[vertex]] = amount
    return weights


class _Finder:
    """From a label as text to its vertex. A spelling that fits two vertices finds neither."""

    def __init__(self, graph: LabelledGraph) -> None:
        self.labels = graph.labels
        self.exact = self._index([str(label) for label in graph.labels])
        self.loose: dict[str, int | None] | None = None

    def find(self, name: str) -> int | None:
        if name in self.exact:
            return self.exact[name]
        if self.loose is None:
            self.loose = self._index([_loosely(label) for label in self.labels])
        for spelling in (unicodedata.normalize("NFC", name), _as_number(name), _as_tuple(name)):
            if spelling in self.loose:
                return self.loose[spelling]
        return None

    @staticmethod
    def _index(names: list[str]) -> dict[str, int | None]:
        index: dict[str, int | None] = {}
        for vertex, name in enumerate(names):
            index[name] = None if name in index else vertex
        return index


def _loosely(label: Hashable) -> str:
    if isinstance(label, tuple):
        with suppress(TypeError, ValueError):
            return _as_tuple(json.dumps(label, ensure_ascii=False, default=str))
    if isinstance(label, int):
        return _as_number(str(label))
    return unicodedata.normalize("NFC", str(label))


def _as_number(name: str) -> str:
    """007 and 7.0 are the integer 7, but not the name "7". No text file holds the NUL."""
    return "\0" + re.sub(r"^0+(?=\d)|\.0+$", "", name)


def _as_tuple(name: str) -> str:
    """(0, 'a'), [0,"a"] and 0,a are one tuple."""
    return "\0\0" + ",".join(part.strip(" ()[]'\"") for part in name.rstrip(",) ").split(","))


def _rejoined(cells: list[str], gap: str, finder: _Finder) -> list[str]:
    """Mend a label that the separator has cut: ``(0, 1),2.5`` or ``Upper Field 3``."""
    if 2 < len(cells) < 20 and (not gap or cells[0].startswith(("(", "["))):
        name = (gap or " ").join(cells[:-1])
        if finder.find(name) is not None:
            return [name, cells[-1]]
    return cells


def _columns(text: Text, rows: list[Row], finder: _Finder) -> tuple[int, int, int]:
    """How many rows stand above the weights, the column of labels and the column of weights."""
    start = next((i for i, row in enumerate(rows[:_MOST_TITLES]) if _is_data(row[1], finder)), 0)
    # A row with a number and no known label is no title: its label is wrong.
    while start and _is_data(rows[start - 1][1], None):
        start -= 1
    body = [cells for _, cells in rows[start:]]
    if not body:
        return start, 0, 1
    width = max(len(trimmed(cells)) for cells in body[:1] + body[-1:])
    if width < 2 and all(filled(cells) < 2 for cells in body):
        raise text.error(rows[start][0], "each row needs a label and a weight")
    header = rows[start - 1][1] if start else []
    header = [""] * (width - len(header)) + header if len(header) == width - 1 > 1 else header
    columns = [["".join(cells[i : i + 1]) for cells in body] for i in range(min(width, 100))]
    named = [i for i, name in enumerate(header[:width]) if WEIGHT & set(name_words(name))]
    named = [i for i in named if "weight" in header[i].lower()] or named
    label = _label_column(columns, header, named, finder)
    others = [i for i in range(len(columns)) if i != label and any(columns[i])]
    numeric = [i for i in others if 2 * sum(map(is_amount, columns[i])) > len(body)]
    unindexed = [i for i in numeric if header[i : i + 1] != [""]]
    for candidates in ([i for i in named if i != label], others, numeric, unindexed):
        if len(candidates) == 1:
            return start, label, candidates[0]
    cause = "which column holds the weights? Keep two columns, or name one 'weight'"
    raise text.error(rows[max(start - 1, 0)][0], cause)


def _label_column(
    columns: list[list[str]], header: list[str], named: list[int], finder: _Finder
) -> int:
    """The first column that may hold labels. With a header, the one that names most vertices."""
    candidates = [i for i, column in enumerate(columns) if any(column) and [i] != named] or [0]
    if len(candidates) > 1 and header[:1] == [""] and len(columns) > 2:
        hits = [len(set(map(finder.find, columns[i])) - {None}) for i in candidates]
        if len(candidates) > 2 - len(named) and max(hits[1:]) >= hits[0]:
            candidates = candidates[1:]  # the row numbers of R and pandas
    # Numbers in a later column that happen to be labels must not hide a slip in the first.
    if not header and all(map(is_amount, columns[candidates[-1]])):
        return candidates[0]
    return max(candidates, key=lambda i: len(set(map(finder.find, columns[i])) - {None}))


def _is_data(cells: list[str], finder: _Finder | None) -> bool:
    """Whether a row has a number and, beside it, a known label, or any label without a finder."""
    if finder is None:
        return filled(cells) > 1 and is_amount(trimmed(cells)[-1]) and not cells[0].endswith(":")
    known = [i for i, cell in enumerate(cells[:100]) if finder.find(cell) is not None]
    return any(is_amount(cell) and known not in ([], [i]) for i, cell in enumerate(cells))
