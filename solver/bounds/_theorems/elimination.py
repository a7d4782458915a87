"""The bound for any function on any graph, from revealing its variables block by block."""

from typing import Any

from ..._engine.eliminate import eliminate
from ..._model.given import priced_elimination
from ..._model.matching import in_order
from .. import _says as says
from .._call import Call, Settings, Theorem
from .._tail import TailBound
from .._witnesses.variables import Found

STATEMENT = says.Statement(
    "elimination",
    f"a martingale argument, {says.OUR_PROOFS}",
    says.CENTRED,
    "$D = γ·c²$",
    (says.GRAPH, says.DIFFERENCES),
)
_NOTE = "$γ$ is the value of checked blocks in order, and at least the elimination complexity $Γ$."
_UNUSED = ("method", "memory_limit")


def elimination(
    graph: Any,
    c: Any,
    *,
    ceiling: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    result: Any = None,
    initial: Any = None,
    on_progress: Any = None,
) -> TailBound:
    """The bound for a function f on any dependency graph, from the blocks that `eliminate` finds.

    D = Σ over blocks (c(block) + c(rim))². Its least value Γ is at most Λ, under the same
    hypotheses. The arguments are as for `forest`. ``result`` and ``initial`` may come from
    `eliminate` or from `solve`.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.elimination(nx.cycle_graph(6), 1).denominator
    32.0
    """
    asked = Settings(time_limit, seed, workers, result, initial, on_progress)
    return bound(Call.checked(graph, c, asked, ceiling))


def bound(call: Call) -> TailBound:
    graph, weights = call.variables.graph, call.variables.weights
    found = call.usable(call.asked.result, "elimination", "forest")
    if found and found.theorem == "forest" and not call.ranking:
        found = Found("elimination", priced_elimination(graph, found.certificate, weights))
    if not found or found.theorem == "forest":
        found = _search(call)
    return call.priced(STATEMENT, "γ", found.certificate, _NOTE, found.verdict)


def _search(call: Call) -> Found:
    """It starts from the forest, if one was found, and so is never above it."""
    start = call.usable(call.asked.initial, "elimination", "forest")
    starts = [start and start.certificate, call.certificate_of("forest")]
    result = eliminate(
        call.variables.graph,
        in_order(call.variables.graph, call.variables.weights),
        time_limit=call.budget.time_limit,
        seed=call.budget.seed,
        workers=call.budget.workers,
        initial=min(filter(None, starts), key=lambda x: x.value, default=None),
        # In a ranking the listener hears of λ alone, as it could not tell the two apart.
        on_progress=None if call.ranking else call.asked.on_progress,
    )
    return call.solved("elimination", result)


THEOREM = Theorem(STATEMENT, bound, Call.needs_graph, 3, checks=2, symbol="γ", refuses=_UNUSED)
