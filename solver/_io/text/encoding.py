"""From bytes in any common encoding to UTF-8 with Unix line ends."""

import re

from forest_complexity._data.errors import InputError

# With every code page to choose from, a few accents are too little to tell them apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding\s*=\s*["']([\w-]{1,30})""")
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe1-\xef][\x80-\xbf]{2}")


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
    from charset_normalizer import from_bytes

    declared = [match[1].decode()] if (match := _XML_ENCODING.match(data)) else []
    best = from_bytes(data, cp_isolation=[*declared, *_ENCODINGS], threshold=1.0).best()
    if best is None:
        raise _binary(name)
    if best.encoding in ("cp1252", "latin_1") and b"\0" not in data and _UTF8_LETTER.search(data):
        # Any one encoding would spell one name in two ways, and so split its vertex.
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise InputError(f"{name}, line {line}: the encoding is mixed or unknown; save as UTF-8")
    return str(best)


def _binary(name: str) -> InputError:
    return InputError(f"{name}: this is binary data, not text in a known format")
