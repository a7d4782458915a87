"""Methods against the optimum."""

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


def methods(comparison: Comparison | FilePath, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a dot for each row of a comparison, at λ over the optimum or the best known value.

    Parameters
    ----------
    comparison
        What `compare` returned, or the path of its results file. Failed rows are left out.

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
    means = {s.method: 1 + s.mean_gap for s in comparison.summary if s.mean_gap is not None}
    if not means:
        raise InputError("the comparison has no finished row to draw")
    ax = chart(ax, height=1.4 + 0.45 * len(means))
    marks = _draw_rows(ax, comparison, list(means))
    marks["geometric mean"] = ax.scatter(
        list(means.values()), range(len(means)), s=420, marker="|", color="C3"
    )
    ax.set_yticks(range(len(means)), list(means))
    for text, name in zip(ax.get_yticklabels(), means, strict=True):
        set_literal(text, name)
    ax.set(ylim=(len(means) - 0.5, -0.5), xlabel="λ / optimum")
    if f"against the {BEST_KNOWN}" in marks:
        ax.set_xlabel("λ / optimum or best known value")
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
