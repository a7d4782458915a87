"""`Sources`: variables and the independent sources that each reads, which may be tiles of space.

Users name the sources, or give each variable a shape that it reads. Then space is cut into *tiles*,
which are independent sources because they are disjoint. All of space is tile 0. Cut k parts a tile
in two, at a position on one axis: tile 2k + 1 lies below it, and tile 2k + 2 at or above it. So
whatever the cuts are, the tiles left uncut partition space. A variable is taken to read every tile
whose closure its shape meets.

The methods of `Sources` that begin with an underscore are for the bounds and for the checker.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._errors import InvalidCertificate
from .._input.read import to_networkx
from .._model.graph import LabelledGraph
from .._model.sources_checker import Model
from . import _pairs as pairs
from ._pairs import Floats
from ._shapes import Shapes

if TYPE_CHECKING:
    import networkx as nx

Ints = NDArray[np.int64]

# Space is cut until there are so many pairs of a tile and a reader: in all, and for each variable.
_TILE_READS, _TILE_READS_EACH = 300_000, 20
# Tiles are cut until their sides are this share of the width of the shapes that meet them.
_FINEST = 1 / 16
# Tiles of more than this many widths are all cut at once. Below it the coarsest go first, so that
# the tiling is even wherever the work runs out.
_COARSE = 2.0
_MOST_ROUNDS = 200
_NUMBERS_AT_ONCE = 1_000_000  # coordinates in one call of `Shapes.meet`
_SMALL = 3_000_000  # edges: a graph of so many is built and solved in seconds


class Listing(NamedTuple):
    """Named sources, and the Boolean ``csr_array`` of those sources by the variables."""

    names: Sequence[Hashable]
    readers: Any


class Cuts(NamedTuple):
    """Cut k parts the tile ``tiles[k]`` where the coordinate ``axes[k]`` is ``positions[k]``."""

    tiles: Ints
    axes: Ints
    positions: Floats


class _Front(NamedTuple):
    """Some tiles with their corners. ``variables[i]`` reads the tile in the row ``rows[i]``."""

    tiles: Ints
    lower: Floats
    upper: Floats
    rows: Ints
    variables: Ints

    def only(self, kept: NDArray[np.bool_]) -> "_Front":
        read = kept[self.rows]
        rows = (np.cumsum(kept) - 1)[self.rows[read]]
        return _Front(
            self.tiles[kept], self.lower[kept], self.upper[kept], rows, self.variables[read]
        )


def tile_readers(shapes: Shapes, cuts: Cuts) -> Listing:
    """The uncut tiles that are read, named by their numbers."""
    count = len(cuts.tiles)
    _require_cuts(cuts, shapes.lower.shape[1])
    cut_of = np.full(2 * count + 1, -1)
    cut_of[cuts.tiles] = np.arange(count)
    front, done = _all_space(shapes), []
    while True:
        uncut = cut_of[front.tiles] < 0
        done.append(front.only(uncut))
        if uncut.all():
            return _listing(_joined(done), len(shapes.lower))
        front = front.only(~uncut)
        numbers = cut_of[front.tiles]
        front = _halves(shapes, front, numbers, cuts.axes[numbers], cuts.positions[numbers])


def fine_tiles(shapes: Shapes, expired: Callable[[], bool] = lambda: False) -> tuple[Cuts, Listing]:
    """Cuts that follow the shapes, and what `tile_readers` gives for them."""
    most = _TILE_READS + _TILE_READS_EACH * len(shapes.lower)
    front, done = _all_space(shapes), []
    made = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    count = settled = 0
    log_widths = np.log(np.maximum(shapes.upper - shapes.lower, 1e-150))
    for _ in range(_MOST_ROUNDS):
        if not len(front.tiles) or settled + len(front.rows) > most or expired():
            break
        coarseness, axes, positions = _best_cuts(shapes, log_widths, front)
        fine = coarseness <= _FINEST
        chosen = ~fine & (coarseness >= min(coarseness.max() / 1.5, _COARSE))
        done.append(front.only(fine))
        settled += len(done[-1].rows)
        made.append((front.tiles[chosen], axes[chosen], positions[chosen]))
        numbers = count + np.arange(np.count_nonzero(chosen))
        count += len(numbers)
        halves = _halves(shapes, front.only(chosen), numbers, axes[chosen], positions[chosen])
        front = _joined([front.only(~fine & ~chosen), halves])
    cuts = Cuts(*map(np.concatenate, zip(*made, strict=True)))
    return cuts, _listing(_joined([*done, front]), len(shapes.lower))


def _best_cuts(shapes: Shapes, log_widths: Floats, front: _Front) -> tuple[Floats, Ints, Floats]:
    """Each tile's longest side, in typical widths of its readers, with its axis and its middle."""
    firsts = np.flatnonzero(np.diff(front.rows, prepend=-1))
    crowd = np.diff(firsts, append=len(front.rows))
    lengths, middles = np.empty((2, *front.lower.shape))
    for axis in range(lengths.shape[1]):
        low = np.minimum.reduceat(shapes.lower[front.variables, axis], firsts)
        high = np.maximum.reduceat(shapes.upper[front.variables, axis], firsts)
        low, high = np.maximum(low, front.lower[:, axis]), np.minimum(high, front.upper[:, axis])
        width = np.exp(np.add.reduceat(log_widths[front.variables, axis], firsts) / crowd)
        middles[:, axis] = middle = (low + high) / 2
        lengths[:, axis] = np.where((low < middle) & (middle < high), (high - low) / width, 0)
    axes = lengths.argmax(axis=1)
    coarseness = np.where(crowd > 1, lengths.max(axis=1), 0)
    return coarseness, axes, middles[np.arange(len(axes)), axes]


