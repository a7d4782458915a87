"""The best known values, in two tables that no method reads.

One has a row for each instance of the suites, and beside it the bags behind each value: the bag
number of each vertex, in vertex order. The other has our values for graphs that others publish,
which it recognises by their edges. docs/appendix/instances.md describes the files.

A folder of instances that were written as PACE files has a third, which says what each file is.
"""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from forest_complexity._errors import InputError
from forest_complexity._files.atomic import write_atomically
from forest_complexity._model.certificates import Certificate, packed, partition_of
from forest_complexity._model.forest_checker import evaluate
from forest_complexity._model.graph import LabelledGraph, Partition
from forest_complexity._model.results import Result
from forest_complexity._release import __version__, is_trusted

from ._forms import form
from ._generators import Ints
from .catalogue import Name, build, fingerprint, renumbering

FOLDER = Path(__file__).parent / "data"
LARGEST_STORED = 10_000  # vertices of an instance whose bags are kept

_BAGS_HEADER = "# forest-complexity bags, format 1"


class Entry(NamedTuple):
    """A row of the table of instances."""

    name: str
    vertices: int
    edges: int
    fingerprint: str
    value: int
    lower_bound: int
    value_by: str
    lower_bound_by: str


class PublicGraph(NamedTuple):
    """A row of the table of public graphs."""

    name: str
    vertices: int
    edges: int
    layering: int
    value: int
    lower_bound: int
    value_by: str
    lower_bound_by: str
    repository: str
    path: str
    licence: str
    credit: str
    fingerprint: str
    forms: str


class Written(NamedTuple):
    """A row of a folder's table. The value and the lower bound are empty where none is known."""

    name: str
    file: str
    vertices: int
    edges: int
    fingerprint: str
    value: str
    lower_bound: str


R = TypeVar("R", Entry, PublicGraph, Written)
E = TypeVar("E", Entry, PublicGraph)


@dataclass(frozen=True)
class Table(Generic[R]):
    """A file with a line that names its format, a line of titles, and a line for each row."""

    row: type[R]
    file: str
    header: str

    def read(self, folder: Path = FOLDER) -> dict[str, R]:
        """The rows by name. A folder without the file has none yet."""
        path, kinds = folder / self.file, get_type_hints(self.row).values()
        lines = _lines_under(path, self.header) if path.exists() else []
        rows = {}
        for number, line in enumerate(lines[1:], start=3):
            try:
                cells = zip(kinds, line.split("\t"), strict=True)
                row = self.row._make(kind(cell) for kind, cell in cells)
            except ValueError:
                raise InputError(f"{path}, line {number}: not a row of the table") from None
            rows[row.name] = row
        return rows

    def enter(self, folder: Path, *new: R) -> None:
        """Add rows, or replace those of their names. Smaller graphs come first."""
        rows: Iterable[R] = (self.read(folder) | {row.name: row for row in new}).values()
        cells: list[Iterable[object]] = [self.row._fields]
        cells += sorted(rows, key=lambda row: row.vertices)
        lines: list[str] = ["\t".join(map(str, line)) for line in cells]
        write_atomically(folder / self.file, "\n".join([self.header, *lines, ""]))
        _public_graphs.cache_clear()


INSTANCES = Table(Entry, "best-known.tsv", "# forest-complexity best known values, format 1")
PUBLIC = Table(PublicGraph, "public-graphs.tsv", "# forest-complexity public graphs, format 1")
WRITTEN = Table(Written, "instances.tsv", "# forest-complexity table of instances, format 1")

_public_graphs = cache(PUBLIC.read)  # a comparison may ask about thousands of graphs


def recognise(graph: LabelledGraph, folder: Path = FOLDER) -> PublicGraph | None:
    """The row of the public graph that is isomorphic to this one. Labels play no part."""
    rows = _public_graphs(folder).values()
    candidates = [row for row in rows if (row.vertices, row.edges) == (graph.n, graph.m)]
    found = form(graph) if candidates else None
    return next((row for row in candidates if found in row.forms.split()), None)


def read_bags(folder: Path, name: Name) -> Ints:
    return np.array(
        " ".join(_lines_under(_bags_path(folder, name), _BAGS_HEADER)).split(), np.int64
    )


def write_bags(folder: Path, name: Name, bags: NDArray[np.integer]) -> None:
    numbers = textwrap.fill(" ".join(map(str, bags.tolist())), width=100)
    write_atomically(_bags_path(folder, name), f"{_BAGS_HEADER}\n{numbers}\n")


