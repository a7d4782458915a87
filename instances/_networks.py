"""Random graphs with no geometry."""

import numpy as np

from ._random import Random
from ._regular import Links


def tree(n: int, random: Random) -> Links:
    """Aldous's construction of a uniformly random labelled tree."""
    parents = np.minimum(np.arange(n - 1), random.below(n, n - 1))
    number = random.permutation(n)
    return Links(number[parents], number[1:])


def gnm(n: int, m: int, random: Random) -> Links:
    """The pairs (v, 0) to (v, v − 1) are numbered from v(v − 1)/2, and m numbers are drawn."""
    pairs = random.distinct(n * (n - 1) // 2, m)
    first = np.cumsum(np.arange(n)) - np.arange(n)
    tails = np.searchsorted(first, pairs, side="right") - 1
    return Links(tails, pairs - first[tails])


def cubic(n: int, random: Random) -> Links:
    """Pair up three stubs a vertex until no loop or repeat arises: about seven tries."""
    while True:
        tails, heads = np.sort(random.permutation(3 * n).reshape(2, -1) // 3, axis=0)
        if (tails != heads).all() and np.diff(np.sort(tails * n + heads)).all():
            return Links(tails, heads)


def preferential(n: int, k: int, random: Random) -> Links:
    """Each vertex makes k links, each to a random end of a link that an earlier vertex made."""
    tails = np.repeat(np.arange(1, n), k)
    # Link i has its tail at place 2i and its head at 2i + 1. A head points to the place it copies.
    copies = np.arange(2 * len(tails))
    copies[2 * k + 1 :: 2] = random.below(2 * k * (tails[k:] - 1), len(tails[k:]))
    while (copies != (further := copies[copies])).any():
        copies = further
    places = copies[1::2]
    return Links(tails, np.where(places % 2, 0, tails[places // 2]))
