"""What was understood of an input."""

from typing import Any

import numpy as np

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph

_COLUMNS_LISTED = 12


def facts(graph: LabelledGraph) -> dict[str, Any]:
    """The keys of ``info --json``. Only a table of edges or neighbours has those of columns."""
    linked = np.zeros(graph.n, bool)
    linked[graph.tails] = linked[graph.heads] = True
    columns = {"used_columns": graph.used_columns, "ignored_columns": graph.ignored_columns}
    return {
        "format": graph.format,
        "vertices": graph.n,
        "edges": graph.m,
        "components": _components(graph),
        "islands": graph.n - int(np.count_nonzero(linked)),
        "loops": graph.loops,
        "repeats": graph.repeats,
        "one_way": graph.one_way,
        **(columns if graph.used_columns else {}),
    }


def describe(graph: LabelledGraph) -> str:
    """The facts in one line."""
    known = facts(graph)
    size = [
        _counted(graph.n, "vertex", "vertices"),
        _counted(graph.m, "edge"),
        _counted(known["components"], "component"),
        _counted(known["islands"], "island"),
    ]
    kinds = {"loop": graph.loops, "repeat": graph.repeats, "one-way link": graph.one_way}
    merged = [_counted(count, kind) for kind, count in kinds.items() if count]
    parts = [f"{graph.format}: {', '.join(size)}"]
    if merged:
        parts.append(f"merged {', '.join(merged)}")
    if graph.ignored_columns or any(isinstance(name, str) for name in graph.used_columns):
        parts.append(f"used columns {listed(graph.used_columns)}")
    if graph.ignored_columns:
        parts.append(f"ignored {listed(graph.ignored_columns)}")
    return "; ".join(parts)


def listed(columns: tuple[str | int, ...]) -> str:
    """Names in quotes, and positions bare."""
    more = len(columns) - _COLUMNS_LISTED
    shown = ", ".join(map(show, columns[:_COLUMNS_LISTED])) or "none"
    return f"{shown} and {more:,} more" if more > 0 else shown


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
