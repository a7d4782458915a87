"""From whatever names the graphs to a list of them, each read only when its turn comes."""

import logging
import os
import re
from collections import Counter
from collections.abc import (
    Container,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    MappingView,
    Set,
)
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from forest_complexity.instances import catalogue
from forest_complexity.instances.best_known import WRITTEN
from forest_complexity.instances.catalogue import parse
from forest_complexity.instances.families import SUITES

from .. import instances
from .._errors import InputError, printable, show
from .._files.outputs import kind_held
from .._input.formats.detect import detect
from .._input.formats.graph6 import ManyGraphs, read_line
from .._input.read import as_labelled, listed, read_labelled
from .._input.tables.text_tables import is_notes
from .._input.text import Text
from .._model.graph import LabelledGraph

_NOTES = re.compile(r"(readme|licen[cs]e|copying)(\..*)?|.*\.(md|rst)", re.IGNORECASE)
_TABLES, _MOST_NOTES = (".csv", ".tsv", ".txt"), 2**20  # the suffixes and bytes of a table of notes
# An object of these libraries is one graph, although it can be iterated.
_GRAPH_LIBRARIES = {"networkx", "igraph", "libpysal", "scipy"}

_log = logging.getLogger("forest_complexity")


class _Line(NamedTuple):
    text: Text
    number: int
    content: bytes


class Source(NamedTuple):
    name: str
    graph: Any  # an object, a path, or a line of a graph6 file
    instance: str | None = None
    written_from: str | None = None  # the instance, by the table in the file's folder

    def load(self, reading: Mapping[str, Any]) -> LabelledGraph:
        """The graph. A file of several raises `ManyGraphs`, for `family`."""
        if self.instance is not None:
            return catalogue.labelled(self.instance)
        if isinstance(self.graph, _Line):
            return read_line(*self.graph)
        if isinstance(self.graph, str):
            return read_labelled(self.graph, **reading)
        return as_labelled(self.graph)

    def instance_of(self, graph: LabelledGraph) -> str | None:
        """The instance that the loaded graph is. A folder's table is not taken at its word."""
        if self.written_from is None:
            return self.instance
        with suppress(InputError):  # a later release may have more names
            original = catalogue.labelled(self.written_from)
            if catalogue.fingerprint(original) == catalogue.fingerprint(graph):
                return self.written_from
        names = show(self.name), show(self.written_from)
        _log.warning("%s is not the graph %s, so it does not get that one's values.", *names)
        return None


def sources(graphs: Any, reading: Mapping[str, Any]) -> list[Source]:
    """The graphs in order, each once and under a name of its own."""
    found: dict[object, Source] = {}
    written_in = cache(_written_in)
    for name, item in _named(graphs):
        for source in _expand(name, item, len(found) + 1, reading):
            path = os.path.realpath(source.graph) if isinstance(source.graph, str) else None
            if path and not isinstance(item, Source):
                instance = written_in(Path(path).parent).get(Path(path).name)
                source = source._replace(written_from=instance)
            found.setdefault((name, source.instance or path or id(source.graph)), source)
    if not found:
        raise InputError("there are no graphs to compare")
    return _told_apart(list(found.values()))


def files_of(found: Iterable[Source]) -> list[str]:
    """The files that these are read from, by names that outlast a change of folder."""
    paths = (source.graph for source in found if isinstance(source.graph, str))
    return [path if path == "-" else str(Path(path).absolute()) for path in paths]


def family(file: Source, many: ManyGraphs) -> list[Source]:
    """The graphs of one file, each named after its line."""
    return [Source(f"{file.name}:{n}", _Line(many.text, n, line)) for n, line in many.lines()]


def own_attributes(graph: LabelledGraph) -> dict[Hashable, dict[str, Any]]:
    """The vertices' attributes, with no tie to the object that they came from."""
    return {label: dict(values) for label, values in (graph.attributes or {}).items() if values}


def unused_name(stem: str, taken: Container[str], number: int = 2) -> str:
    if stem not in taken:
        return stem
    while f"{stem} ({number})" in taken:
        number += 1
    return f"{stem} ({number})"


