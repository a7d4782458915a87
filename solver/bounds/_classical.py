"""The bounds that need no graph."""

from typing import Any

from forest_complexity._data.scalars import squarable, whole

from ._form import statements
from ._form.statements import Statement
from ._form.tail import TailBound
from ._inputs.differences import Differences, declared, without_graph


def hoeffding(n: int, sigma: float, *, ceiling: float | None = None) -> TailBound:
    """The bound for the mean of n independent σ-sub-Gaussian variables: D = 4σ²/n.

    Parameters
    ----------
    n
        The number of variables.
    sigma
        The sub-Gaussian constant, which is not a standard deviation. A variable in [a, b] has
        σ = (b − a)/2.
    ceiling
        The most that the statistic can differ from its mean, such as the length of its range.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.hoeffding(100, 2).tail(0.5), 4)
    0.0439
    """
    n, sigma = whole(n, "n", 1), squarable(sigma, "sigma")
    return TailBound(
        statements.HOEFFDING,
        4 * sigma**2 / n,
        {"n": n, "σ": sigma},
        ceiling=declared(ceiling),
        effective_sample_size=float(n),
    )


def azuma(lengths: Any, *, n: int | None = None, ceiling: float | None = None) -> TailBound:
    """The bound for a sum of martingale differences: D = ΣL².

    Parameters
    ----------
    lengths
        The length of the interval that each difference lies in, given the past. A difference of
        size at most c has the length 2c.
    n
        The number of differences, if ``lengths`` is one number for them all.
    ceiling
        The most that the statistic can differ from its mean, such as the length of its range.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bounds.azuma([3, 1, 2]).denominator
    14.0
    """
    return independent(
        statements.AZUMA, without_graph(lengths, n, "lengths"), declared(ceiling), "L"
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
    return independent(statements.MCDIARMID, without_graph(c, n), declared(ceiling))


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
    return banded(whole(m, "m"), without_graph(c, whole(n, "n", 1)), declared(ceiling))


def independent(
    statement: Statement, c: Differences, ceiling: float, symbol: str = "c"
) -> TailBound:
    return c.bound(statement, c.squares, c.numbers(symbol), ceiling)


def banded(m: int, c: Differences, ceiling: float) -> TailBound:
    if m == 0:  # Λ ≤ 4mn is false here
        return independent(statements.MCDIARMID, c, ceiling)
    denominator = 4 * m * c.n * c.largest**2
    return c.bound(statements.M_DEPENDENT, denominator, {**c.numbers(), "m": m}, ceiling)
