"""The pairwise model of one connected component, as an integer linear program.

The tree of bags hangs from the bag of a fixed vertex. For vertices u and v,

    same[u, v]    they share a bag
    up[u, v]      v's bag is the parent of u's
    lead[u, v]    up[u, v], and u is the first vertex of its bag
    light[v]      v's bag is the one that pays the lightest bag's square
    extra[v]      the number of neighbours of v's bag in the tree, plus light[v], less 1
    shared[u, v]  extra[u] if they share a bag, else 0

    λ = Σ w(v)² (1 + extra[v]) + 2 Σ over u < v of
            w(u) w(v) (same[u, v] + shared[u, v] + up[u, v] + up[v, u])

Weights occur in the objective alone, so the constraints are small integers whatever they are.
docs/appendix/formulations.md has the proof.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order

from ..._model.weights import Number

Array = NDArray[Any]

# A coefficient, and the variable that it multiplies in each row. With two dimensions, there are
# several variables in each row.
Term = tuple[int | Array, Array]


class Rows(NamedTuple):
    """Constraints for any back end: every entry of ``matrix @ x`` is at most ``limit``.

    Variables after the last that they use have no column.
    """

    matrix: csr_array
    limit: int


def rows(*terms: Term, at_most: int) -> Rows:
    """In each row, the sum of the terms is at most the limit."""
    columns = np.column_stack([variables for _, variables in terms])
    factors = np.column_stack([np.broadcast_to(k, variables.shape) for k, variables in terms])
    count, width = columns.shape
    places = np.repeat(np.arange(count), width), columns.ravel()
    matrix = coo_array((factors.ravel(), places), (count, columns.max(initial=0) + 1)).tocsr()
    matrix.eliminate_zeros()
    return Rows(matrix, at_most)


# Two variables stand for the constants, so that an entry such as same[v, v] is no special case.
ONE, ZERO = 0, 1


def size(n: int, m: int) -> int:
    """An upper bound on the rows for a component of n vertices and m edges."""
    return 3 * n**3 + 2 * m * n + 2


class Pairwise:
    """Variable j is a whole number from 0 to ``upper[j]``.

    Inside, vertex i is ``order[i]`` of the graph, and vertex 0 is in the root. Of the roots that
    were measured, a vertex of the highest degree gave the shortest proofs.
    """

    def __init__(self, adjacency: csr_array) -> None:
        hub = int(np.diff(adjacency.indptr).argmax())
        self.order: Array = breadth_first_order(adjacency, hub, return_predecessors=False)
        self.n = n = len(self.order)
        self._adjacent = adjacency.toarray()[np.ix_(self.order, self.order)] != 0
        self._pairs = np.triu_indices(n, 1)
        self._arcs = np.nonzero(~np.eye(n, dtype=bool))
        self.upper = [1, 0]
        self.same = self._for_pairs(upper=1, diagonal=ONE)
        self.up, self.lead = self._for_arcs(), self._for_arcs()
        self.light = self._variables(n, upper=1)
        self.extra = self._variables(n, upper=n - 1)
        self.shared = self._for_pairs(upper=n - 1, diagonal=ZERO)

    def _variables(self, count: int, upper: int) -> Array:
        self.upper += [upper] * count
        return np.arange(len(self.upper) - count, len(self.upper))

    def _for_pairs(self, upper: int, diagonal: int) -> Array:
        u, v = self._pairs
        table = np.full((self.n, self.n), diagonal)
        table[u, v] = table[v, u] = self._variables(len(u), upper)
        return table

    def _for_arcs(self) -> Array:
        """The root has no parent, so the row of vertex 0 is constant."""
        u, v = (ends[self.n - 1 :] for ends in self._arcs)
        table = np.full((self.n, self.n), ZERO)
        table[u, v] = self._variables(len(u), upper=1)
        return table

    def constraints(self) -> Iterator[Rows]:
        """The rows, in blocks of at most n², so that a caller can stop between two."""
        yield rows((-1, np.array([ONE])), at_most=-1)
        yield from self._edges_are_covered()
        yield from self._one_bag_is_light()
        yield from self._neighbouring_bags_are_counted()
        for x in range(self.n):
            yield from self._bags_form_a_tree(x)
        yield from self._valid_inequalities()

    def _edges_are_covered(self) -> Iterator[Rows]:
        u, v = self._pairs
        related = np.column_stack([self.same[u, v], self.up[u, v], self.up[v, u]])
        yield rows((1, related), at_most=1)
        yield rows((-1, related[self._adjacent[u, v]]), at_most=-1)

    def _bags_form_a_tree(self, x: int) -> Iterator[Rows]:
        """No depths are needed: the bags are connected, and fewer parents than bags join them."""
        same, up = self.same, self.up
        u, v = _without(x, *self._arcs)
        yield rows((1, same[u, v]), (1, up[u, x]), (-1, up[v, x]), at_most=1)
        yield rows((1, same[u, v]), (1, up[x, u]), (-1, up[x, v]), at_most=1)
        u, v = u[u < v], v[u < v]
        yield rows((1, same[x, u]), (1, same[x, v]), (-1, same[u, v]), at_most=1)
        yield rows((1, up[x, u]), (1, up[x, v]), (-1, same[u, v]), at_most=1)

    def _one_bag_is_light(self) -> Iterator[Rows]:
        """Minimising picks a lightest."""
        light, same = self.light, self.same
        yield rows((-1, light[None]), at_most=-1)
        u, v = self._arcs
        yield rows((1, light[u]), (1, same[u, v]), (-1, light[v]), at_most=1)

    def _neighbouring_bags_are_counted(self) -> Iterator[Rows]:
        """Each child is counted at its first vertex."""
        same, up, lead, extra, most = self.same, self.up, self.lead, self.extra, self.n - 1
        u, v = self._arcs
        for x in range(1, self.n):
            earlier = np.tile(same[x, :x], (self.n, 1))
            yield rows((1, up[x]), (-1, lead[x]), (-1, earlier), at_most=0)
        yield rows((1, lead.T), (1, self.light), (-1, same[0]), (-1, extra), at_most=0)
        yield rows((1, extra[u]), (most, same[u, v]), (-1, self.shared[u, v]), at_most=most)

    def _valid_inequalities(self) -> Iterator[Rows]:
        """The optimum is the same without these. bench/models.py measures what they save."""
        same, up, light = self.same, self.up, self.light
        u, v = self._pairs
        yield rows((1, light[u]), (1, light[v]), (-1, same[u, v]), at_most=1)
        yield rows((1, self.lead[self._arcs]), (-1, up[self._arcs]), at_most=0)
        # A vertex x in u's bag covers the edge uv as u does.
        for x in range(self.n):
            u, v = _without(x, *self._adjacent.nonzero())
            related = np.column_stack([same[x, v], up[x, v], up[v, x]])
            yield rows((1, same[x, u]), (-1, related), at_most=0)

    def costs(self, weights: Sequence[Number]) -> Array:
        """The objective, in Python's numbers, so that it is exact for integers of any size."""
        w = np.array(weights, object)[self.order]
        costs = np.zeros(len(self.upper), object)
        costs[self.same] = costs[self.shared] = costs[self.up] = 2 * np.outer(w, w)
        costs[self.extra] = w * w
        costs[ONE], costs[ZERO] = sum(w * w), 0
        return costs

    def encode(self, bags: Array, parent: Array, lightest: int) -> Array:
        """The variables for a tree of bags that hangs from the bag of ``order[0]``."""
        bags = bags[self.order]
        same, up = bags[:, None] == bags, parent[bags, None] == bags
        lead = up & ~np.tril(same, -1).any(axis=1, keepdims=True)
        extra = lead.sum(axis=0) + (bags == lightest) - same[0]
        x = np.zeros(len(self.upper), np.int64)
        x[self.same], x[self.up], x[self.lead] = same, up, lead
        x[self.light], x[self.extra], x[self.shared] = bags == lightest, extra, same * extra
        x[ZERO] = 0
        return x

    def decode(self, x: Array) -> Array:
        """The bag of each vertex of the graph."""
        bags = np.empty(self.n, np.int32)
        bags[self.order] = x[self.same].argmax(axis=1)
        return bags

    def names(self, vertices: Array) -> list[str]:
        """A name for each variable, in which the graph's vertex v has the number vertices[v]."""
        number = vertices[self.order].tolist()
        names = np.empty(len(self.upper), object)
        for kind in ("light", "extra"):
            names[getattr(self, kind)] = [f"{kind}_{v}" for v in number]
        for kind in ("same", "shared"):
            table = [[f"{kind}_{min(u, v)}_{max(u, v)}" for v in number] for u in number]
            names[getattr(self, kind)] = table
        for kind in ("up", "lead"):
            names[getattr(self, kind)] = [[f"{kind}_{u}_{v}" for v in number] for u in number]
        names[ONE], names[ZERO] = f"one_{number[0]}", f"zero_{number[0]}"
        return names.tolist()


def _without(x: int, u: Array, v: Array) -> tuple[Array, Array]:
    others = (u != x) & (v != x)
    return u[others], v[others]
