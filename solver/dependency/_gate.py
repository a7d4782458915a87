"""The gate through which a graph reaches a bound.

`solve` may guess which graph an input holds, as its answer is true of the graph that it reports.
A bound is a promise about the user's data, and a wrong guess would make it false.
"""

import os
import shlex
from collections.abc import Mapping
from operator import length_hint
from typing import Any

from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.read import as_labelled

_GROUPS = "If each row is a variable, build the model from its ids, as in dependency.groups({})"


def as_declared(given: Any) -> LabelledGraph:
    """The graph, if the input says that it is one. A refusal shows each line that could mend it."""
    graph = as_labelled(given)
    if graph.guessed == "table":
        raise InputError(_about_table(graph.used_columns))
    if graph.guessed == "matrix":
        raise InputError(_about_matrix(given))
    if isinstance(given, Mapping) and _holds_columns(given, graph):
        raise InputError(
            "a bound does not guess whether a dict holds columns or neighbours. "
            f"{_GROUPS.format('table[name]')}. If each key is a vertex, pass networkx.Graph(table)"
        )
    return graph


def _holds_columns(table: Mapping[Any, Any], graph: LabelledGraph) -> bool:
    """Unlike lists of neighbours, columns of ids have one length, repeat, and name no key."""
    if not graph.repeats or len(set(map(length_hint, table.values()))) > 1:
        return False
    return bool((graph.heads >= len(table)).all())  # the keys are the first vertices


def _about_table(columns: tuple[str | int, ...]) -> str:
    ends = ",".join(map(str, columns))
    mend = f"read_graph(table, columns={ends!r}), or give the command --columns {shlex.quote(ends)}"
    if not columns:
        mend = "series.rename_axis(['source', 'target'])"
    ids = f"table[{columns[-1]!r}]" if columns and isinstance(columns[-1], str) else "ids"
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
