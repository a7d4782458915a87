"""An adjacency matrix as a table of text, with or without the names of rows and columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._errors import InputError, show
from ..._model.graph import LabelledGraph
from ..cells import Sheet, filled, trimmed
from ..text import Row, Text, as_number, is_number
from .advice import MATRIX_OR_EDGES, question
from .headings import clear_ends, neighbour_series, possible_ends, says_edges
from .layout import commented_names, find_layout, sample, states_edges
from .matrices import (
    SQUARE_BY_CHANCE,
    column_order,
    is_numbering,
    may_be_edges,
    small_square_is_matrix,
)
from .table import Choices

_WORDS = {"": 0.0, "0": 0.0, "1": 1.0, "false": 0.0, "true": 1.0}
_MISSING = ("na", "nan", "n/a", "-", "x", "inf")


def entry(text: Text, line: int, cell: str) -> bool:
    """Whether an entry of a matrix is an edge."""
    value = _value(cell)
    if value is None:
        raise text.error(
            line, f"the matrix entry {show(cell)} is not a number; write 0 for no edge"
        )
    return value != 0 or bool(re.match(r"[^eE]*[1-9]", cell))  # 1e-400 is not zero


def is_binary(cell: str) -> bool:
    return _value(cell) in (0, 1)


def is_matrix(sheet: Sheet, choices: Choices) -> bool:
    """Whether the table is a matrix, whole or not, and no list of edges."""
    rows = _squared(_below_titles(sheet.head))
    if len(rows) < 2:
        return False
    first, *body = (cells for _, cells in rows)
    width, names = len(first), [cells[0] for cells in body]
    numeric_top = all(first) and all(map(_is_entry, first))
    inner = [cell for cells in body for cell in cells[1:100]]
    named = (
        (len(names) > 1 or first == ["", *names])
        and _distinct(names)
        and set(names) <= set(first[1:])
    )
    if named and not numeric_top and (not first[0] or first[0] not in inner):
        return True
    if neighbour_series(first):
        return False
    if clear_ends(first) or 10 * sum(map(_is_entry, inner)) < 9 * len(inner):
        return False
    if any(len(cells) != width for cells in body[:-1]):
        return False
    binary = all(map(is_binary, inner))
    heading = commented_names(sheet, width, choices) if numeric_top else first
    table = [first, *body] if numeric_top and not choices.header else body
    unusual = _may_be_edges(table) if len(table) == width else not binary
    if says_edges(heading, unusual) or states_edges(sheet.text):
        return False
    if width > 4:
        return True
    if binary and width > 2 and all(map(is_binary, names)):
        return numeric_top or len(body) == width or not possible_ends(first)
    if width > 2 and not first[0] and not any(map(is_number, names)):
        return True
    return _is_small_matrix(sheet, rows, choices.header)


def read_matrix(sheet: Sheet, choices: Choices) -> LabelledGraph:
    text, head = sheet.text, _below_titles(sheet.head)
    if not head:
        raise text.error(None, "the file is empty but for comments or a title")
    width = len(head[-1][1])
    rows = _squared(
        [r for r in sheet.rows(head[0][0]) if not sheet.is_marked(r) or len(r[1]) == width]
    )
    top, left = _margins([cells for _, cells in rows], choices.header)
    body, n = rows[top:], len(rows[0][1]) - left
    for line, cells in body:
        if len(cells) != n + left:
            raise text.error(line, f"this row of the matrix has {len(cells) - left} of {n} entries")
    if len(body) != n:
        cause = f"an adjacency matrix must be square, not {len(body)}×{n}"
        if choices.format == "matrix":
            raise text.error(rows[-1][0], cause)
        table = sample(sheet, find_layout(sheet, choices))
        if len(body) > 2 * n:  # too long for a matrix with a slip
            cause = f"which of the columns hold the ends of an edge? It is no matrix, as {cause}"
            raise table.error(f"{cause}. {question(table)}")
        raise text.error(rows[-1][0], f"{cause}. Is it a list of edges? {question(table)}")
    guessed = choices.format != "matrix" and not (top and left)
    if guessed and _may_be_edges([cells[left:] for _, cells in body]):
        notice = "this is read as a matrix, but may be a list of edges"
        text.warn(rows[0][0], f"{notice}; {MATRIX_OR_EDGES}")
    labels, vertex_of = _labels(text, rows, top, left)
    tails, heads, entries = [], [], set()
    for vertex, (line, cells) in enumerate(body):
        for other, cell in zip(vertex_of, cells[left:], strict=True):
            unused = other == vertex and cell.lower() in _MISSING
            if cell != "0" and not unused and entry(text, line, cell):
                tails.append(vertex)
                heads.append(other)
                entries.add(cell)
    graph = LabelledGraph.from_links(labels, tails, heads, format="matrix", directed=True)
    return graph if all(map(is_binary, entries)) else replace(graph, guessed="matrix")


def _labels(
    text: Text, rows: list[Row], top: bool, left: bool
) -> tuple[Sequence[str] | range, Sequence[int]]:
    """The label of each row, and the row that each column stands for."""
    if not (top or left):
        return range(len(rows)), range(len(rows))
    across, down = rows[0][1][left:], [cells[0] for _, cells in rows[top:]]
    labels = down if left else across
    try:
        if "" in labels:
            raise InputError("a row or column of the matrix has no name")
        names, values = across if top else down, None
        if labels != names and (is_numbering(labels) or is_numbering(names)):
            values = np.array([[_value(x) or 0 for x in cells[left:]] for _, cells in rows[top:]])
        order = column_order(labels, names, values)[1]
        return list(map(str, labels)), np.argsort(order).tolist()
    except InputError as error:
        raise text.error(rows[0][0], str(error)) from None


def _margins(rows: list[list[str]], header: bool | None) -> tuple[bool, bool]:
    """Whether the first row holds names, and whether the first column does."""
    first, down = rows[0], [cells[0] for cells in rows]
    surplus = len(rows) - len(first)
    left = not all(map(_is_entry, down[1:]))
    if header is False:
        return False, left or surplus == -1
    if header or not all(map(_is_entry, first[1:])):
        return True, left or (surplus == 0 and _distinct(down[1:])) or not first[0]
    if surplus:
        return surplus == 1 and _distinct(first), left or (surplus == -1 and _distinct(down))
    # Under an empty corner, numbers are names too, unless the whole diagonal is left empty.
    corner = any(cells[i : i + 1] != first[:1] for i, cells in enumerate(rows))
    corner = corner and not is_number(first[0]) and first[0].lower() not in ("true", "false")
    binary = len(rows) > 3 and all(cell in _WORDS for cells in rows[1:] for cell in cells[1:])
    both = left or ((corner or (binary and first == down)) and _distinct(first[1:]))
    return both, both


def _may_be_edges(table: list[list[str]]) -> bool:
    if len(table) > SQUARE_BY_CHANCE or any(len(cells) != len(table) for cells in table):
        return False
    return may_be_edges(np.array([list(map(_value, cells)) for cells in table], float))


def _is_small_matrix(sheet: Sheet, rows: list[Row], header: bool | None) -> bool:
    table = [cells for _, cells in rows]
    top, left = _margins(table, header)
    values = [[_value(cell) for cell in cells[left:]] for cells in table[top:]]
    if len(values) < 2 or any(len(row) != len(values) or None in row for row in values):
        return False
    if len(values) == 2 and not (top and left):
        two_edges = possible_ends(table[0]) if top else not sheet.gap and table[0][0].isdigit()
        if left or two_edges:
            return False
    verdict = small_square_is_matrix(np.array(values))
    if top and not header and all(map(is_number, table[0])):
        return False
    if verdict is None and not (top and possible_ends(table[0])):
        cause = f"this square of numbers may be a matrix or a list of edges; {MATRIX_OR_EDGES}"
        raise sheet.text.error(rows[0][0], cause)
    return bool(verdict)


def _below_titles(rows: list[Row]) -> list[Row]:
    """A title is text, and has another length than the rows of the matrix."""
    width = max((len(trimmed(cells)) for _, cells in rows[-2:]), default=0)
    for start, (_, cells) in enumerate(rows):
        if filled(cells) == 1 and cells[0] and not _is_entry(cells[0]):
            continue
        misfit = len(trimmed(cells)) < width - 1 or len(trimmed(cells)) > len(rows[-1][1]) + 1
        if not misfit or all(map(_is_entry, cells[1:])) or not cells[0]:
            return rows[start:]
    return []


def _squared(rows: list[Row]) -> list[Row]:
    """Bring the table to the usual form, with any names of rows first and a corner above them."""
    if len(rows) < 2:
        return rows
    (line, first), *body = rows
    if len(first) + 1 == len(body[0][1]) and first[0] and body[0][1][-1]:
        rows = [(line, ["", *first]), *body]  # R leaves the corner out
    width = max(len(trimmed(cells)) for _, cells in rows)
    rows = [(line, cells[:width] if len(cells) > width else cells) for line, cells in rows]
    last = {cells[-1] for _, cells in rows[1:]}
    if width > 2 and not any(map(_is_entry, last)) and last <= set(first[:-1]):
        return [(line, [cells[-1], *cells[:-1]]) for line, cells in rows]
    return rows


def _distinct(names: list[str]) -> bool:
    return len(set(names) - {""}) == len(names)


def _is_entry(cell: str) -> bool:
    return _value(cell) is not None or cell in ("NA", "NaN", "nan", "-")


def _value(cell: str) -> float | None:
    if cell.lower() in _WORDS:
        return _WORDS[cell.lower()]
    return as_number(cell) if is_number(cell) else None
