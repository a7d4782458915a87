"""The checker of eliminations. It follows the definition, and imports no method and no kernel.

The blocks are revealed in order. The *rim* of a component of the revealed graph is the set of its
neighbours, none of which is revealed yet. A block costs the square of its own weight plus that of
the rims of all components that it meets.
"""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from .graph import LabelledGraph, Ordering, collector_paused
from .weights import Number, Weights

Weigh = Callable[[Collection[int]], int]

_NO_RIM: set[int] = set()  # what all but the roots hold


@collector_paused()
def evaluate_ordering(graph: LabelledGraph, ordering: Ordering, weights: Weights) -> Number:
    """D of an aligned ordering. Every ordered partition is valid, so none is refused."""
    order = np.argsort(ordering.blocks, kind="stable")
    number = np.empty(graph.n, np.int32)
    number[order] = np.arange(graph.n)
    renumbered = LabelledGraph.from_links(range(graph.n), number[graph.tails], number[graph.heads])
    weigh, unit = _exactly(weights[order])
    total = sum(x * x for x in _lengths(renumbered, ordering.blocks[order], weigh)) * unit**2
    return float(total) if weights.dtype.kind == "f" else int(total)


def _exactly(weights: Weights) -> tuple[Weigh, Fraction]:
    """Weigh vertices in whole units, as a rim that shrinks would lose its digits in floats."""
    if len(weights) and (weights == weights[0]).all():
        return len, Fraction(weights[:1].tolist()[0])
    unit = Fraction(1)
    if weights.dtype.kind == "f":
        mantissas, exponents = np.frexp(weights)
        least = int(exponents.min(initial=0))
        digits = np.ldexp(mantissas, 53).astype(np.int64)
        weights = digits.astype(object) << (exponents - least).astype(object)
        unit = Fraction(2) ** (least - 53)
    weight_of = weights.tolist().__getitem__
    return lambda vertices: sum(map(weight_of, vertices)), unit


def _lengths(graph: LabelledGraph, blocks: NDArray[np.integer], weigh: Weigh) -> Iterator[int]:
    """The weight of each block with its rim. The vertices are numbered block by block.

    A *piece* is a component of one block's own subgraph, and is named by its first vertex.
    """
    inside = blocks[graph.tails] == blocks[graph.heads]
    part = LabelledGraph(graph.labels, graph.tails[inside], graph.heads[inside]).components()
    piece_of = np.unique(part, return_index=True)[1][part]
    early, late = graph.tails[~inside], graph.heads[~inside]
    pieces = np.flatnonzero(piece_of == np.arange(graph.n))
    later_vertices = _lists(pieces, piece_of[early], late)
    earlier_pieces = _lists(pieces, piece_of[late], piece_of[early])
    starts = np.flatnonzero(np.diff(blocks, prepend=-1, append=-1))
    counts = np.diff(pieces.searchsorted(starts)).tolist()  # of the pieces in each block
    revealed = _Revealed(graph.n, weigh)
    # Taking an item from this reveals the next piece.
    roots = map(revealed.add, pieces.tolist(), later_vertices, earlier_pieces)
    for (first, last), count in zip(pairwise(starts.tolist()), counts, strict=True):
        block = {first} if last - first == 1 else set(range(first, last))
        if count == 1:
            yield weigh(block) + revealed.drop(next(roots), block)
        else:
            yield weigh(block) + revealed.drop_from_all(list(islice(roots, count)), block)


def _lists(
    keys: NDArray[np.integer], owners: NDArray[np.integer], items: NDArray[np.integer]
) -> Iterator[list[int]]:
    """For each of the ascending keys, the distinct items that it owns."""
    pairs = np.sort(owners.astype(np.int64) << 32 | items)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    ends = (pairs >> 32).searchsorted(keys, "right").tolist()
    flat = (pairs & (2**32 - 1)).tolist()
    return (flat[first:last] for first, last in pairwise([0, *ends]))


class _Revealed:
    """The components of the revealed graph as a union-find forest, with a rim at each root."""

    def __init__(self, n: int, weigh: Weigh) -> None:
        self.weigh = weigh
        self.parent = list(range(n))
        self.rims = [_NO_RIM] * n
        self.loads = [0] * n  # the weight of each rim

    def find(self, piece: int) -> int:
        parent = self.parent
        while (above := parent[piece]) != piece:
            parent[piece] = parent[above]
            piece = parent[piece]
        return piece

    def add(self, piece: int, later_vertices: list[int], earlier_pieces: list[int]) -> int:
        """Reveal a piece, and return its root.

        The smaller rim joins the larger, so a hub's is never copied.
        """
        rims, loads, root = self.rims, self.loads, piece
        rim = set(later_vertices)
        load = self.weigh(rim)
        for earlier in earlier_pieces:
            if (other := self.find(earlier)) == root:
                continue
            other_rim, other_load = rims[other], loads[other]
            if len(other_rim) > len(rim):
                root, other, rim, other_rim, load = other, root, other_rim, rim, other_load
            other_rim = other_rim - rim
            rim |= other_rim
            load += self.weigh(other_rim)
            self.parent[other], rims[other] = root, _NO_RIM
        rims[root], loads[root] = rim, load
        return root

    def drop(self, root: int, block: set[int]) -> int:
        """Take the block out of a component's rim, and weigh what is left."""
        if gone := self.rims[root] & block:
            self.rims[root] -= gone
            self.loads[root] -= self.weigh(gone)
        return self.loads[root]

    def drop_from_all(self, pieces: list[int], block: set[int]) -> int:
        """Take the block out of the rims of its pieces' components, and weigh their union."""
        rims, roots = self.rims, set(map(self.find, pieces))
        for root in roots:
            self.drop(root, block)
        largest = max(roots, key=lambda root: len(rims[root]))
        others = set().union(*[rims[root] for root in roots if root != largest])
        return self.loads[largest] + self.weigh(others - rims[largest])
