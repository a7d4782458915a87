"""Tables of cells that are ready to read, in each language that we write."""

import html
import textwrap
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ..errors import printable
from ..legible import legible
from . import escape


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
        head, *body = self._escaped(escape.markdown)
        rule = ["---" if name in self.words else "--:" for name in self.header]
        return "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *body])

    def latex(self, typeset: Callable[[str], str] = escape.latex) -> str:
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
