"""The formats that number their vertices from 1: PACE, DIMACS, METIS, Matrix Market and Pajek.

PACE and DIMACS have a line ``p KIND n m``, and then one edge a line, as Matrix Market has after its
size. METIS has a line ``n m [fmt [ncon]]``, and then the neighbours of vertex i on the i-th line.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._errors import InputError, show
from ..._model.graph import LabelledGraph
from ..cells import is_binary, is_edge
from ..numerals import whole_columns
from ..text import Row, Text, is_whole, split

# By the tag of an edge's line: the format, and how many fields the line may have.
_DIALECTS = {
    "": ("pace", range(2, 3)),
    "e": ("dimacs-col", range(3, 5)),
    "a": ("dimacs-sp", range(3, 7)),
}


def numbered_links(
    text: Text, rows: Iterator[Row], n: int, widths: range, tag: str = ""
) -> NDArray[np.int64]:
    """The links in ``rows``, counted from 0. A line has one of the ``widths``, with its tag."""
    first = next(rows, None)
    if first is None:
        return np.empty((0, 2), np.int64)
    skip, width = len(tag), len(first[1])
    if width in widths:
        plain = whole_columns(text.data, text.offset(first[0]), width, (skip, skip + 1), tag=tag)
        if plain is not None and plain.min() >= 1 and plain.max() <= n:
            plain -= 1
            return plain
    ends = array("q")
    for line, fields in chain([first], rows):
        if len(fields) not in widths or (tag and fields[0] != tag):
            form = " ".join([*tag, "u", "v", *["value"] * (widths[0] - skip - 2)])
            raise text.error(line, f"expected an edge '{form}', not {show(' '.join(fields))}")
        ends.extend((text.vertex(line, fields[skip], n), text.vertex(line, fields[skip + 1], n)))
    return np.asarray(ends, np.int64).reshape(-1, 2)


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


def read_metis(text: Text) -> LabelledGraph:
    rows = _metis_rows(text)
    header_line, header = next((row for row in rows if row[1]), (1, []))
    skip, step = _metis_layout(text, header_line, header)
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


def adds_up_as_metis(text: Text, both_ways: bool = False) -> bool:
    """Whether n lines follow the header, with each of m edges at one end or at both.

    ``both_ways`` asks that each vertex is named as often as it has neighbours.
    """
    rows = (fields for _, fields in _metis_rows(text))
    header = next(filter(None, rows), [])
    try:
        skip, step = _metis_layout(text, 1, header)
        n, m = text.vertex_count(1, header[0]), text.edge_count(1, header[1])
    except InputError:
        return False
    degrees: Counter[str] = Counter()
    named: Counter[str] = Counter()
    for vertex, fields in enumerate(islice(rows, n), 1):
        if (len(fields) - skip) % step:
            return False
        degrees[str(vertex)] = len(fields[skip::step])
        named.update(fields[skip::step])
    if any(rows) or not named.keys() <= degrees.keys():
        return False
    if named == degrees and named.total() == 2 * m:
        return True
    return not both_ways and len(degrees) == n and m <= named.total() <= 2 * m


def _metis_rows(text: Text) -> Iterator[Row]:
    """Blank lines too, which are islands."""
    return ((k, split(line)) for k, line in text.lines() if not re.match(r"\s*[%#]", line))


def _metis_layout(text: Text, line: int, header: list[str]) -> tuple[int, int]:
    """How many numbers come before a vertex's neighbours, and how many each neighbour takes."""
    flags = header[2] if len(header) > 2 else "0"
    if not (2 <= len(header) <= 4 and re.fullmatch("[01]{1,3}", flags)):
        found = show(" ".join(header))
        raise text.error(line, f"expected a METIS header 'n m [fmt [ncon]]', not {found}")
    size, vertex_weights, edge_weights = map(int, flags.zfill(3))
    if len(header) == 4 and vertex_weights:
        vertex_weights = text.whole(line, header[3], "the number of vertex weights") or 1
    return size + vertex_weights, 1 + edge_weights


def read_market(text: Text) -> LabelledGraph:
    """Every coordinate that is listed is an edge, whatever its value."""
    try:
        return _read_market(text)
    except InputError:
        _refuse_commented_size(text)
        raise


def _refuse_commented_size(text: Text) -> None:
    """Some collections put a % before the size, and then the first entry takes its place."""
    for line, fields in text.rows():
        if not fields[0].startswith("%"):
            return
        size = " ".join(fields).lstrip("% ").split()
        if len(size) == 3 and all(map(is_whole, size)):
            rows = [fields for _, fields in text.rows("%")]
            if int(size[2]) == len(rows) or (rows and len(rows[0]) == 2):
                cause = f"the size line {show(' '.join(size))} is commented out; remove its %"
                raise text.error(line, cause) from None


def _read_market(text: Text) -> LabelledGraph:
    banner = " ".join(next(text.rows())[1]).lower().split()
    if not banner[:1] or not banner[0].endswith("%matrixmarket"):
        raise text.error(1, "expected a banner such as '%%MatrixMarket matrix coordinate'")
    rows = text.rows("%")
    line, size = next(rows, (text.last_line(), []))
    dense = "array" in banner
    if len(size) != (2 if dense else 3):
        raise text.error(line, f"expected the size of the matrix, not {show(' '.join(size))}")
    n, columns = (text.vertex_count(line, word) for word in size[:2])
    if n != columns:
        raise text.error(line, f"an adjacency matrix must be square, not {n}×{columns}")
    general = not {"symmetric", "skew-symmetric", "hermitian"} & set(banner)
    if dense:
        links = _array_links(text, line, rows, n, None if general else "skew-symmetric" in banner)
    else:
        m = text.edge_count(line, size[2])
        width = 2 if "pattern" in banner else 4 if "complex" in banner else 3
        links = numbered_links(text, rows, n, range(width, max(width, 3) + 1))
        if len(links) != m:
            raise text.miscount(line, m, len(links), "entries")
    graph = LabelledGraph.from_links(
        range(1, n + 1), links[:, 0], links[:, 1], format="mtx", directed=general
    )
    return replace(graph, guessed="matrix") if _has_weights(text, line, dense) else graph


