"""The search's kernel: how it branches in each stage, and the order in which it tries things.

`advance`, at the end, is the one entry point. It bounds the top case, and closes it or hands it to
the steps of its stage. docs/appendix/proofs.md says why each step is allowed. Which one to take is
decided here, and affects only the length of the proof.
"""

from ..._kernels.bits import Record, but_first, first, load, only_first, size, store
from ..._kernels.jit import interpretable, lean_kernel, step
from ..._kernels.reference import reference
from ..._proofs.referee import (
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
    SUM,
)
from .cases import (
    add_anchor,
    add_term,
    around_first,
    begin_problem,
    case_bound,
    close,
    copy_up,
    deeper,
    drop_terms,
    end_problem,
    index_lemmas,
    is_hopeless,
    list_parts,
    neighbours,
    recall,
    square,
    take_into_bag,
    weigh,
    write,
)
from .state import BRANCHING, NEW, RAISING, STOPPING, Search

# CORE: trying every core, by growing the parts below it one at a time.
#
# A vertex on the rim of the open region either joins the core, or brings its neighbours into the
# region. Each vertex of a core touches two parts, so a case in which one cannot is closed at once.

# Cores of each size may try so many mirrors for each step of the search, and these on top.
_MIRRORS_FOR_A_STEP, _FREE_MIRRORS = 2, 200_000
# What it is worth to take one of a vertex's two ways, against 1 for any other way.
_PAIRED_WAY = 5


@step
def settle(search: Search, case: Record) -> bool:
    """Close a dead case, or finish a region with no rim, or a core with nothing unplaced.

    Returns true if there was none of that to do.
    """
    region, free, rim = load(case.region), load(case.free), load(case.rim)
    beyond, unproven = free & ~region, load(case.unproven)
    while unproven:
        if not around_first(search, unproven) & beyond:
            close(search, DEAD, first(unproven))
            return False
        unproven = but_first(unproven)
    if not beyond and case.first == case.end:
        close(search, DEAD, len(search.vertices))
        return False
    left = rim
    while left:
        if not around_first(search, left) & beyond:
            rim &= ~only_first(left)
        left = but_first(left)
    store(case.rim, rim)
    if region and not rim:
        write(search, NEXT, 0)
        add_term(search, case, LIFT, region, 0, 0.0)
        store(case.unproven, load(case.unproven) & ~neighbours(search, region))
        store(case.region, rim)
        store(case.free, beyond)
        case.phase = NEW if beyond else BRANCHING
        return False
    left = load(case.core) & ~load(case.unproven)
    while left:
        touched = around_first(search, left) & load(case.below)
        for i in range(case.first, case.end if not touched & free else 0):
            if not touched & ~load(search.terms[i].region):
                close(search, DEAD, first(left))
                return False
        left = but_first(left)
    if not free:
        write(search, NEXT, 0)
        list_parts(search, case, LIFT)
        store(case.free, load(case.below))
        case.stage = PARTS
    return bool(free)


@step
def branch_on_core(search: Search, case: Record) -> None:
    """A vertex joins the core in a new case, and stays out in this one.

    On the way to a job, only the side that the job names is kept.
    """
    status, depth = search.status, case.choices
    is_given = 0 <= depth < status.start_length
    v = search.path[depth] if is_given else _next_vertex(search, case)
    v, side = (v >> 1, v & 1) if is_given else (v, 1)
    vertex, case.choices = search.vertices[v], depth + (depth >= 0)
    joined, single = copy_up(search), load(vertex.itself)
    is_anchor = depth >= 0 and side == 1 and bool(single & load(status.anchors))
    write(search, BRANCH, v + AS_ANCHOR if is_anchor else v)
    take_into_bag(search, joined, v)
    if is_anchor:
        add_anchor(search, joined, v)
    store(joined.core, load(case.core) | single)
    store(joined.unproven, load(case.unproven) | single)
    store(joined.rim, load(case.rim) & ~single)
    # If some rim is left and no part is finished, joining the core gives `settle` nothing to do.
    joined.is_settled = bool(load(joined.rim)) and case.first == case.end
    case.is_settled = 0
    added = load(vertex.around) & load(case.free) & ~load(case.region)
    store(case.rim, load(joined.rim) | added)
    store(case.region, load(case.region) | added | single)
    if depth < 0:
        return
    search.path[depth] = 2 * v + side
    if is_given:
        status.top -= 1
        if side:
            search.cases[status.top] = joined
    elif len(search.mirrors):
        _close_if_mirrored(search, joined)


