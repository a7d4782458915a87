"""Text that `print` can write, whatever the encoding of standard output.

Windows gives redirected output a code page that has no λ. A library must not change the user's
streams, so we spell out what they lack. With UTF-8, as in a terminal or notebook, nothing changes.
"""

import sys
import unicodedata

_SIGNS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "∞": "inf", "→": "->", "∈": "in", "√": "sqrt"},
    **{"−": "-", "–": "-", "·": "*", "×": "x", "±": "+-", "‖": "||", "Σ": "sum"},
    **{"λ": "lambda", "Λ": "Lambda", "ö": "oe", "…": "..."},  # Unicode's name is "lamda"
}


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
