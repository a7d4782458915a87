"""A window's tree decomposition with no root, in a form that is cheap to change."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._core.arrays import Floats, Ints
from forest_complexity._core.jit import kernel, step

from .decomposition import Decomposition
from .words import Words, has, lowest, put


class BagTree(NamedTuple):
    """Weights are positive, so a place with no load holds no bag."""

    bags: Words
    load: Floats
    links: NDArray[np.int16]  # bag a is joined to ``links[a, :degree[a]]``
    degree: Ints

    @property
    def value(self) -> float:
        return float(np.square(self.load).sum())


def unrooted(tree: Decomposition) -> BagTree:
    """The same bags, with places to spare for new ones."""
    places, width = len(tree.load) * 5 // 4 + 4, (len(tree.blocks) + 63) // 64
    result = BagTree(
        np.zeros((places, width), np.int64),
        np.zeros(places),
        np.empty((places, places), np.int16),
        np.zeros(places, np.int32),
    )
    _copy_bags(tree, result)
    return result


@kernel
def _copy_bags(tree: Decomposition, result: BagTree) -> None:
    for t in range(len(tree.load)):
        result.load[t] = tree.load[t]
        for v in tree.members[tree.starts[t] : tree.starts[t + 1]]:
            put(result.bags, t, v)
        if tree.parent[t] >= 0:
            link(result, t, tree.parent[t])


@kernel
def rooted_blocks(tree: BagTree, n: int, clique: Ints) -> Ints:
    """Root the tree at a bag that holds the clique, and put each vertex with its highest bag."""
    places = len(tree.load)
    queue, above = np.zeros(places, np.int32), np.full(places, -1, np.int32)
    for a in range(places):
        holds = tree.load[a] > 0
        for v in clique:
            holds = holds and has(tree.bags, a, v)
        if holds:
            queue[0] = a
    blocks = np.zeros(n, np.int32)
    head, tail, position = 0, 1, n
    while head < tail:
        a, new = queue[head], False
        for i in range(tree.bags.shape[1]):
            word = tree.bags[a, i] & ~(tree.bags[above[a], i] if head else 0)
            while word:
                bit = lowest(word)
                word ^= 1 << bit
                blocks[64 * i + bit], new = position - 1, True
        head, position = head + 1, position - new
        for b in tree.links[a, : tree.degree[a]]:
            if b != above[a]:
                queue[tail], above[b] = b, a
                tail += 1
    return blocks


@step
def link(tree: BagTree, a: int, b: int) -> None:
    tree.links[a, tree.degree[a]], tree.links[b, tree.degree[b]] = b, a
    tree.degree[a] += 1
    tree.degree[b] += 1


@step
def unlink(tree: BagTree, a: int, b: int) -> None:
    """The last link of each bag takes the place of this one."""
    for here, there in ((a + 0, b + 0), (b + 0, a + 0)):
        tree.degree[here] -= 1
        i = tree.degree[here]
        while tree.links[here, i] != there:
            i -= 1
        tree.links[here, i] = tree.links[here, tree.degree[here]]


@step
def dissolve(tree: BagTree, a: int, via: int, heir: int) -> None:
    """Drop bag a. Its neighbours other than ``via`` go to the heir, which holds all of a."""
    unlink(tree, a, via)
    while tree.degree[a]:
        b = tree.links[a, tree.degree[a] - 1]
        unlink(tree, a, b)
        link(tree, heir, b)
    tree.load[a] = 0
    for i in range(tree.bags.shape[1]):
        tree.bags[a, i] = 0
