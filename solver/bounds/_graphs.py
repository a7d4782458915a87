"""The bounds for a function of graph-dependent variables."""

from typing import Any

from forest_complexity._data.errors import InputError

from ._form.tail import TailBound
from ._theorems import (
    elimination_bound,
    forest_bound,
    janson_bound,
    sources_bound,
    sums_bound,
    tree_bound,
)
from ._witnesses import Witnesses


def forest(
    graph: Any, c: Any, *, result: Any = None, ceiling: float | None = None, **options: Any
) -> TailBound:
    """The bound for a function f on any dependency graph: D = λc², or the weighted λ.

    λ is the value of a checked certificate, so the bound holds whether or not it is optimal.
    `elimination` needs no more hypotheses, and is never looser.

    Parameters
    ----------
    graph
        Anything that `solve` takes, or a `dependency.Sources`. Any two sets of vertices with no
        edge between them must be independent.
    c
        Changing variable i changes f by at most ``c[i]``: a number, a sequence in vertex order, a
        mapping or the name of a vertex attribute. Unequal differences are the solver's weights.
        A variable with c = 0 is deleted first, so the certificate does not have it.
    result
        A `Result`, a `Certificate` or its path, to use in place of a solve. It is checked against
        the graph and priced again with c.
    ceiling
        The most that f can differ from its mean, such as the length of its range. A deviation
        that reaches it, or Σc, is called vacuous.
    **options
        ``method``, ``time_limit``, ``seed``, ``workers``, ``memory_limit``, ``initial`` and
        ``on_progress``, as for `solve`. Ctrl-C raises `KeyboardInterrupt`.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bound = bounds.forest(nx.cycle_graph(100), 0.01)
    >>> bound.certificate.value, round(bound.deviation(0.05), 4)
    (787, 0.3433)
    """
    return forest_bound(Witnesses(graph, c, result, options, ceiling))


def elimination(
    graph: Any, c: Any, *, result: Any = None, ceiling: float | None = None, **options: Any
) -> TailBound:
    """The bound for a function f on any dependency graph, from the blocks that `eliminate` finds.

    D = Σ over blocks (c(block) + c(rim))². Its least value Γ is at most Λ, under the same
    hypotheses. The arguments are those of `forest`, without ``method``. ``result`` and ``initial``
    may come from `eliminate` or from `solve`.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.elimination(nx.cycle_graph(6), 1).denominator
    32.0
    """
    return elimination_bound(Witnesses(graph, c, result, options, ceiling))


def sources(
    model: Any, c: Any, *, result: Any = None, ceiling: float | None = None, **options: Any
) -> TailBound:
    """The bound for a function f of variables that read independent sources.

    D = Σ over blocks of sources c(the variables that read the block)², and ``certificate.blocks``
    lists the sources of each block. Its hypothesis is stronger than a dependency graph, so it
    takes no graph.

    Parameters
    ----------
    model
        A `dependency.Sources`, from a builder with ``sources=True``.
    result
        An earlier bound by sources or its certificate, to check and price again with c.
    c, ceiling, **options
        As for `forest`, of whose options ``time_limit``, ``seed``, ``workers`` and ``initial``
        matter here.

    Examples
    --------
    >>> from forest_complexity import bounds, dependency
    >>> model = dependency.groups([0, 1, 2] * 3, sorted([0, 1, 2] * 3), sources=True)
    >>> bounds.sources(model, 1).denominator
    54.0
    """
    return sources_bound(Witnesses(model, c, result, options, ceiling))


def tree(
    graph: Any, c: Any, *, result: Any = None, ceiling: float | None = None, **options: Any
) -> TailBound:
    """The bound for a function f on a tree or forest as it stands, with no vertices merged.

    D is the sum of (c_i + c_j)² over the edges and of min c² over the trees. With unequal c,
    `forest` can be much tighter. The arguments are those of `forest`; nothing is solved.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.tree(nx.path_graph(3), [1, 2, 3]).denominator
    35.0
    """
    witnesses = Witnesses(graph, c, result, options, ceiling)
    if not witnesses.variables.is_forest():
        raise InputError(
            "graph has a cycle, so it is no tree or forest; bounds.forest takes any graph"
        )
    return tree_bound(witnesses)


def janson(
    graph: Any, c: Any, *, result: Any = None, ceiling: float | None = None, **options: Any
) -> TailBound:
    """The bound for a **sum** of variables in intervals of the lengths c: D = χ*·Σc².

    It is false for other functions. χ* is replaced by the value of a checked fractional colouring.
    Up to 200 vertices column generation finds the best one, if it can within a fixed amount of
    work or the time limit; ``certificate.optimal`` says so. Larger graphs get a greedy colouring.
    The arguments are those of `forest`, of whose options ``time_limit`` and ``seed`` matter here.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.janson(nx.cycle_graph(5), [1, 2, 3, 4, 5]).denominator
    137.5
    """
    return janson_bound(Witnesses(graph, c, result, options, ceiling))


def sums(graph: Any, c: Any, *, ceiling: float | None = None, **options: Any) -> TailBound:
    """The bound for a **sum** of variables in intervals of the lengths c: D = Σc²/w.

    It is false for other functions. Each variable pays for its own surroundings, so it is never
    above `janson`, `forest` or `elimination`, except for shapes whose graph is too large to build.
    On a graph w comes from a random independent set, and on a `Sources` from Finner's inequality.
    ``certificate.weights`` has the checked w. The arguments are those of `forest`, without
    ``result``. Of the options, ``time_limit`` and ``seed`` matter here.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.sums(nx.lollipop_graph(10, 990), 1).denominator
    2080.0
    """
    return sums_bound(Witnesses(graph, c, None, options, ceiling))
