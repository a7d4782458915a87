"""A colour for each bag."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._forest_layout import Hanging
from ._graph_layout import adjacency

Colours = NDArray[np.float64]

_FEW = 20  # bags, which can each have a colour of their own
DISTINCT = 0.3  # the distance in RGB at which two colours are told apart at a glance


def bag_colours(hanging: Hanging, touching: NDArray[Any]) -> Colours:
    """``touching`` has a row for each pair of bags that must look different."""
    from matplotlib import colormaps

    colours = _by_place(hanging)
    spare = np.concatenate([colormaps[x](np.arange(20))[:, :3] for x in ("tab20", "tab20b")])
    links = adjacency(len(colours), *touching.T)
    alike = np.linalg.norm(colours[touching[:, 0]] - colours[touching[:, 1]], axis=1) < DISTINCT
    for bag in np.unique(touching[alike].max(axis=1)).tolist():
        near = colours[links.indices[links.indptr[bag] : links.indptr[bag + 1]]]
        if _distances(colours[[bag]], near)[0] < DISTINCT:
            room = _distances(spare, near)
            if len(colours) <= _FEW:
                room[_distances(spare, colours) == 0] = 0
            colours[bag] = spare[room.argmax()]
    return colours


def _distances(colours: Colours, others: Colours) -> Colours:
    """From each colour to the nearest of the others."""
    return np.asarray(np.linalg.norm(colours[:, None] - others, axis=2).min(axis=1))


def _by_place(hanging: Hanging) -> Colours:
    """Few bags get a colour each. Among many, a subtree shares a hue and its levels alternate."""
    from matplotlib import colormaps
    from matplotlib.colors import hsv_to_rgb

    _, depth, across = hanging
    if len(depth) <= _FEW:
        palette = colormaps["tab20"](np.r_[0:20:2, 1:20:2])[:, :3]
        return palette[np.lexsort((across, depth)).argsort()]
    hue = (0.55 + 0.9 * across + 0.3 * depth / max(depth.max(), 8)) % 1
    level = depth % 3
    saturation, brightness = np.array([(0.85, 0.58), (0.7, 0.88), (0.36, 0.97)])[level].T
    return hsv_to_rgb(np.column_stack([hue, saturation, brightness]))
