"""Where to draw the bags: each tree hangs from its centroid, and the trees stand in rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ._graph_layout import Points, adjacency, shelve


class Hanging(NamedTuple):
    points: Points  # a level is one unit high, and the largest bag one unit wide
    depth: NDArray[np.int64]
    across: NDArray[np.float64]  # from 0 to 1, if all trees stood in one row


def hang(edges: NDArray[Any], counts: NDArray[Any], diameters: NDArray[np.float64]) -> Hanging:
    """``counts`` has the number of vertices in each bag."""
    tree = connected_components(adjacency(len(counts), *edges.T), directed=False)[1]
    across, depth = _side_by_side(*_rooted(edges, _centroids(edges, counts, tree)), diameters)
    members = np.split(np.argsort(tree, kind="stable"), np.cumsum(np.bincount(tree))[:-1])
    members.sort(key=lambda bags: -depth[bags].max())
    points = across - 1j * depth
    points[np.concatenate(members)] = np.concatenate(shelve([points[bags] for bags in members]))
    return Hanging(points, depth, across / (across.max() + across.min()))


def _side_by_side(
    order: list[int], parent: list[int], diameters: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A subtree is as wide as its bags need, and its top bag is in the middle."""
    size = len(order)
    width, below = [*diameters.tolist(), 0.0], [0.0] * (size + 1)
    for bag in reversed(order):
        width[bag] = max(width[bag], below[bag])
        below[parent[bag]] += width[bag]
    across, depth, free = [0.0] * size, [0] * size + [-1], [0.0] * (size + 1)
    for bag in order:
        across[bag] = free[parent[bag]] + width[bag] / 2
        free[parent[bag]] += width[bag]
        free[bag] = across[bag] - below[bag] / 2
        depth[bag] = depth[parent[bag]] + 1
    return np.array(across), np.array(depth[:size])


def _centroids(edges: NDArray[Any], counts: NDArray[Any], tree: NDArray[Any]) -> NDArray[np.intp]:
    """In each tree, the lowest bag that has more than half of the vertices in and below it."""
    order, parent = _rooted(edges, np.unique(tree, return_index=True)[1])
    held = [*(counts + 1e-6).tolist(), 0.0]  # so that no tree weighs nothing
    for bag in reversed(order):
        held[parent[bag]] += held[bag]
    under = np.array(held[:-1])
    heavy = under > np.bincount(tree, counts + 1e-6)[tree] / 2
    best = np.lexsort((np.where(heavy, under, np.inf), tree))
    return best[np.unique(tree[best], return_index=True)[1]]


def _rooted(edges: NDArray[Any], roots: NDArray[Any]) -> tuple[list[int], list[int]]:
    """The bags from the top down, and their parents. One extra node is the parent of all roots."""
    top = len(edges) + len(roots)
    tails, heads = np.append(edges[:, 0], roots), np.append(edges[:, 1], np.full(len(roots), top))
    order, parent = breadth_first_order(adjacency(top + 1, tails, heads), top)
    return order[1:].tolist(), parent.tolist()
