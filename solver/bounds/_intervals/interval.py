"""`Interval`: what `mean_interval` and `quantile_interval` return."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from decimal import ROUND_FLOOR
from typing import Any

from forest_complexity._data.errors import InputError
from forest_complexity._data.legible import legible
from forest_complexity._data.scalars import real

from .._form import TailBound
from .._form.display import DIGITS, figure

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
