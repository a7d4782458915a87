"""From graphs, methods and seeds to jobs, and from their answers to the rows in order."""

import hashlib
import io
import logging
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from forest_complexity.instances import best_known, catalogue

from .._engine.check import check
from .._engine.options import METHODS, Options
from .._errors import InputError, InvalidCertificate, show
from .._files.atomic import FilePath, require_writable
from .._input.formats.graph6 import ManyGraphs
from .._model.certificates import packed
from .._model.graph import LabelledGraph
from .._model.matching import in_order
from .._model.weights import Weights, vertex_weights
from .code_digest import CodeDigest, module_of_generator
from .pool import Job
from .results_file import ResultsFile
from .rows import Reference, Row, noted
from .sources import Source, family, own_attributes, unused_name
from .task import Answer, Imported, Task, cause

# The methods of a comparison, each under a name of its own and ready to travel.


class Entrant(NamedTuple):
    """A method of ours, or a user's function as a pickle, with the digest of its code."""

    name: str
    function: bytes | None = None
    code: str | None = None
    folder: str | None = None  # where its imports are looked for first
    doubt: str | None = None  # the kind of object that makes its digest differ in every run


def entrants(methods: Any) -> list[Entrant]:
    if methods is None:
        heuristics = [name for name in METHODS if not METHODS[name].exact and name != "auto"]
        methods = [*heuristics, "auto"]
    found: dict[str, Entrant] = {}
    for name, method in _named(methods):
        function, folder = method if isinstance(method, Imported) else (method, None)
        own_name = Options.checked(function).method
        if isinstance(function, str):
            found[function] = Entrant(function)
            continue
        name = unused_name(name or own_name, {*METHODS, *found})
        with folder.opened() if folder else nullcontext():
            digest = CodeDigest(function)
            pickled = _pickled(function, name, digest.modules)
        found[name] = Entrant(
            name, pickled, digest.text, folder.path if folder else None, digest.doubt
        )
    if not found:
        raise InputError("there are no methods to compare")
    return list(found.values())


def _named(methods: Any) -> Iterable[tuple[str | None, Any]]:
    if isinstance(methods, Mapping):  # our own methods keep their names
        return [
            (str(name), x)
            if callable(x) or isinstance(x, Imported)
            else (None, name if name in METHODS else x)
            for name, x in methods.items()
        ]
    several = isinstance(methods, Iterable) and not (isinstance(methods, str) or callable(methods))
    return [(None, x) for x in {id(x): x for x in (methods if several else [methods])}.values()]


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, item: Any) -> Any:
        """After ``from random import shuffle``, a copy of the generator would ignore `seed`."""
        if home := module_of_generator(item):
            return attrgetter("random.__self__"), (home,)
        return super().reducer_override(item)


def _dumps(function: Callable[..., Any]) -> bytes:
    _Pickler(file := io.BytesIO()).dump(function)
    return file.getvalue()


