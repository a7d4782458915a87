"""From a file's bytes to UTF-8 with Unix line ends."""

import codecs
import re

from forest_complexity._data.errors import InputError, show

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
