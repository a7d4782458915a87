"""The files that a solve keeps, from the guard before it to the proof at its end.

Those are the checkpoint, the proof file, and the *steps*: the spool in which the proof's records
wait until the run ends. No failure of the disk or of memory here may cost the run its answer.
"""

import logging
import math
import os
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from .._errors import InputError, InvalidCertificate
from .._files.atomic import FilePath, errors_naming
from .._files.outputs import guard, kind_held, locked
from .._model.results import is_tight
from .._model.weights import Number
from .._proofs.referee import DAMAGE
from .._runtime.budget import Budget
from .._runtime.transcript import Spool, size_of
from .checkpoints import Checkpoint
from .problem import Problem, Task
from .proof_files import FiledPiece, ProofFile

_SPARE_BYTES = 4 * 2**20  # of the disk, for the certificate and the block that is being moved

_log = logging.getLogger("forest_complexity")


class Paths(NamedTuple):
    checkpoint: FilePath | None = None
    proof: FilePath | None = None
    steps: str | None = None


NO_PATHS = Paths()


class Shown(NamedTuple):
    """What the proof file shows when a run ends."""

    bound: Number | None = None  # None if there is no file
    is_cut: bool = False  # short, by a full disk
    is_final: bool = False  # it surely shows the optimum, so no later run needs the steps
    is_kept: bool = False  # it is the proof of an earlier run


def steps_file(checkpoint: FilePath | None, proof: FilePath | None) -> str | None:
    """The steps are beside the checkpoint, or else the proof. A pipe has no such place."""
    if proof is None:
        return None
    if checkpoint is not None:
        return os.fspath(checkpoint) + ".steps"
    if Path(proof).exists() and not Path(proof).is_file():
        return None
    return f"{Path(proof).resolve()}.steps"


@contextmanager
def held(checkpoint: FilePath | None, proof: FilePath | None, inputs: list[Any]) -> Iterator[Paths]:
    """Refuse files that the run must not write, and keep other runs off them during the block."""
    files = {"checkpoint": checkpoint, "proof": proof}
    guard(files, inputs)
    steps = steps_file(checkpoint, proof)
    if steps is not None:
        guard(files | {"the proof's steps": steps}, inputs)
    with ExitStack() as stack:
        for path in (checkpoint, proof if steps else None):
            if path is not None:
                stack.enter_context(locked(path))
        yield Paths(checkpoint, proof, steps)


def opened(paths: Paths, task: Task) -> tuple[Checkpoint | None, ProofFile | None]:
    """Read the checkpoint, and remove steps that a killed run has left and nothing names."""
    graph, weights = task.graph, task.weights
    checkpoint = None if paths.checkpoint is None else Checkpoint(paths.checkpoint, graph, weights)
    if paths.steps is not None and not (checkpoint and checkpoint.needs_steps):
        path = Path(paths.steps)  # the user never named it, so any other file there must stay
        if path.exists() and path.stat().st_size and kind_held(path) != "steps":
            raise InputError(f"cannot write {path}: it is not the steps of a proof. Move it away")
        with errors_naming(path):
            path.unlink(missing_ok=True)
    return checkpoint, None if paths.proof is None else ProofFile(paths.proof, graph, weights)


def kept_up_to_date(
    checkpoint: Checkpoint | None, problem: Problem
) -> AbstractContextManager[None]:
    return nullcontext() if checkpoint is None else checkpoint.kept(problem)


def prove(
    problem: Problem,
    solver: Callable[[Budget], None] | None,
    proof: ProofFile,
    checkpoint: Checkpoint | None,
    steps: str | None,
    budget: Budget,
) -> Shown:
    """Run the solver, if any, with its records kept, and leave the best proof in the file."""
    held_value = _start_from(proof, problem, budget)
    with TemporaryDirectory() if steps is None else nullcontext("") as folder:
        spool = Spool(Path(steps or Path(folder, "steps")), budget.workers, budget.stop)
        try:
            # A run that has succeeded must not be done all over again, and needs no steps.
            shown = (
                _kept(proof, problem, problem.best_value(), budget) if problem.task.starts else None
            )
            shown = shown or _proved(problem, solver, proof, checkpoint, spool, budget)
            if shown.is_kept:
                _update_partition(proof, problem, held_value)
            if checkpoint is not None and shown.is_final:
                checkpoint.drop_steps(problem)
            return shown
        finally:
            spool.close()
            if not (checkpoint and checkpoint.needs_steps):
                with suppress(OSError):
                    spool.path.unlink()


