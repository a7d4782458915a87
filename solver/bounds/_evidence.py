"""Which means, quantiles and risks the observed values rule out: the intervals' arithmetic.

Here the values x lie in [0, 1], the shares a sum to 1, and w are Hölder weights. The *level* is
ln(1/α), where α is the probability that one end of an interval misses.

For a mean we bet against each candidate m. The *wealth* W(m) mixes Hoeffding's bet with seven that
gain from a small variance. Its mean is at most 1 if m is the true mean, and it falls as m grows. So
every m with W(m) ≥ 1/α can be ruled out at once, with a risk of α. Without Hölder weights no bet is
known to be fair, and `Tail` stands in for the wealth. Both serve for a ratio of means too, where
each x has a denominator z with x ≤ z ≤ 1.

For a quantile, `ShareLimit` bounds the share of the values that can lie below it. For a learner,
`largest_risk` inverts Chernoff's bound on the training error. docs/appendix/bounds-proofs.md has
the formulas and the proofs.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ._witnesses.checkers import Floats

_CAP = 0.9  # κ: the largest part of its wealth that one variable may lose
_BETS = 7  # each stakes twice as much as the one before, and has half its prior weight
_LOG_PRIOR = -math.log(2) * np.arange(1, _BETS + 2)  # Hoeffding's bet is first, with 1/2
_MARGIN = 1e-12  # by which an end is rounded outwards, past the tolerance of its root
RANK_MARGIN = 1e-11  # on a share of the variables, for rounding
_STEPS = 2**10  # to which each ratio's leading digits are rounded up, so that equal ones pool


def merged(
    x: Floats, a: Floats, w: Floats, component: NDArray[np.int32]
) -> tuple[Floats, Floats, Floats]:
    """Replace a component by its mean, with w = 1, wherever that does not raise Σa²/w."""
    share = np.bincount(component, a)
    whole = (share > 0) & (share**2 <= np.bincount(component, a * a / w) * (1 + 1e-9))
    means, rest = np.bincount(component, a * x)[whole] / share[whole], ~whole[component]
    ones = np.ones(len(means))
    return np.r_[means.clip(0, 1), x[rest]], np.r_[share[whole], a[rest]], np.r_[ones, w[rest]]


class Wealth:
    """The bets are tuned to the ``level``. With ``z``, they are on the ratio of x's mean to z's."""

    def __init__(
        self, x: Floats, a: Floats, w: Floats, level: float, z: Floats | None = None
    ) -> None:
        self._size = size = 1 / float(a @ (a / w))
        self._level, self._tuned = level, level + math.log(2)
        self._w, self._r, self._mean = w, size * a / w, float(a @ x)
        self._rx, self._hub = self._r * x, float(self._r.max())
        self._largest = _largest_stake(self._r, w, self._tuned)
        s = self._r * math.sqrt(8 * self._tuned / size)
        if z is None:
            self._rz, self._divisor = self._r, 1.0
            with np.errstate(divide="ignore"):
                logs = np.logaddexp(np.log1p(-x), np.log(x) + s)
        else:  # that sharper form of Hoeffding's bet is proved only for z = 1
            self._rz, self._divisor, logs = self._r * z, float(a @ z), s * x
        self._height, self._slope = float(w @ (logs - s * s / 8)), float(w @ s) * self._divisor

    def log(self, m: float) -> float:
        """ln W(m). Outside (0, 1) no bet is needed: the values decide."""
        if not 0 < m < 1:
            return math.inf if m < 0 or m == 0 < self._mean else -math.inf
        first = math.sqrt(2 * self._tuned * m / (self._size * (1 - m)))
        stakes = [min(self._largest, 2**j * first) for j in range(_BETS)]
        gains = self._rx / m - self._rz
        bets = {stake: self._log_bet(stake, gains) for stake in set(stakes)}
        logs = [self._height - self._slope * m, *(bets[stake] for stake in stakes)]
        return float(np.logaddexp.reduce(logs + _LOG_PRIOR))

    def _log_bet(self, stake: float, gains: Floats) -> float:
        """``gains`` are r(x/m − z), what each variable wins for a stake of 1."""
        won = stake * gains
        if stake * self._hub <= _CAP:
            return float(self._w @ np.log1p(won, out=won))
        excess = np.maximum(stake * self._r - _CAP, 0)  # b − k. Rounding must not pass the cap.
        return float(self._w @ (np.log1p(np.maximum(won + excess, -_CAP)) - excess))

    def lower_end(self) -> float:
        """Hoeffding's bet alone rules out all m up to `least`, and W ≤ 1 at the estimate."""
        from scipy.optimize import brentq

        if not self._mean:
            return 0.0
        deviation = math.sqrt(self._tuned / (2 * self._size)) + 1e-9
        least = max((self._mean - deviation) / self._divisor, _MARGIN)
        most = min(self._mean / self._divisor, 1 - _MARGIN)
        surplus = cache(lambda m: self.log(m) - self._level)
        if least >= most or surplus(least) < 0:
            return 0.0
        if surplus(most) >= 0:  # by rounding, where δ is all but 1
            return most
        return max(0.0, float(brentq(surplus, least, most, xtol=_MARGIN / 10)) - _MARGIN)


