"""What the user said about a table, and its first rows as columns of text.

`Choices` wins over every guess. `Table` is all that is judged in choosing the columns, whether they
come from a file or from a frame.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Self

from ..._errors import InputError, show
from ..._model.graph import LabelledGraph
from ..names import NO_VALUE, as_whole
from ..text import is_number, is_whole, warn
from .headings import WEIGHT, name_words

Columns = str | Iterable[Hashable] | None
SAMPLE_ROWS = 1000
# Numbers that programs write for "no neighbour".
PADDING = {"0", "-1", "-9", "-99", "-999", "-9999"}
_FLAGS = {"-1", "0", "1", "true", "false"}
# Shapes as text, and as bytes.
_GEOMETRY = re.compile(r"(MULTI)?(POINT|LINESTRING|POLYGON)\b[ ZM]*\(|b['\"]\\x01\\x0[1-6]\\x00")
_FRACTION = re.compile(r"[.,]\d*[1-9]\d*$|[eE]-")
_MOST_COLUMNS_JUDGED = 60


@dataclass(frozen=True)
class Choices:
    """``columns`` holds names, or positions from 1. None leaves a matter to the reader."""

    format: str | None = None
    columns: tuple[Hashable, ...] | None = None
    header: bool | None = None

    @property
    def lists_neighbours(self) -> bool:
        """Whether a row is a vertex and its neighbours, and not one edge."""
        return self.format == "adjlist" or len(self.columns or ()) > 2

    @classmethod
    def checked(cls, format: str | None, columns: Columns, header: bool | None) -> Self:
        if header not in (None, True, False):
            raise InputError(f"header must be True, False or None, not {show(header)}")
        if columns is None:
            return cls(format, None, header)
        if format == "matrix":
            raise InputError("--columns names the ends of edges, which a matrix does not have")
        if isinstance(columns, str):
            columns = [name.strip() for name in columns.split(",")]
        listed = tuple(columns) if isinstance(columns, Iterable) else ()
        if len(listed) < 2 or not all(isinstance(name, str | Integral) for name in listed):
            raise InputError(
                f"columns takes two or more names or positions, as in A,B, not {show(columns)}"
            )
        return cls(format, listed, header)


@dataclass(frozen=True, eq=False)
class Column:
    """``index`` counts from 0, and ``name`` is empty without a header."""

    index: int
    name: str
    cells: list[str]

    def __str__(self) -> str:
        return f"column {show(self.name) if self.name else self.index + 1}"

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell and cell.lower() not in NO_VALUE]

    @cached_property
    def values(self) -> set[str]:
        return set(self.filled)

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.values) and all(map(is_number, self.values))

    @cached_property
    def has_fractions(self) -> bool:
        unusual = (_plain(value) for value in self.values if not value.isdigit())
        return self.is_numeric and any(map(_FRACTION.search, unusual))

    @cached_property
    def is_constant(self) -> bool:
        return len(self.cells) > 1 and len(set(self.cells)) == 1

    @cached_property
    def is_unique(self) -> bool:
        return len(set(self.cells)) == len(self.cells)

    @cached_property
    def counts_rows(self) -> bool:
        if len(self.cells) < 3 or not all(map(is_whole, self.cells)):
            return False
        return all(int(cell) == row for row, cell in enumerate(self.cells, int(self.cells[0])))

    @cached_property
    def is_geometry(self) -> bool:
        return bool(self.values) and all(map(_GEOMETRY.match, self.values))

    @cached_property
    def may_name_vertices(self) -> bool:
        """Measurements, flags and shapes do not, nor does a column that is headed as a weight."""
        if self.has_fractions or self.is_geometry or WEIGHT.intersection(name_words(self.name)):
            return False
        return not all(value.lower() in _FLAGS for value in self.values)

    @cached_property
    def may_list(self) -> bool:
        """Whether some cell has a mark that parts or encloses names."""
        return bool(re.search(r"[\s,;|/:\[{(]", "".join(self.values)))

    def overlap(self, other: "Column") -> float:
        """The share of their values that two columns have in common, from 0 to 1."""
        return len(self.values & other.values) / max(len(self.values | other.values), 1)

    def ties(self, other: "Column") -> int:
        """In how many rows the two hold the same value. As ends, they would be loops."""
        same = Counter(a for a, b in zip(self.cells, other.cells, strict=True) if a == b)
        return sum(same[value] for value in self.values.intersection(same) - PADDING)


Pair = tuple[Column, Column]


@dataclass(frozen=True)
class Table:
    """``place`` begins each message. ``names`` is empty without a header."""

    place: str
    names: list[str]
    rows: list[list[str]]
    width: int

    def column(self, index: int) -> Column:
        if index < len(self.columns):
            return self.columns[index]
        return self._column(index)

    @cached_property
    def columns(self) -> list[Column]:
        return [self._column(index) for index in range(min(self.width, _MOST_COLUMNS_JUDGED))]

    def pair(self, indices: tuple[int, ...]) -> Pair:
        return self.column(indices[0]), self.column(indices[1])

    def name(self, index: int) -> str:
        return self.names[index] if index < len(self.names) else ""

    def shown(self, graph: LabelledGraph, used: tuple[int, ...]) -> LabelledGraph:
        """The graph, with a record of the columns that it came from."""
        ignored = sorted(set(range(self.width)).difference(used))
        shown = [tuple(self.name(i) or i + 1 for i in indices) for indices in (used, ignored)]
        return replace(graph, used_columns=shown[0], ignored_columns=shown[1])

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def warn(self, notice: str) -> None:
        warn(self.place, notice)

    def _column(self, index: int) -> Column:
        cells = [as_whole(row[index]) if index < len(row) else "" for row in self.rows]
        return Column(index, self.name(index), cells)


def describes(attributes: Pair, ends: Pair) -> bool:
    """Whether each vertex has one value in ``attributes``, as it has one name or one place."""
    value_of: dict[str, str] = {}
    return all(
        value_of.setdefault(vertex, value) == value
        for end, attribute in zip(ends, attributes, strict=True)
        for vertex, value in zip(end.cells, attribute.cells, strict=True)
    )


def _plain(number: str) -> str:
    """NumPy writes 2.5 as 2.5e+00, and 25 as 2.5e+01."""
    return str(float(number)) if re.fullmatch(r"-?[\d.]+[eE][+-]\d+", number) else number
