"""From observed values to a confidence interval that holds at this sample size."""

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, legible, show
from .._model import door, matching
from .._model.door import log_odds, real
from . import _says as says
from ._call import Call, Search, checked_range
from ._tail import DIGITS, TailBound, figure
from ._theorems.influence import refuse_equations
from ._theorems.weighted_mean import is_balanced, weighted_mean
from ._witnesses.checkers import Floats

# `Interval`: what `mean_interval` and `quantile_interval` return.

_WIDTH_DIGITS = 4  # the digits that are shown, from the width's first


@dataclass(frozen=True, repr=False, eq=False)
class Interval:
    """A confidence interval that holds at this sample size. ``print`` adds what it assumes.

    Attributes
    ----------
    estimate : float
        The mean or the quantile of the values. It need not be in the middle.
    low, high : float
        They enclose the true quantity with probability at least 1 − ``delta``.
    delta, alternative
        As they were given.
    vacuous : bool
        Whether the interval fills over 99% of the range or has no finite end, and so says nothing.
    bound : TailBound
        The bound for a mean that it rests on, with the hypotheses and the effective sample size.
        Its deviation need not be the interval's half-width.
    assumption : str
        What the data must satisfy, in one line.
    weights : dict
        Each variable's share in the estimate, by label. They sum to 1.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> print(bounds.quantile_interval(range(1, 1001), nx.empty_graph(1000), 0.5))
    Interval(estimate=500.5, low=458, high=543, delta=0.05)
    It assumes that sets of variables with no edge between them are exactly independent.
    """

    estimate: float
    low: float
    high: float
    delta: float
    vacuous: bool
    bound: TailBound
    alternative: str
    assumption: str
    _test: Callable[[float], float] | None = None

    @property
    def weights(self) -> dict[Hashable, float]:
        return self.bound.weights or {}

    def p_value(self, m: float) -> float:
        """The p-value of the hypothesis that the true mean is m, against the ``alternative``.

        It is at most ``delta`` just where m lies outside the interval. It is valid at every level,
        and tuned to that one.
        """
        if self._test is None:
            raise InputError(
                "p_value is for a mean: test a quantile by whether the interval has it"
            )
        return self._test(real(m, "m"))

    def record(self) -> dict[str, Any]:
        """One row for a data frame: the estimate, the ends and what they rest on."""
        ends = {"estimate": self.estimate, "low": self.low, "high": self.high}
        record = self.bound.record(self.delta, 2 if self.alternative == "two-sided" else 1)
        del record["deviation"]  # it is the bound's, and not the distance to an end
        return ends | record | {"vacuous": self.vacuous, "alternative": self.alternative}

    def __str__(self) -> str:
        return legible(f"{self!r}\n{self.assumption}")

    def __repr__(self) -> str:
        """The ends are rounded outwards, and a narrow interval gets the digits that it needs."""
        width, digits = self.high - self.low, DIGITS
        if 0 < width < abs(self.estimate):
            digits = max(DIGITS, _WIDTH_DIGITS + int(math.log10(abs(self.estimate) / width)))
        low, high = figure(self.low, digits, ROUND_FLOOR), figure(self.high, digits)
        side = "" if self.alternative == "two-sided" else f", alternative={self.alternative!r}"
        return (
            f"Interval(estimate={self.estimate:.{digits}g}, low={low}, high={high}, "
            f"delta={self.delta}{side})"
        )


# What both intervals start from: the user's values and options, matched and validated.

_ALTERNATIVES = ("two-sided", "less", "greater")
_VACUOUS = 0.99  # of the range. An interval for a mean hardly ever fills it exactly.
_ASSUMPTIONS = {
    says.GRAPH: "sets of variables with no edge between them are exactly independent",
    says.SOURCES: "the sources are independent, and each variable reads only its own",
    says.FIELD: "a Gaussian field with at most these correlations drives the variables",
    says.INFLUENCES: "the influences are at most these, even after histories that cannot occur",
    says.EQUATIONS: "the values themselves solve equations with at most these influences and noise",
}


