"""Build a dependency graph from the way that the data arise.

In a dependency graph, any two *sets* of vertices with no edge between them are independent. Data
cannot confirm that, and neither small correlations nor a Markov model's neighbours give it. One
construction does: make each variable a function of some independent sources, and join two
variables when they share a source. Every builder here does so, and applies the factor 2 between
the reach of one variable and the distance at which two are dependent.

Each returns a `networkx.Graph` with its vertices in the order of the input. They are labelled by
``labels`` if it is given, else by a mapping's keys or a pandas index, else by 0 to n − 1.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.scalars import is_number, non_negative, whole
from forest_complexity._data.weights import vertex_weights
from forest_complexity._io.read import as_labelled, to_networkx

from . import _input as given
from . import _pairs as pairs

if TYPE_CHECKING:
    import networkx as nx

__all__ = [
    "discs",
    "groups",
    "m_dependent",
    "moving_average",
    "regions",
    "shared_sources",
    "windows",
]


def shared_sources(sets: Any, *, labels: Any = None) -> "nx.Graph[Any]":
    """Join the variables whose sets of independent sources meet.

    Parameters
    ----------
    sets
        A sequence or mapping with a collection of hashable sources for each variable. Or a Boolean
        or sparse matrix of variables by sources.
    labels
        One for each variable.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.shared_sources({"a": {1, 2}, "b": {2, 3}, "c": {4}}).edges)
    [('a', 'b')]
    """
    labels, rows = given.labelled(sets, labels, "sets")
    return _build(labels, pairs.sharing(given.source_matrix(rows, labels)))


def m_dependent(n: int, m: int, *, labels: Any = None) -> "nx.Graph[Any]":
    """Join i and j of a sequence of n variables when they are at most m apart.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.m_dependent(4, 2).edges)
    [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)]
    """
    n = whole(n, "n")
    pairs.require_room(n, "vertices")
    return _build(given.checked_labels(labels, n), pairs.within(n, whole(m, "m")))


def windows(n: int, half_width: int, *, labels: Any = None) -> "nx.Graph[Any]":
    """Join i and j within 2·half_width: variable i reads the sources i ± half_width.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.windows(100, 1)[50])
    [48, 49, 51, 52]
    """
    return m_dependent(n, 2 * min(whole(half_width, "half_width"), whole(n, "n")), labels=labels)


def discs(points: Any, radius: Any, *, labels: Any = None) -> "nx.Graph[Any]":
    """Join the discs that meet or touch: with one radius, the points within 2·radius.

    Each variable reads what lies in its disc, and disjoint parts of space are independent, as in a
    Poisson process.

    Parameters
    ----------
    points
        The centres, in any dimension: rows of coordinates or shapely points, as a sequence, a
        mapping or a pandas or GeoPandas object. Every column of a plain table is a coordinate.
        Distance is Euclidean, so project longitude and latitude first.
    radius
        One number, or a sequence or mapping with one for each point.
    labels
        One for each point.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.discs({"a": (0, 0), "b": (2, 0), "c": (5, 0)}, 1).edges)
    [('a', 'b')]
    """
    if getattr(getattr(points, "crs", None), "is_geographic", False):
        raise InputError("points are in degrees, which are no distance; project them with to_crs")
    labels, rows = given.labelled(getattr(points, "geometry", points), labels, "points")
    centres = given.centres(rows, labels)
    if is_number(radius) or radius is None:
        radii = np.full(len(labels), non_negative(radius, "radius"))
    else:
        radii = vertex_weights(LabelledGraph.from_links(labels, [], []), radius, "radius")
    return _build(labels, pairs.meeting_discs(centres, radii.astype(np.float64)))


def regions(regions: Any, *, labels: Any = None) -> "nx.Graph[Any]":
    """Join the regions that meet or touch. Each variable reads its region, as for `discs`.

    Parameters
    ----------
    regions
        Boxes or shapely geometries, as a sequence, a mapping or a pandas or GeoPandas object. A
        box is its lower corner and then its upper one, in any dimension: (xmin, ymin, xmax, ymax).
    labels
        One for each region.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.regions([(0, 0, 2, 2), (1, 1, 3, 3), (5, 0, 6, 1)]).edges)
    [(0, 1)]
    """
    labels, rows = given.labelled(getattr(regions, "geometry", regions), labels, "regions")
    if given.are_geometries(rows):
        return _build(labels, pairs.meeting_geometries(given.geometries(rows, labels, "regions")))
    return _build(labels, pairs.meeting_boxes(*given.corners(rows, labels)))


def moving_average(graph: Any, radius: int) -> "nx.Graph[Any]":
    """Join the vertices within 2·radius steps: each variable reads the sources within radius.

    Parameters
    ----------
    graph
        Anything that `solve` takes, with an independent source on each vertex. Its labels and
        vertex attributes are kept.
    radius
        The number of steps that each variable reaches.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import dependency
    >>> list(dependency.moving_average(nx.path_graph("abcde"), 1)["a"])
    ['b', 'c']
    """
    steps, base = 2 * whole(radius, "radius"), as_labelled(graph)
    joined = pairs.collect(base.labels, pairs.reaching(base, steps))
    return to_networkx(LabelledGraph(base.labels, joined.tails, joined.heads, base.attributes))


def groups(ids: Any, *more_ids: Any, labels: Any = None) -> "nx.Graph[Any]":
    """Join the rows that share a value in any one of the columns, such as a user or an item.

    School 1 and teacher 1 are unrelated. Where two columns name things of one kind, such as the
    home team and the away team, give each row's pair to `shared_sources`.

    Parameters
    ----------
    ids, *more_ids
        Each is a column (a sequence, a mapping or a pandas Series) or a table of columns (a
        DataFrame or a 2-D array). Mappings and pandas objects are matched by label. A missing
        value is refused, as it may hide a shared group.
    labels
        One for each row. With these, all columns are matched by position.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.groups(["ann", "ann", "bo", "cy"], [1, 2, 2, 3]).edges)
    [(0, 1), (1, 2)]
    """
    labels, columns = given.group_columns([ids, *more_ids], labels)
    parts = [given.incidence(([x] for x in column), labels, "ids") for column in columns]
    return _build(labels, pairs.sharing(sparse.hstack(parts, format="csr")))


def _build(labels: given.Labels, find: pairs.Finder) -> "nx.Graph[Any]":
    return to_networkx(pairs.collect(labels, find))
