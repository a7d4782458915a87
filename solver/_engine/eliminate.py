"""`eliminate`: the engine, run for the elimination complexity Γ."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._exact import revealed_sets
from .._kernels.block_pricing import price
from .._model.elimination_checker import evaluate_ordering
from .._model.graph import Ordering
from .._model.results import EliminationResult, Progress
from .._model.weights import Weights
from .._runtime import rates
from .options import ELIMINATION, Options
from .portfolios import begin_elimination
from .problem import Objective
from .run import run
from .starts import start_ordering

_SET_UPS_A_CHECK = 3  # for the checker's work on arrays, before its loop over the vertices
_UNEQUAL_WEIGHTS = 1.7  # times as long for that loop, which then adds long integers


def _checking_seconds(weights: Weights, set_up: float) -> float:
    slower = 1 if (weights == weights[:1]).all() else _UNEQUAL_WEIGHTS
    return _SET_UPS_A_CHECK * set_up + slower * len(weights) / rates.REVEALED_VERTICES


_GAMMA: Objective[Ordering, EliminationResult] = Objective(
    price=price,
    begin=begin_elimination,
    solve_tiny=revealed_sets.solve_tiny,
    most_tiny=revealed_sets.MOST_TINY,
    read=start_ordering,
    from_numbers=lambda graph, numbers: Ordering.closed_up(graph.labels, numbers),
    numbers=lambda ordering: ordering.blocks,
    evaluate=evaluate_ordering,
    checking_seconds=_checking_seconds,
    result=EliminationResult,
)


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
        path. It is priced again with these weights, and the answer is never above its D or λ. It is
        mended as for `solve`.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> result = fc.eliminate(nx.cycle_graph(6))
    >>> result.value, result.optimal
    (32, True)
    """
    options = Options.checked(time_limit=time_limit, seed=seed, workers=workers)
    options = replace(options, method="elimination")
    return run(_GAMMA, ELIMINATION, options, graph, weights, initial, on_progress)
