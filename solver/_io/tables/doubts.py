"""What speaks against a choice of ends. It stands in silence only if nothing does.

A doubt that the content settles is a refusal. Any other is a warning, since a table of users,
items and ratings looks just like one of vertices with two neighbours each.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.names import among

from . import advice, headings
from .cell_lists import is_list
from .choices import Choices
from .ends import Basis, Ends
from .table import Column, Pair, Table, describes

GEOMETRY_ADVICE = (
    "To join the regions that touch, use forest_complexity.dependency.regions, or pass the result "
    "of libpysal.graph.Graph.build_contiguity"
)
_ROWS_TO_SETTLE = 6  # fewer rows fit any pattern by chance


class _Doubt(NamedTuple):
    """``likely`` are the columns to propose, if the cause itself shows them."""

    cause: str
    settled: bool = False
    likely: Sequence[Column] = ()


def check_heads(table: Table, ends: Ends, choices: Choices) -> bool:
    """Before the rows are read: more neighbours than one, in a cell or under the header.

    Returns whether the user has been warned.
    """
    pair = _pair(table, ends)
    if choices.format != "edgelist" and (doubt := _lists_in_cells(*pair)):
        notice = f"{doubt.cause}. If so, pass {advice.lists_flags(table, pair)}"
        if doubt.settled:
            raise table.error(notice)
        table.warn(notice)
        return True
    if ends.basis is Basis.SAID:
        return False
    if shape := next((end for end in pair if end.is_geometry), None):
        if ends.basis is Basis.GUESSED:
            raise table.error(f"{shape} holds shapes, not vertices. {GEOMETRY_ADVICE}")
    doubt = _lists_in_cells(*pair) or _neighbour_headings(table, pair)
    return _voice(table, pair, choices, doubt)


def check_columns(
    table: Table, ends: Ends, choices: Choices, graph: LabelledGraph, meet: Callable[[], bool]
) -> None:
    """Account for every column. ``meet`` says if a vertex is at both ends in the whole table."""
    if ends.basis is Basis.SAID:
        return
    pair = tail, head = _pair(table, ends)
    unused = [
        column
        for column in table.columns
        if column.may_name_vertices and column.cells not in (tail.cells, head.cells)
    ]
    vertices = among(graph.labels, set().union(*(column.values for column in unused)))
    doubts = [
        *_false_ends(table, pair, ends.basis, unused, meet),
        *_other_ends(table, pair, ends.basis, unused),
        *_more_ends(table, pair, ends.basis, unused, vertices),
    ]
    _voice(table, pair, choices, max(doubts, key=lambda doubt: doubt.settled, default=None))


def _voice(table: Table, pair: Pair, choices: Choices, doubt: _Doubt | None) -> bool:
    if doubt is None:
        return False
    if doubt.settled and choices.format != "edgelist":
        raise table.error(f"{doubt.cause}. {advice.question(table, doubt.likely)}")
    likely = doubt.likely or advice.likely_neighbours(table) or advice.likely_pair(table) or pair
    notice = f"{pair[0]} and {pair[1]} are read as the ends, but {doubt.cause}"
    if set(likely) != set(pair):
        table.warn(f"{notice}. {advice.question(table, likely)}")
    else:
        lists = f", or pass {advice.flags(format='adjlist')} if a row lists neighbours"
        may_list = not table.names and all(c.may_name_vertices for c in table.columns)
        may_list &= len({column.is_numeric for column in table.columns}) == 1 and table.width > 2
        table.warn(f"{notice}. {advice.question(table, unsure=True)}{lists * may_list}")
    return True


def _pair(table: Table, ends: Ends) -> Pair:
    return table.column(ends.columns[0]), table.column(ends.columns[1])


def _lists_in_cells(tail: Column, head: Column) -> _Doubt | None:
    plural = headings.is_plural(head.name)
    lists = [cell for cell in head.cells if is_list(cell, tail.values, plural)]
    if not lists:
        return None
    cause = f"{show(lists[0])} in {head} looks like a list of neighbours"
    return _Doubt(cause, settled=3 * len(set(lists)) >= len(head.values))


def _neighbour_headings(table: Table, pair: Pair) -> _Doubt | None:
    """``id,neighbor1,neighbor2`` gives three columns a role."""
    series = [table.column(i) for i in headings.neighbour_series(table.names)]
    series = [column for column in series if column.may_name_vertices or column in pair]
    others = [c for c in table.columns if c.may_name_vertices and c not in series]
    if len(series) < 2 or not others:
        return None
    named = set().union(*(column.values for column in series))
    key = max(others, key=lambda c: len(c.values & named) / len(c.values | named))
    settled = bool(key.values & named) and not any(map(key.ties, series))
    cause = f"the header names {len(series)} columns of neighbours"
    return _Doubt(cause, settled, [key, *series] if settled else ())


def _false_ends(
    table: Table, pair: Pair, basis: Basis, unused: list[Column], meet: Callable[[], bool]
) -> Iterator[_Doubt]:
    """An end that is a measurement, a row number or a constant, or has nothing of the other."""
    tail, head = pair
    # A path has a row number as an end, and a star a constant. So it takes an alternative.
    pool = unused if basis is Basis.PAIRED else [*unused, *pair]
    alternative = basis is not Basis.NAMED and any(
        a.is_numeric == b.is_numeric and not (a.has_fractions or b.has_fractions)
        for a, b in combinations(pool, 2)
        if a in unused
    )
    likely = advice.likely_pair(table) if alternative else None
    settled = (
        likely is not None
        and likely[0].overlap(likely[1]) > max(2 * tail.overlap(head), 0.5)
        and len(table.rows) >= _ROWS_TO_SETTLE
    )
    for end, other in (pair, pair[::-1]):
        if end.has_fractions and (alternative or not (other.has_fractions and meet())):
            first_of_more = end is tail and alternative and not other.has_fractions
            yield _Doubt(f"{end} holds fractions", settled or first_of_more)
        elif end.is_constant and alternative:
            yield _Doubt(f"{end} is {show(end.cells[0])} in every row", settled)
        elif end.counts_rows and (
            (alternative and not (other.counts_rows and tail.overlap(head) and not likely))
            or (basis is Basis.GUESSED and end.is_numeric != other.is_numeric and other.is_unique)
        ):
            yield _Doubt(f"{end} counts the rows", settled)
    if alternative and not tail.overlap(head) and not meet():
        yield _Doubt(f"{tail} and {head} share no name", settled)
    if basis is Basis.GUESSED and table.width > 3 and len(table.rows) > 2:
        if tail.values | head.values <= {"0", "1", "0.0", "1.0"}:
            yield _Doubt("the ends are all 0 or 1, as in a matrix that is not square", True)


def _other_ends(table: Table, pair: Pair, basis: Basis, unused: list[Column]) -> Iterator[_Doubt]:
    """Two other columns with as good a claim, by their names or by sharing values."""
    for i, j in headings.rival_ends(table.names, (pair[0].index, pair[1].index)):
        if not describes(rival := (table.column(i), table.column(j)), pair):
            yield _Doubt(f"{rival[0]} and {rival[1]} are named as ends too")
    if basis is Basis.NAMED:
        return
    for a, b in combinations([column for column in unused if not column.counts_rows], 2):
        if a.overlap(b) and a.cells != b.cells:
            if not (describes((a, b), pair) or describes((b, a), pair)):
                yield _Doubt(f"{a} and {b} share names, as ends do")
                break
    if basis is Basis.GUESSED:
        for column in unused:
            if headings.has_role(column.name) and not column.is_constant:
                yield _Doubt(f"{column} is named as an end")


def _more_ends(
    table: Table, pair: Pair, basis: Basis, unused: list[Column], vertices: set[str]
) -> Iterator[_Doubt]:
    """An unused column that holds the names of vertices, or may."""
    if basis is not Basis.NAMED and unused and (group := advice.likely_neighbours(table)):
        settled = len(group) > 3 and len(table.rows) > 3
        yield _Doubt(f"{len(group)} columns hold the names of vertices", settled, group)
    for column in unused:
        known = len(column.values & vertices)
        # Small numbers are vertices by chance, so only a guess has to answer for them.
        if column.is_numeric and (basis is not Basis.GUESSED or column.is_constant):
            continue
        if column.counts_rows and table.names and headings.numbers_rows(column.name):
            continue
        if known and (2 * known >= len(column.values) or not (table.names or column.is_numeric)):
            settled = not (table.names or column.is_numeric)
            yield _Doubt(f"{column} holds names of vertices too", settled)
        elif not table.names and _are_alike(column, pair):
            yield _Doubt(
                f"{column} may hold more vertices", len(table.rows) == 1 and len(unused) > 1
            )


def _are_alike(column: Column, pair: Pair) -> bool:
    """Whether a column is written as the ends are, and varies too much to be a category."""
    shapes = {headings.shape(cell) for end in pair for cell in end.values}
    alike = not column.is_numeric and all(headings.shape(x) in shapes for x in column.values)
    return alike and 2 * len(column.values) > len(column.cells)
