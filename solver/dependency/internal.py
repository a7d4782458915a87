"""What other layers may ask of the models. None of it is public."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from .._model.graph import LabelledGraph
from ._fading import GaussianField, Influences, noise_of, overlap, reach
from ._gate import as_declared, naming_groups
from ._sources import Cuts, Listing, Sources, fine_tiles

__all__ = [
    "Cuts",
    "Listing",
    "as_declared",
    "fine_tiling",
    "is_small",
    "labelled_graph",
    "listing",
    "naming_groups",
    "noise_of",
    "overlap",
    "reach",
    "readers",
    "variables_of",
]

# Space is cut until there are so many pairs of a tile and a reader: in all, and for each variable.
_TILE_READS, _TILE_READS_EACH = 300_000, 20


def variables_of(model: Sources | GaussianField | Influences) -> LabelledGraph:
    """The labels and attributes of the variables, to read weights by. It has *no edges*."""
    return model._variables


def labelled_graph(model: Sources) -> LabelledGraph:
    """The dependency graph. Past the limit on edges it raises `InputError`."""
    return model._labelled_graph


def is_small(model: Sources, expired: Callable[[], bool] = lambda: False) -> bool:
    """Whether the graph is cheap to build. If so it is built, and that was done in time."""
    return model._is_small(expired)


def readers(model: Sources, expired: Callable[[], bool] = lambda: False) -> Any:
    """A Boolean ``csr_array`` of independent sources by variables, with no empty row or column.

    Each variable is a function of the sources that it reads here. One that was given no source
    reads its own noise.
    """
    matrix = (listing(model) or fine_tiling(model, expired)[1]).readers
    alone = np.flatnonzero(np.bincount(matrix.indices, minlength=len(model)) == 0)
    entries = np.ones(len(alone), bool), alone, np.arange(len(alone) + 1)
    noise = sparse.csr_array(entries, shape=(len(alone), len(model)))
    return sparse.vstack([matrix[np.diff(matrix.indptr) > 0], noise], format="csr")


def listing(model: Sources) -> Listing | None:
    """The sources that the user named, or None if the variables read parts of space."""
    return model._read if isinstance(model._read, Listing) else None


def fine_tiling(
    model: Sources, expired: Callable[[], bool] = lambda: False
) -> tuple[Cuts, Listing]:
    """Cuts that suit the model, and the tiles that they leave."""
    most = _TILE_READS + _TILE_READS_EACH * len(model)
    cuts, tiles, matrix = fine_tiles(model._shapes(), lambda reads: reads > most or expired())
    return cuts, Listing(tiles.tolist(), matrix)
