"""Entering a better value or lower bound in the table."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from forest_complexity._engine.check import check
from forest_complexity._errors import InputError
from forest_complexity._model.certificates import Certificate, partition_of
from forest_complexity._model.graph import LabelledGraph
from forest_complexity._release import __version__, is_trusted

from ._names import Name, build, fingerprint, renumbering
from ._public import PublicGraph, read_public, recognise, write_public
from ._table import LARGEST_STORED, Entry, certified, read_table, write_bags, write_table

if TYPE_CHECKING:
    from forest_complexity._model.results import Result

E = TypeVar("E", Entry, PublicGraph)
Change = tuple[Entry | None, Entry]  # before and after


def enter_result(folder: Path, name: Name, result: "Result") -> Change:
    """Enter what a solve of the instance found."""
    by = f"{result.method} {__version__}"
    lower = (int(result.lower_bound), f"{result.lower_bound_argument} {__version__}")
    return _enter(folder, name, build(name), result.certificate, by, lower)


def enter_certificate(folder: Path, name: Name, certificate: Certificate, by: str) -> Change:
    """Enter anyone's certificate for the instance, or for its PACE file, which counts from 1."""
    graph = build(name)
    from_one = range(1, graph.n + 1)
    if set(partition_of(certificate).labels) == set(from_one):
        graph = replace(graph, labels=from_one)
    return _enter(folder, name, graph, certificate, by, (graph.n + 2 * graph.m, "edges"))


def enter_public(
    folder: Path, graph: LabelledGraph, certificate: Certificate, method: str
) -> PublicGraph:
    """Enter what an unweighted solve saved for a copy of a public graph, and return its row."""
    assert certificate.claims, "a solve records its lower bound"
    lower_bound, argument, version = certificate.claims
    old = recognise(graph, folder)
    if old is None:
        raise InputError("the graph is none of the table's public graphs")
    found = old._replace(
        value=int(check(graph, certificate, np.ones(graph.n, np.int64))),
        value_by=f"{method} {version}",
        lower_bound=int(lower_bound),
        lower_bound_by=f"{argument} {version}",
    )
    return _keep_public(folder, old, found)


def enter_public_lower_bound(folder: Path, name: str, lower_bound: float) -> PublicGraph:
    """Enter what `lower_bound` gave for a copy of the public graph, and return its row."""
    old = read_public(folder)[name]
    found = old._replace(lower_bound=int(lower_bound), lower_bound_by=f"lower_bound {__version__}")
    return _keep_public(folder, old, found)


def _keep_public(folder: Path, old: PublicGraph, found: PublicGraph) -> PublicGraph:
    new = best_of(old, found)
    if new != old:
        write_public(folder, read_public(folder) | {new.name: new})
    return new


def _enter(
    folder: Path,
    name: Name,
    graph: LabelledGraph,
    certificate: Certificate,
    by: str,
    lower: tuple[int, str],
) -> Change:
    check(graph, certificate, np.ones(graph.n, np.int64))
    plain = build(name.unshuffled())
    bags = (
        partition_of(certificate).aligned(graph).bags.astype(np.int64)[renumbering(name, graph.n)]
    )
    value = int(certified(plain, bags).value)
    key = str(name.unshuffled())
    entries = read_table(folder)
    old = entries.get(key)
    new = Entry(key, plain.n, plain.m, fingerprint(plain), value, lower[0], by, lower[1])
    if old is not None:
        new = best_of(old, new)
    if plain.n <= LARGEST_STORED and (old is None or new.value < old.value):
        write_bags(folder, name, bags)
    if new != old:
        write_table(folder, entries | {key: new})
    return old, new


def best_of(old: E, new: E) -> E:
    """The old row, with the new one's value and lower bound where they are better."""
    if old.fingerprint != new.fingerprint:
        raise InputError(f"{old.name}: the table's row is for a graph with other edges")
    best = old
    if new.value < old.value:
        best = best._replace(value=new.value, value_by=new.value_by)
    if new.lower_bound > old.lower_bound or (old.lower_bound > new.value and _is_doubtful(old)):
        best = best._replace(lower_bound=new.lower_bound, lower_bound_by=new.lower_bound_by)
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
