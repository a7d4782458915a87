"""The two calls to METIS. Neither can be interrupted, so callers keep its graphs small."""

import threading
from typing import Any

import numpy as np

from .arrays import Graph, Ints

_LOCK = threading.Lock()  # its random numbers are global


def _call(name: str, graph: Graph, options: dict[str, int], **arguments: Any) -> Ints:
    import pymetis

    arrays = pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64))
    with _LOCK:
        result = getattr(pymetis, name)(
            adjacency=arrays, options=pymetis.Options(**options), **arguments
        )
    return np.asarray(result[1], np.int32)


def dissection_ranks(graph: Graph, seed: int, imbalance: int) -> Ints:
    """Each vertex's place in a nested dissection order, where separators come after their sides."""
    return _call("nested_dissection", graph, {"seed": seed, "ufactor": imbalance})


def parts(graph: Graph, count: int, seed: int) -> Ints:
    """Each vertex's part, of so many parts of about one size with few edges between them."""
    if count == 1:
        return np.zeros(graph.n, np.int32)
    return _call("part_graph", graph, {"seed": seed, "ufactor": 50}, nparts=count, recursive=True)
