"""A networkx graph as the component that a method sees."""

import networkx as nx
import numpy as np

from forest_complexity._kernels.arrays import from_edges
from forest_complexity._runtime.component import Component


def component_of(graph, weights=None):
    ends = np.array(list(nx.convert_node_labels_to_integers(graph).edges), np.int32)
    weights = np.array([1] * len(graph) if weights is None else weights, float)
    return Component(from_edges(ends[:, 0], ends[:, 1], weights))
