"""Saving a run as it goes, and going on from there. docs/appendix/proof-files.md has the format."""

import hashlib
import json
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._files.atomic import FilePath, write_atomically
from .._files.envelope import errors_naming, version_of
from .._model import certificate_files as certificate_file
from .._model.certificate_files import Contents, plain_labels
from .._model.graph import LabelledGraph
from .._model.weights import Weights
from .._release import is_trusted
from .._runtime.transcript import Filed, OpenProof, Spool, size_of

if TYPE_CHECKING:
    from .._runtime.component import Component
    from .problem import Kind

# A checkpoint as JSON. docs/appendix/proof-files.md states the format.

# Of an older version, only the certificate is kept. The search of version 1 was unsound.
_KIND, _VERSION = "checkpoint", 2


class Standing(NamedTuple):
    """How far the proof for one component has come."""

    lower: float
    argument: str
    open_proof: OpenProof | None
    filed: Filed


class Saved(NamedTuple):
    certificate: Contents  # its claims hold the lower bound
    components: dict[str, Standing]  # by the digest of their arrays
    spool: tuple[int, str] | None  # the size and digest of the records that spans refer to


def identify(graph: LabelledGraph, weights: Weights) -> dict[str, str]:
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


def save(path: FilePath, identity: dict[str, str], saved: Saved, is_last: bool) -> None:
    fields: dict[str, Any] = {
        "format": f"forest-complexity {_KIND}",
        "version": _VERSION,
        **identity,
    }
    fields["certificate"] = json.loads(certificate_file.as_text(saved.certificate))
    fields["components"] = {
        key: [lower, argument, proof, [filed.lower, filed.spans]]
        for key, (lower, argument, proof, filed) in saved.components.items()
    }
    fields["spool"] = saved.spool
    fields["checksum"] = _digest(fields)
    write_atomically(path, json.dumps(fields, separators=(",", ":")) + "\n", is_last=is_last)


def load(path: FilePath, identity: dict[str, str]) -> Saved | None:
    """What was saved, or None if there is no file yet, or an empty one."""
    name = os.fspath(path)
    try:
        data = Path(path).read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{name}: cannot read the checkpoint: {error.strerror}") from None
    if not data:
        return None
    with errors_naming(name):
        fields = _checked(data, identity)
        certificate = certificate_file.contents(fields["certificate"])
    if fields["version"] < _VERSION:
        is_sound = certificate.claims and is_trusted(certificate.claims.argument, None)
        return Saved(certificate if is_sound else certificate._replace(claims=None), {}, None)
    components = {}
    for key, standing in fields["components"].items():
        lower, argument, proof, filed = _as_tuples(standing)
        components[key] = Standing(lower, argument, proof and OpenProof(*proof), Filed(*filed))
    return Saved(certificate, components, _as_tuples(fields["spool"]))


def _as_tuples(content: Any) -> Any:
    return tuple(map(_as_tuples, content)) if isinstance(content, list) else content


def _checked(data: bytes, identity: dict[str, str]) -> dict[str, Any]:
    advice = "Name another file, or delete this one to start afresh"
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is no checkpoint, or a damaged one ({error}). {advice}") from None
    version_of(fields, _KIND, _VERSION)
    if fields.pop("checksum", None) != _digest(fields):
        raise InputError(f"the checkpoint is damaged: its checksum does not match. {advice}")
    for key, other in (("graph", "another graph"), ("weights", "other weights")):
        if fields[key] != identity[key]:
            raise InputError(f"the checkpoint is for {other}. {advice}")
    return fields


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


# Saving a run as it goes, and going on from what was saved.

# The wait between saves, which is the most work that a kill can lose, grows with the run.
_SHORTEST_WAIT, _LONGEST_WAIT, _SHARE_OF_THE_RUN = 0.2, 30.0, 0.01  # seconds, seconds, a fraction
_TIMES_THE_SAVE = 20  # and it is never less than this, so saving takes little of the time

_log = logging.getLogger("forest_complexity")


