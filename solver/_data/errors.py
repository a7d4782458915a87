"""The two errors that the package raises, and how a value is quoted in them."""

import reprlib
from numbers import Integral

from .legible import legible


class _Error(ValueError):
    def __str__(self) -> str:
        return legible(super().__str__())


class InputError(_Error):
    """A graph, file or argument cannot be used. The message names the cause and the place."""


class InvalidCertificate(_Error):
    """A certificate does not hold for the graph. The message names the rule that it breaks."""


_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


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
