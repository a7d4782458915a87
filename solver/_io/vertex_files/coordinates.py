"""Coordinates files: a label, x and y a row."""

from forest_complexity._data.errors import show
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Row, Text, is_number
from forest_complexity._io.text.sheet import Sheet, trimmed
from forest_complexity._io.text.source import load, name_of

from .label_finder import LabelFinder

_X = {"x", "lon", "lng", "long", "longitude", "easting"}
_Y = {"y", "lat", "latitude", "northing"}
_MOST_TITLES = 12


def read_coordinates(path: FilePath, graph: LabelledGraph) -> list[list[float]]:
    """x and y in vertex order. Rows before the first with a label and two numbers are titles."""
    text, finder = Text.decode(name_of(path), load(path), graph.encoding), LabelFinder(graph)
    found: dict[int, list[float]] = {}
    for line, cells in _in_usual_order(list(Sheet(text).rows()), finder):
        xy = trimmed(cells)[1:]
        if len(xy) != 2 or not all(map(is_number, xy)):
            if found:
                raise text.error(line, f"expected a label, x and y, not {show(trimmed(cells))}")
        elif (vertex := finder.find(cells[0])) is None:
            raise text.error(line, f"{show(cells[0])} is not a vertex of the graph")
        elif vertex in found:
            raise text.error(line, f"vertex {show(cells[0])} comes twice")
        else:
            found[vertex] = [float(x.replace(",", ".").replace("−", "-")) for x in xy]
    for vertex, label in enumerate(graph.labels):
        if vertex not in found:
            cause = f"no row holds just vertex {show(label)}, an x and a y that are numbers"
            raise text.error(None, f"{cause}; among more columns, head two 'x' and 'y'")
    return [found[vertex] for vertex in range(graph.n)]


def _in_usual_order(rows: list[Row], finder: LabelFinder) -> list[Row]:
    """Under a header that names x and y, the labels are in the column with the most vertices."""
    for index, (_, header) in enumerate(rows[:_MOST_TITLES]):
        xs, ys = ([i for i, x in enumerate(header) if x.lower() in axis] for axis in (_X, _Y))
        others = [i for i in range(len(header)) if i not in xs + ys]
        body = rows[index + 1 :]
        if len(xs) == len(ys) == 1 and others and all(len(x) == len(header) for _, x in body):
            merit = {i: len({finder.find(x[i]) for _, x in body} - {None}) for i in others}
            label = max(others, key=lambda i: (merit[i], bool(header[i])))  # not row numbers
            return [(line, [x[label], x[xs[0]], x[ys[0]]]) for line, x in body]
    return rows
