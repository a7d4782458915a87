"""The Azuma-Hoeffding inequality, for a martingale."""

from typing import Any

from .._call import declared, without_graph
from .._says import Statement
from .._tail import TailBound

STATEMENT = Statement(
    "Azuma",
    "the Azuma-Hoeffding inequality",
    "the sum of the martingale differences",
    "$D = Σ L_i²$",
    (
        "Given the past, difference $i$ has mean 0 and lies in an interval of length $L_i$: a "
        "difference of size at most $c$ has $L_i = 2c$.",
    ),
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
    steps = without_graph(lengths, n, "lengths")
    return steps.bound(STATEMENT, steps.squares, steps.numbers("L"), declared(ceiling))
