"""`solve` and `lower_bound`: the engine, run for the forest complexity Λ."""

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from forest_complexity._core.budget import Budget
from forest_complexity._data.certificate import Certificate, packed
from forest_complexity._data.certificate_file import Claims
from forest_complexity._data.checker import evaluate
from forest_complexity._data.partition import Partition
from forest_complexity._data.result import Progress, Result
from forest_complexity._data.weights import Number

from .check import read_partition
from .methods import METHODS, Method
from .options import Options
from .own_method import OWN_METHOD, own_answer
from .run import Run

if TYPE_CHECKING:
    from forest_complexity._core.arrays import Ints
    from forest_complexity._core.component import Component

    from .problem import Objective

_LOWER_BOUND = Method(".portfolios.lower_bounds", "lower bounds alone", enumerates=True)


def solve(
    graph: Any,
    method: str | Callable[..., Any] = "auto",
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
        ``tree-layering``, ``blocks``, ``dissection`` or ``local``. Or your own function
        ``(graph, weights, seed, time_limit)``, which gets a networkx graph and a mapping or None,
        and returns a partition as `certify` takes it. Its answer is checked, and stands as given.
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
        An answer to start from, as `certify` takes it: a bare partition, a `Result`, a certificate
        or a path. It is priced again with these weights, and the answer is never worse.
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
    options = Options.checked(method, time_limit, seed, workers, memory_limit)
    chosen = METHODS[options.method] if options.function is None else OWN_METHOD
    run = _ForestRun(chosen, options, graph, weights, on_progress)
    if initial is not None:
        run.accept(read_partition(run.graph, initial))
    if options.function is not None:
        run.accept(own_answer(run.graph, run.given_weights, options))
    return run.finish()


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
    options = Options.checked(time_limit=time_limit)
    return _ForestRun(_LOWER_BOUND, options, graph, weights).finish().lower_bound


class _ForestRun(Run[Partition, Result]):
    result_type = Result

    def objective(self, module: ModuleType) -> "Objective":
        from forest_complexity._core.pricing import price
        from forest_complexity._exact.search import tiny
        from forest_complexity._lower_bounds.closed_forms import prove_closed_forms
        from forest_complexity.heuristics.tree_layering import first_answer

        from .problem import Objective

        def begin(component: "Component", budget: Budget) -> None:
            if self.method.anytime:
                first_answer(component)
            if not budget.stop.is_set():
                prove_closed_forms(component)

        return Objective(price, begin, tiny.solve_tiny, tiny.MOST_VERTICES)

    def finishing_seconds(self, set_up: float) -> float:
        return set_up

    def prepare(self, budget: Budget) -> None:
        from .warm_up import warm_up

        warm_up(budget.stop, budget.workers)

    def answer_from(self, numbers: "Ints") -> Partition:
        return Partition.quotient(self.graph, numbers)

    def numbers_of(self, answer: Partition) -> Any:
        return answer.bags

    def evaluate(self, answer: Partition) -> Number:
        return evaluate(self.graph, answer, self.weights)

    def certificate(self, answer: Partition, value: Number, claims: Claims) -> Certificate:
        return packed(answer, value, self.given_weights, claims)
