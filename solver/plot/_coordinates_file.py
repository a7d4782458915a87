"""Coordinates files: a label, x and y a row."""

import csv
from collections.abc import Hashable, Iterator

from .._errors import show
from .._files import FilePath
from .._graph import LabelledGraph
from .._read.source import load, name_of
from .._read.text import Row, Text, is_number


def read_coordinates(path: FilePath, graph: LabelledGraph) -> dict[Hashable, list[float]]:
    """Rows before the first that ends in two numbers are titles."""
    text = Text.decode(name_of(path), load(path))
    labels = {str(label): label for label in graph.labels}
    found: dict[Hashable, list[float]] = {}
    for line, (name, *xy) in _rows(text):
        if len(xy) != 2 or not all(map(is_number, xy)):
            if found:
                raise text.error(line, "expected a label, x and y")
        elif name not in labels:
            raise text.error(line, f"{show(name)} is not a vertex of the graph")
        elif labels[name] in found:
            raise text.error(line, f"vertex {show(name)} comes twice")
        else:
            found[labels[name]] = [float(x.replace(",", ".").replace("−", "-")) for x in xy]
    for name, label in labels.items():
        if label not in found:
            raise text.error(None, f"no row gives vertex {show(name)} an x and a y")
    return found


def _rows(text: Text) -> Iterator[Row]:
    last = text.data.rstrip().rpartition(b"\n")[2].decode()
    gap = next((gap for gap in "\t;," if last.count(gap) >= 2), None)
    if gap is None:
        yield from text.rows()
        return
    for number, line in text.lines():
        try:
            fields = next(csv.reader([line], delimiter=gap, skipinitialspace=True))
        except csv.Error as error:
            raise text.error(number, str(error)) from None
        if any(fields):
            yield number, [field.strip() for field in fields]
