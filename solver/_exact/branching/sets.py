"""Weights, neighbours and components of sets of vertices."""

from forest_complexity._core.jit import step

from .bits import Bits, but_first, first, load, only_first, size
from .state import Search


@step
def around_first(search: Search, bits: Bits) -> Bits:
    """The neighbours of a set's first vertex."""
    return load(search.width, search.vertices[first(bits)].around)


@step
def neighbours(search: Search, bits: Bits) -> Bits:
    found = bits & ~bits
    while bits:
        found |= around_first(search, bits)
        bits = but_first(bits)
    return found


@step
def weigh(search: Search, bits: Bits) -> float:
    if search.status.common_weight:
        return search.status.common_weight * size(bits)
    return weight_and_toll(search, bits)[0]


@step
def weight_and_toll(search: Search, bits: Bits) -> tuple[float, float]:
    weight = toll = 0.0
    while bits:
        vertex = search.vertices[first(bits)]
        weight += vertex.weight
        toll += vertex.toll
        bits = but_first(bits)
    return weight, toll


@step
def survey(search: Search, bits: Bits) -> tuple[float, float, float]:
    """The weight, the toll and the highest rate of a set."""
    weight = toll = rate = 0.0
    while bits:
        vertex = search.vertices[first(bits)]
        weight += vertex.weight
        toll += vertex.toll
        rate = max(rate, vertex.rate)
        bits = but_first(bits)
    return weight, toll, rate


@step
def first_component(search: Search, within: Bits) -> tuple[Bits, Bits]:
    """The component of a set's first vertex, and all neighbours of its members."""
    members = newest = only_first(within)
    around = within & ~within
    while newest:
        around |= neighbours(search, newest)
        newest = around & within & ~members
        members |= newest
    return members, around
