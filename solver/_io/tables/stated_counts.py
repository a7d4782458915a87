"""The sizes that some edge lists state: in the comments of SNAP and KONECT, or on a first line."""

import re

from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns import advice
from forest_complexity._io.text.lines import Text, is_whole
from forest_complexity._io.text.names import with_islands
from forest_complexity._io.text.sheet import Sheet

from .layout import Layout

_TOP = 2**14
_SNAP = re.compile(rb"(?m)^# *Nodes: *(\d{1,30}),?\s+Edges: *(\d{1,30})")
_KONECT = re.compile(rb"% *(?:a?sym|bip) .*\n(%) *(\d{1,30}) (\d{1,30}) (\d{1,30})")


def is_konect(text: Text) -> bool:
    """In KONECT's files the ends come first, and then a weight and a time."""
    return bool(re.match(rb"% *(a?sym|bip)\s", text.data))


def states_edges(text: Text) -> bool:
    """Whether the comments at the top are those of an edge list."""
    comments = re.match(rb"(\s*+[#%].*+)*+", text.data[:_TOP])
    said = comments and re.search(rb"(?i)edge.?list|list of edges", comments[0])
    if comments and b"matrix" in comments[0].lower():
        return False
    return bool(said or is_konect(text) or _SNAP.search(text.data, 0, _TOP))


def is_two_mode(text: Text) -> bool:
    """KONECT numbers the two sides of a bipartite graph apart, each from 1."""
    return bool(re.match(rb"% *bip\s", text.data))


def with_stated_counts(graph: LabelledGraph, text: Text) -> LabelledGraph:
    """Refuse a list that is shorter than it says, and add the islands that it counts."""
    if match := _SNAP.search(text.data, 0, _TOP):
        n, m = match[1], match[2]
    elif match := _KONECT.match(text.data, 0, _TOP):
        m, n = match[2], b"%d" % (int(match[3]) + int(match[4]) * is_two_mode(text))
    elif graph.n:
        return graph
    else:
        raise text.error(None, "the file is empty but for comments or a header")
    line = text.data.count(b"\n", 0, match.start(1)) + 1
    promised, found = text.edge_count(line, m.decode()), _links(graph)
    if found < promised:
        raise text.miscount(line, promised, found, "edges")
    return with_islands(graph, text.vertex_count(line, n.decode()), text, line)


def refuse_count_line(graph: LabelledGraph, sheet: Sheet, layout: Layout) -> None:
    """A first line ``n m`` would add a false edge and lose the islands."""
    line, cells = next(row for row in sheet.head if row[0] >= layout.start)
    if len(cells) != 2 or not all(map(is_whole, cells)) or int(cells[1]) != _links(graph) - 1:
        return
    n, m = map(int, cells)
    # In a short list, an edge has those two numbers by chance.
    if (m > 12 or m > n + 1) and all(
        is_whole(x) and int(x) <= n for x in map(str, graph.labels[2:])
    ):
        raise sheet.text.error(
            line,
            f"is '{n} {m}' the numbers of vertices and edges? Then write 'p tw {n} {m}', for "
            f"vertices 1 to n. If it is an edge, pass {advice.flags(header=False)}",
        )


def _links(graph: LabelledGraph) -> int:
    return graph.m + graph.loops + graph.repeats
