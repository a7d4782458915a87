"""A text file as rows of cells, however they are separated and quoted."""

import re
from collections.abc import Iterator
from itertools import islice

from .lines import SPACE, Row, Text, is_number, split, words

MARKS = "#%"
_SAMPLE_ROWS, _SAMPLE_BYTES = 60, 2**18
_LINES_IN_A_CELL = 20
_MARKED_NAME = re.compile(r"[#%]\w")
# What networkx writes after an edge, or a remark.
_TAIL = re.compile(r"\s(\{(['\"].*)?\}\s*$|[#%].*)", re.ASCII)
_ENCLOSED = re.compile(r'"[^"]*"|\([^()]*\)|\s\{.*\}\s*$|\s#\s.*', re.ASCII)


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
        self.head = list(islice(plain, _SAMPLE_ROWS))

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
            marked = [*marked[-_SAMPLE_ROWS:], line[:1000]]
            continue
        plain.append(line[:1000])
        size += len(line)
        if len(plain) == _SAMPLE_ROWS or (size > _SAMPLE_BYTES and len(plain) > 5):
            break
    return plain or marked
