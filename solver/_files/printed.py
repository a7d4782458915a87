"""Tables for a terminal, Markdown, LaTeX and HTML, in which a user's label stays text."""

import html
import re
import string
import textwrap
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from .._errors import legible, printable

# The Greek letters that LaTeX has in formulas. The others look like Latin ones.
_GREEK = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ϵ": "epsilon"},
    **{"ζ": "zeta", "η": "eta", "θ": "theta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu"},
    **{"ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma", "ς": "varsigma", "τ": "tau"},
    **{"υ": "upsilon", "φ": "phi", "ϕ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma"},
    **{"Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma"},
    **{"Υ": "Upsilon", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega"},
}
_SIGNS = {"≥": "geq", "≤": "leq", "≠": "neq", "≈": "approx", "∞": "infty", "→": "to", "√": "surd"}
# pdflatex has these only in the font encoding T1, which is not its default but needs no package.
_T1 = "«»‹›‚„ÐðÞþĄąĐđĘęĮįŊŋŲų"
# What pdflatex cannot set without a package: all but most of Latin-1 and Latin Extended-A.
_FOREIGN = re.compile("(?:[^ -žȘ-ț–—‘’“”…€‹›‚„]|[ĦħĸĿŀŉŦŧ])+")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    **{c: f"$\\{name}$" for c, name in (_GREEK | _SIGNS).items()},
    **{c: rf"{{\fontencoding{{T1}}\selectfont {c}}}" for c in _T1},
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # the row before would take them as its option
}
_LATEX_TABLE = str.maketrans(_LATEX)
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
    """It compiles with no package. pdflatex shows the code points of letters that it lacks."""
    escaped = unicodedata.normalize("NFC", printable(text)).translate(_LATEX_TABLE)
    return _FOREIGN.sub(_for_each_engine, re.sub("-(?=-)", "-{}", escaped))


def _for_each_engine(letters: re.Match[str]) -> str:
    points = " ".join(f"U+{ord(c):04X}" for c in letters[0])
    return rf"\ifdefined\Umathchar{{}}{letters[0]}\else({points})\fi{{}}"


class Table(NamedTuple):
    """Columns hold numbers of our own, apart from those whose names are in ``words``.

    Those and the header may hold a user's text, and are escaped.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Collection[str]

    def terminal(self, encoding: str | None = None) -> str:
        """Aligned text, for standard output unless another ``encoding`` is given."""
        lines = [[legible(x, encoding) for x in line] for line in self._escaped(printable)]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

        def padded(name: str, cell: str, width: int) -> str:
            room = " " * (width - _width(cell))
            return cell + room if name in self.words else room + cell

        return "\n".join("  ".join(map(padded, self.header, x, widths)).rstrip() for x in lines)

    def markdown(self) -> str:
        head, *body = self._escaped(markdown)
        rule = ["---" if name in self.words else "--:" for name in self.header]
        return "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *body])

    def latex(self, typeset: Callable[[str], str] = latex) -> str:
        """A table with no user's text may ``typeset`` its cells as formulas."""
        columns = "".join("l" if name in self.words else "r" for name in self.header)
        head, *body = (" & ".join(map(typeset, x)) + r" \\" for x in [self.header, *self.rows])
        rule = r"\hline"
        lines = [rf"\begin{{tabular}}{{{columns}}}", rule, head, rule, *body, rule]
        return "\n".join([*lines, r"\end{tabular}"])

    def html(self) -> str:
        # Notebooks look for formulas between dollar signs, but not inside <code>.
        head, *rows = self._escaped(lambda text: f"<code>{html.escape(printable(text))}</code>")
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        return f"<table><tr><th>{'</th><th>'.join(head)}</th></tr>{body}</table>"

    def _escaped(self, safe: Callable[[str], str]) -> list[list[str]]:
        """The header and the rows."""
        rows = (
            [safe(x) if name in self.words else x for name, x in zip(self.header, row, strict=True)]
            for row in self.rows
        )
        return [[x if x.replace(" ", "").isalpha() else safe(x) for x in self.header], *rows]


class Facts(NamedTuple):
    """A name and a text on each line."""

    rows: Sequence[tuple[str, str]]

    def terminal(self, indent: int, width: int | None = None) -> str:
        """The texts start after ``indent`` columns, and are wrapped if there is a ``width``."""
        lines = (f"{legible(name):<{indent}}{legible(printable(text))}" for name, text in self.rows)
        if width is not None:
            lines = (textwrap.fill(x, width, subsequent_indent=" " * indent) for x in lines)
        return "\n".join(lines)

    def html(self) -> str:
        rows = (f"<tr><th>{x}</th><td>{html.escape(printable(y))}</td></tr>" for x, y in self.rows)
        return f"<table>{''.join(rows)}</table>"


def _width(text: str) -> int:
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)
