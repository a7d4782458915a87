"""The graph coloured by bag, beside its forest."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._engine.check import check
from .._errors import InputError
from .._input.read import as_labelled
from .._model.certificates import as_certificate, partition_of
from .._model.graph import LabelledGraph
from .._model.results import number_text
from .._model.weights import vertex_weights
from ._charts import pyplot
from ._layout import Colours, Hanging, Points, bag_colours, hang, places

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_AS_VECTORS = 3000  # more marks than this go into a PDF or SVG as a bitmap
_MOST_CORNERS = 200_000  # and so do more corners of polygons than this
_HAIRLINE = 1e-4  # a gap of this share of a map's width cannot be seen
_LARGEST_BAG = 30.0  # points across


def partition(
    graph: Any, result: Any = None, *, pos: Any = None, axes: "Sequence[Axes] | None" = None
) -> "tuple[Axes, Axes]":
    """Draw the graph coloured by bag, beside its forest. A bag's area shows its weight.

    Bags that are joined, or that touch on a map, differ in colour. Each tree hangs from its
    centroid. With more than 20 bags, a subtree shares a hue and its levels go from dark to light.

    Parameters
    ----------
    graph
        Anything that `solve` takes.
    result
        A `Result`, or a certificate as for `check`. It is checked. By default the graph is solved.
    pos
        An (x, y) or a shapely geometry for each vertex: as a mapping, a pandas or GeoPandas object
        indexed by vertex, an array in vertex order, the name of a vertex attribute, or a tuple of
        two such names. Polygons are filled, and other geometries are drawn at their centroids. By
        default it is the attribute ``pos``, or ``x`` and ``y``, or else a layout.
    axes
        Two axes to draw on.

    Examples
    --------
    >>> import forest_complexity as fc
    >>> left, right = fc.plot.partition(fc.instances.load("cycle:8"))
    >>> right.get_title()
    'forest: 4 bags, λ = 51'
    """
    plt = pyplot()
    labelled = as_labelled(graph)
    if not labelled.n:
        raise InputError("the graph has no vertex to draw")
    if axes is not None and np.shape(np.array(axes, object)) != (2,):
        raise InputError("axes must be two axes: one for the graph and one for the forest")
    points, polygons, aspect = places(labelled, pos)
    if result is None:
        from .._engine.solve import solve

        result = solve(labelled)
    certificate = as_certificate(getattr(result, "certificate", result))
    value = check(labelled, certificate)
    _, bags, nodes, edges = partition_of(certificate).aligned(labelled)
    weights = vertex_weights(labelled, certificate.weights).astype(np.float64)
    loads = np.bincount(bags, weights, len(nodes))
    diameters = np.maximum(np.sqrt(loads / (loads.max() or 1)), 0.05)
    hanging = hang(edges, np.bincount(bags, minlength=len(nodes)), diameters)
    touching = edges if polygons is None else np.vstack([edges, _touching_bags(polygons, bags)])
    colours = bag_colours(hanging, touching)
    if axes is None:
        axes = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")[1]
    left, right = axes
    if polygons is None:
        _draw_graph(left, labelled, points, bags, colours)
    else:
        _fill(left, polygons, colours[bags])
    left.set_aspect(aspect, adjustable="datalim")
    left.set_axis_off()
    _draw_forest(right, hanging, edges, diameters, loads, colours)
    vertices = _count(labelled.n, "vertex", "vertices")
    left.set_title(f"graph: {vertices}, {_count(labelled.m, 'edge', 'edges')}")
    right.set_title(f"forest: {_count(len(nodes), 'bag', 'bags')}, λ = {number_text(value)}")
    return left, right


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def _draw_graph(
    ax: "Axes", graph: LabelledGraph, points: Points, bags: NDArray[Any], colours: Colours
) -> None:
    tails, heads = points[graph.tails], points[graph.heads]
    diameter = _vertex_diameter(ax, points, np.abs(tails - heads))
    inside = bags[graph.tails] == bags[graph.heads]
    thin = diameter / 9 * min(1, np.sqrt(4 * graph.n / max(graph.m, 1)))
    _lines(ax, tails[~inside], heads[~inside], "0.75", 0.7 * thin)
    _lines(ax, tails[inside], heads[inside], colours[bags[graph.tails[inside]]], 2.2 * thin)
    _dots(ax, points, diameter, colours[bags])


def _vertex_diameter(ax: "Axes", points: Points, lengths: NDArray[np.float64]) -> float:
    """In points. Few vertices leave their edges in sight, and a crowd fills the plane."""
    width, height = _room(ax)
    spacing = min(width, height) / np.sqrt(len(points))
    if len(points) > 2000:
        return max(spacing, 0.5)
    diameter = min(0.62 * spacing, 13)
    span = max(np.ptp(points.real) / width, np.ptp(points.imag) / height)
    if len(lengths) and span:
        return float(np.clip(0.55 * np.median(lengths) / span, diameter / 3, diameter))
    return diameter


def _draw_forest(
    ax: "Axes",
    hanging: Hanging,
    edges: NDArray[Any],
    diameters: NDArray[np.float64],
    loads: NDArray[Any],
    colours: Colours,
) -> None:
    width, height = _room(ax)
    points = hanging.points
    wide, high = 1.06 * np.ptp(points.real) + 1, 1.06 * np.ptp(points.imag) + 1
    # Where they cannot all stand apart, bags overlap rather than vanish, on a tenth of the area.
    crowded = min(15, np.sqrt(0.1 * width * height / (diameters**2).sum()))
    scale = float(np.clip(min(width / wide, height / high), crowded, _LARGEST_BAG))
    _lines(ax, points[edges[:, 0]], points[edges[:, 1]], "0.7", 1.0 if len(points) < 100 else 0.4)
    _dots(ax, points, np.maximum(scale * diameters, 1.5), colours)
    if len(points) <= 40:
        for bag in zip(points, scale * diameters, loads, colours, strict=True):
            _write_weight(ax, *bag)
    x, y = ((axis.min() + axis.max()) / 2 for axis in (points.real, points.imag))
    ax.set(xlim=(x - wide / 2, x + wide / 2), ylim=(y - high / 2, y + high / 2))
    ax.set_axis_off()


def _write_weight(ax: "Axes", at: complex, diameter: float, load: float, colour: Colours) -> None:
    label = f"{load:.0f}" if 1000 <= load < 10**5 else f"{load:.3g}"
    size = min(9, 1.5 * diameter / (len(label) + 0.7))
    ink = "white" if colour @ [0.3, 0.59, 0.11] < 0.6 else "black"
    if size >= 5:
        ax.text(at.real, at.imag, label, ha="center", va="center_baseline", size=size, color=ink)


def _room(ax: "Axes") -> tuple[float, float]:
    """The width and height of the axes, in points."""
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def _lines(ax: "Axes", tails: Points, heads: Points, colours: Any, width: float) -> None:
    from matplotlib.collections import LineCollection

    ends = np.column_stack([tails, heads])
    segments: Any = np.stack([ends.real, ends.imag], axis=2)
    lines = LineCollection(segments, colors=colours, linewidths=width, zorder=1)
    lines.set_rasterized(len(ends) > _MOST_AS_VECTORS)
    ax.add_collection(lines)


def _dots(ax: "Axes", points: Points, diameters: Any, colours: Colours) -> None:
    many = len(points) > _MOST_AS_VECTORS
    ax.scatter(points.real, points.imag, diameters**2, colours, lw=0, zorder=2, rasterized=many)


def _touching_bags(polygons: Any, bags: NDArray[Any]) -> NDArray[Any]:
    """The pairs of bags that touch on the map. The graph need not join them."""
    import shapely

    width = np.ptp(shapely.total_bounds(polygons).reshape(2, 2), axis=0).max()
    near = shapely.STRtree(polygons).query(polygons, "dwithin", distance=_HAIRLINE * width)
    pairs = bags[near.T]
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def _fill(ax: "Axes", polygons: Any, colours: Colours) -> None:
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
    patches.set_rasterized(shapely.get_num_coordinates(polygons).sum() > _MOST_CORNERS)
    ax.add_collection(patches)
    ax.autoscale_view()
