"""One run of the engine for Λ, with its checkpoint, its cluster and its proof file."""

import logging
from bisect import bisect
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from .._errors import InputError
from .._files.atomic import FilePath, errors_naming
from .._model.certificate_files import Claims, Contents
from .._model.certificates import Certificate, from_contents, packed
from .._model.forest_checker import evaluate
from .._model.graph import Partition
from .._model.results import Result, is_tight
from .._model.weights import Number
from .._release import __version__
from .._runtime.budget import Budget
from .._runtime.cluster import Cluster
from .._runtime.transcript import Spool, size_of
from .check import read_partition
from .checkpoints import Checkpoint
from .run import Run
from .steps_file import remove_stale_steps

if TYPE_CHECKING:
    from .._kernels.arrays import Ints
    from .._runtime.component import Component
    from .problem import Objective, Problem
    from .proof_files import FiledPiece, ProofFile

_SET_UPS_TO_SAVE = 10  # how long saving a checkpoint takes
# Of a time limit, if the rest must bring a proof file up to date. On small components the method
# keeps nearly all its own records, so little is left to do.
_METHOD_SHARE, _METHOD_SHARE_IF_SMALL = 0.65, 0.9
_SPARE_BYTES = 4 * 2**20  # of the disk, for the certificate and the block that is being moved

_log = logging.getLogger("forest_complexity")


