"""The checkers of colourings and Hölder weights. They share no code with what finds them.

Each ``from_`` function turns a witness into the weights w that it proves. All but `from_loads`
describe a random independent set, and give at most the chance that each vertex is in it.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._errors import InvalidCertificate, show
from ..._model.graph import LabelledGraph

Floats = NDArray[np.float64]

_EDGES_AT_ONCE = 2**20
_ROUNDING = 1e-12  # relative: a smaller gain is not worth the loss of an exact value


@dataclass(frozen=True, repr=False, eq=False)
class FractionalColouring:
    """Weighted independent sets that cover each vertex at least once: `janson`'s certificate.

    Attributes
    ----------
    classes : list of (frozenset, Fraction)
        Each independent set with its weight.
    value : Fraction
        The total weight, which is at least the fractional chromatic number χ*.
    optimal : bool
        Whether ``value`` is proved to be χ*, to a relative 10⁻⁹.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.janson(nx.cycle_graph(5), 1).certificate
    FractionalColouring(value=5/2, classes=5, optimal=True)
    """

    value: Fraction
    optimal: bool
    _labels: Sequence[Hashable]
    _members: Any
    _copies: NDArray[np.int64]
    _colours: Any = None  # the whole colouring that its search began with, as a start for others

    @cached_property
    def classes(self) -> list[tuple[frozenset[Hashable], Fraction]]:
        columns, total = self._members.tocsc(), int(self._copies.sum())
        groups = np.split(columns.indices, columns.indptr[1:-1])
        return [
            (frozenset(self._labels[v] for v in group.tolist()), self.value * copies / total)
            for group, copies in zip(groups, self._copies.tolist(), strict=False)
        ]

    def _cover(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each vertex, the copies of classes that hold it, and the copies of all classes."""
        cover = (self._members @ self._copies).astype(np.float64)
        return cover, np.full(len(cover), float(self._copies.sum()))

    def __repr__(self) -> str:
        return (
            f"FractionalColouring(value={self.value}, classes={len(self._copies)}, "
            f"optimal={self.optimal})"
        )


def checked_colouring(
    graph: LabelledGraph, members: Any, copies: NDArray[np.int64], lower: float
) -> FractionalColouring:
    """Check a colouring, and price it in whole numbers, so that no rounding can flatter it.

    ``members`` is a Boolean CSR matrix of vertices by classes, and class j is used ``copies[j]``
    times. If every vertex is covered b times, the weights ``copies / b`` cover it once. ``lower``
    is at most χ*, and only decides whether the colouring is called optimal.
    """
    if (copies <= 0).any():
        raise InvalidCertificate("a class of the colouring has no positive weight")
    _require_independent(graph, members)
    cover = members @ copies
    if not cover.all():
        raise InvalidCertificate(f"vertex {show(graph.labels[int(cover.argmin())])} has no colour")
    value = Fraction(int(copies.sum()), int(cover.min()) if graph.n else 1)
    return FractionalColouring(value, value <= lower * (1 + 1e-9), graph.labels, members, copies)


def _require_independent(graph: LabelledGraph, members: Any) -> None:
    for start in range(0, graph.m, _EDGES_AT_ONCE):
        tails, heads = (ends[start : start + _EDGES_AT_ONCE] for ends in (graph.tails, graph.heads))
        clashes = members[tails].multiply(members[heads]).nonzero()[0]
        if len(clashes):
            u, v = graph.labels[tails[clashes[0]]], graph.labels[heads[clashes[0]]]
            raise InvalidCertificate(f"the neighbours {show(u)} and {show(v)} share a colour")


class Ratios(NamedTuple):
    """w = part / whole. The two are kept apart so that whole numbers give an exact D."""

    part: Floats
    whole: Floats

    def costs(self, c: Floats) -> Floats:
        """c²/w."""
        return np.where(self.part == c, c * self.whole, c * c * (self.whole / self.part))


@dataclass(frozen=True, repr=False, eq=False)
class SumWeights:
    """The checked weights that `sums` rests on.

    Attributes
    ----------
    weights : dict
        w for each variable: at most its chance to be in a random independent set or, with sources,
        a number such that the readers of each source have Σw ≤ 1. On a field it is c/(ρc).
    value : float
        Σ c²/w, with c = 1 if all are equal.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.sums(nx.path_graph("abc"), 1).certificate.weights["a"] > 0.4
    True
    """

    value: float
    _labels: Sequence[Hashable]
    _ratios: Ratios
    _colouring: FractionalColouring | None = None  # if one was tried, these weights are no worse

    @cached_property
    def weights(self) -> dict[Hashable, float]:
        part, whole = self._ratios
        return dict(zip(self._labels, (part / whole).tolist(), strict=True))

    def __repr__(self) -> str:
        return f"SumWeights(value={self.value:.12g}, variables={len(self._labels)})"


def cheaper(old: Ratios, new: Ratios, c: Floats, component: NDArray[np.int32]) -> Ratios:
    """Components are independent, so each may take its weights from another argument."""
    before, after = (np.bincount(component, ratios.costs(c)) for ratios in (old, new))
    gains = (after < before * (1 - _ROUNDING))[component]
    return Ratios(np.where(gains, new.part, old.part), np.where(gains, new.whole, old.whole))


def from_clocks(graph: LabelledGraph, rates: Floats) -> Ratios:
    """The vertices whose exponential clock rings before that of any neighbour."""
    _require(rates > 0, graph.labels, "has no positive rate")
    around = np.bincount(graph.tails, rates[graph.heads], graph.n)
    return Ratios(rates, rates + around + np.bincount(graph.heads, rates[graph.tails], graph.n))


def from_clocks_of_readers(readers: Any, rates: Floats) -> Ratios:
    """The same with no graph. A neighbour counted twice only lowers w."""
    others = readers.T @ (readers @ rates) - (readers.T @ np.ones(readers.shape[0])) * rates
    return Ratios(rates, np.minimum(rates + np.maximum(others, 0), rates.sum()))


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
