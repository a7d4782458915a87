"""Where the data are in a text table: below which titles, and under which header.

Some edge lists also state their size, in the comments of SNAP and KONECT or on a first line.
"""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from ..._errors import show
from ..._model.graph import LabelledGraph
from ..cells import MARKS, Sheet, filled, is_quoted, trimmed
from ..names import with_islands
from ..text import Row, Text, is_number, is_whole, split
from . import advice
from .advice import flags
from .headings import (
    clear_ends,
    column_words,
    firm_ends,
    lists_neighbours,
    name_words,
    possible_ends,
    shape,
)
from .table import SAMPLE_ROWS, Choices, Table

_MOST_TITLES = 12
_TOP = 2**14
_SNAP = re.compile(rb"(?m)^# *Nodes: *(\d{1,30}),?\s+Edges: *(\d{1,30})")
_KONECT = re.compile(rb"% *(?:a?sym|bip) .*\n(%) *(\d{1,30}) (\d{1,30}) (\d{1,30})")


class Layout(NamedTuple):
    """``model`` is a row of the right width: the header if there is one.

    ``names`` come from the header or from a comment. ``first_column`` is the first that is filled.
    """

    titles: list[Row]
    header: Row | None
    model: list[str]
    names: list[str]
    first_column: int = 0

    @property
    def start(self) -> int:
        """The first line that may hold an edge."""
        above = [*self.titles, *filter(None, [self.header])]
        return above[-1][0] + 1 if above else 1

    def fits(self, cells: list[str]) -> bool:
        return len(cells) == len(self.model) or len(trimmed(cells)) == len(trimmed(self.model))


def find_layout(sheet: Sheet, choices: Choices) -> Layout:
    rows = sheet.head
    if choices.header is not False and (index := _known_header(sheet, choices)) is not None:
        header = _aligned(rows[index], rows[index + 1 :])
        return Layout(rows[:index], header, header[1], header[1])
    titles = _titles(sheet, choices)
    rows = rows[len(titles) :]
    header, body = _aligned(rows[0], rows[1:]), [cells for _, cells in rows[1:]]
    comment = commented_names(sheet, len(_model(rows)), choices)
    if choices.header is None:
        headed = _is_header(sheet, header, body)
    else:  # The header that the user means may be the comment, as numpy.savetxt writes it.
        headed = choices.header and not comment
    if headed and filled(header[1]) > 1:
        return Layout(titles, header, header[1], header[1])
    if headed:  # one cell, such as the number of edges, names no columns
        return Layout(titles, header, _model(rows[1:] or rows), [])
    first = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows)
    return Layout(titles, None, _model(rows), comment, first)


def sample(sheet: Sheet, layout: Layout, all_rows: list[Row] | None = None) -> Table:
    """The first rows of data. The width is that of ``all_rows``, if the caller has read them."""
    header = layout.header[1] if layout.header else None
    data = (x for x in sheet.rows(layout.start) if not sheet.is_marked(x) and x[1] != header)
    rows = list(islice(all_rows or data, SAMPLE_ROWS))
    line = layout.header[0] if layout.header else rows[0][0] if rows else 1
    names = trimmed(layout.names)
    widths = [len(trimmed(cells)) for _, cells in all_rows or rows]
    width = max([len(names), 2, *widths])
    return Table(sheet.text.place(line), names, [cells for _, cells in rows], width)


def commented_names(sheet: Sheet, width: int, choices: Choices) -> list[str]:
    """Column names in a comment above the table, as in ``# weight source target``."""
    for line, cells in sheet.rows():
        if line >= sheet.head[0][0]:
            break
        names = list(filter(None, [cells[0].lstrip(MARKS + " "), *cells[1:]]))
        names = split(names[0]) if len(names) == 1 else names
        familiar = firm_ends(names) or possible_ends(names) == (0, 1) or _has_said(names, choices)
        if familiar and len(names) == width and not any(map(is_number, names)):
            return names
    return []


def note_doubtful_header(sheet: Sheet, layout: Layout, table: Table, used: tuple[int, ...]) -> None:
    """Warn if the first row was taken for a header and may be data, or the other way round."""
    if table.rows and layout.header and _may_be_data(table, used):
        names = " and ".join(show(table.name(i)) for i in used[:2])
        table.warn(f"{names} are read as a header; if they are an edge, pass {flags(header=False)}")
    elif len(table.rows) > 2 and not table.names and _may_be_header(sheet, layout, table, used):
        names = " and ".join(map(show, filter(None, (table.column(i).cells[0] for i in used[:2]))))
        table.warn(f"{names} are read as an edge; if they name columns, pass {flags(header=True)}")


