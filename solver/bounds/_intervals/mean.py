"""An interval for a mean, which adapts to the variance of the values."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from forest_complexity._data.errors import InputError, show
from forest_complexity._witnesses.sums.check import Floats

from .._inputs.call import Search
from .._inputs.differences import checked_range
from .betting import Tail, Wealth, merged
from .interval import Interval
from .study import Study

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
