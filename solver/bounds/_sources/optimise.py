"""Finding good blocks of sources."""

from typing import Any

from forest_complexity._engine.options import Options
from forest_complexity.dependency import Sources, internal

from .certificate import SourceBlocks
from .check import priced


def best_blocks(model: Sources, weights: Any, options: Options) -> SourceBlocks:
    """The better of a block for each source and one block for all, checked."""
    listed, cuts = internal.listing(model), None
    if listed is None:
        made, listed = internal.fine_tiling(model)
        cuts = list(zip(*(column.tolist() for column in made), strict=True))
    choices = [[name] for name in listed.names], [list(listed.names)]
    found = [priced(model, SourceBlocks(blocks, 0, cuts), weights) for blocks in choices]
    return min(found, key=lambda certificate: certificate.value)
