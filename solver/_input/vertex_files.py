"""Files that give something for each vertex of a known graph: weights, bags or coordinates."""

import json
import math
import re
import sys
import unicodedata
from collections.abc import Hashable
from contextlib import suppress
from numbers import Integral

from .._errors import show
from .._files.atomic import FilePath
from .._model import certificate_files as certificate_file
from .._model.certificates import Certificate, EliminationCertificate, from_fields
from .._model.graph import LabelledGraph
from .cells import Sheet, filled, is_amount, read_amounts, trimmed
from .tables.headings import LABEL, NO_VALUE, WEIGHT, name_words, two_spellings
from .text import Row, Text, is_number, load, name_of, split, suffix_of

# From a label as a file spells it to the vertex, whatever the type of the graph's labels.


class LabelFinder:
    """A spelling that fits two vertices finds neither."""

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
    if isinstance(label, Integral):
        return _as_number(str(label))
    return unicodedata.normalize("NFC", str(label))


def _as_number(name: str) -> str:
    """007 and 7.0 are the integer 7, but not the name "7". No text file holds the NUL."""
    return "\0" + re.sub(r"^0+(?=\d)|\.0+$", "", name)


def _as_tuple(name: str) -> str:
    """(0, 'a'), [0,"a"] and 0,a are one tuple."""
    return "\0\0" + ",".join(part.strip(" ()[]'\"") for part in name.rstrip(",) ").split(","))


# Weights files: a label and a number a row.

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


# Partition files: a label and a bag a row.

# A brace after any byte order mark, white space and the zero bytes of UTF-16 or UTF-32.
_JSON = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{")
_BAG_HEADING = re.compile(r"(bag|part|partition|block|cluster|group)s?([ _-]?(id|no|name))?", re.I)


def read_answer(
    path: FilePath, graph: LabelledGraph
) -> Certificate | EliminationCertificate | dict[Hashable, str]:
    """A saved certificate, or the bag of each vertex from a table. The content decides."""
    name, data = name_of(path), load(path)
    if _JSON.match(data) or suffix_of(path) == "json":
        return certificate_file.from_bytes(data, name, from_fields)
    return _bags(Sheet(Text.decode(name, data, graph.encoding)), graph)


def _bags(sheet: Sheet, graph: LabelledGraph) -> dict[Hashable, str]:
    finder, error = LabelFinder(graph), sheet.text.error
    rows = [row for row in sheet.rows() if not sheet.is_marked(row) or _is_data(row[1], finder)]
    lines: dict[int, int] = {}
    bags: dict[Hashable, str] = {}
    for line, cells in _label_and_bag(rows, sheet, finder):
        name, bag = cells[0], cells[1] if len(cells) > 1 else ""
        vertex = finder.find(name)
        if len(cells) > 2:
            raise error(line, "expected a label and a bag: keep two columns, or head one 'bag'")
        if vertex is None:
            raise error(line, f"{show(name)} is not a vertex of the graph")
        if vertex in lines:
            raise error(line, f"vertex {show(name)} is repeated; it is on line {lines[vertex]} too")
        if not bag or bag.lower() in NO_VALUE:
            raise error(line, f"vertex {show(name)} has no bag")
        lines[vertex], bags[graph.labels[vertex]] = (
            line,
            unicodedata.normalize("NFC", " ".join(split(bag))),
        )
    if twins := two_spellings(list(dict.fromkeys(bags.values()))):
        raise error(None, f"{twins[0]!a:.80} and {twins[1]!a:.80} may be one bag; write them alike")
    for label in graph.labels:
        if label not in bags:
            raise error(None, f"vertex {show(label)} has no row with its label and its bag")
    return bags


def _label_and_bag(rows: list[Row], sheet: Sheet, finder: LabelFinder) -> list[Row]:
    """The rows below any titles and header, as a label and then its bag."""
    start = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells, finder)), None)
    if start is None:
        if not finder.labels:
            return rows
        example = show(finder.labels[0])
        raise sheet.text.error(None, f"no row has a vertex, such as {example}, and then its bag")
    header = trimmed(rows[start - 1][1]) if start else []
    data = rows[start:]
    named = [i for i, heading in enumerate(header) if _BAG_HEADING.fullmatch(heading)]
    if len(named) == 1 and len(header) > 1:
        return _by_header(data, header, named[0], finder)
    pairs = [(line, _rejoined_label(trimmed(cells), sheet.gap, finder)) for line, cells in data]
    # A "header" that ends in a number, or in a bag of others, is a row with a slip in its label.
    in_use = any(cells[1:] == header[1:] for _, cells in pairs)
    if len(header) == 2 and header[0] and (in_use or is_number(header[1])):
        return [(rows[start - 1][0], header), *pairs]
    return pairs


