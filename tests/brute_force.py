"""Λ by trying every partition, and seeded graphs to try it on. It shares no code with the package."""

import random
from fractions import Fraction

import networkx as nx


def partitions(n):
    """Every partition of range(n), as a tuple of bag numbers."""
    found = [()]
    for _ in range(n):
        found = [(*bags, bag) for bags in found for bag in range(max(bags, default=-1) + 2)]
    return found


def value_of(edges, weights, bags):
    """λ of a partition, or None if its quotient has a cycle."""
    load = dict.fromkeys(bags, 0)
    for bag, weight in zip(bags, weights, strict=True):
        load[bag] += weight
    tree = {bag: {bag} for bag in load}
    value = 0
    for a, b in {tuple(sorted((bags[u], bags[v]))) for u, v in edges if bags[u] != bags[v]}:
        if tree[a] is tree[b]:
            return None
        joined = tree[a] | tree[b]
        tree.update(dict.fromkeys(joined, joined))
        value += (load[a] + load[b]) ** 2
    return value + sum(min(load[b] for b in t) ** 2 for t in set(map(frozenset, tree.values())))


def brute_force(graph, weights=None):
    """Λ of a networkx graph. Weights are in vertex order; real ones give an exact Fraction."""
    edges = list(nx.convert_node_labels_to_integers(graph).edges())
    weights = [1] * len(graph) if weights is None else weights
    weights = [w if isinstance(w, int) else Fraction(w) for w in weights]
    values = (value_of(edges, weights, bags) for bags in partitions(len(graph)))
    return min(value for value in values if value is not None)


def random_case(seed, least=2, most=7):
    """A graph, often disconnected, and its weights: none, small with zeros, wide, or real."""
    rng = random.Random(seed)
    n = rng.randint(least, most)
    graph = nx.gnm_random_graph(n, rng.randint(n - 2, min(2 * n, n * (n - 1) // 2)), seed=seed)
    draw = [
        None,
        lambda: rng.randint(0, 4),
        lambda: rng.choice([0, 1, 1, 7, 100, 12345]),
        lambda: rng.uniform(0.01, 3),
    ][seed % 4]
    return graph, draw and [draw() for _ in graph]
