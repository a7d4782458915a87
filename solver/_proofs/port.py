"""The kernels of the compiled checker: parts 1 to 5 of `referee.py`, ported to numba.

They have the names and the order of that file, which explains them. Three things differ.

- Weights are integers, but costs are floats. A cost below 2⁵³ is exact, as it is a sum of whole
  numbers that are no larger. `compiled.ROUNDING` allows for the others.
- Nothing is allocated. A step turns the top case of a stack into the first of its replacements,
  and pushes the others. Terms lie on a second stack, where raising one raises it for every case.
- Every call is inlined, so a long function that is called twice takes twice as long to compile.
  That is why a step only notes its new terms, and `follow` gives them their bounds afterwards.
"""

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
    AS_ANCHOR,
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
        # The fields of `Bag` and of all five stages. ``free`` is also Core's ``unplaced``, and
        # ``region`` is also Groups' ``child``. ``root`` says whether it has a path, and its terms
        # are those from ``first`` to ``end``. None is −1.
        case=record_type(
            words,
            "below near region free core decided",
            "stage b q e cut many root first end waiting one_more left_out",
            "paid",
        ),
        # It holds the near set, b and price of its case, from which its problem follows.
        term=record_type(words, "region near", "kind weight a b q e", "low"),
        proving=record_type(words, "", "term top", "discount outer"),
        lemma=record_type(words, "inside", "kind_and_e b q older", "value"),
    )


class State(NamedTuple):
    status: Record
    vertices: Records
    # Row v of n has the cuts of the anchor v. A case's ``cut`` is one of the other rows: n for no
    # anchor, and n + k if its newest anchor was the root's k-th choice.
    cuts: np.ndarray
    levels: Records  # in their place if all weights are 1: the vertices whose cut is above each k
    mirrors: np.ndarray
    start: np.ndarray  # the choices to follow, as rows
    order: np.ndarray  # the vertices of the root's choices so far
    cases: Records
    terms: Records
    proving: Records  # from index 1. Row 0 stands for the root, whose discount is 0.
    lemmas: Records  # from index 1, in the order of their proofs
    newest: np.ndarray  # a hash table of the newest lemma on each set


# 1. What is known of a piece ----------------------------------------------------------------------


@step
def only(state: State, v: int) -> Bits:
    """The set of one vertex, or an empty one if there is no such vertex."""
    return load(state.vertices[min(v, len(state.vertices) - 1)].itself)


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
def grow(pair: int, x: int) -> float:
    return float(x) * (2 * pair + x)


@step
def over(x: int) -> float:
    return float(max(x, 0)) * x


@step
def tolls(state: State, cut: int, far: Bits, cap: int) -> tuple[float, int]:
    """Also the highest cut that was charged."""
    rate, charged = 0, 0.0
    if state.status.unweighted:
        count = 0
        while rate < cap:
            tied = far & load(state.levels[cut, rate].members)
            if not tied:
                break
            count, rate = count + size(tied), rate + 1
        return 4.0 * count, rate
    while far:
        capped = min(cap, state.cuts[cut, first(far)])
        charged += float(capped) * state.vertices[first(far)].weight
        rate = max(rate, capped)
        far = but_first(far)
    return 4 * charged, rate


