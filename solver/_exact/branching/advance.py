"""The search's one entry point, and the order in which it tries things on a case."""

from forest_complexity._core.jit import interpretable, lean_kernel, step
from forest_complexity._core.kernel_types.bits import Record, load
from forest_complexity._core.kernel_types.reference import reference
from forest_complexity._proofs.referee import (
    BAG,
    BOUND,
    CORE,
    EXTRAS,
    GROUP,
    GROUPS,
    PARTS,
    PROVE,
    SUM,
)

from .cases import close, is_hopeless, write
from .cores import branch_on_core, settle
from .estimate import case_bound, deeper, square
from .extras import advance_extras, keep_alike_down, next_region, sift
from .groups import branch_on_group, finish_child
from .lemmas import begin_problem, end_problem, index_lemmas, recall
from .state import BRANCHING, NEW, RAISING, SIFTING, STOPPING, Search


@interpretable(lambda arrays, until: until - int(arrays.status["work"]))
@lean_kernel
def advance(arrays: Search, until: int) -> bool:
    """Go on until the bottom frame is done, or the work reaches ``until``.

    It stops sooner if the steps or the lemmas are out of room, or an anchor has earned its cuts.
    Returns true if it may have stopped for ``until`` alone, so a further call would go straight on.
    The stages are called from here alone, as each further level of calls is compiled again.
    """
    search = reference(arrays)
    status, room = search.status, len(search.steps) - 2 * len(search.vertices) - 8
    index_lemmas(search)
    while status.work < until and status.written < room and status.count + 1 < len(search.lemmas):
        case, before, status.work = search.cases[status.top], status.work, status.work + 1
        fresh = status.made = case.end
        if status.asked < 0 and (case.stage != CORE or case.phase == NEW or settle(search, case)):
            if case.last >= 0:
                keep_alike_down(search, case)
            lower = _bound(search, case)
            if is_hopeless(search, lower):
                close(search, BOUND, 0)
            elif case.phase == NEW:
                _recall_new_terms(search, case)
            elif case.stage == CORE:
                branch_on_core(search, case)
            elif case.phase == RAISING and _ask(search, case, lower):
                pass
            elif case.stage == SUM:
                _accept(search, case, lower)
            elif case.stage == EXTRAS and case.phase == SIFTING:
                sift(search, case)
            elif case.stage == EXTRAS:
                advance_extras(search, case)
            elif case.stage == PARTS and case.many:
                next_region(search, case)
            elif case.stage == GROUPS and case.phase == BRANCHING:
                branch_on_group(search, case)
            else:
                finish_child(search, case)
        if status.asked >= 0:
            begin_problem(search)
        for i in range(fresh, status.made):  # at once, so with the cuts that the checker has too
            _estimate(search, search.terms[i], search.cases[status.top])
        if status.top == search.frames[status.depth].top:
            if status.depth == 0:
                return False
            end_problem(search)
        search.spent[status.anchor] += status.work - before
        if search.spent[status.anchor] >= status.patience:
            return False
    return status.work >= until


@step
def _bound(search: Search, case: Record) -> float:
    """A term that was asked and is not exact has reached its ceiling, whatever rounding says."""
    is_enough = case.asked >= 0 and not search.terms[case.asked].exact
    case.asked, lower = -1, case_bound(search, case)
    return max(lower, search.frames[search.status.depth].limit) if is_enough else lower


@step
def _recall_new_terms(search: Search, case: Record) -> None:
    for i in range(case.cursor, case.end):
        if not search.terms[i].exact:
            recall(search, search.terms[i], i - case.first)
    case.phase = RAISING
    if case.stage == CORE:  # a new lemma would be too weak to pay while the core still grows
        case.phase, case.cursor = BRANCHING, case.end


@step
def _estimate(search: Search, term: Record, case: Record) -> None:
    if term.kind != GROUP and not term.exact:
        region = load(term.region)
        free = region & ~region if term.kind == BAG else region
        low = deeper(search, region, load(case.near), free, case.b, term.q)
        term.low = max(term.low, low + term.e * square(search.status.lightest))


@step
def _ask(search: Search, case: Record, lower: float) -> bool:
    """Ask the last new term that is not exact, for just enough to close the case."""
    status = search.status
    for i in range(case.end - 1, case.cursor - 1, -1):
        if not search.terms[i].exact:
            write(search, PROVE, i - case.first)
            ceiling = search.terms[i].low + (search.frames[status.depth].limit - lower)
            status.depth, status.asked, case.asked = status.depth + 1, i, i
            search.frames[status.depth].ceiling = ceiling
            return True
    case.phase = STOPPING
    return False


@step
def _accept(search: Search, case: Record, cost: float) -> None:
    """All terms are exact, so their sum is the cost of a solution."""
    status, frame = search.status, search.frames[search.status.depth]
    frame.limit, frame.least, frame.found = cost, cost, 1
    if status.depth == 0:
        status.best_count, status.best_anchor = case.end - case.first, status.anchor
        for i in range(status.best_count):
            search.best[i] = search.terms[case.first + i]
    close(search, BOUND, 0)
