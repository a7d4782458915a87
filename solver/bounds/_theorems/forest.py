"""The paper's bound for any function on any graph. Its witness is a forest approximation."""

from typing import Any

from ..._engine.solve import solve
from ..._model.matching import in_order
from .. import _says as says
from .._call import Call, Settings, Theorem
from .._tail import TailBound
from .._witnesses.variables import Found

STATEMENT = says.Statement(
    "forest",
    f"Theorem 3.6 of {says.PAPER}",
    says.CENTRED,
    "$D = λ·c²$",
    (says.GRAPH, says.DIFFERENCES),
)
_WEIGHTED = STATEMENT._replace(source=f"Lemma A.5 of {says.PAPER}")
_NOTE = "$λ$ is the value of a checked forest approximation."
_ADVICE = "Under the same hypotheses the elimination bound is never looser: $Γ ≤ Λ$."


def forest(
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
    method: Any = "auto",
    memory_limit: float | None = None,
) -> TailBound:
    """The bound for a function f on any dependency graph: D = λc², or the weighted λ.

    λ is the value of a checked certificate, so the bound holds whether or not it is optimal.
    `elimination` needs no more hypotheses, and is never looser.

    Parameters
    ----------
    graph
        Anything that `solve` takes, or a `dependency.Sources`. Any two sets of vertices with no
        edge between them must be independent.
    c
        Changing variable i changes f by at most ``c[i]``: a number, a sequence in vertex order, a
        mapping or the name of a vertex attribute. Unequal differences are the solver's weights.
        A variable with c = 0 is deleted first, so the certificate does not have it.
    result
        A `Result`, a `Certificate` or its path, to use in place of a solve. It is checked against
        the graph and priced again with c.
    ceiling
        The most that f can differ from its mean, such as the length of its range. A deviation
        that reaches it, or Σc, is called vacuous.
    time_limit, seed, workers, initial, on_progress, method, memory_limit
        As for `solve`. Ctrl-C raises `KeyboardInterrupt`.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bound = bounds.forest(nx.cycle_graph(100), 0.01)
    >>> bound.certificate.value, round(bound.deviation(0.05), 4)
    (787, 0.3433)
    """
    asked = Settings(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    return bound(Call.checked(graph, c, asked, ceiling))


def bound(call: Call) -> TailBound:
    found = call.usable(call.asked.result, "forest") or _search(call)
    statement = STATEMENT if call.c.equal else _WEIGHTED
    return call.priced(statement, "λ", found.certificate, _NOTE, found.verdict, _ADVICE)


def _search(call: Call) -> Found:
    start = call.usable(call.asked.initial, "forest")
    result = solve(
        call.variables.graph,
        call.asked.method,
        in_order(call.variables.graph, call.variables.weights),
        time_limit=call.budget.time_limit,
        seed=call.budget.seed,
        workers=call.budget.workers,
        initial=start and start.certificate,
        on_progress=call.asked.on_progress,
        memory_limit=call.asked.memory_limit,
    )
    return call.solved("forest", result)


THEOREM = Theorem(STATEMENT, bound, Call.needs_graph, effort=2, symbol="λ")