def _largest_stake(r: Floats, w: Floats, tuned: float) -> float:
    """Past κ/r, a variable pays a fee on its stake. This one best weighs the fees against the gain.

    Any stake that does not depend on the values is valid, so the search need not be trusted.
    """
    from scipy.optimize import minimize_scalar

    heavy = r > 1 + 1e-9
    if not heavy.any():
        return _CAP
    r, w = r[heavy], w[heavy]

    def distance(stake: float) -> float:
        excess = np.maximum(stake * r - _CAP, 0)
        return float(tuned + w @ (excess - np.log1p(excess))) / stake

    return float(minimize_scalar(distance, bounds=(_CAP / r.max(), _CAP)).x)


@dataclass(frozen=True)
class Tail:
    """Rules out m if the ``mean`` passes m·``divisor`` by more than a tail exp(−2t²/D) allows."""

    mean: float
    denominator: float
    level: float
    divisor: float = 1.0  # the mean of z

    def log(self, m: float) -> float:
        """Minus the logarithm of the tail at the mean's excess over m."""
        excess = max(self.mean - m * self.divisor - _MARGIN, 0)
        return 2 * excess**2 / max(self.denominator, _MARGIN**3)

    def lower_end(self) -> float:
        least = self.mean - math.sqrt(self.denominator * self.level / 2) - 2 * _MARGIN
        return least / self.divisor if least > 0 else 0.0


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
        return float(np.fmin(found + RANK_MARGIN, hoeffding))

    def _limit(self, logs: Floats, q: float) -> float:
        u, v = np.exp(np.clip(logs, -30, 30))
        s, t = u * self._r, v * self._r
        with np.errstate(over="ignore", divide="ignore"):
            p = np.clip(1 / t - 1 / np.expm1(s), 0, 1)  # the worst mean for each variable
            h = np.logaddexp(np.log1p(-p), np.log(p) + s) - t * p
        return float((self._level + v * self._size * q + self._w @ h) / (u * self._size))


def largest_risk(error: float, a: Floats, w: Floats, level: float) -> float:
    """The largest risk at which Chernoff's bound leaves this error a chance of exp(−level).

    Every exponent gives a valid bound, so the search for the best need not be trusted.
    """
    from scipy.optimize import brentq, minimize_scalar

    size = 1 / float(a @ (a / w))
    r, pool = np.unique(size * a / w, return_inverse=True)
    w = np.bincount(pool, w).astype(np.float64)

    def surplus(risk: float) -> float:
        def log_chance(log_exponent: float) -> float:
            u = math.exp(log_exponent)
            return float(u * size * error + w @ np.log1p(risk * np.expm1(-u * r)))

        return -float(minimize_scalar(log_chance, bounds=(-25, 15)).fun) - level

    hoeffding = error + math.sqrt(level / (2 * size))
    most = min(hoeffding, 1 - _MARGIN)
    if not surplus(min(error, most)) < 0 < surplus(most):
        return min(hoeffding, 1.0)
    return float(brentq(surplus, error, most, xtol=_MARGIN / 10)) + _MARGIN