@step
def _next_vertex(search: Search, case: Record) -> int:
    """The vertex to decide next: the one whose two cases are nearest to being closed.

    A *way* of an unproven vertex of the core is a neighbour that is beyond the open region. Once
    it has none left, the case is dead. So the search goes for the vertices with fewest ways.
    """
    region, near = load(case.region), load(case.near)
    beyond, unproven = load(case.free) & ~region, load(case.unproven)
    choices = load(case.rim) if region else beyond & near if beyond & near else beyond
    paired_ways = other_ways = region & ~region
    while unproven:
        ways, unproven = around_first(search, unproven) & beyond, but_first(unproven)
        if size(ways) == 1:
            forced = around_first(search, ways) & choices if region else ways
            if forced:  # it must join the core, as the case is dead if it stays out
                return first(forced)
        if size(ways) == 2:
            paired_ways |= ways
        else:
            other_ways |= ways
    best, most = 0, -len(search.vertices)
    while choices:
        vertex = search.vertices[first(choices)]
        around = load(vertex.around)
        lost = around if region else load(vertex.itself)  # as ways, if the vertex stays out
        appeal = _PAIRED_WAY * size(lost & paired_ways)
        # With many neighbours that are far or beyond the region, both of its cases cost more.
        appeal += size(lost & other_ways) + size(around & (beyond | region & ~near))
        appeal -= size(around & load(case.core))
        if not near:  # the bag is empty
            appeal = vertex.centrality
        if appeal > most:
            best, most = first(choices), appeal
        choices = but_first(choices)
    return best


@step
def _close_if_mirrored(search: Search, case: Record) -> None:
    """Close a case of the root if its core has a mirror image in an earlier case."""
    core, mirrors = load(case.core), search.mirrors
    if search.mirror_work[size(core)] > _MIRRORS_FOR_A_STEP * search.status.work + _FREE_MIRRORS:
        return
    search.mirror_work[size(core)] += len(mirrors)
    for mirror in range(len(mirrors)):
        for i in range(case.choices):
            v = search.path[i] >> 1
            image_joins = bool(core & load(search.vertices[mirrors[mirror, v]].itself))
            if image_joins != bool(core & load(search.vertices[v].itself)):
                if image_joins:
                    close(search, MIRROR, mirror)
                    return
                break


# PARTS and EXTRAS: trying every set of vertices to lift, in one region after another.


@step
def next_region(search: Search, case: Record) -> None:
    """Open the first region that waits. After the last, the bag is finished."""
    write(search, NEXT, 0)
    if case.waiting:
        store(case.region, load(search.terms[case.first].region))
        case.first, case.waiting, case.stage = case.first + 1, case.waiting - 1, EXTRAS
        # A lone vertex goes straight to its branch, which rules out those that are like it.
        case.phase = BRANCHING if size(load(case.region)) == 1 else STOPPING
    else:
        drop_terms(case)
        add_term(search, case, GROUP, load(case.below), case.e, 0.0)
        case.stage = SUM


@step
def advance_extras(search: Search, case: Record) -> None:
    """Lifting no more comes first, as that gives the limit by which the rest is pruned."""
    region = load(case.region)
    choices = load(case.free) & region
    if case.some and not choices:
        close(search, DEAD, 0)
    elif case.phase == STOPPING or not choices:
        write(search, NEXT, 0)
        stopped = copy_up(search) if choices else case
        case.some, case.phase = 1, BRANCHING
        stopped.stage, stopped.some, stopped.cursor = PARTS, 0, stopped.end
        add_term(search, stopped, BAG, region, 0, 0.0)
        store(stopped.free, load(case.free) & ~region)
        store(stopped.region, region & ~region)
    else:
        case.last = _next_extra(search, case)
        write(search, BRANCH, case.last)
        lifted = copy_up(search)
        take_into_bag(search, lifted, case.last)
        lifted.some, lifted.last, lifted.phase = 0, -1, STOPPING
        store(case.free, load(case.free) & ~load(search.vertices[case.last].itself))


