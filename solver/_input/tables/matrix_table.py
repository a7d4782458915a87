"""An adjacency matrix in a text file, with or without the names of its rows and columns.

A matrix finds its own titles and header. Its names may be numbers, so only the count of its rows
and columns shows whether it has *margins*: a first row, or a first column, of names.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._errors import InputError
from ..._model.graph import LabelledGraph
from ..cells import FLAG_ENTRIES, Sheet, entry_value, filled, is_binary, is_edge, is_entry, trimmed
from ..text import Row, Text, is_number
from .advice import not_square
from .headings import column_words, numbers_rows
from .layout import commented_names, find_layout, sample, states_edges
from .matrices import column_order, is_numbering
from .shapes import UNUSED, Grid, are_distinct, note_doubtful_matrix
from .table import Choices


def text_grid(sheet: Sheet, choices: Choices) -> Grid:
    """The first rows, laid out as they would be if the table were a matrix."""
    squared = _squared(_below_titles(sheet.head))
    rows = [cells for _, cells in squared]
    top, left = _margins(rows, choices.header) if rows else (False, False)
    return Grid(
        sheet.text.place(squared[0][0] if squared else 1),
        [cells for _, cells in sheet.head],
        rows,
        choices.header,
        top,
        left,
        spaced=not sheet.gap,
        commented_names=tuple(commented_names(sheet, len(rows[0]), choices) if rows else ()),
        states_edges=states_edges(sheet.text),
    )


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
        said = choices.format == "matrix"
        table = None if said else sample(sheet, find_layout(sheet, choices))
        cause = not_square(len(body), n, table)
        raise table.error(cause) if table and len(body) > 2 * n else text.error(rows[-1][0], cause)
    if choices.format != "matrix" and not (top and left):
        note_doubtful_matrix(text.place(rows[0][0]), [cells[left:] for _, cells in body])
    labels, vertex_of = _labels(text, rows, top, left)
    tails, heads, entries = [], [], set()
    for vertex, (line, cells) in enumerate(body):
        for other, cell in zip(vertex_of, cells[left:], strict=True):
            unused = other == vertex and cell.lower() in UNUSED
            if cell != "0" and not unused and is_edge(text, line, cell):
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
            values = np.array(
                [[entry_value(x) or 0 for x in cells[left:]] for _, cells in rows[top:]]
            )
        order = column_order(labels, names, values)[1]
        return list(map(str, labels)), np.argsort(order).tolist()
    except InputError as error:
        raise text.error(rows[0][0], str(error)) from None


def _margins(rows: list[list[str]], header: bool | None) -> tuple[bool, bool]:
    """Whether the first row holds names, and whether the first column does."""
    first, down = rows[0], [cells[0] for cells in rows]
    surplus = len(rows) - len(first)
    left = not all(map(is_entry, down[1:]))
    if header is False:
        return False, left or surplus == -1
    if header or not all(map(is_entry, first[1:])):
        numbered = surplus == 0 and are_distinct(down[1:]) and not _may_be_entries(first, down[1:])
        return True, left or numbered or not first[0]
    if surplus:
        return surplus == 1 and are_distinct(first), left or (surplus == -1 and are_distinct(down))
    # Under an empty corner, numbers are names too, unless the whole diagonal is left empty.
    corner = any(cells[i : i + 1] != first[:1] for i, cells in enumerate(rows))
    corner = corner and not is_number(first[0]) and first[0].lower() not in ("true", "false")
    binary = len(rows) > 3 and all(cell in FLAG_ENTRIES for cells in rows[1:] for cell in cells[1:])
    both = left or ((corner or (binary and first == down)) and are_distinct(first[1:]))
    return both, both


def _may_be_entries(header: list[str], down: list[str]) -> bool:
    """0 and 1 may begin two rows of a matrix that is cut short. As names, the header shows them."""
    named = numbers_rows(header[0]) or column_words(header[0]) or set(down) <= set(header)
    return all(map(is_binary, down)) and not named


def _below_titles(rows: list[Row]) -> list[Row]:
    """A title is text, and has another length than the rows of the matrix."""
    width = max((len(trimmed(cells)) for _, cells in rows[-2:]), default=0)
    for start, (_, cells) in enumerate(rows):
        if filled(cells) == 1 and cells[0] and not is_entry(cells[0]):
            continue
        misfit = len(trimmed(cells)) < width - 1 or len(trimmed(cells)) > len(rows[-1][1]) + 1
        if not misfit or all(map(is_entry, cells[1:])) or not cells[0]:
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
    if width > 2 and not any(map(is_entry, last)) and last <= set(first[:-1]):
        return [(line, [cells[-1], *cells[:-1]]) for line, cells in rows]
    return rows
