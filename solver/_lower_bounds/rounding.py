"""Keeping a lower bound true on its way into a float."""

import math


def rounded_down(number: int) -> float:
    nearest = float(number)
    return nearest if nearest <= number else math.nextafter(nearest, 0)
