"""What is β for my learner?"""

import math
from dataclasses import dataclass, field

from forest_complexity._data.legible import legible
from forest_complexity._data.scalars import non_negative, positive, whole

from .._form.display import as_text, figure


@dataclass(frozen=True)
class LearnerConstants:
    """A learner's stability, with the hypotheses under which it holds.

    Give it to `stability` as ``beta``, and the bound takes its M and states those hypotheses too.

    Attributes
    ----------
    beta : float
        Deleting one training point changes the loss at any point by at most this.
    loss_bound : float or None
        M, where the hypotheses give one.
    n : int or None
        The largest sample that the constants hold for, or None for every size.
    hypotheses : tuple of str
        What the learner and the data must satisfy.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> learner = bounds.ridge_constants(n=10**6, label_bound=1, kappa=1, alpha=10**6)
    >>> bound = bounds.m_dependent_stability(10**6, 2, learner)
    >>> round(bound.deviation(0.05), 3)
    0.125
    """

    beta: float
    loss_bound: float | None
    n: int | None
    _hypotheses: tuple[str, ...] = field(repr=False)

    @property
    def hypotheses(self) -> tuple[str, ...]:
        return tuple(map(as_text, self._hypotheses))

    def __str__(self) -> str:
        loss = "" if self.loss_bound is None else f" and M = {figure(self.loss_bound)}"
        first = f"β = {figure(self.beta)}{loss}, under these hypotheses:"
        return legible("\n".join([first, *self.hypotheses]))


def kernel_constants(*, sigma: float, kappa: float, alpha: float) -> LearnerConstants:
    """β = σ²κ²/(2α), for the exact minimiser of Σ loss + α‖f‖² with a convex Lipschitz loss.

    This is Bousquet and Elisseeff's constant, and holds at every sample size. An intercept that is
    not penalised is not covered.

    Parameters
    ----------
    sigma
        The loss's Lipschitz constant in the prediction: 1 for hinge, absolute and logistic loss.
    kappa
        k(x, x) ≤ κ² for every x. For a linear model, ‖x‖ ≤ κ.
    alpha
        The penalty beside the *sum* of the losses. A penalty p beside their mean is α = np, and
        scikit-learn's C is α = 1/(2C).

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bounds.kernel_constants(sigma=1, kappa=1, alpha=100).beta
    0.005
    """
    sigma = non_negative(sigma, "sigma")
    kappa, alpha = non_negative(kappa, "kappa"), positive(alpha, "alpha")
    loss = f"The loss is convex and $σ$-Lipschitz in the prediction, with $σ = {figure(sigma)}$."
    return LearnerConstants(
        _beta(sigma, kappa, alpha), None, None, (*_minimiser(kappa, alpha), loss)
    )


def ridge_constants(*, n: int, label_bound: float, kappa: float, alpha: float) -> LearnerConstants:
    """β and M for ridge regression with the squared loss, on at most n points.

    The minimiser has ‖f‖ ≤ B√(n/α), so the loss is σ-Lipschitz with σ = 2B(1 + κ√(n/α)) and at
    most M = σ²/4. The smaller constant 2κ²B²/α that is often quoted is false if only the labels
    are bounded.

    Parameters
    ----------
    n
        The size of the sample.
    label_bound
        B: every label has |y| ≤ B.
    kappa, alpha
        As for `kernel_constants`. α is scikit-learn's ``alpha``, with ``fit_intercept=False``.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bounds.ridge_constants(n=10_000, label_bound=1, kappa=1, alpha=100)
    LearnerConstants(beta=2.42, loss_bound=121.0, n=10000)
    """
    n, label_bound = whole(n, "n", 1), non_negative(label_bound, "label_bound")
    kappa, alpha = non_negative(kappa, "kappa"), positive(alpha, "alpha")
    sigma = 2 * label_bound * (1 + kappa * math.sqrt(n / alpha))
    loss = f"The loss is the squared error, and every label has $|y| ≤ {figure(label_bound)}$."
    hypotheses = (*_minimiser(kappa, alpha), loss)
    return LearnerConstants(_beta(sigma, kappa, alpha), sigma * sigma / 4, n, hypotheses)


def _beta(sigma: float, kappa: float, alpha: float) -> float:
    return non_negative(sigma * kappa * sigma * kappa / (2 * alpha), "beta")


def _minimiser(kappa: float, alpha: float) -> tuple[str, str]:
    return (
        f"The learner exactly minimises the sum of the losses plus $α‖f‖²$, with "
        f"$α = {alpha:.12g}$ and no unpenalised intercept.",
        f"The kernel has $k(x, x) ≤ κ²$ for all $x$, with $κ = {figure(kappa)}$.",
    )
