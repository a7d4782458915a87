"""Saving a run as it goes, and going on from there.

A checkpoint holds the best certificate, and a `Standing` for each component. If the run is to write
a proof, it also names the *steps*: the first so many bytes of the spool, where the standings'
records are. docs/appendix/proof-files.md states the format.
"""

import hashlib
import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._files.atomic import FilePath, write_atomically
from .._files.envelope import errors_naming, version_of
from .._model import certificate_files
from .._model.certificate_files import Contents, plain_labels
from .._model.certificates import from_contents
from .._model.given import given_partition
from .._model.graph import LabelledGraph
from .._model.weights import Weights
from .._release import is_trusted
from .._runtime.budget import Budget
from .._runtime.component import Component
from .._runtime.supervise import repeating
from .._runtime.transcript import Filed, Round, Spool, size_of
from .problem import Kind, Problem, Task

_KIND, _VERSION = "checkpoint", 2

# The wait between saves, which is the most work that a kill can lose, grows with the run.
_SHORTEST_WAIT, _LONGEST_WAIT, _SHARE_OF_THE_RUN = 0.2, 30.0, 0.01  # seconds, seconds, a fraction
_TIMES_THE_SAVE = 20  # and it is never less than this, so saving takes little of the time

_log = logging.getLogger("forest_complexity")


class Standing(NamedTuple):
    """How far the proof for one component has come."""

    lower: float
    argument: str
    open_round: Round | None = None
    filed: Filed = Filed()


class Checkpoint:
    """Reads the file at once, and refuses one that is damaged or for another problem."""

    def __init__(self, path: FilePath, graph: LabelledGraph, weights: Weights) -> None:
        self._path, self._identity = path, _identify(graph, weights)
        self._best: Contents | None = None
        self._standings: dict[str, Standing] = {}  # by the `_key` of each component
        self._steps: tuple[int, str] | None = None  # their size and digest
        self._spool: Spool | None = None
        self._followed: list[tuple[str, Kind]] = []
        self._has_failed = False
        with errors_naming(os.fspath(path)):
            if (fields := _read(path, self._identity)) is not None:
                self._load(fields)
        self._saved_steps: tuple[int, str] | None = self._steps  # as the file on the disk has them

    def _load(self, fields: dict[str, Any]) -> None:
        self._best = best = certificate_files.contents(fields["certificate"])
        if fields["version"] == 1:  # its search was unsound, so only other arguments are believed
            if best.claims and not is_trusted(best.claims.argument, None):
                self._best = best._replace(claims=None)
            return
        for key, row in fields["components"].items():
            lower, argument, begun, filed = _as_tuples(row)
            self._standings[key] = Standing(lower, argument, begun and Round(*begun), Filed(*filed))
        self._steps = _as_tuples(fields["spool"])

    def resumed(self, task: Task) -> Task:
        """The task with the answer and the lower bound that were saved, if any."""
        if self._best is None:
            return task
        task = task.starting_from(given_partition(task.graph, from_contents(self._best)))
        return task._replace(known_lower=self._best.claims[:2]) if self._best.claims else task

    @property
    def needs_steps(self) -> bool:
        """Whether a later run may go on from the spool. A failed save leaves the file as it was."""
        return any(steps and steps[0] for steps in (self._steps, self._saved_steps))

    def resume_steps(self, spool: Spool, budget: Budget) -> None:
        """Take over the records of earlier runs. If they are gone or damaged, do without."""
        self._spool, (size, digest) = spool, self._steps or (0, "")
        if size and not spool.take_over(size, digest, budget.expired):
            _log.warning("%s is missing or damaged, so the proof file starts again.", spool.path)
            spool.close()
            spool.path.unlink(missing_ok=True)
            self._saved_steps = None
            self._forget_steps()

    def drop_steps(self, problem: Problem) -> None:
        """Save it without the records, which no later run will need."""
        self._spool, self._followed = None, []
        self._forget_steps()
        self._save(problem)

    def _forget_steps(self) -> None:
        self._steps = None
        self._standings = {key: Standing(*each[:2]) for key, each in self._standings.items()}

    def follow(self, kind: Kind) -> None:
        """Restore the component, and save it from now on."""
        key = _key(kind.component)
        if (standing := self._standings.get(key)) is not None:
            kind.component.prove(standing.lower, standing.argument)
            kind.notebook.open_round, kind.notebook.filed = standing.open_round, standing.filed
        self._followed.append((key, kind))

    @contextmanager
    def kept(self, problem: Problem) -> Iterator[None]:
        """Restore the open components, and save while the block runs and at its end."""
        for kind in problem.kinds:
            self.follow(kind)
        try:
            with repeating(lambda: self._save(problem, is_last=False), _waits()):
                yield
        finally:
            self._save(problem)

    def _save(self, problem: Problem, is_last: bool = True) -> None:
        """A full disk or a want of memory must not cost the run, and the next save tries again."""
        try:
            self._note_standings()
            write_atomically(self._path, self._as_text(problem), is_last=is_last)
            self._saved_steps, self._has_failed = self._steps, False
        except (InputError, OSError, MemoryError) as error:
            if not self._has_failed:
                cause = "out of memory" if isinstance(error, MemoryError) else error
                _log.warning("The run goes on, but its checkpoint is out of date: %s", cause)
            self._has_failed = True

    def _note_standings(self) -> None:
        """The last standings stay, unless all records that the new ones rest on are on the disk."""
        # They are read first, so the certificate and the spool's state are at least as new.
        standings = {}
        for key, kind in list(self._followed):
            component, book = kind.component, kind.notebook
            standings[key] = Standing(
                component.lower, component.argument, book.open_round, book.filed
            )
        if (spool := self._spool) is not None:
            # While a search is open, its last round must be both here and in the proof file.
            spool.reserved = sum(size_of(s.filed.spans) for s in standings.values() if s.open_round)
            if (state := spool.state()) is None:
                return
            spool.sync()
            self._steps = state
        self._standings |= standings

    def _as_text(self, problem: Problem) -> str:
        value, answer = problem.best()
        best = Contents(answer, value, problem.task.given_weights, problem.claims(value))
        fields = {
            "format": f"forest-complexity {_KIND}",
            "version": _VERSION,
            **self._identity,
            "certificate": json.loads(certificate_files.as_text(best)),
            "components": {
                key: [lower, argument, begun, [filed.lower, filed.spans]]
                for key, (lower, argument, begun, filed) in self._standings.items()
            },
            "spool": self._steps,
        }
        return json.dumps(fields | {"checksum": _digest(fields)}, separators=(",", ":")) + "\n"


