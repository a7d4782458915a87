"""Files that give something for each vertex of a known graph: a weight, a bag or coordinates.

Each row has a *label*, which names a vertex, and one or two *values*. As the graph is known, the
data begin at the first row that names a vertex. The row above is the header if it is wide enough,
and the rest are titles. The three kinds of file differ only in their `_Kind`.
"""

import json
import math
import re
import sys
import unicodedata
from collections.abc import Callable, Hashable
from contextlib import suppress
from numbers import Integral
from typing import NamedTuple

from .._errors import show
from .._files.atomic import FilePath
from .._model import certificate_files
from .._model.certificates import Certificate, EliminationCertificate, from_fields
from .._model.graph import LabelledGraph
from .cells import Sheet, filled, is_amount, trimmed
from .names import NO_VALUE, two_spellings
from .tables.data import DataTable
from .tables.headings import LABEL, WEIGHT, name_words
from .tables.matrices import is_numbering
from .text import Row, Text, as_number, is_number, load, name_of, split, suffix_of

_MOST_COLUMNS = 100
# A brace after any byte order mark, white space and the zero bytes of UTF-16 or UTF-32.
_JSON = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{")


class _Kind(NamedTuple):
    """A row has ``size`` values. ``headed`` finds their columns, and ``hint`` tells users how."""

    noun: str
    size: int
    is_value: Callable[[str], bool]
    headed: Callable[[list[str]], list[int]]
    hint: str


def _headed_weight(names: list[str]) -> list[int]:
    words = [set(name_words(name)) for name in names]
    plainly = [i for i, name in enumerate(words) if name & {"weight", "weights"}]
    return plainly or [i for i, name in enumerate(words) if name & WEIGHT]


def _headed_bag(names: list[str]) -> list[int]:
    return _matching("(bag|part|partition|block|cluster|group)s?([ _-]?(id|no|name))?", names)


def _headed_point(names: list[str]) -> list[int]:
    xs = _matching("x|lon|lng|long|longitude|easting", names)
    ys = _matching("y|lat|latitude|northing", names)
    return xs + ys if len(xs) == len(ys) else []


def _matching(pattern: str, names: list[str]) -> list[int]:
    return [i for i, name in enumerate(names) if re.fullmatch(pattern, name, re.IGNORECASE)]


def _is_bag(cell: str) -> bool:
    return bool(cell) and cell.lower() not in NO_VALUE


_WEIGHT = _Kind("weight", 1, is_amount, _headed_weight, "two columns, or head one 'weight'")
_BAG = _Kind("bag", 1, _is_bag, _headed_bag, "two columns, or head one 'bag'")
_POINT = _Kind("point", 2, is_number, _headed_point, "three columns, or head two 'x' and 'y'")


def read_weights(path: FilePath, graph: LabelledGraph) -> dict[Hashable, int | float]:
    """One weight for each of the graph's labels. Whole numbers stay exact."""
    text = Text.decode(name_of(path), load(path), graph.encoding)
    table, labels = _read(text, graph, _WEIGHT)
    weights = table.amounts(0)
    for line, label, weight in zip(table.lines, labels, weights, strict=True):
        if 0 < weight < sys.float_info.min:
            raise text.error(line, f"vertex {show(label)} has a weight too small to square")
        if not 0 <= weight < math.inf:
            raise text.error(line, f"vertex {show(label)} has a negative or infinite weight")
    return dict(zip(labels, weights, strict=True))


def read_answer(
    path: FilePath, graph: LabelledGraph, exact: bool = True
) -> Certificate | EliminationCertificate | dict[Hashable, str]:
    """A saved certificate, or the bag of each vertex from a table. The content decides.

    Unless ``exact``, a table may lack vertices and name others, as after an edit of the graph.
    """
    name, data = name_of(path), load(path)
    if _JSON.match(data) or suffix_of(path) == "json":
        return certificate_files.from_bytes(data, name, from_fields)
    text = Text.decode(name, data, graph.encoding)
    table, labels = _read(text, graph, _BAG, exact)
    bags = [unicodedata.normalize("NFC", " ".join(split(cell))) for cell in table.cells(0)]
    if twins := two_spellings(list(dict.fromkeys(bags))):
        cause = f"{twins[0]!a:.80} and {twins[1]!a:.80} may be one bag; write them alike"
        raise text.error(None, cause)
    return dict(zip(labels, bags, strict=True))


def read_coordinates(path: FilePath, graph: LabelledGraph) -> list[list[float]]:
    """x and y, in the order of the vertices."""
    table, labels = _read(Text.decode(name_of(path), load(path), graph.encoding), graph, _POINT)
    cells = dict(zip(labels, (cells for _, cells in table.rows), strict=True))
    return [list(map(as_number, cells[label])) for label in graph.labels]


def _read(
    text: Text, graph: LabelledGraph, kind: _Kind, exact: bool = True
) -> tuple[DataTable, list[Hashable]]:
    """A table of just the values, and the label of each row. If ``exact``, each vertex has one."""
    finder = LabelFinder(graph)
    table, header = _below_header(Sheet(text), finder, kind)
    columns = _columns(table, header, finder, kind) if table.rows else []
    found: dict[int | str, Row] = {}
    for line, name, *values in zip(table.lines, *map(table.cells, columns), strict=True):
        number = finder.find(name)
        if number is None and exact:
            raise text.error(line, f"{show(name)} is not a vertex of the graph")
        vertex = name if number is None else number
        if vertex in found:
            cause = f"it comes twice, on line {found[vertex][0]} and here"
            raise text.error(line, f"vertex {show(name)} is repeated: {cause}")
        if not all(map(kind.is_value, values)):
            given = f"the {kind.noun} {', '.join(map(show, values))}, where a finite number is due"
            raise text.error(line, f"vertex {show(name)} has {'no bag' if kind is _BAG else given}")
        found[vertex] = line, values
    for vertex, label in enumerate(graph.labels):
        if exact and vertex not in found:
            raise text.error(
                None, f"vertex {show(label)} has no row, so its {kind.noun} is missing"
            )
    labels = [x if isinstance(x, str) else graph.labels[x] for x in found]
    return DataTable(table.sheet, list(found.values()), kind.size), labels


def _below_header(sheet: Sheet, finder: "LabelFinder", kind: _Kind) -> tuple[DataTable, list[str]]:
    """The rows of data, and the names of their columns if there is a header."""
    rows = [(line, trimmed(cells)) for line, cells in sheet.rows()]
    rows = [row for row in rows if not sheet.is_marked(row) or finder.knows(row[1][0])]
    mended = [(line, _rejoined(cells, sheet.gap, finder, kind)) for line, cells in rows]
    start = _first_data([cells for _, cells in mended], finder, kind)
    header = rows[start - 1][1] if start else []
    if len(header) > 1 and all(len(cells) == len(header) + 1 for _, cells in mended[start:]):
        # R's write.table gives the names of rows no heading. A decimal comma adds a cell too.
        named_rows = rows[start][1][0] == "1" if kind is _WEIGHT else kind.headed(header)
        header = ["", *header] if named_rows else header
    if len(header) > kind.size + 1 and len(header) == len(rows[start][1]):
        mended = rows  # each cell has a heading, so none is part of a label
    if not header or len(header) < max(len(mended[start][1]), kind.size + 1):
        header = []
    width = len(header or mended[start][1]) if rows else 0
    return DataTable(sheet, mended[start:], width), header


def _rejoined(cells: list[str], gap: str, finder: "LabelFinder", kind: _Kind) -> list[str]:
    """Mend a label that the separator has cut, as in ``(0, 1),2.5`` or ``Upper Field 3``."""
    name = (gap or " ").join(cells[: -kind.size])
    cut = len(cells) > kind.size + 1 and finder.knows(name)
    return [name, *cells[-kind.size :]] if cut else cells


def _first_data(rows: list[list[str]], finder: "LabelFinder", kind: _Kind) -> int:
    """The first row with a vertex and its values, or failing that with a number."""

    def is_data(cells: list[str]) -> bool:
        labels = (i for i, cell in enumerate(cells[:_MOST_COLUMNS]) if finder.knows(cell))
        return any(sum(map(kind.is_value, cells[:i] + cells[i + 1 :])) >= kind.size for i in labels)

    start = next((i for i, cells in enumerate(rows) if is_data(cells)), None)
    if start is None:
        start = next((i for i, cells in enumerate(rows) if any(map(is_amount, cells))), 0)
    in_use = {cells[-1] for cells in rows[start:]}

    def has_slip(cells: list[str]) -> bool:
        """A row that lacks only its vertex, or only its values, is no title or header."""
        if finder.knows(cells[0]):
            return True
        if filled(cells) <= kind.size or cells[0].endswith(":"):
            return False
        if kind is _BAG:
            return len(cells) == 2 and (cells[1] in in_use or is_number(cells[1]))
        return bool(cells[0] or kind is _WEIGHT) and all(map(kind.is_value, cells[-kind.size :]))

    while start and has_slip(rows[start - 1]):
        start -= 1
    return start


def _columns(table: DataTable, header: list[str], finder: "LabelFinder", kind: _Kind) -> list[int]:
    """The column of labels, and then those of the values."""
    error, line = table.sheet.text.error, table.lines[0]
    columns = {i: table.cells(i) for i in range(min(table.width, _MOST_COLUMNS))}
    named = [i for i in kind.headed(header) if i in columns]
    # Without a separator, a heading over no cells is just a word of a title.
    columns = {i: x for i, x in columns.items() if any(x) or (i in named and table.sheet.gap)}
    if len(columns) <= kind.size:
        raise error(line, f"each row needs a label and a {kind.noun}")
    named = [i for i in named if i in columns]
    values = named if len(named) == kind.size else []
    vertices = {i: len(set(map(finder.find, x)) - {None}) for i, x in columns.items()}
    labelled = {i for i, name in enumerate(header) if LABEL.intersection(name_words(name))}
    others = [i for i in columns if i not in values]
    if header[:1] == [""] and others[0] == 0 and len(columns) > kind.size + 1:
        # The row numbers that R and pandas add must not stand in for labels that have a slip.
        rival = kind is _WEIGHT or any(2 * vertices[i] > len(table.rows) for i in others[1:])
        if rival and is_numbering(columns[0]):
            del others[0]
    # Values may be labels by chance. So a later column must show by its heading, or by its words
    # among numbers, that it holds the labels.
    candidates = others if values else others[:1]
    if kind is _WEIGHT and not values:
        candidates += [i for i in others if i in labelled or not all(map(is_amount, columns[i]))]
    label = max(candidates, key=lambda i: (vertices[i], i in labelled, any(header[i : i + 1])))
    others = [i for i in others if i != label]
    numeric = [i for i in others if 2 * sum(map(is_amount, columns[i])) > len(table.rows)]
    for chosen in ([i for i in named if i != label], others, numeric if kind is _WEIGHT else []):
        if len(chosen) == kind.size:
            return [label, *chosen]
    raise error(line, f"which column holds the {kind.noun}s? Keep {kind.hint}")


class LabelFinder:
    """From a label as a file spells it to its vertex. A spelling that fits two finds neither."""

    def __init__(self, graph: LabelledGraph) -> None:
        self.labels = graph.labels
        self.exact = self._index([str(label) for label in graph.labels])
        self.loose: dict[str, int | None] | None = None

    def find(self, name: str) -> int | None:
        if name in self.exact:
            return self.exact[name]
        if self.loose is None:
            self.loose = self._index([_loosely(label) for label in self.labels])
        for spelling in (unicodedata.normalize("NFC", name), _as_integer(name), _as_tuple(name)):
            if spelling in self.loose:
                return self.loose[spelling]
        return None

    def knows(self, name: str) -> bool:
        return self.find(name) is not None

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
        return _as_integer(str(label))
    return unicodedata.normalize("NFC", str(label))


def _as_integer(name: str) -> str:
    """007 and 7.0 are the integer 7, but not the name "7". No text file holds the NUL."""
    return "\0" + re.sub(r"^0+(?=\d)|\.0+$", "", name)


def _as_tuple(name: str) -> str:
    """(0, 'a'), [0,"a"] and 0,a are one tuple."""
    return "\0\0" + ",".join(part.strip(" ()[]'\"") for part in name.rstrip(",) ").split(","))
