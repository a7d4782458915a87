"""Text files that are lists of edges or of neighbours."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

import numpy as np

from ..._errors import InputError, show
from ..._model.graph import LabelledGraph
from ..cells import MARKS, Numerals, Sheet, from_names, from_numerals, trimmed, whole_columns
from ..text import SPACE, Row, Text, is_number, is_whole, split
from . import advice
from . import advice as likely
from . import ends as doubts
from .ends import Basis, Ends, as_edge_list, choose_ends, is_declared
from .headings import false_name, near_twins, possible_ends
from .layout import (
    Layout,
    find_layout,
    is_konect,
    is_two_mode,
    note_doubtful_header,
    refuse_count_line,
    sample,
    with_stated_counts,
)
from .matrix_table import is_matrix, read_matrix
from .neighbours import from_rows, has_counts, neighbour_columns
from .table import Choices, Table

# Files in which a row is a vertex and then its neighbours.

# A vertex that a colon or an arrow parts from its neighbours.
_LEAD = re.compile(r"(.+?) ?(?::| ->)(?: +(.*))?")


def read_neighbour_list(sheet: Sheet, choices: Choices) -> LabelledGraph:
    if not sheet.head:
        raise sheet.text.error(None, "the file is empty but for comments")
    layout = find_layout(sheet, choices)
    rows = _rows(sheet, layout)
    if not rows:
        raise sheet.text.error(None, "the file is empty but for comments or a header")
    table = sample(sheet, layout, rows)
    columns = neighbour_columns(table, choices)
    picked = []
    for line, cells in rows:
        if layout.header and choices.columns and len(cells) > len(layout.header[1]):
            raise sheet.text.error(line, "this row has more fields than the header has names")
        if choices.columns:
            cells = [cells[i] if i < len(cells) else "" for i in columns]
        if not cells[0]:
            raise sheet.text.error(line, "this row has neighbours, but no vertex")
        picked.append(list(map(str, cells)))
    graph = from_rows(table, columns, picked, "adjlist")
    if false := false_name(graph.labels):
        raise sheet.text.error(sheet.line_of(false[0], layout.start), false[1])
    if choices.header is None:
        note_doubtful_header(sheet, layout, table, columns)
    return graph


def _rows(sheet: Sheet, layout: Layout) -> list[Row]:
    """The rows of data. One that begins with # or % is data if its vertex is named elsewhere."""
    header = trimmed(layout.header[1]) if layout.header else None
    rows = [(line, trimmed(cells)) for line, cells in sheet.rows(layout.start)]
    named = {cell for row in rows if not sheet.is_marked(row) for cell in row[1]}
    rows = [row for row in rows if not sheet.is_marked(row) or row[1][0] in named]
    rows = [row for row in rows if row[1] != header]  # files that were joined repeat it
    gap = sheet.gap or " "
    leads = [_LEAD.fullmatch(gap.join(cells)) for _, cells in rows]
    if not all(lead and (gap == " " or gap not in lead[1]) for lead in leads):
        return rows
    return [
        (line, [lead[1], *_listed(lead[2] or "", gap)])
        for (line, _), lead in zip(rows, leads, strict=True)
        if lead
    ]


def _listed(names: str, gap: str) -> list[str]:
    return split(names) if gap == " " and not re.search(r"[,;\[{(]", names) else [names]


# Edge lists, separated by white space or as CSV.

_ARROWS = ("->", "--", "<-", "<->", "-", "=>", "→", ":")

# A graph, and a way to ask whether some vertex is both a tail and a head.
_Read = tuple[LabelledGraph, Callable[[], bool]]


def read_edge_list(sheet: Sheet, choices: Choices) -> LabelledGraph:
    text = sheet.text
    if not sheet.head:
        return with_stated_counts(from_names([], "edgelist"), text)
    layout = find_layout(sheet, choices)
    table = sample(sheet, layout)
    ends = choose_ends(table, choices, layout.first_column)
    if ends.basis is Basis.GUESSED and not table.names and is_konect(text):
        ends = ends._replace(basis=Basis.NAMED)
    warned = doubts.check_before_reading(table, ends, choices)
    rows = _EdgeRows(sheet, layout, table, ends)
    graph, meet = rows.numeric() or rows.general()
    _refuse_false_titles(graph, sheet, layout)
    if not warned:
        doubts.check_after_reading(table, ends, choices, graph, meet)
    if not isinstance(graph.labels, Numerals):
        _check_names(graph, sheet, layout, choices)
        if notice := near_twins(graph.labels):
            table.warn(notice)
    if choices.header is None:
        if layout.header is None and choices.format != "edgelist":
            refuse_count_line(graph, sheet, layout)
        note_doubtful_header(sheet, layout, table, ends.columns)
    bare_pairs = table.width == 2 and not table.names
    graph = as_edge_list(graph, bare_pairs or is_declared(table, ends, choices))
    return table.shown(with_stated_counts(graph, text), ends.columns)


