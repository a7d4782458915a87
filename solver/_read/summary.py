"""What was understood of an input."""

import numpy as np

from .._graph import LabelledGraph


def facts(graph: LabelledGraph) -> dict[str, str | int]:
    linked = np.zeros(graph.n, bool)
    linked[graph.tails] = linked[graph.heads] = True
    return {
        "format": graph.format,
        "vertices": graph.n,
        "edges": graph.m,
        "components": _components(graph),
        "islands": graph.n - int(np.count_nonzero(linked)),
        "loops": graph.loops,
        "repeats": graph.repeats,
        "one_way": graph.one_way,
    }


def describe(graph: LabelledGraph) -> str:
    """The facts in one line."""
    known = facts(graph)
    size = [
        _counted(graph.n, "vertex", "vertices"),
        _counted(graph.m, "edge"),
        _counted(int(known["components"]), "component"),
        _counted(int(known["islands"]), "island"),
    ]
    kinds = {"loop": graph.loops, "repeat": graph.repeats, "one-way link": graph.one_way}
    merged = [_counted(count, kind) for kind, count in kinds.items() if count]
    return f"{graph.format}: {', '.join(size)}" + (f"; merged {', '.join(merged)}" * bool(merged))


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _components(graph: LabelledGraph) -> int:
    """Hook each vertex to its lowest neighbour and contract, until no edge is left.

    Importing SciPy for this would take longer than reading a million edges. Two rounds merge
    every vertex that has an edge with another, so there are O(log n) of them.
    """
    count, n, low, high = graph.n, graph.n, graph.tails, graph.heads
    while len(low):
        vertices = np.arange(n, dtype=np.int32)
        root = vertices.copy()
        np.minimum.at(root, high, low)
        while not np.array_equal(above := root.take(root), root):
            root = above
        rank = np.cumsum(root == vertices, dtype=np.int32)
        count -= n - int(rank[-1])
        n, root = int(rank[-1]), rank.take(root) - 1
        tails, heads = root.take(low), root.take(high)
        apart = np.flatnonzero(tails != heads)
        tails, heads = tails.take(apart), heads.take(apart)
        low, high = np.minimum(tails, heads), np.maximum(tails, heads)
    return count
