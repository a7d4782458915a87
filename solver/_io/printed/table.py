"""A table of cells that are ready to read, in each language that we write."""

import html
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from forest_complexity._data.errors import printable

from . import escape


class Table(NamedTuple):
    """Columns hold numbers of our own, apart from those that ``words`` names."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Collection[str]

    def terminal(self) -> str:
        lines = [self.header, *self._escaped(printable)]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

        def padded(name: str, cell: str, width: int) -> str:
            room = " " * (width - _width(cell))
            return cell + room if name in self.words else room + cell

        return "\n".join("  ".join(map(padded, self.header, x, widths)).rstrip() for x in lines)

    def markdown(self) -> str:
        rule = ["---" if name in self.words else "--:" for name in self.header]
        lines = [self.header, rule, *self._escaped(escape.markdown)]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def latex(self) -> str:
        columns = "".join("l" if name in self.words else "r" for name in self.header)
        head, *body = (
            " & ".join(map(escape.latex, line)) + r" \\" for line in [self.header, *self.rows]
        )
        rule = r"\hline"
        lines = [rf"\begin{{tabular}}{{{columns}}}", rule, head, rule, *body, rule]
        return "\n".join([*lines, r"\end{tabular}"])

    def html(self) -> str:
        head = "".join(f"<th>{name}</th>" for name in self.header)
        # Notebooks look for formulas between dollar signs, but not inside <code>.
        rows = self._escaped(lambda text: f"<code>{html.escape(printable(text))}</code>")
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        return f"<table><tr>{head}</tr>{body}</table>"

    def _escaped(self, safe: Callable[[str], str]) -> list[list[str]]:
        return [
            [safe(x) if name in self.words else x for name, x in zip(self.header, row, strict=True)]
            for row in self.rows
        ]


def _width(text: str) -> int:
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)
