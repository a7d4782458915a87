"""BAG and ROOT: trying every core, by growing the components below it one at a time.

A vertex on the fringe of the growing cluster either joins the core or joins the cluster. Each
vertex of a core touches two components, so a choice that leaves one unable to is dropped at once.
"""

from forest_complexity._core.jit import step

from .bits import Bits, but_first, first, load, only_first, size, store
from .estimate import estimate_core, estimate_lift
from .frames import ask, least_last_term, pruned, settle, with_answer
from .lifts import begin_lift
from .rules import growth
from .sets import around_first, neighbours, survey, weigh, weight_and_toll
from .state import ASKED, CHOOSING, DONE, LIFT, NEW, ROOT, SPLIT, Record, Search


@step
def advance_bag(search: Search, frame: Record, until: int) -> None:
    width, status = search.width, search.status
    if frame.phase == NEW:
        _try_few_children(search, frame)
        return
    if frame.phase == ASKED:
        settle(frame, with_answer(search, frame, frame.paid), load(width, status.choice))
    frame.phase = CHOOSING
    while status.work < until:
        status.work += 1
        if frame.top_option < frame.first_option:
            if frame.kind != ROOT or not status.jobs_left:
                frame.phase = DONE
                return
            _take_job(search, frame)
        option = search.core_options[frame.top_option]
        above = paid = 0.0
        if frame.kind != ROOT:
            above, paid = frame.pair + option.core_weight, growth(frame.pair, option.core_weight)
        least = paid + least_last_term(search, frame)
        alive = _grow_cluster(search, frame, option, above)
        if not alive or pruned(frame, least + estimate_core(search, frame, option, above)):
            frame.top_option -= 1
        elif load(width, option.rest):
            _branch(search, frame, option)
        else:
            core = load(width, option.core)
            inside = load(width, frame.inside) & ~core
            near = (load(width, frame.near) | neighbours(search, core)) & inside
            frame.phase, frame.paid = ASKED, paid
            bag = frame.bag + option.core_weight
            frame.end_part = option.end_part
            ask(search, SPLIT, frame.last_term, inside, near, bag, above, frame.limit - paid)
            frame.top_option -= 1
            return


@step
def _try_few_children(search: Search, frame: Record) -> None:
    """Price the bag as a leaf, ask what it costs with one child, and get ready for more."""
    inside, near = load(search.width, frame.inside), load(search.width, frame.near)
    weight = weigh(search, inside)
    leaf = growth(frame.pair, weight) + frame.last_term * (frame.bag + weight) ** 2
    settle(frame, leaf, inside & ~inside)
    if not inside or frame.bag + weight > search.status.half:
        frame.phase = DONE
        return
    option = _begin(search, frame, inside & ~inside, inside)
    frame.phase, frame.paid = ASKED, (frame.bag + option.near_weight) ** 2
    ceiling = frame.limit - frame.paid
    ask(search, LIFT, frame.last_term, inside, near, frame.bag, frame.pair, ceiling)


@step
def _take_job(search: Search, frame: Record) -> None:
    status = search.status
    status.jobs_left -= 1
    job = search.jobs[status.jobs_left]
    status.anchor = job.anchor
    for v in range(len(search.vertices)):
        vertex = search.vertices[v]
        vertex.rate = 4 * search.cuts[job.anchor, v]
        vertex.toll = vertex.rate * vertex.weight
    frame.first_option = frame.top_option = 0
    _begin(search, frame, load(search.width, job.core), load(search.width, job.free))


@step
def _begin(search: Search, frame: Record, core: Bits, free: Bits) -> Record:
    option, nothing = search.core_options[frame.top_option], core & ~core
    rest = load(search.width, frame.inside) & ~core
    near = (load(search.width, frame.near) | neighbours(search, core)) & rest
    store(option.core, core)
    store(option.unproven, core)
    store(option.rest, rest)
    store(option.near, near)
    store(option.free, free)
    store(option.cluster, nothing)
    store(option.around, nothing)
    option.core_weight, option.near_weight = weigh(search, core), weigh(search, near)
    _, option.far_toll, frame.highest_rate = survey(search, rest & ~near)
    option.cluster_weight, option.closed_cost, option.end_part = 0.0, 0.0, frame.first_part
    return option


