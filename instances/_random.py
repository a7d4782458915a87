"""Random numbers that no library's version can change: SplitMix64, in integers."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

_STEP = np.uint64(0x9E3779B97F4A7C15)


def mixed(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A one-to-one map that sends near words far apart. It leaves 0 where it is."""
    words = (words ^ (words >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> 27)) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


class Random:
    def __init__(self, seed: int) -> None:
        self._seed, self._drawn = np.uint64(seed), 0

    def words(self, count: int) -> NDArray[np.uint64]:
        steps = np.arange(self._drawn + 1, self._drawn + count + 1, dtype=np.uint64)
        self._drawn += count
        return mixed(self._seed + steps * _STEP)

    def below(self, limit: int | Ints, count: int) -> Ints:
        """Numbers from 0 to limit − 1. Limits are far below 2⁶⁴, so the bias is negligible."""
        return (self.words(count) % np.asarray(limit, np.uint64)).astype(np.int64)

    def permutation(self, count: int) -> Ints:
        return np.argsort(self.words(count), kind="stable")

    def distinct(self, limit: int, count: int) -> Ints:
        """Different numbers from 0 to limit − 1, in the order in which they are drawn."""
        if 4 * count > limit:
            return self.permutation(limit)[:count]
        found = np.empty(0, np.int64)
        while len(found) < count:
            found = np.concatenate([found, self.below(limit, count - len(found))])
            found = found[np.sort(np.unique(found, return_index=True)[1])]
        return found
