"""The gate through which a model reaches a bound.

`solve` may guess which graph an input holds, as its answer is true of the graph that it reports.
A bound is a promise about the user's data, and a wrong guess would make it false.
"""

import os
import shlex
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError
from .._input.read import as_labelled
from .._model.graph import LabelledGraph

_GROUPS = (
    "If each row is a variable, build the model from its ids, as in dependency.groups({}), or run "
    "forest-complexity interval with --groups"
)
# Among fewer members, or with fewer ties to expect, unrelated ids may look like pairs by chance.
_FEWEST_MEMBERS, _MISSING_TIES = 5, 10

Ids = tuple[Sequence[Hashable], NDArray[Any]]  # a column's distinct ids, and each row's number


def as_declared(given: Any) -> LabelledGraph:
    """The graph, if the input says that it is one. A refusal shows each line that could mend it."""
    with naming_groups(getattr(given, "shape", ())):
        graph = as_labelled(given)
    if graph.guessed == "table":
        raise InputError(_about_table(graph.used_columns))
    if graph.guessed == "matrix":
        raise InputError(_about_matrix(given))
    if isinstance(given, Mapping) and _holds_columns(given, graph):
        raise InputError(
            "a bound does not guess whether a dict holds columns or neighbours. "
            f"{_GROUPS.format('ids')}. If each key is a vertex, pass networkx.Graph(table)"
        )
    return graph


@contextmanager
def naming_groups(shape: tuple[int, ...] = ()) -> Iterator[None]:
    """A reader that finds no edges in a table only asks for their ends, but it may hold data."""
    try:
        yield
    except InputError as error:
        if "columns=" in str(error) or shape != shape[:1] * 2:
            raise InputError(f"{error}. {_GROUPS.format('ids')}") from None
        raise


def _holds_columns(table: Mapping[Any, Any], graph: LabelledGraph) -> bool:
    """Unlike lists of neighbours, columns of ids have one length, repeat, and name no key."""
    if _holds_cells(table):
        return True
    if not graph.repeats or len(set(map(length_hint, table.values()))) > 1:
        return False
    return bool((graph.heads >= len(table)).all())  # the keys are the first vertices


def _holds_cells(table: Mapping[Any, Any]) -> bool:
    """Whether it is a frame's ``to_dict()``, by columns or by rows.

    Then all inner dicts have the same keys, and their values are cells, where networkx has a dict
    of attributes. If those keys are the outer ones too, the graph is complete, and so is safe.
    """
    first = next(iter(table.values()), None)
    if not isinstance(first, Mapping) or first.keys() == table.keys():
        return False
    alike = all(isinstance(x, Mapping) and x.keys() == first.keys() for x in table.values())
    return alike and not all(isinstance(cell, Mapping) for cell in first.values())


def _about_table(columns: tuple[str | int, ...]) -> str:
    names = list(map(str, columns))
    ends = ",".join(names)
    mend = f"read_graph(table, columns={ends!r}), or give the command --columns {shlex.quote(ends)}"
    if not names:
        mend = "series.rename_axis(['source', 'target'])"
    elif "," in "".join(names):
        mend = f"read_graph(table, columns={names}), or give --columns their positions"
    ids = "ids" if not names or any(map(str.isdigit, names)) else f"table[{names}]"
    return (
        f"a bound does not guess what the columns of a table mean. {_GROUPS.format(ids)}. If each "
        f"row is an edge between two variables, pass {mend}"
    )


def _about_matrix(given: Any) -> str:
    mend = "pass matrix != 0"
    if isinstance(given, str | os.PathLike | LabelledGraph):
        mend = "save matrix != 0, or in Python pass read_graph(path)"
    return (
        "a bound does not guess what a matrix means, and this one has entries other than 0 and 1. "
        f"If variables are exactly independent wherever it has 0, {mend}. For correlations use "
        "dependency.gaussian(matrix), and for a Markov chain or other influences use "
        "dependency.influences(matrix)"
    )


def refuse_one_kind(first: Ids, second: Ids) -> None:
    """Refuse two columns for `groups` that plainly list pairs of members of one sample.

    Such columns never pair an id with itself. They list every other pair, or so many that
    unrelated columns would have had ties.
    """
    number = {name: k for k, name in enumerate(first[0])}
    renumbered = [number.setdefault(name, len(number)) for name in second[0]]
    size, left, right = len(number), first[1], np.array(renumbered, np.int64)[second[1]]
    if not _FEWEST_MEMBERS <= size < len(first[0]) + len(second[0]) or (left == right).any():
        return
    left, right = np.divmod(np.unique(left.astype(np.int64) * size + right), size)
    lefts, rights = np.bincount(left, minlength=size), np.bincount(right, minlength=size)
    every_pair = any((lefts + rights == ways * (size - 1)).all() for ways in (1, 2))
    if every_pair or lefts @ rights >= _MISSING_TIES * len(left):
        raise InputError(
            "ids: two columns seem to list pairs from one sample, but groups takes an id in one "
            "column to be unrelated to the same id in another, which would lose edges. Pass "
            "dependency.shared_sources(zip(i, j)). If the columns do name two kinds of thing, "
            "give them different ids, as in groups(i, [f'b{x}' for x in j])"
        )
