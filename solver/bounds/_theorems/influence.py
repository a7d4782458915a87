"""The bound for any function of a Markov chain, a Dobrushin field or a system of equations."""

import math
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._model.door import SMALLEST
from ...dependency import GaussianField, Influences, influences
from .. import _says as says
from .._call import Call, Settings, summarise
from .._tail import TailBound
from .._witnesses.variables import Variables, read

STATEMENT = says.Statement(
    "influence",
    f"a coupling argument, {says.OUR_PROOFS}",
    says.CENTRED,
    "$D = Σ u_i²$, where $u_j ≥ c_j + Σ_i B(i, j)·u_i$ for each $j$",
    (says.INFLUENCES, says.DIFFERENCES),
)
_EQUATIONS = STATEMENT._replace(
    formula=STATEMENT.formula.replace("Σ u_i²", "Σ (s_i·u_i)²"),
    hypotheses=(
        says.EQUATIONS,
        "$F_i$ is $B(i, j)$-Lipschitz in $X_j$, and $ε_i$ moves it by at most the noise $s_i$.",
        "$|f(x) − f(y)| ≤ Σ c_i·|x_i − y_i|$ for all $x$ and $y$, which no indicator satisfies.",
    ),
)


def influence(matrix: Any, c: Any, *, noise: Any = None, ceiling: float | None = None) -> TailBound:
    """The bound for a function f of variables whose influences on each other die out.

    D = Σ(noise·u)², where the ``certificate`` is a checked array u with u ≥ c + Bᵀu.

    Parameters
    ----------
    matrix, noise
        A `dependency.Influences`, or what `dependency.influences` takes to make one.
    c
        Changing variable i changes f by at most ``c[i]``: a number, a sequence or a mapping. With
        noise, these are the Lipschitz constants of f.
    ceiling
        The most that f can differ from its mean, such as the length of its range.

    Examples
    --------
    >>> from scipy import sparse
    >>> from forest_complexity import bounds
    >>> round(bounds.influence(0.8 * sparse.eye_array(1000, k=-1), 1).denominator, 1)
    24844.4
    """
    if isinstance(matrix, GaussianField):
        read(matrix)  # refuses it, and names the calls that take one
    if not isinstance(matrix, Influences):
        matrix = influences(matrix, noise)
    elif noise is not None:
        raise InputError("noise= is part of the model: give dependency.influences(matrix, noise)")
    return bound(Call.checked(matrix, c, Settings(), ceiling, fields=True))


def bound(call: Call) -> TailBound:
    model, noise = call.variables.influences, call.variables.noise
    assert model is not None
    c = call.variables.differences.astype(np.float64)
    scales = np.ones(len(c)) if noise is None else noise
    u = model._reach(c)
    steps = scales * u  # the length of each step of the martingale
    with np.errstate(over="ignore"):
        denominator = float(steps @ steps)
    if steps.any() and denominator < SMALLEST**2:
        raise InputError("c × noise is too small to square; scale them up")
    # With noise, c bounds no difference, but f cannot move by more than all the steps together.
    total, reach = float(c @ scales), float(c.sum() if noise is None else steps.sum())
    return TailBound(
        STATEMENT if noise is None else _EQUATIONS,
        denominator,
        {**summarise(c).numbers(), "max u_i": float(u.max(initial=0))},
        ceiling=min(call.ceiling, reach),
        certificate=u,
        effective_sample_size=(total / math.sqrt(denominator)) ** 2 if denominator else 0.0,
    )


def refuse_equations(variables: Variables, what: str) -> None:
    """Equations bound only Lipschitz statistics, and ``what`` may jump."""
    if variables.noise is not None:
        raise InputError(
            f"a model with noise= bounds only Lipschitz statistics, and {what} need not be one. "
            "Give influences in total variation, as dependency.influences(matrix) with no noise"
        )
