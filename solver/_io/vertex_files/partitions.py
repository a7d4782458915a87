"""Partition files: a label and a bag a row."""

import re
import unicodedata
from collections.abc import Hashable

from forest_complexity._data.certificates import file as certificate_file
from forest_complexity._data.certificates.elimination import EliminationCertificate
from forest_complexity._data.certificates.forest import Certificate, from_fields
from forest_complexity._data.errors import show
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns.spellings import NO_VALUE, two_spellings
from forest_complexity._io.text.lines import Row, Text, is_number, split
from forest_complexity._io.text.sheet import Sheet, trimmed
from forest_complexity._io.text.source import load, name_of, suffix_of

from .label_finder import LabelFinder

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
    pairs = [(line, _rejoined(trimmed(cells), sheet.gap, finder)) for line, cells in data]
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


def _rejoined(cells: list[str], gap: str, finder: LabelFinder) -> list[str]:
    """Mend a label that the separator has cut, as in ``(0, 1),a`` or ``Upper Field a``."""
    name = (gap or " ").join(cells[:-1])
    return [name, cells[-1]] if len(cells) > 2 and finder.find(name) is not None else cells
