"""The kernels of the compiled checker, which is a port of `referee.py` to numba."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .._kernels.bits import (
    Bits,
    Record,
    but_first,
    digest,
    first,
    load,
    only_first,
    record_type,
    size,
    store,
)
from .._kernels.jit import interpretable, lean_kernel, step
from .._kernels.reference import reference
from .referee import (
    BAG,
    BOUND,
    BRANCH,
    CORE,
    DEAD,
    EXTRAS,
    GROUP,
    GROUPS,
    LIFT,
    MIRROR,
    NEXT,
    PARTS,
    PROVE,
    RECALL,
    RECALLED,
    SUM,
)

# The memory of the compiled checker. Names are those of `referee.py`, which explains them.
#
# Weights are integers and costs are floats. A cost below 2⁵³ is exact, as it is a sum of whole
# numbers that are no larger. A set of terms is a range of one stack, from ``first`` to ``end``.

Records = Any  # a structured array


class Types(NamedTuple):
    status: np.dtype
    vertex: np.dtype
    level: np.dtype
    case: np.dtype
    term: np.dtype
    proving: np.dtype
    lemma: np.dtype


@cache
def types(words: int) -> Types:
    return Types(
        # The terms from `fresh` to `made` are new in this step, and have yet to be estimated.
        status=record_type(
            words,
            "everything",
            "total lightest unweighted top depth fresh made count indexed start_length",
            "least",
        ),
        vertex=record_type(words, "itself adjacent", "weight"),
        level=record_type(words, "members"),
        case=record_type(
            words,
            "below near region free core decided",
            "stage b q e anchor many root first end waiting some last",
            "paid",
        ),
        # It holds the near set, b and price of its case, from which its problem follows.
        term=record_type(words, "region near", "kind weight a b q e", "low"),
        proving=record_type(words, "", "term top", "outer"),
        lemma=record_type(words, "inside", "kind_and_e b q older", "value"),
    )


class State(NamedTuple):
    status: Record
    vertices: Records
    cuts: np.ndarray  # by anchor and vertex. The last row is for no anchor.
    levels: Records  # by anchor and k: the vertices whose cut is above k, if all weights are 1
    mirrors: np.ndarray
    start: np.ndarray  # the choices to follow, as rows
    order: np.ndarray  # the vertices of the root's choices so far
    cases: Records
    terms: Records
    proving: Records
    lemmas: Records  # from index 1, in the order of their proofs
    newest: np.ndarray  # a hash table of the newest lemma on each set


# The arithmetic of the compiled checker: `bound`, `estimate` and what they need.


@step
def grow(pair: int, x: int) -> float:
    return float(x) * (2 * pair + x)


@step
def over(x: int) -> float:
    return float(max(x, 0)) * x


@step
def weigh(state: State, bits: Bits) -> int:
    if state.status.unweighted:
        return size(bits)
    weight = 0
    while bits:
        weight += state.vertices[first(bits)].weight
        bits = but_first(bits)
    return weight


@step
def neighbours(state: State, bits: Bits) -> Bits:
    found = bits & ~bits
    while bits:
        found |= load(state.vertices[first(bits)].adjacent)
        bits = but_first(bits)
    return found


@step
def _tolls(state: State, anchor: int, far: Bits, cap: int) -> tuple[float, int]:
    """Also the highest cut that was charged."""
    rate, tolls = 0, 0.0
    if state.status.unweighted:
        count = 0
        while rate < cap:
            tied = far & load(state.levels[anchor, rate].members)
            if not tied:
                break
            count, rate = count + size(tied), rate + 1
        return 4.0 * count, rate
    while far:
        cut = min(cap, state.cuts[anchor, first(far)])
        tolls, rate = tolls + float(cut) * state.vertices[first(far)].weight, max(rate, cut)
        far = but_first(far)
    return 4 * tolls, rate


@step
def first_edges(
    state: State, case: Record, own: int, loose: int, many: int
) -> tuple[float, float, float]:
    """For ``own`` weight and the terms outside the case's region. Also the sum of their lows."""
    b, region = case.b, load(case.region)
    total, larger, heavy, lows = own + loose, own, over(own - b), 0.0
    for i in range(case.first, case.end):
        term = state.terms[i]
        if not load(term.region) & region:
            total, larger = total + term.a, max(larger, term.a)
            heavy, lows = heavy + over(term.a - b), lows + term.low
    larger = max(larger, (total + 1) // 2) if many else total
    return 4.0 * b * total + heavy, over(b - larger) + many * over(b - total + larger), lows


@step
def price(state: State, case: Record) -> int:
    return case.q + case.many * (case.b + state.status.lightest)


@step
def bound(state: State, case: Record) -> float:
    cost, b, near, region = case.paid, case.b, load(case.near), load(case.region)
    for i in range(case.first, case.end):
        cost += state.terms[i].low
    if case.stage == SUM:
        return cost
    beyond = load(case.free) & ~region if case.stage == CORE else region & ~region
    own, loose = weigh(state, region & near), weigh(state, beyond & near)
    heavy, light, _ = first_edges(state, case, own, loose, case.many)
    tolls, rate = _tolls(state, case.anchor, beyond & ~near, b)
    halved = tolls
    if light and rate > b // 2:
        halved = _tolls(state, case.anchor, beyond & ~near, b // 2)[0]
    cost += heavy + max(light + halved, tolls) + case.e * over(state.status.lightest)
    if case.stage == CORE or case.stage == EXTRAS:
        cost += _estimate(state, case.anchor, region, near, load(case.free), b, price(state, case))
    return cost


@step
def complete(state: State, term: Record, anchor: int) -> None:
    """Give a new term its first lower bound."""
    region, near = load(term.region), load(term.near)
    last = over(state.status.lightest)
    if term.kind == GROUP:
        term.low, last = (term.low, last) if region else (0.0, over(term.b))
    elif term.kind == BAG and (not region & ~near or 2 * term.weight > state.status.total):
        term.low, last = grow(term.b + term.a, term.weight - term.a), over(term.weight)
    else:
        free = region & ~region if term.kind == BAG else region
        term.low = max(term.low, _estimate(state, anchor, region, near, free, term.b, term.q))
    term.low += term.e * last


@step
def _estimate(
    state: State, anchor: int, region: Bits, near: Bits, free: Bits, b: int, q: int
) -> float:
    near, far, free = region & near, region & ~near, region & free
    if not far:
        return 0.0
    second, unmatched, m = neighbours(state, near & ~free), far, weigh(state, near & ~free)
    left = near & free
    while left:
        vertex, left = state.vertices[first(left)], but_first(left)
        second |= load(vertex.adjacent)
        partner = only_first(load(vertex.adjacent) & unmatched)
        if partner:
            m += min(vertex.weight, state.vertices[first(partner)].weight)
            unmatched &= ~partner
    a, s, f = weigh(state, near), weigh(state, second & far), weigh(state, far)
    edge, spare = b + a, a - m
    x = max(0, min(2 * s - q, spare))
    least = min(grow(edge, s), grow(q, x) + 4.0 * (a - x) * s)
    if free:
        y = min(max(0, 4 * (m + s - q - spare) - 2 * edge + 4) // 9, 2 * min(m, s))
        pulled = float(edge) * y + float(y // 2) * ((y + 1) // 2)
        least = min(least, grow(q, spare + y) + pulled + float(2 * m - y) * (2 * s - y))
    tolls, rate = _tolls(state, anchor, far, edge // 2)
    cost = max(tolls, least + _tolls(state, anchor, far & ~second, edge // 2)[0])
    excess = a + f - state.status.total // 2
    if excess <= 0:
        return cost
    if excess > weigh(state, free):
        return grow(edge, f)
    z = max(0, excess - weigh(state, near & free), (excess - spare + 1) // 2)
    return max(cost, min(grow(edge, f), grow(q, excess) + tolls + grow(edge - 2 * rate, z)))


# The steps that replace a case by others. Each function returns whether its step is allowed.


@step
def pushed(state: State) -> Record:
    """A copy of the top case, on top of it."""
    state.status.top += 1
    state.cases[state.status.top] = state.cases[state.status.top - 1]
    return state.cases[state.status.top]


@step
def add_term(state: State, case: Record, kind: int, region: Bits) -> Record:
    term = state.terms[case.end]
    store(term.region, region)
    store(term.near, load(case.near))
    term.kind, term.b, term.q, term.e, term.low = kind, case.b, price(state, case), 0, 0.0
    term.weight, term.a = weigh(state, region), weigh(state, region & load(case.near))
    case.end += 1
    state.status.made = case.end
    return term


@step
def add_parts(state: State, case: Record, kind: int) -> None:
    terms, left, case.first = state.terms, load(case.below), case.end
    while left:
        part = newest = only_first(left)
        while newest:
            newest = neighbours(state, newest) & left & ~part
            part |= newest
        left &= ~part
        term, i = add_term(state, case, kind, part), case.end - 1
        key, terms[case.end] = (-term.weight, term.a), term
        while i > case.first and key < (-terms[i - 1].weight, terms[i - 1].a):
            terms[i] = terms[i - 1]
            i -= 1
        terms[i] = terms[case.end]


@step
def _single(state: State, v: int) -> Bits:
    """The set of one vertex, or an empty one if there is no such vertex."""
    return load(state.vertices[min(v, len(state.vertices) - 1)].itself)


@step
def _join(state: State, case: Record, v: int) -> None:
    x, others = state.vertices[v].weight, ~_single(state, v)
    if not case.root:
        case.q, case.paid = case.q + x, case.paid + grow(case.q, x)
    case.b += x
    store(case.below, load(case.below) & others)
    store(case.region, load(case.region) & others)
    store(case.free, load(case.free) & others)
    store(case.near, load(case.near) | load(state.vertices[v].adjacent))


@step
def in_core(state: State, case: Record, op: int, v: int) -> bool:
    status, single, depth = state.status, _single(state, v), size(load(case.decided))
    region, free, core = load(case.region), load(case.free), load(case.core)
    if op == BRANCH and (region if region else free) & ~load(case.decided) & single:
        store(case.decided, load(case.decided) | single)
        joined = pushed(state)
        _join(state, joined, v)
        store(joined.core, core | single)
        store(case.region, region | single | load(state.vertices[v].adjacent) & free)
        if case.root:
            state.order[depth], joined.anchor = v, case.anchor if core else v
        if case.root and depth < status.start_length:
            status.top -= 1
            if state.start[depth, 1]:
                state.cases[status.top] = joined
            return state.start[depth, 0] == v
        return True
    if op == NEXT and region and not neighbours(state, region) & free & ~region:
        add_term(state, case, LIFT, region)
        store(case.region, region & ~region)
        store(case.free, free & ~region)
        return True
    if op == NEXT and not free:
        add_parts(state, case, LIFT)
        case.stage, case.waiting = PARTS, case.end - case.first
        store(case.free, load(case.below))
        return True
    status.top -= 1
    if op == DEAD:
        touched = load(case.below)
        if core & single:
            touched &= load(state.vertices[v].adjacent)
        is_dead = not touched & ~region
        for i in range(case.first, case.end):
            is_dead |= not touched & ~load(state.terms[i].region)
        return is_dead
    if op == MIRROR and case.root and v < len(state.mirrors):
        for i in range(depth):
            joins = bool(core & _single(state, state.order[i]))
            if bool(core & _single(state, int(state.mirrors[v, state.order[i]]) + 0)) != joins:
                return not joins
    return False


@step
def in_parts(state: State, case: Record) -> None:
    """NEXT, unless it finishes a bag with one child."""
    if case.waiting:
        store(case.region, load(state.terms[case.first].region))
        case.stage, case.first, case.last = EXTRAS, case.first + 1, -1
        case.waiting -= 1
    else:
        case.stage, case.first = SUM, case.end
        add_term(state, case, GROUP, load(case.below)).e = case.e


@step
def in_extras(state: State, case: Record, op: int, v: int) -> bool:
    region, free, single = load(case.region), load(case.free), _single(state, v)
    if op == BRANCH and free & region & single:
        joined = pushed(state)
        _join(state, joined, v)
        joined.some, joined.last, case.last = 0, -1, v
        store(case.free, free & ~single)
        return True
    if op == MIRROR and case.last >= 0 and free & single:
        store(case.free, free & ~single)
        return _alike(state, case, state.vertices[case.last], state.vertices[v])
    if op == NEXT and not case.some:
        done = pushed(state) if free & region else case
        case.some, case.last = 1, -1
        add_term(state, done, BAG, region)
        done.stage, done.some = PARTS, 0
        store(done.region, region & ~region)
        store(done.free, free & ~region)
        return True
    state.status.top -= 1
    return op == DEAD and case.some == 1 and not free & region


@step
def _alike(state: State, case: Record, u: Record, v: Record) -> bool:
    both, below, near = load(u.itself) | load(v.itself), load(case.below), load(case.near)
    both_near = not both & ~near
    others = (below & ~near if both_near else load(state.status.everything)) & ~both
    is_alone = both_near and not load(v.adjacent) & below
    in_reach = bool(load(case.region) & load(v.itself)) or is_alone
    same = load(u.adjacent) & others == load(v.adjacent) & others
    return in_reach and same and u.weight == v.weight


@step
def in_groups(state: State, case: Record, op: int) -> bool:
    """All but NEXT."""
    if op == BRANCH and case.waiting:
        this = state.terms[case.end - case.waiting]
        case.waiting -= 1
        joined = pushed(state)
        store(joined.region, load(case.region) | load(this.region))
        joined.some = 0
        while case.waiting:
            other = state.terms[case.end - case.waiting]
            if (load(this.region) | load(other.region)) & ~load(case.near) or this.a != other.a:
                break
            case.waiting -= 1
        return True
    state.status.top -= 1
    return op == DEAD and case.some == 1 and not case.waiting


@step
def with_child(state: State, case: Record) -> None:
    """NEXT in GROUPS, or in PARTS for a bag with one child."""
    if case.stage == PARTS:
        store(case.region, load(case.below))
    region, within = load(case.region), 0.0
    heavy, light, beside = first_edges(state, case, 0, 0, 0)
    for i in range(case.first, case.end):
        within += state.terms[i].low if load(state.terms[i].region) & region else 0.0
    if case.waiting:
        case.some = 1
        case = pushed(state)
    case.stage = SUM
    case.paid += over(case.b + weigh(state, region & load(case.near)))
    for e in range(case.e, -1, -1):
        case.first = case.end
        child = add_term(state, case, BAG, region)
        rest = add_term(state, case, GROUP, load(case.below) & ~region)
        child.e, child.low, rest.e, rest.low = e, within, case.e - e, beside + heavy + light
        if e:
            case = pushed(state)


# Following steps, and keeping the lemmas that they prove.


@interpretable(lambda arrays, steps: len(steps))
@lean_kernel
def follow(arrays: State, steps: np.ndarray) -> int:
    """Return how many of the steps hold. None is FORGET, and there is room for their lemmas."""
    state = reference(arrays)
    status, room = state.status, len(state.terms) - len(state.vertices) - 4
    for i in range(status.indexed + 1, status.count + 1):  # the table has grown
        state.newest[_slot(state, load(state.lemmas[i].inside))] = i
    status.indexed = status.count
    for i in range(len(steps)):
        op, x, case = steps[i] // 8192, steps[i] % 8192, state.cases[status.top]
        if not 0 <= status.top < len(state.cases) - 3 or case.end > room:
            return i
        status.fresh = status.made = case.end
        holds = True
        if op == BOUND:
            status.least, status.top = min(status.least, bound(state, case)), status.top - 1
        elif op == RECALL and x < case.end - case.first:
            _recall(state, state.terms[case.first + x])
        elif op == PROVE and x < case.end - case.first:
            holds = _prove(state, case.first + x)
        elif case.stage == CORE:
            holds = in_core(state, case, op, x)
        elif case.stage == EXTRAS:
            holds = in_extras(state, case, op, x)
        elif case.stage == GROUPS and (op != NEXT or case.some):
            holds = in_groups(state, case, op)
        elif case.stage == SUM or op != NEXT:
            holds = False
        elif case.stage == PARTS and (case.waiting or case.many):
            in_parts(state, case)
        else:
            with_child(state, case)
        if not holds:
            return i
        for j in range(status.fresh, status.made):
            complete(state, state.terms[j], case.anchor)
        if status.depth and status.top == state.proving[status.depth].top:
            _conclude(state)
    return len(steps)


@step
def _problem(term: Record) -> tuple[Bits, int, int]:
    """R, b and q."""
    if term.kind == BAG:
        return load(term.region) & ~load(term.near), term.a, term.a + term.b
    return load(term.region), term.b, term.q if term.kind == LIFT else 0


@step
def _slot(state: State, inside: Bits) -> int:
    mask = len(state.newest) - 1
    slot = digest(inside) & mask
    while state.newest[slot] and load(state.lemmas[state.newest[slot]].inside) != inside:
        slot = (slot + 1) & mask
    return slot


@step
def _recall(state: State, term: Record) -> None:
    inside, b, q = _problem(term)
    index = state.newest[_slot(state, inside)]
    for _ in range(RECALLED):
        if not index:
            return
        lemma = state.lemmas[index]
        if 0 <= lemma.kind_and_e - 2 * term.kind <= term.e and lemma.b <= b and lemma.q <= q:
            term.low = max(term.low, lemma.value)
        index = lemma.older


@step
def _prove(state: State, index: int) -> bool:
    status, term, everything = state.status, state.terms[index], load(state.status.everything)
    inside, b, q = _problem(term)
    if not inside or inside == everything:
        return False
    status.depth += 1
    proving = state.proving[status.depth]
    proving.term, proving.top, proving.outer = index, status.top, status.least
    status.least, nothing, case = over(status.total), inside & ~inside, pushed(state)
    store(case.below, inside)
    store(case.near, neighbours(state, everything & ~inside) & inside)
    store(case.region, inside if term.kind == LIFT else nothing)
    store(case.free, nothing if term.kind == GROUP else inside)
    store(case.core, nothing)
    store(case.decided, nothing)
    case.b, case.q, case.e, case.first, case.paid = b, q, term.e, case.end, 0.0
    case.many, case.root, case.waiting, case.some, case.last = 0, 0, 0, 0, -1
    edge = over(b + weigh(state, load(case.near)))
    if term.kind == BAG:
        weight = weigh(state, inside)
        status.least = min(status.least, grow(q, weight) + term.e * over(b + weight))
        one = pushed(state)
        case.stage, case.many, one.stage, one.paid = CORE, 1, SUM, edge
        add_term(state, one, LIFT, inside).e = term.e
    elif term.kind == LIFT:
        case.stage, case.paid = EXTRAS, -edge
    else:
        add_parts(state, case, BAG)
        case.stage, case.waiting = GROUPS, case.end - case.first - 1
        store(case.region, load(state.terms[case.first].region))
    return True


@step
def _conclude(state: State) -> None:
    status, proving = state.status, state.proving[state.status.depth]
    status.count = status.indexed = status.count + 1
    term, lemma = state.terms[proving.term], state.lemmas[status.count]
    inside, lemma.b, lemma.q = _problem(term)
    slot = _slot(state, inside)
    store(lemma.inside, inside)
    lemma.kind_and_e, lemma.value = 2 * term.kind + term.e, status.least
    lemma.older, state.newest[slot] = state.newest[slot], status.count
    term.low, status.least = max(term.low, status.least), proving.outer
    status.depth -= 1