def _require_cuts(cuts: Cuts, dimension: int) -> None:
    repeated = np.ones(len(cuts.tiles), bool)
    repeated[np.unique(cuts.tiles, return_index=True)[1]] = False
    for bad, cause in [
        ((cuts.tiles < 0) | (cuts.tiles > 2 * np.arange(len(repeated))), "no earlier cut has made"),
        (repeated, "has been cut before"),
    ]:
        if bad.any():
            k = int(bad.argmax())
            raise InvalidCertificate(f"cut {k} parts the tile {cuts.tiles[k]}, which {cause}")
    bad = (cuts.axes < 0) | (cuts.axes >= dimension) | ~np.isfinite(cuts.positions)
    if bad.any():
        raise InvalidCertificate(
            f"cut {int(bad.argmax())} needs an axis from 0 to {dimension - 1} and a finite position"
        )


def _all_space(shapes: Shapes) -> _Front:
    """Tile 0. Nothing is read outside the box round all the shapes, so that box stands for it."""
    n = len(shapes.lower)
    lower = shapes.lower.min(axis=0, keepdims=True, initial=np.inf)
    upper = shapes.upper.max(axis=0, keepdims=True, initial=-np.inf)
    whole = _Front(np.zeros(1, np.int64), lower, upper, np.zeros(n, np.int64), np.arange(n))
    return whole.only(np.array([n > 0]))


