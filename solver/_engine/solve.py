"""`solve` and `lower_bound`: the engine, run for the forest complexity Λ."""

from collections.abc import Callable
from typing import Any

from forest_complexity.heuristics.heights import first_answer

from .._errors import InputError
from .._exact import tiny
from .._files.atomic import FilePath
from .._kernels.pricing import price
from .._lower_bounds.closed_forms import prove_closed_forms
from .._model.forest_checker import evaluate
from .._model.graph import Partition
from .._model.results import Progress, Result
from .._model.weights import Number
from .._runtime.budget import Budget
from .._runtime.cluster import require_address
from .._runtime.component import Component
from .options import LOWER_BOUND, METHODS, OWN_METHOD, Method, Options
from .problem import Objective
from .run import run
from .saving import held
from .starts import start_partition


def forest(method: Method) -> Objective[Partition, Result]:
    """The objective Λ. Only a method that goes on from a first answer is given one."""

    def begin(component: Component, budget: Budget) -> None:
        if method.anytime:
            first_answer(component)
        if not budget.stop.is_set():
            # A heuristic is there to be compared, so its partition must be its own.
            prove_closed_forms(component, offers=method.exact or method.enumerates)

    return Objective(
        price=price,
        begin=begin,
        solve_tiny=tiny.solve_tiny,
        most_tiny=tiny.MOST_VERTICES,
        read=start_partition,
        from_numbers=Partition.quotient,
        numbers=lambda partition: partition.bags,
        evaluate=evaluate,
        checking_seconds=lambda weights, set_up: set_up,
        result=Result,
    )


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
    checkpoint: FilePath | None = None,
    scheduler: str | None = None,
    proof: FilePath | None = None,
) -> Result:
    """Find a forest approximation of small λ, check it, and bound Λ from below.

    Parameters
    ----------
    graph
        A networkx or igraph graph, a SciPy or NumPy adjacency matrix, a libpysal ``W`` or
        ``Graph``, a pandas edge table or labelled matrix, a dict of neighbours, a path, or the
        name of an instance. Directions, repeats and loops are dropped.
    method
        ``auto``; the exact ``search``, ``cpsat`` or ``milp``; or the heuristic ``layering``,
        ``tree-layering``, ``blocks``, ``dissection`` or ``local``. Or your own function
        ``(graph, weights, seed, time_limit)``, which gets a networkx graph and a mapping or None,
        and returns a partition as `certify` takes it; or a program, as a `Command`. The answer of
        either is checked, and stands as given.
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
        or a path. It is priced again with these weights, and the answer is never worse. If it was
        made before edges or vertices were added or deleted, it is mended first, and a line says so.
        The graph must have at least half of its vertices.
    on_progress
        Called on the caller's thread with a `Progress` at each improvement. If it returns true the
        search ends with its best certificate, as it does at Ctrl-C.
    memory_limit
        Bytes for the lemmas of ``search`` and its checker, the tables of the cycle argument, or the
        model of ``cpsat`` and ``milp``. 2 GB by default.
    checkpoint
        A file in which ``auto`` or ``search`` saves its proof as it goes. If the file is there
        already, the run goes on from it.
    scheduler
        The address of a Dask scheduler. Its workers do the long proofs of ``search``, and of
        ``auto`` under a time limit.
    proof
        A file in which ``auto`` or ``search`` writes a proof of the lower bound, for `check_proof`.
        The run goes on until the file shows the optimum, or the time is up, or no argument that a
        file can hold is left. ``Result.proof_bound`` is what it shows.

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
    for name, given in (("checkpoint", checkpoint), ("scheduler", scheduler), ("proof", proof)):
        if given is not None and not chosen.searches:
            raise InputError(f"a {name} is for the methods auto and search, not {options.method}")
    if scheduler is not None:
        require_address(scheduler)
        if not chosen.exact and options.time_limit is None:
            raise InputError(
                "with no time limit, auto does too little to need a scheduler: give it a limit, or "
                "use the method search"
            )
    with held(checkpoint, proof, inputs=[graph, weights, initial]) as paths:
        return run(
            forest(chosen), chosen, options, graph, weights, initial, on_progress, paths, scheduler
        )


def lower_bound(
    graph: Any,
    weights: Any = None,
    time_limit: float | None = None,
    *,
    proof: FilePath | None = None,
) -> Number:
    """A number that is at most Λ. The arguments are those of `solve`.

    It is the best of closed forms, exactly solved pieces, cycles and a recursion on sizes, and
    improves with time. It says how far an answer may be from Λ, and must never go into a
    probability bound.

    With ``proof``, it uses only arguments that a file can hold, and returns what the file shows.

    Examples
    --------
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> fc.lower_bound(nx.cycle_graph(100))
    787
    """
    options = Options.checked(time_limit=time_limit)
    with held(None, proof, inputs=[graph, weights]) as paths:
        result = run(forest(LOWER_BOUND), LOWER_BOUND, options, graph, weights, paths=paths)
    return result.lower_bound if result.proof_bound is None else result.proof_bound
