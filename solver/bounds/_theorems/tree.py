"""The paper's bound for a graph that is itself a tree or a forest."""

from typing import Any

import numpy as np

from ..._errors import InputError
from ..._model.graph import LabelledGraph, Partition
from .. import _says as says
from .._call import Call, Settings, Theorem
from .._tail import TailBound
from .._witnesses.variables import forest_of

STATEMENT = says.Statement(
    "tree",
    f"Theorems 3.2 and 3.3 of {says.PAPER}",
    says.CENTRED,
    "$D$ is the sum of $(c_i + c_j)²$ over the edges and of $min c_i²$ over the trees",
    (says.GRAPH, "The graph has no cycle.", says.DIFFERENCES),
)


def tree(graph: Any, c: Any, *, ceiling: float | None = None) -> TailBound:
    """The bound for a function f on a tree or forest as it stands, with no vertices merged.

    D is the sum of (c_i + c_j)² over the edges and of min c² over the trees. With unequal c,
    `forest` can be much tighter. The arguments are as for `forest`, and nothing is solved.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.tree(nx.path_graph(3), [1, 2, 3]).denominator
    35.0
    """
    call = Call.checked(graph, c, Settings(), ceiling)
    if _cycle(call.variables.graph):
        raise InputError("graph has a cycle, so it is no tree; bounds.forest takes any graph")
    return bound(call)


def bound(call: Call) -> TailBound:
    graph = call.variables.graph
    itself = forest_of(call.variables, Partition.quotient(graph, np.arange(graph.n)))
    return call.bound(STATEMENT, itself.value * call.variables.unit**2, {}, itself)


def _cycle(graph: LabelledGraph) -> str:
    trees = graph.components().max(initial=-1) + 1
    return "" if graph.m == graph.n - trees else "the graph has a cycle"


THEOREM = Theorem(STATEMENT, bound, lambda call: call.needs_graph() or _cycle(call.variables.graph))
