"""The labelled graph that every input becomes, and the two kinds of answer on it, as arrays.

A `Partition` is the (φ, F) of a forest approximation, and an `Ordering` is an elimination.
"""

import gc
import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import InvalidCertificate, show


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause Python's cycle collector, which millions of new lists would set off very often."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@dataclass(frozen=True, eq=False)
class LabelledGraph:
    """A simple graph on vertices 0 to n − 1, with the user's label for each.

    Edge i joins ``tails[i] < heads[i]``. Numbered vertices have a ``range`` as their labels, so
    they cost no Python objects. The fields from ``format`` on say what was understood of the
    input. A table's columns are given by name, or else by position from 1. An ``encoding`` that the
    user named also holds for the graph's files of weights, bags and coordinates.

    ``guessed`` is set if the input did not say that it is this graph, so that no bound may rest on
    it: a ``"table"`` whose ends nobody named, or a ``"matrix"`` of other numbers than 0 and 1.

    The last three fields say how rows of data are matched to the vertices, in `align`. They have
    an ``incidental_order`` if it is only that in which a list of edges first names them. The labels
    are ``positional`` if an index that holds them need not mean them, as when they only number rows
    that had none. If the rows had an index that did not become the labels, ``index_checksum``
    recognises other columns of the same table.
    """

    labels: Sequence[Hashable]
    tails: NDArray[np.int32]
    heads: NDArray[np.int32]
    attributes: Mapping[Hashable, Mapping[str, Any]] | None = field(default=None, repr=False)
    format: str = "object"
    loops: int = 0
    repeats: int = 0
    one_way: int = 0
    used_columns: tuple[str | int, ...] = ()
    ignored_columns: tuple[str | int, ...] = ()
    encoding: str | None = None
    guessed: Literal["table", "matrix"] | None = None
    incidental_order: bool = False
    positional: bool = False
    index_checksum: int | None = None

    @property
    def n(self) -> int:
        return len(self.labels)

    @property
    def m(self) -> int:
        return len(self.tails)

    def checksum(self) -> int:
        """Of the edges, to tell this graph from another of the same size."""
        return zlib.crc32(self.heads.tobytes(), zlib.crc32(self.tails.tobytes()))

    def components(self) -> NDArray[np.int32]:
        """The number of each vertex's component, from 0."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links = coo_array((np.ones(self.m, bool), (self.tails, self.heads)), shape=(self.n,) * 2)
        return connected_components(links, directed=False)[1]

    @classmethod
    def from_links(
        cls,
        labels: Sequence[Hashable],
        tails: ArrayLike,
        heads: ArrayLike,
        *,
        format: str = "object",
        directed: bool = False,
        attributes: Mapping[Hashable, Mapping[str, Any]] | None = None,
    ) -> Self:
        """Merge links between vertex numbers into edges, and count what was merged.

        ``directed`` says that the input lists an edge from both ends, so that a link's reverse is
        no repeat and a link without one is one-way.
        """
        tail, head = np.asarray(tails, np.int64), np.asarray(heads, np.int64)
        proper = tail != head
        loops = len(tail) - int(np.count_nonzero(proper))
        if loops:
            tail, head = tail[proper], head[proper]
        # One sortable word a link: lower end, higher end, and a last bit for the direction.
        keys = np.minimum(tail, head) << 32
        keys |= np.maximum(tail, head) << 1
        if directed:
            keys |= tail > head
        keys.sort()
        links = _distinct(keys)
        edges = _distinct(links >> 1)
        return cls(
            labels,
            (edges >> 31).astype(np.int32),
            (edges & (2**31 - 1)).astype(np.int32),
            attributes,
            format,
            loops,
            repeats=len(keys) - len(links),
            one_way=2 * len(edges) - len(links) if directed else 0,
        )


def adjacency(n: int, tails: ArrayLike, heads: ArrayLike) -> Any:
    """The symmetric ``csr_array`` of Booleans. SciPy is slow to import, so that is left to here."""
    from scipy.sparse import csr_array

    ends = np.append(tails, heads).astype(np.int32), np.append(heads, tails).astype(np.int32)
    return csr_array((np.ones(len(ends[0]), bool), ends), shape=(n, n))


def downward(
    n: int, tails: ArrayLike, heads: ArrayLike, roots: NDArray[np.integer]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The vertices in breadth-first order from these roots, and the parent of each.

    It is one search from an extra vertex n, which is the parent of all the roots.
    """
    from scipy.sparse.csgraph import breadth_first_order

    links = adjacency(n + 1, np.append(tails, roots), np.append(heads, np.full(len(roots), n)))
    order, parent = breadth_first_order(links, n)
    return order[1:], parent


def _distinct(ordered: NDArray[np.int64]) -> NDArray[np.int64]:
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered if first.all() else ordered[first]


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

    def aligned(self, graph: LabelledGraph) -> Self:
        """The same in the graph's vertex order. It must place each vertex exactly once."""
        if graph.labels is self.labels or graph.labels == self.labels:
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
