"""Generators that make no random choice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._random import Ints


class Links(NamedTuple):
    """What a generator returns: links between the vertices 0 to n − 1, and a drawing if natural."""

    tails: Ints
    heads: Ints
    points: NDArray[np.float64] | None = None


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


def wheel(n: int) -> Links:
    spokes, rim = star(n), cycle(n - 1)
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
