"""(φ, F) as arrays."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .errors import InvalidCertificate, show
from .graph import LabelledGraph


class Partition(NamedTuple):
    """``labels[i]`` lies on node ``bags[i]`` of ``nodes``. Only the checker says if it is valid."""

    labels: Sequence[Hashable]
    bags: NDArray[np.integer]
    nodes: Sequence[Hashable]
    edges: NDArray[np.integer]  # one row of two node numbers for each edge of F

    @classmethod
    def quotient(cls, graph: LabelledGraph, bags: NDArray[np.integer]) -> Self:
        """These bags with only the nodes and edges that the graph forces, which never costs more.

        ``bags`` has a number ≥ 0 for each vertex. Numbers that no vertex has are closed up.
        """
        used = np.zeros(bags.max(initial=-1) + 1, bool)
        used[bags] = True
        bags = np.cumsum(used, dtype=np.int32)[bags] - 1
        nodes = range(np.count_nonzero(used))
        forest = LabelledGraph.from_links(nodes, bags[graph.tails], bags[graph.heads])
        return cls(graph.labels, bags, nodes, np.column_stack([forest.tails, forest.heads]))

    def in_order_of(self, graph: LabelledGraph) -> bool:
        return graph.labels is self.labels or graph.labels == self.labels

    def aligned(self, graph: LabelledGraph) -> Self:
        """The same in the graph's vertex order. It must place each vertex exactly once."""
        if self.in_order_of(graph):
            return self
        bags = np.empty(graph.n, np.int64)
        bags[vertex_numbers(graph, self.labels)] = self.bags
        return self._replace(labels=graph.labels, bags=bags)


def vertex_numbers(graph: LabelledGraph, labels: Sequence[Hashable]) -> NDArray[np.int64]:
    """The vertex that each label names. Together they must name each vertex exactly once."""
    position = {label: i for i, label in enumerate(graph.labels)}
    places = np.array([position.get(label, -1) for label in labels], np.int64)
    if (places < 0).any():
        unknown = labels[int(places.argmin())]
        raise InvalidCertificate(f"unknown vertex {show(unknown)}: it is in φ but not in the graph")
    times = np.bincount(places, minlength=graph.n)
    if (times > 1).any():
        twice = graph.labels[int(times.argmax())]
        raise InvalidCertificate(f"vertex {show(twice)} is in more than one place")
    if (times == 0).any():
        missing = graph.labels[int(times.argmin())]
        raise InvalidCertificate(f"vertex {show(missing)} is missing from φ")
    return places
