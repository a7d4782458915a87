"""The table of answers and lower bounds, which threads share.

A row is a lock and then a few entries. A thread that finds a row locked does without it, and in a
full row the entry that took least work makes way. A lost entry costs only time.
"""

from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from forest_complexity._core.jit import step

from .bits import Bits, digest, load, store
from .state import Record, Search

# An entry is these numbers and then its set. The tag holds the kind of problem, whether the value
# is exact, and the work. It is 0 in an empty entry.
_TAG, _BAG, _PAIR, _VALUE, _SET = range(5)
_KIND, _EXACT, _WORK = 7, 8, 16
ENTRIES_IN_A_ROW = 6

_operation: Any = intrinsic  # numba's annotations keep the first argument, which no caller passes


def row_bytes(words: int) -> int:
    return 8 * (1 + ENTRIES_IN_A_ROW * (_SET + words))


def new_table(rows: int, words: int) -> np.ndarray:
    return np.zeros((rows, row_bytes(words) // 8))


@_operation
def _swap_lock(_: Any, row: Any, locked: Any) -> Any:
    """Set the row's first word, and return what it was, as one step that all threads agree on."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        start = context.make_array(row)(context, builder, values[0]).data
        word = builder.bitcast(start, values[1].type.as_pointer())
        return builder.atomic_rmw("xchg", word, values[1], "acq_rel")

    return types.int64(row, types.int64), build


@step
def _row(search: Search, inside: Bits) -> int:
    return (digest(inside) * len(search.table)) >> 32


@step
def recall(
    search: Search, kind: int, last_term: int, inside: Bits, bag: float, pair: float
) -> tuple[float, bool]:
    """What is known of a problem: a lower bound, and whether that is its answer.

    An entry for the same set under lighter bags is a lower bound, as answers grow with both.
    """
    row, lower, exact = search.table[_row(search, inside)], 0.0, False
    if _swap_lock(row, 1):
        return lower, exact
    for start in range(1, len(row), _SET + len(search.width)):
        entry = row[start:]
        tag = int(entry[_TAG])
        if tag == 0:
            break
        if (
            tag & _KIND == 2 * kind + last_term
            and load(search.width, entry[_SET:]) == inside
            and entry[_BAG] <= bag
            and entry[_PAIR] <= pair
        ):
            if tag & _EXACT and entry[_BAG] == bag and entry[_PAIR] == pair:
                lower, exact = entry[_VALUE], True
                break
            lower = max(lower, entry[_VALUE])
    _swap_lock(row, 0)
    return lower, exact


@step
def remember(search: Search, frame: Record) -> None:
    inside, problem = load(search.width, frame.inside), 2 * frame.kind + frame.last_term
    row, target = search.table[_row(search, inside)], 1
    if _swap_lock(row, 1):
        return
    for start in range(1, len(row), _SET + len(search.width)):
        entry = row[start:]
        if entry[_TAG] == 0:
            search.status.filled += 1
        if entry[_TAG] == 0 or (
            int(entry[_TAG]) & _KIND == problem
            and entry[_BAG] == frame.bag
            and entry[_PAIR] == frame.pair
            and load(search.width, entry[_SET:]) == inside
        ):
            target = start
            break
        if entry[_TAG] < row[target + _TAG]:
            target = start
    entry, work = row[target:], search.status.work - frame.work_before
    entry[_TAG] = problem + _EXACT * (frame.least < frame.ceiling) + _WORK * work
    entry[_BAG], entry[_PAIR], entry[_VALUE] = frame.bag, frame.pair, frame.least
    store(entry[_SET:], inside)
    _swap_lock(row, 0)
