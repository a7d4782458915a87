"""What was understood of an input."""

import numpy as np

from forest_complexity._data.graph import LabelledGraph


def facts(graph: LabelledGraph) -> dict[str, str | int]:
    linked = np.zeros(graph.n, bool)
    linked[graph.tails] = linked[graph.heads] = True
    return {
        "format": graph.format,
        "vertices": graph.n,
        "edges": graph.m,
        "components": int(graph.components().max(initial=-1)) + 1,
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
