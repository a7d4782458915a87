"""Files in which a row is a vertex and then its neighbours."""

import re

from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns.choices import Choices
from forest_complexity._io.columns.spellings import false_name
from forest_complexity._io.text.lines import Row, split
from forest_complexity._io.text.sheet import Sheet, trimmed

from .layout import Layout, find_layout, note_doubtful_header, sample
from .neighbours import from_rows, neighbour_columns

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
