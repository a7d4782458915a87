"""The lower bound that some cycles and their shares prove. Nothing that chose them is trusted.

Λ is at least the sum of the cycles' prices, if the shares of each pair add up to at most the whole.
All arithmetic here and in `price` is in whole numbers.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._kernels.arrays import Graph, Ints
from ..._kernels.jit import kernel, step
from ..._runtime.budget import Budget
from .price import HEAVIEST, LONGEST, ONE, new_tables, price


@step
def pair_number(u: int, v: int) -> int:
    high = max(u, v)
    return high * (high + 1) // 2 + min(u, v)


def checked_bound(graph: Graph, witness: Sequence[tuple[Ints, Ints]], budget: Budget) -> int:
    """The lower bound on Λ. If the budget ends, the cycles that are not yet priced are left out.

    Each item of the witness has cycles of one length, a row each, and their shares for `price`.
    """
    if graph.weights.max() > HEAVIEST:
        raise AssertionError("a weight is too large for the price of a cycle")
    spent, on_cycle = np.zeros(graph.n * (graph.n + 1) // 2, np.int32), np.zeros(graph.n, bool)
    for cycles, shares in witness:
        count, length = cycles.shape
        fits = 3 <= length <= LONGEST and shares.shape == (count, length * (length + 1) // 2)
        if budget.expired():
            return 0
        if not (fits and _spend(graph, cycles, shares, spent, on_cycle)):
            raise AssertionError("a cycle is not one of the graph's, or a pair is overspent")
    weights, host = graph.weights.astype(np.int32), hosts(graph, on_cycle)
    satellites = satellite_weights(graph, host)

    def priced(worker: int) -> int:
        tables, total = new_tables(), 0
        for cycles, shares in witness[worker :: budget.workers]:
            if not budget.expired():
                prices = np.zeros((len(cycles), 2), np.int32)
                price(tables, cycles, shares, weights, satellites, prices)
                total += sum(
                    int(prices[prices[:, 1] == power, 0].sum(dtype=np.int64)) << power
                    for power in set(prices[:, 1].tolist())
                )
        return total

    # A vertex with itself and the ends of an edge are in a term of λ, so they count if no cycle has
    # them. A satellite's pairs with the cycles belong to its host, apart from the host itself.
    u, v = (np.r_[ends, np.arange(graph.n)] for ends in graph.edges())
    satellite, other = np.where(on_cycle[v], u, v), np.where(on_cycle[v], v, u)
    lent = on_cycle[other] & (host[satellite] >= 0) & (host[satellite] != other)
    free = (spent[v * (v + 1) // 2 + u] == 0) & ~lent
    rest = (np.where(u == v, 1, 2) * weights[u] * weights[v])[free].sum()
    return -(-sum(budget.map(priced, range(budget.workers))) // ONE) + int(rest)  # Λ is whole


def hosts(graph: Graph, on_cycle: NDArray[np.bool_]) -> Ints:
    """A vertex on no cycle is a *satellite* of one neighbour that is on some. Others have −1."""
    tails, heads = np.repeat(np.arange(graph.n), np.diff(graph.indptr)), graph.indices
    edges = np.flatnonzero(~on_cycle[tails] & on_cycle[heads])
    edges = edges[np.argsort(np.diff(graph.indptr)[heads[edges]], kind="stable")]
    host = np.full(graph.n, -1, np.int32)
    host[tails[edges]] = heads[edges]  # the last one stays, which has the highest degree
    return host


def satellite_weights(graph: Graph, host: Ints) -> Ints:
    held = np.bincount(host[host >= 0], graph.weights[host >= 0], graph.n)
    return np.minimum(held, HEAVIEST).astype(np.int32)


@kernel
def _spend(
    graph: Graph, cycles: Ints, shares: Ints, spent: Ints, on_cycle: NDArray[np.bool_]
) -> bool:
    """Add the shares to ``spent``. Return whether all are simple cycles and no pair is overspent.

    Their vertices are marked in ``on_cycle``.
    """
    count, length = cycles.shape
    for c in range(count):
        pair = 0
        for i in range(length):
            u, following, adjacent = cycles[c, i], cycles[c, (i + 1) % length], False
            if not 0 <= u < len(on_cycle):
                return False
            for e in range(graph.indptr[u], graph.indptr[u + 1]):
                adjacent |= graph.indices[e] == following
            on_cycle[u] = True
            for j in range(i + 1):
                v, share = cycles[c, j], shares[c, pair]
                if not adjacent or (j < i and u == v):
                    return False
                if not 0 <= share <= ONE - spent[pair_number(u, v)]:
                    return False
                spent[pair_number(u, v)] += share
                pair += 1
    return True
