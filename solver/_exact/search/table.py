"""The table of answers and lower bounds. When it is full, cheap entries make way for dear ones."""

import numpy as np

from forest_complexity._core.jit import step

from .bits import Bits, digest, load, store
from .state import BAG, Record, Search

# An entry is these numbers and then its set. The tag is 0 in an empty one.
_TAG, _BAG, _PAIR, _VALUE, _SET = range(5)
_EXACT, _WORK = 4, 8
_WINDOW = 8


def new_table(entries: int, words: int, memory: int) -> np.ndarray:
    """Room for so many entries, or as many as the memory allows."""
    return np.zeros((max(_WINDOW, min(entries, memory // (8 * (_SET + words)))), _SET + words))


@step
def _window(search: Search, inside: Bits) -> int:
    return (digest(inside) * (len(search.table) - _WINDOW + 1)) >> 32


@step
def recall(
    search: Search, kind: int, rooted: int, inside: Bits, bag: float, pair: float
) -> tuple[float, bool]:
    """What is known of a problem: a lower bound, and whether that is its answer.

    An entry for the same set under lighter bags gives a lower bound, as the cost grows with both
    weights. The edge to the parent alone grows by at least the difference of the squares.
    """
    lower, start = 0.0, _window(search, inside)
    for slot in range(start, start + _WINDOW):
        entry = search.table[slot]
        tag = int(entry[_TAG])
        if tag == 0:
            break
        if tag & 3 == 2 * kind + rooted and load(search.width, entry[_SET:]) == inside:
            if tag & _EXACT and entry[_BAG] == bag and entry[_PAIR] == pair:
                return entry[_VALUE], True
            if entry[_BAG] <= bag and entry[_PAIR] <= pair:
                grown = (pair - entry[_PAIR]) * (pair + entry[_PAIR]) if kind == BAG else 0.0
                lower = max(lower, entry[_VALUE] + grown)
    return lower, False


@step
def remember(search: Search, frame: Record) -> None:
    inside, problem = load(search.width, frame.inside), 2 * frame.kind + frame.rooted
    target = start = _window(search, inside)
    for slot in range(start, start + _WINDOW):
        entry = search.table[slot]
        if entry[_TAG] == 0:
            search.counters.filled += 1
        if entry[_TAG] == 0 or (
            int(entry[_TAG]) & 3 == problem
            and entry[_BAG] == frame.bag
            and entry[_PAIR] == frame.pair
            and load(search.width, entry[_SET:]) == inside
        ):
            target = slot
            break
        if entry[_TAG] < search.table[target, _TAG]:
            target = slot
    entry = search.table[target]
    work = 1 + search.counters.work - frame.started
    entry[_TAG] = problem + _EXACT * (frame.best < frame.budget) + _WORK * work
    entry[_BAG], entry[_PAIR], entry[_VALUE] = frame.bag, frame.pair, frame.best
    store(entry[_SET:], inside)
