"""The bound for a sum in which each variable has a Hölder weight w of its own."""

from typing import Any

from .. import _says as says
from .._call import Call, Search, Theorem
from .._tail import Statement, TailBound
from .._witnesses.holder import find
from . import influence, janson

STATEMENT = Statement(
    "sums",
    says.HOLDER,
    says.CENTRED_SUM,
    "$D = Σ c_i²/w_i$, where $w_i$ is at most the chance that $i$ is in a random independent set",
    (says.GRAPH, says.INTERVALS),
)
_ON_SOURCES = STATEMENT._replace(
    source=f"Finner's inequality and Hoeffding's lemma, {says.OUR_PROOFS}",
    formula="$D = Σ c_i²/w_i$, where the readers of each source have $Σ w_i ≤ 1$",
    hypotheses=(says.SOURCES, says.INTERVALS),
)
_ON_FIELD = STATEMENT._replace(
    source=f"Hölder's inequality for Gaussian fields and Hoeffding's lemma, {says.OUR_PROOFS}",
    formula="$D = Σ_i Σ_j |ρ(i, j)|·c_i·c_j$, where $ρ$ is the correlation of the field",
    hypotheses=(says.FIELD, says.INTERVALS),
)
_ROUNDING = 1e-12  # relative: two denominators this close differ by rounding alone


def sums(
    graph: Any,
    c: Any,
    *,
    ceiling: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> TailBound:
    """The bound for a **sum** of variables in intervals of the lengths c: D = Σc²/w.

    It is false for other functions. Each variable pays for its own surroundings, so it is never
    above `janson`, `forest` or `elimination`, except for shapes whose graph is too large to build.
    On a graph w comes from a random independent set, and on a `Sources` from Finner's inequality.
    It also takes a `dependency.GaussianField` with the correlations ρ, where w = c/(|ρ|c).
    ``certificate.weights`` has the checked w. The arguments are as for `forest`.

    On a `dependency.Influences` it is the bound of `influence`. So if that model has noise, c holds
    no lengths: the sum is Σ c_i·X_i, or has those Lipschitz constants.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> bounds.sums(nx.lollipop_graph(10, 990), 1).denominator
    2080.0
    """
    return bound(Call(graph, c, Search(time_limit, seed, workers), ceiling, fields=True))


def bound(call: Call, *, independent_sets: bool = False) -> TailBound:
    variables = call.variables
    if variables.influences is not None:
        return influence.bound(call)
    weights = find(variables, call.budget, variables.found.get("weights"), independent_sets)
    denominator = weights.value * variables.unit**2
    if "colouring" in variables.found and denominator > janson.denominator(call) * (1 - _ROUNDING):
        denominator = janson.denominator(call)
    statement = STATEMENT if variables.model is None or independent_sets else _ON_SOURCES
    if variables.field is not None:
        return call.bound(_ON_FIELD, denominator, {}, weights)
    return call.bound(statement, denominator, {}, weights, "The weights $w_i$ are checked.")


THEOREM = Theorem(STATEMENT, bound, sums_only=True, effort=1)
