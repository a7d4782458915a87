"""Random graphs in the plane.

Points have integer coordinates. SciPy only proposes edges, and exact arithmetic decides them.
"""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._random import Ints, Random
from ._regular import Links

_SIDE = 2**24


def geometric(n: int, degree: int, random: Random) -> Links:
    points = _points(n, random)
    squared_radius = min(degree, 8 * n) * _SIDE**2 * 113 // (355 * n)  # π is 355/113
    tails, heads = _near(points, isqrt(squared_radius), norm=2)
    close = ((points[tails] - points[heads]) ** 2).sum(axis=1) <= squared_radius
    return Links(tails[close], heads[close], points / _SIDE)


def regions(n: int, degree: int, random: Random) -> Links:
    """Rectangles with half sides from h/2 to 3h/2. Two meet with probability about (4h)²."""
    points = _points(n, random)
    h = isqrt(min(degree, 16 * n) * _SIDE**2 // (16 * n))
    half_sides = h // 2 + random.below(h + 1, 2 * n).reshape(n, 2)
    tails, heads = _near(points, 3 * h, norm=np.inf)
    apart = np.abs(points[tails] - points[heads])
    meet = (apart <= half_sides[tails] + half_sides[heads]).all(axis=1)
    return Links(tails[meet], heads[meet], points / _SIDE)


def delaunay(n: int, random: Random) -> Links:
    points = _points(n, random)
    return Links(*triangulate(points), points / _SIDE)


def triangulate(points: Ints) -> tuple[Ints, Ints]:
    """Qhull's edges, with each diagonal that rounding could have chosen decided again.

    Four points on one circle get neither diagonal, as both are as good.
    """
    from scipy.spatial import Delaunay

    mesh = Delaunay(points)
    corners = mesh.simplices.astype(np.int64)
    triangle, corner = np.nonzero(mesh.neighbors < np.arange(len(corners))[:, None])
    other = mesh.neighbors[triangle, corner]
    # The edge ab lies between c, in an anticlockwise triangle, and d if it is not on the hull.
    c, a, b = (corners[triangle, (corner + turn) % 3] for turn in range(3))
    d = corners[other].sum(axis=1) - a - b
    inner = other >= 0
    side = np.full(len(a), -1)
    side[inner] = _in_circle(*(points[v[inner]] - points[d[inner]] for v in (a, b, c)))
    return np.append(a[side < 0], c[side > 0]), np.append(b[side < 0], d[side > 0])


def _in_circle(a: Ints, b: Ints, c: Ints) -> Ints:
    """1, 0 or −1, as the origin is inside, on or outside the circle through a, b and c."""

    def terms(kind: type, rows: Any) -> NDArray[Any]:
        # Each factor is below 2⁵³, so only the products and their sum are ever rounded.
        turns = [(p[rows], q[rows], r[rows]) for p, q, r in [(a, b, c), (b, c, a), (c, a, b)]]
        lifts = np.array([(p * p).sum(axis=1) for p, _, _ in turns])
        areas = np.array([q[:, 0] * r[:, 1] - q[:, 1] * r[:, 0] for _, q, r in turns])
        return lifts.astype(kind) * areas.astype(kind)

    rough = terms(np.float64, slice(None))
    total = rough.sum(axis=0)
    unsure = np.abs(total) <= 1e-12 * np.abs(rough).sum(axis=0)
    total[unsure] = terms(object, unsure).sum(axis=0)
    return np.sign(total).astype(np.int64)


def _points(n: int, random: Random) -> Ints:
    return np.column_stack(np.divmod(random.distinct(_SIDE**2, n), _SIDE))


def _near(points: Ints, reach: int, norm: float) -> Ints:
    from scipy.spatial import KDTree

    return KDTree(points).query_pairs(reach + 2, p=norm, output_type="ndarray").T
