"""A text file as numbered lines, with errors that name the file and the line."""

import io
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from forest_complexity._data.errors import InputError, show

from . import limits
from .encoding import as_utf8

# A line's number and its fields.
Row = tuple[int, list[str]]

# Only ASCII white space parts or pads a field. The bare `str.split` and `str.strip` also take
# U+0085 and U+00A0, whose bytes are letters, or halves of letters, in many legacy encodings.
SPACE = "".join(filter(str.isspace, map(chr, range(128))))
_UNSPACED = re.compile(f"[^{SPACE}]+")
_WORD = re.compile(r'"((?:[^"\\]|\\.|"")*+)"(?!\S)|(\([^()]*\)(?!\S)|\S+)', re.ASCII)


@dataclass(frozen=True)
class Text:
    """``data`` is valid UTF-8 with Unix line ends."""

    name: str
    data: bytes

    @classmethod
    def decode(cls, name: str, data: bytes, encoding: str | None = None) -> "Text":
        text = cls(name, as_utf8(data, name, encoding))
        if not text.data or text.data.isspace():
            raise text.error(None, "the file is empty")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line, blank ones too, without its end."""
        file = io.BytesIO(self.data)
        number = 0
        while line := file.readline(limits.LINE_BYTES + 1):
            number += 1
            if len(line) > limits.LINE_BYTES:
                raise self.error(
                    number, f"the line passes the limit of {limits.LINE_BYTES:,} bytes"
                )
            yield number, line.decode().rstrip("\n")

    def rows(self, comments: str = "") -> Iterator[Row]:
        """The words of each line that is not blank and starts with none of ``comments``."""
        for number, line in self.lines():
            fields = words(line)
            if fields and line.lstrip(SPACE)[0] not in comments:
                yield number, fields

    def offset(self, line: int) -> int:
        """Where a line starts in ``data``."""
        file = io.BytesIO(self.data)
        for _ in range(line - 1):
            file.readline()
        return file.tell()

    def last_line(self) -> int:
        return self.data.count(b"\n") + (not self.data.endswith(b"\n"))

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")

    def warn(self, line: int, notice: str) -> None:
        logging.getLogger("forest_complexity").warning("%s, line %d: %s", self.name, line, notice)

    def whole(self, line: int, word: str, what: str) -> int:
        if is_whole(word):
            return int(word)
        # R writes 100000 as 1e+05, and MATLAB writes every number so.
        if re.fullmatch(r"\d{1,20}(\.\d*)?([eE]\+?\d\d?)?", word) and float(word).is_integer():
            return int(float(word))
        raise self.error(line, f"{what} must be a whole number, not {show(word)}")

    def vertex_count(self, line: int, word: str) -> int:
        return self._count(line, word, "vertices", limits.VERTICES)

    def edge_count(self, line: int, word: str) -> int:
        return self._count(line, word, "edges", limits.EDGES)

    def vertex(self, line: int, word: str, n: int, base: int = 1) -> int:
        """The index, from 0, of a vertex that the file numbers from ``base``."""
        number = self.whole(line, word, "a vertex")
        if not base <= number < base + n:
            raise self.error(line, f"vertex {number} lies outside {base} to {base + n - 1}")
        return number - base

    def miscount(self, line: int, promised: int, found: int, what: str) -> InputError:
        return self.error(line, f"the header promises {promised} {what}, but {found} follow")

    def _count(self, line: int, word: str, what: str, limit: int) -> int:
        count = self.whole(line, word, f"the number of {what}")
        if count > limit:
            raise self.error(line, f"{count} {what} pass the limit of {limit:,}")
        return count


def split(line: str) -> list[str]:
    """At ASCII white space."""
    return line.split() if line.isascii() else _UNSPACED.findall(line)


def words(line: str) -> list[str]:
    """Split at white space, but not inside double quotes or a tuple such as ``(0, 1)``."""
    if '"' not in line and "(" not in line:
        return split(line)
    return [bare or re.sub(r'["\\]"', '"', quoted) for quoted, bare in _WORD.findall(line)]


def is_whole(word: str) -> bool:
    return word.isdigit() and word.isascii() and len(word) <= 100


def to_float(word: str) -> float:
    """As `float`, but only 0 becomes 0: 1e-400 is still an edge, or a weight."""
    number = float(word)
    underflows = number == 0 and re.match("[^eE]*[1-9]", word)
    return math.copysign(math.ulp(0), number) if underflows else number


def is_number(word: str) -> bool:
    """With a decimal point or a decimal comma."""
    try:
        float(word.replace(",", ".").replace("−", "-"))
    except ValueError:
        return False
    return "_" not in word and not word.isalpha()  # Nan and Inf are names as well
