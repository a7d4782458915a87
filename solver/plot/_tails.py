"""Tail bounds side by side."""

from collections.abc import Iterable, Mapping
from itertools import chain, cycle
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from forest_complexity._data.errors import InputError, show

from ._canvas import chart, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from forest_complexity.bounds import TailBound

_DELTA = 0.05  # a bound that says nothing at this probability is marked as vacuous
_WIDEST = 8  # the axis is at most so many times as long as the tightest curve
_WIDEST_IF_VACUOUS = 3


def tails(
    bounds: "TailBound | Iterable[TailBound] | Mapping[Any, TailBound]",
    *,
    down_to: float = 1e-4,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw each bound on P(Z ≥ x), on a logarithmic scale.

    A bound that is vacuous, or far looser than the tightest, runs off the right edge.

    Parameters
    ----------
    bounds
        One `TailBound`, a sequence such as `bounds.rank` returns, or a mapping from labels to them.
        Without labels, each is named by its theorem.
    down_to
        The least probability to show.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> ax = fc.plot.tails({"n = 100": fc.bounds.hoeffding(100, 1)})
    >>> ax.get_legend().get_texts()[0].get_text()
    'n = 100'
    """
    labelled = _labelled(bounds)
    if not isinstance(down_to, Real) or not 0 < down_to < 1:
        raise InputError(f"down_to must be a probability between 0 and 1, not {show(down_to)}")
    # Curves may cross any part of the axes, so on our own the legend stands beside them.
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if ax is None else {}
    ax = chart(ax)
    # Not `deviation`, which would warn of a vacuous bound at a δ that the caller never chose.
    ends = [
        bound.offset + np.sqrt(bound.denominator * (bound.log_factor - np.log(down_to)) / 2)
        for _, bound in labelled
    ]
    vacuous = [bound.denominator > 0 and bound.is_vacuous(_DELTA) for _, bound in labelled]
    reach = 1.03 * _reach(ends, vacuous)
    lines = []
    # Bounds often coincide, and dashes let the one below show.
    styles = chain(["-"], cycle(["--", "-.", ":"]))
    for (_, bound), end, style in zip(labelled, ends, styles, strict=False):
        # Each curve gets its own points, as one may fall a thousand times sooner than another.
        x = np.r_[0, np.linspace(bound.offset, end, 200), end + 1e-9 * reach]
        lines += ax.plot(x, np.maximum(bound.tail(x), down_to / 10), linestyle=style)
    ax.set(yscale="log", xlim=(0, reach), ylim=(down_to, 1.5))
    ax.set(xlabel="x", ylabel="bound on P(Z ≥ x)")
    labels = [x + " (vacuous)" * idle for (x, _), idle in zip(labelled, vacuous, strict=True)]
    legend(ax, lines, labels, fontsize="small", **beside)
    return ax


def _reach(ends: list[float], vacuous: list[bool]) -> float:
    """How far the axis goes, given where each curve leaves it."""
    useful = [end for end, idle in zip(ends, vacuous, strict=True) if end > 0 and not idle]
    if useful:
        return min(max(useful), _WIDEST * min(useful))
    others = [end for end in ends if end > 0] or [1.0]
    return min(max(others), _WIDEST_IF_VACUOUS * min(others))


def _labelled(bounds: Any) -> list[tuple[str, "TailBound"]]:
    from forest_complexity.bounds import TailBound

    if isinstance(bounds, Mapping):
        pairs = list(bounds.items())
    else:
        pairs = [(None, x) for x in (bounds if isinstance(bounds, Iterable) else [bounds])]
    if not pairs or not all(isinstance(bound, TailBound) for _, bound in pairs):
        raise InputError(f"tails needs one or more TailBounds, not {show(bounds)}")
    return [(bound.theorem if label is None else str(label), bound) for label, bound in pairs]
