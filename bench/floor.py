"""A floor under the expected width of every 95% interval that is valid for a model of sources.

A rival law spoils a few users, so that all their values turn to 1 or to 0, and may shift the normal
sources too. If the data can hardly tell it from the true law, a valid interval must often contain
its mean. docs/appendix/bounds-proofs.md has the proof.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, stats

DELTA = 0.05


def floor(users: Any, mean_at: Callable[[Any], Any], covariances: Any = None) -> float:
    """``users`` numbers the one user that each variable reads.

    Variable i depends on a hidden standard normal, and has the mean ``mean_at(s)`` when that is
    shifted by s. ``covariances`` has the covariance of each hidden normal with the mean of them
    all. Without it, nothing is shifted.
    """
    users = np.unique(users, return_inverse=True)[1]
    shares = np.bincount(users) / len(users)
    unchanged = DELTA ** np.linspace(0, 1, 150, endpoint=False)
    spoilt = np.array([_spoilt(shares, chance) for chance in unchanged])
    lengths, reach = np.zeros(1), np.zeros(len(users))
    if covariances is not None:  # this direction moves the mean of the hidden normals the most
        lengths, reach = np.linspace(0, 4, 81), covariances / np.sqrt(np.mean(covariances))
    contained = stats.norm.sf(lengths[:, None] + stats.norm.ppf(DELTA / unchanged)).ravel()
    truth, width = mean_at(0 * reach).mean(), 0.0
    for sign, end in (1, 1), (-1, 0):
        parts = np.array([np.bincount(users, mean_at(sign * t * reach)) for t in lengths])
        rivals = parts / len(users) @ (1 - spoilt).T + end * spoilt @ shares
        width += _area(sign * (rivals.ravel() - truth), contained)
    return width


def _spoilt(shares: Any, unchanged: float) -> Any:
    """Each user's chance to be spoilt: the largest move, for this chance that none is."""

    def kept(threshold: float) -> Any:
        return np.minimum(1, threshold / shares)

    found = optimize.brentq(lambda x: kept(x).prod() - unchanged, 0, shares.max(), xtol=1e-15)
    return 1 - kept(found)


def _area(moves: Any, contained: Any) -> float:
    """A mean is contained at least as often as that of any rival which moves further."""
    order = np.argsort(moves)
    best = np.maximum.accumulate(contained[order][::-1])[::-1]
    return float(np.diff(moves[order], prepend=0) @ best)
