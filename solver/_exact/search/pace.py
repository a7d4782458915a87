"""Choosing goals. Work grows exponentially with them, so those on the way cost little in all."""

import math

GROWTH = 4  # each goal should take this many times the work of the last
# A goal is above the last lower bound by its stride: a fraction, which grows by a factor at most.
FIRST_STRIDE = 0.1
_SHORTEST_STRIDE, _LONGEST_STRIDE, _MOST_CHANGE = 0.005, 0.15, 1.5
_FIRST_GOAL = 1 / 16  # of the last one, at least
_SET_UP_STEPS = 1000  # what any goal is taken to cost


def next_goal(lower: float, stride: float, last_goal: float) -> float:
    if lower * (1 + _MOST_CHANGE * stride) >= last_goal:
        return last_goal
    return float(math.floor(max(lower * (1 + stride), last_goal * _FIRST_GOAL)) + 1)


def next_stride(stride: float, steps: int, last_steps: int) -> float:
    """From the steps that this goal took, and those of the one before."""
    growth = max(1.0, (steps + _SET_UP_STEPS) / (last_steps + _SET_UP_STEPS))
    change = math.log(GROWTH) / max(math.log(growth), math.log(GROWTH) / _MOST_CHANGE)
    return min(_LONGEST_STRIDE, max(_SHORTEST_STRIDE, stride * change))
