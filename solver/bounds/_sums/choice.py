"""The best checked weights for each component, and the certificate that they become."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .check import Floats, Ratios

_ROUNDING = 1e-12  # relative: a smaller gain is not worth the loss of an exact value


@dataclass(frozen=True, repr=False, eq=False)
class SumWeights:
    """The checked weights that `sums` rests on.

    Attributes
    ----------
    weights : dict
        w for each variable: at most its chance to be in a random independent set or, with sources,
        a number such that the readers of each source have Σw ≤ 1.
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

    @cached_property
    def weights(self) -> dict[Hashable, float]:
        part, whole = self._ratios
        return dict(zip(self._labels, (part / whole).tolist(), strict=True))

    def __repr__(self) -> str:
        return f"SumWeights(value={self.value:.12g}, variables={len(self._labels)})"


def certified(labels: Sequence[Hashable], ratios: Ratios, c: Floats) -> SumWeights:
    return SumWeights(math.fsum(ratios.costs(c).tolist()), labels, ratios)


def cheaper(old: Ratios, new: Ratios, c: Floats, component: NDArray[np.int32]) -> Ratios:
    """Components are independent, so each may take its weights from another argument."""
    before, after = (np.bincount(component, ratios.costs(c)) for ratios in (old, new))
    gains = (after < before * (1 - _ROUNDING))[component]
    return Ratios(np.where(gains, new.part, old.part), np.where(gains, new.whole, old.whole))
