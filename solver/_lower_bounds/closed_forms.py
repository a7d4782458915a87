"""Lower bounds with a formula in the weights and the levels of `connectivity`, on Λ and on Γ.

docs/appendix/lower-bounds.md has the proofs for Λ, and docs/appendix/elimination.md those for Γ.
"""

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints, biconnected_size
from .._runtime.budget import Budget
from .._runtime.component import Component
from .connectivity import highest_level, levels
from .families import recognise
from .rounding import rounded_down


def prove_closed_forms(component: Component, offers: bool = False) -> None:
    """The lower bounds that take linear time, which every method has.

    If it ``offers``, a graph with a formula gets its best partition too.
    """
    graph = component.graph
    n, total, least = graph.n, int(graph.weights.sum()), int(graph.weights.min())
    # Under a lightest bag of weight k, a bag of weight w costs (w + k)² ≥ 4kw or more. So
    # λ ≥ k² + 4k(W − k), which grows with k up to W/2, where it has passed the W² of one bag.
    component.prove(min(total**2, least * (4 * total - 3 * least)), "lightest bag")
    if component.proved or n < 4:
        return
    # λ grows with every weight, so an unweighted bound holds with all weights lowered to the least.
    if (member := recognise(graph)) is not None:
        component.prove(rounded_down(least**2 * member.lower), member.family)
        if offers and component.price(graph, member.bags) < component.value:
            component.offer(member.bags, "closed form")
    elif graph.m >= n and (block := biconnected_size(graph)) > 2:
        component.prove(least**2 * (_connected_bound(block, 2) + n - block), "connectivity")


def prove_connectivity(component: Component, budget: Budget) -> Ints:
    """Charge each vertex for the least cut between it and the graph's core. Return the levels."""
    graph = component.graph
    if component.proved or budget.expired() or connectivity_prospect(graph) <= component.lower:
        return np.ones(graph.n, np.int32)
    level = levels(graph, budget)
    component.prove(rounded_down(level_bound(graph, level)), "connectivity")
    return level


def connectivity_prospect(graph: Graph) -> int:
    """What connectivity would give if the degrees were the only limit on levels."""
    return level_bound(graph, _hoped_levels(graph))


def _hoped_levels(graph: Graph) -> Ints:
    return np.asarray(np.minimum(np.diff(graph.indptr), highest_level(graph)))


def cuts_and_masses(graph: Graph, level: Ints, masses: Floats) -> tuple[Floats, Floats]:
    """For each k from 0 to the top level: c(k), and the mass of the vertices of level k or more.

    c(k) is the weight of the k lightest vertices, so no cut of k vertices weighs less.
    """
    top = int(level.max())
    lightest = np.sort(np.partition(graph.weights, top - 1)[:top])
    held = np.cumsum(np.bincount(level, masses)[::-1], dtype=np.float64)[::-1]
    return np.cumsum(np.r_[0.0, lightest]), held


def level_bound(graph: Graph, level: Ints) -> int:
    """Λ ≥ 4 Σ w(v)·c(min(level(v), K)) − 4·c(K)², for any K up to the top level."""
    cuts, held = ([int(x) for x in row] for row in cuts_and_masses(graph, level, graph.weights))
    best, tolls = max(_connected_bound(held[0], cut) for cut in cuts[: level.min() + 1]), 0
    for k in range(1, len(cuts)):
        tolls += 4 * (cuts[k] - cuts[k - 1]) * held[k]
        best = max(best, tolls - 4 * cuts[k] ** 2)
    return best


def _connected_bound(total: int, cut: int) -> int:
    """Λ of a graph of this total weight, if nothing lighter than ``cut`` disconnects it."""
    return min(total * total, 4 * cut * total - 3 * cut * cut - cut * cut // 2)


# Γ is at most Λ, so none of the arguments above may be used for it.


def prove_connected(component: Component) -> None:
    """What follows for Γ from being connected at all. It is exact on unweighted trees."""
    lower = _elimination_bound(component.graph, np.ones(component.graph.n, np.int32))
    component.prove(rounded_down(lower), "connectivity")


def run(component: Component, budget: Budget) -> None:
    """What follows for Γ from the levels."""
    graph = component.graph
    if component.proved or budget.expired():
        return
    if _elimination_bound(graph, _hoped_levels(graph)) > component.lower:
        lower = _elimination_bound(graph, levels(graph, budget))
        component.prove(rounded_down(lower), "connectivity")


def _elimination_bound(graph: Graph, level: Ints) -> int:
    """No cut between two vertices of level k or more weighs less than c(k)."""
    cuts, held = cuts_and_masses(graph, level, graph.weights)
    return max(_least_squares(int(total), int(cut)) for total, cut in zip(held, cuts, strict=True))


def _least_squares(total: int, cut: int) -> int:
    """Q: the least sum of squares of any number p of integers that add up to total + (p − 1)·cut.

    That is convex in p, and least where the integers are nearest to 2·cut.
    """
    if cut == 0:
        return 0
    sums = []
    for count in (max(1, total // cut - 1), max(1, total // cut)):
        small, larger = divmod(total + (count - 1) * cut, count)
        sums.append((count - larger) * small**2 + larger * (small + 1) ** 2)
    return min(sums)
