"""A labelled graph with some of its vertices."""

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.graph import LabelledGraph


def induced(graph: LabelledGraph, kept: NDArray[np.intp]) -> LabelledGraph:
    """``kept`` is in ascending order. With all vertices kept, the answer is the graph itself."""
    if len(kept) == graph.n:
        return graph
    number = np.full(graph.n, -1, np.int32)
    number[kept] = np.arange(len(kept))
    tails, heads = number[graph.tails], number[graph.heads]
    both = (tails >= 0) & (heads >= 0)
    return LabelledGraph([graph.labels[v] for v in kept.tolist()], tails[both], heads[both])
