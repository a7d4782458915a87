"""What every stage of the search does with a case: bound it, give it terms, and prove lemmas.

These are steps of the kernel in `branching.py`, and `state.py` describes their memory. The search
computes its own bounds to know when to close a case. They must be no higher than the checker's,
which has its own arithmetic. docs/appendix/proofs.md derives each of them.
"""

import numpy as np

from ..._kernels.bits import Bits, Record, but_first, digest, first, load, only_first, size, store
from ..._kernels.jit import step
from ..._proofs.referee import BAG, CORE, EXTRAS, GROUP, GROUPS, LIFT, RECALL, RECALLED, SUM
from .state import BRANCHING, NEW, ROOT, STOPPING, Search

# Weights, neighbours and tolls of sets of vertices.


@step
def around_first(search: Search, bits: Bits) -> Bits:
    """The neighbours of a set's first vertex."""
    return load(search.vertices[first(bits)].around)


@step
def neighbours(search: Search, bits: Bits) -> Bits:
    found = bits & ~bits
    while bits:
        found, bits = found | around_first(search, bits), but_first(bits)
    return found


@step
def weigh(search: Search, bits: Bits) -> int:
    weight = size(bits) * search.status.unweighted
    while bits and not search.status.unweighted:
        weight, bits = weight + search.vertices[first(bits)].weight, but_first(bits)
    return weight


@step
def tolls(search: Search, far: Bits, among: Bits, cap: int) -> tuple[float, float, int]:
    """The tolls of ``far`` with cuts capped, those of its part ``among``, and the highest cut."""
    row, highest = search.status.cut, 0
    if search.status.unweighted:
        whole = part = 0
        while highest < cap:
            far &= load(search.levels[row, highest].members)
            if not far:
                break
            whole, part, highest = whole + size(far), part + size(far & among), highest + 1
        return 4.0 * whole, 4.0 * part, highest
    all_tolls = some_tolls = 0.0
    while far:
        vertex, cut = search.vertices[first(far)], min(search.cuts[row, first(far)], cap)
        toll = 4.0 * cut * vertex.weight
        all_tolls, highest, far = all_tolls + toll, max(highest, cut), but_first(far)
        some_tolls += toll if load(vertex.itself) & among else 0.0
    return all_tolls, some_tolls, highest


# Lower bounds on a case.


@step
def growth(pair: int, added: int) -> float:
    """What an edge gains when its two bags gain this weight."""
    return (2.0 * pair + added) * added


@step
def square(weight: int) -> float:
    """0 for a negative weight."""
    return float(weight) * weight if weight > 0 else 0.0


@step
def lift_price(search: Search, case: Record) -> int:
    return case.q + (case.b + search.status.lightest if case.many else 0)


