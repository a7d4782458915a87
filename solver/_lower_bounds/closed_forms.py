"""Lower bounds with a formula. They take linear time, so every method has them."""

import numpy as np

from forest_complexity._core.component import Component
from forest_complexity._core.cut_vertices import biconnected_size

# Connectivity above 2 takes a maximum flow for each vertex, in Python.
_LARGEST_FOR_FLOWS = 100


def prove_closed_forms(component: Component) -> None:
    graph = component.graph
    n, total, least = graph.n, int(graph.weights.sum()), int(graph.weights.min())
    # Under a lightest bag of weight k, a bag of weight w costs (w + k)² ≥ 4kw or more. So
    # λ ≥ k² + 4k(W − k), which grows with k up to W/2, where it has passed the W² of one bag.
    component.prove(min(total**2, least * (4 * total - 3 * least)), "lightest bag")
    if component.proved or n < 4:
        return
    # λ grows with every weight, so an unweighted bound holds with all weights lowered to the least.
    block = biconnected_size(graph) if graph.m >= n else 0
    if block == graph.m == n >= 6:
        component.prove(least**2 * (8 * n - 13 - n % 2), "cycle")
    elif block > 2:
        component.prove(least**2 * (_connected_bound(block, 2) + n - block), "connectivity")


def prove_connectivity(component: Component) -> None:
    """Find the vertex connectivity of a small graph, if that could prove its value."""
    graph = component.graph
    degree, scale = int(np.diff(graph.indptr).min()), int(graph.weights.min()) ** 2
    if (
        graph.n <= _LARGEST_FOR_FLOWS
        and scale * _connected_bound(graph.n, degree) >= component.value
    ):
        import networkx as nx

        kappa = nx.node_connectivity(nx.Graph(np.column_stack(graph.edges()).tolist()))
        component.prove(scale * _connected_bound(graph.n, kappa), "connectivity")


def _connected_bound(n: int, kappa: int) -> int:
    """Λ ≥ min(n², 4κn − 3κ² − ⌊κ²/2⌋) if κ-connected, as every inner bag then has κ vertices."""
    return min(n * n, max(4 * k * n - 3 * k * k - k * k // 2 for k in range(1, kappa + 1)))
