"""The bounds for a function of graph-dependent variables."""

import math
from fractions import Fraction
from typing import Any

from forest_complexity._data.errors import InputError

from . import _statements as statements
from ._tail import TailBound
from ._variables import Variables


def forest(graph: Any, c: Any, *, result: Any = None, **options: Any) -> TailBound:
    """The bound for a function f on any dependency graph: D = λc², or the weighted λ.

    λ is the value of a checked certificate, so the bound holds whether or not it is optimal.

    Parameters
    ----------
    graph
        Anything that `solve` takes. Any two sets of vertices with no edge between them must be
        independent.
    c
        Changing variable i changes f by at most ``c[i]``: a number, a sequence in vertex order, a
        mapping or the name of a vertex attribute. Unequal differences are the solver's weights.
        A variable with c = 0 is deleted first, so the certificate does not have it.
    result
        A `Result`, a `Certificate` or its path, to use in place of a solve. It is checked against
        the graph and priced again with c.
    **options
        ``method``, ``time_limit``, ``seed``, ``workers``, ``memory_limit``, ``initial`` and
        ``on_progress``, as for `solve`.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bound = bounds.forest(nx.cycle_graph(100), 0.01)
    >>> bound.certificate.value, round(bound.deviation(0.05), 4)
    (787, 0.3433)
    """
    return forest_bound(Variables(graph, c, result, options))


def tree(graph: Any, c: Any, *, result: Any = None, **options: Any) -> TailBound:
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
    variables = Variables(graph, c, result, options)
    if not variables.is_forest():
        raise InputError(
            "graph has a cycle, so it is no tree or forest; bounds.forest takes any graph"
        )
    return tree_bound(variables)


def janson(graph: Any, c: Any, *, result: Any = None, **options: Any) -> TailBound:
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
    return janson_bound(Variables(graph, c, result, options), share=1)


def forest_bound(variables: Variables) -> TailBound:
    certificate, optimal = variables.approximation()
    proof = "It is proved to be the least." if optimal else "A smaller one may exist."
    return TailBound(
        statements.FOREST if variables.c.equal else statements.WEIGHTED_FOREST,
        certificate.value * variables.unit**2,
        {**variables.c.numbers(), "λ": certificate.value},
        ceiling=variables.c.total,
        certificate=certificate,
        _notes=(*variables.notes, f"$λ$ is the value of a checked forest approximation. {proof}"),
    )


def tree_bound(variables: Variables) -> TailBound:
    certificate = variables.as_it_stands()
    return TailBound(
        statements.TREE,
        certificate.value * variables.unit**2,
        variables.c.numbers(),
        ceiling=variables.c.total,
        certificate=certificate,
        _notes=variables.notes,
    )


def janson_bound(variables: Variables, share: float) -> TailBound:
    colouring = variables.colouring(share)
    proof = "is" if colouring.optimal else "is at least"
    return TailBound(
        statements.JANSON,
        _rounded_up(colouring.value * Fraction(variables.c.squares)),
        {**variables.c.numbers(), "χ": colouring.value},
        ceiling=variables.c.total,
        certificate=colouring,
        _notes=(
            *variables.notes,
            f"The colouring is checked, and $χ$ {proof} the fractional chromatic number.",
        ),
    )


def _rounded_up(value: Fraction) -> float:
    nearest = float(value)
    return nearest if nearest >= value else math.nextafter(nearest, math.inf)
