"""Pajek: ``*Vertices``, then any number of sections of arcs, edges, lists or matrices."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._errors import show
from ..._model.graph import LabelledGraph
from ..cells import is_edge
from ..text import Row, Text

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