@step
def _next_extra(search: Search, case: Record) -> int:
    """The one that pulls most vertices up."""
    choices, far = load(case.free) & load(case.region), load(case.region) & ~load(case.near)
    best, most = 0, -1
    while choices:
        pulled = size((around_first(search, choices) | only_first(choices)) & far)
        if pulled > most:
            best, most = first(choices), pulled
        choices = but_first(choices)
    return best


@step
def keep_alike_down(search: Search, case: Record) -> None:
    """Once a vertex is not lifted, neither is any that could change places with it."""
    kept, near, below = search.vertices[case.last], load(case.near), load(case.below)
    is_near, case.last = bool(load(kept.itself) & near), -1
    others = load(case.free) & (near if is_near else ~near)
    while others:
        other, single = search.vertices[first(others)], only_first(others)
        told_by = (below & ~near if is_near else below) & ~single & ~load(kept.itself)
        if (
            load(other.around) & told_by == load(kept.around) & told_by
            and other.weight == kept.weight
            and (single & load(case.region) or not load(other.around) & below)
        ):
            write(search, MIRROR, first(single))
            store(case.free, load(case.free) & ~single)
        others = but_first(others)


# GROUPS: trying each set of regions to share a child with the first.


@step
def branch_on_group(search: Search, case: Record) -> None:
    """The next region joins the child in a new case, and stays out in this one."""
    if not case.waiting:
        close(search, DEAD, 0)
        return
    write(search, BRANCH, 0)
    this, far = search.terms[case.end - case.waiting], ~load(case.near)
    joined = copy_up(search)
    store(joined.region, load(case.region) | load(this.region))
    joined.waiting, joined.phase = case.waiting - 1, STOPPING
    # Regions that are wholly near differ only in weight, so equal ones stay out together.
    case.waiting -= 1
    while case.waiting and not load(this.region) & far:
        following = search.terms[case.end - case.waiting]
        if following.a != this.a or load(following.region) & far:
            break
        case.waiting -= 1


@step
def finish_child(search: Search, case: Record) -> None:
    """The region is one child's whole subtree. Under a bag with one child, all that is below is."""
    write(search, NEXT, 0)
    subtree, bag = load(case.region) if case.stage == GROUPS else load(case.below), case.b
    own, others, others_near = 0.0, 0.0, 0
    for i in range(case.first, case.end):
        term = search.terms[i]
        if load(term.region) & subtree:
            own += term.low
        else:
            others, others_near = others + term.low + square(term.a - bag), others_near + term.a
    others += 4.0 * bag * others_near + square(bag - others_near)
    case.phase = BRANCHING
    total = copy_up(search) if case.waiting else case
    total.stage = SUM
    total.paid += square(bag + weigh(search, subtree & load(case.near)))
    for e in range(case.e, -1, -1):  # whether the subtree pays the last term
        drop_terms(total)
        add_term(search, total, BAG, subtree, e, own)
        add_term(search, total, GROUP, load(case.below) & ~subtree, case.e - e, others)
        total = copy_up(search) if e else total


# The search's one entry point, and the order in which it tries things on a case.


@interpretable(lambda arrays, until: until - int(arrays.status["work"]))
@lean_kernel
def advance(arrays: Search, until: int) -> bool:
    """Go on until the bottom frame is done, or the work reaches ``until``.

    It stops sooner if the steps or the lemmas are out of room.
    Returns true if it may have stopped for ``until`` alone, so a further call would go straight on.
    The stages are called from here alone, as each further level of calls is compiled again.
    """
    search = reference(arrays)
    status, room = search.status, len(search.steps) - 2 * len(search.vertices) - 8
    index_lemmas(search)
    while status.work < until and status.written < room and status.count + 1 < len(search.lemmas):
        case = search.cases[status.top]
        status.work, status.cut = status.work + 1, case.cut
        fresh = status.made = case.end
        is_ready = case.stage != CORE or case.phase == NEW or case.is_settled
        if status.asked < 0 and (is_ready or settle(search, case)):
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
        status.best_count = case.end - case.first
        for i in range(status.best_count):
            search.best[i] = search.terms[case.first + i]
    close(search, BOUND, 0)
