"""How a refusal or a warning helps: it shows the columns, and the flag to pass.

The `likely_` functions find the columns to which the content points. They shape a question or
raise a doubt, and never choose the columns of a graph.
"""

import shlex
from collections.abc import Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from ..._errors import show
from ..names import is_list, names_in
from ..text import is_number
from . import headings
from .headings import neighbour_series
from .table import PADDING, Column, Pair, Table, describes

# The two ends of a real edge list share at least this part of their names.
_LEAST_OVERLAP = 0.3
# In a table of neighbours, the vertices with a row and the neighbours share at least this part.
_LEAST_COVER = 0.6
_FEWEST_ROWS = 3
_CELLS_TRIED, _COLUMNS_COMPARED = 30, 6
_COLUMNS_LISTED = 12
FOR_GEOMETRY = (
    "To join the regions that touch, use forest_complexity.dependency.regions, or pass the result "
    "of libpysal.graph.Graph.build_contiguity"
)


class Lists(NamedTuple):
    """The ``cells`` of ``column`` list the neighbours of the vertex in ``key``."""

    key: Column
    column: Column
    cells: list[str]


def likely_columns(table: Table) -> Sequence[Column]:
    """A vertex and its neighbours, or two ends, or nothing if the content favours no choice."""
    return likely_neighbours(table) or likely_pair(table) or ()


def likely_pair(table: Table) -> Pair | None:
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


def likely_neighbours(table: Table) -> list[Column]:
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


def list_column(candidates: Sequence[Column]) -> Lists | None:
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


def flags(*, format: str = "", columns: str = "", header: bool | None = None) -> str:
    """The same choice for the command line and for Python."""
    given = {name: x for name, x in (("format", format), ("columns", columns)) if x}
    command = [f"--{name} {shlex.quote(x)}" for name, x in given.items()]
    keywords = [f"{name}={x!r}" for name, x in given.items()]
    if header is not None:
        command.append("--header" if header else "--no-header")
        keywords.append(f"header={header}")
    return f"{' '.join(command)} ({', '.join(keywords)} in read_graph)"


MATRIX_OR_EDGES = f"pass {flags(format='matrix')}, or name the ends with {flags(columns='A,B')}"


def listing(table: Table) -> str:
    """Each column by its position and its name, or else its first cell."""
    cells = table.names or next(iter(table.rows), [])
    listed = [f"{i} {show(cell[:30])}" for i, cell in enumerate(cells[:_COLUMNS_LISTED], 1)]
    more = ", …" if len(cells) > _COLUMNS_LISTED else ""
    return f"The columns {'are' if table.names else 'begin with'} {', '.join(listed)}{more}"


def question(table: Table, proposed: Sequence[Column] | None = None) -> str:
    """Ask for the ends. By default, those are proposed to which the content points, if any."""
    if proposed is None and (lists := list_column(table.columns)):
        return f"{listing(table)}. {about_lists(table, lists)}"
    proposed = likely_columns(table) if proposed is None else proposed
    if len(proposed) == 2:
        meaning = f"{proposed[0]} and {proposed[1]} are the ends"
        ask = f"If {meaning}, pass {flags(columns=_spelled(table, proposed))}"
    elif proposed:
        given = adjlist_flags(table, proposed)
        if len(table.names) == table.width:
            given = flags(columns=_spelled(table, proposed))
        ask = f"If a row lists the neighbours of the vertex in {proposed[0]}, pass {given}"
        ends = [column for column in proposed if not column.counts_rows]
        # Row numbers that are just the set of vertices would be a rare coincidence.
        numbered = len(ends) == 2 and ends[0].values | ends[1].values != proposed[0].values
        if numbered and not neighbour_series(table.names):
            given = flags(columns=_spelled(table, ends))
            ask += f". If {ends[0]} and {ends[1]} are the only ends, pass {given}"
    else:
        ask = f"Name the two ends with {flags(columns='A,B')}"
        if is_all_vertices(table):
            ask += f". If a row is a vertex and its neighbours, pass {flags(format='adjlist')}"
    return f"{listing(table)}. {ask}{_about_header(table)}"


def not_square(height: int, width: int, table: Table | None) -> str:
    """``table`` is given if nobody said that it is a matrix, so that it may list edges."""
    cause = f"an adjacency matrix must be square, not {height}×{width}"
    if table is None:
        return cause
    if height > 2 * width:  # too long for a matrix with a slip
        ask = "which of the columns hold the ends of an edge?"
        return f"{ask} It is no matrix, as {cause}. {question(table)}"
    return f"{cause}. Is it a list of edges? {question(table)}"


def about_lists(table: Table, lists: Lists) -> str:
    cause = f"{show(lists.cells[0])} in {lists.column} looks like a list of neighbours"
    return f"{cause}. If so, pass {adjlist_flags(table, lists[:2])}{_about_header(table)}"


def adjlist_flags(table: Table, columns: Sequence[Column]) -> str:
    """The flags that read these columns as a vertex and its neighbours."""
    if [column.index for column in columns] == list(range(table.width)):
        return flags(format="adjlist", header=True if table.names else None)
    return flags(format="adjlist", columns=_spelled(table, columns))


def _about_header(table: Table) -> str:
    """A first row of words that come nowhere else would be misread if it is a header."""
    if table.names or len(table.rows) < 3 or any(map(is_number, table.rows[0])):
        return ""
    if not set(table.rows[0]).isdisjoint(filter(None, (x for row in table.rows[1:] for x in row))):
        return ""
    return f". If the first row names the columns, add {flags(header=True)}"


def _spelled(table: Table, columns: Sequence[Column]) -> str:
    """The value of --columns: names, or positions if a name would not be understood."""
    names = [column.name for column in columns]
    if all(_can_be_typed(name) and table.names.count(name) == 1 for name in names):
        return ",".join(names)
    return ",".join(str(column.index + 1) for column in columns)


def _can_be_typed(name: str) -> bool:
    plain = name.isprintable() and name == name.strip() and "," not in name
    return plain and 0 < len(name) < 60 and name[0] != "-" and not is_number(name)
