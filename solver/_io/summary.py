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
        "components": int(graph.components().max(initial=-1)) + 1,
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
