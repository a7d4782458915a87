"""Which columns the content of a table points to. This shapes a question, and never a graph."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from . import headings
from .cell_lists import is_list, names_in
from .table import PADDING, Column, Pair, Table, describes

# The two ends of a real edge list share at least this part of their names.
_LEAST_OVERLAP = 0.3
# In a table of neighbours, the vertices with a row and the neighbours share at least this part.
_LEAST_COVER = 0.6
_FEWEST_ROWS = 3
_CELLS_TRIED, _COLUMNS_COMPARED = 30, 6


class Lists(NamedTuple):
    """The ``cells`` of ``column`` list the neighbours of the vertex in ``key``."""

    key: Column
    column: Column
    cells: list[str]


def columns(table: Table) -> Sequence[Column]:
    """A vertex and its neighbours, or two ends, or nothing if the content favours no choice."""
    return neighbours(table) or pair(table) or ()


def pair(table: Table) -> Pair | None:
    """The two columns that share names as the ends of edges do, if no other two compete."""
    candidates = [c for c in table.columns if c.may_name_vertices and not c.counts_rows]
    pairs = [(a, b) for a, b in combinations(candidates, 2) if a.overlap(b) >= _LEAST_OVERLAP / 2]
    pairs = [(a, b) for a, b in pairs if not a.ties(b)]
    if not pairs or len(table.rows) < _FEWEST_ROWS:
        return None
    best = max(pairs, key=lambda pair: pair[0].overlap(pair[1]))
    overlap = best[0].overlap(best[1])
    rivals = (pair for pair in pairs if 2 * pair[0].overlap(pair[1]) > overlap)
    return best if overlap >= _LEAST_OVERLAP and all(describes(x, best) for x in rivals) else None


def neighbours(table: Table) -> list[Column]:
    """A column with a row for each vertex, and two or more that hold other vertices of it."""
    candidates = [column for column in table.columns if column.may_name_vertices]
    announced = [table.column(i) for i in headings.neighbour_series(table.names)]
    numbered = [table.column(i) for i in headings.series(table.names)]
    if any(column.may_name_vertices for column in announced):
        named = _values(announced)
        keys = [c for c in candidates if c not in announced and c.values & named]
        keys.sort(key=lambda key: len(key.values ^ named))
        return [keys[0], *announced] if keys else []
    for key in (c for c in candidates if c.is_unique and len(c.cells) >= _FEWEST_ROWS):
        inside = [c for c in table.columns if c.cells != key.cells and _lies_in(c, key)]
        inside = [c for c in inside if c.may_name_vertices or c in numbered or "" in c.cells]
        others = [c for c in inside if c in numbered] or inside
        covered = len(_values(others)) >= _LEAST_COVER * len(key.values)
        apart = not any(a.ties(b) for a, b in combinations([key, *others], 2))
        if len(others) > 1 and covered and apart:
            return [key, *others]
    return []


def is_all_vertices(table: Table) -> bool:
    """Whether a bare table has cells of one kind throughout, and no row with a value twice."""
    if table.names or table.width < 3 or len(table.rows) < _FEWEST_ROWS:
        return False
    columns = table.columns
    # Any words may be names, but numbers must show it by recurring in another column.
    if any(column.is_numeric for column in columns):
        alike = all(any(a.overlap(b) for b in columns if b is not a) for a in columns)
    else:
        fours = permutations(columns[:_COLUMNS_COMPARED], 4)  # such as ids with their names
        alike = not any(a.overlap(b) and describes((c, d), (a, b)) for a, b, c, d in fours)
    alike = alike and all(column.may_name_vertices for column in columns)
    return alike and not any(a.ties(b) for a, b in combinations(columns, 2))


def lists(candidates: Sequence[Column]) -> Lists | None:
    """A column whose cells list several vertices, and the column that has the most of those."""
    found = []
    for key, column in permutations(candidates, 2):
        if key.has_fractions or column.is_geometry or not column.may_list:
            continue
        plural = headings.is_plural(column.name)
        tried = column.filled[:_CELLS_TRIED] if len(candidates) > 2 else column.filled
        if any(is_list(cell, key.values, plural) for cell in tried):
            cells = [x for x in dict.fromkeys(column.filled) if is_list(x, key.values, plural)]
            known = key.values.intersection(x for c in cells for x in names_in(c, key.values))
            if known or (key is candidates[0] and len(candidates) == 2):
                found.append((len(known), bool(key.name), Lists(key, column, cells)))
    return max(found, key=lambda x: x[:2])[2] if found else None


def _lies_in(column: Column, key: Column) -> bool:
    values = column.values - (PADDING - key.values)
    return len(values & key.values) >= _LEAST_COVER * len(values)


def _values(group: Sequence[Column]) -> set[str]:
    return set().union(*(column.values for column in group))
