"""Good colourings: whole ones in linear time, and the best fractional one that we can find.

A greedy colouring comes first, with a clique to judge it by. If the clique is smaller and the graph
is small, `improve` turns it into a fractional one. Either way the answer is checked.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..._kernels.arrays import Floats, Graph, Ints, from_edges
from ..._model.graph import LabelledGraph
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..._runtime.supervise import follow
from . import set_kernels
from .checkers import FractionalColouring, checked_colouring

_WORK = 20_000_000  # vertices and edge ends to visit while recolouring
_SMALL = 200  # the most vertices for column generation, as the manual says


def find(graph: LabelledGraph, budget: Budget) -> FractionalColouring:
    rng, arrays = np.random.default_rng(budget.seed), arrays_of(graph)
    colours, clique = colour(arrays, rng, budget) if graph.m else (np.zeros(graph.n, np.int32), 1)
    count = int(colours.max(initial=-1)) + 1
    if count > clique and graph.n <= _SMALL and not budget.expired():
        classes, copies, lower = improve(arrays, colours, clique, rng, budget)
        checked = checked_colouring(graph, csr_array(classes), copies, lower)
    else:
        entries = np.ones(graph.n, bool), colours, np.arange(graph.n + 1)
        members = csr_array(entries, shape=(graph.n, count))
        checked = checked_colouring(graph, members, np.ones(count, np.int64), clique)
    return replace(checked, _colours=colours)


def arrays_of(graph: LabelledGraph) -> Graph:
    return from_edges(graph.tails, graph.heads, np.ones(graph.n))


def colour(graph: Graph, rng: np.random.Generator, budget: Budget) -> tuple[Ints, int]:
    """A colour for each vertex, and the size of a clique.

    The saturation order is exact on bipartite graphs and the smallest-last order on chordal ones,
    such as windows. Recolouring class by class never adds a colour, and often saves one.
    """

    def time_for_an_order() -> bool:
        return (graph.n + graph.m) / rates.COLOURED_SIZE < budget.remaining()

    plain = np.arange(graph.n, dtype=np.int32)
    colours = first_fit(graph, _saturation_order(graph) if time_for_an_order() else plain)
    clique = _clique_size(graph, colours, budget)
    if colours.max() + 1 > clique and time_for_an_order():
        other = first_fit(graph, _smallest_last_order(graph))
        clique = max(clique, _clique_size(graph, other, budget))
        colours = min(colours, other, key=lambda found: int(found.max()))
    for _ in range(min(500, 2 + _WORK // (graph.n + 2 * graph.m))):
        if colours.max() + 1 == clique or budget.expired():
            break
        turns = rng.permutation(int(colours.max()) + 1).astype(np.min_scalar_type(colours.max()))
        colours = first_fit(graph, np.argsort(turns[colours], kind="stable").astype(np.int32))
    return colours, clique


def first_fit(graph: Graph, order: Ints) -> Ints:
    """The greedy colouring in this order."""
    colours = np.full(graph.n, graph.n, np.int32)
    set_kernels.fit(graph.indptr, graph.indices, order, colours, np.full(graph.n + 1, -1, np.int32))
    return colours


def _saturation_order(graph: Graph) -> Ints:
    """Next is the vertex whose neighbours show the most colours (DSATUR)."""
    return _order(graph, np.zeros(graph.n, np.int32), saturation=True)


def _smallest_last_order(graph: Graph) -> Ints:
    """Last is a vertex of least degree, and so on in what remains."""
    degrees = np.diff(graph.indptr)
    return _order(graph, degrees.max() - degrees, saturation=False)[::-1].copy()


def _order(graph: Graph, priority: Ints, saturation: bool) -> Ints:
    # A stack for each priority, as linked entries. Entry i < n starts as the i-th by degree.
    degrees = np.diff(graph.indptr)
    vertex, below = np.full((2, graph.n + 2 * graph.m), -1, np.int32)
    vertex[: graph.n] = np.argsort(degrees, kind="stable")
    levels = priority[vertex[: graph.n]]
    below[1 : graph.n] = np.where(levels[1:] == levels[:-1], np.arange(graph.n - 1), -1)
    top = np.full(degrees.max() + 1, -1, np.int32)
    np.maximum.at(top, levels, np.arange(graph.n, dtype=np.int32))
    order, seen = np.empty(graph.n, np.int32), np.zeros(graph.n, np.int64)
    set_kernels.pick(
        graph.indptr, graph.indices, priority, top, vertex, below, seen, saturation, order
    )
    return order


def _clique_size(graph: Graph, colours: Ints, budget: Budget) -> int:
    """Grow cliques from the vertices of the last colours, which a large clique tends to force."""

    def neighbours(v: int) -> Ints:
        return graph.indices[graph.indptr[v] : graph.indptr[v + 1]]

    best, count = 0, int(colours.max()) + 1
    for v in np.argsort(-colours, kind="stable")[: 1 + 256 // count]:
        size, common = 1, neighbours(v)
        while len(common) and not budget.expired():
            chosen = common[colours[common].argmax()]
            size, common = size + 1, np.intersect1d(common, neighbours(chosen), assume_unique=True)
        best = max(best, size)
        if best == count:
            break
    return best


# The fractional chromatic number of a small graph, by column generation.
#
#     minimise Σ x_S  subject to  Σ over S ∋ v of x_S ≥ 1 for each vertex v,  x ≥ 0
#
# has a variable for each independent set S. GLOP solves it on a few sets, and its duals price the
# vertices. A set that is worth more than 1 improves it. A tabu search finds most such sets, and
# CP-SAT finds the rest or proves that none is left.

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
