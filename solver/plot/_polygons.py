"""Maps: which polygons touch, and filling them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._colours import Colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HAIRLINE = 1e-4  # a gap of this share of the map's width cannot be seen
_MOST_AS_VECTORS = 200_000  # more corners than this go into a PDF or SVG as a bitmap


def touching_bags(polygons: Any, bags: NDArray[Any]) -> NDArray[Any]:
    """The pairs of bags that touch on the map. The graph need not join them."""
    import shapely

    width = np.ptp(shapely.total_bounds(polygons).reshape(2, 2), axis=0).max()
    near = shapely.STRtree(polygons).query(polygons, "dwithin", distance=_HAIRLINE * width)
    pairs = bags[near.T]
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def fill(ax: "Axes", polygons: Any, colours: Colours) -> None:
    import shapely
    from matplotlib.collections import PathCollection
    from matplotlib.path import Path

    # In normal form a hole runs against its shell, which is how matplotlib knows to leave it open.
    paths = [
        Path.make_compound_path(
            *(
                Path(shapely.get_coordinates(ring), closed=True)
                for ring in shapely.get_rings(shapely.get_parts(polygon))
            )
        )
        for polygon in shapely.normalize(polygons)
    ]
    border = min(0.6, 6 / np.sqrt(len(paths)))
    patches = PathCollection(paths, facecolors=colours, edgecolors="white", linewidths=border)
    patches.set_rasterized(shapely.get_num_coordinates(polygons).sum() > _MOST_AS_VECTORS)
    ax.add_collection(patches)
    ax.autoscale_view()
