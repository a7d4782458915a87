"""An interval for a quantile, between two of the values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.scalars import real
from forest_complexity._witnesses.sums.check import Floats

from .._inputs.call import Search
from .._theorems.influence import refuse_equations
from .interval import Interval
from .study import Study

_STEPS = 2**10  # to which each ratio's leading digits are rounded up, so that equal ones pool
_MARGIN = 1e-11  # on a share of the variables, for rounding


def quantile_interval(
    values: Any,
    graph: Any,
    q: float,
    delta: float = 0.05,
    *,
    weights: Any = None,
    alternative: str = "two-sided",
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Interval:
    """An interval for the q-quantile of the average of the variables' distributions.

    It needs no range, and allows ties. Its ends are two of the values, or infinite where the sample
    is too small for q. The estimate is NumPy's ``quantile``, with unequal weights by its method
    ``inverted_cdf``.

    Parameters
    ----------
    values, graph, delta, alternative, time_limit, seed, workers
        As for `mean_interval`.
    q
        Strictly between 0 and 1. The median has 0.5.
    weights
        The weights of that average. ``"balanced"`` needs all variables to have one q-quantile.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.quantile_interval(range(1, 1001), nx.cycle_graph(1000), 0.95)
    Interval(estimate=950.05, low=922, high=975, delta=0.05)
    """
    if not 0 < real(q, "q") < 1:
        raise InputError(f"q must be strictly between 0 and 1, not {show(q)}")
    q = real(q, "q")
    study = Study(values, graph, delta, alternative, Search(time_limit, seed, workers))
    study.weigh(weights, np.ones(study.vertices.n), "q-quantile")
    refuse_equations(study.variables, "a quantile")
    numbers, a = study.values[study.variables.kept], study.shares[study.variables.kept]
    if a.min() == a.max():
        ordered, reached = np.sort(numbers), np.arange(1, len(a) + 1) / len(a)
        estimate = np.quantile(ordered, q)
    else:
        order = np.argsort(numbers)
        ordered, reached = numbers[order], np.cumsum(a[order], dtype=np.longdouble)
        estimate = ordered[min(int(np.searchsorted(reached, q - _MARGIN)), len(a) - 1)]
    limit = _share_limit(study, a)
    low, high = -math.inf, math.inf
    if study.has_low and (below := 1 - limit(1 - q)) >= 0:
        low = float(ordered[np.searchsorted(reached, below, "right")])
    if study.has_high and (above := limit(q)) <= reached[-1]:
        high = float(ordered[np.searchsorted(reached, above)])
    return study.interval(float(estimate), (low, high))


def _share_limit(study: Study, a: Floats) -> Callable[[float], float]:
    """Without Hölder weights, a share of indicators still has the tail of any mean in [0, 1]."""
    if (w := study.holder) is not None:
        return ShareLimit(a, w, study.level)
    deviation = math.sqrt(study.bound.denominator * study.level / 2)
    return lambda q: q + deviation + _MARGIN


class ShareLimit:
    """T(q): indicators with Σa·E ≤ q reach this share with probability at most exp(−level).

    It is Chernoff's bound, at the worst means that the variables could have. Every pair (u, v)
    gives a valid limit, so the search for the best need not be trusted.
    """

    def __init__(self, a: Floats, w: Floats, level: float) -> None:
        self._size, self._level = 1 / float(a @ (a / w)), level
        # Raising a ratio r lowers its w, which leaves the weights valid.
        digits, exponent = np.frexp(np.maximum(self._size * a / w * (1 - 1e-13), 1e-100))
        raised = np.ldexp(np.ceil(digits * _STEPS) / _STEPS, exponent)
        self._r, pool = np.unique(raised, return_inverse=True)
        self._w = self._size * np.bincount(pool, a) / self._r

    def __call__(self, q: float) -> float:
        from scipy.optimize import minimize

        start = np.full(2, math.log(8 * self._level / self._size) / 2)
        simplex = start + np.array([[0, 0], [0.5, 0.5], [0.1, 0]])
        options = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-12, "maxfev": 600}
        found = minimize(self._limit, start, (q,), "Nelder-Mead", options=options).fun
        hoeffding = q + math.sqrt(self._level / (2 * self._size))
        return float(np.fmin(found + _MARGIN, hoeffding))

    def _limit(self, logs: Floats, q: float) -> float:
        u, v = np.exp(np.clip(logs, -30, 30))
        s, t = u * self._r, v * self._r
        with np.errstate(over="ignore", divide="ignore"):
            p = np.clip(1 / t - 1 / np.expm1(s), 0, 1)  # the worst mean for each variable
            h = np.logaddexp(np.log1p(-p), np.log(p) + s) - t * p
        return float((self._level + v * self._size * q + self._w @ h) / (u * self._size))
