"""`Influences`: how far a change in one variable moves each other one."""

from typing import Any

import numpy as np

from forest_complexity._data import align, door
from forest_complexity._data.errors import InvalidCertificate
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.scalars import squarable
from forest_complexity._data.weights import vertex_weights
from forest_complexity._io.square import require_entries, square_matrix

from ._propagation import Floats, propagated

_LEAST = 1e-12  # of the largest c. Influence passes through a variable even if its own c is 0.


class Influences:
    """A Markov chain, a weakly dependent field or a system of equations, as `influences` makes it.

    It has no graph, so only ``influence``, ``sums``, ``finite_class``, ``mean_interval`` and
    ``quantile_interval`` of `bounds` take it. Its length is the number of variables.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> dependency.influences([[0, 0], [0.5, 0]], labels=["today", "tomorrow"]).labels
    ['today', 'tomorrow']
    """

    _variables: LabelledGraph  # it has their labels, and no edges
    _matrix: Any
    _noise: Floats | None  # None unless the variables solve equations

    def __init__(self) -> None:
        raise TypeError("influences(matrix) makes an Influences")

    def __len__(self) -> int:
        return self._variables.n

    def __repr__(self) -> str:
        return f"Influences({len(self):,} variables)"

    @property
    def labels(self) -> door.Labels:
        """The labels of the variables, in order."""
        return self._variables.labels


def influences(matrix: Any, noise: Any = None, labels: Any = None) -> Influences:
    """Variables whose influences on each other are at most these, and die out.

    The influences must not be fitted to the same data, but upper bounds on them are safe.

    Parameters
    ----------
    matrix
        B, dense or sparse, or a frame or libpysal weights. Entry (i, j) is the most that changing
        j moves the law of i in total variation, given either all the earlier variables or all the
        others. That must hold for all their values, even those that cannot occur together. A
        Markov chain has its contraction coefficient just below the diagonal, and an Ising model
        has tanh |J| for each edge.
    noise
        Give it if X_i = F_i(X, ε_i) with independent ε_i. It is the most that ε_i moves F_i: one
        number, or one for each variable. Then B holds the Lipschitz constants of each F_i, and a
        bound's ``c`` those of the statistic. The values of `bounds.mean_interval` must be the X_i
        themselves. A quantile and a loss are not Lipschitz, so their calls refuse such a model.
    labels
        One for each variable. By default they are the matrix's own, or 0 to n − 1.

    Examples
    --------
    >>> from scipy import sparse
    >>> from forest_complexity import dependency
    >>> dependency.influences(0.8 * sparse.eye_array(1000, k=-1))
    Influences(1,000 variables)
    """
    vertices, spread = square_matrix(matrix, "matrix", labels)
    require_entries(vertices, spread, lambda x: x < 0, "matrix", "an influence is not negative")
    if door.is_collection(noise):
        rows = door.rows(noise, "noise")
        noise = vertex_weights(vertices, rows, "noise").astype(np.float64)
        vertices = align.anchored(vertices, rows)
    elif noise is not None:
        noise = np.full(vertices.n, squarable(noise, "noise"), np.float64)
    model = Influences.__new__(Influences)
    model._variables, model._matrix, model._noise = vertices, spread, noise
    reach(model, np.ones(vertices.n))  # refuses influences that do not die out
    return model


def reach(model: Influences, c: Floats) -> Floats:
    """A checked u ≥ c + Bᵀu: what each variable moves a statistic by, with all that it sets off."""
    backwards = model._matrix.T
    u = propagated(backwards, np.maximum(c, _LEAST * c.max())) if c.any() else c
    if not ((u >= c + backwards @ u) & (u >= 0)).all():
        raise InvalidCertificate("u ≥ c + Bᵀu fails for the u that was found")
    return u


def overlap(model: Influences, c: Floats) -> Floats:
    """About Kc, where cᵀKc = Σu². It is large where the same variables move many others."""
    return propagated(model._matrix, reach(model, c))


def noise_of(model: Influences) -> Floats | None:
    return model._noise
