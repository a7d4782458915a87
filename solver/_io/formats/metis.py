"""METIS: a line ``n m [fmt [ncon]]``, then the neighbours of vertex i on the i-th line."""

import re
from array import array

import numpy as np

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Text, split


def read_metis(text: Text) -> LabelledGraph:
    rows = ((k, split(line)) for k, line in text.lines() if not re.match(r"\s*[%#]", line))
    header_line, header = next((row for row in rows if row[1]), (1, []))
    skip, step = _layout(text, header_line, header)
    n, m = text.vertex_count(header_line, header[0]), text.edge_count(header_line, header[1])
    degrees: list[int] = []
    heads = array("q")
    for line, fields in rows:
        if len(degrees) == n:
            if fields:
                raise text.error(line, f"the header promises {n} vertices, but more follow")
            continue
        if len(fields) < skip or (len(fields) - skip) % step:
            raise text.error(line, "a weight that the header's format field promises is missing")
        heads.extend([text.vertex(line, word, n) for word in fields[skip::step]])
        degrees.append((len(fields) - skip) // step)
    tails = np.repeat(np.arange(len(degrees)), np.array(degrees, np.int64))
    graph = LabelledGraph.from_links(range(1, n + 1), tails, heads, format="metis", directed=True)
    whole = len(heads) in (2 * m, 2 * m - graph.loops) and not graph.one_way
    # Editors drop blank lines at the end. If no edge is missing, those were islands.
    if len(degrees) < n and (skip or not whole):
        raise text.miscount(text.last_line(), n, len(degrees), "vertices")
    if not whole and graph.m != m:
        raise text.miscount(header_line, m, graph.m, "edges")
    return graph


def _layout(text: Text, line: int, header: list[str]) -> tuple[int, int]:
    """How many numbers come before a vertex's neighbours, and how many each neighbour takes."""
    flags = header[2] if len(header) > 2 else "0"
    if not (2 <= len(header) <= 4 and re.fullmatch("[01]{1,3}", flags)):
        found = show(" ".join(header))
        raise text.error(line, f"expected a METIS header 'n m [fmt [ncon]]', not {found}")
    size, vertex_weights, edge_weights = map(int, flags.zfill(3))
    if len(header) == 4 and vertex_weights:
        vertex_weights = text.whole(line, header[3], "the number of vertex weights") or 1
    return size + vertex_weights, 1 + edge_weights
