"""`milp`: the pairwise model on SCIP, as OR-Tools ships it."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from ortools.linear_solver import pywraplp

from ..._kernels.arrays import Graph
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from .pairwise import Rows
from .solving import News, Task, require_room, solve_model

# Peak memory, from bench/models.py.
_BYTES_PER_ROW = 4000
_LEAST_MEGABYTES = 100

# SCIP's tolerances are a relative 10⁻⁶, which is less than this on any cost below 2¹⁷.
_TOLERANCE = 0.25


def admit(graph: Graph, budget: Budget) -> None:
    require_room(graph, budget, Scip.name, _BYTES_PER_ROW)


def solve(component: Component, budget: Budget) -> None:
    solve_model(component, budget, Scip)


class Scip:
    """Of OR-Tools' three interfaces to SCIP, only this one can be stopped without printing."""

    name = "milp"
    bits = 17

    def __init__(self, graph: Graph, budget: Budget) -> None:
        self.solver = pywraplp.Solver.CreateSolver("SCIP")
        self._variables: list[pywraplp.Variable] = []
        self._budget = budget
        options = [
            "misc/catchctrlc = FALSE",
            f"randomization/randomseedshift = {budget.seed % 2**30}",
            f"limits/memory = {max(budget.memory >> 20, _LEAST_MEGABYTES)}",
            # SCIP's own cutting planes cost more than they prune.
            "separating/maxrounds = 0",
            "separating/maxroundsroot = 0",
        ]
        self.solver.SetSolverSpecificParametersAsString("\n".join(options))

    def add_variables(self, upper: Sequence[int]) -> None:
        self._variables += [self.solver.IntVar(0, most, "") for most in upper]

    def add_rows(self, rows: Rows) -> None:
        variables, factors = rows.matrix.indices.tolist(), rows.matrix.data.tolist()
        for first, last in pairwise(rows.matrix.indptr.tolist()):
            row = self.solver.RowConstraint(-math.inf, rows.limit, "")
            for k in range(first, last):
                row.SetCoefficient(self._variables[variables[k]], factors[k])

    def minimise(self, task: Task, tell: Callable[[News], None]) -> None:
        objective = self.solver.Objective()
        for variable, cost in zip(self._variables, task.costs.tolist(), strict=True):
            objective.SetCoefficient(variable, cost)
        self.solver.SetHint(self._variables, task.hint.astype(float).tolist())
        options = pywraplp.MPSolverParameters()
        options.SetDoubleParam(options.RELATIVE_MIP_GAP, 0)
        # SCIP heeds its own limit inside a linear program, unlike `stop`.
        self.solver.SetTimeLimit(math.ceil(1000 * min(self._budget.remaining(), 1e9)) + 1)
        # The model has a solution. So a SCIP that finds none proves nothing, whatever it claims.
        if self.solver.Solve(options) in (self.solver.OPTIMAL, self.solver.FEASIBLE):
            solution = np.rint([variable.solution_value() for variable in self._variables])
            tell(News(math.ceil(max(0, objective.BestBound() - _TOLERANCE)), solution))

    def stop(self) -> None:
        self.solver.InterruptSolve()
