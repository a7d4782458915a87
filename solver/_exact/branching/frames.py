"""How one problem asks another, and takes note of what its options cost."""

import numpy as np

from forest_complexity._core.jit import step

from .bits import Bits, store
from .state import NEW, Record, Search


@step
def ask(
    search: Search,
    kind: int,
    last_term: int,
    inside: Bits,
    near: Bits,
    bag: float,
    pair: float,
    ceiling: float,
) -> Record:
    """Open a problem. The asker finds ``status.answer`` when its turn comes again."""
    status = search.status
    asker, frame = search.frames[status.depth], search.frames[status.depth + 1]
    status.depth += 1
    store(frame.inside, inside)
    store(frame.near, near)
    frame.kind, frame.last_term, frame.bag, frame.pair = kind, last_term, bag, pair
    asker.asked_ceiling = frame.limit = frame.ceiling = ceiling
    frame.least, frame.phase, frame.work_before = np.inf, NEW, status.work
    frame.first_option = frame.top_option = asker.top_option + 1
    frame.first_part = frame.end_part = asker.end_part
    return frame


@step
def with_answer(search: Search, frame: Record, cost: float) -> float:
    """The cost plus the last answer. Rounding must not let a lower bound pass for a solution."""
    answer = search.status.answer
    return cost + answer if answer < frame.asked_ceiling else max(frame.limit, cost + answer)


@step
def settle(frame: Record, cost: float, choice: Bits) -> bool:
    """Take note of an option's cost or lower bound, and say whether it is the best so far."""
    frame.least = min(frame.least, cost)
    if cost >= frame.limit:
        return False
    frame.limit = cost
    store(frame.choice, choice)
    return True


@step
def pruned(frame: Record, lower: float) -> bool:
    """Whether options with this lower bound are of no use."""
    if lower < frame.limit:
        return False
    frame.least = min(frame.least, lower)
    return True


@step
def least_last_term(search: Search, frame: Record) -> float:
    return frame.last_term * search.status.lightest * search.status.lightest
