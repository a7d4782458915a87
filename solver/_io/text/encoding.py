"""From bytes in any common encoding to UTF-8 with Unix line ends."""

import codecs
import re

from forest_complexity._data.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_DECLARED = re.compile(rb"""<\?xml[^>]{0,100}encoding\s*=\s*["']([\w-]{1,30})""")
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe1-\xef][\x80-\xbf]{2}")

# Windows-1252 is Latin-1 with letters for most of its control codes. No two bytes merge.
_WINDOWS = {code: bytes([code]).decode("cp1252", "ignore") or code for code in range(128, 160)}


def as_utf8(data: bytes, name: str) -> bytes:
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{name}: this is a zip archive or a workbook; unpack it or save as CSV")
    if not data.isascii() or b"\0" in data:
        # Files that were joined end to end have marks in the middle too.
        data = _decode(data, name).replace("\ufeff", "").encode(errors="replace")
    if b"\0" in data:
        raise _binary(name)
    if b"\r" in data:
        # Python's csv module ends rows with \r\r\n when it writes to a text file on Windows.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a")  # the end-of-file mark of DOS


def _decode(data: bytes, name: str) -> str:
    certain = _wide_or_marked(data)
    if not certain and b"\0" in data:
        raise _binary(name)
    try:
        return data.decode(certain or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if certain:
        raise InputError(f"{name}, line {line}: the {certain.upper()} text is damaged or cut short")
    if declared := _DECLARED.match(data):
        try:
            return data.decode(declared[1].decode())
        except (LookupError, ValueError):
            pass  # an editor saved it in another encoding and left the declaration
    if _UTF8_LETTER.search(data):
        # Any one encoding would spell one name in two ways, and so split its vertex.
        raise InputError(f"{name}, line {line}: the encoding is mixed or unknown; save as UTF-8")
    return data.decode("latin-1").translate(_WINDOWS)


def _wide_or_marked(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its separators and digits.
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + min(len(data), 4096) // 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _binary(name: str) -> InputError:
    return InputError(f"{name}: this is binary data, not text in a known format")
