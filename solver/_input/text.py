"""From a file, or standard input, to numbered lines of text, with errors that name the line.

`load` unpacks the bytes within the limits, `as_utf8` decodes them, and `Text` cuts them into lines.
"""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._errors import InputError, show
from .._files.atomic import FilePath
from .._files.envelope import to_float

# How much a reader accepts. Each is well above real use; docs/appendix/reading.md lists them.

VERTICES = 50_000_000
EDGES = 500_000_000
UNLISTED_ISLANDS = 1_000_000
FILE_BYTES = 2**31
LINE_BYTES = 2**25
NESTING = 100

# A compressed file may unpack to FREE_BYTES, or to RATIO times its size if that is more.
FREE_BYTES = 2**26
RATIO = 200


_CHUNK = 2**22
_PACKINGS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}
_FRAME = "give its frame to read_graph, as in read_graph(pandas.{}(path)), or save it as CSV"
_MAP = "give its frame to a builder, as in dependency.regions(geopandas.read_file(path))"
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook; unpack it or save as CSV",
    b"PAR1\x15": f"a Parquet file; {_FRAME.format('read_parquet')}",
    b"ARROW1\0": f"an Arrow or Feather file; {_FRAME.format('read_feather')}",
    b"\0\0\x27\x0a": f"a shapefile; {_MAP}",
}
ASK_FOR_ENCODING = "name its encoding, as in --encoding cp932 (encoding='cp932' in read_graph)"
# A last row with one byte a character, which UTF-16 would read as one name of other letters.
_NARROW_ROW = re.compile(rb"([^\0\n][ \t,;|][^\0\n]+\n|\n\0?[!-~]+[ \t,;|][\t-~]+)\Z")
# A line's number and its fields.
Row = tuple[int, list[str]]
# Only ASCII white space parts or pads a field. The bare `str.split` and `str.strip` also take
# U+0085 and U+00A0, whose bytes are letters, or halves of letters, in many legacy encodings.
SPACE = "".join(filter(str.isspace, map(chr, range(128))))
_UNSPACED = re.compile(f"[^{SPACE}]+")
_WORD = re.compile(r'"((?:[^"\\]|\\.|"")*+)"(?!\S)|(\([^()]*\)(?!\S)|\S+)', re.ASCII)


def name_of(path: FilePath) -> str:
    """What messages call the input, with control characters escaped."""
    name = os.fsdecode(path)
    if path == "-":
        return "standard input"
    return name if name.isprintable() and name else repr(name)


def suffix_of(path: FilePath) -> str:
    """The suffix in lower case, without the dot or that of a compression."""
    match = re.search(r"\.(\w+?)(\.(gz|gzip|bz2|xz))*$", os.fsdecode(path).lower())
    return match[1] if match else ""


def load(path: FilePath) -> bytes:
    name = name_of(path)
    try:
        data = _read(path, name)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', 0) or error}") from None
    for packing, (magic, opener) in _PACKINGS.items():
        if re.match(magic, data):
            try:
                return _unpack(data, opener, name)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                cause = f"the {packing} data is damaged or cut short ({error})"
                raise InputError(f"{name}: {cause}") from None
    return data


def require_size(size: int, packed: int, name: str) -> None:
    """Refuse ``size`` bytes that came out of ``packed`` bytes, if they pass a limit."""
    if size > FILE_BYTES:
        raise InputError(f"{name}: its size passes the limit of {FILE_BYTES:,} bytes")
    if size > max(FREE_BYTES, RATIO * packed):
        raise InputError(
            f"{name}: it unpacks to more than the limit of {RATIO} times its size, as a "
            "compression bomb does; if you trust it, give it uncompressed"
        )


def _read(path: FilePath, name: str) -> bytes:
    if path == "-":
        if sys.stdin is None:
            raise ValueError("it is closed")
        if not hasattr(sys.stdin, "buffer"):
            return sys.stdin.read().encode()
        return _drain(sys.stdin.buffer, name)
    with open(path, "rb") as file:  # noqa: PTH123 (Path would take "" for the current folder)
        size = os.fstat(file.fileno()).st_size
        require_size(size, size, name)
        return file.read(size) + _drain(file, name)  # a pipe has no size


def _unpack(data: bytes, opener: Any, name: str) -> bytes:
    packed = io.BytesIO(data)
    with opener(packed) as file:
        return _drain(file, name, packed)


