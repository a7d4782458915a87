"""The command ``instances``: list the built-in graphs, write them, or update their best values."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from forest_complexity.instances.best_known import (
    FOLDER,
    INSTANCES,
    PUBLIC,
    WRITTEN,
    Change,
    Written,
    certified,
    enter_certificate,
    enter_result,
    file_stem,
)
from forest_complexity.instances.catalogue import Name, build, fingerprint, is_range, parse
from forest_complexity.instances.families import FAMILIES, SHIPPED, SUITES

from .. import instances
from .._engine.check import certify, check
from .._engine.solve import solve
from .._errors import InputError, printable
from .._files.atomic import errors_naming, write_atomically
from .._files.outputs import guard, locked
from .._files.printed import Table, spreadsheet
from .._input.vertex_files import read_answer
from .._input.write import WRITERS, as_pace, write_graph
from .._model.certificates import Certificate, EliminationCertificate, partition_of
from .._model.graph import LabelledGraph
from .inputs import solver_options


def run_instances(arguments: argparse.Namespace) -> None:
    texts = (
        instances.suite(text) if text in SUITES or is_range(text) else [text]
        for text in arguments.names
    )
    names = list(dict.fromkeys(parse(text) for group in texts for text in group))
    if (arguments.best, arguments.submit) != (None, None) and len(names) != 1:
        raise InputError("--best and --submit need the name of one instance")
    if arguments.table is not None and not arguments.update and arguments.submit is None:
        raise InputError("--table goes with --update or --submit")
    if arguments.output is not None:
        _write(names, arguments)
    elif arguments.best is not None:
        guard({"--best": arguments.best}, kinds={"--best": "certificate"})
        instances.certificate(str(names[0])).save(arguments.best)
    elif arguments.submit is not None:
        _submit(names[0], arguments)
    elif arguments.public:
        if names:
            raise InputError("--public takes no names")
        print(_public())
    elif arguments.update:
        _update(names, arguments)
    else:
        print(_known(names) if names else _catalogue())


def _catalogue() -> str:
    families = [[name + family.form(), family.about] for name, family in FAMILIES.items()]
    shipped = [[name, graph.about] for name, graph in SHIPPED.items()]
    header = ["instance", "graph"]
    return (
        f"{Table(header, families + shipped, words=header).terminal()}\n\n"
        "Add :shuffle=S to any name to renumber its vertices at random.\n"
        "Any number may be a range, as in wheel:5..9, where several graphs can be given.\n"
        f"Suites: {', '.join(SUITES)}. Name a suite or an instance to see its best known values."
    )


def _known(names: list[Name]) -> str:
    entries = INSTANCES.read()
    rows = []
    for name in names:
        entry, known = entries.get(str(name.unshuffled())), instances.known(str(name))
        if entry is None:
            graph = build(name)
            size, by = (graph.n, graph.m), "" if known.value is None else "closed form"
        else:
            size, by = (entry.vertices, entry.edges), entry.value_by
        numbers = (*size, known.paper, known.value, known.lower_bound)
        proved = "yes" if known.optimal else "no"
        rows.append([str(name), *("" if x is None else str(x) for x in numbers), proved, by])
    header = ["instance", "vertices", "edges", "paper", "best known", "lower bound", "proved", "by"]
    return Table(header, rows, words={"instance", "proved", "by"}).terminal()


def _public() -> str:
    rows = [
        [
            x.name,
            *map(str, (x.vertices, x.edges, x.layering, x.value, x.lower_bound)),
            f"{x.repository} {x.path}",
        ]
        for x in PUBLIC.read().values()
    ]
    header = ["graph", "vertices", "edges", "layering", "best known", "lower bound", "on GitHub"]
    return Table(header, rows, words={"graph", "on GitHub"}).terminal()


def _write(names: list[Name], arguments: argparse.Namespace) -> None:
    """One instance goes to a file, unless a folder is named. A suite or a range needs a folder."""
    output, path = arguments.output, Path(arguments.output)
    if not (names and output):
        raise InputError("--output needs an instance, a suite or a range, and a path")
    is_one = len(names) == 1 and not any(map(is_range, arguments.names))
    if output != "-" and (os.path.isdir(output) or output.endswith(("/", os.sep))):  # noqa: PTH112
        _write_folder(names, path)
    elif is_one and output == "-":
        sys.stdout.writelines(piece.decode() for piece in _as_pace(names[0], build(names[0])))
    elif is_one:
        guard({"--output": output})
        if path.suffix.lower() in (".csv", ".g6"):
            write_graph(build(names[0]), output)
        else:
            write_atomically(output, _as_pace(names[0], build(names[0])))
    elif output == "-" or path.suffix.lower() in WRITERS or os.path.lexists(output):
        raise InputError(f"cannot write {output}: a suite or a range needs a folder")
    else:
        _write_folder(names, path)


def _as_pace(name: Name, graph: LabelledGraph) -> Iterator[bytes]:
    yield f"c {name}\n".encode()
    yield from as_pace(graph)


def _write_folder(names: list[Name], folder: Path) -> None:
    """The folder's table keeps its rows for the instances that were written there before."""
    with errors_naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    files = {name: folder / f"{file_stem(name)}.gr" for name in names}
    for file in files.values():
        guard({"--output": file})
    with locked(folder / WRITTEN.file):
        WRITTEN.read(folder)  # another file of that name is refused before the work
        rows = []
        for name, file in files.items():
            graph, known = build(name), instances.known(str(name))
            write_atomically(file, _as_pace(name, graph))
            numbers = ("" if x is None else str(x) for x in (known.value, known.lower_bound))
            rows.append(
                Written(str(name), file.name, graph.n, graph.m, fingerprint(graph), *numbers)
            )
        WRITTEN.enter(folder, *rows)
    print(printable(f"wrote {folder}: {len(rows):,} of the instances, and {WRITTEN.file}"))


