"""The parts of space that variables read: discs, boxes or shapely geometries.

Every test here may say that two things meet when they do not, and never the reverse.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _pairs as pairs
from ._pairs import ROUNDING, Floats

Which = NDArray[np.integer]


class Shapes(Protocol):
    """One closed shape for each variable. Row i of `lower` and `upper` is a box round shape i."""

    lower: Floats
    upper: Floats

    def finder(self) -> pairs.Finder:
        """Finds the pairs of shapes that meet."""

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        """Whether each of these shapes meets its own closed box, given that its frame does."""


class Discs:
    def __init__(self, centres: Floats, radii: Floats) -> None:
        self._centres, self._radii = centres.copy(), radii.copy()
        # The error of a norm grows with the dimension.
        margin = ROUNDING * (centres.shape[1] * radii + np.abs(centres).max(axis=1, initial=0))
        self._reach = radii + margin
        self.lower = centres - self._reach[:, None]
        self.upper = centres + self._reach[:, None]

    def finder(self) -> pairs.Finder:
        return pairs.meeting_discs(self._centres, self._radii)

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        centres = self._centres[which]
        gap = centres - np.clip(centres, lower, upper)
        return np.hypot.reduce(gap, axis=1, initial=0.0) <= self._reach[which]


class Boxes:
    def __init__(self, lower: Floats, upper: Floats) -> None:
        self._corners = lower.copy(), upper.copy()
        margin = ROUNDING * np.maximum(np.abs(lower), np.abs(upper))
        self.lower, self.upper = lower - margin, upper + margin

    def finder(self) -> pairs.Finder:
        return pairs.meeting_boxes(*self._corners)

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        return np.ones(len(which), bool)


class Geometries:
    """As in shapely, heights are ignored. Shapes that meet in space also meet in the plane."""

    def __init__(self, shapes: Any) -> None:
        import shapely

        self._shapes = shapes
        self.lower, self.upper = np.hsplit(shapely.bounds(shapes), 2)

    def finder(self) -> pairs.Finder:
        return pairs.meeting_geometries(self._shapes)

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        import shapely

        # A shape inside its box meets it. A flat box is no valid polygon, so it is taken to meet.
        inside = ((lower <= self.lower[which]) & (self.upper[which] <= upper)).all(axis=1)
        met = np.asarray(inside | (lower >= upper).any(axis=1))
        boxes = shapely.box(*lower[~met].T, *upper[~met].T)
        met[~met] = shapely.intersects(boxes, self._shapes[which[~met]])
        return met