def _named(graphs: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(graphs, Mapping) and not _lists_neighbours(graphs):
        items: Iterable[tuple[str | None, Any]] = ((str(k), x) for k, x in graphs.items())
    elif isinstance(graphs, Set) and not isinstance(graphs, MappingView):
        items = map(_with_name, sorted(graphs, key=str))
    elif isinstance(graphs, list | tuple):
        items = map(_with_name, graphs)
    else:
        items = [(None, iter(graphs) if _holds_graphs(graphs) else graphs)]
    for name, item in items:
        if not (isinstance(item, Iterator) or _lists_graphs(item)):
            yield name, item
            continue
        for number, (own_name, graph) in enumerate(map(_with_name, item), start=1):
            yield f"{name}/{own_name or number}" if name else own_name, _compact(graph)


def _with_name(item: Any) -> tuple[str | None, Any]:
    """A pair, as `zip`, `enumerate` or ``items`` makes it, is a name and a graph."""
    if type(item) is tuple and len(item) == 2 and _is_graph(item[1]):
        return str(item[0]), item[1]
    return None, item


def _is_graph(item: Any) -> bool:
    """Whether it is plainly a graph, and no vertex's label."""
    if isinstance(item, str):
        return catalogue.is_name(item) or ("." in item and os.path.isfile(item))  # noqa: PTH113
    return (
        isinstance(item, os.PathLike | Mapping)
        or getattr(item, "ndim", 0) == 2
        or _of_library(item)
    )


def _of_library(item: Any) -> bool:
    return any(x.__module__.partition(".")[0] in _GRAPH_LIBRARIES for x in type(item).__mro__)


def _lists_graphs(item: Any) -> bool:
    return isinstance(item, list | tuple) and bool(item) and all(map(_is_graph, item))


def _holds_graphs(item: Any) -> bool:
    if isinstance(item, str | bytes | Mapping) or not np.iterable(item) or _of_library(item):
        return False
    is_table = getattr(item, "ndim", 1) == 2
    return not (is_table or getattr(getattr(item, "index", None), "nlevels", 1) == 2)


class _Compact(NamedTuple):
    name: Any
    graph: LabelledGraph


def _compact(item: Any) -> Any:
    """Arrays in place of an object, which its iterator may then change or let go."""
    if not isinstance(item, str | os.PathLike):
        with suppress(Exception):  # its rows will meet the same fault, and report it
            graph = as_labelled(item)
            alone = replace(graph, attributes=own_attributes(graph))
            return _Compact(getattr(item, "name", None), alone)
    return item


def _lists_neighbours(graph: Mapping[Any, Any]) -> bool:
    """Whether the mapping is one graph, and not names for graphs or for lists of them."""
    if not (graph and all(isinstance(x, list | tuple | Set) for x in graph.values())):
        return False
    names_a_key = any(isinstance(x, str) and x in graph for row in graph.values() for x in row)
    return names_a_key or not all(map(_lists_graphs, graph.values()))


def _expand(name: str | None, item: Any, position: int, reading: Mapping[str, Any]) -> list[Source]:
    if isinstance(item, Source):
        return [item]
    if not isinstance(item, str | os.PathLike):
        title = getattr(item, "name", None)
        name = name or (isinstance(title, str) and title) or f"graph {position}"
        return [Source(name, item.graph if isinstance(item, _Compact) else item)]
    if item == "-":
        return [Source(name or "stdin", item)]
    path, prefix = os.fsdecode(item), f"{name}/" if name else ""
    # A file or folder wins over a suite, and a file over an instance. os.path never raises.
    several = isinstance(item, str) and (item in SUITES or catalogue.is_range(item))
    if several and not os.path.lexists(path):
        return [Source(prefix + text, None, text) for text in instances.suite(path)]
    if catalogue.is_name(item) and not os.path.isfile(path):  # noqa: PTH113
        text = str(parse(path))
        return [Source(name or text, None, text)]
    if os.path.isdir(path):  # noqa: PTH112
        files = _graph_files(Path(path), reading)
        if not files:
            raise InputError(f"{path}: the folder holds no graph files")
        return [Source(prefix + file.relative_to(path).as_posix(), str(file)) for file in files]
    return [Source(name or Path(path).name or path, path)]


def _graph_files(folder: Path, reading: Mapping[str, Any]) -> list[Path]:
    """A folder may also hold notes, and the tables, certificates and proofs of earlier runs."""
    files = list(_files_in(folder))
    names = {name for file in files for name in (file.name, file.name.partition(".")[0], file.stem)}
    graphs, others = [], []
    for file in files:
        kind = kind_held(file)
        # A pipe would hang. A broken link or a closed folder goes on, to a row with the cause.
        is_special = file.exists() and not file.is_file() and os.access(file, os.R_OK)
        if not (kind or is_special or _holds_notes(file, names, reading)):
            graphs.append(file)
        elif file.name != WRITTEN.file or not kind:
            others.append(file.relative_to(folder).as_posix())
    if others:
        _log.warning(printable(f"{folder}: passed over as no graphs: {listed(tuple(others))}"))
    return graphs


def _holds_notes(file: Path, names: Container[str], reading: Mapping[str, Any]) -> bool:
    with suppress(OSError, InputError):  # its rows will report that
        if file.suffix.lower() in _TABLES and file.stat().st_size <= _MOST_NOTES:
            text = Text.decode(file.name, file.read_bytes(), reading["encoding"])
            may_guess = reading["format"] is None and reading["columns"] is None
            if detect(text, file.suffix[1:].lower()) == "csv" and is_notes(text, names, may_guess):
                return True
    return bool(_NOTES.fullmatch(file.name))


def _files_in(folder: Path) -> Iterator[Path]:
    """All that is in or below it and is not hidden. A link to a folder is not followed."""
    try:
        children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except OSError:
        yield folder  # reading it fails, so that it gets a row with the cause
        return
    for child in children:
        if child.is_dir() and not child.is_symlink():
            yield from _files_in(child)
        else:
            yield child


def _written_in(folder: Path) -> dict[str, str]:
    """The instance behind each file that the command ``instances`` has written there."""
    if kind_held(folder / WRITTEN.file) is None:
        return {}
    try:
        return {row.file: row.name for row in WRITTEN.read(folder).values()}
    except InputError as error:
        _log.warning("%s, so its values are not used.", error)
        return {}


def _told_apart(found: list[Source]) -> list[Source]:
    """Files of one name get their whole paths, and other namesakes a number."""
    times = Counter(source.name for source in found)
    taken: dict[str, Source] = {}
    uses: Counter[str] = Counter()
    for source in found:
        is_namesake = times[source.name] > 1 and isinstance(source.graph, str)
        stem = source.graph if is_namesake else source.name
        uses[stem] += 1
        name = unused_name(stem, taken, max(2, uses[stem]))
        taken[name] = source._replace(name=name)
    return list(taken.values())