class Study:
    """The values in vertex order. `weigh` adds the shares and the bound for their mean.

    Attributes
    ----------
    level
        ln(1/α), where α is the probability that one end of the interval misses.
    has_low, has_high
        Which ends come from the data. An alternative leaves the other at the end of the range.
    """

    def __init__(
        self, values: Any, graph: Any, delta: Any, alternative: Any, search: Search
    ) -> None:
        if not isinstance(alternative, str) or alternative not in _ALTERNATIVES:
            choices = ", ".join(map(repr, _ALTERNATIVES))
            raise InputError(f"alternative must be one of {choices}, not {show(alternative)}")
        self.level = log_odds(delta, 2 if alternative == "two-sided" else 1)
        self.has_low, self.has_high = alternative != "less", alternative != "greater"
        self._delta, self._alternative = float(delta), alternative
        self._call = Call(graph, 1, search, fields=True)
        self.vertices = self._call.variables.vertices
        if not self.vertices.n:
            raise InputError("graph has no vertices, and an interval needs at least one value")
        self.values = self.column(door.rows(values, "values"), "values")

    def column(self, data: Any, name: str) -> Floats:
        """A number for each variable, or one for all. Later columns must match this one's rows."""
        if door.is_collection(data):
            data = door.rows(data, name)
            numbers = matching.numbers(self.vertices, data, name)
            self.vertices = matching.anchored(self.vertices, data)
            return numbers
        return matching.each(self.vertices, data, name)

    def weigh(self, weights: Any, widths: Floats, common: str) -> None:
        """Find `shares` for all variables, the `variables` that count, and the `bound`.

        Balanced weights need all variables to have this in ``common``.
        """
        bound, call, self.shares = weighted_mean(self._call, weights, widths, self.vertices)
        self.variables = call.variables
        hypotheses = bound._statement.hypotheses
        self._assumption = f"It assumes that {_ASSUMPTIONS[hypotheses[0]]}"
        if is_balanced(weights):
            hypotheses += (f"All variables have one {common}, as the weights are balanced.",)
            self._assumption += f", and that all have one {common}"
        self.bound = replace(bound, _statement=bound._statement._replace(hypotheses=hypotheses))

    @property
    def holder(self) -> Floats | None:
        """The Hölder weights of the `variables`. Influences give none, but only the `bound`."""
        if self.variables.influences is not None:
            return None
        return np.asarray(np.divide(*self.variables.found["weights"]))

    def interval(
        self,
        estimate: float,
        ends: tuple[float, float],
        whole: tuple[float, float] = (-math.inf, math.inf),
        test: Callable[[float], float] | None = None,
    ) -> Interval:
        width, span = ends[1] - ends[0], whole[1] - whole[0]
        if vacuous := ends == whole if span == math.inf else width > _VACUOUS * span:
            warning = "the interval is vacuous at this delta: it is all but the whole range"
            warnings.warn(warning, stacklevel=3)
        estimate, side = min(max(estimate, ends[0]), ends[1]), self._alternative
        said = f"{self._assumption}."
        return Interval(estimate, *ends, self._delta, vacuous, self.bound, side, said, test)


# The lower end of an interval for a mean, by betting against each candidate m.
#
# The *wealth* W(m) mixes Hoeffding's bet with seven that gain from a small variance. Its mean is at
# most 1 if m is the true mean, and it falls as m grows. So every m with W(m) ≥ 1/α can be ruled out
# at once, with a risk of α. docs/appendix/bounds-proofs.md has the formulas and the proof.
#
# Without Hölder weights no bet is known to be fair, and `Tail` stands in for the wealth.
#
# Here the values x lie in [0, 1], the shares a sum to 1, and w are Hölder weights.

