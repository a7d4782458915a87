"""Build a dependency graph from the way that the data arise.

In a dependency graph, any two *sets* of vertices with no edge between them are independent. Data
cannot confirm that, and neither small correlations nor a Markov model's neighbours give it. One
construction does: make each variable a function of some independent sources, and join two
variables when they share a source. Every builder here does so, and applies the factor 2 between
the reach of one variable and the distance at which two are dependent.

Each returns a `networkx.Graph` with its vertices in the order of the input. They are labelled by
``labels`` if it is given, else by a mapping's keys or a pandas index without repeats, else by 0 to
n − 1. Data may be held in lists, mappings, arrays, tensors, or the columns and frames of pandas,
polars and Arrow.

With ``sources=True`` a builder returns a `Sources`, which keeps who reads what. It gives tighter
bounds, and builds its graph only when that is asked for.

Where dependence fades and never ends, `gaussian` and `autoregression` give a `GaussianField`,
and `influences` declares a Markov chain or a weakly dependent field.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from .._errors import InputError, show
from .._input.read import to_networkx
from .._model.door import whole
from .._model.graph import LabelledGraph
from .._model.matching import vertices_for
from . import _ids, _places
from . import _pairs as pairs
from ._fading import GaussianField, Influences, autoregression, gaussian, influences
from ._gate import as_declared as as_declared
from ._gate import naming_groups as naming_groups
from ._shapes import Shapes
from ._sources import Cuts as Cuts
from ._sources import Listing as Listing
from ._sources import Sources, model_of
from ._sources import fine_tiles as fine_tiles

if TYPE_CHECKING:
    import networkx as nx

# The names that are imported above as themselves are for the bounds, and are not public.
__all__ = [
    "GaussianField",
    "Influences",
    "Sources",
    "autoregression",
    "discs",
    "gaussian",
    "groups",
    "influences",
    "m_dependent",
    "moving_average",
    "regions",
    "shared_sources",
    "windows",
]


def shared_sources(sets: Any, *, labels: Any = None, sources: bool = False) -> Any:
    """Join the variables whose sets of independent sources meet.

    Parameters
    ----------
    sets
        A collection of hashable sources for each variable. Or a matrix of variables by sources,
        dense or sparse, in which a variable reads each source whose entry is not 0. A dense table
        of whole numbers that could as well name the sources is refused.
    labels
        One for each variable.
    sources
        Whether to return the `Sources`, and not its graph.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.shared_sources({"a": {1, 2}, "b": {2, 3}, "c": {4}}).edges)
    [('a', 'b')]
    """
    return _listed(*_ids.from_sets(sets, labels), sources)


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
    find = pairs.within(n, whole(m, "m"))
    return to_networkx(pairs.collect(vertices_for(n, "n", labels), find))


def windows(n: int, half_width: int, *, labels: Any = None, sources: bool = False) -> Any:
    """Join i and j within 2·half_width: variable i reads the sources i ± half_width.

    With ``sources=True`` it returns the `Sources`, and not its graph.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.windows(100, 1)[50])
    [48, 49, 51, 52]
    """
    reach = min(whole(half_width, "half_width"), n := whole(n, "n"))
    if not _wanted(sources):
        return m_dependent(n, 2 * reach, labels=labels)
    names, find = range(-reach, n + reach), pairs.window(n, 2 * reach + 1)
    read = Listing(names, pairs.reads(n, len(names), find))
    return model_of(vertices_for(n, "n", labels), read, partial(pairs.within, n, 2 * reach))


def discs(points: Any, radius: Any, *, labels: Any = None, sources: bool = False) -> Any:
    """Join the discs that meet or touch: with one radius, the points within 2·radius.

    Each variable reads what lies in its disc, and disjoint parts of space are independent, as in a
    Poisson process.

    Parameters
    ----------
    points
        The centres: rows of coordinates in any dimension, shapely points, or one column of dates
        or times. Every column of a plain table is a coordinate, and distance is Euclidean. Points
        with a CRS, as in GeoPandas, are joined by their distance on the ground.
    radius
        One for all points, or one for each. For times it is a span of time, such as a
        ``timedelta``. With a CRS it is in the CRS's unit, or in metres for longitude and latitude.
    labels
        One for each point.
    sources
        Whether to return the `Sources`, and not its graph.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.discs({"a": (0, 0), "b": (2, 0), "c": (5, 0)}, 1).edges)
    [('a', 'b')]
    """
    return _spatial(*_places.from_points(points, radius, labels), sources)


def regions(regions: Any, *, labels: Any = None, sources: bool = False) -> Any:
    """Join the regions that meet or touch. Each variable reads its region, as for `discs`.

    Parameters
    ----------
    regions
        Boxes or shapely geometries. A box is its lower corner and then its upper one, in any
        dimension: (xmin, ymin, xmax, ymax). An axis may hold times, as in (start, end). Invalid
        geometries are repaired, and those with a CRS also meet across the date line.
    labels
        One for each region.
    sources
        Whether to return the `Sources`, and not its graph.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.regions([(0, 0, 2, 2), (1, 1, 3, 3), (5, 0, 6, 1)]).edges)
    [(0, 1)]
    """
    return _spatial(*_places.from_regions(regions, labels), sources)


def moving_average(graph: Any, radius: int, *, sources: bool = False) -> Any:
    """Join the vertices within 2·radius steps: each variable reads the sources within radius.

    Parameters
    ----------
    graph
        Any graph that a bound takes, with an independent source on each vertex. Its labels and
        vertex attributes are kept.
    radius
        The number of steps that each variable reaches.
    sources
        Whether to return the `Sources`, and not its graph.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import dependency
    >>> list(dependency.moving_average(nx.path_graph("abcde"), 1)["a"])
    ['b', 'c']
    """
    radius, base = whole(radius, "radius"), as_declared(graph)
    finder = partial(pairs.reaching, base, 2 * radius)
    if _wanted(sources):
        read = Listing(base.labels, pairs.reads(base.n, base.n, pairs.reaching(base, radius)))
        return model_of(replace(base, tails=base.tails[:0], heads=base.heads[:0]), read, finder)
    return to_networkx(pairs.collect(base, finder()))


def groups(ids: Any, *more_ids: Any, labels: Any = None, sources: bool = False) -> Any:
    """Join the rows that share a value in any one of the columns, such as a user or an item.

    School 1 and teacher 1 are unrelated. Where two columns name things of one kind, such as the
    home team and the away team, or the two members of a pair from one sample, this model is false:
    give each row's pair to `shared_sources`.

    Parameters
    ----------
    ids, *more_ids
        Each is a column or a table of columns. Mappings and pandas objects are matched to each
        other by label, and all else by position. A missing value is refused, as it may hide a
        shared group. So is one id in two spellings, such as 7 and "7". A tuple is one id, as a
        survey's (stratum, unit) is.
    labels
        One for each row of ``ids``.
    sources
        Whether to return the `Sources`, and not its graph.

    Examples
    --------
    >>> from forest_complexity import dependency
    >>> list(dependency.groups(["ann", "ann", "bo", "cy"], [1, 2, 2, 3]).edges)
    [(0, 1), (1, 2)]
    """
    return _listed(*_ids.from_groups([ids, *more_ids], labels), sources)


def _wanted(sources: Any) -> bool:
    """``sources`` states a hypothesis, so a list that was meant as data must not pass for True."""
    if not isinstance(sources, bool | np.bool_):
        raise InputError(f"sources must be True or False, not {show(sources)}")
    return bool(sources)


def _listed(variables: LabelledGraph, names: Any, matrix: Any, sources: bool) -> Any:
    """From the Boolean matrix of variables by sources."""
    read = Listing(names, sparse.csr_array(matrix.T))
    model = model_of(variables, read, partial(pairs.sharing, matrix))
    return model if _wanted(sources) else model.graph


def _spatial(variables: LabelledGraph, shapes: Shapes, sources: bool) -> Any:
    model = model_of(variables, shapes, shapes.finder)
    return model if _wanted(sources) else model.graph
