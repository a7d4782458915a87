"""A lower bound on the cost of hanging vertices below a bag. docs/proofs.md has the proof.

The edge above a bag of weight c costs (p + c)² = 4pc + (p − c)². So every vertex pays four times
its parent's weight, and any imbalance comes on top.
"""

import numpy as np

from forest_complexity._core.jit import step

from .bits import Bits, but_first, first, load, only_first
from .state import Search


@step
def weigh(search: Search, bits: Bits) -> tuple[float, float]:
    """The weight and the toll of a set."""
    weight = toll = 0.0
    while bits:
        vertex = search.vertices[first(bits)]
        weight += vertex.weight
        toll += vertex.toll
        bits = but_first(bits)
    return weight, toll


@step
def flood(search: Search, within: Bits, near: Bits) -> tuple[Bits, Bits, Bits, float]:
    """The first component of a set, its neighbours, and its near part's neighbours and weight."""
    found = todo = only_first(within)
    around = beyond = within & ~within
    weight = 0.0
    while todo:
        vertex = search.vertices[first(todo)]
        neighbours = load(search.width, vertex.around)
        if only_first(todo) & near:
            beyond |= neighbours
            weight += vertex.weight
        around |= neighbours
        todo = but_first(todo) | (neighbours & within & ~found)
        found |= todo
    return found, around, beyond, weight


@step
def _level(parent: float, forced: float, rate: float) -> float:
    """The cost of the children that hold ``forced``, less the tolls of whatever else fills them."""
    if forced >= parent or rate >= 4 * parent:
        return 4 * parent * forced
    return (parent + forced) ** 2 - max(0.0, rate / 2 - parent - forced) ** 2


@step
def estimate(
    search: Search, rest: Bits, near: Bits, free: Bits, bag: float, toll: float, rate: float
) -> tuple[float, Bits]:
    """The least cost below the bag, if it has a child and only ``free`` vertices may yet join it.

    ``toll`` is that of ``rest``, and ``rate`` is the highest in it. The second result is the
    fringe: the neighbours of the vertices that stay out.
    """
    # Only the root can be lighter than the cut that a toll stands for.
    discount = 4 * bag / rate if rate > 4 * bag else 1.0
    touching, touching_toll = weigh(search, near)
    cost = _level(bag, touching, rate) + discount * (toll - touching_toll)
    fixed, loose, far = rest & ~free, near & free, rest & ~near
    fringe = rest & ~rest
    while fixed:
        # Connected vertices that stay out of the bag lie under one child.
        cluster, around, beyond, child = flood(search, fixed, near)
        fixed &= ~cluster
        fringe |= around
        whole = child + weigh(search, around & loose)[0]
        second, second_toll = weigh(search, beyond & far)
        loose &= ~around
        far &= ~beyond
        below = _level(child, second, rate)
        if whole >= bag:
            cost += (whole - bag) ** 2
            below -= max(0.0, 2 * child - bag - whole) ** 2
            pulled_up = second * (2 * (bag + whole) + second)
        else:
            pulled_up = second * 2 * (bag + min(bag, touching))
        cost += max(0.0, min(below, pulled_up) - discount * second_toll)
    return (cost if discount == 1 else np.ceil(cost * (1 - 1e-12))), fringe
