"""A whole generalisation bound for a ball of a kernel's space."""

import math
from dataclasses import replace
from typing import Any

from forest_complexity._data.scalars import non_negative

from .._form import Statement, TailBound, says
from .._inputs.call import Search
from . import finite_class

STATEMENT = Statement(
    "kernel class",
    f"McDiarmid's inequality and Rademacher complexity on independent sets, {says.OUR_PROOFS}",
    says.SUPREMUM,
    f"{finite_class.STATEMENT.formula}, and the offset is $2LBκ/√{{n_e}}$",
    (
        says.GRAPH,
        says.RISK,
        says.LOSS,
        "The class has the functions with $‖h‖ ≤ B$ and no unpenalised intercept, and $B$ is fixed "
        "before the data are seen.",
        "The kernel has $k(x, x) ≤ κ²$ for all $x$, and the loss is $L$-Lipschitz in the "
        "prediction.",
    ),
)


def kernel_class(
    graph: Any,
    *,
    lipschitz: float,
    norm: float,
    kappa: float,
    low: float,
    high: float,
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> TailBound:
    """The bound for the supremum of risk less training error over a ball of a kernel's space.

    The deviation is 2·L·B·κ/√n_e + (high − low)·√(ln(1/δ)/(2n_e)), where n_e is the effective
    sample size from a random independent set. An intercept that is not penalised is not covered.

    Parameters
    ----------
    graph, time_limit, seed, workers
        As for `sums`, or the number of independent points. A model with no graph is refused.
    weights
        As for `finite_class`.
    lipschitz
        L: the loss's Lipschitz constant in the prediction.
    norm
        B: the class has the functions with ‖h‖ ≤ B. It is fixed before the data are seen.
    kappa
        k(x, x) ≤ κ² for every x. For a linear model, ‖x‖ ≤ κ.
    low, high
        The loss lies between these. The hinge loss has 0 and 1 + Bκ.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> graph = nx.cycle_graph(1000)
    >>> bound = bounds.kernel_class(graph, lipschitz=1, norm=1, kappa=1, low=0, high=1)
    >>> round(bound.deviation(0.05), 4)
    0.1442
    """
    constants = {
        "L": non_negative(lipschitz, "lipschitz"),
        "B": non_negative(norm, "norm"),
        "κ": non_negative(kappa, "kappa"),
    }
    product = non_negative(math.prod(constants.values()), "lipschitz × norm × kappa")
    # Symmetrisation needs independent points, so Finner's weights will not do here.
    search = Search(time_limit, seed, workers)
    mean = finite_class.mean_loss(
        STATEMENT, graph, low, high, weights, search, independent_sets=True
    )
    offset = 2 * product / math.sqrt(mean.effective_sample_size or 0)
    return replace(mean, numbers={**mean.numbers, **constants}, offset=offset)
