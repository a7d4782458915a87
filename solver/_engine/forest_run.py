"""One run of the engine for Λ, with its checkpoint, its cluster and its proof file."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from tempfile import TemporaryFile
from types import ModuleType
from typing import TYPE_CHECKING, Any

from forest_complexity._core.budget import Budget
from forest_complexity._core.transcript import Spool
from forest_complexity._data.certificates.file import Claims, Contents
from forest_complexity._data.certificates.forest import Certificate, from_contents, packed
from forest_complexity._data.certificates.result import Result
from forest_complexity._data.checker import evaluate
from forest_complexity._data.errors import InputError
from forest_complexity._data.files import FilePath
from forest_complexity._data.partition import Partition
from forest_complexity._data.version import __version__
from forest_complexity._data.weights import Number

from .check import read_partition
from .cluster import Cluster
from .run import Run
from .saving.checkpoint import Checkpoint

if TYPE_CHECKING:
    from forest_complexity._core.arrays import Ints
    from forest_complexity._core.component import Component

    from .problem import Objective, Problem
    from .saving.proof_file import ProofWriter

_SET_UPS_TO_SAVE = 10  # how long saving a checkpoint takes
_METHOD_SHARE = 0.65  # of a time limit, if the rest must bring a proof file up to date

_log = logging.getLogger("forest_complexity")


class ForestRun(Run[Partition, Result]):
    result_type = Result
    scheduler: str | None = None
    _checkpoint: Checkpoint | None = None
    _writer: "ProofWriter | None" = None
    _proof_bound: Number | None = None

    def file(self, path: FilePath) -> None:
        """Write a proof. Enumeration leaves none, so tiny components go to the search."""
        from .saving.proof_file import ProofWriter

        self._writer = ProofWriter(path, self.graph, self.weights)
        self.method = self.method._replace(enumerates=False)

    def finish(self) -> Result:
        return replace(super().finish(), proof_bound=self._proof_bound)

    def resume(self, path: FilePath) -> None:
        self._checkpoint = Checkpoint(path, self.graph, self.weights)
        if (saved := self._checkpoint.certificate) is not None:
            self.accept(read_partition(self.graph, from_contents(saved)))
            self.known_lower = saved.claims[:2] if saved.claims else self.known_lower

    @contextmanager
    def attend(self, problem: "Problem", budget: Budget) -> Iterator[Budget]:
        def best() -> Contents:
            found = self.answer_from(problem.numbers())
            answers = [(self.evaluate(found), found), *self.answers]
            value, answer = min(answers, key=lambda pair: pair[0])
            lower, argument = self.lower_bound()
            claims = Claims(min(lower, value), argument, __version__)
            return Contents(answer, value, self.given_weights, claims)

        with ExitStack() as stack:
            if self._checkpoint is not None:
                if self._writer is not None:
                    self._spool = stack.enter_context(self._checkpoint.spool())
                components = [kind.component for kind in problem.kinds]
                stack.enter_context(self._checkpoint.kept(components, best))
            elif self._writer is not None:
                self._spool = Spool(stack.enter_context(TemporaryFile(dir=self._writer.folder)))
            if self.scheduler is not None:
                budget = replace(budget, cluster=stack.enter_context(Cluster(self.scheduler)))
            yield budget

    def improve(self, problem: "Problem", module: ModuleType, budget: Budget) -> None:
        if self._writer is None:
            super().improve(problem, module, budget)
            return
        from . import filing

        for kind in problem.kinds:
            filing.attach(kind.component, self._spool)
        if self.method.searches:
            super().improve(problem, module, budget.share(_METHOD_SHARE if budget.timed else 1))
        pieces = filing.file_all(problem, self._spool, budget, solves=self.method.searches)
        filed = sum(len(copies) * filed.lower for copies, filed in pieces)
        bound = problem.scale.square(filed + problem.unopened_lower())
        try:
            self._proof_bound = self._writer.write(bound, problem.scale.unit, pieces, self._spool)
        except InputError as error:
            _log.error("The answer stands, but it has no proof file: %s", error)
            return
        lower, argument = self.lower_bound()
        if self._proof_bound > lower:  # by less rounding, or as a better file was there
            self.known_lower = (
                self._proof_bound,
                "proof file" if self._proof_bound > bound else argument,
            )

    def objective(self, module: ModuleType) -> "Objective":
        from forest_complexity._core.pricing import price
        from forest_complexity._exact import tiny
        from forest_complexity._lower_bounds.closed_forms import prove_closed_forms
        from forest_complexity.heuristics.tree_layering import first_answer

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
        from forest_complexity._exact import tiny

        if self.method.searches and self.options.workers > 1 and self.graph.n > tiny.MOST_VERTICES:
            from forest_complexity._core.kernel_types.bits import words_for
            from forest_complexity._exact.search.prover import QUICK_VERTICES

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
