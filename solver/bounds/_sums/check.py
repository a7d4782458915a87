"""From a witness to the weights that it proves. This shares no code with what finds witnesses.

Each function but the last describes a random independent set, and gives at most the chance that
each vertex is in it.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.errors import InvalidCertificate, show
from forest_complexity._data.graph import LabelledGraph

Floats = NDArray[np.float64]


class Ratios(NamedTuple):
    """w = part / whole. The two are kept apart so that whole numbers give an exact D."""

    part: Floats
    whole: Floats

    def costs(self, c: Floats) -> Floats:
        """c²/w."""
        return np.where(self.part == c, c * self.whole, c * c * (self.whole / self.part))


def from_clocks(graph: LabelledGraph, rates: Floats) -> Ratios:
    """The vertices whose exponential clock rings before that of any neighbour."""
    _require(rates > 0, graph.labels, "has no positive rate")
    around = np.bincount(graph.tails, rates[graph.heads], graph.n)
    return Ratios(rates, rates + around + np.bincount(graph.heads, rates[graph.tails], graph.n))


def from_clocks_of_readers(readers: Any) -> Ratios:
    """The same with equal rates and no graph. A neighbour counted twice only lowers w."""
    others = np.maximum(np.diff(readers.indptr) - 1.0, 0)
    n = readers.shape[1]
    return Ratios(np.ones(n), np.minimum(1 + readers.T @ others, n))


def from_intervals(graph: LabelledGraph, starts: Floats, ends: Floats, horizons: Floats) -> Ratios:
    """The vertices whose interval [start, end) holds a uniform time before the horizon."""
    inside = (starts >= 0) & (starts < ends) & (ends <= horizons)
    _require(inside, graph.labels, "has an interval that is empty or passes the horizon")
    u, v = graph.tails, graph.heads
    apart = (horizons[u] == horizons[v]) & ((ends[u] <= starts[v]) | (ends[v] <= starts[u]))
    if not apart.all():
        a, b = (show(graph.labels[end[apart.argmin()]]) for end in (u, v))
        raise InvalidCertificate(f"the intervals of the neighbours {a} and {b} may meet")
    return Ratios(ends - starts, horizons)


def from_loads(readers: Any, labels: Sequence[Hashable], ratios: Ratios) -> Ratios:
    """Finner's condition. The readers of a source have Σw ≤ 1 if no whole is below their Σpart."""
    part, whole = ratios
    _require((part > 0) & (part <= whole), labels, "has a weight outside (0, 1]")
    loads = np.repeat(readers @ part, np.diff(readers.indptr))
    fits = np.ones(len(part), bool)
    fits[readers.indices[whole[readers.indices] < loads]] = False
    _require(fits, labels, "reads a source whose readers may weigh more than 1")
    return ratios


def _require(holds: NDArray[np.bool_], labels: Sequence[Hashable], fault: str) -> None:
    if not holds.all():
        raise InvalidCertificate(f"variable {show(labels[int(holds.argmin())])} {fault}")