@step
def case_bound(search: Search, case: Record) -> float:
    bag, near, region = case.b, load(case.near), load(case.region)
    heaviest = children = weigh(search, region & near)
    cost, edges = case.paid, square(heaviest - bag)
    for i in range(case.first, case.end):
        term = search.terms[i]
        cost += term.low
        if not load(term.region) & region:
            children, heaviest = children + term.a, max(heaviest, term.a)
            edges += square(term.a - bag)
    if case.stage == SUM:
        return cost
    beyond = load(case.free) & ~region
    if case.stage == CORE:
        children += weigh(search, beyond & near)
    heaviest = max(heaviest, children - children // 2) if case.many else children
    unfilled = square(bag - heaviest) + case.many * square(bag - (children - heaviest))
    if case.stage == CORE:  # far vertices may fill a light child, at half of the usual price
        full, _, highest = tolls(search, beyond & ~near, near, bag)
        half = full
        if unfilled and 2 * highest > bag:
            half = tolls(search, beyond & ~near, near, bag // 2)[0]
        unfilled = max(full, unfilled + half)
    if case.stage == CORE or case.stage == EXTRAS:
        cost += deeper(search, region, near, load(case.free), bag, lift_price(search, case))
    return cost + edges + 4.0 * bag * children + unfilled + case.e * square(search.status.lightest)


@step
def deeper(search: Search, region: Bits, near: Bits, free: Bits, bag: int, price: int) -> float:
    """The estimate: what a region under one child costs beyond its first edge."""
    far, near, free = region & ~near, region & near, region & free
    if not far:
        return 0.0
    kept, second = weigh(search, near & ~free), neighbours(search, near & ~free)
    unmatched, left, is_unweighted = far, near & free, search.status.unweighted
    while left:
        vertex, left = search.vertices[first(left)], but_first(left)
        second |= load(vertex.around)
        # Lifting the vertex would pull its partner up into the child.
        partner = only_first(load(vertex.around) & unmatched)
        unmatched &= ~partner
        if not is_unweighted and partner:
            kept += min(vertex.weight, search.vertices[first(partner)].weight)
    if is_unweighted:  # counting the partners here spares the loop a branch that is hard to predict
        kept += size(far & ~unmatched)
    second &= far
    child, next_level = weigh(search, near), weigh(search, second)
    edge, spare = bag + child, child - kept
    lifted = min(max(2 * next_level - price, 0), spare)
    upper = growth(price, lifted) + 4.0 * (child - lifted) * next_level
    upper = min(upper, growth(edge, next_level))
    more = 4 * (kept + next_level - price - spare) - 2 * edge + 4
    if free and more >= 9:
        more = min(more // 9, 2 * kept, 2 * next_level)
        pulled = float(more) * edge + float(more // 2) * (more - more // 2)
        pulled += float(2 * kept - more) * (2 * next_level - more)
        upper = min(upper, growth(price, spare + more) + pulled)
    every_toll, lower_tolls, highest = tolls(search, far, ~second, edge // 2)
    cost, far_weight = max(every_toll, upper + lower_tolls), weigh(search, far)
    excess = child + far_weight - search.status.total // 2
    if excess > 0:  # it must shed this much, or be a leaf
        as_leaf = growth(edge, far_weight)
        if weigh(search, free) < excess:
            return as_leaf
        risen = max(excess - weigh(search, near & free), (excess - spare + 1) // 2, 0)
        shed = growth(price, excess) + every_toll + growth(edge - 2 * highest, risen)
        cost = max(cost, min(as_leaf, shed))
    return cost


# Writing steps, closing and copying cases, and giving them terms.


@step
def write(search: Search, operation: int, number: int) -> None:
    search.steps[search.status.written] = operation << 13 | number
    search.status.written += 1


@step
def close(search: Search, operation: int, number: int) -> None:
    write(search, operation, number)
    search.status.top -= 1


@step
def is_hopeless(search: Search, lower: float) -> bool:
    """If so, the caller must close the case with BOUND."""
    frame = search.frames[search.status.depth]
    if lower < frame.limit:
        return False
    frame.least = min(frame.least, lower)
    return True


@step
def copy_up(search: Search) -> Record:
    """Put a copy of the top case on the stack."""
    top = search.status.top = search.status.top + 1
    search.cases[top] = search.cases[top - 1]
    return search.cases[top]


@step
def take_into_bag(search: Search, case: Record, v: int) -> None:
    vertex = search.vertices[v]
    if case.choices < 0:  # only the root counts choices, and it has no edge above
        case.paid += growth(case.q, vertex.weight)
        case.q += vertex.weight
    case.b += vertex.weight
    store(case.near, load(case.near) | load(vertex.around))
    store(case.free, load(case.free) & ~load(vertex.itself))
    store(case.below, load(case.below) & ~load(vertex.itself))
    store(case.region, load(case.region) & ~load(vertex.itself))


@step
def add_anchor(search: Search, case: Record, v: int) -> None:
    """Raise the case's cuts to those of a vertex that has joined the root bag."""
    old, new = case.cut, case.cut + 1  # the cases beneath it use no row above ``old``
    case.cut, old_level = new, load(search.status.everything)
    for i in range(len(search.vertices)):
        if search.status.unweighted:
            # A case's levels end with the first that is empty. The rest are left from other cases.
            old_level &= load(search.levels[old, i].members)
            level = old_level | load(search.levels[v, i].members)
            store(search.levels[new, i].members, level)
            if not level:
                return
        else:
            search.cuts[new, i] = max(search.cuts[old, i], search.cuts[v, i])


@step
def drop_terms(case: Record) -> None:
    case.first = case.cursor = case.end


@step
def add_term(search: Search, case: Record, kind: int, region: Bits, e: int, low: float) -> None:
    """``low`` is known already, and leaves out the last term. The estimate comes later."""
    term, near = search.terms[case.end], load(case.near) & region
    search.status.made = case.end = case.end + 1
    case.phase = NEW
    term.kind, term.e, term.weight, term.a = kind, e, weigh(search, region), weigh(search, near)
    store(term.region, region)
    store(term.inside, region & ~near if kind == BAG else region)
    term.b = term.a if kind == BAG else case.b
    term.q = term.a + case.b if kind == BAG else lift_price(search, case) if kind == LIFT else 0
    term.low, term.exact = low + e * square(search.status.lightest), 1
    if kind == BAG and (region == near or 2 * term.weight > search.status.total):
        term.low = growth(term.q, term.weight - term.a) + e * square(term.weight)
    elif kind == GROUP and not region:
        term.low = e * square(case.b)
    else:
        term.exact = kind == LIFT and region == near and not e


@step
def list_parts(search: Search, case: Record, kind: int) -> None:
    """Replace the terms by one for each component below the bag, in the checker's order."""
    drop_terms(case)
    terms, unlisted = search.terms, load(case.below)
    while unlisted:
        part = layer = only_first(unlisted)
        while layer:
            layer = neighbours(search, layer) & unlisted & ~part
            part |= layer
        unlisted &= ~part
        add_term(search, case, kind, part, 0, 0.0)
        slot, terms[case.end] = case.end - 1, terms[case.end - 1]
        new = terms[case.end]
        while slot > case.first and (
            (terms[slot - 1].weight, new.a) < (new.weight, terms[slot - 1].a)
        ):
            terms[slot], slot = terms[slot - 1], slot - 1
        terms[slot] = new
    case.waiting = case.end - case.first


# Beginning and ending a problem, and the table of those that have been solved or bounded.


@step
def begin_problem(search: Search) -> None:
    """Open the cases of the term that was asked. Its frame has been given a ceiling."""
    status, frame = search.status, search.frames[search.status.depth]
    term, frame.term, frame.top, status.asked = (
        search.terms[status.asked],
        status.asked,
        status.top,
        -1,
    )
    frame.limit, frame.least, frame.found = frame.ceiling, np.inf, 0
    inside, case = load(term.inside), copy_up(search)
    near = neighbours(search, load(status.everything) & ~inside) & inside
    store(case.below, inside)
    store(case.free, inside)
    store(case.near, near)
    store(case.region, inside & ~inside)
    store(case.core, inside & ~inside)
    store(case.rim, inside & ~inside)
    store(case.unproven, inside & ~inside)
    drop_terms(case)
    case.b, case.q, case.e, case.paid, case.choices = term.b, term.q, term.e, 0.0, -1
    case.many, case.waiting, case.some, case.last, case.asked = 0, 0, 0, -1, -1
    case.is_settled = 0
    first_edge = square(term.b + weigh(search, near))
    if term.kind == LIFT:
        case.stage, case.phase, case.paid = EXTRAS, STOPPING, -first_edge
        store(case.region, inside)
    elif term.kind == GROUP:
        list_parts(search, case, BAG)
        case.stage, case.waiting = GROUPS, case.waiting - 1
        store(case.region, load(search.terms[case.first].region))
    elif term.kind == ROOT:
        case.stage, case.phase, case.many, case.choices = CORE, BRANCHING, 1, 0
    else:
        weight = weigh(search, inside)
        frame.least = growth(term.q, weight) + term.e * square(term.b + weight)  # as a leaf
        frame.limit, frame.found = min(frame.limit, frame.least), frame.least < frame.limit
        one_child = copy_up(search)
        case.stage, case.phase, case.many = CORE, BRANCHING, 1
        one_child.stage, one_child.paid = SUM, first_edge
        add_term(search, one_child, LIFT, inside, term.e, 0.0)


@step
def end_problem(search: Search) -> None:
    status, frame = search.status, search.frames[search.status.depth]
    status.depth, status.count = status.depth - 1, status.count + 1
    term, lemma = search.terms[frame.term], search.lemmas[status.count]
    # Past 2⁵³, rounding could leave the least bound a hair under the ceiling that it reached.
    lemma.value = frame.least if frame.found else max(frame.least, frame.ceiling)
    lemma.tag, lemma.b, lemma.q = 4 * term.kind + 2 * term.e + frame.found, term.b, term.q
    store(lemma.inside, load(term.inside))
    index_lemmas(search)
    term.low, term.exact = max(term.low, lemma.value), frame.found


@step
def index_lemmas(search: Search) -> None:
    """Enter the new lemmas in the hash table, or all of them in one that has grown."""
    while search.status.indexed < search.status.count:
        index = search.status.indexed = search.status.indexed + 1
        slot = _slot(search, load(search.lemmas[index].inside))
        search.lemmas[index].older, search.newest[slot] = search.newest[slot], index


@step
def _slot(search: Search, inside: Bits) -> int:
    slot = digest(inside)
    while True:
        slot &= len(search.newest) - 1
        if search.newest[slot] == 0 or load(search.lemmas[search.newest[slot]].inside) == inside:
            return slot
        slot += 1


@step
def recall(search: Search, term: Record, number: int) -> None:
    """Raise a term by the lemmas on its set. Those for lighter bags hold too."""
    index, seen, before = search.newest[_slot(search, load(term.inside))], 0, term.low
    while index and seen < RECALLED and not term.exact:
        lemma = search.lemmas[index]
        if (
            0 <= (lemma.tag >> 1) - 2 * term.kind <= term.e
            and lemma.b <= term.b
            and lemma.q <= term.q
        ):
            term.low = max(term.low, lemma.value)
            is_same = lemma.b == term.b and lemma.q == term.q
            term.exact = is_same and lemma.tag == 4 * term.kind + 2 * term.e + 1
        index, seen = lemma.older, seen + 1
    if term.low > before:
        write(search, RECALL, number)
