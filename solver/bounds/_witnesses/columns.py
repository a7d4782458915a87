"""The fractional chromatic number of a small graph, by column generation.

    minimise Σ x_S  subject to  Σ over S ∋ v of x_S ≥ 1 for each vertex v,  x ≥ 0

has a variable for each independent set S. GLOP solves it on a few sets, and its duals price the
vertices. A set that is worth more than 1 improves it. A tabu search finds most such sets, and
CP-SAT finds the rest or proves that none is left.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..._kernels.arrays import Floats, Graph, Ints
from ..._runtime.budget import Budget
from ..._runtime.supervise import follow
from . import set_kernels

Flags = NDArray[np.bool_]

_SLACK = 1e-10
_SCALE = 2**44  # real numbers go to whole ones in these units


@dataclass(frozen=True)
class ColumnsTuning:
    """These trade time for proofs that a colouring is the best. No benchmark varies them."""

    rounds: int = 300  # of the linear programme, where no deadline ends them
    proof_effort: float = 5.0  # CP-SAT's deterministic seconds in all, likewise
    searches: int = 12  # tabu searches in a round, each from another set
    moves: tuple[int, ...] = (400, 4000, 20_000)  # of each search: more only if all have failed


TUNING = ColumnsTuning()


def improve(
    graph: Graph, colours: Ints, lower: float, rng: np.random.Generator, budget: Budget
) -> tuple[Flags, NDArray[np.int64], float]:
    """From a whole colouring to classes (one a column), their copies, and a lower bound on χ*."""
    cover, pricing = _Cover(graph.n), Pricing(graph, rng, budget)
    cover.add([colours == colour for colour in range(colours.max() + 1)])
    weights, rounds = np.ones(len(cover.classes)), 0
    while rounds < budget.cap(TUNING.rounds) and not budget.expired() and cover.solve():
        rounds += 1
        weights, prices = cover.weights(), cover.prices()
        if weights.sum() <= lower + _SLACK:
            break
        if cover.add(pricing.search(prices, np.array(cover.classes)[weights > _SLACK])):
            continue
        found, most = pricing.prove(prices)
        # Prices divided by the most that a set is worth are feasible for the dual.
        lower = max(lower, prices.sum() / most)
        if not cover.add(found):
            break
    used = np.flatnonzero(weights > 1 / _SCALE)
    return np.array(cover.classes)[used].T, _copies(weights[used]), lower


def _copies(weights: Floats) -> NDArray[np.int64]:
    """Whole numbers in the ratio of the weights: the exact ones if the fractions are simple."""
    simple = [Fraction(weight).limit_denominator(10**6) for weight in weights]
    common = math.lcm(*(fraction.denominator for fraction in simple))
    if common < _SCALE and all(simple) and np.abs(np.array(simple, float) - weights).max() < 1e-12:
        return np.array([int(fraction * common) for fraction in simple], np.int64)
    return np.ceil(weights * _SCALE).astype(np.int64)


class _Cover:
    """The linear programme on the sets found so far."""

    def __init__(self, n: int) -> None:
        from ortools.linear_solver import pywraplp

        self.classes: list[Flags] = []
        self._known: set[bytes] = set()
        self._solver = pywraplp.Solver.CreateSolver("GLOP")
        # Without presolve, GLOP goes on from its last basis.
        self._solver.SetSolverSpecificParametersAsString(
            "use_preprocessing: false dual_feasibility_tolerance: 1e-11"
        )
        self._rows = [self._solver.Constraint(1, math.inf) for _ in range(n)]

    def add(self, classes: list[Flags]) -> bool:
        """Whether any of them is new."""
        before = len(self.classes)
        for members in classes:
            if members.tobytes() not in self._known:
                self._known.add(members.tobytes())
                self.classes.append(members)
                variable = self._solver.NumVar(0, math.inf, "")
                self._solver.Objective().SetCoefficient(variable, 1)
                for v in np.flatnonzero(members):
                    self._rows[v].SetCoefficient(variable, 1)
        return len(self.classes) > before

    def solve(self) -> bool:
        return bool(self._solver.Solve() == self._solver.OPTIMAL)

    def weights(self) -> Floats:
        return np.array([variable.solution_value() for variable in self._solver.variables()])

    def prices(self) -> Floats:
        return np.maximum([row.dual_value() for row in self._rows], 0)


class Pricing:
    """Independent sets that are worth more than 1."""

    def __init__(self, graph: Graph, rng: np.random.Generator, budget: Budget) -> None:
        self._graph, self._rng, self._budget = graph, rng, budget
        self._adjacent = csr_array(
            (np.ones(2 * graph.m), graph.indices, graph.indptr), (graph.n,) * 2
        )
        self._effort = budget.cap(TUNING.proof_effort)

    def search(self, prices: Floats, used: Flags) -> list[Flags]:
        """A few short searches, and long ones if they fail: either costs less than CP-SAT.

        They start from sets in use. Those are worth exactly 1, so any gain is enough.
        """
        for moves in TUNING.moves:
            starts = self._rng.choice(used, TUNING.searches)
            found = [self.tabu(prices, start, moves) for start in starts]
            if found := [members for members in found if prices[members].sum() > 1 + _SLACK]:
                break
        return found

    def tabu(self, prices: Floats, inside: Flags, moves: int) -> Flags:
        """An independent set that is worth at least as much as the one ``inside``."""
        n, best = self._graph.n, inside.copy()
        # A tiny price for every vertex breaks ties, and makes the set maximal.
        worth = prices + self._rng.uniform(0.5, 1, n) * 1e-13
        gain = worth - self._adjacent @ (worth * inside)
        # No one tenure suits all graphs, so each search draws its own.
        tenures = self._rng.integers(2, 2 ** self._rng.integers(3, 8), moves)
        set_kernels.swap(
            *self._graph[:2], worth, gain, np.zeros(n, np.int64), tenures, inside, best
        )
        return best

    def prove(self, prices: Floats) -> tuple[list[Flags], float]:
        """The best set if it is worth more than 1, and the most that any set can be worth."""
        from ortools.sat.python import cp_model

        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        chosen = [model.new_bool_var("") for _ in prices]
        for u, v in zip(*self._graph.edges(), strict=True):
            model.add_at_most_one(chosen[u], chosen[v])
        units = np.ceil(prices * _SCALE).astype(np.int64)
        model.maximize(cp_model.LinearExpr.weighted_sum(chosen, units.tolist()))
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 0  # the LP slows the proof on dense graphs
        solver.parameters.catch_sigint_signal = False
        solver.parameters.max_deterministic_time = max(0, self._effort)
        solver.parameters.max_time_in_seconds = self._budget.remaining()
        news: Iterator[Any] = follow(
            lambda tell: tell(solver.solve(model)), solver.stop_search, self._budget
        )
        if not {cp_model.OPTIMAL, cp_model.FEASIBLE}.intersection(list(news)):
            return [], math.inf
        self._effort -= solver.deterministic_time
        members = np.array([solver.boolean_value(flag) for flag in chosen])
        found = [members] if prices[members].sum() > 1 + _SLACK else []
        return found, solver.best_objective_bound / _SCALE