def _may_be_data(table: Table, used: tuple[int, ...]) -> bool:
    """``ann_1,ann_2`` is written as ``bob_1,bob_2`` below it is."""
    pair = table.pair(used)
    stem = set(name_words(pair[0].name)) & set(name_words(pair[1].name))
    if not stem or clear_ends(table.names) or column_words(pair[0].name):
        return False
    alike = [
        shape(cell) == shape(end.name) and cell.islower() == end.name.islower()
        for end in pair
        for cell in end.cells
    ]
    return 2 * sum(alike) >= len(alike)


def _may_be_header(sheet: Sheet, layout: Layout, table: Table, used: tuple[int, ...]) -> bool:
    """Unknown words look just like an edge that touches no other. pandas writes 0,1,2."""
    first, *body = table.rows
    if len(first) > 2 and sheet.gap and first == [str(i) for i in range(len(first))]:
        return not all(is_whole(cell) for cells in body for cell in cells if cell)
    names = {table.column(i).cells[0] for i in used} - {""}
    line = next(line for line, _ in sheet.head if line >= layout.start)
    return len(names) > 1 and not any(is_number(x) or sheet.mentions(x, line) for x in names)


def _model(rows: list[Row]) -> list[str]:
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    return max((cells for _, cells in rows if len(cells) == width), key=filled)


def _has_said(names: list[str], choices: Choices) -> bool:
    """Whether these hold every name that the user gave in --columns."""
    said = {word for x in choices.columns or () if not is_whole(word := str(x).strip().lower())}
    return bool(said) and said <= {name.strip().lower() for name in names}


def _known_header(sheet: Sheet, choices: Choices) -> int | None:
    """Which of the first rows has the names that the user gave, or familiar ones."""
    rows = sheet.head
    for index, (_, cells) in enumerate(rows[:_MOST_TITLES]):
        if _has_said(cells, choices):
            return index
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if sum(map(is_number, row[1])) > 1:
            break
        header = _aligned(row, rows[index + 1 :])
        if choices.lists_neighbours and _heads_neighbours(sheet, header, index):
            return index
        if _names_ends(sheet, header, rows[index + 1 :], index):
            return index
    return None


def _heads_neighbours(sheet: Sheet, header: Row, index: int) -> bool:
    line, names = header
    below_titles = all(filled(cells) < 2 for _, cells in sheet.head[:index])
    listed = [name for name in names[1:] if lists_neighbours(name)]
    return below_titles and any(listed) and not any(sheet.mentions(x, line) for x in names[:9])


def _names_ends(sheet: Sheet, header: Row, rows: list[Row], index: int) -> bool:
    """Whether this row is a header with familiar names, and not an edge or a title."""
    line, names = header
    if rows and not sheet.gap and len(names) != len(rows[0][1]):
        return False
    ends = clear_ends(names)
    if ends and (index == 0 or all(filled(cells) < 2 for _, cells in sheet.head[:index])):
        return True
    clear, ends = bool(ends), ends or possible_ends(names)
    if ends is None or not rows or any(is_number(names[end]) for end in ends):
        return False
    if any(sheet.mentions(names[end], line) for end in ends):
        return False
    others = [cell for _, cells in sheet.head for cell in cells if cells is not names]
    if clear:
        return True
    above = [cells for _, cells in sheet.head[:index] if filled(cells) > 1]
    if any(len(trimmed(cells)) == len(trimmed(names)) for cells in above):
        return False
    return not _like_vertices(names[ends[0]], names[ends[1]], others)


def _like_vertices(tail: str, head: str, cells: list[str]) -> bool:
    """``v1,v2`` above ``v3,v4`` is an edge, and so is ``a,b`` above ``c,d``."""
    stem = set(name_words(tail)) & set(name_words(head))
    if stem:
        return any(stem <= set(name_words(cell)) for cell in cells)
    letters = len(tail) == len(head) == 1 and {tail, head} != {"u", "v"}
    return letters and any(len(cell) == 1 and cell.isalpha() for cell in cells)


def _aligned(header: Row, rows: list[Row]) -> Row:
    """R's write.table gives the column of row names no heading."""
    line, names = header
    numbered = [cells[0] for _, cells in rows] == [str(k + 1) for k in range(len(rows))]
    quoted = all(is_quoted(cells[0]) for _, cells in [header, *rows])
    if (
        rows
        and (numbered or quoted)
        and all(len(trimmed(cells)) == len(names) + 1 for _, cells in rows)
    ):
        return line, ["", *names]
    return header


