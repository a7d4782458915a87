"""The branch and bound. Its stack is explicit, so it can stop after any step and go on later.

A problem's answer is exact if it is below the problem's budget, and a lower bound otherwise. A
frame that asks another problem finds the answer in ``counters.answer`` when its turn comes again.
All numbers are whole, so nothing is rounded below 2⁵³.
"""

import numpy as np

from forest_complexity._core.jit import kernel, step

from .bits import Bits, but_first, first, load, only_first, size, store
from .estimate import estimate, flood, weigh
from .state import BAG, GROUP, Record, Search
from .table import recall, remember

NEW, CHOOSING, PROBING, ASKED, ASKED_REST, DONE = range(6)


@kernel
def advance(search: Search, until: int) -> None:
    """Work on the stack until it is empty or the work counter reaches ``until``."""
    counters = search.counters
    while counters.depth >= 0 and counters.work < until:
        frame = search.frames[counters.depth]
        counters.work += 1
        if frame.phase == DONE:
            if counters.depth > 0 and (frame.kind == BAG or frame.cursor < 0):
                remember(search, frame)
            counters.answer = frame.best
            counters.depth -= 1
        elif frame.kind == BAG:
            _advance_bag(search, frame, until)
        elif frame.phase == NEW:
            _list_parts(search, frame)
        elif frame.phase == PROBING:
            _probe(search, frame)
        else:
            _advance_group(search, frame)


@step
def _ask(
    search: Search,
    kind: int,
    rooted: int,
    inside: Bits,
    near: Bits,
    bag: float,
    pair: float,
    budget: float,
) -> None:
    """Open a problem, unless its answer is plain or in the table."""
    counters = search.counters
    asker, frame = search.frames[counters.depth], search.frames[counters.depth + 1]
    asker.asked = budget
    if not inside:
        counters.answer = pair * pair + rooted * bag * bag
        return
    if kind == BAG or asker.kind == GROUP:
        counters.answer, exact = recall(search, kind, rooted, inside, bag, pair)
        if exact or counters.answer >= budget:
            return
    counters.depth += 1
    store(frame.inside, inside)
    store(frame.near, near)
    frame.kind, frame.rooted, frame.bag, frame.pair = kind, rooted, bag, pair
    frame.limit = frame.budget = budget
    frame.best, frame.phase, frame.started = np.inf, NEW, counters.work
    frame.base = frame.top = asker.top + 1
    frame.first = frame.last = asker.last


@step
def _with_answer(search: Search, frame: Record, cost: float) -> float:
    """The cost plus the last answer. Rounding must not let a lower bound pass for a solution."""
    answer = search.counters.answer
    return cost + answer if answer < frame.asked else max(frame.limit, cost + answer)


@step
def _settle(frame: Record, value: float, choice: Bits, rooted: int) -> None:
    """Take note of an option's answer."""
    frame.best = min(frame.best, value)
    if value < frame.limit:
        frame.limit, frame.choice_rooted = value, rooted
        store(frame.choice, choice)


@step
def _pruned(frame: Record, lower: float) -> bool:
    if lower < frame.limit:
        return False
    frame.best = min(frame.best, lower)
    return True


@step
def _advance_bag(search: Search, frame: Record, until: int) -> None:
    """Try each subset of ``inside`` as the rest of the bag, by adding one free vertex at a time."""
    width, counters = search.width, search.counters
    option = search.options[frame.top]
    if frame.phase == NEW:
        inside = load(width, frame.inside)
        store(option.rest, inside)
        store(option.free, inside)
        store(option.near, load(width, frame.near))
        weight, option.toll = weigh(search, inside)
        option.weight, option.tried, frame.rate = 0, 0, _highest_rate(search, inside)
        leaf = _edge_above(frame, weight) + frame.rooted * (frame.bag + weight) ** 2
        _settle(frame, leaf, inside & ~inside, 0)
    elif frame.phase == ASKED:
        _settle(frame, _with_answer(search, frame, frame.paid), load(width, option.rest), 0)
    frame.phase = CHOOSING
    last_term = frame.rooted * counters.lightest**2
    while frame.top >= frame.base and counters.work < until:
        counters.work += 1
        option = search.options[frame.top]
        rest, near = load(width, option.rest), load(width, option.near)
        free, bag = load(width, option.free), frame.bag + option.weight
        if not rest or (option.tried and not free):
            frame.top -= 1
            continue
        above = _edge_above(frame, option.weight + option.tried * counters.lightest) + last_term
        below, fringe = estimate(search, rest, near, free, bag, option.toll, frame.rate)
        if _pruned(frame, above + below):
            frame.top -= 1
        elif option.tried:
            _add_vertex(search, frame, option, _next_vertex(search, near, free, fringe))
        else:
            option.tried = 1
            below = estimate(search, rest, near, free & ~free, bag, option.toll, frame.rate)[0]
            if not _pruned(frame, above + below):
                frame.phase, frame.paid = ASKED, _edge_above(frame, option.weight)
                _ask(search, GROUP, frame.rooted, rest, near, bag, 0.0, frame.limit - frame.paid)
                return
    if frame.top < frame.base:
        frame.phase = DONE


