"""The neighbour files of spatial statistics: GAL, GWT and R-INLA."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..._errors import show
from ..._model.graph import LabelledGraph
from ..names import from_names, with_islands
from ..text import EDGES, Row, Text, is_number, is_whole, split


def read_gal(text: Text) -> LabelledGraph:
    """A vertex's *record* is a line with its id and a count, and then that many neighbours."""
    rows = text.rows()
    _, n = _header(text, rows)
    number: dict[str, int] = {}
    listed: list[tuple[int, Row]] = []  # a vertex, and a line of its neighbours
    for line, fields in rows:
        if len(fields) != 2:
            raise text.error(line, f"expected one id and one count, not {show(' '.join(fields))}")
        name, count = fields[0], text.whole(line, fields[1], "the number of neighbours")
        if name in number:
            raise text.error(line, f"vertex {show(name)} has a second record")
        if len(number) == n:
            raise text.error(line, f"the header promises {n} vertices, but more follow")
        number[name], found, last = len(number), 0, line
        while found < count and (row := next(rows, None)):
            listed.append((number[name], row))
            found, last = found + len(row[1]), row[0]
        if found != count:
            cause = f"vertex {show(name)} promises {count} neighbours on line {line}"
            raise text.error(last, f"{cause}, but {found} follow")
    if len(number) < n:
        raise text.miscount(text.last_line(), n, len(number), "vertices")
    tails, heads = [], []
    for vertex, (line, names) in listed:
        try:
            heads += [number[name] for name in names]
        except KeyError as error:
            raise text.error(line, f"neighbour {show(error.args[0])} has no record") from None
        tails += [vertex] * len(names)
    return LabelledGraph.from_links(list(number), tails, heads, format="gal", directed=True)


def read_inla(text: Text) -> LabelledGraph:
    """A stream of numbers, however it is cut into lines: n, and then id, count and neighbours."""
    stream = _inla_words(text)
    n = text.vertex_count(*next(stream, (1, "")))
    records: dict[int, tuple[int, list[tuple[int, str]]]] = {}
    for line, name in stream:
        if len(records) == n:
            raise text.error(line, f"the header promises {n} vertices, but more follow")
        if (number := text.whole(line, name, "a vertex")) in records:
            raise text.error(line, f"vertex {number} has a second record")
        count = text.edge_count(*next(stream, (line, "")))
        neighbours = list(islice(stream, count))
        if len(neighbours) < count:
            cause = f"vertex {show(name)} promises {count} neighbours on line {line}"
            raise text.error(text.last_line(), f"{cause}, but {len(neighbours)} follow")
        records[number] = line, neighbours
    if len(records) != n:
        raise text.miscount(text.last_line(), n, len(records), "vertices")
    base = 0 if 0 in records else 1
    tails, heads = [], []
    for number, (line, neighbours) in records.items():
        tails += [text.vertex(line, str(number), n, base)] * len(neighbours)
        heads += [text.vertex(*neighbour, n, base) for neighbour in neighbours]
    labels = range(base, base + n)
    return LabelledGraph.from_links(labels, tails, heads, format="inla", directed=True)


def adds_up_as_inla(text: Text) -> bool:
    """Whether skipping each count of neighbours leads through the vertices and ends the file."""
    words = (word for _, word in _inla_words(text))
    n, vertices = next(words, ""), set()
    for vertex in words:
        count = next(words, "")
        if vertex in vertices or not all(map(is_whole, (n, vertex, count))):
            return False
        named = [vertex, *islice(words, min(int(count), EDGES))]
        if len(named) <= int(count) or not all(is_whole(x) and int(x) <= int(n) for x in named):
            return False
        vertices.add(vertex)
    return n == str(len(vertices))


def _inla_words(text: Text) -> Iterator[tuple[int, str]]:
    return ((line, word) for line, x in text.lines() for word in split(x.partition("#")[0]))


def read_gwt(text: Text) -> LabelledGraph:
    """Every line is a link, at distance 0 too."""
    rows = text.rows()
    header_line, n = _header(text, rows)
    ends: list[str] = []
    for line, fields in rows:
        if len(fields) != 3 or not (is_number(fields[2]) or fields[2].lower() in ("inf", "nan")):
            raise text.error(line, f"expected two ids and a weight, not {show(' '.join(fields))}")
        ends += fields[:2]
    graph = from_names(ends, "gwt", vertices=dict.fromkeys(ends[::2]), directed=True)
    if graph.n > n:
        raise text.miscount(header_line, n, graph.n, "vertices")
    return with_islands(replace(graph, incidental_order=True), n, text, header_line)


def _header(text: Text, rows: Iterator[Row]) -> tuple[int, int]:
    """Either ``n`` or ``0 n layer key``, after any comments."""
    line, fields = next((row for row in rows if not row[1][0].startswith("#")), (1, [""]))
    if len(fields) > 1 and fields[0] not in ("0", "1"):
        raise text.error(line, f"expected a header 'n' or '0 n', not {show(' '.join(fields))}")
    return line, text.vertex_count(line, fields[len(fields) > 1])
