"""What a refusal or a warning tells the user: the columns, and the flag to pass."""

import shlex
from collections.abc import Sequence

from forest_complexity._data.errors import show
from forest_complexity._io.text.lines import is_number

from . import likely
from .headings import neighbour_series
from .table import Column, Table

_COLUMNS_LISTED = 12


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
FOR_GEOMETRY = (
    "To join the regions that touch, use forest_complexity.dependency.regions, or pass the result "
    "of libpysal.graph.Graph.build_contiguity"
)


def listing(table: Table) -> str:
    """Each column by its position and its name, or else its first cell."""
    cells = table.names or next(iter(table.rows), [])
    listed = [f"{i} {show(cell[:30])}" for i, cell in enumerate(cells[:_COLUMNS_LISTED], 1)]
    more = ", …" if len(cells) > _COLUMNS_LISTED else ""
    return f"The columns {'are' if table.names else 'begin with'} {', '.join(listed)}{more}"


def question(table: Table, proposed: Sequence[Column] | None = None) -> str:
    """Ask for the ends. By default, those are proposed to which the content points, if any."""
    if proposed is None and (lists := likely.lists(table.columns)):
        return f"{listing(table)}. {about_lists(table, lists)}"
    proposed = likely.columns(table) if proposed is None else proposed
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
        if likely.is_all_vertices(table):
            ask += f". If a row is a vertex and its neighbours, pass {flags(format='adjlist')}"
    return f"{listing(table)}. {ask}{_about_header(table)}"


def about_lists(table: Table, lists: likely.Lists) -> str:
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
