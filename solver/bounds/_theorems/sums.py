"""The bound for a sum in which each variable has a Hölder weight w of its own.

A weighted mean is such a sum. The intervals and the bounds for classes rest on `weighted_mean`.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._errors import InputError
from ..._model.graph import LabelledGraph
from ..._model.weights import vertex_weights
from ..._runtime.budget import Budget
from .. import _says as says
from .._call import Call, Settings, Theorem, reweighted
from .._tail import TailBound
from .._witnesses import holder
from .._witnesses.checkers import Floats, Ratios, SumWeights
from .._witnesses.variables import Variables
from . import influence, janson

STATEMENT = says.Statement(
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
    return bound(Call.checked(graph, c, Settings(time_limit, seed, workers), ceiling, fields=True))


def bound(call: Call, independent_sets: bool = False, known: Ratios | None = None) -> TailBound:
    """``independent_sets`` rules out Finner's weights. Checked weights may be ``known`` already."""
    variables = call.variables
    if variables.influences is not None:
        return influence.bound(call)
    if known is None:
        weights = holder.find(
            variables, call.budget, independent_sets, call.certificate_of("Janson")
        )
    else:
        weights = holder.priced(variables, known)
    denominator = weights.value * variables.unit**2
    if variables.field is not None:
        return call.bound(_ON_FIELD, denominator, {}, weights)
    if weights._colouring is not None:
        by_janson = janson.denominator(call, weights._colouring)
        denominator = by_janson if denominator > by_janson * (1 - _ROUNDING) else denominator
    statement = STATEMENT if variables.model is None or independent_sets else _ON_SOURCES
    return call.bound(statement, denominator, {}, weights, "The weights $w_i$ are checked.")


class WeightedMean(NamedTuple):
    """A mean with fixed weights, and the bound for it."""

    bound: TailBound
    shares: Floats  # of all the terms. They sum to 1.
    variables: Variables  # the terms that count: those with a share and a width above 0


def holder_weights(mean: TailBound) -> Floats | None:
    """Those of the terms that count. Influences give none, but only the bound's tail."""
    weights = mean.certificate
    return np.divide(*weights._ratios) if isinstance(weights, SumWeights) else None


def is_balanced(weights: Any) -> bool:
    return isinstance(weights, str) and weights == "balanced"


def weighted_mean(
    terms: Variables,
    weights: Any,
    widths: Floats,
    budget: Budget,
    vertices: LabelledGraph | None = None,
    independent_sets: bool = False,
) -> WeightedMean:
    """The mean of terms that lie in intervals of these widths. ``terms`` has c = 1.

    The user's ``weights`` are matched to ``vertices``, which by default are those of the terms.
    """
    vertices, w = vertices or terms.vertices, None
    if terms.noise is not None:  # a term's Lipschitz constant is its share, in any range
        widths = np.sign(widths)
    if is_balanced(weights):
        w = holder.balanced(terms, budget, independent_sets)
        amounts = w / np.where(widths > 0, widths, widths.max() or 1)
    else:
        amounts = vertex_weights(vertices, weights).astype(np.float64)
    if not amounts.any():
        raise InputError("weights: all are 0, and a mean needs one above 0")
    shares = amounts / amounts.sum()
    variables = reweighted(terms, amounts * widths / amounts.sum(), budget)
    known = None if w is None else Ratios(w[variables.kept], np.ones(variables.n))
    found = bound(Call(variables, budget), independent_sets, known)
    return WeightedMean(replace(found, _shares=(vertices.labels, shares)), shares, variables)


THEOREM = Theorem(STATEMENT, bound, sums_only=True, effort=1)
