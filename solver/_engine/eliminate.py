"""`eliminate`: the engine, run for the elimination complexity Γ."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._model.certificate_files import Claims
from .._model.certificates import EliminationCertificate, packed_ordering
from .._model.elimination_checker import evaluate_ordering
from .._model.given import given_ordering
from .._model.graph import Ordering
from .._model.results import EliminationResult, Progress
from .._model.weights import Number
from .._runtime import rates
from .options import ELIMINATION, Options
from .run import Run

if TYPE_CHECKING:
    from .._kernels.arrays import Ints
    from .problem import Objective

_SET_UPS_A_CHECK = 3  # for the checker's work on arrays, before its loop over the vertices
_UNEQUAL_WEIGHTS = 1.7  # times as long for that loop, which then adds long integers


def eliminate(
    graph: Any,
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    initial: Any = None,
    on_progress: Callable[[Progress], Any] | None = None,
) -> EliminationResult:
    """Find an ordered partition of small value D, check it, and bound Γ from below.

    Reveal the vertices block by block. A block's *rim* is the set of hidden vertices next to the
    revealed components that the block meets, and

        D = Σ over blocks (weight of the block + weight of its rim)².

    The elimination complexity Γ is the least D. It is never above Λ, and may stand for it in
    McDiarmid's bound under the same hypotheses.

    Parameters
    ----------
    graph, weights, time_limit, seed, workers, on_progress
        As for `solve`.
    initial
        An answer to start from: an elimination's result or certificate, a list of blocks, a mapping
        from vertices to positions, or a forest's result or certificate. A certificate may be a
        path. It is priced again with these weights, and the answer is never above its D or λ.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> result = fc.eliminate(nx.cycle_graph(6))
    >>> result.value, result.optimal
    (32, True)
    """
    options = Options.checked(time_limit=time_limit, seed=seed, workers=workers)
    run = _EliminationRun(
        ELIMINATION, replace(options, method="elimination"), graph, weights, on_progress
    )
    if initial is not None:
        run.accept(given_ordering(run.graph, initial, run.weights))
    return run.finish()


class _EliminationRun(Run[Ordering, EliminationResult]):
    result_type = EliminationResult

    def objective(self) -> "Objective":
        from .._exact.revealed_sets import MOST_TINY, solve_tiny
        from .._kernels.block_pricing import price
        from .portfolios import begin_elimination
        from .problem import Objective

        return Objective(price, begin_elimination, solve_tiny, MOST_TINY)

    def finishing_seconds(self, set_up: float) -> float:
        slower = 1 if (self.weights == self.weights[:1]).all() else _UNEQUAL_WEIGHTS
        return _SET_UPS_A_CHECK * set_up + slower * self.graph.n / rates.REVEALED_VERTICES

    def answer_from(self, numbers: "Ints") -> Ordering:
        return Ordering.closed_up(self.graph.labels, numbers)

    def numbers_of(self, answer: Ordering) -> Any:
        return answer.blocks

    def evaluate(self, answer: Ordering) -> Number:
        return evaluate_ordering(self.graph, answer, self.weights)

    def certificate(
        self, answer: Ordering, value: Number, claims: Claims
    ) -> EliminationCertificate:
        return packed_ordering(answer, value, self.given_weights, claims)
