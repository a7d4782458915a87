"""One thread's search, as Python drives it.

A *lane* is one stream of the proof's steps, with its own lemmas, cuts and mirrors. The search has
a `Lane` for each, and the checker keeps its own copy. A lane runs the compiled search on a `Stack`,
one *slice* of steps at a time, and reports the records that the checker needs to follow it.
"""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..._kernels import jit
from ..._kernels.arrays import Graph, Ints
from ..._kernels.bits import Record, as_sets, as_words, from_words, words_for
from ..._proofs.referee import BAG, FORGET, MOST_LEMMAS, MOST_MIRRORS, Choices, members
from ..._runtime.budget import Budget
from ..._runtime.component import SLACK
from . import state
from .branching import advance
from .flows import flows_from
from .symmetry import Symmetry
from .tuning import TUNING

SLICE = 50_000  # steps between looks at the clock: a few milliseconds
_INTERPRETED_SLICE = 50

_FIRST_LEMMAS, _TABLE_GROWTH = 1024, 4
# A lemma takes this many times its own size: it is in the hash tables of the search and of the
# checker, and a table that grows is there twice for a moment.
_COPIES = 3
_READING_SHARE = 8  # the lemmas of `read_solution` get one part in so many of the memory


class Stack:
    """`pose` a problem, and `advance` until it is no longer `open`.

    Its lemmas, and the checker's copies of them, take up to ``memory`` bytes.
    """

    def __init__(self, graph: Graph, memory: int) -> None:
        n, self.words, self.memory = graph.n, words_for(graph.n), memory
        kinds, weights = state.types(self.words), graph.weights
        self.status = status = np.zeros(1, kinds.status)[0]
        status["everything"] = as_words([(1 << n) - 1], self.words)[0]
        status["total"], status["lightest"] = weights.sum(), weights.min()
        status["unweighted"], status["top"], status["asked"] = (weights == 1).all(), -1, -1
        self.search = state.Search(
            status,
            self._vertices(graph, kinds.vertex),
            np.zeros((2 * n + 1, n), np.int64),
            np.zeros((2 * n + 1, n), kinds.level),
            np.zeros((0, n), np.uint8),
            np.zeros(n + 1, np.int64),
            np.zeros(n, np.int64),
            # A vertex accounts for at most three nested problems. Each GROUP lists its parts.
            np.empty(20 * n + 20, kinds.case),
            np.empty(n * (n + 64) // 2, kinds.term),
            np.zeros(3 * n + 3, kinds.frame),
            np.zeros(2, kinds.term),
            np.empty(0, kinds.lemma),
            np.zeros(1, np.int32),
            np.empty(2 * SLICE, "<u2"),
        )
        self.bottom = self.search.frames[0]

    def _vertices(self, graph: Graph, kind: np.dtype) -> np.ndarray:
        vertices, adjacent = np.zeros(graph.n, kind), np.zeros((graph.n, graph.n), bool)
        adjacent[np.repeat(np.arange(graph.n), np.diff(graph.indptr)), graph.indices] = True
        vertices["around"] = as_sets(adjacent, self.words)
        vertices["itself"] = as_sets(np.eye(graph.n, dtype=bool), self.words)
        vertices["weight"], vertices["centrality"] = graph.weights, _centrality(graph, adjacent)
        return vertices

    @property
    def open(self) -> bool:
        return bool(self.status["top"] >= 0 or self.status["asked"] >= 0)

    def set_cuts(self, row: int, cuts: np.ndarray) -> None:
        above = as_sets(cuts > np.arange(len(cuts))[:, None], self.words)
        self.search.cuts[row], self.search.levels["members"][row] = cuts, above

    def root_path(self) -> Choices:
        """The choices that led to the root's case in hand."""
        top = self.search.frames[1]["top"] if self.status["depth"] else self.status["top"]
        case = self.search.cases[top]
        core, path = from_words(case["core"]), self.search.path[: case["choices"]] // 2
        return tuple((v, core >> v & 1) for v in path.tolist())

    def pose(self, term: Record, ceiling: float) -> None:
        status, self.search.terms[0], self.bottom["ceiling"] = self.status, term, ceiling
        status["top"], status["depth"], status["asked"], status["best_count"] = -1, 0, 0, 0
        self.bottom["limit"] = ceiling
        model = self.search.cases[-1]  # the first case is a copy of the one at −1
        model["end"], model["cut"] = 1, len(self.search.vertices)

    def pose_root(self, job: Choices, goal: float) -> None:
        root = np.zeros(1, self.search.terms.dtype)[0]
        root["kind"], root["e"], root["inside"] = state.ROOT, 1, self.status["everything"]
        self.pose(root, goal)
        self.status["start_length"] = len(job)
        self.search.path[:] = 0
        self.search.path[: len(job)] = [2 * v + joins for v, joins in job]

    def advance(self, steps: int) -> tuple[int, bytes]:
        """Return the work that it did, and the steps of the proof."""
        status, before = self.status, int(self.status["work"])
        status["written"] = 0
        if status["count"] + 1 >= len(self.search.lemmas):
            self._make_room()
        # An interpreted call is charged for all that it may do, so it is given a little at a time.
        until, end, goes_on = before, before + steps, True
        while goes_on:
            until = min(end, until + _INTERPRETED_SLICE) if jit.steps_left else end
            goes_on = advance(self.search, until) and until < end
        return int(status["work"]) - before, self.search.steps[: status["written"]].tobytes()

    def _make_room(self) -> None:
        """Keep the lemmas in a larger table, or else forget them. That costs only time."""
        status, old = self.status, self.search.lemmas
        fitting = min(MOST_LEMMAS, max(2, self.memory // (_COPIES * (old.itemsize + 8))))
        size = min(max(_FIRST_LEMMAS, _TABLE_GROWTH * len(old)), 1 << fitting.bit_length() - 1)
        try:
            lemmas, newest = np.empty(size, old.dtype), np.zeros(2 * size, np.int32)
        except MemoryError:
            lemmas, newest, self.memory = old, self.search.newest, old.nbytes * _COPIES
            newest[:] = 0
        if 0 < len(old) < len(lemmas):
            lemmas[: len(old)] = old
        elif len(old):
            self.search.steps[0], status["written"], status["count"] = FORGET << 13, 1, 0
        self.search, status["indexed"] = self.search._replace(lemmas=lemmas, newest=newest), 0


def _centrality(graph: Graph, adjacent: np.ndarray) -> np.ndarray:
    """A rank that is high for a vertex near all others, with much weight round it.

    Such a vertex is in many good root bags, so the search decides it first.
    """
    links = (adjacent | np.eye(graph.n, dtype=bool)).astype(np.float32)
    reached, farness = links > 0, np.full(graph.n, graph.n)  # which becomes its sum of distances
    while not reached.all():
        farness += graph.n - reached.sum(axis=1)
        reached = reached @ links > 0
    beside = np.add.reduceat(graph.weights[graph.indices], graph.indptr[:-1])
    return np.unique(beside / farness**2, return_inverse=True)[1]


def read_solution(graph: Graph, found: Stack, stack: Stack, budget: Budget) -> Ints:
    """The best solution that ``found`` has come upon, by solving its terms on another stack.

    Lemmas keep no choices, so each must be found again. Those steps go nowhere, as a partition is
    checked by pricing it. Raises `TimeoutError` if the budget expires first.
    """
    in_root = np.ones(graph.n, bool)
    for term in _best_terms(found):
        in_root[list(members(from_words(term["region"])))] = False
    stack.set_cuts(graph.n, found.search.cuts[: graph.n][in_root].max(axis=0))
    margin = 1 + SLACK * float(found.bottom["limit"])
    bags, count = np.zeros(graph.n, np.int32), 0
    # Each term comes with the bag that it hangs from, which holds its vertices until it is solved.
    waiting = [(term, 0) for term in _best_terms(found)]
    for term, bag in waiting:
        if term["kind"] == BAG and term["region"].any():
            bag = count = count + 1
        bags[list(members(from_words(term["region"])))] = bag
        is_leaf = term["kind"] == BAG and 2 * term["weight"] > stack.status["total"]
        if is_leaf or not term["inside"].any():
            continue
        stack.pose(term, term["low"] + margin)
        while stack.open:
            stack.advance(SLICE)
            if budget.expired():
                raise TimeoutError
        if not stack.bottom["found"]:
            raise AssertionError("the search has lost a part of its solution")
        waiting += [(below, bag) for below in _best_terms(stack)]
    return bags


def _best_terms(stack: Stack) -> list[Record]:
    return list(stack.search.best[: stack.status["best_count"]].copy())


class Report(NamedTuple):
    # Each record has None for the number of its lane, and comes with its steps, if it has any.
    records: list[tuple[list[Any], bytes]]
    work: int
    goal: float  # no solution in the cases that were closed is below it
    found: bool = False  # whether it came upon a solution of that value
    bags: Ints | None = None


class Lane:
    """It looks for solutions below a goal in its *jobs*, which are cases of the root.

    It spends on cuts and symmetry in step with the work of the proof, of which ``earlier`` was
    done by others.
    """

    def __init__(
        self, graph: Graph, memory: int, earlier: int = 0, reads_solutions: bool = True
    ) -> None:
        self._graph, self._reads_solutions = graph, reads_solutions
        self._stack = Stack(graph, memory)
        self._stack.status["work"] = earlier
        self._reader: Stack | None = None
        self._jobs: list[Choices] = []  # it takes them from the end
        self._job: Choices = ()
        self._is_new, self._in_job, self._next_look = True, False, TUNING.worth_symmetry
        self._steps_for_cuts = TUNING.steps_for_cuts * graph.n * (graph.n + 2 * graph.m)
        self._steps_for_cuts += TUNING.steps_for_calls
        self._work = 0  # of this lane alone
        self._next_anchor = 0 if earlier > self._steps_for_cuts else self._steps_for_cuts
        self.limit_memory(memory)

    def limit_memory(self, memory: int) -> None:
        self._stack.memory = memory - memory // _READING_SHARE

    @property
    def busy(self) -> bool:
        return self._in_job or bool(self._jobs)

    def assign(self, jobs: list[Choices]) -> None:
        """Drop the case in hand, but for its lemmas."""
        self._jobs, self._in_job = list(jobs), False

    def advance(self, goal: float, steps: float, budget: Budget) -> Report:
        """Do a slice of at most so many steps."""
        stack, start, bags = self._stack, None, None
        # Its number may have been another lane's, whose flows would change the checker's bounds.
        records: list[tuple[list[Any], bytes]] = [(["lane", None], b"")] * self._is_new
        self._is_new = False
        if stack.status["work"] > self._next_look:
            records += self._look_for_mirrors(budget)
        if not self._in_job:
            start = self._job = self._jobs.pop()
            stack.pose_root(start, goal)
        stack.bottom["limit"], stack.status["best_count"] = min(goal, stack.bottom["limit"]), 0
        steps = min(steps, SLICE, self._next_anchor - self._work)
        work, written = stack.advance(math.ceil(max(1, steps)))
        records.append((["steps", None, start, len(written) // 2], written))
        self._in_job, self._work = stack.open, self._work + work
        if self._work >= self._next_anchor:
            records.append((self._add_anchor(), b""))
        found = bool(stack.status["best_count"])
        if found and self._reads_solutions:
            self._reader = self._reader or Stack(self._graph, stack.memory // _READING_SHARE)
            with suppress(TimeoutError):  # a later round finds it again
                bags = read_solution(self._graph, stack, self._reader, budget)
        return Report(records, work, min(goal, float(stack.bottom["limit"])), found, bags)

    def _add_anchor(self) -> list[Any]:
        """Find the cuts of one more vertex: the first of the core in hand that has none."""
        stack = self._stack
        path = stack.root_path() if self._in_job else ()
        core = [v for v, joins in path if joins]
        others = np.argsort(-stack.search.vertices["centrality"], kind="stable").tolist()
        anchors = from_words(stack.status["anchors"])
        anchor = next(v for v in core + others if not anchors >> v & 1)
        cuts, flows = flows_from(self._graph, anchor)
        stack.set_cuts(anchor, cuts)
        stack.status["anchors"] = as_words([anchors | 1 << anchor], stack.words)[0]
        if anchor in core:
            self._pose_again(path)
        count = anchors.bit_count() + 1
        wait = (count + 1) * self._steps_for_cuts if count < self._graph.n else math.inf
        self._next_anchor = self._work + wait
        return ["flow", None, anchor, flows]

    def _pose_again(self, path: Choices) -> None:
        """A case gets its cuts when it is made, so the job's open cases become jobs themselves."""
        beyond_start = range(len(self._job), len(path))
        siblings = [(*path[:i], (path[i][0], 0)) for i in beyond_start if path[i][1]]
        self.assign([*self._jobs, *siblings, max(path, self._job, key=len)])

    def _look_for_mirrors(self, budget: Budget) -> list[tuple[list[Any], bytes]]:
        stack, work = self._stack, int(self._stack.status["work"])
        most = min(MOST_MIRRORS, work // TUNING.steps_for_a_mirror)
        symmetry = Symmetry(self._graph, work // TUNING.steps_for_a_refinement, budget)
        given, products, mirrors = symmetry.mirrors(stack.search.vertices["centrality"], most)
        has_all = not symmetry.cut_short and (len(mirrors) < most or most == MOST_MIRRORS)
        self._next_look = float("inf") if has_all else TUNING.growth * work
        stack.search = stack.search._replace(mirrors=mirrors)
        return [(["mirrors", None, given, products], b"")] if given else []