def _start_from(proof: ProofFile, problem: Problem, budget: Budget) -> Number:
    """The file's partition is one more start, so no worse one replaces it. Return its value."""
    if (partition := proof.partition()) is not None:
        with suppress(InvalidCertificate):
            problem.task = problem.task.starting_from(partition)
            problem.offer_starts(budget)
            return problem.task.starts[0][0]
    return math.inf


def _update_partition(proof: ProofFile, problem: Problem, held_value: Number) -> None:
    """An earlier run's proof stays, but gets this run's partition if that is better."""
    value, partition = problem.best()
    try:
        if value < held_value:
            with errors_naming(proof.path):
                proof.replace_partition(partition)
    except (InputError, MemoryError, *DAMAGE) as error:
        _log.warning("%s stays without this run's better partition: %s", proof.path, error)


def _kept(proof: ProofFile, problem: Problem, least: Number, budget: Budget) -> Shown | None:
    """What the file shows already, if it claims at least so much. Only its check gives credit."""
    claim, value = proof.claim(), problem.best_value()
    if not (claim and is_tight(least, claim) and is_tight(claim, value)):
        return None
    bound, (lower, _) = proof.checked(budget), problem.lower_bound()
    if bound is None:
        _log.warning("%s stays. It claims Λ ≥ %s, which was not checked.", proof.path, claim)
        return Shown(min(claim, lower), is_kept=True)
    if bound > lower:
        problem.known_lower = bound, "proof file"
    return Shown(bound, is_final=is_tight(value, bound), is_kept=True) if bound else None


def _proved(
    problem: Problem,
    solver: Callable[[Budget], None] | None,
    proof: ProofFile,
    checkpoint: Checkpoint | None,
    spool: Spool,
    budget: Budget,
) -> Shown:
    """Go on from the checkpoint's steps, gather the records, and write the file."""
    from .filing import file_all  # it loads the portfolios, which a plain heuristic never needs

    try:
        if checkpoint is not None:
            checkpoint.resume_steps(spool, budget)
    except OSError as error:
        cause = error.strerror or error
        _log.error("The saved answer stands, but cannot go on from %s: %s", spool.path, cause)
        return Shown()
    with kept_up_to_date(checkpoint, problem):
        follow = checkpoint.follow if checkpoint else lambda _: None
        pieces, rest = file_all(problem, spool, budget, solver, follow)
    try:
        with errors_naming(proof.path):
            return _written(problem, proof, pieces, rest, spool, checkpoint is not None, budget)
    except (InputError, MemoryError) as error:
        why = "out of memory" if isinstance(error, MemoryError) else error
        _log.error("The answer stands, but it has no proof file: %s", why)
        return Shown()


def _written(
    problem: Problem,
    proof: ProofFile,
    pieces: list[FiledPiece],
    rest: int,
    spool: Spool,
    is_saved: bool,
    budget: Budget,
) -> Shown:
    """Write the best proof whose records are on the disk, and for which there is room."""

    def within(size: int) -> list[FiledPiece]:
        """The pieces as the first so many bytes of the spool show them."""
        return [piece._replace(filed=piece.filed.within(size)) for piece in pieces]

    def bound_within(size: int) -> Number:
        return problem.scale.square(rest + sum(piece.lower for piece in within(size)))

    def room_needed(size: int) -> int:
        return sum(size_of(piece.filed.spans) for piece in within(size))

    is_cut = spool.state() is None  # after a last try for the records that wait
    size, free = spool.written, spool.free_bytes() - _SPARE_BYTES
    is_final = is_tight(problem.best_value(), bound_within(size))
    # A checkpoint's steps are copied if they can be, so that a kill meanwhile costs nothing.
    # If they cannot, they are used up for the optimum, and otherwise a shorter proof is copied.
    is_short_of_room = is_saved and room_needed(size) > free > 0
    uses_up = not is_saved or (is_short_of_room and is_final)
    if is_short_of_room and not is_final:
        size, is_cut = bisect(range(size), free, key=room_needed) - 1, True
    bound = bound_within(size)
    if proof.claim() > bound and (better := _kept(proof, problem, bound, budget)):
        return better._replace(is_cut=is_cut)
    proof.write(bound, problem.scale.unit, within(size), problem.best()[1], spool, uses_up)
    lower, argument = problem.lower_bound()
    if bound > lower:  # by less rounding
        problem.known_lower = bound, argument
    if is_cut:
        _log.error("The disk had room only for a proof of Λ ≥ %s.", bound)
    return Shown(bound, is_cut, is_final)
