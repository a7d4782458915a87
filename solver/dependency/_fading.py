"""Models of dependence that fades and never ends: Gaussian fields, and matrices of influences.

Neither has a dependency graph. Each gives a bound a product with a matrix instead. For an
autoregression and for influences that is the series c + Bc + B²c + …, which says how far a change
spreads through a matrix B ≥ 0, and which `propagated` bounds from above.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._errors import InputError, InvalidCertificate, show
from .._input.objects import require_entries, spatial_weights, square_matrix
from .._model import door, matching
from .._model.door import non_negative, squarable
from .._model.graph import LabelledGraph
from .._model.weights import vertex_weights

Floats = NDArray[np.float64]

DENSE_SIZE = 4000  # up to so many variables, a dense matrix is affordable
_DIRECT_AFTER = 256  # rounds of summing, after which solving for u is cheaper
_STRIDE, _MOST_ROUNDS = 64, 100_000  # rounds between two tests for divergence, and in all
# The series is summed for a slightly larger c and B, so the check passes with room for rounding.
_MORE_C, _MORE_B, _ROUNDING = 1 + 1e-9, 1 + 1e-12, 1 + 1e-13
_TOO_SLOW = 1 - 1e-4  # terms that shrink by this factor would outlast the rounds
_TOLERANCE = 1e-6  # a correlation that was computed in float32 may be so far out
_MOST_ENTRIES = 30_000_000  # in the sum I + B + … + Bᵏ
_MOST_TERMS = 200
_LEAST_GAIN = 0.03  # in a variance, for one more term at that size; a smaller sum goes on for less
_LEAST = 1e-12  # of the largest c. Influence passes through a variable even if its own c is 0.


def propagated(matrix: Any, c: Floats) -> Floats:
    """A vector u that is checked to satisfy u ≥ c + matrix·u, and is close to the least one.

    For c > 0 such a u exists only if the series converges, and then it is at least the sum.
    """
    start = u = before = c * _MORE_C
    with np.errstate(over="ignore", invalid="ignore"):
        for done in range(1, _MOST_ROUNDS):
            spread = matrix @ u
            if (u >= (c + spread) * _ROUNDING).all():
                return u
            u = start + _MORE_B * spread
            if done == _DIRECT_AFTER and _solves_cheaply(matrix):
                u = before = _solved(matrix, start)
            elif done % _STRIDE == 0:
                if done > _DIRECT_AFTER and _persists(matrix, u - before, u):
                    break
                before = u
            if not (u.min() >= 0 and u.max() < 1e300):
                break
    raise InputError(
        "matrix: the influences do not die out: the series I + B + B² + … diverges, or converges "
        "too slowly to bound. The spectral radius of B must be below 1"
    )


def _persists(matrix: Any, terms: Floats, total: Floats) -> bool:
    """If Bx ≥ r·x for some x ≥ 0 other than 0, the spectral radius is at least r."""
    x = np.where(terms > 1e-6 * total, terms, 0)
    return bool(x.any() and (matrix @ x >= _TOO_SLOW * x).all())


def _solves_cheaply(matrix: Any) -> bool:
    """Whether the factors of I − B stay small: B is small, triangular or a narrow band."""
    if not sparse.issparse(matrix) or matrix.shape[0] <= DENSE_SIZE:
        return True
    below = np.subtract(*matrix.nonzero())
    return bool(below.min() >= 0 or below.max() <= 0 or np.abs(below).max() <= 16)


def _solved(matrix: Any, c: Floats) -> Floats:
    """The u with u = c + Bu. If the series diverges, some entry is negative or NaN."""
    from scipy.sparse.linalg import splu

    with suppress(RuntimeError, np.linalg.LinAlgError):  # I − B is singular
        if not sparse.issparse(matrix):
            return np.asarray(np.linalg.solve(np.eye(len(c)) - _MORE_B * matrix, c), np.float64)
        system = sparse.csc_array(sparse.eye_array(len(c)) - _MORE_B * matrix)
        return splu(system, permc_spec="NATURAL", diag_pivot_thresh=0).solve(c)
    return np.full(len(c), np.nan)


class Field:
    """What `GaussianField` and `Influences` have in common. Only their builders make them."""

    _variables: LabelledGraph  # it has their labels, and no edges

    def __init__(self) -> None:
        raise TypeError("gaussian, autoregression and influences make these models from a matrix")

    def __len__(self) -> int:
        return self._variables.n

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} variables)"

    @property
    def labels(self) -> door.Labels:
        """The labels of the variables, in order."""
        return self._variables.labels


class GaussianField(Field):
    """Variables that each are any function of one part of a Gaussian field, and of private noise.

    `gaussian` and `autoregression` make one. It has no graph, so only ``sums``, ``finite_class``,
    ``mean_interval`` and ``quantile_interval`` of `bounds` take it. Its length is the number of
    variables.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> model = dependency.gaussian([[1, -0.5], [-0.5, 1]], labels=["a", "b"])
    >>> model
    GaussianField(2 variables)
    >>> model.correlate([1, 2]).round(6).tolist()
    [2.0, 2.5]
    """

    _product: Callable[[Floats], Floats]

    def correlate(self, c: Any) -> Floats:
        """An upper bound on each entry of ρc, for the absolute correlations ρ and any c ≥ 0."""
        amounts = matching.each(self._variables, c, "c")
        if (amounts < 0).any():
            raise InputError(f"c: vertex {show(self.labels[int(amounts.argmin())])} is negative")
        if not (unit := amounts.max(initial=0)):
            return amounts
        return np.maximum(self._product(amounts / unit) * unit * (1 + 1e-12), amounts)


def gaussian(correlation: Any, labels: Any = None) -> GaussianField:
    """Variables that are driven by a Gaussian field with these correlations, or smaller ones.

    The correlations are those of the hidden field: the observed values' can be smaller. They must
    not be fitted to the same data, but upper bounds on their absolute values are safe.

    Parameters
    ----------
    correlation
        A symmetric matrix with 1 on its diagonal: dense, sparse, a frame or libpysal weights. A
        sparse one claims that all other correlations are exactly 0. For a series of n variables,
        it may be the n correlations at the lags 0 to n − 1, in that order or labelled by lag.
    labels
        One for each variable. By default they are the matrix's own, or 0 to n − 1.

    Examples
    --------
    >>> import numpy as np
    >>> from forest_complexity import dependency
    >>> round(float(dependency.gaussian(0.9 ** np.arange(1000)).correlate(1).sum()))
    18820
    """
    name = "correlation"
    if not (sparse.issparse(correlation) or spatial_weights(correlation)):
        correlation = door.rows(correlation, name)
        if (lags := door.floats(correlation.values, name)).ndim == 1:
            lags = lags[_by_their_lags(correlation)]
            vertices = matching.vertices_for(len(lags), name, labels)
            return _field(vertices, partial(_by_lag, _checked_lags(lags)))
    vertices, matrix = square_matrix(correlation, name, labels)
    off = np.abs(matrix.diagonal() - 1) > _TOLERANCE
    if off.any():
        k = int(off.argmax())
        raise InputError(
            f"correlation must have 1 on its diagonal, but {show(vertices.labels[k])} has "
            f"{matrix[k, k]:g}; divide a covariance by the standard deviations"
        )
    limit = "a correlation lies between −1 and 1"
    require_entries(vertices, matrix, lambda x: np.abs(x) > 1 + _TOLERANCE, name, limit)
    skew = "correlation is not symmetric: less its transpose, it"
    require_entries(vertices, matrix - matrix.T, lambda x: x > _TOLERANCE, skew, "that must be 0")
    matrix = abs(matrix)
    matrix = matrix.maximum(matrix.T) if sparse.issparse(matrix) else np.maximum(matrix, matrix.T)
    return _field(vertices, partial(_by_matrix, matrix))


def autoregression(
    matrix: Any, scale: Any = 1, *, coefficient: float = 1, labels: Any = None
) -> GaussianField:
    """Variables that are driven by the field G = BG + scale·ε, for independent standard normal ε.

    B must be the true matrix, and not fitted to the same data. A larger B is not safe: it can
    lower the correlations, and so give a false bound. Above 4,000 variables the variances are
    bounded by a cut series, which loosens bounds near a unit root.

    Parameters
    ----------
    matrix
        Entry (i, j) is the weight of j in the equation of i, and is at least 0. It may be dense,
        sparse, a frame or libpysal weights, with the transformation that they have now.
    scale
        The standard deviation of the noise: one number above 0, or one for each variable.
    coefficient
        B is this number times the matrix. The spectral radius of B must be below 1.
    labels
        One for each variable. By default they are the matrix's own, or 0 to n − 1.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import dependency
    >>> ring = nx.to_scipy_sparse_array(nx.cycle_graph(100))
    >>> round(float(dependency.autoregression(ring, coefficient=0.4).correlate(1).sum()))
    540
    """
    vertices, spread = square_matrix(matrix, "matrix", labels)
    require_entries(vertices, spread, lambda x: x < 0, "matrix", "a weight must not be negative")
    spread = spread * non_negative(coefficient, "coefficient")
    scales = matching.each(vertices, scale, "scale")
    flat = scales <= 1e-100 * scales.max(initial=0)
    if flat.any():
        label = vertices.labels[int(flat.argmax())]
        raise InputError(f"scale must be above 0, but {show(label)} has {scales[flat][0]:g}")
    if np.count_nonzero(spread.data if sparse.issparse(spread) else spread) < vertices.n**2 / 8:
        spread = sparse.csr_array(spread)
    try:
        propagated(spread, np.ones(vertices.n))
    except InputError as error:
        raise InputError(f"{error}; for row-standardised weights, give coefficient=") from None
    variances = np.square(scales / scales.max(initial=0))
    deviations = _least_deviations(spread, variances)
    return _field(vertices, partial(_by_equations, spread, variances, deviations))


def _field(vertices: LabelledGraph, product: Callable[[Floats], Floats]) -> GaussianField:
    model = GaussianField.__new__(GaussianField)
    model._variables, model._product = vertices, product
    return model


def _by_their_lags(rows: door.Rows) -> matching.Order:
    """An index or a mapping's keys say which lag each correlation is for."""
    try:
        return matching.order_of(LabelledGraph.from_links(range(len(rows)), [], []), rows, "lags")
    except InputError:
        lag = matching.places(range(len(rows)), rows.index or ()).argmin()
        raise InputError(
            f"correlation is indexed by lag, but lag {lag} is missing; give one for each of the "
            "lags 0 to n − 1, as in .reindex(range(n), fill_value=0) if the others are exactly 0"
        ) from None


