"""Lower bounds with a formula, on Λ and on Γ. docs/appendix/lower-bounds.md has the proofs."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._kernels.arrays import Graph, Ints, biconnected_size
from .._runtime.budget import Budget
from .._runtime.component import Component
from .connectivity import highest_level, levels
from .rounding import rounded_down

if TYPE_CHECKING:
    from .._kernels.arrays import Graph, Ints

# Λ of a complete bipartite graph. docs/appendix/complexity.md has the proof.
#
# The smaller side is one bag, so edges within that side change nothing. The larger side is divided
# among leaves.


class Leaves(NamedTuple):
    value: int  # λ
    lightest: int  # vertices in one leaf, or 0 if the whole graph is one bag
    others: int  # leaves, which share the rest evenly


def best_leaves(a: int, b: int) -> Leaves:
    """The best partition, for sides of a ≤ b vertices."""
    best = Leaves((a + b) ** 2, 0, 0)
    for lightest in range(1, min(2 * a + 1, b)):
        rest = b - lightest
        for others in (max(1, rest // a), rest // a + (rest % a > 0)):
            size, larger = divmod(rest, others)
            value = (others - larger) * (a + size) ** 2 + larger * (a + size + 1) ** 2
            value += (a + lightest) ** 2 + min(a, lightest) ** 2
            best = min(best, Leaves(value, lightest, others))
    return best


def optimum(graph: "Graph") -> "tuple[int, Ints] | None":
    """Λ with all weights 1 and each vertex's bag, if the graph is complete bipartite."""
    degree = np.diff(graph.indptr)
    v = int(degree.argmin())
    a, b = int(degree[v]), graph.n - int(degree[v])
    if not 0 < a <= b or graph.m < a * b:
        return None
    in_larger = np.ones(graph.n, bool)
    in_larger[graph.indices[graph.indptr[v] : graph.indptr[v + 1]]] = False
    # No degree is under a, so a vertex with no neighbour on its own side has all of the other.
    if in_larger[graph.indices[np.repeat(in_larger, degree)]].any():
        return None
    value, lightest, others = best_leaves(a, b)
    bags = np.zeros(graph.n, np.int32)
    if lightest:
        bags[in_larger] = np.r_[np.full(lightest, 1), 2 + np.arange(b - lightest) % others]
    return value, bags


# Lower bounds with a formula. docs/appendix/lower-bounds.md has the proofs.


def prove_closed_forms(component: Component) -> None:
    """The lower bounds that take linear time, which every method has."""
    graph = component.graph
    n, total, least = graph.n, int(graph.weights.sum()), int(graph.weights.min())
    # Under a lightest bag of weight k, a bag of weight w costs (w + k)² ≥ 4kw or more. So
    # λ ≥ k² + 4k(W − k), which grows with k up to W/2, where it has passed the W² of one bag.
    component.prove(min(total**2, least * (4 * total - 3 * least)), "lightest bag")
    if component.proved or n < 4:
        return
    # λ grows with every weight, so an unweighted bound holds with all weights lowered to the least.
    if (solved := optimum(graph)) is not None:
        component.prove(rounded_down(least**2 * solved[0]), "complete bipartite")
    block = biconnected_size(graph) if graph.m >= n else 0
    if block == graph.m == n >= 6:
        component.prove(least**2 * (8 * n - 13 - n % 2), "cycle")
    elif block > 2:
        component.prove(least**2 * (_connected_bound(block, 2) + n - block), "connectivity")


def prove_connectivity(component: Component, budget: Budget) -> Ints:
    """Charge each vertex for the least cut between it and the graph's core. Return the levels."""
    graph = component.graph
    if component.proved or budget.expired() or connectivity_prospect(graph) <= component.lower:
        return np.ones(graph.n, np.int32)
    level = levels(graph, budget)
    component.prove(rounded_down(_level_bound(graph, level)), "connectivity")
    return level


def connectivity_prospect(graph: Graph) -> int:
    """What connectivity would give if the degrees were the only limit on levels."""
    return _level_bound(graph, np.minimum(np.diff(graph.indptr), highest_level(graph)))


def _level_bound(graph: Graph, level: Ints) -> int:
    """Λ ≥ 4 Σ w(v)·min(cut(v), K) − 4K² for any K up to the highest cut."""
    least, top = int(level.min()), int(level.max())
    # A cut of k vertices weighs at least as much as the k lightest.
    lightest = np.sort(np.partition(graph.weights, top - 1)[:top]).astype(np.int64).tolist()
    held = np.cumsum(np.bincount(level, graph.weights)[::-1])[::-1].astype(np.int64).tolist()
    best = tolls = cut = 0
    for k, weight in enumerate(lightest, 1):
        cut += weight
        tolls += 4 * weight * held[k]
        best = max(best, _connected_bound(held[0], cut) if k <= least else 0)
        best = max(best, tolls - 4 * cut * cut)
    return best


def _connected_bound(total: int, cut: int) -> int:
    """Λ of a graph of this total weight, if nothing lighter than ``cut`` disconnects it."""
    return min(total * total, 4 * cut * total - 3 * cut * cut - cut * cut // 2)


# Lower bounds on Γ from connectivity. docs/appendix/elimination.md has the proof.
#
# No argument for Λ may be used here: Γ is the smaller.


def prove_connected(component: Component) -> None:
    """What follows from being connected at all. It is exact on unweighted trees."""
    _prove(component, np.ones(component.graph.n, np.int32))


def run(component: Component, budget: Budget) -> None:
    graph = component.graph
    hoped = np.minimum(np.diff(graph.indptr), highest_level(graph))
    if not (component.proved or budget.expired()) and _bound(graph, hoped) > component.lower:
        _prove(component, levels(graph, budget))


def _prove(component: Component, level: Ints) -> None:
    component.prove(rounded_down(_bound(component.graph, level)), "connectivity")


def _bound(graph: Graph, level: Ints) -> int:
    """No cut between two vertices of level k or more weighs less than the k lightest vertices."""
    top = int(level.max())
    cuts = np.cumsum(np.sort(np.partition(graph.weights, top - 1)[:top]))
    held = np.cumsum(np.bincount(level, graph.weights)[::-1])[::-1][1:]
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
