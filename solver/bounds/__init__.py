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

from ._classes import finite_class, kernel_class
from ._classical import azuma, hoeffding, m_dependent, mcdiarmid
from ._colouring.fractional import FractionalColouring
from ._form.tail import TailBound
from ._graphs import elimination, forest, janson, sources, sums, tree
from ._intervals import Interval, mean_interval, quantile_interval
from ._learners import LearnerConstants, kernel_constants, ridge_constants
from ._ranking import Ranking, rank
from ._sample_size import sample_size
from ._sources.certificate import SourceBlocks
from ._stability import m_dependent_stability, stability
from ._sums.choice import SumWeights
from ._uniform import excess_risk, uniform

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
    "janson",
    "kernel_class",
    "kernel_constants",
    "m_dependent",
    "m_dependent_stability",
    "mcdiarmid",
    "mean_interval",
    "quantile_interval",
    "rank",
    "ridge_constants",
    "sample_size",
    "sources",
    "stability",
    "sums",
    "tree",
    "uniform",
]
