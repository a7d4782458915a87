"""A text file as the source of a table: which of its rows are data, and what their ends are."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._errors import InputError, show
from ..._model.graph import LabelledGraph
from ..cells import (
    FLAG_ENTRIES,
    MARKS,
    Sheet,
    entry_value,
    filled,
    is_binary,
    is_edge,
    is_entry,
    trimmed,
)
from ..names import from_names
from ..numerals import from_numerals, whole_columns
from ..text import SPACE, Row, Text, is_number, is_whole, split
from . import advice
from .advice import not_square
from .ends import Basis, Ends, choose_ends
from .headings import column_words, numbers_rows
from .layout import (
    Layout,
    commented_names,
    find_layout,
    is_konect,
    is_two_mode,
    note_doubtful_header,
    refuse_count_line,
    sample,
    states_edges,
    with_stated_counts,
)
from .matrices import column_order, is_numbering
from .neighbours import has_counts
from .reader import UNUSED, Grid, Links, are_distinct, judge, note_doubtful_matrix, read_table
from .table import Choices, Table

TABLE_FORMATS = ("edgelist", "adjlist", "matrix", "csv", "tsv")
_ARROWS = ("->", "--", "<-", "<->", "-", "=>", "→", ":")
# A vertex that a colon or an arrow parts from its neighbours.
_LEAD = re.compile(r"(.+?) ?(?::| ->)(?: +(.*))?")


def from_text(text: Text, choices: Choices) -> LabelledGraph:
    sheet = Sheet(text, "\t" if choices.format == "tsv" else None)
    if sheet.head:
        return read_table(_TextSource(sheet, choices))
    if choices.lists_neighbours or choices.format == "matrix":
        raise text.error(None, "the file is empty but for comments")
    return with_stated_counts(from_names([], "edgelist"), text)


def is_notes(text: Text, files: Container[str], may_guess: bool) -> bool:
    """Whether a table only describes things, one in each row, and was never meant as a graph.

    Its first column then has a word for each thing, which stands nowhere else. Either those words
    name ``files``, or it would be a mere guess that they are the ends of edges.
    """
    source = _TextSource(Sheet(text), Choices.checked(None, None, None))
    rows = [cells for _, cells in source.sheet.head]
    keys, others = [row[0] for row in rows], {cell for row in rows for cell in row[1:]}
    if len(set(keys) - others) < len(keys) or any(map(is_number, keys)):
        return False
    names_files = 2 * sum(key in files for key in keys) >= len(keys) > 1
    words = {(i, x) for row in rows for i, x in enumerate(row) if x and not is_number(x)}
    may_guess &= len(words) == len({x for _, x in words})  # columns that share a word may be ends
    try:
        if judge(source.grid(), source.choices) != "edges":
            return names_files
        ends = source.ends()
    except InputError:  # it is not clear which columns could be ends
        return names_files or may_guess
    is_bare = source.table.width <= 2 and not source.table.names  # such pairs are an edge list
    is_guess = may_guess and not is_bare and 0 in ends.columns
    return ends.basis is Basis.GUESSED and (names_files or is_guess)


@dataclass
class _TextSource:
    """See `reader.Source`."""

    sheet: Sheet
    choices: Choices

    @cached_property
    def layout(self) -> Layout:
        return find_layout(self.sheet, self.choices)

    @cached_property
    def neighbour_rows(self) -> list[Row]:
        if rows := _neighbour_rows(self.sheet, self.layout):
            return rows
        raise self.sheet.text.error(None, "the file is empty but for comments or a header")

    @cached_property
    def table(self) -> Table:
        rows = self.neighbour_rows if self.choices.lists_neighbours else None
        return sample(self.sheet, self.layout, rows)

    def grid(self) -> Grid:
        return text_grid(self.sheet, self.choices)

    def matrix(self) -> LabelledGraph:
        return read_matrix(self.sheet, self.choices)

    def ends(self) -> Ends:
        ends = choose_ends(self.table, self.choices, self.layout.first_column)
        if ends.basis is Basis.GUESSED and not self.table.names and is_konect(self.sheet.text):
            return ends._replace(basis=Basis.NAMED)
        return ends

    def links(self, ends: Ends) -> Links:
        rows = _EdgeRows(self.sheet, self.layout, self.table, ends)
        graph, meet = rows.numeric() or rows.general()
        _refuse_false_titles(graph, self.sheet, self.layout)
        return graph, meet

    def cells(self, columns: tuple[int, ...]) -> list[list[str]]:
        header, error, picked = self.layout.header, self.sheet.text.error, []
        for line, cells in self.neighbour_rows:
            if self.choices.columns:
                if header and len(cells) > len(header[1]):
                    raise error(line, "this row has more fields than the header has names")
                cells = [cells[i] if i < len(cells) else "" for i in columns]
            if not cells[0]:
                raise error(line, "this row has neighbours, but no vertex")
            picked.append(list(map(str, cells)))
        return picked

    def finished(self, graph: LabelledGraph, columns: tuple[int, ...]) -> LabelledGraph:
        sheet, layout, choices = self.sheet, self.layout, self.choices
        if choices.header is None:
            if not (layout.header or choices.lists_neighbours or choices.format == "edgelist"):
                refuse_count_line(graph, sheet, layout)
            note_doubtful_header(sheet, layout, self.table, columns)
        if choices.lists_neighbours:
            return graph
        if self.table.width == 2 and not self.table.names:  # a file of bare pairs is an edge list
            graph = replace(graph, guessed=None)
        return with_stated_counts(graph, sheet.text)

    def place_of(self, name: str) -> str:
        return self.sheet.text.place(self.sheet.line_of(name, self.layout.start))


def _neighbour_rows(sheet: Sheet, layout: Layout) -> list[Row]:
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


@dataclass
class _EdgeRows:
    """Takes the two ends out of each row."""

    sheet: Sheet
    layout: Layout
    table: Table
    ends: Ends
    warned_of_width: bool = False

    def numeric(self) -> Links | None:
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

    def general(self) -> Links:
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
        if advice.likely_neighbours(table) and self.ends.basis is not Basis.SAID:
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


# An adjacency matrix in a text file, with or without the names of its rows and columns.
#
# A matrix finds its own titles and header. Its names may be numbers, so only the count of its rows
# and columns shows whether it has *margins*: a first row, or a first column, of names.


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
