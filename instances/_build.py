"""From a name to its graph."""

import hashlib
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.graph import LabelledGraph

from ._families import FAMILIES, SHIPPED
from ._names import Name
from ._random import Ints, Random
from ._regular import Links

# Keeps a shuffle apart from the random choices of the graph that has the same seed.
_SHUFFLES = 0x5851F42D4C957F2D


class _Positions(Mapping[Hashable, Mapping[str, Any]]):
    """The ``pos`` attribute of each vertex, made when it is asked for."""

    def __init__(self, points: NDArray[np.float64]) -> None:
        self._points = points

    def __getitem__(self, vertex: Any) -> Mapping[str, Any]:
        if vertex not in range(len(self)):
            raise KeyError(vertex)
        return {"pos": tuple(self._points[vertex].tolist())}

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self._points)


def build(name: Name) -> LabelledGraph:
    labels, (tails, heads, points) = _shipped(name) if name.family in SHIPPED else _generated(name)
    if name.shuffle is not None:
        number = renumbering(name, len(labels))
        labels, tails, heads = range(len(labels)), number[tails], number[heads]
        points = None if points is None else points[np.argsort(number)]
    # Links that a generator repeats are no news to the user, so they are not counted.
    merged = LabelledGraph.from_links(labels, tails, heads)
    positions = None if points is None else _Positions(points)
    return LabelledGraph(labels, merged.tails, merged.heads, positions, "instance")


def renumbering(name: Name, n: int) -> Ints:
    """The number that each vertex of the unshuffled instance has in this one."""
    return np.arange(n) if name.shuffle is None else Random(name.shuffle ^ _SHUFFLES).permutation(n)


def fingerprint(graph: LabelledGraph) -> str:
    """16 digits of the SHA-256 of n and the sorted edges, as little-endian 32-bit integers."""
    numbers = np.append(graph.n, np.column_stack([graph.tails, graph.heads]))
    return hashlib.sha256(numbers.astype("<i4").tobytes()).hexdigest()[:16]


def as_pace(name: Name) -> str:
    """The instance in the PACE format, which numbers the vertices from 1."""
    graph, step = build(name), 100_000
    ends = np.column_stack([graph.tails, graph.heads]) + 1
    blocks = (ends[first : first + step] for first in range(0, graph.m, step))
    edges = ("%d %d\n" * len(block) % tuple(block.ravel().tolist()) for block in blocks)
    return "".join([f"c {name}\np tw {graph.n} {graph.m}\n", *edges])


def _generated(name: Name) -> tuple[Any, Links]:
    family = FAMILIES[name.family]
    random = [Random(name.seed)] if family.seeded else []
    return range(family.measure(*name.sizes)[0]), family.generate(*name.sizes, *random)


def _shipped(name: Name) -> tuple[Any, Links]:
    import networkx as nx

    graph = getattr(nx, SHIPPED[name.family].function)()
    labels = sorted(graph)  # the order in which networkx adds them is no promise
    number = {label: i for i, label in enumerate(labels)}
    tails, heads = np.array([(number[u], number[v]) for u, v in graph.edges]).T
    return labels, Links(tails, heads)
