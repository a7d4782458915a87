"""Janson's inequality, for a sum on a dependency graph. Its witness is a fractional colouring."""

import math
from fractions import Fraction
from typing import Any

from .. import _says as says
from .._call import Call, Settings, Theorem
from .._tail import TailBound
from .._witnesses.checkers import FractionalColouring

STATEMENT = says.Statement(
    "Janson",
    "Janson, Large deviations for sums of partly dependent random variables (2004)",
    says.CENTRED_SUM,
    "$D = χ·Σ c_i²$, where $χ$ is the value of a fractional colouring",
    (says.GRAPH, says.INTERVALS),
)


def janson(
    graph: Any,
    c: Any,
    *,
    ceiling: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
) -> TailBound:
    """The bound for a **sum** of variables in intervals of the lengths c: D = χ*·Σc².

    It is false for other functions. χ* is replaced by the value of a checked fractional colouring.
    Up to 200 vertices column generation finds the best one, if it can within a fixed amount of
    work or the time limit; ``certificate.optimal`` says so. Larger graphs get a greedy colouring.
    The arguments are as for `forest`.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.janson(nx.cycle_graph(5), [1, 2, 3, 4, 5]).denominator
    137.5
    """
    return bound(Call.checked(graph, c, Settings(time_limit, seed), ceiling))


def bound(call: Call) -> TailBound:
    from .._witnesses.colouring import find

    colouring = find(call.variables.graph, call.budget)
    proof = "is" if colouring.optimal else "is at least"
    note = f"The colouring is checked, and $χ$ {proof} the fractional chromatic number."
    return call.bound(
        STATEMENT, denominator(call, colouring), {"χ": colouring.value}, colouring, note
    )


def denominator(call: Call, colouring: FractionalColouring) -> float:
    """χ·Σc², rounded up."""
    exact = colouring.value * Fraction(call.c.squares)
    return float(exact) if float(exact) >= exact else math.nextafter(float(exact), math.inf)


THEOREM = Theorem(STATEMENT, bound, Call.needs_graph, sums_only=True, effort=2)