def certified(graph: LabelledGraph, bags: NDArray[np.integer]) -> Certificate:
    """The checked certificate of a partition."""
    partition = Partition.quotient(graph, bags)
    value = evaluate(graph, partition, np.ones(graph.n, np.int64))
    return packed(partition, value, None)


def file_stem(name: Name) -> str:
    """Windows allows no colon in the name of a file."""
    return re.sub("[:=]", "_", str(name))


def _bags_path(folder: Path, name: Name) -> Path:
    return folder / f"{file_stem(name.unshuffled())}.bags"


def _lines_under(path: Path, header: str) -> list[str]:
    """The lines of a file after its first, which names the format."""
    try:
        lines = path.read_text("utf-8", "replace").splitlines()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if lines[:1] != [header]:
        raise InputError(f"{path}, line 1: expected {header!r}")
    return lines[1:]


# Entering a better value or lower bound.

Change = tuple[Entry | None, Entry]  # before and after


class _Found(NamedTuple):
    """What comes with a partition. It is from a run of ours, or was submitted."""

    value_by: str
    lower_bound: int
    lower_bound_by: str
    is_run: bool = True


def enter_result(folder: Path, name: Name, result: Result) -> Change:
    """Enter what a solve of the instance found."""
    return _enter(folder, name, result.certificate, _found_in(result))


def enter_certificate(folder: Path, name: Name, certificate: Certificate, by: str) -> Change:
    """Enter anyone's certificate for the instance. A tie earns no credit."""
    graph = build(name)
    found = _Found(by, graph.n + 2 * graph.m, "edges", is_run=False)
    return _enter(folder, name, certificate, found)


def enter_public(folder: Path, graph: LabelledGraph, result: Result) -> PublicGraph:
    """Enter what a run found on a copy of a public graph, and return its row."""
    old = recognise(graph, folder)
    if old is None:
        raise InputError("the graph is none of the table's public graphs")
    value = int(certified(graph, partition_of(result.certificate).aligned(graph).bags).value)
    new = _best_of(old, value, _found_in(result))
    if new != old:
        PUBLIC.enter(folder, new)
    return new


def _found_in(result: Result) -> _Found:
    by = f"{result._found_by or result.method} {__version__}"
    return _Found(by, int(result.lower_bound), f"{result.lower_bound_argument} {__version__}")


def _enter(folder: Path, name: Name, certificate: Certificate, found: _Found) -> Change:
    graph, plain = build(name), build(name.unshuffled())
    bags = partition_of(certificate).aligned(graph).bags[renumbering(name, graph.n)]
    value, key = int(certified(plain, bags).value), str(name.unshuffled())
    first = Entry(
        key,
        plain.n,
        plain.m,
        fingerprint(plain),
        value,
        found.lower_bound,
        found.value_by,
        found.lower_bound_by,
    )
    old = INSTANCES.read(folder).get(key)
    if old is not None and old.fingerprint != first.fingerprint:
        raise InputError(f"{key}: the table's row is for a graph with other edges")
    new = _best_of(old or first, value, found)
    if plain.n <= LARGEST_STORED and (old is None or new.value < old.value):
        write_bags(folder, name, bags)
    if new != old:
        INSTANCES.enter(folder, new)
    return old, new


def _best_of(old: E, value: int, found: _Found) -> E:
    """The old row, with the value and the lower bound where they are better.

    A run that only ties takes the credit from a row that does not say what found its number.
    """

    def is_vague(by: str) -> bool:
        return found.is_run and by.partition(" ")[0] in ("auto", "lower_bound")

    best, lower = old, found.lower_bound
    if value < old.value or (value == old.value and is_vague(old.value_by)):
        best = best._replace(value=value, value_by=found.value_by)
    is_refuted = old.lower_bound > value and _is_doubtful(old)
    is_tie = lower == old.lower_bound and is_vague(old.lower_bound_by)
    if lower > old.lower_bound or is_tie or is_refuted:
        best = best._replace(lower_bound=lower, lower_bound_by=found.lower_bound_by)
    if best.lower_bound > best.value:
        raise InputError(
            f"{old.name}: the lower bound {best.lower_bound} ({best.lower_bound_by}) is above the "
            f"checked value {best.value}, so it is false; please report this"
        )
    return best


def _is_doubtful(row: Entry | PublicGraph) -> bool:
    """Whether an unsound search may have made its lower bound. Old tables give no version."""
    argument, _, version = row.lower_bound_by.rpartition(" ")
    if not version[:1].isdigit():
        return not is_trusted(row.lower_bound_by, None)
    return not is_trusted(argument, version)
