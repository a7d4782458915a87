"""Answers as arrays: the (φ, F) of a forest approximation, and the blocks of an elimination."""

from collections.abc import Hashable, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any, NamedTuple, Self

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
        _, bags, count = Ordering.closed_up(graph.labels, bags)
        nodes = range(count)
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


class Ordering(NamedTuple):
    """``labels[i]`` is in block ``blocks[i]`` of ``size`` blocks, and block 0 is revealed first."""

    labels: Sequence[Hashable]
    blocks: NDArray[np.integer]
    size: int

    @classmethod
    def closed_up(cls, labels: Sequence[Hashable], positions: NDArray[np.integer]) -> Self:
        """From a position ≥ 0 for each label. Positions that no label has are left out."""
        used = np.zeros(positions.max(initial=-1) + 1, bool)
        used[positions] = True
        return cls(labels, np.cumsum(used, dtype=np.int32)[positions] - 1, int(used.sum()))

    @classmethod
    def from_lists(cls, groups: Any, noun: str = "block") -> Self:
        """From the labels of each block in turn. ``noun`` is what errors call a block."""
        if not is_group(groups) or isinstance(groups, Set | Mapping):
            raise InvalidCertificate(f"the {noun}s must be a list, in order, not {show(groups)}")
        labels: list[Hashable] = []
        ends = [0]
        for i, group in enumerate(groups):
            if not is_group(group):
                raise InvalidCertificate(f"{noun} {i} must list its vertices, not be {show(group)}")
            labels += group.tolist() if isinstance(group, np.ndarray) else group
            ends.append(len(labels))
        return cls(labels, np.repeat(np.arange(len(ends) - 1), np.diff(ends)), len(ends) - 1)

    def aligned(self, graph: LabelledGraph) -> Self:
        """The same in the graph's vertex order. It must place each vertex exactly once."""
        if graph.labels is self.labels:
            return self
        blocks = np.empty(graph.n, np.int64)
        blocks[vertex_numbers(graph, self.labels, "the blocks")] = self.blocks
        return self._replace(labels=graph.labels, blocks=blocks)


def is_group(value: object) -> bool:
    """Whether it can list vertices or bags. A string is a label, and not a list of letters."""
    return np.iterable(value) and not isinstance(value, str | bytes)


def grouped(items: Sequence[Any], numbers: NDArray[np.integer], size: int) -> list[list[Any]]:
    """For each number below ``size``, the items that have it."""
    ordered = [items[i] for i in np.argsort(numbers, kind="stable").tolist()]
    ends = np.bincount(numbers, minlength=size).cumsum().tolist()
    return [ordered[first:last] for first, last in pairwise([0, *ends])]


def vertex_numbers(
    graph: LabelledGraph, labels: Sequence[Hashable], holder: str = "φ"
) -> NDArray[np.int64]:
    """The vertex that each label names. Together they must name each vertex exactly once.

    ``holder`` is what errors say that the labels are in.
    """
    position = {label: i for i, label in enumerate(graph.labels)}
    places = np.array([position.get(x, -1) if is_label(x) else -1 for x in labels], np.int64)
    if (places < 0).any():
        unknown = show(labels[int(places.argmin())])
        raise InvalidCertificate(
            f"unknown vertex {unknown}: it is in {holder} but not in the graph"
        )
    times = np.bincount(places, minlength=graph.n)
    if (times > 1).any():
        twice = graph.labels[int(times.argmax())]
        raise InvalidCertificate(f"vertex {show(twice)} is in more than one place")
    if (times == 0).any():
        missing = graph.labels[int(times.argmin())]
        raise InvalidCertificate(f"vertex {show(missing)} is missing from {holder}")
    return places


def is_label(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
