"""The second half of GROUP: trying each set of parts to share a child with the first."""

from forest_complexity._core.jit import step

from .bits import load, store
from .frames import ask, least_last_term, pruned, settle, with_answer
from .rules import heavy_child, packed
from .state import ASKED, ASKED_OTHERS, BAG, CHOOSING, DONE, GROUP, Record, Search


@step
def begin_group(search: Search, frame: Record) -> None:
    part, option = search.parts[frame.first_part], search.group_options[frame.top_option]
    store(option.members, load(search.width, part.members))
    store(option.second, load(search.width, part.second))
    option.near_weight, option.next_part = part.near_weight, frame.first_part + 1
    option.places_tried, frame.phase = 0, CHOOSING


@step
def advance_group(search: Search, frame: Record) -> None:
    width, bag, option = search.width, frame.bag, search.group_options[frame.top_option]
    members, near = load(width, option.members), load(width, frame.near)
    pair, has_last_term = bag + option.near_weight, option.places_tried - 1
    if frame.phase == ASKED:
        if settle(frame, with_answer(search, frame, frame.paid), members):
            frame.choice_has_last_term = has_last_term
        frame.phase = CHOOSING
        return
    if frame.phase == ASKED_OTHERS:
        frame.phase, frame.paid = CHOOSING, search.status.answer + pair * pair
        if not pruned(frame, with_answer(search, frame, frame.owed)):
            frame.phase, second = ASKED, load(width, option.second)
            inside, ceiling = members & ~near, frame.limit - frame.paid
            ask(search, BAG, has_last_term, inside, second, option.near_weight, pair, ceiling)
        return
    own_deeper, deeper, other_weight, other_edges = _sums(search, frame, option)
    others = load(width, frame.inside) & ~members
    if option.places_tried <= frame.last_term:
        option.places_tried += 1
        if others:
            other_edges = max(other_edges, packed(bag, other_weight))
        if not pruned(frame, deeper + pair * pair + other_edges):
            frame.phase, frame.owed = ASKED_OTHERS, pair * pair + own_deeper
            last_term = frame.last_term - (option.places_tried - 1)
            ask(search, GROUP, last_term, others, others & near, bag, 0.0, frame.limit - frame.owed)
        return
    own_edge = 4 * bag * option.near_weight + heavy_child(bag, option.near_weight)
    if option.next_part < frame.end_part and not pruned(frame, deeper + own_edge + other_edges):
        _branch(search, frame, option)
    else:
        frame.top_option -= 1
        if frame.top_option < frame.first_option:
            frame.phase = DONE


@step
def _sums(search: Search, frame: Record, option: Record) -> tuple[float, float, float, float]:
    """``deeper`` in the group and in all, and the other parts' near weight and first edges."""
    own_deeper = other_weight = other_edges = 0.0
    deeper = least_last_term(search, frame)
    for i in range(frame.first_part, frame.end_part):
        part = search.parts[i]
        deeper += part.deeper
        if load(search.width, part.members) & load(search.width, option.members):
            own_deeper += part.deeper
        else:
            other_weight += part.near_weight
            other_edges += 4 * frame.bag * part.near_weight
            other_edges += heavy_child(frame.bag, part.near_weight)
    return own_deeper, deeper, other_weight, other_edges


@step
def _branch(search: Search, frame: Record, option: Record) -> None:
    """The next part joins the group in a new option, and stays out in this one."""
    width, part = search.width, search.parts[option.next_part]
    option.next_part += 1
    frame.top_option += 1
    joined = search.group_options[frame.top_option]
    store(joined.members, load(width, option.members) | load(width, part.members))
    store(joined.second, load(width, option.second) | load(width, part.second))
    joined.near_weight = option.near_weight + part.near_weight
    joined.next_part, joined.places_tried = option.next_part, 0
    # Parts that lie wholly next to the bag differ only in weight, so equal ones stay out together.
    while option.next_part < frame.end_part and not load(width, part.second):
        following = search.parts[option.next_part]
        if following.weight != part.weight or load(width, following.second):
            break
        option.next_part += 1