def _pickled(function: Callable[..., Any], name: str, own: Collection[ModuleType]) -> bytes:
    """The user's own modules go along if they can, so that a worker needs no files and runs the
    code that is loaded here. Otherwise the worker imports them."""
    added = [x for x in own if x.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    try:
        with suppress(Exception):
            for module in added:
                cloudpickle.register_pickle_by_value(module)
            return _dumps(function)
    finally:
        for module in added:
            with suppress(ValueError):
                cloudpickle.unregister_pickle_by_value(module)
    try:
        return _dumps(function)
    except Exception as error:
        raise InputError(
            f"the method {show(name)} cannot be sent to a worker ({cause(error)}): "
            "make that object inside the function"
        ) from None


# The folder in which each row's certificate is kept.

_log = logging.getLogger("forest_complexity")
_LONGEST_PART = 60  # characters of a graph's or a method's name in a file's


class Evidence:
    def __init__(self, folder: FilePath) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
            raise InputError(f"certificates must be the name of a folder, not {show(folder)}")
        self._folder = Path(folder)
        self.lacks_files = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot keep certificates in {folder}: {cause}") from None
        require_writable(self._folder / "certificate.json")

    def save(self, answer: Answer, graph: LabelledGraph, weights: Weights | None) -> Row:
        """Write the certificate with the user's labels, and return the row with the file's name."""
        row = answer.row
        if answer.partition is None or row.value is None:
            return row
        partition, name = answer.partition._replace(labels=graph.labels), _file_name(row)
        try:
            packed(partition, row.value, weights, answer.claims).save(self._folder / name)
        except InputError as error:
            self.lacks_files = True
            _log.warning(
                "No certificate for %s on %s: %s", *map(show, (row.method, row.graph)), error
            )
            return row
        return row._replace(certificate=name)

    def backs(self, row: Row, graph: LabelledGraph, weights: Weights | None) -> bool:
        """Whether a saved row's certificate is here, and holds."""
        if row.certificate != _file_name(row):
            return False
        try:
            value = check(graph, self._folder / row.certificate, in_order(graph, weights))
            return value == row.value
        except (InputError, InvalidCertificate):
            return False


def _file_name(row: Row) -> str:
    """Plain on every system. The hash keeps rows apart, even where case does not count."""
    graph, method = (
        "-".join(re.findall("[A-Za-z0-9]+", name))[-_LONGEST_PART:].lstrip("-") or "x"
        for name in (row.graph, row.method)
    )
    digest = hashlib.sha256(ascii(row.request()).encode()).hexdigest()[:12]
    return f"{graph}_{method}_{str(row.seed)[-_LONGEST_PART:]}_{digest}.json"


# From graphs, methods and seeds to jobs, and from their answers to the rows in order.


@dataclass
class _Case:
    """A graph that has been read. ``places`` are its rows, of which ``waiting`` are unfinished."""

    graph: LabelledGraph
    weights: Weights | None
    places: range
    waiting: int

    def task(self, row: Row, **fields: Any) -> Task:
        bare = LabelledGraph(range(self.graph.n), self.graph.tails, self.graph.heads)
        return Task(row, bare, self.weights, **fields)

    @cached_property
    def labelling(self) -> bytes:
        """What a user's function sees of the graph, beyond its edges."""
        return cloudpickle.dumps((self.graph.labels, own_attributes(self.graph)))

    @cached_property
    def labelling_digest(self) -> str:
        return hashlib.sha256(self.labelling).hexdigest()[:16]


@dataclass
class Plan:
    """``runs`` has a blank row for each method and seed. An unfinished row is None in ``rows``."""

    runs: Sequence[tuple[Entrant, Row]]
    weights: Any
    reading: Mapping[str, Any]
    file: ResultsFile | None
    evidence: Evidence | None
    reference: Reference
    bar: Any
    rows: list[Row | None] = field(default_factory=list)

    def jobs(self, listed: Sequence[Source]) -> Iterator[Job]:
        """Read each graph in its turn. Yield the rows that need a worker, and finish the others."""
        for source in listed:
            try:
                graph = source.load(self.reading)
                weights = None if self.weights is None else vertex_weights(graph, self.weights)
            except ManyGraphs as many:
                members = family(source, many)
                self.bar.total += (len(members) - 1) * len(self.runs)
                yield from self.jobs(members)
            except Exception as error:
                for place, (_, blank) in zip(self._places(), self.runs, strict=True):
                    self._finish(place, blank._replace(graph=source.name, error=cause(error)))
            else:
                case = _Case(graph, weights, self._places(), waiting=len(self.runs))
                facts = _facts(source, graph, weights)
                for place, (entrant, blank) in zip(case.places, self.runs, strict=True):
                    if job := self._job(case, place, entrant, blank._replace(**facts)):
                        yield job

    def _places(self) -> range:
        self.rows += [None] * len(self.runs)
        return range(len(self.rows) - len(self.runs), len(self.rows))

    def _job(self, case: _Case, place: int, entrant: Entrant, row: Row) -> Job | None:
        """The row's job. If it needs none, the row is finished, and the reference may follow."""
        try:
            if entrant.function:
                row = row._replace(labelling=case.labelling_digest)
        except Exception as error:
            why = f"its labels or attributes cannot be sent to a worker ({cause(error)})"
            return self._answered(case, place, Answer(row.failed(why)))
        saved = self.file and self.file.answer_to(row)
        if saved and (not self.evidence or self.evidence.backs(saved, case.graph, case.weights)):
            self._finish(place, saved._replace(public=row.public), is_new=False)
            return self._after_a_row(case)
        task = case.task(
            row,
            function=entrant.function,
            labelling=entrant.function and case.labelling,
            folder=entrant.folder,
            wants_certificate=self.evidence is not None,
        )
        return Job(task, partial(self._answered, case, place))

    def _answered(self, case: _Case, place: int, answer: Answer) -> Job | None:
        row = self.evidence.save(answer, case.graph, case.weights) if self.evidence else answer.row
        self._finish(place, row)
        return self._after_a_row(case)

    def _after_a_row(self, case: _Case) -> Job | None:
        """The reference comes after the graph's last row, as the rows may make it needless."""
        case.waiting -= 1
        if case.waiting:
            return None
        solved = {i: row for i in case.places if (row := self.rows[i]) and not row.error}
        if (request := self.reference.request(list(solved.values()))) is None:
            return None
        place = min(solved)
        return Job(case.task(request, is_timed=False), partial(self._note, place, solved[place]))

    def _note(self, place: int, row: Row, reference: Answer) -> None:
        if reference.row.error:
            _log.warning("No reference for %s: %s", show(row.graph), reference.row.error)
            return
        self.rows[place] = row = noted(row, reference.row)
        if self.file:
            self.file.append(row)

    def _finish(self, place: int, row: Row, is_new: bool = True) -> None:
        if self.file and is_new:
            self.file.append(row)
        self.rows[place] = row
        self.bar.update()


def _facts(source: Source, graph: LabelledGraph, weights: Weights | None) -> dict[str, Any]:
    """The fields of a row that tell of its graph."""
    edges = catalogue.fingerprint(graph)
    facts = {"graph": source.name, "vertices": graph.n, "edges": graph.m, "fingerprint": edges}
    if weights is not None:  # the tables are for unit weights
        weighted = hashlib.sha256(f"{edges} {weights.tolist()}".encode()).hexdigest()[:16]
        return facts | {"fingerprint": weighted}
    public = best_known.recognise(graph)
    return facts | {"instance": source.instance, "public": public and public.name}
