"""Subtrees as problems of their own.

Subtrees that hang from one bag can be solved afresh without a look at the rest of the graph. The
bag becomes vertex 0, and stays as it is.
"""

import numpy as np

from forest_complexity._core.arrays import Graph, Ints, from_edges, group, induced, renumbered
from forest_complexity._core.jit import kernel
from forest_complexity._core.pricing import Tree, rooted_tree


def split(tree: Tree, most: int) -> list[Ints]:
    """The vertices of disjoint sets of sibling subtrees, each with about ``most`` or fewer."""
    sizes = np.bincount(tree.bags).astype(np.int32)
    window = _windows(tree.parent, sizes, most)[tree.bags]
    starts, order = group(window, int(window.max()) + 1)
    large = np.flatnonzero(np.diff(starts)[1:] > max(2, most // 8)) + 1
    return [order[starts[w] : starts[w + 1]] for w in large]


def subproblem(graph: Graph, tree: Tree, vertices: Ints) -> tuple[Graph, Ints]:
    """The graph of one set of subtrees under their parent, and its present bags."""
    inner = induced(graph, vertices, np.zeros(graph.n, np.int32))
    degrees = graph.indptr[vertices + 1] - graph.indptr[vertices]
    tops = np.flatnonzero(np.diff(inner.indptr) < degrees).astype(np.int32)
    tails, heads = inner.edges()
    numbers, bags = np.unique(tree.bags[vertices], return_inverse=True)
    whole = from_edges(
        np.concatenate([np.zeros_like(tops), tails + 1]),
        np.concatenate([tops, heads]) + 1,
        np.insert(inner.weights, 0, tree.load[tree.parent[numbers[0]]]),
    )
    return whole, np.insert(bags + 1, 0, 0).astype(np.int32)


def cost(graph: Graph, bags: Ints) -> float:
    """What a subproblem's bags add to λ of the whole: their edges."""
    return rooted_tree(graph, bags, 0).edges_cost()


def replaced(tree: Tree, solutions: list[tuple[Ints, Ints]]) -> Ints:
    """The tree's bags, with each set of vertices in the bags found for its subproblem."""
    labels, unused = tree.bags.copy(), len(tree.load)
    for vertices, bags in solutions:
        labels[vertices] = unused + bags[1:]
        unused += len(bags)
    return renumbered(labels)


@kernel
def _windows(parent: Ints, sizes: Ints, most: int) -> Ints:
    """Number the sets of subtrees from 1, bag by bag. Bags in none of them get 0."""
    count = len(parent)
    for bag in range(count - 1, 0, -1):
        sizes[parent[bag]] += sizes[bag]
    window, latest = np.zeros(count, np.int32), np.zeros(count, np.int32)
    room = np.zeros(count, np.int32)
    windows = 0
    for bag in range(1, count):
        above = parent[bag]
        if window[above]:
            window[bag] = window[above]
        elif sizes[bag] <= most:
            if sizes[bag] > room[above]:
                windows += 1
                latest[above], room[above] = windows, most
            window[bag] = latest[above]
            room[above] -= sizes[bag]
    return window
