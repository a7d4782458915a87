"""Saving a run as it goes, and going on from what was saved."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from forest_complexity._core.open_proof import Filed
from forest_complexity._core.transcript import Spool, size_of
from forest_complexity._data.certificates.file import Contents
from forest_complexity._data.errors import InputError
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.weights import Weights

from . import checkpoint_file
from .checkpoint_file import Saved, Standing

if TYPE_CHECKING:
    from forest_complexity._core.component import Component

# The wait between saves, which is the most work that a kill can lose, grows with the run.
_SHORTEST_WAIT, _LONGEST_WAIT, _SHARE_OF_THE_RUN = 0.2, 30.0, 0.01  # seconds, seconds, a fraction
_TIMES_THE_SAVE = 20  # and it is never less than this, so saving takes little of the time

_log = logging.getLogger("forest_complexity")


class Checkpoint:
    """Reads the file at once, and refuses one that is damaged or for another problem."""

    def __init__(self, path: FilePath, graph: LabelledGraph, weights: Weights) -> None:
        self._path, self._identity = path, checkpoint_file.identify(graph, weights)
        saved = checkpoint_file.load(path, self._identity)
        self.certificate = saved and saved.certificate
        self._standings = saved.components if saved else {}
        self._spool_state = saved.spool if saved else None
        self._spool: Spool | None = None
        self._followed: list[tuple[str, Component]] = []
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

    def follow(self, component: "Component") -> None:
        """Restore the component, and save it from now on."""
        key = _key(component)
        if (standing := self._standings.get(key)) is not None:
            component.prove(standing.lower, standing.argument)
            component.open_proof, component.filed = standing.open_proof, standing.filed
        self._followed.append((key, component))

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
            checkpoint_file.save(self._path, self._identity, saved, is_last)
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
            key: Standing(each.lower, each.argument, each.open_proof, each.filed)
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