class Checkpoint:
    """Reads the file at once, and refuses one that is damaged or for another problem."""

    def __init__(self, path: FilePath, graph: LabelledGraph, weights: Weights) -> None:
        self._path, self._identity = path, identify(graph, weights)
        saved = load(path, self._identity)
        self.certificate = saved and saved.certificate
        self._standings = saved.components if saved else {}
        self._spool_state = saved.spool if saved else None
        self._spool: Spool | None = None
        self._followed: list[tuple[str, Kind]] = []
        self._has_failed = False

    def resume_steps(self, spool: Spool) -> None:
        """Take over the records of earlier runs. If they are gone or damaged, do without."""
        self._spool, (size, digest) = spool, self._spool_state or (0, "")
        if size and not spool.take_over(size, digest):
            _log.warning("%s is missing or damaged, so the proof file starts again.", spool.path)
            spool.close()
            spool.path.unlink(missing_ok=True)
            self._forget_steps()

    @property
    def needs_steps(self) -> bool:
        return self._spool_state is not None and self._spool_state[0] > 0

    def drop_steps(self, best: Callable[[], Contents]) -> None:
        """Save it without the records, which no later run will need."""
        self._spool, self._followed = None, []
        self._forget_steps()
        self._save(best)

    def _forget_steps(self) -> None:
        self._spool_state = None
        for key, (lower, argument, _, _) in self._standings.items():
            self._standings[key] = Standing(lower, argument, None, Filed())

    def follow(self, kind: "Kind") -> None:
        """Restore the component, and save it from now on."""
        key = _key(kind.component)
        if (standing := self._standings.get(key)) is not None:
            kind.component.prove(standing.lower, standing.argument)
            kind.notebook.open_round, kind.notebook.filed = standing.open_proof, standing.filed
        self._followed.append((key, kind))

    @contextmanager
    def kept(self, best: Callable[[], Contents]) -> Iterator[None]:
        """Save the components and the best certificate while the block runs, and at its end."""
        ended = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            saving = pool.submit(_repeat, lambda: self._save(best, is_last=False), ended)
            try:
                yield
            finally:
                ended.set()
                saving.result()
                self._save(best)

    def _save(self, best: Callable[[], Contents], is_last: bool = True) -> None:
        """A full disk or a want of memory must not cost the run, and the next save tries again."""
        try:
            self._note_standings()
            saved = Saved(best(), self._standings, self._spool_state)
            save(self._path, self._identity, saved, is_last)
            self._has_failed = False
        except (InputError, OSError, MemoryError) as error:
            if not self._has_failed:
                cause = "out of memory" if isinstance(error, MemoryError) else error
                _log.warning("The run goes on, but its checkpoint is out of date: %s", cause)
            self._has_failed = True

    def _note_standings(self) -> None:
        """The last standings stay, unless all records that the new ones rest on are on the disk."""
        # They are read first, so the certificate and the spool's state are at least as new.
        standings = {
            key: Standing(
                each.component.lower,
                each.component.argument,
                each.notebook.open_round,
                each.notebook.filed,
            )
            for key, each in list(self._followed)
        }
        if (spool := self._spool) is not None:
            # While a search is open, its last round must be both here and in the proof file.
            spool.reserved = sum(size_of(s.filed.spans) for s in standings.values() if s.open_proof)
            if (state := spool.state()) is None:
                return
            spool.sync()
            self._spool_state = state
        self._standings |= standings


def _key(component: "Component") -> str:
    """Cases name vertices by number, so they hold only for the very same arrays."""
    indptr, indices, weights = component.graph
    arrays = indptr.astype("<i8"), indices.astype("<i8"), weights.astype("<f8")
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def _repeat(save: Callable[[], None], ended: threading.Event) -> None:
    started, wait = time.monotonic(), _SHORTEST_WAIT
    while not ended.wait(wait):
        before = time.monotonic()
        save()
        now = time.monotonic()
        wait = min(_LONGEST_WAIT, max(_SHORTEST_WAIT, _SHARE_OF_THE_RUN * (now - started)))
        wait = max(wait, _TIMES_THE_SAVE * (now - before))
