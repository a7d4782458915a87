"""The generators of graphs.

A name must stand for the same graph for ever, so the random ones use no library's random numbers.
"""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

_STEP = np.uint64(0x9E3779B97F4A7C15)


def mixed(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A one-to-one map that sends near words far apart. It leaves 0 where it is."""
    words = (words ^ (words >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> 27)) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


class Random:
    """SplitMix64, in integers."""

    def __init__(self, seed: int) -> None:
        self._seed, self._drawn = np.uint64(seed), 0

    def words(self, count: int) -> NDArray[np.uint64]:
        steps = np.arange(self._drawn + 1, self._drawn + count + 1, dtype=np.uint64)
        self._drawn += count
        return mixed(self._seed + steps * _STEP)

    def below(self, limit: int | Ints, count: int) -> Ints:
        """Numbers from 0 to limit − 1. Limits are far below 2⁶⁴, so the bias is negligible."""
        return (self.words(count) % np.asarray(limit, np.uint64)).astype(np.int64)

    def permutation(self, count: int) -> Ints:
        return np.argsort(self.words(count), kind="stable")

    def distinct(self, limit: int, count: int) -> Ints:
        """Different numbers from 0 to limit − 1, in the order in which they are drawn."""
        if 4 * count > limit:
            return self.permutation(limit)[:count]
        found = np.empty(0, np.int64)
        while len(found) < count:
            found = np.concatenate([found, self.below(limit, count - len(found))])
            found = found[np.sort(np.unique(found, return_index=True)[1])]
        return found


class Links(NamedTuple):
    """What a generator returns: links between the vertices 0 to n − 1, and a drawing if natural."""

    tails: Ints
    heads: Ints
    points: NDArray[np.float64] | None = None


# Generators that make no random choice.


def m_dependent(n: int, m: int) -> Links:
    later = np.minimum(m, np.arange(n)[::-1])
    tails = np.repeat(np.arange(n), later)
    steps = np.arange(len(tails)) - np.repeat(np.cumsum(later) - later, later)
    return Links(tails, tails + 1 + steps)


def path(n: int) -> Links:
    return m_dependent(n, 1)


def complete(n: int) -> Links:
    return m_dependent(n, n)


def star(n: int) -> Links:
    return Links(np.zeros(n - 1, np.int64), np.arange(1, n))


def cycle(n: int) -> Links:
    vertices = np.arange(n)
    angles = 2 * np.pi * vertices / n
    return Links(vertices, np.roll(vertices, 1), np.column_stack([np.cos(angles), np.sin(angles)]))


def circle(n: int, m: int) -> Links:
    tails, steps = np.indices((n, min(m, n // 2))).reshape(2, -1)
    return Links(tails, (tails + 1 + steps) % n, cycle(n).points)


def wheel(n: int) -> Links:
    return _with_hub(n, cycle(n - 1))


def fan(n: int) -> Links:
    return _with_hub(n, path(n - 1))


def _with_hub(n: int, rim: Links) -> Links:
    spokes = star(n)
    return Links(np.append(spokes.tails, rim.tails + 1), np.append(spokes.heads, rim.heads + 1))


def bipartite(left: int, right: int) -> Links:
    tails, heads = np.divmod(np.arange(left * right), right)
    return Links(tails, left + heads)


def grid(rows: int, columns: int) -> Links:
    cell = np.arange(rows * columns).reshape(rows, columns)
    row, column = np.divmod(cell.ravel(), columns)
    points = np.column_stack([column, rows - 1 - row]).astype(np.float64)
    return Links(np.append(cell[:, :-1], cell[:-1]), np.append(cell[:, 1:], cell[1:]), points)


def torus(rows: int, columns: int) -> Links:
    cell = np.arange(rows * columns).reshape(rows, columns)
    return Links(np.append(cell, cell), np.append(np.roll(cell, 1, 0), np.roll(cell, 1, 1)))


def hypercube(dimension: int) -> Links:
    vertices = np.arange(2**dimension)
    tails, axes = np.nonzero(~vertices[:, None] & (1 << np.arange(dimension)))
    return Links(tails, tails + (1 << axes))


# Random graphs with no geometry.


def tree(n: int, random: Random) -> Links:
    """Aldous's construction of a uniformly random labelled tree."""
    parents = np.minimum(np.arange(n - 1), random.below(n, n - 1))
    number = random.permutation(n)
    return Links(number[parents], number[1:])


def gnm(n: int, m: int, random: Random) -> Links:
    """The pairs (v, 0) to (v, v − 1) are numbered from v(v − 1)/2, and m numbers are drawn."""
    pairs = random.distinct(n * (n - 1) // 2, m)
    first = np.cumsum(np.arange(n)) - np.arange(n)
    tails = np.searchsorted(first, pairs, side="right") - 1
    return Links(tails, pairs - first[tails])


def cubic(n: int, random: Random) -> Links:
    """Pair up three stubs a vertex until no loop or repeat arises: about seven tries."""
    while True:
        tails, heads = np.sort(random.permutation(3 * n).reshape(2, -1) // 3, axis=0)
        if (tails != heads).all() and np.diff(np.sort(tails * n + heads)).all():
            return Links(tails, heads)


def preferential(n: int, k: int, random: Random) -> Links:
    """Each vertex makes k links, each to a random end of a link that an earlier vertex made."""
    tails = np.repeat(np.arange(1, n), k)
    # Link i has its tail at place 2i and its head at 2i + 1. A head points to the place it copies.
    copies = np.arange(2 * len(tails))
    copies[2 * k + 1 :: 2] = random.below(2 * k * (tails[k:] - 1), len(tails[k:]))
    while (copies != (further := copies[copies])).any():
        copies = further
    places = copies[1::2]
    return Links(tails, np.where(places % 2, 0, tails[places // 2]))


# Random graphs in the plane.
#
# Points have integer coordinates. SciPy only proposes edges, and exact arithmetic decides them.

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
