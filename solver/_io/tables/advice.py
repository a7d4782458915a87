"""What a refusal or a warning tells the user: the columns, and the flag to pass."""

import shlex
from collections.abc import Sequence
from itertools import combinations

from forest_complexity._data.errors import show
from forest_complexity._io.text.lines import is_number

from .table import Column, Pair, Table, describes

_COLUMNS_LISTED = 12
# The two ends of a real edge list share at least this part of their names.
_LEAST_OVERLAP = 0.3
# Of the vertices in a table of neighbours, at least this part are somebody's neighbour.
_LEAST_COVER = 0.6


def flags(*, format: str = "", columns: str = "", header: bool | None = None) -> str:
    """The same choice for the command line and for Python."""
    given = {name: x for name, x in (("format", format), ("columns", columns)) if x}
    command = [f"--{name} {shlex.quote(x)}" for name, x in given.items()]
    keywords = [f"{name}={x!r}" for name, x in given.items()]
    if header is not None:
        command.append("--header" if header else "--no-header")
        keywords.append(f"header={header}")
    return f"{' '.join(command)} ({', '.join(keywords)} in read_graph)"


def spelled(table: Table, columns: Sequence[Column]) -> str:
    """The value of --columns: names, or positions if a name would not be understood."""
    names = [column.name for column in columns]
    if all(_can_be_typed(name) and table.names.count(name) == 1 for name in names):
        return ",".join(names)
    return ",".join(str(column.index + 1) for column in columns)


def listing(table: Table) -> str:
    """Each column by its position and its name, or else its first cell."""
    cells = table.names or next(iter(table.rows), [])
    listed = [f"{i} {show(cell[:30])}" for i, cell in enumerate(cells[:_COLUMNS_LISTED], 1)]
    more = ", …" if len(cells) > _COLUMNS_LISTED else ""
    return f"The columns {'are' if table.names else 'begin with'} {', '.join(listed)}{more}"


def question(table: Table, likely: Sequence[Column] = (), unsure: bool = False) -> str:
    """Ask for the ends. Columns are proposed only where the content points to one choice."""
    if not (likely or unsure):
        likely = likely_neighbours(table) or likely_pair(table) or ()
    if not likely:
        return f"{listing(table)}. Name the two ends with {flags(columns='A,B')}"
    if len(likely) == 2:
        meaning = f"{likely[0]} and {likely[1]} are the ends"
    else:
        meaning = f"a row lists the neighbours of the vertex in {likely[0]}"
        if len(likely) == table.width and not table.names and not likely[0].index:
            return f"{listing(table)}. If {meaning}, pass {flags(format='adjlist')}"
    return f"{listing(table)}. If {meaning}, pass {flags(columns=spelled(table, likely))}"


def lists_flags(table: Table, columns: Sequence[Column]) -> str:
    """The flags that read these columns as a vertex and its neighbours."""
    whole = [column.index for column in columns] == list(range(table.width))
    if whole:
        return flags(format="adjlist", header=True if table.names else None)
    return flags(format="adjlist", columns=spelled(table, columns))


def likely_pair(table: Table) -> Pair | None:
    """The two columns that share names as the ends of edges do, if no other two compete."""
    candidates = [c for c in table.columns if c.may_name_vertices and not c.counts_rows]
    pairs = [(a, b) for a, b in combinations(candidates, 2) if a.overlap(b) >= _LEAST_OVERLAP / 2]
    pairs = [(a, b) for a, b in pairs if not a.ties(b)]
    if not pairs:
        return None
    best = max(pairs, key=lambda pair: pair[0].overlap(pair[1]))
    overlap = best[0].overlap(best[1])
    rivals = (pair for pair in pairs if 2 * pair[0].overlap(pair[1]) > overlap)
    return best if overlap >= _LEAST_OVERLAP and all(describes(x, best) for x in rivals) else None


def likely_neighbours(table: Table) -> list[Column]:
    """A column with a row for each vertex, and two or more that hold other vertices of it."""
    candidates = [column for column in table.columns if column.may_name_vertices]
    for key in (column for column in candidates if column.is_unique):
        others = [c for c in candidates if c is not key and c.values <= key.values]
        named = set().union(*(column.values for column in others))
        enough = len(others) > 1 and len(named) >= _LEAST_COVER * len(key.values)
        if enough and not any(a.ties(b) for a, b in combinations([key, *others], 2)):
            return [key, *others]
    return []


def _can_be_typed(name: str) -> bool:
    plain = name.isprintable() and name == name.strip() and "," not in name
    return plain and 0 < len(name) < 60 and name[0] != "-" and not is_number(name)
