"""`solve` and `lower_bound`: from the user's graph to a checked answer."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

from forest_complexity._core import clock, rates
from forest_complexity._core.budget import Budget
from forest_complexity._data.certificate import as_certificate, packed, partition_of
from forest_complexity._data.checker import TOLERANCE, evaluate
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.partition import Partition
from forest_complexity._data.result import Progress, Result
from forest_complexity._data.weights import Number, Weights, vertex_weights
from forest_complexity._io.read import as_labelled

from .methods import METHODS, Method
from .options import Options
from .supervise import Supervisor

_LOWER_BOUND = Method(".portfolios.lower_bounds", "lower bounds alone", enumerates=True)
# With no time limit the effort grows as √n. It is one second at so many vertices.
_VERTICES_FOR_A_SECOND = 1500
_MOST_EFFORT = 10  # seconds


def solve(
    graph: Any,
    method: str = "auto",
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    initial: Any = None,
    on_progress: Callable[[Progress], Any] | None = None,
    *,
    memory_limit: float | None = None,
) -> Result:
    """Find a forest approximation of small λ, check it, and bound Λ from below.

    Parameters
    ----------
    graph
        A networkx or igraph graph, a SciPy or NumPy adjacency matrix, a libpysal ``W`` or
        ``Graph``, a pandas edge table or labelled matrix, a dict of neighbours, or a path.
        Directions, repeats and loops are dropped.
    method
        ``auto``; the exact ``search``, ``cpsat`` or ``milp``; or the heuristic ``layering``,
        ``tree-layering``, ``blocks``, ``dissection`` or ``local``.
    weights
        A mapping, a sequence in vertex order, or the name of a vertex attribute. Finite and ≥ 0.
    time_limit
        Seconds for the whole call, apart from the one-off compile. Without it an exact method runs
        to its proof, and any other does a fixed amount of work, so that its answer repeats.
    seed
        The seed of every random choice.
    workers
        Threads to use. By default, one for each core.
    initial
        A `Result`, a `Certificate`, a triple (φ, F, λ) or the path of a certificate to start from.
        It is priced again with these weights, and the answer is never worse.
    on_progress
        Called on the caller's thread with a `Progress` at each improvement. If it returns true the
        search ends with its best certificate, as it does at Ctrl-C.
    memory_limit
        Bytes for the table of ``search`` or the model of ``cpsat`` and ``milp``. 2 GB by default.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> result = fc.solve(nx.petersen_graph())
    >>> result.value, result.optimal
    (98, True)
    """
    started = clock.now()
    options = Options.checked(method, time_limit, seed, workers, memory_limit)
    if on_progress is not None and not callable(on_progress):
        raise InputError(f"on_progress must be a function, not {show(on_progress)}")
    return _Solve(method, METHODS[method], graph, weights, initial, started).run(
        options, on_progress
    )


def lower_bound(graph: Any, weights: Any = None, time_limit: float | None = None) -> Number:
    """A number that is at most Λ. The arguments are those of `solve`.

    It is the best of closed forms, exactly solved pieces and a recursion on sizes, and improves
    with time. It says how far an answer may be from Λ, and must never go into a probability bound.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> fc.lower_bound(nx.cycle_graph(100))
    787
    """
    started = clock.now()
    options = Options.checked(time_limit=time_limit)
    return _Solve("", _LOWER_BOUND, graph, weights, None, started).run(options, None).lower_bound


class _Solve:
    """One call: its input, and the history of its answer."""

    def __init__(
        self, name: str, method: Method, graph: Any, weights: Any, initial: Any, started: float
    ) -> None:
        self.name, self.method, self.started = name, method, started
        self.graph: LabelledGraph = as_labelled(graph)
        self.weighted = weights is not None
        self.weights: Weights = vertex_weights(self.graph, weights)
        self.answers: list[tuple[Number, Partition]] = []
        if initial is not None:
            certificate = as_certificate(getattr(initial, "certificate", initial))
            self._accept(partition_of(certificate).aligned(self.graph))
        self.history: list[Progress] = []

    def _accept(self, partition: Partition) -> None:
        self.answers.append((evaluate(self.graph, partition, self.weights), partition))

    def run(self, options: Options, on_progress: Callable[[Progress], Any] | None) -> Result:
        self.supervisor = Supervisor(on_progress)
        return self.supervisor.run(lambda: self._work(options))

    def _work(self, options: Options) -> Result:
        from .problem import Problem
        from .schedule import begin, share
        from .warm_up import warm_up

        module = import_module(self.method.module, __package__)
        self.problem = Problem(self.graph, self.weights, self._report)
        size = self.graph.n + self.graph.m
        seconds = math.inf if options.time_limit is None else options.time_limit
        budget = Budget(
            # Putting the answer together and checking it must fit in the limit too.
            deadline=self.started + seconds - size / rates.CHECKED_SIZE,
            seed=options.seed,
            workers=options.workers,
            effort=min(_MOST_EFFORT, math.sqrt(self.graph.n / _VERTICES_FOR_A_SECOND)),
            memory=options.memory_limit,
            stop=self.supervisor.stop,
        )
        if hasattr(module, "admit"):
            module.admit(self.problem.largest(), budget)
        warm_up(self.supervisor.stop, budget.workers)
        begin(self.problem, self.method, budget)
        for _, initial in self.answers:
            self.problem.offer(initial.bags)
        share(self.problem, self.method, module.run, budget)
        self._accept(self.problem.partition())
        return self._result()

    def _report(self) -> None:
        """Record the totals. A flood of tiny components is reported twenty times a second."""
        seconds = clock.now() - self.started
        flood = len(self.history) > 1000 and seconds < self.history[-1].seconds + 0.05
        if not (flood or self.method.literal):
            square = self.problem.scale.square
            value = square(self.problem.value)
            self._record(Progress(seconds, value, min(value, square(self.problem.lower))))

    def _record(self, progress: Progress) -> None:
        if not self.history or progress[1:] != self.history[-1][1:]:
            self.history.append(progress)
            self.supervisor.tell(progress)

    def _result(self) -> Result:
        value, partition = min(reversed(self.answers), key=lambda answer: answer[0])
        lower, argument = self.problem.lower_bound()
        slack = 0 if isinstance(value, int) and value < 2**53 else TOLERANCE * value
        if lower - value > slack:
            raise AssertionError(f"the lower bound {lower} ({argument}) is above λ = {value}")
        lower = min(lower, value)
        seconds = clock.now() - self.started
        self._record(Progress(seconds, value, lower))
        weights = self.weights if self.weighted else None
        return Result(
            value=value,
            lower_bound=lower,
            lower_bound_argument=argument,
            optimal=value - lower <= slack,
            method=self.name,
            seconds=seconds,
            vertices=self.graph.n,
            edges=self.graph.m,
            effective_sample_size=float(self.weights.sum()) ** 2 / value if value else 0.0,
            interrupted=self.supervisor.interrupted,
            certificate=packed(partition, value, weights),
            history=tuple(self.history),
        )