class ForestRun(Run[Partition, Result]):
    result_type = Result
    scheduler: str | None = None
    _checkpoint: Checkpoint | None = None
    _proof: "ProofFile | None" = None
    _proof_bound: Number | None = None
    _proof_is_cut = False

    def file(self, path: FilePath, steps: str | None) -> None:
        """Write a proof, whose records wait in the file ``steps``. Call it after `resume`."""
        from .proof_files import ProofFile

        is_named = self._checkpoint is not None and self._checkpoint.needs_steps
        if steps is not None and not is_named:
            remove_stale_steps(steps)
        self._proof, self._steps = ProofFile(path, self.graph, self.weights), steps

    def finish(self) -> Result:
        result = super().finish()
        return replace(result, proof_bound=self._proof_bound, _proof_is_cut=self._proof_is_cut)

    def resume(self, path: FilePath) -> None:
        self._checkpoint = Checkpoint(path, self.graph, self.weights)
        if (saved := self._checkpoint.certificate) is not None:
            self.accept(read_partition(self.graph, from_contents(saved)))
            self.known_lower = saved.claims[:2] if saved.claims else self.known_lower

    def improve(self, problem: "Problem", run: Any, budget: Budget) -> None:
        with ExitStack() as stack:
            if self.scheduler is not None:
                budget = replace(budget, cluster=stack.enter_context(Cluster(self.scheduler)))
            if self._proof is None:
                with self._saved():
                    super().improve(problem, run, budget)
                return
            steps = self._steps or Path(stack.enter_context(TemporaryDirectory()), "steps")
            spool = Spool(Path(steps), budget)
            try:
                self._prove(self._proof, spool, run, budget)
            finally:
                spool.close()
                if self._checkpoint is None or not self._checkpoint.needs_steps:
                    with suppress(OSError):
                        spool.path.unlink()

    def _saved(self) -> AbstractContextManager[None]:
        """A block during which the checkpoint, if there is one, is kept up to date."""
        if self._checkpoint is None:
            return nullcontext()
        for kind in self._problem.kinds:
            self._checkpoint.follow(kind)
        return self._checkpoint.kept(self._best)

    def _best(self) -> Contents:
        found = self.answer_from(self._problem.numbers())
        answers = [(self.evaluate(found), found), *self.answers]
        value, answer = min(answers, key=lambda pair: pair[0])
        lower, argument = self.lower_bound()
        claims = Claims(min(lower, value), argument, __version__)
        return Contents(answer, value, self.given_weights, claims)

    def _value(self) -> Number:
        found = self._problem.scale.square(self._problem.value)
        return min([found, *(value for value, _ in self.answers)])

    def _prove(self, proof: "ProofFile", spool: Spool, run: Any, budget: Budget) -> None:
        """Run the method with its records kept, and leave the best proof in the file."""
        from .._exact.search.prover import QUICK_VERTICES
        from . import filing

        problem, checkpoint, searches = self._problem, self._checkpoint, self.method.searches
        try:
            if checkpoint is not None:
                checkpoint.resume_steps(spool)
        except OSError as error:
            cause = error.strerror or error
            _log.error("The saved answer stands, but cannot go on from %s: %s", spool.path, cause)
            return
        pieces = None
        with self._saved():
            # A run that has succeeded leaves no steps, and must not be done all over again.
            if not (self.answers and self._keeps_proof(proof, self._value(), budget)):
                for kind in problem.kinds:
                    filing.attach(kind, spool)
                if searches:
                    is_small = problem.largest_size <= QUICK_VERTICES
                    share = _METHOD_SHARE_IF_SMALL if is_small else _METHOD_SHARE
                    super().improve(problem, run, budget.share(share if budget.timed else 1))
                follow = checkpoint.follow if checkpoint else lambda _: None
                pieces, rest = filing.file_all(problem, spool, budget, searches, follow)
        try:
            if pieces is not None:
                with errors_naming(proof.path):
                    self._write_proof(proof, pieces, rest, spool, budget)
        except (InputError, MemoryError) as error:
            why = "out of memory" if isinstance(error, MemoryError) else error
            _log.error("The answer stands, but it has no proof file: %s", why)

    def _write_proof(
        self,
        proof: "ProofFile",
        pieces: list["FiledPiece"],
        rest: int,
        spool: Spool,
        budget: Budget,
    ) -> None:
        """Write the best proof whose records are on the disk, and for which there is room."""
        scale, checkpoint = self._problem.scale, self._checkpoint

        def within(size: int) -> list["FiledPiece"]:
            return [piece._replace(filed=piece.filed.within(size)) for piece in pieces]

        def shown(size: int) -> Number:
            return scale.square(rest + sum(len(c) * filed.lower for c, filed in within(size)))

        def room_needed(size: int) -> int:
            return sum(size_of(piece.filed.spans) for piece in within(size))

        self._proof_is_cut = spool.state() is None  # after a last try for the records that wait
        size, free = spool.written, spool.free_bytes() - _SPARE_BYTES
        is_optimal = is_tight(self._value(), shown(size))
        # A checkpoint's steps are copied if they can be, so that a kill meanwhile costs nothing.
        # If they cannot, they are given up only for the optimum.
        is_short_of_room = checkpoint is not None and room_needed(size) > free > 0
        if is_short_of_room and not is_optimal:
            size, self._proof_is_cut = bisect(range(size), free, key=room_needed) - 1, True
        bound, uses_up = shown(size), checkpoint is None or (is_short_of_room and is_optimal)
        if not (proof.claim() > bound and self._keeps_proof(proof, bound, budget)):
            proof.write(bound, scale.unit, within(size), spool, uses_up)
            self._proof_bound, (lower, argument) = bound, self.lower_bound()
            if bound > lower:  # by less rounding
                self.known_lower = bound, argument
            if self._proof_is_cut:
                _log.error("The disk had room only for a proof of Λ ≥ %s.", bound)
        if checkpoint is not None and is_optimal:
            checkpoint.drop_steps(self._best)

    def _keeps_proof(self, proof: "ProofFile", least: Number, budget: Budget) -> bool:
        """Whether the file has a proof of at least so much already. Only its check gives credit."""
        claim = proof.claim()
        if not (claim and is_tight(least, claim) and is_tight(claim, self._value())):
            return False
        shown, (lower, _) = proof.checked(budget), self.lower_bound()
        if shown is None:
            _log.warning("%s stays. It claims Λ ≥ %s, which was not checked.", proof.path, claim)
            self._proof_bound = min(claim, lower)
        elif shown:
            self._proof_bound = shown
            if shown > lower:
                self.known_lower = shown, "proof file"
        return shown != 0

    def objective(self) -> "Objective":
        from forest_complexity.heuristics.heights import first_answer

        from .._exact import tiny
        from .._kernels.pricing import price
        from .._lower_bounds.closed_forms import prove_closed_forms
        from .problem import Objective

        def begin(component: "Component", budget: Budget) -> None:
            if self.method.anytime:
                first_answer(component)
            if not budget.stop.is_set():
                prove_closed_forms(component)

        return Objective(price, begin, tiny.solve_tiny, tiny.MOST_VERTICES)

    def finishing_seconds(self, set_up: float) -> float:
        return set_up * (1 if self._checkpoint is None else 1 + _SET_UPS_TO_SAVE)

    def prepare(self) -> None:
        from .._exact import tiny

        if self.method.searches and self.options.workers > 1 and self.graph.n > tiny.MOST_VERTICES:
            from .._exact.search.prover import QUICK_VERTICES
            from .._kernels.bits import words_for
            from .warm_up import share_next_compile

            # The search sees only small pieces of a large graph.
            share_next_compile(words_for(self.graph.n) if self.graph.n <= QUICK_VERTICES else 1)

    def answer_from(self, numbers: "Ints") -> Partition:
        return Partition.quotient(self.graph, numbers)

    def numbers_of(self, answer: Partition) -> Any:
        return answer.bags

    def evaluate(self, answer: Partition) -> Number:
        return evaluate(self.graph, answer, self.weights)

    def certificate(self, answer: Partition, value: Number, claims: Claims) -> Certificate:
        return packed(answer, value, self.given_weights, claims)
