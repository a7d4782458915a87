"""Solving the pairwise model exactly, on a *back end*: a solver that is exact for small costs.

Costs too large for it are taken a few bits at a time. Write them as unit · coarse + fine, and let
``least`` be the minimum of ``coarse @ x``. With the new variable t = coarse @ x − least ≥ 0,

    costs @ x = unit · least + (unit · t + fine @ x).

The first term is proved. The second is a problem of the same kind with a far smaller optimum.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from ..._errors import InputError
from ..._kernels.arrays import Graph
from ..._kernels.pricing import rooted_tree
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from ..._runtime.supervise import follow
from .pairwise import ONE, Array, Pairwise, Rows, rows, size


class News(NamedTuple):
    """A number that the least cost is at least, and perhaps a solution."""

    lower: int = 0
    solution: Array | None = None


class Task(NamedTuple):
    """Minimise ``costs @ x``, which is at most ``most``, from the solution ``hint``."""

    costs: Array
    most: int
    hint: Array


class Backend(Protocol):
    """What the pairwise model needs from a solver."""

    name: str
    bits: int  # it is exact on whole costs whose least sum is below 2 ** bits

    def add_variables(self, upper: Sequence[int]) -> None: ...

    def add_rows(self, rows: Rows) -> None: ...

    def minimise(self, task: Task, tell: Callable[[News], None]) -> None: ...

    def stop(self) -> None: ...


def require_room(graph: Graph, budget: Budget, name: str, bytes_per_row: int) -> None:
    needed = bytes_per_row * size(graph.n, graph.m)
    if needed > budget.memory:
        gigabytes = float(f"{needed / 1e9:.3g}")
        raise InputError(
            f"the {name} model of a component of {graph.n} vertices needs about "
            f"{gigabytes:,.12g} GB, and the memory limit is {budget.memory / 1e9:g} GB: "
            "use the method auto, or search for a proof on a small graph"
        )


def solve_model(
    component: Component, budget: Budget, new_backend: Callable[[Graph, Budget], Backend]
) -> None:
    """Improve the component and its lower bound until they meet or the budget expires."""
    if component.proved or budget.expired():
        return
    graph = component.graph
    model = Pairwise(csr_array((np.ones(2 * graph.m), graph.indices, graph.indptr), (graph.n,) * 2))
    backend = new_backend(graph, budget)
    backend.add_variables(model.upper)
    for block in model.constraints():
        if budget.expired():
            return
        backend.add_rows(block)
    _Rounds(component, model, backend).run(budget)


class _Rounds:
    """At all times, λ = ``settled + costs @ x`` for every solution as good as the incumbent."""

    def __init__(self, component: Component, model: Pairwise, backend: Backend) -> None:
        self.component, self.model, self.backend = component, model, backend
        self.true_costs = model.costs([int(weight) for weight in component.graph.weights])
        self.costs = self.true_costs.copy()
        self.settled, self.costs[ONE] = self.costs[ONE], 0
        self.past: list[tuple[Array, int]] = []

    def run(self, budget: Budget) -> None:
        last_unit = np.inf
        while not (self.component.proved or budget.expired()):
            hint, value = self._incumbent()
            gap = value - self.settled
            unit = 1 << max(0, gap.bit_length() - self.backend.bits)
            if unit >= last_unit:  # the back end gave up, and would do so again
                return
            # A cost above the gap only needs to keep its variable at zero.
            coarse = np.minimum(self.costs // unit, gap // unit + 1).astype(np.int64)
            task = Task(coarse, gap // unit, hint)
            least = self._minimise(task, unit, budget)
            if not (self.component.proved or budget.expired()):
                self._refine(task, unit, least)
            last_unit = unit

    def _incumbent(self) -> tuple[Array, int]:
        """Its variables, and its value without the rounding of float64."""
        tree = rooted_tree(self.component.graph, self.component.bags, int(self.model.order[0]))
        x = self.model.encode(tree.bags, tree.parent, int(tree.load.argmin()))
        value = self.true_costs @ x.astype(object)
        for coarse, least in self.past:
            x = np.append(x, max(0, coarse @ x - least))
        return x, value

    def _minimise(self, task: Task, unit: int, budget: Budget) -> int:
        least = 0
        for news in follow(partial(self.backend.minimise, task), self.backend.stop, budget):
            if news.solution is not None:
                self.component.offer(self.model.decode(news.solution), self.backend.name)
            least = max(least, min(news.lower, task.most))
            self.component.prove(float(self.settled + unit * least), self.backend.name)
        return least

    def _refine(self, task: Task, unit: int, least: int) -> None:
        """Add t ≥ coarse @ x − least. Minimising makes that an equation."""
        t = len(self.costs)
        self.backend.add_variables([task.most - least])
        self.backend.add_rows(
            rows((np.append(task.costs, -1), np.arange(t + 1)[None]), at_most=least)
        )
        self.costs = np.append(self.costs % unit, np.array([unit], object))
        self.settled += unit * least
        self.past.append((task.costs, least))
