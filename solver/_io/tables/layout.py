"""Where the edges are in a table: below which titles and header, and in which columns."""

from collections import Counter
from typing import NamedTuple

from forest_complexity._data.errors import show
from forest_complexity._io.text.lines import Row, is_number
from forest_complexity._io.text.sheet import MARKS, Sheet, filled, trimmed

from .headings import clear_ends, name_words, other_ends, possible_ends

_MOST_TITLES = 12


class Layout(NamedTuple):
    """``model`` is a row of the right width: the header if there is one."""

    titles: list[Row]
    header: Row | None
    ends: tuple[int, int]
    model: list[str]

    @property
    def start(self) -> int:
        """The first line that may hold an edge."""
        above = [*self.titles, *filter(None, [self.header])]
        return above[-1][0] + 1 if above else 1

    def fits(self, cells: list[str]) -> bool:
        return len(cells) == len(self.model) or len(trimmed(cells)) == len(trimmed(self.model))


def find_layout(sheet: Sheet, forced: bool) -> Layout:
    """``forced`` takes the first two columns where nothing else says which are the ends."""
    rows = sheet.head
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if sum(map(is_number, row[1])) > 1:
            break
        header = _aligned(row, rows[index + 1 :])
        if ends := _named_ends(sheet, header, rows[index + 1 :], index):
            return Layout(rows[:index], header, ends, header[1])
    titles = _titles(sheet)
    rows = rows[len(titles) :]
    header, body = _aligned(rows[0], rows[1:]), [cells for _, cells in rows[1:]]
    if _is_header(sheet, header, body):
        ends = other_ends(header[1], _numeric_columns(body, len(header[1])))
        if ends is None and not forced:
            cause = f"which of the columns {show(header[1])} hold the ends of an edge?"
            raise sheet.text.error(header[0], f"{cause} Name them 'source' and 'target'")
        return Layout(titles, header, ends or (0, 1), header[1])
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    model = max((cells for _, cells in rows if len(cells) == width), key=filled)
    first = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows)
    return Layout(titles, None, _commented_ends(sheet, width) or (first, first + 1), model)


def _named_ends(sheet: Sheet, header: Row, rows: list[Row], index: int) -> tuple[int, int] | None:
    """The ends, if this row is a header with familiar names and not an edge or a title."""
    line, names = header
    if rows and not sheet.gap and len(names) != len(rows[0][1]):
        return None
    ends = clear_ends(names)
    if ends and (index == 0 or all(filled(cells) < 2 for _, cells in sheet.head[:index])):
        return ends
    clear, ends = bool(ends), ends or possible_ends(names)
    if ends is None or not rows or any(is_number(names[end]) for end in ends):
        return None
    if any(sheet.mentions(names[end], line) for end in ends):
        return None
    others = [cell for _, cells in sheet.head for cell in cells if cells is not names]
    if clear:
        return ends
    above = [cells for _, cells in sheet.head[:index] if filled(cells) > 1]
    if any(len(trimmed(cells)) == len(trimmed(names)) for cells in above):
        return None
    return None if _like_vertices(names[ends[0]], names[ends[1]], others) else ends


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
    if rows and numbered and all(len(trimmed(cells)) == len(names) + 1 for _, cells in rows):
        return line, ["", *names]
    return header


def _titles(sheet: Sheet) -> list[Row]:
    """The leading rows that can be no edge, and no half of one. The last row is never a title."""
    *rows, (_, last) = sheet.head
    numeric = sum(map(is_number, last)) > 1
    for index, (line, cells) in enumerate(rows):
        prose = " " in cells[0] or numeric or sheet.head[index + 1][0] > line + 1
        alone = filled(cells) == 1 and prose
        unfit = numeric and not sheet.gap and len(cells) != len(last)
        if is_number(cells[0]) or not cells[0] or not (alone or unfit):
            return rows[:index]
    return rows


def _is_header(sheet: Sheet, header: Row, body: list[list[str]]) -> bool:
    """Under unknown names, a header shows as words above numbers, or by an empty corner."""
    line, names = header[0], trimmed(header[1])
    if not body or len(names) < 2:
        return False
    if not names[0] and len(names) > 2 and all(cells[0] for cells in body):
        return True
    if names[:2] == ["0", "1"]:  # from pandas, for columns without names
        return not any(is_number(cell) for cells in body for cell in cells[:2])
    if any(map(is_number, names)) or any(sheet.mentions(name, line) for name in names[:2]):
        return False
    above = zip(names, _numeric_columns(body, len(names)), strict=True)
    return any(numeric and name.lower() not in ("", "na", "nan") for name, numeric in above)


def _numeric_columns(body: list[list[str]], width: int) -> list[bool]:
    columns = ([cells[i] for cells in body if any(cells[i : i + 1])] for i in range(width))
    return [bool(column) and all(map(is_number, column)) for column in columns]


def _commented_ends(sheet: Sheet, width: int) -> tuple[int, int] | None:
    """Column names in a comment above the table, as in ``# weight source target``."""
    for line, cells in sheet.rows():
        if line >= sheet.head[0][0]:
            break
        names = list(filter(None, [cells[0].lstrip(MARKS + " "), *cells[1:]]))
        if len(names) == width and (ends := clear_ends(names)):
            return ends
    return None
