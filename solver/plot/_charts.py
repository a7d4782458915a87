"""Charts of a solve's course, of methods against the optimum, and of tail bounds."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, cycle
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from .._compare.comparison import Comparison
from .._compare.rows import BEST_KNOWN, OPTIMUM
from .._errors import InputError, printable, show
from .._files.atomic import FilePath
from .._model.results import EliminationResult, Result, number_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

    from ..bounds import TailBound

_LONGEST_LABEL = 60


def pyplot() -> Any:
    """matplotlib is optional, so it is imported only to draw."""
    try:
        import matplotlib.pyplot
    except ImportError:
        raise ImportError(
            'plots need matplotlib: pip install matplotlib, or pip install ".[plot]" in the project'
        ) from None
    return matplotlib.pyplot


def _chart(ax: "Axes | None", height: float = 3.8) -> "Axes":
    """The caller's axes as they are, or new ones with a quiet frame."""
    if ax is not None:
        return ax
    new: Axes = pyplot().subplots(figsize=(6.4, height), layout="constrained")[1]
    new.spines[["top", "right"]].set_visible(False)
    new.grid(color="0.92")
    new.set_axisbelow(True)
    return new


def _legend(ax: "Axes", handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    # Labels are set afterwards, as matplotlib hides those that start with an underscore.
    box = ax.legend(handles, ["?"] * len(labels), frameon=False, **options)
    for text, label in zip(box.get_texts(), labels, strict=True):
        _set_literal(text, label)


def _set_literal(text: "Text", label: str) -> None:
    label = printable(label)
    if len(label) > _LONGEST_LABEL:
        label = label[: _LONGEST_LABEL - 1] + "…"
    text.set(text=label, parse_math=False, usetex=False)


def history(result: Result | EliminationResult, *, ax: "Axes | None" = None) -> "Axes":
    """Draw how λ fell and the lower bound rose during a solve. Λ lies in the band between them.

    For the result of `eliminate` it draws D, and Γ lies in the band.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> fc.plot.history(fc.solve(fc.instances.load("petersen"))).get_xlabel()
    'seconds'
    """
    if not isinstance(result, Result | EliminationResult):
        raise InputError(f"history needs the result of solve or eliminate, not {show(result)}")
    ax = _chart(ax)
    steps = [*result.history, (result.seconds, result.value, result.lower_bound)]
    seconds, values, lowers = np.array(steps, float).T
    ax.fill_between(seconds, lowers, values, step="post", color="0.5", alpha=0.12, linewidth=0)
    lines = [
        ax.step(seconds, series, where="post", marker="o", markevery=[-1], markersize=4)[0]
        for series in (values, lowers)
    ]
    proved = ", proved optimal" if result.optimal else ""
    value, lower = ("λ", "lower bound") if isinstance(result, Result) else ("D", "lower bound on Γ")
    labels = [f"{value} = {number_text(result.value)}{proved}"]
    _legend(ax, lines, [*labels, f"{lower} = {number_text(result.lower_bound)}"])
    # The first answers come within milliseconds, and can be thousands of times the last.
    if seconds[-1] > 20 * seconds[0] > 0:
        ax.set_xscale("log")
    if values[0] > 5 * lowers[0] > 0:
        ax.set_yscale("log")
    ax.set(xlabel="seconds", ylabel="value")
    return ax


# Methods against the optimum.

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
        return _draw_profile(_chart(ax), comparison, timed=profile == "seconds")
    ax = _chart(ax, height=1.4 + 0.45 * len(means))
    marks = _draw_rows(ax, comparison, list(means))
    marks["geometric mean"] = ax.scatter(
        list(means.values()), range(len(means)), s=420, marker="|", color="C3"
    )
    ax.set_yticks(range(len(means)), list(means))
    for text, name in zip(ax.get_yticklabels(), means, strict=True):
        _set_literal(text, name)
    ax.set(ylim=(len(means) - 0.5, -0.5), xlabel=_ratio_label(comparison))
    _scale_ratios(ax)
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3, "fontsize": "small"}
    _legend(ax, list(marks.values()), list(marks), handletextpad=0.1, columnspacing=1, **above)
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
    _legend(ax, list(lines.values()), list(lines), loc="lower right")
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


# Tail bounds side by side.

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
    ax = _chart(ax)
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
    _legend(ax, lines, labels, fontsize="small", **beside)
    return ax


def _reach(ends: list[float], vacuous: list[bool]) -> float:
    """How far the axis goes, given where each curve leaves it."""
    useful = [end for end, idle in zip(ends, vacuous, strict=True) if end > 0 and not idle]
    if useful:
        return min(max(useful), _WIDEST * min(useful))
    others = [end for end in ends if end > 0] or [1.0]
    return min(max(others), _WIDEST_IF_VACUOUS * min(others))


def _labelled(bounds: Any) -> list[tuple[str, "TailBound"]]:
    from ..bounds import TailBound

    if isinstance(bounds, Mapping):
        pairs = list(bounds.items())
    else:
        pairs = [(None, x) for x in (bounds if isinstance(bounds, Iterable) else [bounds])]
    if not pairs or not all(isinstance(bound, TailBound) for _, bound in pairs):
        raise InputError(f"tails needs one or more TailBounds, not {show(bounds)}")
    return [(bound.theorem if label is None else str(label), bound) for label, bound in pairs]
