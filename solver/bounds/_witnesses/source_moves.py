"""Compiled moves of one source from block to block.

A move's price needs, for each reader of the source, how many of its sources lie in the two blocks.
Each variable keeps those counts in a hash table of its own, so a move takes time in proportion to
the source's readers even if one of them reads a million sources.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._kernels.arrays import random_below
from ..._kernels.jit import kernel, step

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

SLOTS_A_READ = 2  # so a table is never more than half full
SLOT = np.dtype([("block", np.int32), ("sources", np.int32)])  # free if `sources` is 0
COUNTERS = np.dtype([("random", np.uint64), ("spare", np.int64), ("turn", np.int64)])
_ALONE_ONE_IN = 16  # of the proposals are for a new block
_WORK_A_PROPOSAL = 4  # besides one unit for each reader that is looked at


class Reading(NamedTuple):
    """Who reads what, from both sides, in sorted compressed rows. Every source has a reader."""

    first_reader: Ints
    readers: Ints
    first_source: Ints
    sources: Ints
    weights: Floats  # of the variables
    crowds: Floats  # the weight of each source's readers


class State(NamedTuple):
    """There are as many blocks as sources, and most may be empty."""

    block_of: Ints
    sizes: Ints  # the number of sources in each block
    loads: Floats  # the weight of each block's readers
    spare: Ints  # a stack of the empty blocks
    slots: Any  # the variables' tables, one after another
    counters: Any


@step
def _home(block: int, first: int, end: int) -> int:
    """Where a table from ``first`` to ``end`` starts to look for a block."""
    return first + ((((block * 2654435761) & 0xFFFFFFFF) * (end - first)) >> 32)


@step
def _table(reading: Reading, variable: int) -> tuple[int, int]:
    first, end = reading.first_source[variable], reading.first_source[variable + 1]
    return SLOTS_A_READ * first, SLOTS_A_READ * end


@step
def _find(slots: Any, first: int, end: int, block: int) -> int:
    """The block's slot, or else the free one in which it belongs."""
    at = _home(block, first, end)
    while slots[at].sources and slots[at].block != block:
        at = at + 1 if at + 1 < end else first
    return at


@step
def _close_gap(slots: Any, first: int, end: int, gap: int) -> None:
    """After a slot is freed, move up the entries whose search would now stop there too soon."""
    at = gap + 1 if gap + 1 < end else first
    while slots[at].sources:
        home = _home(slots[at].block, first, end)
        if not (gap < home <= at if gap < at else home > gap or home <= at):
            slots[gap].block, slots[gap].sources = slots[at].block, slots[at].sources
            slots[at].sources = 0
            gap = at
        at = at + 1 if at + 1 < end else first


@step
def _enter(reading: Reading, state: State, source: int, block: int) -> None:
    slots = state.slots
    state.block_of[source] = block
    state.sizes[block] += 1
    for i in range(reading.first_reader[source], reading.first_reader[source + 1]):
        first, end = _table(reading, reading.readers[i])
        at = _find(slots, first, end, block)
        if not slots[at].sources:
            slots[at].block = block
            state.loads[block] += reading.weights[reading.readers[i]]
        slots[at].sources += 1


@step
def _leave(reading: Reading, state: State, source: int, block: int) -> None:
    slots = state.slots
    for i in range(reading.first_reader[source], reading.first_reader[source + 1]):
        first, end = _table(reading, reading.readers[i])
        at = _find(slots, first, end, block)
        slots[at].sources -= 1
        if not slots[at].sources:
            state.loads[block] -= reading.weights[reading.readers[i]]
            _close_gap(slots, first, end, at)
    state.sizes[block] -= 1
    if not state.sizes[block]:
        state.loads[block] = 0  # and not what rounding has left
        state.spare[state.counters[0].spare] = block
        state.counters[0].spare += 1