@step
def _grow_cluster(search: Search, frame: Record, option: Record, above: float) -> bool:
    """Add all that must join the cluster, and close it if it has no fringe.

    Returns whether each vertex of the core can still touch two components.
    """
    width = search.width
    rest, free = load(width, option.rest), load(width, option.free)
    cluster, around = load(width, option.cluster), load(width, option.around)
    while True:
        fringe, beyond = around & rest & ~cluster, rest & ~cluster & ~around
        joining = fringe & ~free if cluster else only_first(rest & ~free)
        undecided = fringe & free
        while undecided:
            if not around_first(search, undecided) & beyond:
                joining |= only_first(undecided)
            undecided = but_first(undecided)
        if joining:
            cluster, free = cluster | joining, free & ~joining
            around |= neighbours(search, joining)
            option.cluster_weight += weigh(search, joining)
            continue
        unproven = load(width, option.unproven)
        while unproven:
            if not around_first(search, unproven) & beyond:
                return False
            unproven = but_first(unproven)
        if fringe or not cluster:
            break
        store(option.unproven, load(width, option.unproven) & ~around)
        _close(search, frame, option, cluster, above)
        rest, cluster, around = beyond, fringe, fringe
    store(option.rest, rest)
    store(option.free, free)
    store(option.cluster, cluster)
    store(option.around, around)
    return True


@step
def _close(search: Search, frame: Record, option: Record, members: Bits, above: float) -> None:
    """Take a finished component out of the rest. Its estimate holds for any heavier bag too."""
    near, bag = load(search.width, option.near), frame.bag + option.core_weight
    whole = search.lift_options[frame.top_option]
    highest_rate = begin_lift(search, whole, members, near & members, members)
    pair = above + bag + search.status.lightest
    option.closed_cost += estimate_lift(search, whole, bag, pair, highest_rate)
    option.far_toll -= whole.far_toll
    option.cluster_weight = 0.0
    store(option.near, near & ~members)
    search.parts[option.end_part].near_weight = whole.near_weight
    option.end_part += 1


@step
def _next_vertex(search: Search, option: Record) -> Bits:
    """The vertex to branch on: one whose staying out leaves the core with few ways to go on."""
    width = search.width
    free, near = load(width, option.free), load(width, option.near)
    around = load(width, option.around)
    beyond = load(width, option.rest) & ~around & ~load(width, option.cluster)
    fringe = free & around if around else near
    choice, fewest, unproven = fringe, len(search.vertices), load(width, option.unproven)
    while unproven:
        ways = around_first(search, unproven) & beyond
        if size(ways) < fewest:
            threats = neighbours(search, ways) & fringe if around else ways
            if threats:
                choice, fewest = threats, size(ways)
        unproven = but_first(unproven)
    # Among those, a near one with many neighbours beyond does most for the estimate.
    candidates, most = choice & near if choice & near else choice, -1
    while candidates:
        onward = size(around_first(search, candidates) & beyond)
        if onward > most:
            choice, most = only_first(candidates), onward
        candidates = but_first(candidates)
    return choice


@step
def _branch(search: Search, frame: Record, option: Record) -> None:
    """A vertex joins the core in a new option, and stays out of it in this one."""
    width, single = search.width, _next_vertex(search, option)
    vertex = search.vertices[first(single)]
    store(option.free, load(width, option.free) & ~single)
    frame.top_option += 1
    search.core_options[frame.top_option] = option
    joined = search.core_options[frame.top_option]
    rest, near = load(width, option.rest) & ~single, load(width, option.near)
    no_longer_far = (load(width, vertex.around) & rest | single) & ~near
    weight, toll = weight_and_toll(search, no_longer_far)
    store(joined.core, load(width, option.core) | single)
    store(joined.unproven, load(width, option.unproven) | single)
    store(joined.rest, rest)
    store(joined.near, (near | no_longer_far) & rest)
    joined.core_weight += vertex.weight
    joined.near_weight += weight - vertex.weight
    joined.far_toll -= toll
