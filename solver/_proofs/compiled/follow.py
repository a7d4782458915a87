"""Following steps, and keeping the lemmas that they prove."""

import numpy as np

from forest_complexity._core.jit import interpretable, lean_kernel, step
from forest_complexity._core.kernel_types.bits import Bits, Record, digest, load, store
from forest_complexity._core.kernel_types.reference import reference

from ..referee import (
    BAG,
    BOUND,
    CORE,
    EXTRAS,
    GROUP,
    GROUPS,
    LIFT,
    NEXT,
    PARTS,
    PROVE,
    RECALL,
    RECALLED,
    SUM,
)
from .bounds import bound, complete, grow, neighbours, over, weigh
from .stages import add_parts, add_term, in_core, in_extras, in_groups, in_parts, pushed, with_child
from .state import State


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