def _titles(sheet: Sheet, choices: Choices) -> list[Row]:
    """The leading rows that can be no edge, and no half of one. The last row is never a title."""
    *rows, (_, last) = sheet.head
    numeric = sum(map(is_number, last)) > 1
    if choices.lists_neighbours and not (numeric or is_number(last[0])):
        # A name alone is an island, so only a blank line below it makes it a title.
        line, cells = sheet.head[0]
        apart = rows and filled(cells) == 1 and sheet.head[1][0] > line + 1
        return rows[:1] if apart and " " in cells[0] and not sheet.mentions(cells[0], line) else []
    for index, (line, cells) in enumerate(rows):
        prose = " " in cells[0] or numeric or sheet.head[index + 1][0] > line + 1
        alone = filled(cells) == 1 and prose
        unfit = numeric and not sheet.gap and len(cells) != len(last)
        unfit = unfit and not (choices.lists_neighbours and any(map(is_number, cells[1:])))
        if is_number(cells[0].rstrip(":")) or not cells[0] or not (alone or unfit):
            return rows[:index]
    return rows


def _is_header(sheet: Sheet, header: Row, body: list[list[str]]) -> bool:
    """Under unknown names, a header shows as words above numbers, by its words or its corner."""
    line, names = header[0], trimmed(header[1])
    if not body or len(names) < 2:
        return False
    if not names[0] and len(names) > 2 and all(cells[0] for cells in body):
        return True
    if names[:2] == ["0", "1"]:  # from pandas, for columns without names
        return not any(is_number(cell) for cells in body for cell in cells[:2])
    if any(map(is_number, names)) or any(sheet.mentions(name, line) for name in names[:2]):
        return False
    below = set().union(*(column_words(" ".join(cells)) for cells in body))
    if sum(bool(column_words(name) - below) for name in names) > 1:
        return True
    above = zip(names, _numeric_columns(body, len(names)), strict=True)
    return any(numeric and name.lower() not in ("", "na", "nan") for name, numeric in above)


def _numeric_columns(body: list[list[str]], width: int) -> list[bool]:
    columns = ([cells[i] for cells in body if any(cells[i : i + 1])] for i in range(width))
    return [bool(column) and all(map(is_number, column)) for column in columns]


def is_konect(text: Text) -> bool:
    """In KONECT's files the ends come first, and then a weight and a time."""
    return bool(re.match(rb"% *(a?sym|bip)\s", text.data))


def states_edges(text: Text) -> bool:
    """Whether the comments at the top are those of an edge list."""
    comments = re.match(rb"(\s*+[#%].*+)*+", text.data[:_TOP])
    said = comments and re.search(rb"(?i)edge.?list|list of edges", comments[0])
    if comments and b"matrix" in comments[0].lower():
        return False
    return bool(said or is_konect(text) or _SNAP.search(text.data, 0, _TOP))


def is_two_mode(text: Text) -> bool:
    """KONECT numbers the two sides of a bipartite graph apart, each from 1."""
    return bool(re.match(rb"% *bip\s", text.data))


def with_stated_counts(graph: LabelledGraph, text: Text) -> LabelledGraph:
    """Refuse a list that is shorter than it says, and add the islands that it counts."""
    if match := _SNAP.search(text.data, 0, _TOP):
        n, m = match[1], match[2]
    elif match := _KONECT.match(text.data, 0, _TOP):
        m, n = match[2], b"%d" % (int(match[3]) + int(match[4]) * is_two_mode(text))
    elif graph.n:
        return graph
    else:
        raise text.error(None, "the file is empty but for comments or a header")
    line = text.data.count(b"\n", 0, match.start(1)) + 1
    promised, found = text.edge_count(line, m.decode()), _links(graph)
    if found < promised:
        raise text.miscount(line, promised, found, "edges")
    return with_islands(graph, text.vertex_count(line, n.decode()), text, line)


def refuse_count_line(graph: LabelledGraph, sheet: Sheet, layout: Layout) -> None:
    """A first line ``n m`` would add a false edge and lose the islands."""
    line, cells = next(row for row in sheet.head if row[0] >= layout.start)
    if len(cells) != 2 or not all(map(is_whole, cells)) or int(cells[1]) != _links(graph) - 1:
        return
    n, m = map(int, cells)
    # In a short list, an edge has those two numbers by chance.
    if (m > 12 or m > n + 1) and all(
        is_whole(x) and int(x) <= n for x in map(str, graph.labels[2:])
    ):
        raise sheet.text.error(
            line,
            f"is '{n} {m}' the numbers of vertices and edges? Then write 'p tw {n} {m}', for "
            f"vertices 1 to n. If it is an edge, pass {advice.flags(header=False)}",
        )


def _links(graph: LabelledGraph) -> int:
    return graph.m + graph.loops + graph.repeats
