"""Methods against the optimum."""

import math
import os
from typing import TYPE_CHECKING

import numpy as np

from forest_complexity._compare.comparison import Comparison
from forest_complexity._compare.rows import BEST_KNOWN, OPTIMUM
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import FilePath

from ._canvas import chart, legend, set_literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INSTANT = 1e-3  # seconds: shorter times are mostly noise, and count as equal


def methods(
    comparison: Comparison | FilePath, *, profile: bool | str = False, ax: "Axes | None" = None
) -> "Axes":
    """Draw a dot for each row of a comparison, at λ over the optimum or the best known value.

    Parameters
    ----------
    comparison
        What `compare` returned, or the path of its results file. Failed rows have no dot.
    profile
        Draw a performance profile instead: for each method, the share of its rows that come within
        a factor of the best λ. With ``"seconds"``, it is the share that reach the best λ within a
        factor of the quickest row to do so. A failed row never counts.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> ax = fc.plot.methods(fc.compare(["petersen", "karate"], "layering"))
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['layering']
    """
    if isinstance(comparison, str | os.PathLike):
        comparison = Comparison.load(comparison)
    if not isinstance(comparison, Comparison):
        raise InputError(f"methods needs what compare returns, not {show(comparison)}")
    if profile not in (False, True, "value", "seconds"):
        raise InputError(f'profile must be True, False, "value" or "seconds", not {show(profile)}')
    means = {s.method: 1 + s.mean_gap for s in comparison.summary if s.mean_gap is not None}
    if not means:
        raise InputError("the comparison has no finished row to draw")
    if profile:
        return _draw_profile(chart(ax), comparison, timed=profile == "seconds")
    ax = chart(ax, height=1.4 + 0.45 * len(means))
    marks = _draw_rows(ax, comparison, list(means))
    marks["geometric mean"] = ax.scatter(
        list(means.values()), range(len(means)), s=420, marker="|", color="C3"
    )
    ax.set_yticks(range(len(means)), list(means))
    for text, name in zip(ax.get_yticklabels(), means, strict=True):
        set_literal(text, name)
    ax.set(ylim=(len(means) - 0.5, -0.5), xlabel=_ratio_label(comparison))
    _scale_ratios(ax)
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3, "fontsize": "small"}
    legend(ax, list(marks.values()), list(marks), handletextpad=0.1, columnspacing=1, **above)
    return ax


def _draw_rows(ax: "Axes", comparison: Comparison, names: list[str]) -> dict[str, object]:
    """A graph has the same height in each method's band, so that equal ratios hide no dot."""
    graphs = dict.fromkeys(row.graph for row in comparison.rows)
    shifts = dict(zip(graphs, np.linspace(-0.35, 0.35, len(graphs) + 2)[1:-1], strict=True))
    marks: dict[str, object] = {}
    for target, face in [(OPTIMUM, "C0"), (BEST_KNOWN, "none")]:
        rows = [row for row in comparison.rows if row.gap_to == target]
        if rows:
            ratios = [1 + (row.gap or 0) for row in rows]
            heights = [names.index(row.method) + shifts[row.graph] for row in rows]
            marks[f"against the {target}"] = ax.scatter(
                ratios, heights, s=16, facecolors=face, edgecolors="C0", linewidths=0.8, alpha=0.7
            )
    return marks


def _draw_profile(ax: "Axes", comparison: Comparison, timed: bool) -> "Axes":
    """Dolan and Moré's profile: the distribution function of each method's ratios."""
    ratios = np.array(_time_ratios(comparison) if timed else _value_ratios(comparison))
    owners = np.array([row.method for row in comparison.rows], object)
    worst = ratios[np.isfinite(ratios)].max(initial=1.01)
    lines = {}
    for number, name in enumerate(line.method for line in comparison.summary):
        own = np.sort(ratios[owners == name])
        steps = np.unique([1, *own[np.isfinite(own)], worst**1.05])
        shares = np.searchsorted(own, steps, side="right") / len(own)
        style = ("-", "--", "-.", ":")[number % 4]  # so that equal curves hide none
        (lines[name],) = ax.step(steps, shares, where="post", linestyle=style)
    label = "seconds to the best λ / the least of any row" if timed else _ratio_label(comparison)
    ax.set(xlabel=label, ylabel="share of rows within that factor", ylim=(-0.03, 1.03))
    ax.yaxis.set_major_formatter("{x:.0%}")
    _scale_ratios(ax)
    legend(ax, list(lines.values()), list(lines), loc="lower right")
    return ax


def _value_ratios(comparison: Comparison) -> list[float]:
    return [math.inf if row.gap is None else 1 + row.gap for row in comparison.rows]


def _time_ratios(comparison: Comparison) -> list[float]:
    rows = comparison.rows
    times = [max(row.seconds or 0, _INSTANT) if row.gap == 0 else math.inf for row in rows]
    least: dict[str | None, float] = {}
    for row, seconds in zip(rows, times, strict=True):
        least[row.fingerprint] = min(seconds, least.get(row.fingerprint, math.inf))
    return [
        seconds / least[row.fingerprint] if row.gap == 0 else math.inf
        for row, seconds in zip(rows, times, strict=True)
    ]


def _ratio_label(comparison: Comparison) -> str:
    unproved = any(row.gap_to == BEST_KNOWN for row in comparison.rows)
    return "λ / optimum or best known value" if unproved else "λ / optimum"


def _scale_ratios(ax: "Axes") -> None:
    from matplotlib.ticker import LogLocator

    worst = ax.dataLim.x1
    if worst > 5:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if worst < 1000 else (1,)))
        ax.minorticks_off()
    elif worst < 1.01:
        ax.set_xlim(0.9995, 1.0105)
    ax.xaxis.set_major_formatter("{x:g}×")
