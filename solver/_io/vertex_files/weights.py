"""Weights files: a label and a number a row."""

import math
import sys
from collections.abc import Hashable

from forest_complexity._data.errors import show
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns.headings import LABEL, WEIGHT, name_words
from forest_complexity._io.text.amounts import is_amount, read_amounts
from forest_complexity._io.text.lines import Row, Text
from forest_complexity._io.text.sheet import Sheet, filled, trimmed
from forest_complexity._io.text.source import load, name_of

from .label_finder import LabelFinder

_MOST_TITLES, _MOST_COLUMNS = 12, 100


def read_weights(path: FilePath, graph: LabelledGraph) -> dict[Hashable, int | float]:
    """One weight for each of the graph's labels. Whole numbers stay exact."""
    sheet = Sheet(Text.decode(name_of(path), load(path), graph.encoding))
    found = _cells(sheet, LabelFinder(graph))
    for vertex, label in enumerate(graph.labels):
        if vertex not in found:
            raise sheet.text.error(None, f"the weight of vertex {show(label)} is missing")
    weights = {}
    for vertex, amount in zip(found, read_amounts(sheet, list(found.values())), strict=True):
        if not (amount == 0 or sys.float_info.min <= amount < math.inf):
            weight = (
                "weight too small to square" if 0 < amount < 1 else "negative or infinite weight"
            )
            cause = f"vertex {show(graph.labels[vertex])} has a {weight}"
            raise sheet.text.error(found[vertex][0], cause)
        weights[graph.labels[vertex]] = amount
    return weights


def _cells(sheet: Sheet, finder: LabelFinder) -> dict[int, tuple[int, str]]:
    """The line and the weight, still as text, of each vertex that has a row."""
    rows = [(line, _rejoined(cells, sheet.gap, finder)) for line, cells in sheet.rows()]
    rows = [row for row in rows if not sheet.is_marked(row) or finder.find(row[1][0]) is not None]
    if not rows:
        return {}
    start = _first_data(rows, finder)
    header = _header(rows, start)
    width = len(header or trimmed(rows[start][1]))
    label, weight = _columns(sheet.text, rows[start:], header, finder)
    found: dict[int, tuple[int, str]] = {}
    for line, cells in rows[start:]:
        name, cell = _cell(cells, label), _cell(cells, weight)
        vertex = finder.find(name)
        if vertex is None:
            cause = f"{show(name)} is not a vertex of the graph"
        elif vertex in found:
            cause = f"vertex {show(name)} is repeated; it is on line {found[vertex][0]} too"
        elif not is_amount(cell):
            cause = f"vertex {show(name)} has the weight {show(cell)}, which is no finite number"
        elif len(trimmed(cells)) > width:
            cause = "this row has too many fields; does a comma need quotes?"
        else:
            found[vertex] = line, cell
            continue
        raise sheet.text.error(line, cause)
    return found


def _rejoined(cells: list[str], gap: str, finder: LabelFinder) -> list[str]:
    """Mend a label that the separator has cut: ``(0, 1),2.5`` or ``Upper Field 3``."""
    if 2 < len(cells) < 20 and (not gap or cells[0].startswith(("(", "["))):
        name = (gap or " ").join(cells[:-1])
        if finder.find(name) is not None:
            return [name, cells[-1]]
    return cells


def _first_data(rows: list[Row], finder: LabelFinder) -> int:
    """The first row below the titles and the header."""
    top = [cells for _, cells in rows[:_MOST_TITLES]]
    start = next((i for i, cells in enumerate(top) if _has_label_and_number(cells, finder)), None)
    if start is None:
        start = next((i for i, cells in enumerate(top) if any(map(is_amount, cells))), 0)
    # A row that lacks only one of the two is no title: it holds a slip.
    while start and (_ends_in_number(top[start - 1]) or finder.find(top[start - 1][0]) is not None):
        start -= 1
    return start


def _has_label_and_number(cells: list[str], finder: LabelFinder) -> bool:
    known = [i for i, cell in enumerate(cells[:_MOST_COLUMNS]) if finder.find(cell) is not None]
    return any(is_amount(cell) and known not in ([], [i]) for i, cell in enumerate(cells))


def _ends_in_number(cells: list[str]) -> bool:
    return filled(cells) > 1 and is_amount(trimmed(cells)[-1]) and not cells[0].endswith(":")


def _header(rows: list[Row], start: int) -> list[str]:
    names, width = trimmed(rows[start - 1][1]) if start else [], len(trimmed(rows[start][1]))
    if len(names) == width - 1 > 1 and rows[start][1][0] == "1":
        return ["", *names]  # R's write.table gives the row numbers no heading
    return names if len(names) >= max(width, 2) else []


def _columns(
    text: Text, rows: list[Row], header: list[str], finder: LabelFinder
) -> tuple[int, int]:
    """The column of labels and the column of weights."""
    width = min(len(header or rows[0][1]), _MOST_COLUMNS)
    columns = {i: [_cell(cells, i) for _, cells in rows] for i in range(width)}
    columns = {i: column for i, column in columns.items() if any(column)}
    if len(columns) < 2:
        raise text.error(rows[0][0], "each row needs a label and a weight")
    words = {i: set(name_words(_cell(header, i))) for i in columns}
    if len(columns) > 2 and not words.get(0, True) and header and _counts_rows(columns[0]):
        del columns[0]
    named = [i for i in columns if words[i] & {"weight", "weights"}]
    named = named or [i for i in columns if words[i] & WEIGHT]
    label = _label_column({i: x for i, x in columns.items() if [i] != named}, words, finder)
    others = [i for i in columns if i != label]
    numeric = [i for i in others if 2 * sum(map(is_amount, columns[i])) > len(rows)]
    for candidates in ([i for i in named if i != label], others, numeric):
        if len(candidates) == 1:
            return label, candidates[0]
    cause = "which column holds the weights? Keep two columns, or name one 'weight'"
    raise text.error(rows[0][0], cause)


def _label_column(
    columns: dict[int, list[str]], words: dict[int, set[str]], finder: LabelFinder
) -> int:
    """Weights may be labels by chance, so a later column of numbers must be named as labels."""
    first = min(columns)
    candidates = [
        i
        for i, column in columns.items()
        if words[i] & LABEL or not all(map(is_amount, column)) or i == first
    ]

    def merit(i: int) -> tuple[int, bool]:
        return len(set(map(finder.find, columns[i])) - {None}), bool(words[i] & LABEL)

    return max(candidates, key=merit)


def _counts_rows(column: list[str]) -> bool:
    """Whether this is the column of row numbers that R and pandas add."""
    return any(column == [str(k + base) for k in range(len(column))] for base in (0, 1))


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
