"""A text as rows of cells, however they are separated and quoted, and the numbers in the cells.

An *amount* is a number as people write it, with a decimal comma or separators of thousands. An
*entry* is a cell of a matrix. A row is *marked* if it begins as a comment does, with # or %. It may
still be data, so that is left to the caller.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from .._errors import show
from .._files.envelope import to_float
from .text import SPACE, Row, Text, as_number, is_number, split, words

MARKS = "#%"
HEAD_ROWS, _SAMPLE_BYTES = 60, 2**18
_LINES_IN_A_CELL = 20
_MARKED_NAME = re.compile(r"[#%]\w")
# What networkx writes after an edge, or a remark.
_TAIL = re.compile(r"\s(\{(['\"].*)?\}\s*$|[#%].*)", re.ASCII)
_ENCLOSED = re.compile(r'"[^"]*"|\([^()]*\)|\s\{.*\}\s*$|\s#\s.*', re.ASCII)
_GROUPING = {decimal: re.compile(rf"[^\deE+−{decimal}-]") for decimal in ".,"}
FLAG_ENTRIES = {"": 0.0, "0": 0.0, "1": 1.0, "false": 0.0, "true": 1.0}
_WHOLE = re.compile(r"[+-]?\d+(\.0*)?")


class Sheet:
    """``gap`` is the separator, or empty for white space. ``head`` is the first few rows."""

    def __init__(self, text: Text, gap: str | None = None) -> None:
        self.text = text
        stated = re.match(rb'"?sep=([;,|\t])"?[;,]*\n', text.data)
        self._first_line = 2 if stated else 1
        self.gap = stated[1].decode() if stated else gap or _guess_gap(text)
        other = re.escape(self.gap or " ")
        self._cell = re.compile(rf' *+(?:"((?:[^"]|"")*+)" *|(?!")([^{other}]*))({other}|\Z)')
        plain = (row for row in self.rows() if not self.is_marked(row))
        self.head = list(islice(plain, HEAD_ROWS))

    def rows(self, start: int = 1) -> Iterator[Row]:
        """The rows that hold anything, from line ``start`` on, even if they look like comments."""
        lines = islice(self.text.lines(), max(start, self._first_line) - 1, None)
        for number, line in lines:
            if not self.gap:
                cells = _spaced_cells(line)
            elif '"' in line:
                cells = self._quoted_cells(number, line, lines)
            else:
                cells = [cell.strip(SPACE) for cell in line.split(self.gap)]
            if any(cells):
                yield number, cells

    @staticmethod
    def is_marked(row: Row) -> bool:
        """Whether a row begins as a comment does. ``#1,#2`` and ``"#1",2`` are surely names."""
        first = row[1][0]
        if not first or first[0] not in MARKS or isinstance(first, _Quoted):
            return False
        return len(row[1]) < 2 or not all(map(_MARKED_NAME.match, row[1][:2]))

    def mentions(self, name: str, after: int) -> bool:
        """Whether ``name`` may be a cell below the line ``after``."""
        data, start, word = self.text.data, self.text.offset(after + 1), name.encode()
        if not word or data.find(word, start) < 0:
            return False
        border = re.escape(self.gap.encode()) + b'\n"' if self.gap else rb'\s"'
        padding = rb"[ \t]{0,99}" if self.gap else b""
        padded = padding + re.escape(word) + padding
        cell = re.compile(rb"[%s]%s(?![^%s])" % (border, padded, border))
        return bool(cell.search(data, start - 1))

    def line_of(self, name: str, start: int) -> int:
        """The first line from ``start`` on that has this cell."""
        return next((line for line, cells in self.rows(start) if name in cells), start)

    def _quoted_cells(self, number: int, line: str, more: Iterator[tuple[int, str]]) -> list[str]:
        cells: list[str] = []
        position, joined = 0, 0
        while True:
            if match := self._cell.match(line, position):
                quoted, bare, gap = match.groups()
                cells.append(
                    bare.strip(SPACE) if quoted is None else _Quoted(quoted.replace('""', '"'))
                )
                if not gap:
                    return cells
                position = match.end()
            elif line.startswith(tuple(MARKS)):
                return [line]
            elif joined < _LINES_IN_A_CELL and (following := next(more, None)):
                line, joined = f"{line}\n{following[1]}", joined + 1
            else:
                raise self.text.error(number, "a quoted cell does not end, or text follows it")


class _Quoted(str):
    __slots__ = ()


def is_quoted(cell: str) -> bool:
    return isinstance(cell, _Quoted)


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end, which spreadsheets add."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _spaced_cells(line: str) -> list[str]:
    cells = words(line)
    if len(cells) > 2:
        for column in range(2, len(cells)):
            if cells[column].startswith(("#", "%", "{'", '{"', "{}")):
                cells = cells[:column] if _TAIL.search(line) else cells
                break
    if cells and line.lstrip(SPACE).startswith('"'):
        cells[0] = _Quoted(cells[0])
    return cells