def _drain(file: Any, name: str, packed: io.BytesIO | None = None) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(_CHUNK):
        content.write(chunk)
        require_size(content.tell(), (packed or content).tell(), name)
    return content.getvalue()


def as_utf8(data: bytes, name: str, encoding: str | None = None) -> bytes:
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{name}: this is {kind}")
    raw = data
    if encoding is not None or not data.isascii():
        text = _decoded(data, name) if encoding is None else _decoded_as(encoding, data, name)
        # Files that were joined end to end have byte-order marks in the middle too.
        data = text.replace("\ufeff", "").encode(errors="replace")
    if b"\0" in data or b"\x1b$" in data:  # ISO 2022 spells letters with commas and quotes
        cause = "binary data, damaged text, ISO 2022 or UTF-16 without a byte-order mark"
        raise InputError(f"{name}: this is {cause}; save it as UTF-8, or {ASK_FOR_ENCODING}")
    if b"\0" in raw and _NARROW_ROW.search(raw[-1000:]):
        raise InputError(f"{name}: its last rows are in another encoding; save it all as UTF-8")
    if b"\r" in data:
        # Python's csv module ends rows with \r\r\n when it writes to a text file on Windows.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a")  # the end-of-file mark of DOS


def _decoded(data: bytes, name: str) -> str:
    """By the byte-order mark, or else in the first of these encodings that fits. The last does."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    order = ["utf-8", EncodingDetector.find_declared_encoding(data) or "utf-8", "cp1252", "latin-1"]
    read = UnicodeDammit(data, user_encodings=order)
    if read.original_encoding in order[2:] and _may_cut_letters(data):
        raise InputError(
            f"{name}: it is not UTF-8, and its | may be half of a letter; {ASK_FOR_ENCODING}"
        )
    return read.unicode_markup or ""


def _may_cut_letters(data: bytes) -> bool:
    """In Shift JIS, GBK and Big5 the second byte of a letter may be that of the separator ``|``.

    Western text has the separator after plain letters too, and no three accents in a row.
    """
    western = re.search(rb"[ -~]\|", data) and not re.search(rb"[\x80-\xff]{3}", data)
    return not western and bool(re.search(rb"[\x80-\xff]\|", data))


def _decoded_as(encoding: str, data: bytes, name: str) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"{name}, line {line}: this is not text in {show(encoding)}") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(f"unknown encoding {show(encoding)}: give one such as cp1251") from None
    # In another encoding, the mark would become part of the first name.
    if data.startswith(codecs.BOM_UTF8) and not codecs.lookup(encoding).name.startswith("utf-8"):
        raise InputError(f"{name}: it begins with the mark of UTF-8, so it is not {show(encoding)}")
    return text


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
        while line := file.readline(LINE_BYTES + 1):
            number += 1
            if len(line) > LINE_BYTES:
                raise self.error(number, f"the line passes the limit of {LINE_BYTES:,} bytes")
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

    def place(self, line: int | None) -> str:
        return f"{self.name}, line {line}" if line else self.name

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(f"{self.place(line)}: {cause}")

    def warn(self, line: int, notice: str) -> None:
        warn(self.place(line), notice)

    def whole(self, line: int, word: str, what: str) -> int:
        if is_whole(word):
            return int(word)
        # R writes 100000 as 1e+05, and MATLAB writes every number so.
        if re.fullmatch(r"\d{1,20}(\.\d*)?([eE]\+?\d\d?)?", word) and float(word).is_integer():
            return int(float(word))
        raise self.error(line, f"{what} must be a whole number, not {show(word)}")

    def vertex_count(self, line: int, word: str) -> int:
        return self._count(line, word, "vertices", VERTICES)

    def edge_count(self, line: int, word: str) -> int:
        return self._count(line, word, "edges", EDGES)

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


def warn(place: str, notice: str) -> None:
    logging.getLogger("forest_complexity").warning("%s: %s", place, notice)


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


def as_number(word: str) -> float:
    """The value of a word that `is_number`."""
    return to_float(word.replace(",", ".").replace("−", "-"))


def is_number(word: str) -> bool:
    """With a decimal point or a decimal comma."""
    try:
        as_number(word)
    except ValueError:
        return False
    return "_" not in word and not word.isalpha()  # Nan and Inf are names as well
