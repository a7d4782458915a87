"""The first half of SPLIT and GROUP: listing the components below a bag, and bounding each alone.

Sharing a child with another part cannot lower what a part costs beyond its first edge.
"""

import numpy as np

from forest_complexity._core.jit import step

from .bits import Bits, load, store
from .estimate import estimate_first_edges, estimate_lift
from .frames import ask, least_last_term, pruned
from .lifts import begin_lift
from .sets import first_component, neighbours, weigh
from .state import BAG, DONE, GROUP, LIFT, PROBED, SPLIT, Record, Search
from .table import recall


@step
def list_parts(search: Search, frame: Record) -> None:
    """Find the parts, heaviest first, and estimate each."""
    width = search.width
    left, near = load(width, frame.inside), load(width, frame.near)
    touched = touched_twice = left & ~left
    lightest = next_lightest = np.inf
    while left:
        members, around = first_component(search, left)
        left &= ~members
        touched, touched_twice = touched | around, touched_twice | touched & around
        part = _insert(search, frame, weigh(search, members))
        store(part.members, members)
        store(part.second, neighbours(search, members & near) & members & ~near)
        part.near_weight = weigh(search, members & near)
        next_lightest = min(next_lightest, max(lightest, part.near_weight))
        lightest = min(lightest, part.near_weight)
    if frame.kind == SPLIT:
        core = load(width, search.frames[search.status.depth - 1].inside) & ~load(
            width, frame.inside
        )
        if next_lightest == np.inf or core & ~touched_twice:
            frame.phase = DONE
            return
    for i in range(frame.first_part, frame.end_part):
        part = search.parts[i]
        # Extras weigh on the edge above the bag, and on the edge to at least one other child.
        other = next_lightest if part.near_weight == lightest else lightest
        part.pair = frame.pair + frame.bag + other
        _estimate(search, frame, part, near)
    frame.part = frame.end_part


@step
def _insert(search: Search, frame: Record, weight: float) -> Record:
    slot = frame.end_part
    while slot > frame.first_part and search.parts[slot - 1].weight < weight:
        search.parts[slot] = search.parts[slot - 1]
        slot -= 1
    frame.end_part += 1
    search.parts[slot].weight = weight
    return search.parts[slot]


@step
def _estimate(search: Search, frame: Record, part: Record, near: Bits) -> None:
    members, part.deeper = load(search.width, part.members), 0.0
    if not members & ~near:
        return
    free, pair = members, part.pair
    if frame.kind == GROUP:
        # A finished bag takes no extras, as if they had a price that nothing can pay.
        free, pair = members & ~members, 8 * search.status.half
    option = search.lift_options[frame.top_option]
    highest_rate = begin_lift(search, option, members, members & near, free)
    kind, inside, _, bag, asked_pair = _problem(search, frame, part)
    known = recall(search, kind, 0, inside, bag, asked_pair)[0]
    part.deeper = max(known, estimate_lift(search, option, frame.bag, pair, highest_rate))


@step
def _problem(search: Search, frame: Record, part: Record) -> tuple[int, Bits, Bits, float, float]:
    """The problem whose answer is the part's ``deeper``: its kind, inside, near, bag and pair."""
    members, near = load(search.width, part.members), load(search.width, frame.near)
    if frame.kind == SPLIT:
        return LIFT, members, members & near, frame.bag, part.pair
    second = load(search.width, part.second)
    return BAG, members & ~near, second, part.near_weight, frame.bag + part.near_weight


@step
def probe(search: Search, frame: Record) -> bool:
    """Solve the next part alone, lightest first. Returns true once all have passed."""
    if frame.phase == PROBED:
        part = search.parts[frame.part]
        part.deeper = max(part.deeper, search.status.answer)
    frame.owed = least_last_term(search, frame)
    for i in range(frame.first_part, frame.end_part):
        frame.owed += search.parts[i].deeper
    lower = frame.owed + estimate_first_edges(search, frame, frame.bag)
    if pruned(frame, lower):
        frame.phase = DONE
        return False
    while frame.part > frame.first_part:
        frame.part -= 1
        part = search.parts[frame.part]
        if load(search.width, part.second):
            frame.phase = PROBED
            kind, inside, near, bag, pair = _problem(search, frame, part)
            ask(search, kind, 0, inside, near, bag, pair, part.deeper + (frame.limit - lower))
            return False
    return True
