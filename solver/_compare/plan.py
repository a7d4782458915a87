"""From graphs, methods and seeds to jobs, and from their answers to the rows in order."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cloudpickle

from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.weights import Weights, vertex_weights
from forest_complexity._io.formats.graph6 import ManyGraphs
from forest_complexity.instances import internal

from .evidence import Evidence
from .methods import Entrant
from .results_file import ResultsFile
from .rows import Row
from .run import Job
from .sources import Source, family, own_attributes
from .task import Answer, Task, cause


@dataclass
class Plan:
    """``runs`` has a blank row for each method and seed. An unfinished row is None in ``rows``."""

    runs: Sequence[tuple[Entrant, Row]]
    weights: Any
    reading: Mapping[str, Any]
    file: ResultsFile | None
    evidence: Evidence | None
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
                for _, blank in self.runs:
                    self._finish(
                        self._place(), blank._replace(graph=source.name, error=cause(error))
                    )
            else:
                yield from self._jobs_on(source, graph, weights)

    def _jobs_on(
        self, source: Source, graph: LabelledGraph, weights: Weights | None
    ) -> Iterator[Job]:
        facts = _facts(source, graph, weights)
        bare = LabelledGraph(range(graph.n), graph.tails, graph.heads)
        labelling = None
        for entrant, blank in self.runs:
            row, place = blank._replace(**facts), self._place()
            saved = self.file and self.file.answer_to(row)
            if saved and (self.evidence is None or self.evidence.backs(saved, graph, weights)):
                self._finish(place, saved._replace(public=row.public), is_new=False)
                continue
            task = Task(row, bare, weights, wants_certificate=self.evidence is not None)
            if entrant.function:
                try:
                    labelling = labelling or cloudpickle.dumps(
                        (graph.labels, own_attributes(graph))
                    )
                except Exception as error:
                    why = f"its labels or attributes cannot be sent to a worker ({cause(error)})"
                    self._finish(place, row.failed(why))
                    continue
                task = task._replace(function=entrant.function, labelling=labelling)
            yield Job(task, partial(self._answered, place, graph, weights))

    def _place(self) -> int:
        self.rows.append(None)
        return len(self.rows) - 1

    def _answered(
        self, place: int, graph: LabelledGraph, weights: Weights | None, answer: Answer
    ) -> None:
        row = self.evidence.save(answer, graph, weights) if self.evidence else answer.row
        self._finish(place, row)

    def _finish(self, place: int, row: Row, is_new: bool = True) -> None:
        if self.file and is_new:
            self.file.append(row)
        self.rows[place] = row
        self.bar.update()


def _facts(source: Source, graph: LabelledGraph, weights: Weights | None) -> dict[str, Any]:
    """The fields of a row that tell of its graph."""
    edges = internal.fingerprint(graph)
    facts = {"graph": source.name, "vertices": graph.n, "edges": graph.m, "fingerprint": edges}
    if weights is not None:  # the tables are for unit weights
        weighted = hashlib.sha256(f"{edges} {weights.tolist()}".encode()).hexdigest()[:16]
        return facts | {"fingerprint": weighted}
    public = internal.recognise(graph)
    return facts | {"instance": source.instance, "public": public and public.name}
