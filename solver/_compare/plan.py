"""From graphs, methods and seeds to jobs, and from their answers to the rows in order."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import cloudpickle

from forest_complexity.instances import best_known, catalogue

from .._errors import show
from .._input.formats.graph6 import ManyGraphs
from .._model.graph import LabelledGraph
from .._model.weights import Weights, vertex_weights
from .entrants import Entrant
from .pool import Job
from .results_file import Evidence, ResultsFile
from .rows import Reference, Row, cause, noted
from .sources import Source, family, own_attributes
from .task import Answer, Task

_log = logging.getLogger("forest_complexity")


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
    return facts | {"instance": source.instance_of(graph), "public": public and public.name}
