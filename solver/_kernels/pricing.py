"""The price λ of a partition of a connected graph. Every method gets it from here."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Graph, Ints
from .jit import interpretable, kernel, linear, step


class Tree(NamedTuple):
    """Bag 0 is the root, and every other bag comes after its parent. The root's parent is −1."""

    bags: Ints
    parent: Ints
    depth: Ints
    load: Floats
    value: float  # λ, or infinity if the partition's quotient is no tree

    def edges_cost(self) -> float:
        """λ without its last term."""
        return float(self.value - self.load.min() ** 2)


@step
def edges_cost(parent: Ints, load: Floats, count: int) -> float:
    """What the edges of a tree of so many bags cost. Bag 0 is its root."""
    cost = 0.0
    for bag in range(1, count):
        pair = load[bag] + load[parent[bag]]
        cost += pair * pair
    return cost


@step
def tree_value(parent: Ints, load: Floats, count: int) -> float:
    """λ of that tree: its edges, and its lightest bag once more."""
    lightest = load[0]
    for bag in range(1, count):
        lightest = min(lightest, load[bag])
    return edges_cost(parent, load, count) + lightest * lightest


@interpretable(linear)
@kernel
def rooted_tree(graph: Graph, bags: Ints, root: int) -> Tree:
    """Number the bags afresh, from the bag of the vertex ``root`` down.

    The given numbers lie in 0 to n − 1. A search from the root first enters each bag from its
    parent, so one pass finds the tree.
    """
    n = len(bags)
    number, placed = np.full(n, -1, np.int32), np.full(n, -1, np.int32)
    parent, queue = np.full(n, -1, np.int32), np.zeros(n, np.int32)
    depth, load = np.zeros(n, np.int32), np.zeros(n, np.float64)
    number[bags[root]], placed[root], queue[0] = 0, 0, root
    count = tail = 1
    value = 0.0
    for head in range(n):
        v = queue[head]
        here = placed[v]
        load[here] += graph.weights[v]
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            u = graph.indices[e]
            if placed[u] < 0:
                if number[bags[u]] < 0:
                    number[bags[u]], parent[count] = count, here
                    count += 1
                placed[u], queue[tail] = number[bags[u]], u
                tail += 1
            there = placed[u]
            if there != here and parent[there] != here and parent[here] != there:
                value = np.inf
    for bag in range(1, count):
        depth[bag] = depth[parent[bag]] + 1
    value += tree_value(parent, load, count)
    return Tree(placed, parent[:count], depth[:count], load[:count], float(value))


def price(graph: Graph, bags: Ints) -> float:
    """λ of a partition of a connected graph, or infinity if its quotient is no tree."""
    return rooted_tree(graph, bags, 0).value
