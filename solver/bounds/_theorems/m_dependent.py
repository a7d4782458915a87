"""The forest bound for an m-dependent sequence, whose graph has Λ ≤ 4mn if m ≥ 1."""

from typing import Any

from ..._model.door import whole
from .. import _says as says
from .._call import Call, Theorem, declared, without_graph
from .._tail import TailBound
from .mcdiarmid import mcdiarmid

STATEMENT = says.Statement(
    "m-dependent",
    f"Theorem 3.6 and Section 4.2 of {says.PAPER}",
    says.CENTRED,
    "$D = 4mn·max c_i²$",
    (says.SEQUENCE, says.DIFFERENCES),
)


def m_dependent(n: int, m: int, c: Any, *, ceiling: float | None = None) -> TailBound:
    """The bound for a function f of an m-dependent sequence: D = 4mn·max c². No graph is built.

    Parameters
    ----------
    n
        The length of the sequence.
    m
        The variables up to i are independent of those after i + m. Windows of 2q + 1 sources have
        m = 2q. For m = 0 the answer is `mcdiarmid`'s.
    c
        A number, a sequence or a mapping: changing variable i changes f by at most ``c[i]``.
    ceiling
        The most that the statistic can differ from its mean, such as the length of its range.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.m_dependent(1000, 2, 1).deviation(0.05), 2)
    109.47
    """
    m, n = whole(m, "m"), whole(n, "n", 1)
    if m == 0:
        return mcdiarmid(c, n=n, ceiling=ceiling)
    c = without_graph(c, n)
    return c.bound(STATEMENT, 4 * m * n * c.largest**2, {**c.numbers(), "m": m}, declared(ceiling))


def bound(call: Call) -> TailBound:
    m = call.variables.longest_edge
    return call.bound(STATEMENT, 4 * m * call.c.n * call.c.largest**2, {"m": m})


def obstacle(call: Call) -> str:
    return "" if call.variables.longest_edge else "the graph has no edges, and 4mn needs m ≥ 1"


THEOREM = Theorem(STATEMENT, bound, obstacle)