@step
def _edge_above(frame: Record, joined: float) -> float:
    """The root has no parent, which a negative ``pair`` says."""
    return (frame.pair + joined) ** 2 if frame.pair >= 0 else 0.0


@step
def _highest_rate(search: Search, bits: Bits) -> float:
    rate = 0.0
    while bits:
        rate = max(rate, search.vertices[first(bits)].rate)
        bits = but_first(bits)
    return rate


@step
def _next_vertex(search: Search, near: Bits, free: Bits, fringe: Bits) -> Bits:
    """The vertex whose staying out of the bag does most for the estimate.

    That is one on the fringe of those that stay out already, so that they grow as one cluster.
    """
    choice = todo = free & fringe if free & fringe else free
    best = -1
    while todo:
        single, onward = only_first(todo), load(search.width, search.vertices[first(todo)].around)
        todo = but_first(todo)
        score = size(onward & free & ~near) + 2 * size((single | (onward & free & ~fringe)) & near)
        if score > best:
            best, choice = score, single
    return choice


@step
def _add_vertex(search: Search, frame: Record, option: Record, single: Bits) -> None:
    """Branch: the vertex joins the bag in a new option, and stays out in this one."""
    width, vertex = search.width, search.vertices[first(single)]
    rest, free = load(width, option.rest) & ~single, load(width, option.free)
    frame.top += 1
    joined = search.options[frame.top]
    store(joined.rest, rest)
    store(joined.free, free & ~single)
    store(joined.near, (load(width, option.near) | load(width, vertex.around)) & rest)
    joined.weight, joined.toll = option.weight + vertex.weight, option.toll - vertex.toll
    joined.tried = 0
    # A bag that takes a twin and not the vertex is the mirror image of one that takes the vertex.
    store(option.free, free & ~load(width, vertex.twins))


@step
def _list_parts(search: Search, frame: Record) -> None:
    """Find the components below the bag, and put them in order of weight, heaviest first."""
    width, bag = search.width, frame.bag
    left, near = load(width, frame.inside), load(width, frame.near)
    while left:
        members, _, beyond, weight = flood(search, left, near)
        left &= ~members
        inside = members & ~near
        deeper = 0.0
        if inside:
            toll, rate = weigh(search, members)[1], _highest_rate(search, inside)
            lower = estimate(search, members, members & near, left & ~left, bag, toll, rate)[0]
            known = recall(search, BAG, 0, inside, weight, bag + weight)[0]
            deeper = max(0.0, max(lower, known) - (bag + weight) ** 2)
        slot = frame.last
        while slot > frame.first and (
            search.parts[slot - 1].weight,
            search.parts[slot - 1].deeper,
        ) < (weight, deeper):
            search.parts[slot] = search.parts[slot - 1]
            slot -= 1
        part = search.parts[slot]
        store(part.members, members)
        store(part.inside, inside)
        store(part.near, beyond & inside)
        part.weight, part.deeper = weight, deeper
        frame.last += 1
    frame.phase, frame.cursor = PROBING, frame.last


@step
def _packed(bag: float, weight: float) -> float:
    """The least cost of one or more children of this total weight, were it free to split."""
    if weight <= bag:
        return (bag + weight) ** 2
    if bag == 0:
        return 0.0
    count = np.floor(weight / bag)
    fewer, more = (
        (weight - count * bag) ** 2 / count,
        (weight - (count + 1) * bag) ** 2 / (count + 1),
    )
    return 4 * bag * weight + np.ceil(min(fewer, more))


