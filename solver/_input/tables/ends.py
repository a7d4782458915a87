"""Which columns hold the ends of an edge, and what speaks against that choice.

The user names the ends, or the header does, or they are guessed. A guess stands in silence only if
there is no *doubt*. A doubt that the content settles is a refusal. Any other is a warning, since a
table of users, items and ratings looks just like one of vertices with two neighbours each.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from ..._errors import show
from ..._model.graph import LabelledGraph
from ..names import name_parts
from ..numerals import among
from ..text import is_whole
from . import advice, headings
from .table import Choices, Column, Pair, Table, describes

_ROWS_TO_SETTLE = 6  # fewer rows fit any pattern by chance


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
    columns = tuple(places[word] if word in places else column_named(table, word) for word in words)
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


def column_named(table: Table, word: str) -> int:
    found = [i for i, name in enumerate(table.names) if name.strip() == word]
    found = found or [i for i, name in enumerate(table.names) if name.lower() == word.lower()]
    if len(found) == 1:
        return found[0]
    cause = f"{len(found)} columns are named" if found else "there is no column"
    hint = ", as positions count from 1" * (word == "0")
    raise table.error(f"{cause} {show(word)}{hint}. {advice.listing(table)}")


class _Doubt(NamedTuple):
    """``proposed`` are the columns to advise, if the cause itself shows them."""

    cause: str
    settled: bool = False
    proposed: Sequence[Column] = ()


def check_before_reading(table: Table, ends: Ends, choices: Choices) -> bool:
    """Look for rows with more neighbours than one. Returns whether the user has been warned."""
    pair = table.pair(ends.columns)
    guessed = ends.basis in (Basis.PAIRED, Basis.GUESSED)
    if ends.basis is Basis.GUESSED and (shapes := [end for end in pair if end.is_geometry]):
        raise table.error(f"{shapes[0]} holds shapes, not vertices. {advice.FOR_GEOMETRY}")
    if lists := advice.list_column(table.columns if guessed else pair):
        notice = advice.about_lists(table, lists)
        if 3 * len(lists.cells) >= len(lists.column.values) and choices.format != "edgelist":
            raise table.error(notice)
        table.warn(notice)
        return True
    series = headings.neighbour_series(table.names)
    if ends.basis is Basis.SAID or not series:
        return False
    group = advice.likely_neighbours(table)
    if sum(table.column(i).may_name_vertices for i in series) > 1:
        cause = f"the header names {len(series)} columns of neighbours"
        _voice(table, pair, choices, _Doubt(cause, bool(group), group))
        return True
    return False


def check_after_reading(
    table: Table, ends: Ends, choices: Choices, graph: LabelledGraph, meet: Callable[[], bool]
) -> None:
    """Account for every column. ``meet`` says if a vertex is at both ends in the whole table."""
    if ends.basis is Basis.SAID:
        return
    pair = table.pair(ends.columns)
    unused = [c for c in table.columns if c.may_name_vertices]
    unused = [c for c in unused if all(c.cells != end.cells for end in pair)]
    doubts = [
        *_false_ends(table, pair, ends.basis, unused, graph, meet),
        *_other_ends(table, pair, ends.basis, unused),
        *_more_ends(table, pair, ends.basis, unused, graph),
    ]
    if doubts:
        _voice(table, pair, choices, max(doubts, key=lambda doubt: doubt.settled))


def _voice(table: Table, pair: Pair, choices: Choices, doubt: _Doubt) -> None:
    proposed = doubt.proposed or advice.likely_columns(table)
    question = advice.question(table, () if set(proposed) == set(pair) else proposed)
    if doubt.settled and choices.format != "edgelist":
        raise table.error(f"{doubt.cause}. {question}")
    table.warn(f"{pair[0]} and {pair[1]} are read as the ends, but {doubt.cause}. {question}")


def _false_ends(
    table: Table,
    pair: Pair,
    basis: Basis,
    unused: list[Column],
    graph: LabelledGraph,
    meet: Callable[[], bool],
) -> Iterator[_Doubt]:
    """An end that is a measurement, a row number or a constant, or has nothing of the other."""
    tail, head = pair
    # A path has a row number as an end, and a star a constant. So it takes an alternative.
    pool = unused if basis is Basis.PAIRED else [*unused, *pair]
    alternative = basis is not Basis.NAMED and any(
        a in unused and a.is_numeric == b.is_numeric and not b.has_fractions
        for a, b in combinations(pool, 2)
    )
    better = advice.likely_pair(table) if alternative else None
    settled = (
        better is not None
        and better[0].overlap(better[1]) > max(2 * tail.overlap(head), 0.5)
        and len(table.rows) >= _ROWS_TO_SETTLE
        and not (describes(better, pair) or describes(better[::-1], pair))
    )
    is_path = tail.counts_rows and head.counts_rows and tail.overlap(head) and not better
    for end, other in (pair, pair[::-1]):
        numbers_names = basis is Basis.GUESSED and other.is_unique and not other.is_numeric
        if end.has_fractions and (alternative or not (other.has_fractions and meet())):
            weight_first = end is tail and alternative and not other.has_fractions
            yield _Doubt(f"{end} holds fractions", settled or weight_first)
        elif graph.m > graph.n:
            continue  # A constant or a count that held in all the rows would make fewer edges.
        elif end.is_constant and alternative:
            yield _Doubt(f"{end} is {show(end.cells[0])} in every row", settled)
        elif end.counts_rows and ((alternative and not is_path) or numbers_names):
            yield _Doubt(f"{end} counts the rows", settled)
    if alternative and not tail.overlap(head) and not meet():
        yield _Doubt(f"{tail} and {head} share no name", settled)
    joined = [x for x in head.values if len(tail.values.intersection(name_parts(x))) > 1]
    if not (tail.overlap(head) or head.is_numeric) and 2 * len(joined) > len(head.values):
        cause = f"{show(min(joined))} may be several vertices; if so, part them with semicolons"
        yield _Doubt(cause)
    wide = basis is Basis.GUESSED and table.width > 3 and len(table.rows) > 2
    if wide and tail.values | head.values <= {"0", "1"}:
        yield _Doubt("the ends are all 0 or 1, as in a matrix that is not square", True)


def _other_ends(table: Table, pair: Pair, basis: Basis, unused: list[Column]) -> Iterator[_Doubt]:
    """Two other columns with as good a claim, by their names or by sharing values."""
    for indices in headings.rival_ends(table.names, (pair[0].index, pair[1].index)):
        if not describes(rival := table.pair(indices), pair):
            yield _Doubt(f"{rival[0]} and {rival[1]} are named as ends too")
    if basis is Basis.NAMED:
        return
    for a, b in combinations([column for column in unused if not column.counts_rows], 2):
        shared = a.overlap(b) and a.cells != b.cells
        if shared and not (describes((a, b), pair) or describes((b, a), pair)):
            yield _Doubt(f"{a} and {b} share names, as ends do")
    for column in unused if basis is Basis.GUESSED else ():
        if headings.has_role(column.name) and not column.is_constant:
            yield _Doubt(f"{column} is named as an end")


def _more_ends(
    table: Table, pair: Pair, basis: Basis, unused: list[Column], graph: LabelledGraph
) -> Iterator[_Doubt]:
    """An unused column that holds the names of vertices, or may."""
    if basis is not Basis.NAMED and (group := advice.likely_neighbours(table)):
        settled = len(group) > 3 and len(table.rows) > 3
        yield _Doubt(f"{len(group)} columns hold the names of vertices", settled, group)
    vertices = among(graph.labels, set().union(*(column.values for column in unused)))
    for column in unused:
        # Small numbers are vertices by chance, so only a guess has to answer for them.
        if column.is_numeric and (basis is not Basis.GUESSED or column.is_constant):
            continue
        if column.counts_rows and table.names and headings.numbers_rows(column.name):
            continue
        known, bare_words = len(column.values & vertices), not (table.names or column.is_numeric)
        numbering = range(2 * (graph.n + len(column.values) - known))
        small = all(is_whole(cell) and int(cell) in numbering for cell in column.values)
        if known and (bare_words or small or 2 * known >= len(column.values)):
            yield _Doubt(f"{column} holds names of vertices too", bare_words)
        elif bare_words and _is_written_like(column, pair):
            one_long_row = len(table.rows) == 1 and len(unused) > 1
            yield _Doubt(f"{column} may hold more vertices", one_long_row)


def _is_written_like(column: Column, pair: Pair) -> bool:
    """Whether a column has the shapes of the ends' names, and varies too much to be a category."""
    shapes = {headings.shape(cell) for end in pair for cell in end.values}
    alike = all(headings.shape(cell) in shapes for cell in column.values)
    return alike and 2 * len(column.values) > len(column.filled)
