"""Lower bounds on all that a partial choice can lead to, put together from `rules.py`."""

from forest_complexity._core.jit import step

from . import rules
from .bits import Bits, but_first, first, load, only_first
from .sets import weigh, weight_and_toll
from .state import SPLIT, Record, Search


@step
def estimate_core(search: Search, frame: Record, option: Record, above: float) -> float:
    """The cost below a bag with two or more children, whose core grows from this option.

    The edge above the bag as it stands is left out. It weighs ``above``, or 0 at the root.
    """
    width, bag = search.width, frame.bag + option.core_weight
    near, cluster = load(width, option.near), load(width, option.cluster)
    # Rule 1: weight that joins the bag is priced as if in one child, and weighs on another too.
    pair = above + bag + search.status.lightest
    rate = min(frame.highest_rate, 4 * bag, 2 * pair + bag)
    held = heaviest = weigh(search, near & (cluster | load(width, option.around)))
    cost = option.closed_cost + rules.heavy_child(bag, held)
    for i in range(frame.first_part, option.end_part):
        cost += rules.heavy_child(bag, search.parts[i].near_weight)
        heaviest = max(heaviest, search.parts[i].near_weight)
    edges, least_price = rules.two_children(bag, option.near_weight, heaviest, rate)
    cost += edges + rules.tolls(option.far_toll, frame.highest_rate, rate)

    price, room = 2 * (bag + held) if held >= bag else least_price, max(0.0, bag - held)
    own, far = near & cluster, load(width, option.rest) & ~near
    gain = _second_level(search, own, own, far, pair, price, room, frame.highest_rate, rate)
    weight = option.cluster_weight
    if weight > search.status.half:
        oversize = _oversize(search, weight, weigh(search, own), weight, pair, price - rate, room)
        gain = max(gain, oversize)
    return rules.rounded(cost + gain, cost + gain + bag * bag)


@step
def estimate_lift(
    search: Search, option: Record, bag: float, pair: float, highest_rate: float
) -> float:
    """The answer of a LIFT problem, were this option's rest all that is inside."""
    near, free = load(search.width, option.near), load(search.width, option.free)
    edge, far = bag + option.near_weight, load(search.width, option.rest) & ~near
    rate = min(highest_rate, 2 * pair + edge)
    cost = rules.tolls(option.far_toll, highest_rate, rate) - rules.filled(edge, rate)
    cost += _second_level(search, near, free, far, pair, 2 * edge, 0.0, highest_rate, rate)
    weight = option.near_weight + option.far_weight
    if weight > search.status.half:
        liftable, price = weigh(search, free), 2 * edge - highest_rate
        oversize = _oversize(search, weight, option.near_weight, liftable, pair, price, 0.0)
        cost = max(cost, option.far_toll + oversize)
    return max(0.0, rules.rounded(cost, cost + edge * edge + highest_rate * highest_rate))


@step
def estimate_first_edges(search: Search, frame: Record, bag: float) -> float:
    """The edges from a bag to the children that hold the parts of a SPLIT or GROUP."""
    near = heaviest = imbalance = 0.0
    for i in range(frame.first_part, frame.end_part):
        weight = search.parts[i].near_weight
        near, heaviest = near + weight, max(heaviest, weight)
        imbalance += rules.heavy_child(bag, weight)
    edges = 4 * bag * near
    if frame.kind == SPLIT:
        edges = rules.two_children(bag, near, heaviest, 0.0)[0]
    cost = max(edges + imbalance, rules.packed(bag, near))
    return rules.rounded(cost, cost)


@step
def _second_level(
    search: Search,
    near: Bits,
    liftable: Bits,
    far: Bits,
    pair: float,
    price: float,
    room: float,
    highest_rate: float,
    rate: float,
) -> float:
    """Rules 6 and 7: what the far neighbours of one child's near vertices cost beyond tolls."""
    second, unmatched = far & ~far, far
    near_weight = kept = 0.0
    while near:
        vertex = search.vertices[first(near)]
        around = load(search.width, vertex.around)
        second |= around & far
        near_weight += vertex.weight
        if not only_first(near) & liftable:
            kept += vertex.weight
        elif around & unmatched:
            # Lifting the vertex would pull its partner up into the child.
            partner = only_first(around & unmatched)
            kept += min(vertex.weight, search.vertices[first(partner)].weight)
            unmatched &= ~partner
        near = but_first(near)
    weight, toll = weight_and_toll(search, second)
    least = min(
        rules.pulled_up(weight, price, room),
        rules.second_level(near_weight, kept, weight, price, 2 * pair, rate),
    )
    return max(0.0, least - rules.tolls(toll, highest_rate, rate))


@step
def _oversize(
    search: Search,
    weight: float,
    near: float,
    liftable: float,
    pair: float,
    price: float,
    room: float,
) -> float:
    """Rule 8: what a subtree of over half the graph costs beyond tolls, as a leaf or cut down."""
    as_leaf, excess = rules.pulled_up(weight - near, price, room), weight - search.status.half
    if liftable < excess:
        return as_leaf
    far = max(0.0, excess + search.status.lightest - near)
    return min(as_leaf, rules.shed(excess, pair, far, price, room))
