"""The lower bound that some cycles and their shares prove. Nothing that chose them is trusted.

Λ is at least the sum of the cycles' prices, if the shares of each pair of vertices add up to at
most the whole. docs/appendix/proofs.md has the proof, under "Cycles that share pairs".
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.arrays import Graph, Ints, from_edges
from .._runtime.budget import Budget
from .cycle_kernels import Table, prices, spend
from .referee import WHOLE_SHARE, Cell, require

AT_ONCE = 64  # cycles in one call of the price


class Bundle(NamedTuple):
    """Cycles of one length, with a row for each."""

    cycles: Ints  # its vertices, in order round it
    shares: Ints  # for the pairs of positions (0, 0), (1, 0), (1, 1), (2, 0) and so on


class Witness(NamedTuple):
    bundles: list[Bundle]
    whole: int  # the share that is all of a pair
    hosts: Ints  # for each vertex, the one whose satellite it is, or −1
    unit: int  # each weight is rounded down to a multiple of this

    def records(self) -> Iterator[list[Any]]:
        """As a proof file holds it. Its ``whole`` must be `WHOLE_SHARE`."""
        hosts = [[v, host] for v, host in enumerate(self.hosts.tolist()) if host >= 0]
        yield ["hosts", self.unit, hosts]
        for cycles, shares in self.bundles:
            yield ["cycles", cycles.tolist(), shares.astype(np.uint8).tobytes().hex()]


class CompiledCell(Cell):
    """A cell of a proof file, which keeps its cycles for `checked_bound`."""

    def __init__(self, around: list[set[int]], w: list[int], budget: Budget) -> None:
        super().__init__(around, w)
        self._bundles: list[Bundle] = []
        self._budget = budget

    def add(self, cycles: list[list[int]], shares: bytes) -> None:
        rows = np.frombuffer(shares, np.uint8).astype(np.int32).reshape(len(cycles), -1)
        self._bundles.append(Bundle(np.array(cycles, np.int32), rows))

    def by_cycles(self) -> int:
        edges = [(u, v) for u, others in enumerate(self.around) for v in others if u < v]
        tails, heads = np.array(edges, np.int32).reshape(-1, 2).T.copy()
        graph = from_edges(tails, heads, np.array(self.w, np.float64))
        hosts = np.array([self.host.get(v, -1) for v in range(graph.n)], np.int32)
        return checked_bound(graph, Witness(self._bundles, WHOLE_SHARE, hosts, 1), self._budget)


def checked_bound(graph: Graph, witness: Witness, budget: Budget) -> int:
    """The lower bound on Λ, or `Refused`. If the budget ends, cycles not yet priced count as 0."""
    bundles, whole, hosts, unit = witness
    require(unit > 0 and 0 < whole < 2**31, "the cycles have a unit that is out of range")
    weights = graph.weights.astype(np.int64) // unit
    # No pair is charged more than four times, so this keeps every sum within 64 bits.
    require(4 * whole * int(weights.sum()) ** 2 < 2**63, "the weights are too large for cycles")

    spent, on_cycle = np.zeros(graph.n * (graph.n + 1) // 2, np.int32), np.zeros(graph.n, bool)
    for cycles, shares in bundles:
        if budget.expired():
            return 0
        count, length = cycles.shape
        require(
            length >= 3
            and shares.shape == (count, length * (length + 1) // 2)
            and spend(graph, cycles, shares, whole, spent, on_cycle),
            "a cycle is not one of the graph's, or a pair is overspent",
        )
    satellites = _satellite_weights(graph, weights, hosts, on_cycle)

    def priced(bundle: Bundle) -> int:
        total = 0
        for first in range(0, len(bundle.cycles), AT_ONCE):
            if not budget.expired():
                cycles, shares = (rows[first : first + AT_ONCE] for rows in bundle)
                total += sum(prices(cycles, shares, weights, satellites).tolist())
        return total

    # A vertex with itself and the ends of an edge are in a term of λ, so what is left of such a
    # pair counts too. But a satellite has lent its host its pairs with the rest of the cycles.
    u, v = (np.r_[ends, np.arange(graph.n)].astype(np.int64) for ends in graph.edges())
    lent = np.zeros(len(u), bool)
    for satellite, other in (u, v), (v, u):
        lent |= (hosts[satellite] >= 0) & on_cycle[other] & (hosts[satellite] != other)
    left = whole - spent[v * (v + 1) // 2 + u]  # an edge has its smaller end first
    rest = (np.where(u == v, 1, 2) * weights[u] * weights[v] * left)[~lent].sum()

    earned = sum(budget.map(priced, bundles)) + int(rest)
    return unit**2 * -(-earned // whole)  # Λ is a whole number, so this is rounded up


def _satellite_weights(
    graph: Graph, weights: Table, hosts: Ints, on_cycle: NDArray[np.bool_]
) -> Table:
    """The total weight of each vertex's satellites."""
    require(hosts.shape == (graph.n,), "the list of hosts has the wrong length")
    tails, heads = np.repeat(np.arange(graph.n), np.diff(graph.indptr)), graph.indices
    tied = (hosts[tails] == heads) & ~on_cycle[tails] & on_cycle[heads]
    require(
        tied.sum() == (hosts >= 0).sum(),
        "a satellite is on a cycle, or its host is not a neighbour that is on one",
    )
    held = np.zeros(graph.n, np.int64)
    np.add.at(held, heads[tied], weights[tails[tied]])
    return held
