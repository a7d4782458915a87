"""Which columns hold the ends of an edge: those that the user names, or the header, or a guess."""

from collections.abc import Hashable
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph

from . import advice, headings
from .choices import Choices
from .table import Table


class Basis(Enum):
    """Why these are the ends, from the surest reason down."""

    SAID = auto()  # by --columns
    NAMED = auto()  # source and target, u and v
    PAIRED = auto()  # plot1 and plot2, start and end, which may as well be two attributes
    GUESSED = auto()


class Ends(NamedTuple):
    """Columns from 0. With more than two, the first is a vertex and the others its neighbours."""

    columns: tuple[int, ...]
    basis: Basis


def said_columns(table: Table, wanted: tuple[Hashable, ...]) -> tuple[int, ...]:
    """Numbers are positions from 1. They are names only if one of them can be no position."""
    words = [str(word).strip() for word in wanted]
    places = {str(index + 1): index for index in range(table.width)}
    if not all(word in places for word in words) and all(word in table.names for word in words):
        places = {}
    columns = tuple(places[word] if word in places else _named(table, word) for word in words)
    if len(set(columns)) < len(columns):
        raise table.error(f"--columns names one column twice in {show(','.join(words))}")
    if set(words) <= set(table.names) and [table.name(i) for i in columns] != words:
        table.warn(f"--columns {','.join(words)} is read as positions from 1, and not as names")
    return columns


def named_ends(names: list[str]) -> Ends | None:
    if pair := headings.firm_ends(names):
        return Ends(pair, Basis.NAMED)
    if pair := headings.possible_ends(names):
        return Ends(pair, Basis.PAIRED if headings.stand_apart(names, pair) else Basis.GUESSED)
    return None


def choose_ends(table: Table, choices: Choices, first: int = 0) -> Ends:
    """Without a header, the guess is column ``first`` and the next."""
    if choices.columns:
        return Ends(said_columns(table, choices.columns), Basis.SAID)
    if not table.names:
        return Ends((first, first + 1), Basis.GUESSED)
    numeric = [table.column(i).is_numeric for i in range(len(table.names))]
    pair = headings.other_ends(table.names, numeric)
    if ends := named_ends(table.names):
        places = ends.basis is Basis.GUESSED and table.column(ends.columns[0]).has_fractions
        if not (places and pair):  # x1 and x2 may be coordinates
            return ends
    if pair:
        return Ends(pair, Basis.GUESSED)
    cause = "which of the columns hold the ends of an edge?"
    if choices.format != "edgelist":
        raise table.error(f"{cause} {advice.question(table)}")
    table.warn(f"{cause} The first two are read. {advice.question(table)}")
    return Ends((0, 1), Basis.SAID)


def as_edge_list(graph: LabelledGraph, declared: bool) -> LabelledGraph:
    """The graph, with a record of whether its ends were ``declared`` or only guessed."""
    return replace(graph, guessed=None if declared else "table", incidental_order=True)


def is_declared(table: Table, ends: Ends, choices: Choices) -> bool:
    """Whether the user or the header said that these columns are the ends of edges."""
    if choices.columns or ends.basis is Basis.NAMED:
        return True
    if choices.format == "edgelist" and table.width == 2:
        return True
    names = [table.name(i) for i in ends.columns]
    return ends.basis is Basis.PAIRED and all(map(headings.names_vertex, names))


def _named(table: Table, word: str) -> int:
    found = [i for i, name in enumerate(table.names) if name.strip() == word]
    found = found or [i for i, name in enumerate(table.names) if name.lower() == word.lower()]
    if len(found) == 1:
        return found[0]
    cause = f"{len(found)} columns are named" if found else "there is no column"
    hint = ", as positions count from 1" * (word == "0")
    raise table.error(f"{cause} {show(word)}{hint}. {advice.listing(table)}")
