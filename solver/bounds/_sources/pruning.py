"""Undoing the cuts of space that part no two blocks, which makes a certificate much smaller."""

import numpy as np

from forest_complexity.dependency.internal import Cuts

from .system import Blocks

_UNREAD, _MIXED = -1, -2


def pruned(
    cuts: Cuts, tiles: Blocks, blocks: Blocks
) -> tuple[list[tuple[int, int, float]], list[int], Blocks]:
    """The cuts that are needed, as rows, and the tiles that they leave with the block of each."""
    block_of = np.full(2 * len(cuts.tiles) + 1, _UNREAD)
    block_of[tiles] = blocks
    within = block_of.tolist()
    for k, tile in reversed(list(enumerate(cuts.tiles.tolist()))):
        below, above = within[2 * k + 1], within[2 * k + 2]
        if _UNREAD in (below, above):
            within[tile] = above if below == _UNREAD else below
        else:
            within[tile] = below if below == above else _MIXED
    block_of = np.array(within)
    kept = np.flatnonzero(block_of[cuts.tiles] == _MIXED)
    old = np.append(0, (2 * kept[:, None] + [1, 2]).ravel())  # of each tile, and in rising order
    parted = np.searchsorted(old, cuts.tiles[kept])
    rows = zip(
        parted.tolist(), cuts.axes[kept].tolist(), cuts.positions[kept].tolist(), strict=True
    )
    left = np.flatnonzero(block_of[old] >= 0)
    return list(rows), left.tolist(), block_of[old[left]]
