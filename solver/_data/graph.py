"""The labelled graph: what every input becomes, and what the checker reads."""

import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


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


def _distinct(ordered: NDArray[np.int64]) -> NDArray[np.int64]:
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered if first.all() else ordered[first]
