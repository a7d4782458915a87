"""The two errors that the package raises, and text that is safe to print in them or elsewhere.

Windows gives redirected output a code page that has no λ. A library must not change the user's
streams, so `legible` spells out what they lack. With UTF-8, as in a terminal, it changes nothing.
"""

import reprlib
import sys
import unicodedata
from numbers import Integral

_SIGNS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "∞": "inf", "→": "->", "∈": "in", "√": "sqrt"},
    **{"−": "-", "–": "-", "·": "*", "×": "x", "±": "+-", "‖": "||", "Σ": "sum"},
    **{"λ": "lambda", "Λ": "Lambda", "ö": "oe", "…": "..."},  # Unicode's name is "lamda"
}
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


class _Error(ValueError):
    def __str__(self) -> str:
        return legible(super().__str__())


class InputError(_Error):
    """A graph, file or argument cannot be used. The message names the cause and the place."""


class InvalidCertificate(_Error):
    """A certificate does not hold for the graph. The message names the rule that it breaks."""


def stdout_encoding() -> str:
    return getattr(sys.stdout, "encoding", None) or "utf-8"


def legible(text: str, encoding: str | None = None) -> str:
    """The text, with words for the characters that standard output, or this encoding, lacks."""
    if text.isascii():
        return text
    encoding = encoding or stdout_encoding()
    return "".join(c if c.encode(encoding, "ignore") else _spelled(c) for c in text)


def _spelled(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    match unicodedata.name(character, "").split():
        case ["GREEK", size, "LETTER", name]:
            return name.lower() if size == "SMALL" else name.title()
        case ["SUPERSCRIPT", _] | ["MODIFIER", "LETTER", "CAPITAL", _]:
            return "^" + ascii(unicodedata.normalize("NFKC", character))[1:-1]
    return ascii(character)[1:-1]


def show(value: object) -> str:
    """Quote a user's value for a message: short, on one line, with control characters escaped."""
    if isinstance(value, Integral) and not isinstance(value, int):
        value = int(value)  # NumPy's integers print with their type
    try:
        return " ".join(_BRIEF.repr(value).splitlines())
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def printable(text: str) -> str:
    """Spell out line breaks, terminal escapes, direction marks and undecodable bytes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
