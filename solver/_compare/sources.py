"""From whatever names the graphs to a list of them, each read only when its turn comes."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Set, ValuesView
from pathlib import Path
from typing import Any, NamedTuple

from forest_complexity import instances
from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.read import as_labelled, read_labelled
from forest_complexity.instances import internal
from forest_complexity.instances.internal import SUITES, parse

_NOTES = re.compile(r"(readme|licen[cs]e|copying)(\..*)?|.*\.(md|rst)", re.IGNORECASE)


class Source(NamedTuple):
    name: str
    graph: Any  # an object or a path
    instance: str | None = None

    def load(self, format: str | None) -> LabelledGraph:
        if self.instance is not None:
            return internal.labelled(self.instance)
        if isinstance(self.graph, str):
            return read_labelled(self.graph, format)
        return as_labelled(self.graph)


def sources(graphs: Any, own_files: Collection[Any] = ()) -> list[Source]:
    """The graphs in order, each once and under a name of its own."""
    own = {Path(path).resolve() for path in own_files if path is not None}
    found: dict[object, Source] = {}
    for name, item in _named(graphs):
        for source in _expand(name, item, own, position=len(found) + 1):
            path = os.path.realpath(source.graph) if isinstance(source.graph, str) else None
            found.setdefault((name, source.instance or path or id(source.graph)), source)
    if not found:
        raise InputError("there are no graphs to compare")
    return _told_apart(list(found.values()))


def _named(graphs: Any) -> list[tuple[str | None, Any]]:
    if isinstance(graphs, Mapping) and not _lists_neighbours(graphs):
        return [(str(name), graph) for name, graph in graphs.items()]
    if isinstance(graphs, Set):
        graphs = sorted(graphs, key=str)
    if isinstance(graphs, list | tuple | Iterator | ValuesView):
        return [(None, graph) for graph in graphs]
    return [(None, graphs)]


def _lists_neighbours(graph: Mapping[Any, Any]) -> bool:
    return bool(graph) and all(isinstance(x, list | tuple | Set) for x in graph.values())


def _expand(name: str | None, item: Any, own: Set[Path], position: int) -> list[Source]:
    if isinstance(item, Source):
        return [item]
    if not isinstance(item, str | os.PathLike):
        title = getattr(item, "name", None)
        return [Source(name or (isinstance(title, str) and title) or f"graph {position}", item)]
    path, prefix = os.fsdecode(item), f"{name}/" if name else ""
    # A file or folder wins over a suite, and a file over an instance. os.path never raises.
    if isinstance(item, str) and item in SUITES and not os.path.lexists(path):
        return [Source(prefix + text, None, text) for text in instances.suite(item)]
    if internal.is_name(item) and not os.path.isfile(path):  # noqa: PTH113
        text = str(parse(path))
        return [Source(name or text, None, text)]
    if os.path.isdir(path):  # noqa: PTH112
        files = [file for file in _files_in(Path(path)) if file.resolve() not in own]
        if not files:
            raise InputError(f"{path}: the folder holds no graph files")
        return [Source(prefix + file.relative_to(path).as_posix(), str(file)) for file in files]
    return [Source(name or Path(path).name or path, path)]


def _files_in(folder: Path) -> Iterator[Path]:
    try:
        children = sorted(folder.iterdir())
    except OSError:
        yield folder  # reading it fails, so that it gets a row with the cause
        return
    for child in children:
        if child.name.startswith(".") or _NOTES.fullmatch(child.name):
            continue
        if child.is_dir() and not child.is_symlink():
            yield from _files_in(child)
        elif child.is_file() or not child.exists():  # a broken link is reported, a pipe would hang
            yield child


def _told_apart(found: list[Source]) -> list[Source]:
    """Files of one name get their whole paths, and other namesakes a number."""
    times = Counter(source.name for source in found)
    taken: dict[str, Source] = {}
    for source in found:
        stem = source.graph if times[source.name] > 1 and isinstance(source.graph, str) else None
        name = stem = stem or source.name
        number = 1
        while name in taken:
            number += 1
            name = f"{stem} ({number})"
        taken[name] = source._replace(name=name)
    return list(taken.values())
