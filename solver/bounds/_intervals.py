"""From observed values to a confidence interval that holds at this sample size.

A `Study` reads the model and matches the user's columns to it. `Study.weigh` finds the shares and
the Hölder weights of their mean. A part of `_evidence` turns those and the values into the ends,
and `Confidence.interval` reports them with what they assume. A risk has no columns, so it takes its
shares and weights from the bound for a mean loss.
"""

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR
from functools import partial
from typing import Any

import numpy as np

from .._errors import InputError, legible, show
from .._model import door, matching
from .._model.door import log_odds, non_negative, real
from . import _says as says
from ._call import Settings, checked_range, variables_of
from ._classes import log_of_size, mean_loss
from ._evidence import RANK_MARGIN, ShareLimit, Tail, Wealth, largest_risk, merged
from ._says import DIGITS, figure
from ._tail import TailBound
from ._theorems.influence import refuse_equations
from ._theorems.sums import WeightedMean, holder_weights, is_balanced, weighted_mean
from ._witnesses.checkers import Floats
from ._witnesses.variables import read

_WIDTH_DIGITS = 4  # the digits that are shown, from the width's first
_MANY = 20  # so many values with no tie come from a law that reaches no limit exactly
_ALTERNATIVES = ("two-sided", "less", "greater")
_VACUOUS = 0.99  # of the range. An interval for a mean hardly ever fills it exactly.
_GAMMA = 0.95  # PAC-Bayes holds for any γ in (0, 1) that is fixed beforehand
_ASSUMPTIONS = {
    says.INDEPENDENT: "the variables are independent",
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
        The mean, the ratio or the quantile of the values, or the training error. It need not be in
        the middle.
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
    _target: str  # what it encloses, in our own words
    _test: Callable[[float], float] | None = None

    @property
    def weights(self) -> dict[Hashable, float]:
        return self.bound.weights or {}

    def p_value(self, m: float) -> float:
        """The p-value of the hypothesis that the mean or ratio is m, against ``alternative``.

        It is at most ``delta`` just where m lies outside the interval. It is valid at every level,
        and tuned to that one.
        """
        if self._test is None:
            raise InputError("p_value is for a mean or a ratio: ask whether the interval has m")
        return self._test(real(m, "m"))

    def record(self) -> dict[str, Any]:
        """One row for a data frame: the estimate, the ends and what they rest on."""
        ends = {"estimate": self.estimate, "low": self.low, "high": self.high}
        record = self.bound.record(self.delta, 2 if self.alternative == "two-sided" else 1)
        del record["deviation"]  # it is the bound's, and not the distance to an end
        return ends | record | {"vacuous": self.vacuous, "alternative": self.alternative}

    def latex(self) -> str:
        """The ends, the estimate and the assumption, as a LaTeX list that needs no package."""
        estimate, low, high = (text.replace("inf", "∞") for text in self._figures())
        chance = f"with probability at least $1 − {self.delta}$"
        rows = [
            ("interval", f"$[{low}, {high}]$ encloses {self._target} {chance}."),
            ("estimate", "There is none." if math.isnan(self.estimate) else f"${estimate}$"),
            ("assumption", self.assumption),
            ("source", f"The method is {says.OUR_PROOFS}."),
        ]
        return says.as_latex_list(rows + [("vacuous", "This says nothing.")] * self.vacuous)

    def __str__(self) -> str:
        return legible(f"{self!r}\n{self.assumption}")

    def __repr__(self) -> str:
        estimate, low, high = self._figures()
        side = "" if self.alternative == "two-sided" else f", alternative={self.alternative!r}"
        return f"Interval(estimate={estimate}, low={low}, high={high}, delta={self.delta}{side})"

    def _figures(self) -> tuple[str, str, str]:
        """The ends are rounded outwards, and a narrow interval gets the digits that it needs."""
        width, digits = self.high - self.low, DIGITS
        if 0 < width < abs(self.estimate):
            digits = max(DIGITS, _WIDTH_DIGITS + int(math.log10(abs(self.estimate) / width)))
        low, high = figure(self.low, digits, ROUND_FLOOR), figure(self.high, digits)
        return f"{self.estimate:.{digits}g}", low, high


class Confidence:
    """The user's ``delta`` and ``alternative``, validated.

    Attributes
    ----------
    level
        ln(1/α), where α is the probability that one end of the interval misses.
    has_low, has_high
        Which ends come from the data. An alternative leaves the other at the end of the range.
    """

    def __init__(self, delta: Any, alternative: Any) -> None:
        if not isinstance(alternative, str) or alternative not in _ALTERNATIVES:
            choices = ", ".join(map(repr, _ALTERNATIVES))
            raise InputError(f"alternative must be one of {choices}, not {show(alternative)}")
        self.level = log_odds(delta, 2 if alternative == "two-sided" else 1)
        self.has_low, self.has_high = alternative != "less", alternative != "greater"
        self._delta, self._alternative = float(delta), alternative

    def interval(
        self,
        bound: TailBound,
        target: str,
        estimate: float,
        ends: tuple[float, float],
        whole: tuple[float, float] = (-math.inf, math.inf),
        test: Callable[[float], float] | None = None,
        also: str = "",
        stacklevel: int = 3,
    ) -> Interval:
        """``also`` is a clause with what it assumes beside the model."""
        said = f"It assumes that {_ASSUMPTIONS[bound._statement.hypotheses[0]]}{also}."
        width, span = ends[1] - ends[0], whole[1] - whole[0]
        if vacuous := ends == whole if span == math.inf else width > _VACUOUS * span:
            warning = "the interval is vacuous at this delta: it is all but the whole range"
            warnings.warn(warning, stacklevel=stacklevel)
        estimate, side = min(max(estimate, ends[0]), ends[1]), self._alternative
        return Interval(estimate, *ends, self._delta, vacuous, bound, side, said, target, test)


class Study:
    """The model of an interval, to which the user's columns are matched."""

    def __init__(self, graph: Any, asked: Settings) -> None:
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

    def weigh(self, weights: Any, widths: Floats, common: str) -> tuple[WeightedMean, str]:
        """The mean, and what balanced weights assume: that all variables share a ``common``."""
        mean = weighted_mean(self._terms, weights, widths, self._budget, self.vertices)
        if not is_balanced(weights):
            return mean, ""
        statement = mean.bound._statement
        shared = f"All variables have one {common}, as the weights are balanced."
        statement = statement._replace(hypotheses=(*statement.hypotheses, shared))
        bound = replace(mean.bound, _statement=statement)
        return mean._replace(bound=bound), f", and that all have one {common}"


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
    asked, study = Confidence(delta, alternative), Study(graph, Settings(time_limit, seed, workers))
    values = study.column(door.rows(values, "values"), "values")
    lows, highs = _ranges(study, values, low, high)
    widths = highs - lows
    mean, also = study.weigh(weights, widths, "mean")
    estimate, least, most = (_mean(x, mean.shares) for x in (values, lows, highs))
    span, kept = float(mean.shares @ widths), mean.variables.kept
    below = above = None
    if len(kept):  # else every variable that counts is a constant
        x, a = (values - lows)[kept] / widths[kept], (mean.shares * widths)[kept] / span
        below = _against(mean, x, a, span, asked.level) if asked.has_low else None
        above = _against(mean, 1 - x, a, span, asked.level) if asked.has_high else None
    ends = _inwards(least, span, below), -_inwards(-most, span, above)
    test = _Test(least, most, span, below, above, asked.has_low, asked.has_high)
    return asked.interval(mean.bound, "the mean", estimate, ends, (least, most), test, also)


def ratio_interval(
    numerator: Any,
    denominator: Any,
    graph: Any,
    delta: float = 0.05,
    *,
    weights: Any = None,
    alternative: str = "two-sided",
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Interval:
    """An interval for the expectation of the numerators' mean, over that of the denominators'.

    Precision, recall and the mean of a subgroup are such ratios. If all denominators are 0, the
    estimate is NaN and the interval is the whole range.

    Parameters
    ----------
    numerator, denominator
        One of each for each variable, with 0 ≤ numerator ≤ denominator ≤ 1. They are matched as the
        values of `mean_interval` are. To scale them, use a number that is fixed beforehand.
    graph, delta, alternative, time_limit, seed, workers
        As for `mean_interval`. Influences with noise are refused.
    weights
        The fixed weights of both means. ``"balanced"`` needs all variables to have one ratio.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> flagged = [i % 5 == 0 for i in range(1000)]
    >>> right = [i % 5 == 0 and i % 25 != 0 for i in range(1000)]
    >>> bounds.ratio_interval(right, flagged, nx.cycle_graph(1000))
    Interval(estimate=0.8, low=0.645335, high=0.908993, delta=0.05)
    """
    asked, study = Confidence(delta, alternative), Study(graph, Settings(time_limit, seed, workers))
    y = study.column(door.rows(numerator, "numerator"), "numerator")
    z = study.column(door.rows(denominator, "denominator"), "denominator")
    for v in np.flatnonzero((y < 0) | (y > z) | (z > 1))[:1].tolist():
        raise InputError(
            f"a ratio needs 0 ≤ numerator ≤ denominator ≤ 1, but vertex "
            f"{show(study.vertices.labels[v])} has {show(float(y[v]))} over {show(float(z[v]))}"
        )
    mean, also = study.weigh(weights, np.ones(len(y)), "ratio of means")
    return _ratio(mean, also, asked, y, z)


def ratios_on(graph: Any, weights: Floats, delta: float) -> Callable[[Floats, Floats], Interval]:
    """`ratio_interval` for many valid pairs of arrays, with one search for the Hölder weights."""
    weighed = Study(graph, Settings()).weigh(weights, np.ones(len(weights)), "ratio of means")
    return partial(_ratio, *weighed, Confidence(delta, "two-sided"))


def _ratio(mean: WeightedMean, also: str, asked: Confidence, y: Floats, z: Floats) -> Interval:
    refuse_equations(mean.variables, "a ratio")
    y, z, a = (column[mean.variables.kept] for column in (y, z, mean.shares))
    estimate = _mean(y, a) / divisor if (divisor := _mean(z, a)) else math.nan
    below = _against(mean, y, a, 1, asked.level, z) if asked.has_low else None
    above = _against(mean, z - y, a, 1, asked.level, z) if asked.has_high else None
    ends = _inwards(0.0, 1, below), -_inwards(-1.0, 1, above)
    test = _Test(0, 1, 1, below, above, asked.has_low, asked.has_high)
    target = "the ratio of means"
    return asked.interval(mean.bound, target, estimate, ends, (0, 1), test, also, stacklevel=4)


def _against(
    mean: WeightedMean, x: Floats, a: Floats, span: float, level: float, z: Floats | None = None
) -> Wealth | Tail:
    """The evidence against low means of the x, or low ratios to the z, on a scale from 0 to 1."""
    if (w := holder_weights(mean.bound)) is None:
        divisor = 1.0 if z is None else float(a @ z)
        return Tail(float(a @ x), mean.bound.denominator / span / span, level, divisor)
    if mean.variables.field is None:
        z = None if z is None else merged(z, a, w, mean.variables.components)[0]
        x, a, w = merged(x, a, w, mean.variables.components)
    return Wealth(x, a, w, level, z)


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
    asked, study = Confidence(delta, alternative), Study(graph, Settings(time_limit, seed, workers))
    values = study.column(door.rows(values, "values"), "values")
    mean, also = study.weigh(weights, np.ones(len(values)), "q-quantile")
    refuse_equations(mean.variables, "a quantile")
    numbers, a = values[mean.variables.kept], mean.shares[mean.variables.kept]
    if a.min() == a.max():
        ordered, reached = np.sort(numbers), np.arange(1, len(a) + 1) / len(a)
        estimate = np.quantile(ordered, q)
    else:
        order = np.argsort(numbers)
        ordered, reached = numbers[order], np.cumsum(a[order], dtype=np.longdouble)
        estimate = ordered[min(int(np.searchsorted(reached, q - RANK_MARGIN)), len(a) - 1)]
    limit = _share_limit(mean, a, asked.level)
    low, high = -math.inf, math.inf
    if asked.has_low and (below := 1 - limit(1 - q)) >= 0:
        low = float(ordered[np.searchsorted(reached, below, "right")])
    if asked.has_high and (above := limit(q)) <= reached[-1]:
        high = float(ordered[np.searchsorted(reached, above)])
    return asked.interval(
        mean.bound, f"the ${q}$-quantile", float(estimate), (low, high), also=also
    )


def _share_limit(mean: WeightedMean, a: Floats, level: float) -> Callable[[float], float]:
    """Without Hölder weights, a share of indicators still has the tail of any mean in [0, 1]."""
    if (w := holder_weights(mean.bound)) is not None:
        return ShareLimit(a, w, level)
    deviation = math.sqrt(mean.bound.denominator * level / 2)
    return lambda q: q + deviation + RANK_MARGIN


_MEAN_LOSS = says.Statement(
    "mean loss",
    says.HOLDER,
    "one fixed function's risk less its training error",
    "$D = 1/n_e$, where $n_e$ is the effective sample size of a mean",
    (says.GRAPH, says.RISK, says.LOSS),
)


def risk_interval(
    error: float,
    graph: Any,
    size: int | None = None,
    delta: float = 0.05,
    *,
    kl: float | None = None,
    weights: Any = None,
    alternative: str = "less",
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Interval:
    """An interval whose ``high`` bounds a learner's risk, however it chose from its class.

    It is never above the bound of `finite_class`, and is far below it where the error is small.
    The loss lies in [0, 1], and all points have one distribution. Give ``size`` or ``kl``.

    Parameters
    ----------
    error
        The training error, which is the mean loss.
    graph, time_limit, seed, workers
        As for `finite_class`. On a `dependency.Influences` a small error gains nothing.
    size
        The number of functions to choose from, which are fixed before the data are seen.
    delta
        The probability that the interval misses.
    kl
        For PAC-Bayes: KL(Q‖P) in nats, from a prior P that is fixed before the data are seen. The
        error and the risk are then means over functions drawn from the posterior Q.
    weights
        ``error`` must be the mean with these fixed weights. The ``"balanced"`` ones do not depend
        on the error, so a first call with any error gives them, as its ``weights``.
    alternative
        As for `mean_interval`, but by default there is only an upper end.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> round(bounds.risk_interval(0.01, nx.cycle_graph(1000), size=100).high, 4)
    0.0382
    """
    if not 0 <= real(error, "error") <= 1:
        raise InputError(f"error must be a mean loss from 0 to 1, not {show(error)}")
    if (size is None) == (kl is None):
        raise InputError("give either size=, for a finite class, or kl=, for PAC-Bayes")
    if is_balanced(weights) and time_limit is not None:
        raise InputError(
            "balanced weights may vary under a time limit, so error may be a mean with others. "
            "Give the very weights that it was computed with, as weights="
        )
    error, asked = real(error, "error"), Confidence(delta, alternative)
    if kl is None:
        level = asked.level + log_of_size(size)
    else:
        level = (asked.level + non_negative(kl, "kl") - math.log(1 - _GAMMA)) / _GAMMA
    bound = mean_loss(_MEAN_LOSS, graph, 0, 1, weights, Settings(time_limit, seed, workers))
    low = 1 - _risk_limit(bound, 1 - error, level) if asked.has_low else 0.0
    high = _risk_limit(bound, error, level) if asked.has_high else 1.0
    also = ", that all have one distribution"
    also += ", that the error is a mean with the interval's weights" * (weights is not None)
    also += f", and that the {'class' if kl is None else 'prior'} was fixed before the data"
    target = "the risk" if kl is None else "the mean risk under the posterior"
    return asked.interval(bound, target, error, (low, high), (0, 1), also=also)


def _risk_limit(mean: TailBound, error: float, level: float) -> float:
    if mean._shares is None:  # n independent points act as one with the Hölder weight n
        return largest_risk(error, np.ones(1), np.full(1, float(mean.numbers["n"])), level)
    if (w := holder_weights(mean)) is None:
        return min(error + math.sqrt(mean.denominator * level / 2), 1.0)
    shares = mean._shares[1]
    return largest_risk(error, shares[shares > 0], w, level)
