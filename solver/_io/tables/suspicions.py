"""Signs that a table which reads as an edge list means something else."""

import re
import unicodedata

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Row, is_number, is_whole
from forest_complexity._io.text.sheet import Sheet, trimmed

from .headings import clear_ends
from .layout import Layout

_NO_VALUE = {"na", "nan", "n/a", "#n/a", "#ref!", "#value!", "#div/0!", "inf", "null", "none", "-"}
_OVERRIDE = "or give the format 'edgelist'"


def refuse_other_tables(sheet: Sheet, layout: Layout) -> None:
    """Further columns must not look like more ends, as in a table of neighbours or a matrix."""
    rows = [row for row in sheet.head if row[0] >= layout.start and layout.fits(row[1])]
    columns = list(zip(*(trimmed(cells)[min(layout.ends) :] for _, cells in rows), strict=False))
    if len(columns) < 3 or (layout.header and clear_ends(layout.header[1])):
        return
    vertices = {cells[end] for _, cells in rows for end in layout.ends if end < len(cells)}
    suspect = len(columns) > 3 and len(rows) > 2 and vertices <= {"0", "1", "0.0", "1.0"}
    if layout.header is None and layout.ends[1] == layout.ends[0] + 1:
        further = [cell for column in columns[2:] for cell in column if not is_number(cell)]
        fractions = [any(re.fullmatch(r"-?\d+[.,]\d*[1-9]", x) for x in xs) for xs in columns]
        suspect |= bool(vertices.intersection(further)) or (len(rows) == 1 and len(further) > 1)
        suspect |= fractions[0] and not any(fractions[1:])
        suspect |= len(columns) > 3 and _are_nearest_neighbours(rows, vertices)
    if suspect:
        cause = "the first two columns may not be the only ends"
        raise sheet.text.error(rows[0][0], f"{cause}; name two 'source' and 'target', {_OVERRIDE}")


def refuse_false_titles(graph: LabelledGraph, sheet: Sheet, layout: Layout) -> None:
    """A row that was taken for a title may be an edge with another separator, or half of one."""
    for line, cells in layout.titles:
        names = cells[:1]
        parts = re.split(r"[\s,;|]+", " ".join(trimmed(cells)))
        if layout.header is None:
            names += parts[:2] if len(parts) <= 3 else filter(is_number, parts[:1])
        for name in names:
            if name in graph.labels:
                raise sheet.text.error(line, f"this row names vertex {show(name)}, but is no edge")


def refuse_false_names(graph: LabelledGraph, sheet: Sheet, layout: Layout) -> None:
    """One vertex under two spellings would be split, and a missing number would become a hub."""
    odd = [name for name in map(str, graph.labels) if not is_whole(name)]
    if not odd:
        return
    if len(odd) < graph.n - 1 and all(name.lower() in _NO_VALUE for name in odd):
        cause = f"{show(odd[0])} stands where a number should; write an island as a loop"
        raise sheet.text.error(_line_of(odd[0], sheet, layout), f"{cause}, {_OVERRIDE}")
    known = set(graph.labels)
    only_numbers = all(re.fullmatch(r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d", name) for name in odd)
    for name in odd:
        if (twin := _plain_spelling(name, only_numbers)) != name and twin in known:
            cause = f"{name!a:.80} and {twin!a:.80} may be one vertex; write them alike"
            raise sheet.text.error(_line_of(name, sheet, layout), f"{cause}, {_OVERRIDE}")


def note_lone_first_edge(graph: LabelledGraph, sheet: Sheet, layout: Layout) -> None:
    """A header with unknown names, above names, looks just like an edge that touches no other."""
    if graph.m > 2 and graph.heads[0] == 1 and graph.tails[1] > 1:
        tail, head = map(str, graph.labels[:2])
        if not is_number(tail):
            advice = "if they are column names, call them 'source' and 'target'"
            notice = f"{show(tail)} and {show(head)} are read as an edge; {advice}"
            sheet.text.warn(_line_of(tail, sheet, layout), notice)


def _plain_spelling(name: str, only_numbers: bool) -> str:
    """R writes 1e+05, pandas 7.0 in a column that once had a gap, and macOS splits accents off."""
    if only_numbers:
        return f"{float(name):.0f}"
    return unicodedata.normalize("NFKC" if name.isdigit() else "NFC", name)


def _are_nearest_neighbours(rows: list[Row], vertices: set[str]) -> bool:
    """Each vertex has one row, no row repeats a number, and the last is often a vertex."""
    table = [cells for _, cells in rows]
    distinct = all(len(set(cells)) == len(cells) and all(map(is_whole, cells)) for cells in table)
    once = len({cells[0] for cells in table}) == len(table) > 3
    return distinct and once and 2 * sum(cells[-1] in vertices for cells in table) > len(table)


def _line_of(name: str, sheet: Sheet, layout: Layout) -> int:
    return next((line for line, cells in sheet.rows(layout.start) if name in cells), layout.start)