def _submit(name: Name, arguments: argparse.Namespace) -> None:
    by = spreadsheet(arguments.by or "submitted")
    with _table_folder(arguments) as folder:
        _report(enter_certificate(folder, name, _submitted(arguments.submit, build(name)), by))


def _submitted(path: str, graph: LabelledGraph) -> Certificate:
    """A certificate or a table of bags, for the instance or for its PACE file, once checked."""
    numbered = replace(graph, labels=range(1, graph.n + 1))
    try:
        answer = read_answer(path, graph)
    except InputError as error:
        try:
            answer = read_answer(path, numbered)
        except InputError as other:
            if str(other) == str(error) or path == "-":
                raise error from None
            raise InputError(f"{error}. With the vertices numbered from 1: {other}") from None
    if isinstance(answer, EliminationCertificate):
        raise InputError(f"{path} is an elimination, and the table holds values of forests")
    labels = answer if isinstance(answer, dict) else answer.phi
    meant = numbered if set(labels) == set(numbered.labels) else graph
    if not isinstance(answer, dict):
        check(meant, answer, [1] * graph.n)  # the value that it states
    return certified(graph, partition_of(certify(meant, answer)).bags)


def _update(names: list[Name], arguments: argparse.Namespace) -> None:
    if not names:
        raise InputError("--update needs the names of instances or suites")
    options = solver_options(arguments)
    with _table_folder(arguments) as folder:
        for name in names:
            result = solve(build(name), **options)
            _report(enter_result(folder, name, result))
            if result.interrupted:
                raise KeyboardInterrupt


@contextmanager
def _table_folder(arguments: argparse.Namespace) -> Iterator[Path]:
    folder = FOLDER if arguments.table is None else Path(arguments.table)
    with locked(folder / INSTANCES.file):
        INSTANCES.read(folder)  # a damaged table is refused before the work
        yield folder


def _report(change: Change) -> None:
    old, new = change
    if old is None:
        news = "new"
    else:
        is_tie = (old.value, old.lower_bound) == (new.value, new.lower_bound)
        news = "no better" if is_tie else f"was {old.value} and {old.lower_bound}"
    print(f"{new.name}: λ = {new.value}, lower bound {new.lower_bound} ({news})", flush=True)
