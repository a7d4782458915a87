"""Γ from its definition, sharing no code with the package."""

import random
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np

from forest_complexity._kernels.arrays import from_edges
from forest_complexity._kernels.block_pricing import price
from forest_complexity._runtime.component import Component


def step_cost(graph, weights, before, block):
    revealed, reached = before | block, list(block)
    for v in reached:
        if v in revealed:
            reached += set(graph[v]) - set(reached)
    return sum(weights[v] for v in reached if v not in before) ** 2


def cost_of(graph, weights, blocks):
    total, before = 0, set()
    for position in sorted(set(blocks)):
        block = {v for v in graph if blocks[v] == position}
        total += step_cost(graph, weights, before, block)
        before |= block
    return total


def least_cost(graph, weights):
    @cache
    def rest(before):
        hidden = sorted(set(graph) - before)
        blocks = [set(b) for k in range(len(hidden)) for b in combinations(hidden, k + 1)]
        costs = (step_cost(graph, weights, before, b) + rest(before | b) for b in blocks)
        return min(costs, default=0)

    return rest(frozenset())


def random_case(seed, fewest, most):
    """A connected graph on 0, 1, ..., with equal weights, small ones with zeros, or wild ones."""
    rng = random.Random(seed)
    n = rng.randint(fewest, most)
    graph = nx.gnm_random_graph(n, int(n * n * rng.random() ** 3 / 2), seed)
    order = rng.sample(range(n), n)
    graph.add_edges_from((order[i], order[rng.randrange(i)]) for i in range(1, n))
    choices = [[1], [0, 1, 2, 3], [2, 3, 4], [1, 7, 1000]][seed % 4]
    return graph, rng.choices(choices, k=n)


def elimination_component(graph, weights=None):
    graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
    ends = np.array(list(graph.edges), np.int32)
    weights = np.array([1] * len(graph) if weights is None else weights, float)
    return Component(from_edges(ends[:, 0], ends[:, 1], weights), price=price)
