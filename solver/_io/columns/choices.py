"""What the user said about a table, which wins over every guess."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Self

from forest_complexity._data.errors import InputError, show

Columns = str | Iterable[Hashable] | None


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
