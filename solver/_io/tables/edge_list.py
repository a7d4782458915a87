"""Edge lists, separated by white space or as CSV."""

from collections.abc import Container, Iterator

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.integers import whole_columns
from forest_complexity._io.text.lines import Row, is_number, is_whole
from forest_complexity._io.text.names import from_names, from_numerals
from forest_complexity._io.text.sheet import MARKS, Sheet, trimmed

from . import suspicions
from .choices import Choices
from .layout import Layout, find_layout
from .stated_counts import is_two_mode, refuse_count_line, with_stated_counts

_ARROWS = ("->", "--", "<-", "<->", "-", "=>", "→", ":")


def read_edge_list(
    sheet: Sheet, forced: bool = False, choices: Choices | None = None
) -> LabelledGraph:
    """``forced`` says that the user named this format, which settles what would be ambiguous."""
    if not sheet.head:
        return with_stated_counts(from_names([], "edgelist"), sheet.text)
    layout = find_layout(sheet, forced)
    if choices:
        layout = _as_chosen(sheet, layout, choices)
    if not forced:
        suspicions.refuse_other_tables(sheet, layout)
    graph = _numeric(sheet, layout)
    if graph is None:
        graph = _general(sheet, layout)
        if not forced:
            suspicions.refuse_false_names(graph, sheet, layout)
    suspicions.refuse_false_titles(graph, sheet, layout)
    if layout.header is None and not forced:
        refuse_count_line(graph, sheet, layout)
        suspicions.note_lone_first_edge(graph, sheet, layout)
    return with_stated_counts(graph, sheet.text)


def _as_chosen(sheet: Sheet, layout: Layout, choices: Choices) -> Layout:
    if choices.header is not None:
        first = layout.header or sheet.head[len(layout.titles)]
        layout = layout._replace(header=first if choices.header else None)
    if choices.columns is None:
        return layout
    places = {str(i + 1): i for i in range(len(layout.model))}
    places |= {name: i for i, name in enumerate(layout.header[1] if layout.header else [])}
    ends = [places[name] for name in map(str, choices.columns) if name in places]
    if not len(ends) == len(choices.columns) == 2:
        raise sheet.text.error(None, f"{show(choices.columns)} are not two of the columns")
    return layout._replace(ends=(ends[0], ends[1]))


def _numeric(sheet: Sheet, layout: Layout) -> LabelledGraph | None:
    """The short cut for a table of plain numbers."""
    text = sheet.text
    first = next((line for line, _ in sheet.head if line >= layout.start), None)
    if first is None or max(layout.ends) >= len(layout.model) or is_two_mode(text):
        return None
    links = whole_columns(text.data, text.offset(first), len(layout.model), layout.ends, sheet.gap)
    if links is None:
        return None
    graph = from_numerals(links, "edgelist")
    for row in sheet.rows(layout.start):
        if row[0] >= first:
            break
        if _marked_row_is_edge(sheet, layout, row, graph.labels):
            return None
    return graph


def _general(sheet: Sheet, layout: Layout) -> LabelledGraph:
    ends: list[str] = []
    doubtful: list[tuple[int, Row]] = []
    header = layout.header[1] if layout.header else None
    for row in sheet.rows(layout.start):
        if sheet.is_marked(row) or row[1] == header:
            doubtful.append((len(ends), row))
        else:
            ends += _ends(sheet, layout, row)
    if doubtful:
        ends = list(_with_doubtful(sheet, layout, ends, doubtful))
    if is_two_mode(sheet.text):
        ends = [f"{'right' if i % 2 else 'left'}-{name}" for i, name in enumerate(ends)]
    return from_names(ends, "edgelist")


def _ends(sheet: Sheet, layout: Layout, row: Row) -> tuple[str, str]:
    (line, cells), (tail, head) = row, layout.ends
    if not sheet.gap and layout.header is None and len(cells) > 2:
        _require_one_word_names(sheet, row)
    if len(cells) <= max(tail, head) or not (cells[tail] and cells[head]):
        cause = "this row has only one end of an edge; it may be cut short"
        raise sheet.text.error(line, f"{cause} (write an island as a loop, with its name twice)")
    if not layout.fits(cells):
        cause = f"this row has {len(trimmed(cells))} fields where {len(layout.model)} are expected"
        raise sheet.text.error(line, f"{cause}; is it cut short, or does a name need quotes?")
    return str(cells[tail]), str(cells[head])


def _require_one_word_names(sheet: Sheet, row: Row) -> None:
    line, cells = row
    weighted = is_number(cells[2]) or cells[2] in ("NA", "nan", "NaN", "inf")
    if not (weighted or (is_whole(cells[0]) and is_whole(cells[1]))) or cells[1] in _ARROWS:
        raise sheet.text.error(
            line,
            f"cannot tell the two ends in {show(' '.join(cells))}; quote names that hold spaces, "
            "or separate the columns with tabs or commas",
        )


def _with_doubtful(
    sheet: Sheet, layout: Layout, ends: list[str], doubtful: list[tuple[int, Row]]
) -> Iterator[str]:
    """Put back, in place, the rows that looked like comments or like the header, but are edges."""
    vertices, done = set(ends), 0
    for position, row in doubtful:
        if sheet.is_marked(row):
            is_edge = _marked_row_is_edge(sheet, layout, row, vertices)
        else:  # files that were joined end to end repeat their header
            is_edge = any(row[1][end] in vertices for end in layout.ends)
        if is_edge:
            yield from ends[done:position]
            yield from _ends(sheet, layout, row)
            done = position
    yield from ends[done:]


def _marked_row_is_edge(
    sheet: Sheet, layout: Layout, row: Row, vertices: Container[object]
) -> bool:
    """Whether the # or % that begins a row belongs to a name."""
    line, cells = row
    if len(cells) <= max(layout.ends) or not layout.fits(cells):
        return False
    bare = cells[0].lstrip(MARKS)
    if cells[0] in vertices:
        return True
    if not bare or bare.strip() in vertices:  # a remark, or an edge that was commented out
        return False
    linked = cells[max(layout.ends)] in vertices
    if sheet.gap:
        return linked or (line > sheet.head[0][0] and not bare.startswith(" "))
    if linked and not is_whole(cells[1]):
        cause = f"is {show(cells[0])} a name or a comment? Quote it, or put a space after the mark"
        raise sheet.text.error(line, cause)
    return False
