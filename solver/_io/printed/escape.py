"""A user's text, made to stay text wherever it is shown."""

import re
import string

from forest_complexity._data.errors import printable

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "−": "$-$",
    "φ": r"$\phi$",
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # the row before would take them as its option
}
_MARKDOWN = {c: f"\\{c}" for c in string.punctuation} | {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def spreadsheet(text: str) -> str:
    """An apostrophe goes before whatever could start a formula.

    That includes the place after a semicolon, where some locales start a new cell.
    """
    return re.sub(r'(^|;)(?=[\s"]*[-=+@＝＋－＠])', r"\1'", printable(text))


def markdown(text: str) -> str:
    if re.fullmatch(r"[a-zA-Z0-9 -]*", text):
        return text
    if re.fullmatch(r"[\w.:=,/+-]+", text):
        return f"`{text}`"  # easier to read than escapes, and it makes no link or emoji
    return printable(text).translate(str.maketrans(_MARKDOWN))


def latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(str.maketrans(_LATEX)))
