"""The one way from a table to a graph, for text files and for frames.

A table's *shape* is to list edges, to list neighbours or to be a matrix. Its *ends* are the two
columns that hold the vertices of an edge. Both are judged on the text of its first rows. The graph
is then read from the `Source` itself, so that a frame's labels keep their types, and a file of
millions of numbers is never cut into cells.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol

from ..._errors import InputError
from ..._model.graph import LabelledGraph
from ..names import false_name, near_twins
from ..numerals import Numerals
from ..text import is_whole, warn
from .ends import Ends, as_edge_list, check_after_reading, check_before_reading, is_declared
from .neighbours import from_rows, neighbour_columns
from .shapes import Grid, judge, said_by_the_user
from .table import Choices, Table

# A graph, and a way to ask whether some vertex is both a tail and a head.
Links = tuple[LabelledGraph, Callable[[], bool]]


class Source(Protocol):
    """A text file or a frame."""

    choices: Choices

    @property
    def table(self) -> Table:
        """The first rows of data, under the header that a list of edges or neighbours has."""

    def grid(self) -> Grid: ...

    def matrix(self) -> LabelledGraph: ...

    def ends(self) -> Ends: ...

    def links(self, ends: Ends) -> Links: ...

    def cells(self, columns: tuple[int, ...]) -> list[list[Any]]:
        """These columns of all the rows, of which the first holds a vertex."""

    def finished(self, graph: LabelledGraph, columns: tuple[int, ...]) -> LabelledGraph:
        """The graph from these columns, after the checks that only this kind of source needs."""

    def place_of(self, name: str) -> str:
        """Where a name first stands, to begin a message."""


def read_table(source: Source) -> LabelledGraph:
    shape = said_by_the_user(source.choices) or judge(source.grid(), source.choices)
    if shape == "matrix":
        return source.matrix()
    graph, columns = _read_edges(source) if shape == "edges" else _read_neighbours(source)
    if not isinstance(graph.labels, Numerals):
        _check_names(source, graph)
    return source.table.shown(source.finished(graph, columns), columns)


def _read_edges(source: Source) -> tuple[LabelledGraph, tuple[int, ...]]:
    table, choices, ends = source.table, source.choices, source.ends()
    warned = check_before_reading(table, ends, choices)
    graph, meet = source.links(ends)
    if not warned:
        check_after_reading(table, ends, choices, graph, meet)
    return as_edge_list(graph, is_declared(table, ends, choices)), ends.columns


def _read_neighbours(source: Source) -> tuple[LabelledGraph, tuple[int, ...]]:
    columns = neighbour_columns(source.table, source.choices) if source.table.width else ()
    return from_rows(source.table, source.cells(columns)), columns


def _check_names(source: Source, graph: LabelledGraph) -> None:
    """Look for one vertex under two names, and for a missing value that passes for a vertex."""
    labels = graph.labels
    if false := false_name(labels):
        if source.choices.format != "edgelist":
            raise InputError(f"{source.place_of(false[0])}: {false[1]}")
        warn(source.place_of(false[0]), false[1])
    elif not source.choices.lists_neighbours and _is_numbered_but_for_minus_one(labels):
        notice = "-1 is read as a vertex; if it stands for no neighbour, write the island as a loop"
        warn(source.place_of("-1"), notice)
    if twins := near_twins(labels):
        source.table.warn(twins)


def _is_numbered_but_for_minus_one(labels: Sequence[Hashable]) -> bool:
    return ("-1" in labels or -1 in labels) and sum(not is_whole(str(x)) for x in labels) == 1