@dataclass
class _EdgeRows:
    """Takes the two ends out of each row."""

    sheet: Sheet
    layout: Layout
    table: Table
    ends: Ends
    warned_of_width: bool = False

    def numeric(self) -> _Read | None:
        """The short cut for a table of plain numbers."""
        sheet, text, start = self.sheet, self.sheet.text, self.layout.start
        width, (tail, head) = len(self.layout.model), self.ends.columns
        first = next((line for line, _ in sheet.head if line >= start), None)
        if first is None or max(tail, head) >= width or is_two_mode(text):
            return None
        links = whole_columns(text.data, text.offset(first), width, (tail, head), sheet.gap)
        if links is None:
            return None
        graph = from_numerals(links, "edgelist")
        for row in sheet.rows(start):
            if row[0] >= first:
                break
            if self._marked_row_is_edge(row, graph.labels):
                return None
        return graph, lambda: bool(np.isin(links[:, 0], links[:, 1]).any())

    def general(self) -> _Read:
        sheet, layout, (tail, head) = self.sheet, self.layout, self.ends.columns
        names: list[str] = []
        doubtful: list[tuple[int, Row]] = []
        header = layout.header[1] if layout.header else None
        # Rows of this width need no closer look. With spaces, a third word may be part of a name.
        usual = len(layout.model)
        if usual <= max(tail, head) or (usual > 2 and self._may_cut_names()):
            usual = 0
        for row in sheet.rows(layout.start):
            cells = row[1]
            if (cells[0][:1] in MARKS and sheet.is_marked(row)) or cells == header:
                doubtful.append((len(names), row))
            elif len(cells) == usual and cells[tail] and cells[head]:
                names += str(cells[tail]), str(cells[head])
            else:
                names += self._ends_of(row)
        if doubtful:
            names = list(self._with_doubtful(names, doubtful))
        if is_two_mode(sheet.text):
            names = [f"{'right' if i % 2 else 'left'}-{name}" for i, name in enumerate(names)]
        return from_names(names, "edgelist"), lambda: not set(names[::2]).isdisjoint(names[1::2])

    def _may_cut_names(self) -> bool:
        return not (self.sheet.gap or self.table.names or self.ends.basis is Basis.SAID)

    def _ends_of(self, row: Row) -> tuple[str, str]:
        (line, cells), (tail, head), text = row, self.ends.columns, self.sheet.text
        if len(cells) > 2 and self._may_cut_names():
            self._require_one_word_names(row)
        if len(cells) <= max(tail, head) or not (cells[tail] and cells[head]):
            raise self._misfit(
                row, "this row has only one end of an edge", "write an island as a loop"
            )
        if not self.layout.fits(cells):
            found, expected = len(trimmed(cells)), len(self.layout.model)
            cause = f"this row has {found} fields where {expected} are expected"
            if self.ends.basis is not Basis.SAID or (self.layout.header and found > expected):
                raise self._misfit(row, cause, "a name that holds the separator needs quotes")
            if not self.warned_of_width:
                text.warn(line, f"{cause}; its ends are read as {show((cells[tail], cells[head]))}")
                self.warned_of_width = True
        return str(cells[tail]), str(cells[head])

    def _misfit(self, row: Row, cause: str, remedy: str) -> InputError:
        """Name the likely reason for a row of another shape than the rest."""
        (line, cells), text, table = row, self.sheet.text, self.table
        last = next(self.sheet.rows(line + 1), None) is None
        regular = all(map(self.layout.fits, table.rows[:-1]))
        if last and regular and len(cells) < len(self.layout.model):
            return text.error(line, f"{cause}; the file may be cut short")
        if has_counts(table):
            return text.error(
                line,
                f"{cause}. Each row seems to be a vertex, a count and the neighbours; with the "
                "number of vertices on a line above them, that is the format 'inla'",
            )
        pair = table.pair(self.ends.columns)
        if likely.neighbours(table) and self.ends.basis is not Basis.SAID:
            return text.error(line, f"{cause}. {advice.question(table)}")
        if table.names and len(trimmed(cells)) <= len(table.names):
            if len(cells) == len(table.names) and any(cells[pair[0].index :][:1]):
                remedy += f", or pass {advice.adjlist_flags(table, pair)} if it has no neighbour"
        elif any(column.has_fractions for column in table.columns[2:]):
            remedy += f". {advice.question(table)}"
        elif self.ends.basis is not Basis.SAID:
            lists = advice.flags(format="adjlist", header=True if table.names else None)
            remedy += f". If each row is a vertex and then its neighbours, pass {lists}"
        return text.error(line, f"{cause}; {remedy}")

    def _require_one_word_names(self, row: Row) -> None:
        line, cells = row
        weighted = is_number(cells[2]) or cells[2] in ("NA", "nan", "NaN", "inf")
        if (weighted or (is_whole(cells[0]) and is_whole(cells[1]))) and cells[1] not in _ARROWS:
            return
        cause = f"cannot tell the two ends in {show(' '.join(cells))}; quote names that hold spaces"
        if all(len(other) == len(cells) for other in self.table.rows):
            raise self.sheet.text.error(line, f"{cause}. {advice.question(self.table)}")
        lists = (
            f"each row is a vertex and then its neighbours, pass {advice.flags(format='adjlist')}"
        )
        raise self.sheet.text.error(line, f"{cause}. If none does, and {lists}")

    def _with_doubtful(self, names: list[str], doubtful: list[tuple[int, Row]]) -> Iterator[str]:
        """Put back, in place, the rows that looked like comments or the header, but are edges."""
        vertices, done = set(names), 0
        for position, row in doubtful:
            if self.sheet.is_marked(row):
                is_edge = self._marked_row_is_edge(row, vertices)
            else:  # files that were joined end to end repeat their header
                is_edge = any(x in vertices for i, x in enumerate(row[1]) if i in self.ends.columns)
            if is_edge:
                yield from names[done:position]
                yield from self._ends_of(row)
                done = position
        yield from names[done:]

    def _marked_row_is_edge(self, row: Row, vertices: Container[object]) -> bool:
        """Whether the # or % that begins a row belongs to a name."""
        (line, cells), sheet, last = row, self.sheet, max(self.ends.columns)
        if len(cells) <= last or not self.layout.fits(cells):
            return False
        bare = cells[0].lstrip(MARKS)
        if cells[0] in vertices:
            return True
        if not bare or bare.strip(SPACE) in vertices:  # a remark, or an edge that was commented out
            return False
        linked = cells[last] in vertices
        if sheet.gap:
            return linked or (line > sheet.head[0][0] and not bare.startswith(" "))
        if linked and not is_whole(cells[1]):
            cause = (
                f"is {show(cells[0])} a name or a comment? Quote it, or put a space after the mark"
            )
            raise sheet.text.error(line, cause)
        return False


