"""From bytes in any common encoding to UTF-8 with Unix line ends."""

import math
import re

from forest_complexity._data.errors import InputError

# Text in these holds zero bytes.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# A few accents are too little for statistics to choose, so the first of these that fits is taken.
_NARROW = ["utf_8", "cp1252", "latin_1"]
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
    from charset_normalizer.utils import iana_name

    declared = [iana_name(x[1].decode(), strict=False)] if (x := _XML_ENCODING.match(data)) else []
    allowed = _WIDE if b"\0" in data else [_NARROW[0], *declared, *_NARROW[1:]]
    matches = from_bytes(data, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    fits = {encoding: match for match in matches for encoding in match.could_be_from_charset}
    # Any bytes make some UTF-16, so a stray zero in other text must not pass for it.
    stray = allowed is _WIDE and 20 * data.count(0) < len(data) and not any(x.bom for x in matches)
    if stray or not fits:
        raise _binary(name)
    if allowed is _WIDE:  # The wrong byte order turns spaces, digits and line ends into letters.
        return max(map(str, matches), key=lambda text: len(text.encode("ascii", "ignore")))
    encoding = min(fits, key=allowed.index)
    if encoding in _NARROW[1:] and _UTF8_LETTER.search(data):
        # Any one encoding would spell one name in two ways, and so split its vertex.
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise InputError(f"{name}, line {line}: the encoding is mixed or unknown; save as UTF-8")
    return str(fits[encoding])


def _binary(name: str) -> InputError:
    return InputError(f"{name}: this is binary data, or text that is damaged or cut short")
