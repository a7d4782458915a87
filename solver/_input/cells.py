"""From lines of text to cells, and from cells to numbers and to the names of vertices."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import show
from .._model.graph import LabelledGraph
from . import text as limits
from .text import SPACE, Row, Text, as_number, is_number, is_whole, split, to_float, words

# A text file as rows of cells, however they are separated and quoted.

MARKS = "#%"
HEAD_ROWS, _SAMPLE_BYTES = 60, 2**18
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


# Numbers as people write them, with decimal commas and separators of thousands.


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}([{thousands} '’\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(rf"[+−-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d{{1,3}})?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_GROUPING = {decimal: re.compile(rf"[^\deE+−{decimal}-]") for decimal in ".,"}
FLAG_ENTRIES = {"": 0.0, "0": 0.0, "1": 1.0, "false": 0.0, "true": 1.0}
_WHOLE = re.compile(r"[+-]?\d+(\.0*)?")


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


# Whole numbers out of a large regular file, with array operations alone.
#
# This is only a short cut. It gives up at anything unusual, and the caller then reads line by line,
# so every judgement and every error message has one home.

_BLOCK = 2**18  # the arrays of one block stay in the processor's cache
_PAD = 16
_ZEROS = np.uint64(0x3030303030303030)
_TOP_BYTES = np.array([2**64 - 2 ** (64 - 8 * k) for k in range(9)], np.uint64)
_LEAST = np.array([0, 0] + [10**k for k in range(1, 16)])


def whole_columns(
    data: bytes, start: int, width: int, ends: tuple[int, int], gap: str = "", tag: str = ""
) -> NDArray[np.int64] | None:
    """Two columns of ``data[start:]``, or None unless every line is plain.

    A plain line has ``width`` fields, parted by one ``gap`` or else by spaces and tabs. The first
    is ``tag`` if there is one, the ``ends`` are numbers as `str` writes them, and the others hold
    only the characters of numbers.
    """
    stop = len(data)
    while stop > start and data[stop - 1] == 10:
        stop -= 1
    allowed = b"0123456789\n.eE+-" + (gap or " \t").encode() + tag.encode()
    parts = []
    while start < stop:
        end = data.find(b"\n", min(start + _BLOCK, stop), stop)
        block = data[start : stop if end < 0 else end]
        if len(block) > 2 * _BLOCK or block.translate(None, allowed):
            return None
        part = _block(b"\n" * _PAD + block + b"\n", width, ends, gap, tag)
        if part is None:
            return None
        parts.append(part)
        start += len(block) + 1
    return np.concatenate(parts) if parts else None


def _block(
    block: bytes, width: int, ends: tuple[int, int], gap: str, tag: str
) -> NDArray[np.int64] | None:
    codes = np.frombuffer(block, np.uint8)
    between = codes <= 32
    if gap:
        between |= codes == ord(gap)
    borders = np.flatnonzero(between[1:] != between[:-1]) + 1
    lines = block.count(b"\n") - _PAD
    if len(borders) != 2 * width * lines:
        return None
    starts, stops = borders[::2].reshape(lines, width), borders[1::2].reshape(lines, width)
    if gap and np.count_nonzero(between) != _PAD + width * lines:
        return None
    # There are as many rows as lines. They coincide if a line break parts each from the next.
    if not ((codes[stops[:, -1]] == 10).all() or (codes[starts[:, 0] - 1] == 10).all()):
        breaks = np.flatnonzero(codes == 10)[_PAD - 1 :]
        if (starts[:, 0] < breaks[:-1]).any() or (stops[:, -1] > breaks[1:]).any():
            return None
    if tag and ((codes[starts[:, 0]] != ord(tag)) | (stops[:, 0] - starts[:, 0] != 1)).any():
        return None
    if ends != (0, 1) or width != 2:
        starts, stops = starts[:, ends], stops[:, ends]
    numbers = _numbers(block, stops.ravel(), (stops - starts).ravel())
    return None if numbers is None else numbers.reshape(lines, 2)


def _numbers(
    block: bytes, stops: NDArray[np.intp], lengths: NDArray[np.intp]
) -> NDArray[np.int64] | None:
    longest = lengths.max()
    if longest > 16:
        return None
    windows = np.ndarray(len(block) - 7, "<u8", block, strides=(1,))
    numbers = _eight_digits(windows[stops - 8], np.minimum(lengths, 8))
    if longest > 8 and numbers is not None:
        high = _eight_digits(windows[stops - 16], np.maximum(lengths - 8, 0))
        numbers = None if high is None else numbers + high * 10**8
    if numbers is None or (numbers < _LEAST.take(lengths)).any():  # 007 is not the name 7
        return None
    return numbers


def _eight_digits(words: NDArray[np.uint64], lengths: NDArray[np.intp]) -> NDArray[np.int64] | None:
    """Read the last ``lengths`` bytes of each word as digits: in pairs, then fours, then eights."""
    words ^= _ZEROS
    words &= _TOP_BYTES.take(lengths)
    if np.bitwise_or.reduce(words) & np.uint64(0xF0F0F0F0F0F0F0F0):
        return None
    for bits, scale, mask in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF)):
        words *= np.uint64((scale << bits) + 1)
        words >>= np.uint64(bits)
        words &= np.uint64(mask)
    words *= np.uint64((10_000 << 32) + 1)
    words >>= np.uint64(32)
    return words.view(np.int64)


# Numbering vertices that the input names.


class Numerals(Sequence[str]):
    """Names that are all plain numbers, which cost no Python objects until they are asked for."""

    def __init__(self, numbers: NDArray[np.int64]) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        part = self.numbers[index]
        return Numerals(part) if isinstance(index, slice) else str(part)

    def __iter__(self) -> Iterator[str]:
        return map(str, self.numbers.tolist())

    def __contains__(self, name: object) -> bool:
        plain = isinstance(name, str) and is_whole(name) and name == str(int(name))
        return plain and int(str(name)) in self.numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Numerals | list) and list(self) == list(other)


def among(labels: Sequence[Hashable], names: set[str]) -> set[str]:
    """Those of ``names`` that are the text of a label."""
    if not isinstance(labels, Numerals):
        return names.intersection(map(str, labels)) if names else set()
    numbers = np.array([int(x) for x in names if is_whole(x) and len(x) <= 18], np.int64)
    return names.intersection(map(str, numbers[np.isin(numbers, labels.numbers)].tolist()))


def from_names(
    ends: Iterable[Hashable], format: str, *, vertices: Iterable[Hashable] = (), **options: Any
) -> LabelledGraph:
    """``ends`` runs tail, head, tail, head. Vertices are in order of first mention."""
    number = {label: i for i, label in enumerate(vertices)}
    links = np.fromiter((number.setdefault(end, len(number)) for end in ends), np.int64)
    return LabelledGraph.from_links(list(number), links[::2], links[1::2], format=format, **options)


def from_numerals(links: NDArray[np.int64], format: str) -> LabelledGraph:
    """What `from_names` gives for the decimal names of these links, in a few array passes."""
    ends = links.ravel()
    numbers, codes = None, ends
    if ends.max() > 4 * len(ends):  # too sparse to index a table
        numbers, codes = np.unique(ends, return_inverse=True)
    first = np.full(codes.max() + 1, len(ends), np.int32)
    np.minimum.at(first, codes, np.arange(len(ends), dtype=np.int32))
    order = codes[np.sort(first[first < len(ends)])]
    first[order] = np.arange(len(order), dtype=np.int32)
    vertices = first[codes]
    labels = Numerals(order if numbers is None else numbers[order])
    return LabelledGraph.from_links(labels, vertices[::2], vertices[1::2], format=format)


def with_islands(graph: LabelledGraph, n: int, text: Text, line: int) -> LabelledGraph:
    """Add the vertices that the header on ``line`` counts and no link mentions."""
    missing = n - graph.n
    if missing <= 0:
        return graph
    if missing > limits.UNLISTED_ISLANDS:
        limit = limits.UNLISTED_ISLANDS
        raise text.error(line, f"{missing} vertices without a line pass the limit of {limit:,}")
    known = set(graph.labels)
    start = 0 if "0" in known else 1
    islands = [name for name in map(str, range(start, start + n)) if name not in known]
    if len(islands) != missing:  # the names are no numbering, so those of the islands are lost
        fresh = (f"island-{k}" for k in count(1))
        islands = list(islice((name for name in fresh if name not in known), missing))
    text.warn(line, f"{missing} of the {n} vertices have no line and are read as islands")
    return replace(graph, labels=[*graph.labels, *islands])


# Several names in one cell: ``2, 3``, ``2;3``, ``['a', 'b']``, ``{2 3}`` or R's ``c(2, 3)``.

_BRACKETS = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|(?:integer|character)\(0\)()|set\(\)()", re.S)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_RUN = re.compile(r"(\d{1,9}):(\d{1,9})")


def names_in(cell: str, vertices: Set[str]) -> list[str]:
    """The names that a cell lists. ``vertices`` are known names, which are never cut."""
    if cell in vertices:
        return [cell]
    if inner := _BRACKETS.fullmatch(cell):
        cell = _NUMPY_SCALAR.sub(r"\1", inner[inner.lastindex or 0])
        if not _QUOTED.sub("", cell).strip(", \n"):
            return [single or double for single, double in _QUOTED.findall(cell)]
    run = _RUN.fullmatch(cell)  # R writes c(2, 3, 4) as 2:4
    if run and {run[1], run[2]} <= vertices and 0 < int(run[2]) - int(run[1]) < len(vertices):
        return [str(number) for number in range(int(run[1]), int(run[2]) + 1)]
    if mark := next((mark for mark in ";|," if mark in cell), None):
        return _rejoined(cell.split(mark), mark, vertices)
    for parts in (re.findall(r"[^\r\n]+", cell), split(cell), cell.split("/")):
        if len(parts) > 1 and all(part in vertices or is_whole(part) for part in parts):
            return parts
    return [name] if (name := cell.strip(SPACE)) else []


def is_list(cell: str, vertices: Set[str], announced: bool) -> bool:
    """Whether a cell is a list rather than a name. A header such as 'neighbors' announces lists."""
    if not cell or cell in vertices or (names := names_in(cell, vertices)) == [cell]:
        return False
    known = sum(name in vertices for name in names)
    if (announced and (known or not names)) or 2 * known > len(names):
        return True
    numbers = len(names) > 1 and all(map(is_whole, names)) and "/" not in cell
    return numbers and not is_number(cell) and all(map(is_whole, vertices))


def name_parts(cell: str) -> list[str]:
    """What the names would be if a cell were a list in some unknown form, such as ``2-3``."""
    return re.findall(r"\w+", cell)


def _rejoined(parts: list[str], mark: str, vertices: Set[str]) -> list[str]:
    """A known name may hold the separator once, as ``Korea, South`` does."""
    names: list[str] = []
    for part in parts:
        if names and (whole := f"{names[-1]}{mark}{part}").strip(SPACE) in vertices:
            names[-1] = whole
        elif part.strip(SPACE):
            names.append(part)
    return [name.strip(SPACE) for name in names]