@step
def _propose(reading: Reading, state: State, source: int) -> int:
    """An empty block, or one that a reader of the source reads too."""
    counters = state.counters[0]
    if state.sizes[state.block_of[source]] > 1 and not random_below(counters, _ALONE_ONE_IN):
        return int(state.spare[counters.spare - 1])
    first, end = reading.first_reader[source], reading.first_reader[source + 1]
    variable = reading.readers[first + random_below(counters, end - first)]
    first, end = reading.first_source[variable], reading.first_source[variable + 1]
    return int(state.block_of[reading.sources[first + random_below(counters, end - first)]])


@step
def _rise(reading: Reading, state: State, source: int, old: int, new: int) -> float:
    """By how much the move would raise the value."""
    slots, lost, gained = state.slots, 0.0, 0.0
    for i in range(reading.first_reader[source], reading.first_reader[source + 1]):
        weight = reading.weights[reading.readers[i]]
        first, end = _table(reading, reading.readers[i])
        lost += weight * (slots[_find(slots, first, end, old)].sources == 1)
        gained += weight * (slots[_find(slots, first, end, new)].sources == 0)
    return float(gained * (2 * state.loads[new] + gained) - lost * (2 * state.loads[old] - lost))


@kernel
def place(reading: Reading, state: State, start: int, stop: int) -> None:
    """Put these sources into the blocks that `block_of` names, in a state that is still empty."""
    for source in range(start, stop):
        _enter(reading, state, source, state.block_of[source])


@kernel
def wander(reading: Reading, state: State, heat: float, work: int) -> None:
    """Offer the sources a move in turn, by Metropolis's rule, for so much work.

    A move changes the value by about the weight of the source's readers times that of the blocks'.
    The temperature follows that product, so one heat suits sparse and dense places.
    """
    counters = state.counters[0]
    while work > 0:
        source = counters.turn
        counters.turn = source + 1 if source + 1 < len(state.block_of) else 0
        old, new = state.block_of[source], _propose(reading, state, source)
        work -= _WORK_A_PROPOSAL
        if new == old:
            continue
        readers = reading.first_reader[source + 1] - reading.first_reader[source]
        work -= readers
        rise = _rise(reading, state, source, old, new)
        if rise > 0:
            temperature = heat * reading.crowds[source] * (state.loads[old] + state.loads[new])
            if random_below(counters, 2**31) >= 2**31 * np.exp(-rise / temperature):
                continue
        if not state.sizes[new]:
            counters.spare -= 1
        _leave(reading, state, source, old)
        _enter(reading, state, source, new)
        work -= readers


@step
def _reads(reading: Reading, variable: int, source: int) -> bool:
    low, high = reading.first_source[variable], reading.first_source[variable + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if reading.sources[middle] < source:
            low = middle + 1
        else:
            high = middle
    return bool(reading.sources[low] == source)


@kernel
def find_hosts(reading: Reading, host: Ints, source: int, work: int) -> int:
    """From this source on, find each a host: another source that all its readers read too.

    A host has more readers, or as many and a lower number, so hosts form no cycle. Returns the
    source at which the work ran out.
    """
    starts = reading.first_reader
    while source < len(host) and work > 0:
        first, end = starts[source], starts[source + 1]
        rarest, fewest = 0, len(host) + 1
        for i in range(first, end):
            variable = reading.readers[i]
            count = reading.first_source[variable + 1] - reading.first_source[variable]
            if count < fewest:
                rarest, fewest = variable, count
        work -= end - first
        for j in range(reading.first_source[rarest], reading.first_source[rarest + 1]):
            other = reading.sources[j]
            more = starts[other + 1] - starts[other] - (end - first)
            work -= 1
            if more < 0 or (more == 0 and other >= source):
                continue
            # From both ends inwards, as overlapping windows differ at an end.
            low, high = first, end - 1
            while (
                low <= high
                and _reads(reading, reading.readers[low], other)
                and _reads(reading, reading.readers[high], other)
            ):
                low, high = low + 1, high - 1
            work -= 4 * (low - first + 1)
            if low > high:
                host[source] = other
                break
        source += 1
    return source
