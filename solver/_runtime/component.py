"""One connected component with the best that is known of it: all that a method sees.

Whatever a method offers is priced again here, so a method's own arithmetic is never believed.
"""

import threading
from collections.abc import Callable

import numpy as np

from .._kernels import pricing
from .._kernels.arrays import Graph, Ints

# Whole numbers below this are exact in float64. Above it a proof holds to a relative `SLACK`.
EXACT = 2.0**53
SLACK = 1e-10

# The value of a number for each vertex of a connected graph, or infinity if they are not allowed.
Price = Callable[[Graph, Ints], float]


class Component:
    """A method calls `offer` with each partition that it finds, and `prove` with each lower bound.

    Both may be called from any thread. ``given[v]`` sorts the vertices into the user's order.
    ``on_change`` hears by how much the value and the lower bound moved.

    ``price`` says what is minimised. For Λ it is λ. For Γ it prices an ordered partition, and
    ``bags[v]`` is the position of v's block. Either way, all in one costs (total weight)².
    """

    def __init__(
        self,
        graph: Graph,
        given: Ints | None = None,
        on_change: Callable[[float, float], None] = lambda value, lower: None,
        *,
        price: Price = pricing.price,
    ) -> None:
        self.graph, self.price = graph, price
        self.given = np.arange(graph.n, dtype=np.int32) if given is None else given
        self.bags: Ints = np.zeros(graph.n, np.int32)
        self.value = float(graph.weights.sum()) ** 2
        self.found_by = "one bag"
        self.lower = 0.0
        self.argument = "none"
        self.on_change = on_change
        self._lock = threading.Lock()

    @property
    def target(self) -> float:
        """The lower bound that proves the value."""
        return self.value if self.value < EXACT else self.value * (1 - SLACK)

    @property
    def proved(self) -> bool:
        return self.lower >= self.target

    def offer(self, bags: Ints, by: str = "", even_if_worse: bool = False) -> float:
        """Keep the partition if it is the best so far, and return its value.

        ``by`` names the heuristic or stage that found it, for the tables of best known values.
        """
        bags, n = np.asarray(bags), self.graph.n
        if bags.shape != (n,) or bags.dtype.kind not in "iu" or bags.min() < 0 or bags.max() >= n:
            raise AssertionError(f"a method must give each vertex a bag number from 0 to {n - 1}")
        bags = bags.astype(np.int32)
        value = self.price(self.graph, bags)
        if value == np.inf:
            raise AssertionError("a method returned a partition whose quotient is no tree")
        with self._lock:
            _require_order(self.lower, self.argument, value)
            if value < self.value or even_if_worse:
                change, self.value, self.bags = value - self.value, value, bags
                self.found_by = by
                self.on_change(change, 0.0)
        return value

    def prove(self, lower: float, argument: str) -> None:
        """Record that no value is under ``lower``, and the name of the argument that shows it."""
        with self._lock:
            _require_order(lower, argument, self.value)
            if lower > self.lower:
                change, self.lower, self.argument = lower - self.lower, float(lower), argument
                self.on_change(0.0, change)


def _require_order(lower: float, argument: str, value: float) -> None:
    """A lower bound above the value of a partition is a false proof, which must never pass."""
    if not lower <= (value if value < EXACT else value * (1 + SLACK)):
        raise AssertionError(f"the lower bound {lower:.0f} ({argument}) is above {value:.0f}")