def _waits() -> Iterator[float]:
    """The seconds to wait before each save."""
    started, wait = time.monotonic(), _SHORTEST_WAIT
    while True:
        due = time.monotonic() + wait
        yield wait
        now = time.monotonic()  # the save has ended
        wait = min(_LONGEST_WAIT, max(_SHORTEST_WAIT, _SHARE_OF_THE_RUN * (now - started)))
        wait = max(wait, _TIMES_THE_SAVE * (now - due))


def _read(path: FilePath, identity: dict[str, str]) -> dict[str, Any] | None:
    """The fields that were saved, or None if there is no file yet, or an empty one."""
    advice = "Name another file, or delete this one to start afresh"
    try:
        if not (data := Path(path).read_bytes()):
            return None
        fields: dict[str, Any] = json.loads(data)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read the checkpoint: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is no checkpoint, or a damaged one ({error}). {advice}") from None
    version_of(fields, _KIND, _VERSION)
    if fields.pop("checksum", None) != _digest(fields):
        raise InputError(f"the checkpoint is damaged: its checksum does not match. {advice}")
    for key, other in (("graph", "another graph"), ("weights", "other weights")):
        if fields[key] != identity[key]:
            raise InputError(f"the checkpoint is for {other}. {advice}")
    return fields


def _identify(graph: LabelledGraph, weights: Weights) -> dict[str, str]:
    """Digests of the graph and of its weights, which do not depend on the order of the vertices."""
    names = [json.dumps(label) for label in plain_labels(graph.labels)]
    order = sorted(range(graph.n), key=names.__getitem__)
    rank = np.argsort(order)
    ends = np.sort([rank[graph.tails], rank[graph.heads]], axis=0)
    edges = np.sort(ends[0] * graph.n + ends[1]).astype("<i8")
    numbers = [int(x) if x == int(x) else x for x in weights[order].tolist()]
    return {
        "graph": _digest([[names[v] for v in order], hashlib.sha256(edges.tobytes()).hexdigest()]),
        "weights": _digest(numbers),
    }


def _key(component: Component) -> str:
    """Cases name vertices by number, so they hold only for the very same arrays."""
    indptr, indices, weights = component.graph
    arrays = indptr.astype("<i8"), indices.astype("<i8"), weights.astype("<f8")
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def _as_tuples(content: Any) -> Any:
    return tuple(map(_as_tuples, content)) if isinstance(content, list) else content


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