_CAP = 0.9  # κ: the largest part of its wealth that one variable may lose
_BETS = 7  # each stakes twice as much as the one before, and has half its prior weight
_LOG_PRIOR = -math.log(2) * np.arange(1, _BETS + 2)  # Hoeffding's bet is first, with 1/2
_MARGIN = 1e-12  # by which an end is rounded outwards, past the tolerance of its root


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
    """``level`` is ln(1/α), to which the bets are tuned."""

    def __init__(self, x: Floats, a: Floats, w: Floats, level: float) -> None:
        self._size = size = 1 / float(a @ (a / w))
        self._level, self._tuned = level, level + math.log(2)
        self._w, self._r, self._mean = w, size * a / w, float(a @ x)
        self._rx, self._hub = self._r * x, float(self._r.max())
        s = self._r * math.sqrt(8 * self._tuned / size)
        with np.errstate(divide="ignore"):
            self._height = float(w @ (np.logaddexp(np.log1p(-x), np.log(x) + s) - s * s / 8))
        self._slope = float(w @ s)

    def log(self, m: float) -> float:
        """ln W(m). Outside (0, 1) no bet is needed: the values decide."""
        if not 0 < m < 1:
            return math.inf if m < 0 or m == 0 < self._mean else -math.inf
        first = math.sqrt(2 * self._tuned * m / (self._size * (1 - m)))
        stakes = [min(_CAP, 2**j * first) for j in range(_BETS)]
        gains = self._rx / m - self._r
        bets = {stake: self._log_bet(stake, gains) for stake in set(stakes)}
        logs = [self._height - self._slope * m, *(bets[stake] for stake in stakes)]
        return float(np.logaddexp.reduce(logs + _LOG_PRIOR))

    def _log_bet(self, stake: float, gains: Floats) -> float:
        """``gains`` are r(x/m − 1), what each variable wins for a stake of 1."""
        won = stake * gains
        if stake * self._hub <= _CAP:
            return float(self._w @ np.log1p(won, out=won))
        excess = np.maximum(stake * self._r - _CAP, 0)  # b − k. Rounding must not pass the cap.
        return float(self._w @ (np.log1p(np.maximum(won + excess, -_CAP)) - excess))

    def lower_end(self) -> float:
        """Hoeffding's bet alone rules out all m up to `least`, and W is at most 1 at the mean."""
        from scipy.optimize import brentq

        least = max(self._mean - math.sqrt(self._tuned / (2 * self._size)) - 1e-9, _MARGIN)
        most = min(self._mean, 1 - _MARGIN)
        surplus = cache(lambda m: self.log(m) - self._level)
        if least >= most or surplus(least) < 0:
            return 0.0
        if surplus(most) >= 0:  # by rounding, where δ is all but 1
            return most
        return max(0.0, float(brentq(surplus, least, most, xtol=_MARGIN / 10)) - _MARGIN)


@dataclass(frozen=True)
class Tail:
    """Rules out each m that the ``mean`` passes by more than a tail exp(−2t²/D) allows."""

    mean: float
    denominator: float
    level: float

    def log(self, m: float) -> float:
        """Minus the logarithm of the tail at the mean's excess over m."""
        excess = max(self.mean - m - _MARGIN, 0)
        return 2 * excess**2 / max(self.denominator, _MARGIN**3)

    def lower_end(self) -> float:
        return max(0.0, self.mean - math.sqrt(self.denominator * self.level / 2) - 2 * _MARGIN)


# An interval for a mean, which adapts to the variance of the values.

_MANY = 20  # so many values with no tie come from a law that reaches no limit exactly


