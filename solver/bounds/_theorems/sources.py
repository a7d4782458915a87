"""McDiarmid's inequality on blocks of independent sources."""

from typing import Any

from ..._errors import InputError
from .. import _says as says
from .._call import Call, Settings, Theorem
from .._tail import TailBound

STATEMENT = says.Statement(
    "sources",
    f"{says.MCDIARMID}, applied to blocks of sources",
    says.CENTRED,
    "$D = S·c²$",
    (says.SOURCES, says.DIFFERENCES),
)
_NOTE = "$S$ is the sum, over checked blocks of sources, of the squared weight of their readers."
_UNUSED = ("on_progress", "method", "memory_limit")


def sources(
    model: Any,
    c: Any,
    *,
    ceiling: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    result: Any = None,
    initial: Any = None,
) -> TailBound:
    """The bound for a function f of variables that read independent sources.

    D = Σ over blocks of sources c(the variables that read the block)², and ``certificate.blocks``
    lists the sources of each block. Its hypothesis is stronger than a dependency graph, so it
    takes no graph.

    Parameters
    ----------
    model
        A `dependency.Sources`, from a builder with ``sources=True``.
    result
        An earlier bound by sources or its certificate, to check and price again with c.
    c, ceiling, time_limit, seed, workers, initial
        As for `forest`.

    Examples
    --------
    >>> from forest_complexity import bounds, dependency
    >>> model = dependency.groups([0, 1, 2] * 3, sorted([0, 1, 2] * 3), sources=True)
    >>> bounds.sources(model, 1).denominator
    54.0
    """
    return bound(
        Call.checked(model, c, Settings(time_limit, seed, workers, result, initial), ceiling)
    )


def bound(call: Call) -> TailBound:
    from .._witnesses.source_blocks import find

    if obstacle(call):
        raise InputError(
            "the sources bound needs a dependency.Sources, from a builder with sources=True. A "
            "graph cannot say that sources are independent: on a graph, use the elimination bound"
        )
    if found := call.usable(call.asked.result, "sources"):
        return call.priced(STATEMENT, "S", found.certificate, _NOTE)
    start = call.usable(call.asked.initial, "sources")
    blocks = find(
        call.variables, call.budget, start and start.certificate, call.certificate_of("elimination")
    )
    return call.priced(STATEMENT, "S", blocks, _NOTE)


def obstacle(call: Call) -> str:
    stated = call.variables.model is not None
    return "" if stated else "it needs independent sources, which a graph cannot state"


THEOREM = Theorem(STATEMENT, bound, obstacle, effort=3, checks=1, symbol="S", refuses=_UNUSED)
