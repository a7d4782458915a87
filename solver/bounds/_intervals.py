"""From observed values to a confidence interval that holds at this sample size.

Every interval takes the same steps. A `Study` reads the model and matches the user's columns to it.
`Study.weigh` finds the shares and the Hölder weights of their mean. A part of `_evidence` turns
those and the values into the ends, and `Study.interval` reports them with what they assume.
"""

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR
from typing import Any

import numpy as np

from .._errors import InputError, legible, show
from .._model import door, matching
from .._model.door import log_odds, real
from . import _says as says
from ._call import Settings, checked_range, variables_of
from ._evidence import RANK_MARGIN, ShareLimit, Tail, Wealth, merged
from ._says import DIGITS, figure
from ._tail import TailBound
from ._theorems.influence import refuse_equations
from ._theorems.sums import WeightedMean, weighted_mean
from ._witnesses.checkers import Floats
from ._witnesses.variables import read

_WIDTH_DIGITS = 4  # the digits that are shown, from the width's first
_MANY = 20  # so many values with no tie come from a law that reaches no limit exactly
_ALTERNATIVES = ("two-sided", "less", "greater")
_VACUOUS = 0.99  # of the range. An interval for a mean hardly ever fills it exactly.
_ASSUMPTIONS = {
    says.GRAPH: "sets of variables with no edge between them are exactly independent",
    says.SOURCES: "the sources are independent, and each variable reads only its own",
    says.FIELD: "a Gaussian field with at most these correlations drives the variables",
    says.INFLUENCES: "the influences are at most these, even after histories that cannot occur",
    says.EQUATIONS: "the values themselves solve equations with at most these influences and noise",
}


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


class Study:
    """The model and the options of an interval, validated.

    Attributes
    ----------
    level
        ln(1/α), where α is the probability that one end of the interval misses.
    has_low, has_high
        Which ends come from the data. An alternative leaves the other at the end of the range.
    """

    def __init__(self, graph: Any, delta: Any, alternative: Any, asked: Settings) -> None:
        if not isinstance(alternative, str) or alternative not in _ALTERNATIVES:
            choices = ", ".join(map(repr, _ALTERNATIVES))
            raise InputError(f"alternative must be one of {choices}, not {show(alternative)}")
        self.level = log_odds(delta, 2 if alternative == "two-sided" else 1)
        self.has_low, self.has_high = alternative != "less", alternative != "greater"
        self._delta, self._alternative = float(delta), alternative
        self._budget = asked.budget()
        self._terms = variables_of(read(graph, fields=True), 1, self._budget)
        self.vertices = self._terms.vertices
        if not self.vertices.n:
            raise InputError("graph has no vertices, and an interval needs at least one value")

    def column(self, data: Any, name: str) -> Floats:
        """A number for each variable, or one for all. Later columns must match this one's rows."""
        if door.is_collection(data):
            data = door.rows(data, name)
            numbers = matching.numbers(self.vertices, data, name)
            self.vertices = matching.anchored(self.vertices, data)
            return numbers
        return matching.each(self.vertices, data, name)

    def weigh(self, weights: Any, widths: Floats) -> WeightedMean:
        return weighted_mean(self._terms, weights, widths, self._budget, self.vertices)

    def interval(
        self,
        mean: WeightedMean,
        common: str,
        estimate: float,
        ends: tuple[float, float],
        whole: tuple[float, float] = (-math.inf, math.inf),
        test: Callable[[float], float] | None = None,
    ) -> Interval:
        """``common`` is what all variables must share if the weights are balanced."""
        bound, hypotheses = mean.bound, mean.bound._statement.hypotheses
        said = f"It assumes that {_ASSUMPTIONS[hypotheses[0]]}"
        if mean.balanced:
            hypotheses += (f"All variables have one {common}, as the weights are balanced.",)
            bound = replace(bound, _statement=bound._statement._replace(hypotheses=hypotheses))
            said += f", and that all have one {common}"
        width, span = ends[1] - ends[0], whole[1] - whole[0]
        if vacuous := ends == whole if span == math.inf else width > _VACUOUS * span:
            warning = "the interval is vacuous at this delta: it is all but the whole range"
            warnings.warn(warning, stacklevel=3)
        estimate, side = min(max(estimate, ends[0]), ends[1]), self._alternative
        return Interval(estimate, *ends, self._delta, vacuous, bound, side, f"{said}.", test)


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
    study = Study(graph, delta, alternative, Settings(time_limit, seed, workers))
    values = study.column(door.rows(values, "values"), "values")
    lows, highs = _ranges(study, values, low, high)
    widths = highs - lows
    mean = study.weigh(weights, widths)
    estimate, least, most = (_mean(x, mean.shares) for x in (values, lows, highs))
    span, kept = float(mean.shares @ widths), mean.variables.kept
    below = above = None
    if len(kept):  # else every variable that counts is a constant
        x, a = (values - lows)[kept] / widths[kept], (mean.shares * widths)[kept] / span
        below = _against(mean, x, a, span, study.level) if study.has_low else None
        above = _against(mean, 1 - x, a, span, study.level) if study.has_high else None
    ends = _inwards(least, span, below), -_inwards(-most, span, above)
    test = _Test(least, most, span, below, above, study.has_low, study.has_high)
    return study.interval(mean, "mean", estimate, ends, (least, most), test)


def _against(mean: WeightedMean, x: Floats, a: Floats, span: float, level: float) -> Wealth | Tail:
    """The evidence against low means of the x, which are the values on a scale from 0 to 1."""
    if (w := mean.holder) is None:
        return Tail(float(a @ x), mean.bound.denominator / span / span, level)
    if mean.variables.field is None:
        x, a, w = merged(x, a, w, mean.variables.components)
    return Wealth(x, a, w, level)


def _ranges(study: Study, values: Floats, low: Any, high: Any) -> tuple[Floats, Floats]:
    lows, highs = study.column(low, "low"), study.column(high, "high")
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
    study = Study(graph, delta, alternative, Settings(time_limit, seed, workers))
    values = study.column(door.rows(values, "values"), "values")
    mean = study.weigh(weights, np.ones(len(values)))
    refuse_equations(mean.variables, "a quantile")
    numbers, a = values[mean.variables.kept], mean.shares[mean.variables.kept]
    if a.min() == a.max():
        ordered, reached = np.sort(numbers), np.arange(1, len(a) + 1) / len(a)
        estimate = np.quantile(ordered, q)
    else:
        order = np.argsort(numbers)
        ordered, reached = numbers[order], np.cumsum(a[order], dtype=np.longdouble)
        estimate = ordered[min(int(np.searchsorted(reached, q - RANK_MARGIN)), len(a) - 1)]
    limit = _share_limit(mean, a, study.level)
    low, high = -math.inf, math.inf
    if study.has_low and (below := 1 - limit(1 - q)) >= 0:
        low = float(ordered[np.searchsorted(reached, below, "right")])
    if study.has_high and (above := limit(q)) <= reached[-1]:
        high = float(ordered[np.searchsorted(reached, above)])
    return study.interval(mean, "q-quantile", float(estimate), (low, high))


def _share_limit(mean: WeightedMean, a: Floats, level: float) -> Callable[[float], float]:
    """Without Hölder weights, a share of indicators still has the tail of any mean in [0, 1]."""
    if (w := mean.holder) is not None:
        return ShareLimit(a, w, level)
    deviation = math.sqrt(mean.bound.denominator * level / 2)
    return lambda q: q + deviation + RANK_MARGIN