def mean_interval(
    values: Any,
    graph: Any,
    low: Any,
    high: Any,
    delta: float = 0.05,
    *,
    weights: Any = None,
    alternative: str = "two-sided",
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Interval:
    """An interval for the expectation of the mean. The variables may have different means.

    It is narrower the less the values vary, and at δ = 0.05 never more than 9% wider than the
    two-sided deviation of `sums`. Fix every argument before you see the values: the narrower of
    two runs is not valid. On a `dependency.Influences` it is the mean ± that deviation.

    Parameters
    ----------
    values
        One for each variable: a sequence in vertex order, or a mapping or a labelled column, which
        is matched by label. One that is missing or outside its range is an error.
    graph, time_limit, seed, workers
        As for `sums`. The graph may be any model that `dependency` builds.
    low, high
        The range that the variables are known to lie in: two numbers, or one for each variable.
        It must be fixed, and not random. For an inverse-probability estimate, ``high`` is
        1/propensity in every row, whether or not that row was treated.
    delta
        The probability that the interval misses.
    weights
        The mean is weighted by these, which are at least 0 and are matched as the values are. They
        must be fixed too, so a weight that depends on a random treatment belongs in the value.
        ``"balanced"`` chooses them to make the effective sample size large. That is valid only if
        all variables have one mean.
    alternative
        As in SciPy: ``"less"`` gives only an upper end, and ``"greater"`` only a lower one.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.mean_interval([0.2, 0.3] * 500, nx.cycle_graph(1000), 0, 1)
    Interval(estimate=0.25, low=0.241918, high=0.260928, delta=0.05)
    """
    study = Study(values, graph, delta, alternative, Search(time_limit, seed, workers))
    lows, highs = _ranges(study, low, high)
    widths = highs - lows
    study.weigh(weights, widths, "mean")
    estimate, least, most = (_mean(x, study.shares) for x in (study.values, lows, highs))
    span, kept = float(study.shares @ widths), study.variables.kept
    if not len(kept):  # every variable that counts is a constant
        known = _Test(least, most, 0, None, None, study.has_low, study.has_high)
        return study.interval(estimate, (least, most), (least, most), known)
    x, a = ((study.values - lows)[kept] / widths[kept]), (study.shares * widths)[kept] / span
    below = _evidence(study, x, a, span) if study.has_low else None
    above = _evidence(study, 1 - x, a, span) if study.has_high else None
    ends = _inwards(least, span, below), -_inwards(-most, span, above)
    test = _Test(least, most, span, below, above, study.has_low, study.has_high)
    return study.interval(estimate, ends, (least, most), test)


def _evidence(study: Study, x: Floats, a: Floats, span: float) -> Wealth | Tail:
    """Against low means of the x, which are the values on a scale from 0 to 1."""
    if (w := study.holder) is None:
        return Tail(float(a @ x), study.bound.denominator / span / span, study.level)
    if study.variables.field is None:
        x, a, w = merged(x, a, w, study.variables.components)
    return Wealth(x, a, w, study.level)


def _ranges(study: Study, low: Any, high: Any) -> tuple[Floats, Floats]:
    lows, highs, values = study.column(low, "low"), study.column(high, "high"), study.values
    checked_range(lows.min(), highs.max())
    for v in np.flatnonzero((values < lows) | (values > highs))[:1].tolist():
        value, least, most = (show(float(x[v])) for x in (values, lows, highs))
        vertex = f"vertex {show(study.vertices.labels[v])}"
        if highs[v] < lows[v]:
            raise InputError(f"high must be at least low, but {vertex} has {most} below {least}")
        raise InputError(f"values: {vertex} has {value}, outside the range from {least} to {most}")
    if _is_observed(values, highs) or _is_observed(-values, -lows):
        raise InputError(
            "low or high is an extreme of the values, but a range that comes from the data gives a "
            "false interval. Give the range that any sample must lie in, such as low=0, high=1"
        )
    return lows, highs


def _is_observed(values: Floats, highs: Floats) -> bool:
    """Whether one limit for all is the largest value, and is no number that anyone would choose.

    A true limit can be reached too, but then it is round, or the values have ties.
    """
    limit = float(highs.max())
    if limit != values.max() or limit != highs.min() or limit == float(f"{limit:.6g}"):
        return False
    return len(np.unique(values)) == len(values) >= _MANY


def _mean(x: Floats, shares: Floats) -> float:
    """Exact for a constant, and rounded once for equal shares."""
    if x.min() == x.max():
        return float(x[0])
    if shares.min() == shares.max():
        return math.fsum(x.tolist()) / len(x)
    return math.fsum((x * shares).tolist())


def _inwards(start: float, span: float, wealth: Wealth | Tail | None) -> float:
    """How far up from the start of the range the values rule out, rounded down."""
    step = span * wealth.lower_end() if wealth else 0
    return max(start, math.nextafter(start + step, -math.inf))


@dataclass(frozen=True)
class _Test:
    """The p-value of a mean m. It is a class, and no closure, so that an interval pickles."""

    least: float
    most: float
    span: float
    below: Wealth | Tail | None
    above: Wealth | Tail | None
    has_low: bool
    has_high: bool

    def __call__(self, m: float) -> float:
        logs = [-math.inf]
        if (self.has_low and m < self.least) or (self.has_high and m > self.most):
            return 0.0
        if self.below:
            logs.append(self.below.log((m - self.least) / self.span))
        if self.above:
            logs.append(self.above.log((self.most - m) / self.span))
        return math.exp(min(0.0, math.log(self.has_low + self.has_high) - max(logs)))


# An interval for a quantile, between two of the values.

_STEPS = 2**10  # to which each ratio's leading digits are rounded up, so that equal ones pool
_RANK_MARGIN = 1e-11  # on a share of the variables, for rounding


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
        estimate = ordered[min(int(np.searchsorted(reached, q - _RANK_MARGIN)), len(a) - 1)]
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
    return lambda q: q + deviation + _RANK_MARGIN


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
        return float(np.fmin(found + _RANK_MARGIN, hoeffding))

    def _limit(self, logs: Floats, q: float) -> float:
        u, v = np.exp(np.clip(logs, -30, 30))
        s, t = u * self._r, v * self._r
        with np.errstate(over="ignore", divide="ignore"):
            p = np.clip(1 / t - 1 / np.expm1(s), 0, 1)  # the worst mean for each variable
            h = np.logaddexp(np.log1p(-p), np.log(p) + s) - t * p
        return float((self._level + v * self._size * q + self._w @ h) / (u * self._size))
