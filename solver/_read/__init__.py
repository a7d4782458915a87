"""From whatever the user has to a labelled graph."""

from typing import Any

import numpy as np

from .._errors import InputError, show
from .._graph import LabelledGraph


def as_labelled(graph: Any) -> LabelledGraph:
    import networkx as nx
    from scipy import sparse

    if isinstance(graph, LabelledGraph):
        return graph
    if isinstance(graph, nx.Graph):
        number = {label: i for i, label in enumerate(graph)}
        links = np.array([(number[u], number[v]) for u, v in graph.edges()]).reshape(-1, 2)
        return LabelledGraph.from_links(list(number), *links.T, attributes=graph.nodes)
    if sparse.issparse(graph) or isinstance(graph, np.ndarray):
        return LabelledGraph.from_links(range(graph.shape[0]), *graph.nonzero(), directed=True)
    raise InputError(f"cannot read {show(graph)} as a graph")
