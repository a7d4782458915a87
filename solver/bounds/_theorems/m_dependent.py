"""The forest bound for an m-dependent sequence, whose Λ has a formula and is under 4mn if m ≥ 1.

That formula is for equal weights. λ grows with every weight, so it holds with all c at the largest.
"""

from typing import Any

from ..._model.door import whole
from ..._proofs.referee import chain
from .. import _says as says
from .._call import Call, Theorem, declared, without_graph
from .._tail import TailBound
from .mcdiarmid import mcdiarmid

STATEMENT = says.Statement(
    "m-dependent",
    f"Theorem 3.6 of {says.PAPER}, with the sequence's exact forest complexity as in "
    "docs/appendix/proofs.md of forest-complexity",
    says.CENTRED,
    "$D = Λ·max c_i²$, where $Λ ≤ 4mn$",
    (says.SEQUENCE, says.DIFFERENCES),
)


def m_dependent(n: int, m: int, c: Any, *, ceiling: float | None = None) -> TailBound:
    """The bound for a function f of an m-dependent sequence: D = Λ·max c². No graph is built.

    Λ is the sequence's exact forest complexity, which is below the paper's 4mn. If the c differ
    much, `forest` on the graph of `dependency.m_dependent` is tighter, as it uses each of them.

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
    109.38
    """
    m, n = whole(m, "m"), whole(n, "n", 1)
    if m == 0:
        return mcdiarmid(c, n=n, ceiling=ceiling)
    c, complexity = without_graph(c, n), chain(n, m)
    numbers = {**c.numbers(), "m": m, "Λ": complexity}
    return c.bound(STATEMENT, complexity * c.largest**2, numbers, declared(ceiling))


def bound(call: Call) -> TailBound:
    m = call.variables.longest_edge
    complexity = chain(call.c.n, m)
    return call.bound(STATEMENT, complexity * call.c.largest**2, {"m": m, "Λ": complexity})


def obstacle(call: Call) -> str:
    return "" if call.variables.longest_edge else "the graph has no edges, and this needs m ≥ 1"


THEOREM = Theorem(STATEMENT, bound, obstacle)