@step
def _sums(search: Search, frame: Record, taken: Bits) -> tuple[float, float, float]:
    """Over all parts, ``deeper``. Over those not taken, the weight and the forced imbalance."""
    deeper = frame.rooted * search.counters.lightest**2
    weight = imbalance = 0.0
    for i in range(frame.first, frame.last):
        part = search.parts[i]
        deeper += part.deeper
        if not load(search.width, part.members) & taken:
            weight += part.weight
            imbalance += max(0.0, part.weight - frame.bag) ** 2
    return deeper, weight, imbalance


@step
def _probe(search: Search, frame: Record) -> None:
    """Solve each part alone, lightest first. Sharing a child cannot lower its ``deeper`` cost."""
    width, bag = search.width, frame.bag
    if frame.cursor < frame.last:
        part = search.parts[frame.cursor]
        part.deeper = max(part.deeper, search.counters.answer - (bag + part.weight) ** 2)
    inside = load(width, frame.inside)
    deeper, weight, imbalance = _sums(search, frame, inside & ~inside)
    lower = deeper + max(_packed(bag, weight), 4 * bag * weight + imbalance)
    if _pruned(frame, lower):
        frame.phase = DONE
    elif frame.cursor > frame.first:
        frame.cursor -= 1
        part = search.parts[frame.cursor]
        pair = bag + part.weight
        budget = pair**2 + part.deeper + (frame.limit - lower)
        _ask(
            search,
            BAG,
            0,
            load(width, part.inside),
            load(width, part.near),
            part.weight,
            pair,
            budget,
        )
    else:
        part, option = search.parts[frame.first], search.options[frame.top]
        store(option.rest, load(width, part.members))
        store(option.near, load(width, part.near))
        option.weight, option.cursor, option.tried = part.weight, frame.first + 1, 0
        frame.phase, frame.cursor = CHOOSING, -1


@step
def _advance_group(search: Search, frame: Record) -> None:
    """Try each set of parts to share a child with the first, with the empty leaf or without it."""
    width, bag, option = search.width, frame.bag, search.options[frame.top]
    group, near = load(width, option.rest), load(width, frame.near)
    others, answer = load(width, frame.inside) & ~group, search.counters.answer
    deeper, weight, imbalance = _sums(search, frame, group)
    spread = 4 * bag * weight + imbalance
    rooted = option.tried - 1
    if frame.phase == ASKED:
        _settle(frame, _with_answer(search, frame, frame.paid), group, rooted)
        frame.phase = CHOOSING
    elif frame.phase == ASKED_REST:
        frame.phase, frame.paid = CHOOSING, answer
        pair = bag + option.weight
        if not _pruned(frame, _with_answer(search, frame, frame.owed)):
            frame.phase, inside = ASKED, group & ~near
            budget = frame.limit - answer
            _ask(search, BAG, rooted, inside, load(width, option.near), option.weight, pair, budget)
    elif option.tried <= frame.rooted:
        option.tried += 1
        edge = (bag + option.weight) ** 2
        if not _pruned(
            frame, deeper + edge + (max(spread, _packed(bag, weight)) if others else 0.0)
        ):
            frame.phase, frame.owed = ASKED_REST, edge + _deeper_in(search, frame, group)
            rooted = frame.rooted - (option.tried - 1)
            _ask(search, GROUP, rooted, others, others & near, bag, 0.0, frame.limit - frame.owed)
    elif option.cursor < frame.last and not _pruned(
        frame, deeper + spread + 4 * bag * option.weight + max(0.0, option.weight - bag) ** 2
    ):
        _add_part(search, frame, option)
    else:
        frame.top -= 1
        if frame.top < frame.base:
            frame.phase = DONE


@step
def _deeper_in(search: Search, frame: Record, group: Bits) -> float:
    deeper = 0.0
    for i in range(frame.first, frame.last):
        if load(search.width, search.parts[i].members) & group:
            deeper += search.parts[i].deeper
    return deeper


@step
def _add_part(search: Search, frame: Record, option: Record) -> None:
    """Branch: the next part joins the group in a new option, and stays out in this one."""
    width, part = search.width, search.parts[option.cursor]
    option.cursor += 1
    frame.top += 1
    joined = search.options[frame.top]
    store(joined.rest, load(width, option.rest) | load(width, part.members))
    store(joined.near, load(width, option.near) | load(width, part.near))
    joined.weight, joined.cursor, joined.tried = option.weight + part.weight, option.cursor, 0
    # Parts that lie wholly next to the bag differ only in weight, so equal ones stay out together.
    while option.cursor < frame.last and not load(width, part.inside):
        following = search.parts[option.cursor]
        if following.weight != part.weight or load(width, following.inside):
            break
        option.cursor += 1
