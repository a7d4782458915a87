"""Coordinates files: a label, x and y a row."""

from forest_complexity._data.errors import show
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Text, is_number
from forest_complexity._io.text.sheet import Sheet, trimmed
from forest_complexity._io.text.source import load, name_of

from .label_finder import LabelFinder


def read_coordinates(path: FilePath, graph: LabelledGraph) -> list[list[float]]:
    """x and y in vertex order. Rows before the first with a label and two numbers are titles."""
    text, finder = Text.decode(name_of(path), load(path)), LabelFinder(graph)
    found: dict[int, list[float]] = {}
    for line, cells in Sheet(text).rows():
        xy = trimmed(cells)[1:]
        if len(xy) != 2 or not all(map(is_number, xy)):
            if found:
                raise text.error(line, "expected a label, x and y")
        elif (vertex := finder.find(cells[0])) is None:
            raise text.error(line, f"{show(cells[0])} is not a vertex of the graph")
        elif vertex in found:
            raise text.error(line, f"vertex {show(cells[0])} comes twice")
        else:
            found[vertex] = [float(x.replace(",", ".").replace("−", "-")) for x in xy]
    for vertex, label in enumerate(graph.labels):
        if vertex not in found:
            raise text.error(None, f"no row holds just vertex {show(label)}, an x and a y")
    return [found[vertex] for vertex in range(graph.n)]