def _checked_lags(lags: Floats) -> Floats:
    if len(lags) and not abs(lags[0] - 1) <= _TOLERANCE:
        raise InputError(f"correlation must begin with 1, at lag 0, and not with {lags[0]:g}")
    bad = ~(np.abs(lags) <= 1 + _TOLERANCE)
    if bad.any():
        raise InputError(
            f"correlation has {lags[bad][0]:g} at lag {bad.argmax()}; a correlation lies between "
            "−1 and 1"
        )
    return np.r_[1.0, np.abs(lags[1:])]


def _by_matrix(matrix: Any, c: Floats) -> Floats:
    return matrix @ c + np.maximum(1 - matrix.diagonal(), 0) * c


def _by_lag(lags: Floats, c: Floats) -> Floats:
    from scipy import fft

    size = fft.next_fast_len(2 * len(c), real=True)
    circle = np.r_[lags, np.zeros(size - 2 * len(c) + 1), lags[:0:-1]]
    product = fft.irfft(fft.rfft(circle) * fft.rfft(c, size), size)[: len(c)]
    # The error of a transform is spread over all entries, however small some are.
    return product + 1e-15 * np.log2(size) * np.linalg.norm(circle) * np.linalg.norm(c)


def _by_equations(spread: Any, variances: Floats, deviations: Floats, c: Floats) -> Floats:
    """With A = (I − B)⁻¹ ≥ 0, the covariance is A·diag(variances)·Aᵀ."""
    inner = propagated(spread.T, np.maximum(c, 1e-15) / deviations)
    return propagated(spread, variances * inner) / deviations


