"""`cpsat`: the pairwise model on OR-Tools' CP-SAT."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from ortools.sat.python import cp_model

from ..._kernels.arrays import Graph
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from .pairwise import Rows, size
from .solving import News, Task, require_room, solve_model

# Peak memory with one worker, from bench/models.py. Each further worker takes less than that again.
_BYTES_PER_ROW = 1500

# One for each worker. The linear relaxation costs more than it prunes, so the first has none. The
# second raises the lower bound, which is what remains at a time limit.
_SEARCHES = ["no_lp", "core", "quick_restart_no_lp", "default_lp"]


def admit(graph: Graph, budget: Budget) -> None:
    require_room(graph, budget, CpSat.name, _BYTES_PER_ROW)


def solve(component: Component, budget: Budget) -> None:
    solve_model(component, budget, CpSat)


class CpSat:
    name = "cpsat"
    bits = 44

    def __init__(self, graph: Graph, budget: Budget) -> None:
        # The objective must stay below 2⁶² with every variable at its upper limit.
        self.bits = min(self.bits, 60 - (graph.n**3).bit_length())
        self.model, self.solver = cp_model.CpModel(), cp_model.CpSolver()
        fitting = budget.memory // (_BYTES_PER_ROW * size(graph.n, graph.m))
        workers = max(1, min(budget.workers, fitting, len(_SEARCHES)))
        options = self.solver.parameters
        options.catch_sigint_signal = False
        options.random_seed = budget.seed % 2**31
        options.use_sat_inprocessing = False
        options.num_workers = workers
        if workers == 1:
            options.linearization_level = 0
        else:
            options.num_full_subsolvers = workers
            options.subsolvers.extend(_SEARCHES[:workers])

    def add_variables(self, upper: Sequence[int]) -> None:
        for most in upper:
            self.model.proto.variables.add().domain.extend([0, most])

    def add_rows(self, rows: Rows) -> None:
        variables, factors = rows.matrix.indices.tolist(), rows.matrix.data.tolist()
        constraints, domain = self.model.proto.constraints, [cp_model.INT_MIN, rows.limit]
        for first, last in pairwise(rows.matrix.indptr.tolist()):
            row = constraints.add().linear
            row.vars.extend(variables[first:last])
            row.coeffs.extend(factors[first:last])
            row.domain.extend(domain)

    def minimise(self, task: Task, tell: Callable[[News], None]) -> None:
        self.model.clear_objective()
        self.model.clear_hints()
        proto, variables = self.model.proto, list(range(len(task.costs)))
        proto.objective.vars.extend(variables)
        proto.objective.coeffs.extend(task.costs.tolist())
        proto.objective.domain.extend([0, task.most])
        proto.solution_hint.vars.extend(variables)
        proto.solution_hint.values.extend(task.hint.tolist())
        self.solver.best_bound_callback = lambda lower: tell(News(int(lower)))
        status = self.solver.solve(self.model, _Listener(tell))
        if status in (cp_model.INFEASIBLE, cp_model.MODEL_INVALID):
            raise AssertionError(f"CP-SAT calls a model with a solution {status.name}")
        if status != cp_model.UNKNOWN:
            solution = np.array(self.solver.response_proto.solution)
            tell(News(int(self.solver.best_objective_bound), solution))

    def stop(self) -> None:
        self.solver.stop_search()


class _Listener(cp_model.CpSolverSolutionCallback):
    def __init__(self, tell: Callable[[News], None]) -> None:
        super().__init__()
        self._tell = tell

    def on_solution_callback(self) -> None:
        self._tell(News(solution=np.array(self.response_proto.solution)))
