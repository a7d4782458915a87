"""Hoeffding's inequality, for a mean or a sum of independent variables."""

from ..._model.door import squarable, whole
from .. import _says as says
from .._call import Call, Theorem, declared
from .._tail import TailBound

STATEMENT = says.Statement(
    "Hoeffding",
    "Hoeffding's inequality for sub-Gaussian variables",
    "the mean of the variables, less its expectation",
    "$D = 4σ²/n$",
    (
        says.INDEPENDENT,
        "Each has $E exp(s(X_i − E X_i)) ≤ exp(s²σ²/2)$ for all real $s$: a standard deviation "
        "of $σ$ is not enough.",
    ),
)
BOUNDED = says.Statement(
    "Hoeffding",
    "Hoeffding's inequality for bounded variables",
    says.CENTRED_SUM,
    "$D = Σ c_i²$",
    (says.INDEPENDENT, says.INTERVALS),
)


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
        STATEMENT,
        4 * sigma**2 / n,
        {"n": n, "σ": sigma},
        ceiling=declared(ceiling),
        effective_sample_size=float(n),
    )


def bound(call: Call) -> TailBound:
    return call.bound(BOUNDED, call.c.squares, {})


THEOREM = Theorem(BOUNDED, bound, Call.needs_independence, sums_only=True)