@step
def first_edges(
    state: State, case: Record, own: int, loose: int, many: int
) -> tuple[float, float, float]:
    """The shares are ``own`` and the terms outside the case's region. Also those terms' sum."""
    b, region = case.b, load(case.region)
    total, larger, heavy, lows = own + loose, own, over(own - b), 0.0
    for i in range(case.first, case.end):
        term = state.terms[i]
        if not load(term.region) & region:
            total, larger = total + term.a, max(larger, term.a)
            heavy, lows = heavy + over(term.a - b), lows + term.low
    larger = max(larger, (total + 1) // 2)
    light = over(b - larger) + over(b - (total - larger)) if many else over(b - total)
    return 4.0 * b * total + heavy, light, lows


# 2. Problems, terms and cases ---------------------------------------------------------------------


@step
def problem(term: Record) -> tuple[Bits, int, int]:
    """Its ``inside``, b and q."""
    if term.kind == BAG:
        return load(term.region) & ~load(term.near), term.a, term.a + term.b
    return load(term.region), term.b, term.q if term.kind == LIFT else 0


@step
def pushed(state: State) -> Record:
    """A copy of the top case, on top of it."""
    state.status.top += 1
    state.cases[state.status.top] = state.cases[state.status.top - 1]
    return state.cases[state.status.top]


# 3. The bound on a case ---------------------------------------------------------------------------


@step
def price(state: State, case: Record) -> int:
    return case.q + case.b + state.status.lightest if case.many else case.q


@step
def estimate(state: State, cut: int, region: Bits, near: Bits, free: Bits, b: int, q: int) -> float:
    near, far, free = region & near, region & ~near, region & free
    if not far:
        return 0.0
    m, second = tied_weight(state, near, far, free)
    a, s, f = weigh(state, near), weigh(state, second), weigh(state, far)
    edge = b + a
    all_tolls, rate = tolls(state, cut, far, edge // 2)
    deep_tolls = tolls(state, cut, far & ~second, edge // 2)[0]
    cost = max(all_tolls, second_level(edge, q, a, m, s, bool(free)) + deep_tolls)

    excess = a + f - state.status.total // 2
    if excess <= 0:
        return cost
    as_leaf = grow(edge, f)
    if excess > weigh(state, free):
        return as_leaf
    lifting = over_half(edge, q, excess, weigh(state, near & free), a - m, rate) + all_tolls
    return max(cost, min(as_leaf, lifting))


@step
def tied_weight(state: State, near: Bits, far: Bits, free: Bits) -> tuple[int, Bits]:
    """Also the second level, which the same pass finds."""
    m, unmatched, left = weigh(state, near & ~free), far, near & free
    reached, is_unweighted = neighbours(state, near & ~free), state.status.unweighted
    while left:
        vertex, left = state.vertices[first(left)], but_first(left)
        reached |= load(vertex.adjacent)
        partner = only_first(load(vertex.adjacent) & unmatched)
        unmatched &= ~partner
        if not is_unweighted and partner:
            m += min(vertex.weight, state.vertices[first(partner)].weight)
    if is_unweighted:  # counting the partners here spares the loop a branch that is hard to predict
        m += size(far & ~unmatched)
    return m, reached & far


@step
def second_level(edge: int, q: int, a: int, m: int, s: int, may_lift: bool) -> float:
    spare = a - m
    all_rises = grow(edge, s)

    x = max(0, min(2 * s - q, spare))
    none_rises = grow(q, x) + 4.0 * (a - x) * s
    if not may_lift:
        return min(all_rises, none_rises)

    nearest = max(0, 4 * (m + s - q - spare) - 2 * edge + 4) // 9
    y = min(nearest, 2 * min(m, s))
    pulled = float(edge) * y + float(y // 2) * ((y + 1) // 2)
    some_rises = grow(q, spare + y) + pulled + float(2 * m - y) * (2 * s - y)
    return min(all_rises, none_rises, some_rises)


@step
def over_half(edge: int, q: int, excess: int, free_near: int, spare: int, rate: int) -> float:
    rising = max(0, excess - free_near, (excess - spare + 1) // 2)
    return grow(q, excess) + grow(edge - 2 * rate, rising)


@step
def add_term(state: State, case: Record, kind: int, region: Bits) -> Record:
    """The first half of `lift_term`, `bag_term` and `group_term`. ``low`` is their ``known``."""
    term = state.terms[case.end]
    store(term.region, region)
    store(term.near, load(case.near))
    term.kind, term.b, term.q, term.e, term.low = kind, case.b, price(state, case), 0, 0.0
    term.weight, term.a = weigh(state, region), weigh(state, region & load(case.near))
    case.end += 1
    state.status.made = case.end
    return term


@step
def complete_term(state: State, term: Record, cut: int) -> None:
    """Their second half, which gives the term its first lower bound."""
    region, near = load(term.region), load(term.near)
    last = over(state.status.lightest)
    if term.kind == GROUP:
        term.low, last = (term.low, last) if region else (0.0, over(term.b))
    elif term.kind == BAG and (not region & ~near or 2 * term.weight > state.status.total):
        term.low, last = grow(term.b + term.a, term.weight - term.a), over(term.weight)
    else:
        free = region & ~region if term.kind == BAG else region
        term.low = max(term.low, estimate(state, cut, region, near, free, term.b, term.q))
    term.low += term.e * last


@step
def add_components(state: State, case: Record, kind: int) -> None:
    """Replace the case's terms by one for each of `components`, which an insertion sort orders."""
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
def bound(state: State, case: Record) -> float:
    cost, b, near, together = case.paid, case.b, load(case.near), load(case.region)
    for i in range(case.first, case.end):
        cost += state.terms[i].low
    if case.stage == SUM:
        return cost
    free = load(case.free)
    beyond = free & ~together if case.stage == CORE else free & ~free
    own, loose = weigh(state, together & near), weigh(state, beyond & near)
    heavy, light, _ = first_edges(state, case, own, loose, case.many)
    without_light, rate = tolls(state, case.cut, beyond & ~near, b)
    with_light = light + without_light
    if light and rate > b // 2:  # otherwise the lower cap changes nothing in the maximum
        with_light = light + tolls(state, case.cut, beyond & ~near, b // 2)[0]
    cost += heavy + max(with_light, without_light) + case.e * over(state.status.lightest)
    if case.stage == CORE or case.stage == EXTRAS:
        cost += estimate(state, case.cut, together, near, free, b, price(state, case))
    return cost


# 4. The steps that replace a case -----------------------------------------------------------------
#
# Each function `in_…` returns whether its step is allowed. If not, the state is of no further use.


@step
def first_cases(state: State, term: Record) -> tuple[float, float]:
    """Push the cases of the term's problem, and return the ceiling and the discount."""
    inside, b, q = problem(term)
    nothing, case = inside & ~inside, pushed(state)
    store(case.below, inside)
    store(case.near, neighbours(state, load(state.status.everything) & ~inside) & inside)
    store(case.region, inside if term.kind == LIFT else nothing)
    store(case.free, nothing if term.kind == GROUP else inside)
    store(case.core, nothing)
    store(case.decided, nothing)
    case.b, case.q, case.e, case.first, case.paid = b, q, term.e, case.end, 0.0
    case.many, case.root, case.waiting, case.one_more, case.left_out = 0, 0, 0, 0, -1
    first_edge, ceiling = over(b + weigh(state, load(case.near))), over(state.status.total)
    if term.kind == BAG:
        weight = weigh(state, inside)
        no_child = grow(q, weight) + term.e * over(b + weight)
        one_child = pushed(state)
        one_child.stage, one_child.paid = SUM, first_edge
        add_term(state, one_child, LIFT, inside).e = term.e
        case.stage, case.many = CORE, 1
        return min(ceiling, no_child), 0.0
    if term.kind == LIFT:
        case.stage = EXTRAS
        return ceiling, first_edge
    add_components(state, case, BAG)
    case.stage, case.waiting = GROUPS, case.end - case.first - 1
    store(case.region, load(state.terms[case.first].region))
    return ceiling, 0.0


@step
def joined(state: State, v: int) -> Record:
    """Push a copy of the top case in which v is in the bag, and in no other set."""
    case = pushed(state)
    x, others = state.vertices[v].weight, ~only(state, v)
    if not case.root:
        case.q, case.paid = case.q + x, case.paid + grow(case.q, x)
    case.b += x
    store(case.below, load(case.below) & others)
    store(case.region, load(case.region) & others)
    store(case.free, load(case.free) & others)
    store(case.near, load(case.near) | load(state.vertices[v].adjacent))
    return case


@step
def in_core(state: State, case: Record, op: int, x: int) -> bool:
    region, unplaced = load(case.region), load(case.free)
    undecided = (region if region else unplaced) & ~load(case.decided)
    if op == BRANCH and undecided & only(state, x % AS_ANCHOR):
        return branch_core(state, case, x % AS_ANCHOR, x >= AS_ANCHOR or not load(case.core))
    if op == NEXT and region and not neighbours(state, region) & unplaced & ~region:
        add_term(state, case, LIFT, region)
        store(case.region, region & ~region)
        store(case.free, unplaced & ~region)
        return True
    if op == NEXT and not unplaced:
        add_components(state, case, LIFT)
        case.stage, case.waiting = PARTS, case.end - case.first
        store(case.free, load(case.below))
        return True
    state.status.top -= 1
    if op == DEAD:
        return is_dead(state, case, x)
    return op == MIRROR and has_earlier_image(state, case, x)


@step
def branch_core(state: State, case: Record, v: int, is_anchor: bool) -> bool:
    """It also does what `Lane.replace` does on the way to the lane's start."""
    status, core, depth = state.status, load(case.core), size(load(case.decided))
    store(case.decided, load(case.decided) | only(state, v))
    with_v = joined(state, v)
    store(with_v.core, core | only(state, v))
    reached = load(state.vertices[v].adjacent) & load(case.free)
    store(case.region, load(case.region) | only(state, v) | reached)
    if case.root:
        state.order[depth] = v
        if is_anchor:
            with_v.cut = len(state.order) + depth + 1
            greater_cuts(state, with_v.cut, case.cut, v)
    if case.root and depth < status.start_length:
        status.top -= 1
        if state.start[depth, 1]:
            state.cases[status.top] = with_v
        return state.start[depth, 0] == v
    return True


@step
def greater_cuts(state: State, row: int, old: int, anchor: int) -> None:
    """Fill a row of cuts from a case's old row and an anchor's.

    A case's levels end with the first that is empty. What follows is left from other cases.
    """
    of_old = load(state.status.everything)
    for i in range(len(state.order)):
        if state.status.unweighted:
            of_old &= load(state.levels[old, i].members)
            tied = of_old | load(state.levels[anchor, i].members)
            store(state.levels[row, i].members, tied)
            if not tied:
                return
        else:
            state.cuts[row, i] = max(state.cuts[old, i], state.cuts[anchor, i])


@step
def is_dead(state: State, case: Record, v: int) -> bool:
    needs_two_parts = load(case.below)
    if load(case.core) & only(state, v):
        needs_two_parts &= load(state.vertices[v].adjacent)
    for i in range(case.first, case.end):
        if not needs_two_parts & ~load(state.terms[i].region):
            return True
    return not needs_two_parts & ~load(case.region)


@step
def has_earlier_image(state: State, case: Record, number: int) -> bool:
    if not case.root or number >= len(state.mirrors):
        return False
    core = load(case.core)
    for i in range(size(load(case.decided))):
        u = state.order[i]
        image = int(state.mirrors[number, u]) + 0  # the sum widens a byte in compiled code
        image_joins = bool(core & only(state, image))
        if image_joins != bool(core & only(state, u)):
            return image_joins
    return False


@step
def in_parts(state: State, case: Record) -> None:
    """NEXT, unless it finishes a bag with one child."""
    if case.waiting:
        store(case.region, load(state.terms[case.first].region))
        case.stage, case.first, case.left_out = EXTRAS, case.first + 1, -1
        case.waiting -= 1
    else:
        case.stage, case.first = SUM, case.end
        add_term(state, case, GROUP, load(case.below)).e = case.e


@step
def in_extras(state: State, case: Record, op: int, v: int) -> bool:
    region, free, single = load(case.region), load(case.free), only(state, v)
    candidates = free & region
    if op == BRANCH and candidates & single:
        lifted = joined(state, v)
        lifted.one_more, lifted.left_out, case.left_out = 0, -1, v
        store(case.free, free & ~single)
        return True
    if op == NEXT and not case.one_more:
        no_more = pushed(state) if candidates else case
        case.one_more, case.left_out = 1, -1
        add_term(state, no_more, BAG, region)
        no_more.stage, no_more.one_more = PARTS, 0
        store(no_more.region, region & ~region)
        store(no_more.free, free & ~region)
        return True
    if op == MIRROR and case.left_out >= 0 and free & single:
        store(case.free, free & ~single)
        return can_swap(state, case, state.vertices[case.left_out], state.vertices[v])
    state.status.top -= 1
    return op == DEAD and case.one_more == 1 and not candidates


@step
def can_swap(state: State, case: Record, u: Record, v: Record) -> bool:
    if u.weight != v.weight:
        return False
    pair, below, near = load(u.itself) | load(v.itself), load(case.below), load(case.near)
    of_u, of_v = load(u.adjacent), load(v.adjacent)
    differing = (of_u & ~of_v | of_v & ~of_u) & ~pair
    in_one_region = bool(load(case.region) & load(v.itself))
    alike_if_near = not pair & ~near and not differing & below & ~near

    are_twins = in_one_region and not differing
    are_near_twins = in_one_region and alike_if_near
    v_is_alone = alike_if_near and not of_v & below
    return are_twins or are_near_twins or v_is_alone


@step
def in_groups(state: State, case: Record, op: int) -> bool:
    """All but NEXT."""
    if op == BRANCH and case.waiting:
        this = state.terms[case.end - case.waiting]
        case.waiting -= 1
        joins = pushed(state)
        store(joins.region, load(case.region) | load(this.region))
        joins.one_more = 0
        while case.waiting:
            if not can_swap_components(case, this, state.terms[case.end - case.waiting]):
                break
            case.waiting -= 1
        return True
    state.status.top -= 1
    return op == DEAD and case.one_more == 1 and not case.waiting


@step
def can_swap_components(case: Record, this: Record, other: Record) -> bool:
    return not (load(this.region) | load(other.region)) & ~load(case.near) and this.a == other.a


@step
def with_child(state: State, case: Record) -> None:
    """NEXT in GROUPS, or in PARTS for a bag with one child."""
    if case.stage == PARTS:
        store(case.region, load(case.below))
    child, known_within = load(case.region), 0.0
    for i in range(case.first, case.end):
        known_within += state.terms[i].low if load(state.terms[i].region) & child else 0.0
    heavy, light, lows = first_edges(state, case, 0, 0, 0)
    if case.waiting:
        case.one_more = 1
        case = pushed(state)
    case.stage = SUM
    case.paid += over(case.b + weigh(state, child & load(case.near)))
    for e_within in range(case.e, -1, -1):
        case.first = case.end
        subtree = add_term(state, case, BAG, child)
        subtree.e, subtree.low = e_within, known_within
        others = add_term(state, case, GROUP, load(case.below) & ~child)
        others.e, others.low = case.e - e_within, lows + heavy + light
        if e_within:
            case = pushed(state)


# 5. Following steps -------------------------------------------------------------------------------


@interpretable(lambda arrays, steps: len(steps))
@lean_kernel
def follow(arrays: State, steps: np.ndarray) -> int:
    """Return how many of the steps hold. None is FORGET, and there is room for their lemmas."""
    state = reference(arrays)
    status, room = state.status, len(state.terms) - len(state.vertices) - 4
    for i in range(status.indexed + 1, status.count + 1):  # the table has grown
        state.newest[slot_of(state, load(state.lemmas[i].inside))] = i
    status.indexed = status.count
    for i in range(len(steps)):
        op, x, case = steps[i] // 8192, steps[i] % 8192, state.cases[status.top]
        if not 0 <= status.top < len(state.cases) - 3 or case.end > room:
            return i
        status.fresh = status.made = case.end
        holds = True
        if op == BOUND:
            discount = state.proving[status.depth].discount
            status.least = min(status.least, bound(state, case) - discount)
            status.top -= 1
        elif op == RECALL and x < case.end - case.first:
            recall(state, state.terms[case.first + x])
        elif op == PROVE and x < case.end - case.first:
            holds = prove(state, case.first + x)
        elif case.stage == CORE:  # from here on, this is `replacements`
            holds = in_core(state, case, op, x)
        elif case.stage == EXTRAS:
            holds = in_extras(state, case, op, x)
        elif case.stage == GROUPS and (op != NEXT or case.one_more):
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
            complete_term(state, state.terms[j], case.cut)
        if status.depth and status.top == state.proving[status.depth].top:
            conclude(state)
    return len(steps)


@step
def recall(state: State, term: Record) -> None:
    inside, b, q = problem(term)
    index = state.newest[slot_of(state, inside)]
    for _ in range(RECALLED):
        if not index:
            return
        lemma = state.lemmas[index]
        if 0 <= lemma.kind_and_e - 2 * term.kind <= term.e and lemma.b <= b and lemma.q <= q:
            term.low = max(term.low, lemma.value)
        index = lemma.older


@step
def prove(state: State, index: int) -> bool:
    status, term = state.status, state.terms[index]
    inside = problem(term)[0]
    if not inside or inside == load(status.everything):
        return False
    status.depth += 1
    proving = state.proving[status.depth]
    proving.term, proving.top, proving.outer = index, status.top, status.least
    status.least, proving.discount = first_cases(state, term)
    return True


@step
def conclude(state: State) -> None:
    status, proving = state.status, state.proving[state.status.depth]
    status.count = status.indexed = status.count + 1
    term, lemma = state.terms[proving.term], state.lemmas[status.count]
    inside, lemma.b, lemma.q = problem(term)
    slot = slot_of(state, inside)
    store(lemma.inside, inside)
    lemma.kind_and_e, lemma.value = 2 * term.kind + term.e, status.least
    lemma.older, state.newest[slot] = state.newest[slot], status.count
    term.low, status.least = max(term.low, status.least), proving.outer
    status.depth -= 1


@step
def slot_of(state: State, inside: Bits) -> int:
    """Where the hash table has, or would have, the newest lemma on this set."""
    mask = len(state.newest) - 1
    slot = digest(inside) & mask
    while state.newest[slot] and load(state.lemmas[state.newest[slot]].inside) != inside:
        slot = (slot + 1) & mask
    return slot