def _is_data(cells: list[str], finder: LabelFinder) -> bool:
    if cells == ["", "0"]:
        return False  # the header that pandas writes for a Series with no name
    names = [*cells, " ".join(cells[:-1]), ",".join(cells[:-1])]
    return len(cells) > 1 and any(finder.find(name) is not None for name in names)


def _by_header(data: list[Row], header: list[str], bag: int, finder: LabelFinder) -> list[Row]:
    """The labels are in the other column that names the most vertices."""
    if all(len(trimmed(cells)) == len(header) + 1 for _, cells in data):
        header, bag = ["", *header], bag + 1  # R's write.table gives the row numbers no heading
    width = len(header)
    data = [(line, trimmed(cells) + [""] * (width - len(trimmed(cells)))) for line, cells in data]

    def merit(column: int) -> tuple[int, bool]:
        vertices = {finder.find(cells[column]) for _, cells in data} - {None}
        return len(vertices), bool(header[column])  # row numbers have no heading

    label = max((column for column in range(width) if column != bag), key=merit)
    return [(line, [cells[label], cells[bag], *cells[width:]]) for line, cells in data]


def _rejoined_label(cells: list[str], gap: str, finder: LabelFinder) -> list[str]:
    """Mend a label that the separator has cut, as in ``(0, 1),a`` or ``Upper Field a``."""
    name = (gap or " ").join(cells[:-1])
    return [name, cells[-1]] if len(cells) > 2 and finder.find(name) is not None else cells


# Coordinates files: a label, x and y a row.

_X = {"x", "lon", "lng", "long", "longitude", "easting"}
_Y = {"y", "lat", "latitude", "northing"}
_MOST_TITLES_OVER_POINTS = 12


def read_coordinates(path: FilePath, graph: LabelledGraph) -> list[list[float]]:
    """x and y in vertex order. Rows before the first with a label and two numbers are titles."""
    text, finder = Text.decode(name_of(path), load(path), graph.encoding), LabelFinder(graph)
    found: dict[int, list[float]] = {}
    for line, cells in _in_usual_order(list(Sheet(text).rows()), finder):
        xy = trimmed(cells)[1:]
        if len(xy) != 2 or not all(map(is_number, xy)):
            if found:
                raise text.error(line, f"expected a label, x and y, not {show(trimmed(cells))}")
        elif (vertex := finder.find(cells[0])) is None:
            raise text.error(line, f"{show(cells[0])} is not a vertex of the graph")
        elif vertex in found:
            raise text.error(line, f"vertex {show(cells[0])} comes twice")
        else:
            found[vertex] = [float(x.replace(",", ".").replace("−", "-")) for x in xy]
    for vertex, label in enumerate(graph.labels):
        if vertex not in found:
            cause = f"no row holds just vertex {show(label)}, an x and a y that are numbers"
            raise text.error(None, f"{cause}; among more columns, head two 'x' and 'y'")
    return [found[vertex] for vertex in range(graph.n)]


def _in_usual_order(rows: list[Row], finder: LabelFinder) -> list[Row]:
    """Under a header that names x and y, the labels are in the column with the most vertices."""
    for index, (_, header) in enumerate(rows[:_MOST_TITLES_OVER_POINTS]):
        xs, ys = ([i for i, x in enumerate(header) if x.lower() in axis] for axis in (_X, _Y))
        others = [i for i in range(len(header)) if i not in xs + ys]
        body = rows[index + 1 :]
        if len(xs) == len(ys) == 1 and others and all(len(x) == len(header) for _, x in body):
            merit = {i: len({finder.find(x[i]) for _, x in body} - {None}) for i in others}
            label = max(others, key=lambda i: (merit[i], bool(header[i])))  # not row numbers
            return [(line, [x[label], x[xs[0]], x[ys[0]]]) for line, x in body]
    return rows
