"""The table of best known values, and the certificates behind it. No method reads them.

A stored certificate is the bag number of each vertex, in vertex order. Its forest has the edges
that the graph forces.
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from forest_complexity._errors import InputError
from forest_complexity._files.atomic import write_atomically
from forest_complexity._model.certificates import Certificate, packed
from forest_complexity._model.forest_checker import evaluate
from forest_complexity._model.graph import LabelledGraph, Partition

from ._generators import Ints
from ._names import Name

FOLDER = Path(__file__).parent / "data"
LARGEST_STORED = 10_000

_TABLE_HEADER = "# forest-complexity best known values, format 1"
_BAGS_HEADER = "# forest-complexity bags, format 1"


class Entry(NamedTuple):
    name: str
    vertices: int
    edges: int
    fingerprint: str
    value: int
    lower_bound: int
    value_by: str
    lower_bound_by: str


def table_path(folder: Path) -> Path:
    return folder / "best-known.tsv"


def read_table(folder: Path) -> dict[str, Entry]:
    path = table_path(folder)
    if not path.exists():
        return {}
    entries = {}
    for number, line in enumerate(lines_under(path, _TABLE_HEADER)[1:], start=3):
        try:
            name, n, m, fingerprint, value, lower, value_by, lower_by = line.split("\t")
            entries[name] = Entry(
                name, int(n), int(m), fingerprint, int(value), int(lower), value_by, lower_by
            )
        except ValueError:
            raise InputError(f"{path}, line {number}: not a row of the table") from None
    return entries


def write_table(folder: Path, entries: dict[str, Entry]) -> None:
    rows = [Entry._fields, *sorted(entries.values(), key=lambda entry: (entry.vertices, entry))]
    lines = [_TABLE_HEADER, *("\t".join(map(str, row)) for row in rows), ""]
    write_atomically(table_path(folder), "\n".join(lines))


def read_bags(folder: Path, name: Name) -> Ints:
    return np.array(" ".join(lines_under(_bags_path(folder, name), _BAGS_HEADER)).split(), np.int64)


def write_bags(folder: Path, name: Name, bags: Ints) -> None:
    numbers = textwrap.fill(" ".join(map(str, bags.tolist())), width=100)
    write_atomically(_bags_path(folder, name), f"{_BAGS_HEADER}\n{numbers}\n")


def certified(graph: LabelledGraph, bags: Ints) -> Certificate:
    """The checked certificate of a partition."""
    partition = Partition.quotient(graph, bags)
    value = evaluate(graph, partition, np.ones(graph.n, np.int64))
    return packed(partition, value, None)


def _bags_path(folder: Path, name: Name) -> Path:
    return folder / f"{re.sub('[:=]', '_', str(name.unshuffled()))}.bags"


def lines_under(path: Path, header: str) -> list[str]:
    """The lines of a file after its first, which names the format."""
    try:
        lines = path.read_text("utf-8", "replace").splitlines()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if lines[:1] != [header]:
        raise InputError(f"{path}, line 1: expected {header!r}")
    return lines[1:]
