"""Tables in which a row is a vertex and then its neighbours."""

from collections.abc import Hashable, Iterable, Iterator, Set
from dataclasses import replace
from itertools import chain
from typing import Any

from ..._errors import show
from ..._model.graph import LabelledGraph
from ..names import NO_VALUE, as_whole, from_names, name_parts, names_in
from ..text import is_whole, split
from . import advice, headings
from .ends import said_columns
from .table import PADDING, Choices, Table


def neighbour_columns(table: Table, choices: Choices) -> tuple[int, ...]:
    """The vertex's column and then the neighbours': all of them, unless the user says."""
    if choices.columns:
        return said_columns(table, choices.columns)
    key, *others = table.columns
    listed = [column for column in table.columns if headings.lists_neighbours(column.name)]
    strangers = [column for column in others if listed and column.name and column not in listed]
    if not (key.has_fractions or _are_lists(table)):
        strangers += [column for column in others if column.has_fractions]
    if strangers:
        cause = f"{strangers[0]} seems to hold no neighbours"
        if advice.list_column(table.columns) or advice.likely_columns(table):
            raise table.error(f"{cause}. {advice.question(table)}")
        ask = advice.flags(format="adjlist", columns="A,B")
        raise table.error(
            f"{cause}. {advice.listing(table)}. Name the vertex's column, then the others: {ask}"
        )
    if has_counts(table):
        ask = advice.flags(columns="1,3,4")
        table.warn(f"column 2 is read as a neighbour, but may be their number; skip it as in {ask}")
    return tuple(range(table.width))


def has_counts(table: Table) -> bool:
    """Whether each row is a vertex, the number of its neighbours, and then those."""
    rows = [[cell for cell in cells if cell] for cells in table.rows]
    return len(rows) > 2 and all(cells[1:2] == [str(len(cells) - 2)] for cells in rows)


def from_rows(table: Table, rows: list[list[Any]]) -> LabelledGraph:
    """Each row is a vertex and then cells, which hold a neighbour, a list of them, or nothing."""
    label_of = {str(row[0]): row[0] for row in rows}
    # Where neighbours have cells of their own, a comma in a cell is part of a name.
    listed = all(sum(x != "" for x in row[1:]) < 2 for row in rows)
    numbered = all(map(is_whole, label_of))
    as_label = int if numbered and not any(isinstance(row[0], str) for row in rows) else str

    def neighbours(cells: list[Any]) -> Iterator[Hashable]:
        for name in _names(cells, label_of, listed):
            if isinstance(name, str) and name not in label_of:
                if name.lower() in NO_VALUE:
                    continue
                name = as_whole(name) if numbered else name
                name = as_label(name) if is_whole(name) else name
            yield label_of.get(name, name)

    lists = [list(neighbours(row[1:])) for row in rows]
    padding = _padding(table, lists, set(label_of.values()))
    links = (
        (row[0], x) for row, names in zip(rows, lists, strict=True) for x in names if x != padding
    )
    vertices = dict.fromkeys(label_of.values())
    graph = from_names(chain.from_iterable(links), "adjlist", vertices=vertices, directed=True)
    _check_other_spaces(table, vertices.keys(), set(chain.from_iterable(lists)))
    if notice := _uncut_list(graph.labels[len(vertices) :], label_of):
        table.warn(notice)
    return replace(graph, incidental_order=graph.n > len(vertices))


def _check_other_spaces(table: Table, with_rows: Set[Hashable], listed: Set[Hashable]) -> None:
    """Names that a wide or no-break space parts would pass for one name, and lose their edges."""
    spaced = (
        x for x in with_rows ^ listed if isinstance(x, str) and len(x.split()) > len(split(x))
    )
    doubtful = sorted(spaced)
    cause = "{!a:.80} may be several names; if so, part them with plain spaces"
    for name in doubtful:
        known = any(part in with_rows or part in listed for part in name.split())
        if known or not listed or all(map(is_whole, name.split())):
            raise table.error(cause.format(name))
    if doubtful:
        table.warn(cause.format(doubtful[0]))


def _uncut_list(strangers: Iterable[Hashable], vertices: dict[str, Any]) -> str | None:
    """A notice of a neighbour without a row that may be a list in an unknown form."""
    for name in strangers:
        if isinstance(name, str) and (held := vertices.keys() & name_parts(name)):
            return (
                f"{show(name)} has no row and holds the name {show(min(held))}, but is read as one "
                "vertex; a list must hold only names, parted by commas or semicolons"
            )
    return None


def _padding(table: Table, lists: list[list[Hashable]], vertices: set[Hashable]) -> Hashable:
    """The number that stands for no neighbour: it alone has no row, and some row repeats it."""
    strangers = set(chain.from_iterable(lists)) - vertices
    if len(strangers) != 1 or str(stranger := strangers.pop()) not in PADDING:
        return None
    if any(names.count(stranger) > 1 for names in lists):
        table.warn(f"{show(stranger)} has no row and pads others, so it is read as no neighbour")
        return stranger
    table.warn(
        f"{show(stranger)} has no row, but is read as a vertex; if it stands for no neighbour, "
        "leave those cells empty"
    )
    return None


def _names(cells: list[Any], vertices: dict[str, Any], listed: bool) -> Iterable[Any]:
    for cell in cells:
        if isinstance(cell, list):
            yield from cell
        elif isinstance(cell, str) and listed:
            yield from names_in(cell, vertices.keys())
        elif cell != "":
            yield cell


def _are_lists(table: Table) -> bool:
    """``2,3`` is a number with a decimal comma, but also a list of two."""
    return table.width == 2 and not any("." in cell for cell in table.columns[1].values)