def _guess_gap(text: Text) -> str:
    """The separator that splits the most rows. Of two that tie, the other is inside the cells."""
    lines = _sample(text)
    bare = [_ENCLOSED.sub("_", line) for line in lines]
    counts = {
        gap: sum(gap in line.strip(gap + " ") for line in bare) for gap in ("\t", ";", ",", "|")
    }
    gap = max(counts, key=counts.__getitem__)
    spaced = sum(len(split(line)) > 1 for line in bare if gap not in line)
    # In a list of neighbours most rows may be islands, which nothing splits.
    if not counts[gap] or (spaced and 2 * counts[gap] < len(bare) - 2):
        return ""
    if gap == "\t" and all(",\t" in line for line in bare):
        return ","
    numeric = [line for line in lines if all(map(is_number, split(line.partition(" #")[0])))]
    if gap in "\t," and any(_spaced_numbers(line, gap) for line in numeric):
        return ""
    return "" if spaced > counts[gap] and gap not in bare[-1] else gap


def _spaced_numbers(line: str, gap: str) -> bool:
    """As in ``1 2<tab>0.5`` or ``1 2 0,5``, where the first cell would hold two numbers."""
    return len(split(line.split(gap)[0])) > 1


def _sample(text: Text) -> list[str]:
    """The first lines that are no comments, or else the first comments."""
    plain: list[str] = []
    marked: list[str] = []
    size = 0
    for _, line in text.lines():
        if not line.strip(" \t,;"):
            continue
        if line.lstrip(SPACE).startswith(tuple(MARKS)):
            marked = [*marked[-HEAD_ROWS:], line[:1000]]
            continue
        plain.append(line[:1000])
        size += len(line)
        if len(plain) == HEAD_ROWS or (size > _SAMPLE_BYTES and len(plain) > 5):
            break
    return plain or marked


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}([{thousands} '’\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(rf"[+−-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d{{1,3}})?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def is_amount(cell: str) -> bool:
    return len(cell) < 400 and bool(_SPELLINGS[_decimal_mark(cell)].fullmatch(cell))


def read_amounts(sheet: Sheet, lines: list[int], cells: list[str]) -> list[int | float]:
    """Read a column of numbers. All of it decides what 1,234 means, and whole ones stay exact."""
    distinct = dict.fromkeys(cells)
    marks = [mark for mark, form in _SPELLINGS.items() if all(map(form.fullmatch, distinct))]
    if len(marks) != 1:
        # Either decimal mark fits, or the column mixes them. It is still clear if no number can be
        # read both ways. Semicolons come from where 1.234 may be a thousand.
        doubtful = ".," if sheet.gap == ";" or not marks else ","
        ambiguous = re.compile(rf"\+?[1-9]\d{{0,2}}[{doubtful}]\d{{3}}")
        for cell in distinct:
            if not is_amount(cell):
                cause = f"{show(cell)} is no number" if cell else "a number is missing"
            elif ambiguous.fullmatch(cell):
                whole, fraction = re.split("[.,]", cell)
                readings = f"write {whole}{fraction} or {whole}.{fraction}0"
                cause = f"the number {show(cell)} is ambiguous; {readings}"
            else:
                continue
            raise sheet.text.error(lines[cells.index(cell)], cause)
    amounts = {cell: _amount(cell, marks[0] if marks else _decimal_mark(cell)) for cell in distinct}
    return [amounts[cell] for cell in cells]


def _decimal_mark(cell: str) -> str:
    return "." if _SPELLINGS["."].fullmatch(cell) else ","


def _amount(cell: str, decimal: str) -> int | float:
    digits = _GROUPING[decimal].sub("", cell).replace("−", "-").replace(",", ".")
    return int(Decimal(digits)) if _WHOLE.fullmatch(digits) else to_float(digits)


def entry_value(cell: str) -> float | None:
    """The number in a cell of a matrix, if there is one."""
    if cell.lower() in FLAG_ENTRIES:
        return FLAG_ENTRIES[cell.lower()]
    return as_number(cell) if is_number(cell) else None


def is_entry(cell: str) -> bool:
    return entry_value(cell) is not None or cell in ("NA", "NaN", "nan", "-")


def is_binary(cell: str) -> bool:
    return entry_value(cell) in (0, 1)


def is_edge(text: Text, line: int, cell: str) -> bool:
    """Whether an entry of a matrix, which must be a number, is other than 0."""
    value = entry_value(cell)
    if value is None:
        cause = f"the matrix entry {show(cell)} is not a number; write 0 for no edge"
        raise text.error(line, cause)
    return value != 0