def _refuse_false_titles(graph: LabelledGraph, sheet: Sheet, layout: Layout) -> None:
    """A row that was taken for a title may be an edge with another separator, or half of one."""
    for line, cells in layout.titles:
        names = cells[:1]
        parts = re.split(f"[{SPACE},;|]+", " ".join(trimmed(cells)))
        if layout.header is None:
            names += parts[:2] if len(parts) <= 3 else filter(is_number, parts[:1])
        for name in names:
            if name in graph.labels:
                raise sheet.text.error(line, f"this row names vertex {show(name)}, but is no edge")


def _check_names(graph: LabelledGraph, sheet: Sheet, layout: Layout, choices: Choices) -> None:
    if false := false_name(graph.labels):
        line = sheet.line_of(false[0], layout.start)
        if choices.format != "edgelist":
            raise sheet.text.error(line, false[1])
        sheet.text.warn(line, false[1])
    elif "-1" in graph.labels and all(x == "-1" or is_whole(str(x)) for x in graph.labels):
        notice = "-1 is read as a vertex; if it stands for no neighbour, write the island as a loop"
        sheet.text.warn(sheet.line_of("-1", layout.start), notice)


# The way from a text file that is a table to its reader.

TABLE_FORMATS = ("edgelist", "adjlist", "matrix", "csv", "tsv")
_LONG_ROW = 5  # cells, which are too many for an edge with its weight and its time


def read_table(text: Text, choices: Choices) -> LabelledGraph:
    sheet = Sheet(text, "\t" if choices.format == "tsv" else None)
    if choices.format == "matrix":
        return read_matrix(sheet, choices)
    if choices.lists_neighbours:
        return read_neighbour_list(sheet, choices)
    if choices.columns is None:
        _check_two_long_rows(sheet, choices)
        if choices.format != "edgelist" and is_matrix(sheet, choices):
            return read_matrix(sheet, choices)
    return read_edge_list(sheet, choices)


def _check_two_long_rows(sheet: Sheet, choices: Choices) -> None:
    """Libraries for learning on graphs keep all the tails in one row, and the heads in another."""
    rows = [trimmed(cells) for _, cells in sheet.head]
    top = list(filter(None, rows[0])) if len(rows) == 3 else None
    if top and top == [str(k) for k in range(len(top))]:
        del rows[0]  # the header that pandas adds
    if len(rows) != 2 or choices.header or not len(rows[0]) == len(rows[1]) >= _LONG_ROW - 1:
        return
    tails, heads = rows[0][1:], rows[1][1:]
    shared, long = len(set(tails) & set(heads)), len(rows[0]) >= _LONG_ROW
    numbers, words = all(map(is_whole, tails + heads)), not any(map(is_number, tails + heads))
    if (long and numbers) or (shared > 1 and (numbers or words) and not possible_ends(tails)):
        cause = (
            f"the table has two rows of {len(rows[0])} cells. If each column is an edge, transpose "
            f"it into two columns; if each row is, name its ends with {advice.flags(columns='A,B')}"
        )
        if long and choices.format != "edgelist":
            raise sheet.text.error(sheet.head[0][0], cause)
        sheet.text.warn(sheet.head[0][0], cause)
