"""Concentration and generalisation bounds, for independent and for graph-dependent variables.

Each is a `TailBound`: P(Z ≥ offset + t) ≤ exp(−2t²/D) for every t > 0. A bound on a graph rests
on a checked certificate, never on a lower bound. It holds only if the graph is a dependency graph:
any two *sets* of vertices with no edge between them are independent.
`forest_complexity.dependency` builds such graphs. Every call that takes a graph takes a
`dependency.Sources` too.

Examples
--------
>>> from forest_complexity import bounds, dependency
>>> best = bounds.rank(dependency.windows(1000, 1), 1 / 1000, statistic="sum")[0]
>>> best.theorem, round(best.deviation(0.05), 4)
('sums', 0.067)
"""

from importlib import import_module
from typing import Any

from .._model.certificates import SourceBlocks
from ._call import Settings as Settings  # for the command line, and not public
from ._classes import excess_risk, finite_class, kernel_class, uniform
from ._intervals import Interval, mean_interval, quantile_interval, ratio_interval, risk_interval
from ._intervals import ratios_on as ratios_on  # likewise
from ._ranking import Ranking, rank, sample_size
from ._ranking import ranked as ranked  # likewise
from ._stability import (
    LearnerConstants,
    kernel_constants,
    m_dependent_stability,
    ridge_constants,
    stability,
)
from ._tail import TailBound
from ._theorems import TABLE as _TABLE
from ._theorems.azuma import azuma
from ._theorems.elimination import elimination
from ._theorems.forest import forest
from ._theorems.hoeffding import hoeffding
from ._theorems.influence import influence
from ._theorems.janson import janson
from ._theorems.m_dependent import m_dependent
from ._theorems.mcdiarmid import mcdiarmid
from ._theorems.sources import sources
from ._theorems.sums import sums
from ._theorems.tree import tree
from ._witnesses.checkers import FractionalColouring, SumWeights

__all__ = [
    "FractionalColouring",
    "Interval",
    "LearnerConstants",
    "Ranking",
    "SourceBlocks",
    "SumWeights",
    "TailBound",
    "azuma",
    "elimination",
    "excess_risk",
    "finite_class",
    "forest",
    "hoeffding",
    "influence",
    "janson",
    "kernel_class",
    "kernel_constants",
    "m_dependent",
    "m_dependent_stability",
    "mcdiarmid",
    "mean_interval",
    "quantile_interval",
    "rank",
    "ratio_interval",
    "ridge_constants",
    "risk_interval",
    "sample_size",
    "sources",
    "stability",
    "sums",
    "tree",
    "uniform",
]


def __getattr__(name: str) -> Any:
    """A theorem's line in the table is enough to publish its call. The imports are for editors."""
    if name not in _TABLE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"._theorems.{name}", __name__), name)