def _halves(shapes: Shapes, front: _Front, numbers: Ints, axes: Ints, positions: Floats) -> _Front:
    """The halves that are read, when each tile is parted by the cut of that number."""
    cut = np.arange(len(axes)), axes
    top, bottom = front.upper.copy(), front.lower.copy()
    top[cut] = np.minimum(top[cut], positions)
    bottom[cut] = np.maximum(bottom[cut], positions)
    along, position = (front.variables, axes[front.rows]), positions[front.rows]
    reach_below, reach_above = shapes.lower[along] <= position, shapes.upper[along] >= position
    astride = reach_below & reach_above
    halves = []
    for tiles, lower, upper, reads in [
        (2 * numbers + 1, front.lower, top, reach_below),
        (2 * numbers + 2, bottom, front.upper, reach_above),
    ]:
        unsure = np.flatnonzero(astride)
        for some in np.array_split(unsure, len(unsure) * lower.shape[1] // _NUMBERS_AT_ONCE + 1):
            rows = front.rows[some]
            reads[some] = shapes.meet(front.variables[some], lower[rows], upper[rows])
        half = _Front(tiles, lower, upper, front.rows[reads], front.variables[reads])
        halves.append(half.only(np.bincount(half.rows, minlength=len(tiles)) > 0))
    return _joined(halves)


def _joined(fronts: list[_Front]) -> _Front:
    offsets = np.cumsum([0, *(len(front.tiles) for front in fronts)])
    shifted = [f._replace(rows=f.rows + by) for f, by in zip(fronts, offsets, strict=False)]
    return _Front(*map(np.concatenate, zip(*shifted, strict=True)))


def _listing(front: _Front, n: int) -> Listing:
    entries = np.ones(len(front.rows), bool), (front.rows, front.variables)
    return Listing(front.tiles.tolist(), sparse.csr_array(entries, shape=(len(front.tiles), n)))


class Sources(Model):
    """Variables that are functions of mutually independent sources.

    A builder makes one when it is given ``sources=True``. That says more than a dependency graph
    does, so no graph can be turned into one. Its length is the number of variables.

    Attributes
    ----------
    graph : networkx.Graph
        What the builder gives without ``sources=True``. It is built when it is first asked for.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> model = dependency.groups(["ann", "ann", "bo"], ["tea", "jam", "jam"], sources=True)
    >>> model
    Sources(3 variables that read 4 sources)
    >>> list(model.graph.edges)
    [(0, 1), (1, 2)]
    """

    _read: Listing | Shapes
    _finder: Callable[[], pairs.Finder]
    _large = False  # whether the graph is known not to be small

    def __init__(self) -> None:
        raise TypeError("a builder makes a Sources, as in shared_sources(sets, sources=True)")

    @cached_property
    def graph(self) -> "nx.Graph[Any]":
        return to_networkx(self._labelled_graph)

    def __len__(self) -> int:
        return self._variables.n

    def __repr__(self) -> str:
        read = self._read
        what = f"{len(read.names):,} sources" if isinstance(read, Listing) else "parts of space"
        return f"Sources({len(self):,} variables that read {what})"

    @cached_property
    def _labelled_graph(self) -> LabelledGraph:
        """Bounds rest on this and not on `graph`, which the user may edit."""
        return pairs.collect(self._variables, self._finder())

    def _sources(self, cuts: Any = None, order: Any = None) -> Listing:
        if cuts is not None:
            return tile_readers(self._shapes(), Cuts(*cuts))
        if order is not None:
            return self._leftovers(order)
        if isinstance(self._read, Listing):
            return self._read
        raise InvalidCertificate("the variables read space, but the certificate does not part it")

    def _readers(self, expired: Callable[[], bool] = lambda: False) -> Any:
        """A Boolean ``csr_array`` of independent sources by variables, with no empty row or column.

        A variable that was given no source reads its own noise.
        """
        read = self._read
        matrix = (read if isinstance(read, Listing) else fine_tiles(read, expired)[1]).readers
        alone = np.flatnonzero(np.bincount(matrix.indices, minlength=len(self)) == 0)
        entries = np.ones(len(alone), bool), alone, np.arange(len(alone) + 1)
        noise = sparse.csr_array(entries, shape=(len(alone), len(self)))
        return sparse.vstack([matrix[np.diff(matrix.indptr) > 0], noise], format="csr")

    def _leftovers(self, order: Any) -> Listing:
        """As sources, what each variable's shape adds to the shapes before it in this order.

        These parts of space are disjoint, and cover every shape. Each is named after its variable.
        No earlier shape has a point of it, so only that variable and its later neighbours read it.
        """
        self._shapes()  # a dependency graph alone would not make these independent
        graph, everyone, place = self._labelled_graph, np.arange(len(self)), np.argsort(order)
        forward = place[graph.tails] < place[graph.heads]
        earlier = np.concatenate([everyone, np.where(forward, graph.tails, graph.heads)])
        later = np.concatenate([everyone, np.where(forward, graph.heads, graph.tails)])
        entries = np.ones(len(later), bool), (earlier, later)
        return Listing(graph.labels, sparse.csr_array(entries, shape=(graph.n, graph.n)))

    def _shapes(self) -> Shapes:
        if isinstance(self._read, Listing):
            raise InvalidCertificate("the certificate parts space, but the model has named sources")
        return self._read

    def _is_small(self, expired: Callable[[], bool] = lambda: False) -> bool:
        """Whether the graph is cheap to build. If so it is built, and that was done in time."""
        if "_labelled_graph" in vars(self):
            return self._labelled_graph.m <= _SMALL
        if self._large or (isinstance(self._read, Listing) and _fewest_edges(self._read) > _SMALL):
            return False
        try:
            find = pairs.until(expired, self._finder())
            self._labelled_graph = pairs.collect(self._variables, find, _SMALL)
        except pairs.TooLarge:
            self._large = True
        except TimeoutError:
            return False
        return not self._large


def _fewest_edges(listing: Listing) -> int:
    """A variable's neighbours include the other readers of its most crowded source."""
    crowds = np.diff(listing.readers.indptr)
    degrees = np.zeros(listing.readers.shape[1], crowds.dtype)
    np.maximum.at(degrees, listing.readers.indices, np.repeat(crowds - 1, crowds))
    return int(degrees.sum(dtype=np.int64)) // 2


def model_of(
    variables: LabelledGraph, read: Listing | Shapes, finder: Callable[[], pairs.Finder]
) -> Sources:
    """``variables`` has no edges. ``finder`` is called only when the graph is asked for."""
    model = Sources.__new__(Sources)
    model._variables, model._read, model._finder = variables, read, finder
    return model
