"""PACE and DIMACS: a line ``p KIND n m``, then one edge a line, with ``c`` before comments."""

from itertools import chain

from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Text

from .numbered import numbered_links

# By the tag of an edge's line: the format, and how many fields the line may have.
_DIALECTS = {
    "": ("pace", range(2, 3)),
    "e": ("dimacs-col", range(3, 5)),
    "a": ("dimacs-sp", range(3, 7)),
}


def read_dimacs(text: Text) -> LabelledGraph:
    # Lines that begin with n or v give a vertex's weight or place.
    rows = (row for row in text.rows("cC#%") if row[1][0] not in ("n", "v"))
    line, header = next(rows, (1, []))
    if len(header) not in (4, 5) or header[0].lower() != "p":
        raise text.error(line, "expected a header such as 'p tw VERTICES EDGES'")
    kind = header[1].lower()
    if kind in ("cnf", "wcnf", "hs", "htd"):
        raise text.error(line, f"'p {kind}' begins a formula or hypergraph, not a graph")
    # PACE's two-layer drawings count each side apart.
    sides = header[2:4] if kind == "ocr" and len(header) == 5 else header[2:3]
    n = text.vertex_count(line, str(sum(text.vertex_count(line, side) for side in sides)))
    m = text.edge_count(line, header[2 + len(sides)])
    tag = {"sp": "a", "edge": "e", "col": "e"}.get(kind, "")
    if first := next(rows, None):
        tag = first[1][0] if first[1][0] in _DIALECTS else ""
    format, widths = _DIALECTS[tag]
    links = numbered_links(text, chain([first] if first else [], rows), n, widths, tag)

    def merge(directed: bool) -> LabelledGraph:
        return LabelledGraph.from_links(
            range(1, n + 1), links[:, 0], links[:, 1], format=format, directed=directed
        )

    graph = merge(directed=tag == "a")
    if len(links) == m:
        return graph
    if tag and len(links) == 2 * m and not (both_ways := merge(directed=True)).one_way:
        return both_ways  # listed from both ends, counted once
    # Listed once, counted twice. If a pair comes twice, this is half of a file that lists both.
    if tag == "e" and 2 * len(links) == m and not graph.repeats:
        text.warn(line, f"the header's {m} edges are read as {len(links)}, each counted twice")
        return graph
    raise text.miscount(line, m, len(links), "edges")