def _has_weights(text: Text, size_line: int, dense: bool) -> bool:
    """Whether some entry is neither 0 nor 1."""
    place = b"" if dense else rb"\S++[ \t]++\S++[ \t]++"
    unusual = re.compile(rb"\n[ \t]*+(?!%)" + place + rb"(?!1\n)(.+)")
    entries = unusual.finditer(text.data, text.offset(size_line))
    return not all(is_binary(word.decode()) for found in entries for word in found[1].split())


def _array_links(
    text: Text, size_line: int, rows: Iterator[Row], n: int, skew: bool | None
) -> NDArray[np.int64]:
    """Column by column: all of it if ``skew`` is None, or else its part in the lower triangle."""
    values = [max(is_edge(text, line, word) for word in fields) for line, fields in rows]
    promised = n * n if skew is None else n * (n + 1) // 2 - n * skew
    if len(values) != promised:
        raise text.miscount(size_line, promised, len(values), "entries")
    places = np.indices((n, n)).reshape(2, -1) if skew is None else np.triu_indices(n, int(skew))
    return np.transpose(places)[np.array(values, bool)]


# Pajek: ``*Vertices``, then any number of sections of arcs, edges, lists or matrices.

_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
# Project files carry these beside the network, each followed by a *Vertices section of its own.
_EXTRAS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


class _Section(NamedTuple):
    line: int
    kind: str
    arguments: list[str]
    rows: list[Row]


def read_pajek(text: Text) -> LabelledGraph:
    vertices, *sections = _network(text)
    n = text.vertex_count(vertices.line, "".join(vertices.arguments[:1]))
    names = _names(text, vertices.rows, n)
    if not sections and 0 < len(vertices.rows) < n:
        raise text.miscount(text.last_line(), n, len(vertices.rows), "vertices")
    directed = any(section.rows and not section.kind.startswith("*edges") for section in sections)
    links: list[tuple[int, int]] = []
    for section in sections:
        if section.kind == "*matrix":
            links += _matrix_links(text, section, n, "".join(vertices.arguments[1:2]))
            continue
        listed = list(_listed_links(text, section, n))
        links += listed
        if directed and section.kind.startswith("*edges"):  # so that they do not count as one-way
            links += [(head, tail) for tail, head in listed if head != tail]
    named = len(set(names.values()) - {""}) == n
    labels = [names[vertex] for vertex in range(n)] if named else range(1, n + 1)
    tails, heads = np.array(links, np.int64).reshape(-1, 2).T
    return LabelledGraph.from_links(labels, tails, heads, format="pajek", directed=directed)


def _network(text: Text) -> list[_Section]:
    """The section of vertices, and then those of links."""
    network: list[_Section] = []
    extra = False
    for section in _sections(text):
        if section.kind in _LINKS and network:
            network.append(section)
        elif section.kind == "*vertices" and not extra:
            if network:
                raise text.error(
                    section.line, "the file holds 2 graphs or more; give one at a time"
                )
            network.append(section)
        elif section.rows and section.kind not in (*_EXTRAS, "*vertices"):
            raise text.error(section.line, f"a section {show(section.kind)} cannot stand here")
        extra = section.kind in _EXTRAS
    if not network:
        raise text.error(None, "the Pajek file has no *Vertices line")
    return network


def _sections(text: Text) -> list[_Section]:
    sections: list[_Section] = []
    for line, fields in text.rows("%#"):
        if fields[0].startswith("*"):
            sections.append(_Section(line, fields[0].lower().partition(":")[0], fields[1:], []))
        elif sections:
            sections[-1].rows.append((line, fields))
        else:
            raise text.error(line, f"expected *Vertices, not {show(' '.join(fields))}")
    if sections and any(kind[:-1].startswith(sections[-1].kind) for kind in ("*arcs", "*edges")):
        raise text.error(sections[-1].line, "the file is cut short")
    return sections


def _names(text: Text, rows: list[Row], n: int) -> dict[int, str]:
    names: dict[int, str] = {}
    for line, fields in rows:
        vertex = text.vertex(line, fields[0], n)
        if vertex in names:
            raise text.error(line, f"vertex {vertex + 1} is listed twice; is *Edges missing?")
        names[vertex] = "".join(fields[1:2])
    return names


def _listed_links(text: Text, section: _Section, n: int) -> Iterator[tuple[int, int]]:
    is_list = section.kind.endswith("list")
    for line, fields in section.rows:
        if len(fields) < 2 and not is_list:
            raise text.error(line, "an edge needs two vertices")
        ends = [word.removeprefix("-") for word in fields] if is_list else fields[:2]
        tail, *heads = (text.vertex(line, word, n) for word in ends)
        yield from ((tail, head) for head in heads)


def _matrix_links(text: Text, section: _Section, n: int, first_mode: str) -> list[tuple[int, int]]:
    """With two modes, the rows are the first and the columns the second."""
    offset = text.vertex(section.line, first_mode, n + 1, base=0) if first_mode else 0
    height, width = offset or n, n - offset
    values = [is_edge(text, line, word) for line, fields in section.rows for word in fields]
    if len(values) != height * width:
        raise text.miscount(section.line, height * width, len(values), "matrix entries")
    return [(place // width, offset + place % width) for place, x in enumerate(values) if x]
