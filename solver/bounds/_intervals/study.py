"""What both intervals start from: the user's values and options, matched and validated."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from forest_complexity._data import align, door
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.scalars import log_odds
from forest_complexity._witnesses.sums.check import Floats

from .._form import says
from .._inputs.call import Call, Search
from .._theorems.weighted_mean import is_balanced, weighted_mean
from .interval import Interval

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
            numbers = align.numbers(self.vertices, data, name)
            self.vertices = align.anchored(self.vertices, data)
            return numbers
        return align.each(self.vertices, data, name)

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