def _least_deviations(spread: Any, variances: Floats) -> Floats:
    """Lower bounds on the standard deviations of G, which can only raise the correlations."""
    n = len(variances)
    if n <= DENSE_SIZE or not sparse.issparse(spread):
        inverse = np.linalg.inv(np.eye(n) - spread)
        # The relative error of an inverse grows with its condition number.
        error = 1e-9 + 1e-14 * inverse.sum(axis=1).max(initial=0)
        return np.sqrt(np.maximum(np.square(inverse) @ variances * (1 - error), variances))
    identity = series = sparse.eye_array(n, format="csr")
    squares, work = variances, 0
    for _ in range(_MOST_TERMS):  # each sum I + B + … + Bᵏ is at most A
        work += series.nnz
        if work > 10 * _MOST_ENTRIES or (product := _product_within_limit(spread, series)) is None:
            break
        series = identity + product
        before, squares = squares, series.power(2) @ variances
        worthwhile = 1e-7 + _LEAST_GAIN * (series.nnz / _MOST_ENTRIES) ** 2
        if (squares <= before * (1 + worthwhile)).all():
            break
    return np.sqrt(squares * (1 - 1e-9))


def _product_within_limit(left: Any, right: Any) -> Any:
    """In slices, as one hub can make the product of two sparse matrices dense."""
    n = left.shape[0]
    most = np.r_[0, np.cumsum(np.diff(right.indptr)[left.indices], dtype=np.int64)][left.indptr]
    ends = np.searchsorted(most, np.arange(0, most[-1], _MOST_ENTRIES // 4), side="right") - 1
    cuts = np.unique(np.r_[0, ends, n])
    slices, entries = [], 0
    for first, last in pairwise(cuts):
        slices.append(left[first:last] @ right)
        entries += slices[-1].nnz
        if entries > _MOST_ENTRIES:
            return None
    return sparse.vstack(slices, format="csr")


class Influences(Field):
    """A Markov chain, a weakly dependent field or a system of equations, as `influences` makes it.

    It has no graph, so only ``influence``, ``sums``, ``finite_class``, ``mean_interval`` and
    ``quantile_interval`` of `bounds` take it. Its length is the number of variables.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> dependency.influences([[0, 0], [0.5, 0]], labels=["today", "tomorrow"]).labels
    ['today', 'tomorrow']
    """

    _matrix: Any
    _noise: Floats | None  # None unless the variables solve equations

    def _reach(self, c: Floats) -> Floats:
        """A checked u ≥ c + Bᵀu: how far each variable, with all that it sets off, moves f."""
        backwards = self._matrix.T
        u = propagated(backwards, np.maximum(c, _LEAST * c.max())) if c.any() else c
        if not ((u >= c + backwards @ u) & (u >= 0)).all():
            raise InvalidCertificate("u ≥ c + Bᵀu fails for the u that was found")
        return u

    def _overlap(self, c: Floats) -> Floats:
        """About Kc, where cᵀKc = Σu². It is large where the same variables move many others."""
        return propagated(self._matrix, self._reach(c))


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
        vertices = matching.anchored(vertices, rows)
    elif noise is not None:
        noise = np.full(vertices.n, squarable(noise, "noise"), np.float64)
    model = Influences.__new__(Influences)
    model._variables, model._matrix, model._noise = vertices, spread, noise
    model._reach(np.ones(vertices.n))  # refuses influences that do not die out
    return model
