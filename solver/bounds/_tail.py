"""`TailBound`, the one form that every inequality takes."""

import math
import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError, show
from .._files.printed import Facts
from .._model.door import log_odds, real
from ._says import Statement, Value, as_latex_list, as_text, figure


@dataclass(frozen=True, repr=False, eq=False)
class TailBound:
    """P(Z ≥ offset + t) ≤ exp(−2t²/D) for every t > 0.

    The functions of `forest_complexity.bounds` make these. ``print`` shows the whole statement.
    A union bound over N functions has N times that tail.

    Attributes
    ----------
    denominator : float
        D.
    offset : float
        0 where Z is a quantity less its mean.
    ceiling : float
        The most that Z can be. A deviation this large says nothing.
    effective_sample_size : float or None
        So many independent variables give the same D for a mean: (Σc)²/D, or n²/λ for a learner.
    log_factor : float
        ln N for a union bound, and otherwise 0.
    theorem, source : str
        A short name, and what to cite.
    quantity : str
        What Z is.
    hypotheses : tuple of str
        What the data must satisfy. No program can check these.
    numbers : mapping
        The numbers that went into D and the offset, by their symbols.
    certificate
        The checked witness that D rests on, or None.
    weights : dict or None
        For a bound on a mean over a graph, each variable's share in it, by label. They sum to 1.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bound = bounds.mcdiarmid([1, 2, 3, 4])
    >>> bound.denominator, round(bound.tail(5), 4), round(bound.deviation(0.05), 4)
    (30.0, 0.1889, 6.7034)
    """

    _statement: Statement
    denominator: float
    numbers: Mapping[str, Value]
    offset: float = field(default=0.0, kw_only=True)
    ceiling: float = field(default=math.inf, kw_only=True)
    certificate: Any = field(default=None, kw_only=True)
    effective_sample_size: float | None = field(default=None, kw_only=True)
    log_factor: float = field(default=0.0, kw_only=True)
    _notes: tuple[str, ...] = field(default=(), kw_only=True)
    _shares: tuple[Sequence[Hashable], Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not math.isfinite(self.denominator):
            raise InputError("the bound's denominator overflows; scale the inputs down")

    @property
    def theorem(self) -> str:
        return self._statement.theorem

    @property
    def source(self) -> str:
        return self._statement.source

    @property
    def quantity(self) -> str:
        return as_text(self._statement.quantity)

    @property
    def hypotheses(self) -> tuple[str, ...]:
        return tuple(map(as_text, self._statement.hypotheses))

    @cached_property
    def weights(self) -> dict[Hashable, float] | None:
        return self._shares and dict(zip(self._shares[0], self._shares[1].tolist(), strict=True))

    def tail(self, x: ArrayLike) -> Any:
        """The bound on P(Z ≥ x), for a number or an array. It is 1 for x ≤ offset."""
        tail = np.exp(self.log_tail(x))
        return tail if tail.ndim else float(tail)

    def log_tail(self, x: ArrayLike) -> Any:
        """The natural logarithm of `tail`, which stays accurate where that underflows to 0."""
        t = _thresholds(x) - self.offset
        with np.errstate(all="ignore"):  # D = 0 says that Z never passes the offset
            log = np.where(t > 0, -2 * np.square(t / math.sqrt(self.denominator)), 0.0)
        log = np.minimum(log + self.log_factor, 0.0)
        return log if log.ndim else float(log)

    def deviation(self, delta: float, sides: int = 1) -> float:
        """What Z stays under with probability at least 1 − delta; with ``sides=2``, what |Z| does.

        It warns if the answer is vacuous.
        """
        if self.is_vacuous(delta, sides):
            warnings.warn(
                f"the {self.theorem} bound is vacuous at this delta: the deviation is at least "
                f"{figure(self.ceiling)}, the most that the quantity can be",
                stacklevel=2,
            )
        return self._deviation(delta, sides)

    def is_vacuous(self, delta: float, sides: int = 1, *, training_error: float = 0) -> bool:
        """Whether the deviation reaches the ceiling, and so says nothing.

        For a stability bound, give the training error to ask whether the bound on the risk does.
        """
        reached = real(training_error, "training_error") + self._deviation(delta, sides)
        return reached >= self.ceiling

    def summary(self, delta: float = 0.05, sides: int = 1) -> str:
        """The theorem, its hypotheses and its numbers, as text."""
        return self._facts(delta, sides).terminal(indent=12, width=100)

    def latex(self, delta: float = 0.05, sides: int = 1) -> str:
        """The same as `summary`, as a LaTeX list that needs no package."""
        return as_latex_list(self._rows(delta, sides))

    def record(self, delta: float = 0.05, sides: int = 1) -> dict[str, Any]:
        """One row for a data frame: plain numbers and text, under the same keys for every bound."""
        return {
            "theorem": self.theorem,
            "denominator": self.denominator,
            "offset": self.offset,
            "deviation": self._deviation(delta, sides),
            "delta": float(delta),
            "sides": int(sides),
            "vacuous": self.is_vacuous(delta, sides),
            "ceiling": self.ceiling,
            "effective_sample_size": self.effective_sample_size,
            "source": self.source,
        }

    def _deviation(self, delta: float, sides: int) -> float:
        odds = self.log_factor + log_odds(delta, sides)
        return self.offset + math.sqrt(self.denominator) * math.sqrt(odds / 2)

    def _rows(self, delta: float, sides: int) -> list[tuple[str, str]]:
        statement = self._statement
        shift = f"{figure(self.offset)} + " if self.offset else ""
        factor = "N·" if self.log_factor else ""
        numbers = {**self.numbers, "D": self.denominator}
        deviation = f"{'Z' if sides == 1 else '|Z|'} ≤ {figure(self._deviation(delta, sides))}"
        size = self.effective_sample_size
        worth = () if size is None else (f"The effective sample size is ${size:.6g}$.",)
        sections = {
            "theorem": [f"The {statement.theorem} bound. Source: {statement.source}."],
            "bound": [
                f"$P(Z ≥ {shift}t) ≤ {factor}exp(−2t²/D)$ for all $t > 0$,",
                f"where $Z$ is {statement.quantity}.",
                f"{statement.formula}.",
            ],
            "hypotheses": statement.hypotheses,
            "numbers": [", ".join(f"${name} = {figure(x)}$" for name, x in numbers.items())],
            "notes": (*worth, *self._notes),
            "deviation": [f"${deviation}$ with probability at least $1 − {float(delta)}$."],
        }
        if self.is_vacuous(delta, sides):
            sections["vacuous"] = [f"This says nothing: $Z ≤ {figure(self.ceiling)}$ always holds."]
        return [
            ("" if i else name, text)
            for name, texts in sections.items()
            for i, text in enumerate(texts)
        ]

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        return (
            f"TailBound(theorem={self.theorem!r}, denominator={self.denominator:.12g}, "
            f"offset={self.offset:.12g})"
        )

    def _repr_html_(self) -> str:
        return self._facts(0.05, 1).html()

    def _facts(self, delta: float, sides: int) -> Facts:
        return Facts([(name, as_text(text)) for name, text in self._rows(delta, sides)])


def _thresholds(x: ArrayLike) -> Any:
    try:
        values = np.asarray(x, np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.array(math.nan)
    if np.isnan(values).any():
        raise InputError(f"x must be a number or an array of numbers, with no NaN, not {show(x)}")
    return values
