"""McDiarmid's inequality, for a function of independent variables."""

from typing import Any

from .. import _says as says
from .._call import Call, Theorem, declared, without_graph
from .._tail import TailBound

STATEMENT = says.Statement(
    "McDiarmid", says.MCDIARMID, says.CENTRED, "$D = Σ c_i²$", (says.INDEPENDENT, says.DIFFERENCES)
)


def mcdiarmid(c: Any, *, n: int | None = None, ceiling: float | None = None) -> TailBound:
    """The bound for a function f of independent variables: D = Σc².

    Parameters
    ----------
    c
        A sequence or a mapping: changing variable i changes f by at most ``c[i]``.
    n
        The number of variables, if ``c`` is one number for them all.
    ceiling
        The most that the statistic can differ from its mean, such as the length of its range.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bounds.mcdiarmid(0.5, n=100).denominator
    25.0
    """
    c = without_graph(c, n)
    return c.bound(STATEMENT, c.squares, c.numbers(), declared(ceiling))


def bound(call: Call) -> TailBound:
    return call.bound(STATEMENT, call.c.squares, {})


THEOREM = Theorem(STATEMENT, bound, Call.needs_independence)
