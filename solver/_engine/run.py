"""The engine: one function that leads from a user's graph to a checked result, for Λ or for Γ.

`run` reads its input on the caller's thread. The work then goes on a thread of its own, so that
Ctrl-C and the progress function can end it without breaking into a method.
"""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from .._errors import InputError, InvalidCertificate, show
from .._input.read import as_labelled, to_networkx
from .._kernels import clock
from .._model.certificate_files import Contents
from .._model.certificates import from_contents
from .._model.given import given_partition
from .._model.graph import Partition
from .._model.results import Progress, is_tight
from .._model.weights import vertex_weights
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.cluster import Cluster
from .._runtime.supervise import Supervisor
from . import saving, schedule, warm_up
from .command import Command
from .options import Method, Options
from .problem import Objective, Problem, R, Task

# With no time limit the effort grows as √n. It is one second at so many vertices.
_VERTICES_FOR_A_SECOND = 1500
_MOST_EFFORT = 10  # seconds

# Margins that keep a time limit. The *set-up* is the time that taking the graph apart took, which
# follows the machine, its load, and how the vertices lie in memory.
_SLOWEST = 10  # times the usual: the longest set-up that is believed
_LONGEST_STEP = 2  # set-ups between a method's looks at the clock, on a huge component
_SET_UPS_TO_SAVE = 10  # how long saving a checkpoint takes
_OVERRUN = 0.05  # of the limit: half of what is allowed

# After so many entries, the history takes one in so many seconds.
_FULL_HISTORY, _SECONDS_BETWEEN_ENTRIES = 1000, 0.05


def run(
    objective: Objective[Any, R],
    method: Method,
    options: Options,
    graph: Any,
    weights: Any,
    initial: Any = None,
    on_progress: Callable[[Progress], Any] | None = None,
    paths: saving.Paths = saving.NO_PATHS,
    scheduler: str | None = None,
) -> R:
    """Minimise the objective with the method. The other arguments are those of `solve`."""
    if on_progress is not None and not callable(on_progress):
        raise InputError(f"on_progress must be a function, not {show(on_progress)}")
    supervisor = Supervisor(on_progress)
    history = _History(supervisor.tell, follows_components=not method.literal)

    # Read the graph, and check each answer that the run can start from.
    labelled = as_labelled(graph)
    task = Task(objective, labelled, vertex_weights(labelled, weights), weights is not None)
    checkpoint, proof = saving.opened(paths, task)
    if checkpoint is not None:
        task = checkpoint.resumed(task)
    if initial is not None:
        task = task.starting_from(objective.read(labelled, initial, task.weights))
    if options.function is not None:
        task = task.starting_from(_own_answer(options.function, task, options))

    def work() -> R:
        with clock.paused():
            run_method, admit = method.load()
            if method.searches and options.workers > 1:
                warm_up.share_next_compile(labelled.n)

        # Take the graph apart, and give each component a first answer and its cheap lower bounds.
        before = clock.now()
        problem = Problem(task, history.follow)
        set_up, saves = clock.now() - before, checkpoint is not None
        budget = Budget(
            deadline=history.started + _seconds_allowed(problem, options.time_limit, set_up, saves),
            seed=options.seed,
            workers=options.workers,
            effort=min(_MOST_EFFORT, math.sqrt(labelled.n / _VERTICES_FOR_A_SECOND)),
            memory=options.memory_limit,
            stop=supervisor.stop,
        )
        if admit is not None:
            admit(problem.largest(), budget)
        schedule.begin(problem, method, budget)
        if run_method is not None:
            problem.offer_starts(budget)

        # Let the method spend the budget on the components, and keep the run's files meanwhile.
        def improve(part: Budget) -> None:
            if run_method is not None and not task.is_solved:
                schedule.share(problem, method, run_method, part)

        notebooks = {kind.component: kind.notebook for kind in problem.kinds}
        about_proof: dict[str, Any] = {}
        with nullcontext() if scheduler is None else Cluster(scheduler) as cluster:
            budget = replace(budget, cluster=cluster, notebooks=notebooks)
            if proof is None:
                with saving.kept_up_to_date(checkpoint, problem):
                    improve(budget)
            else:
                solver = improve if method.searches else None
                shown = saving.prove(problem, solver, proof, checkpoint, paths.steps, budget)
                about_proof = {"proof_bound": shown.bound, "_proof_is_cut": shown.is_cut}

        # Put the answer together and check it. The answer of a user's function stands as given.
        value, answer = problem.best() if options.function is None else task.best_start()
        claims, seconds = problem.claims(value), clock.now() - history.started
        history.record(Progress(seconds, value, claims.lower_bound))
        return objective.result(
            value=value,
            lower_bound=claims.lower_bound,
            lower_bound_argument=claims.argument,
            optimal=is_tight(value, claims.lower_bound),
            method=options.method,
            seconds=seconds,
            vertices=labelled.n,
            edges=labelled.m,
            effective_sample_size=float(task.weights.sum()) ** 2 / value if value else 0.0,
            interrupted=supervisor.interrupted,
            certificate=from_contents(Contents(answer, value, task.given_weights, claims)),
            history=tuple(history.entries),
            _checksum=labelled.checksum(),
            _found_by=problem.found_by() if options.function is None else options.method,
            **about_proof,
        )

    return supervisor.run(work)


def _own_answer(function: Callable[..., Any], task: Task, options: Options) -> Partition:
    """Call a user's method on the caller's thread, where Ctrl-C and a debugger reach it.

    It gets copies, so it cannot change what its answer is checked against.
    """
    graph, by_label = task.graph, None
    if task.is_weighted:
        by_label = dict(zip(graph.labels, task.weights.tolist(), strict=True))
    shown = graph if isinstance(function, Command) else to_networkx(graph)
    answer = function(shown, by_label, options.seed, options.time_limit)
    try:
        return given_partition(graph, answer)
    except (InputError, InvalidCertificate) as error:
        raise InvalidCertificate(f"the answer of {options.method}: {error}") from None


def _seconds_allowed(problem: Problem, limit: float | None, set_up: float, saves: bool) -> float:
    """The limit, less the time for a method to notice its deadline, and for the last check."""
    if limit is None:
        return math.inf
    task, graph = problem.task, problem.task.graph
    # A hitch while a small graph was taken apart must not cost its search the time.
    set_up = min(set_up, _SLOWEST * (graph.n + graph.m) / rates.SET_UP_SIZE)
    checking = task.objective.checking_seconds(task.weights, set_up)
    last_save = _SET_UPS_TO_SAVE * set_up if saves else 0
    step = _LONGEST_STEP * set_up * problem.largest_size / max(1, graph.n)
    return limit - checking - last_save - max(0, step - _OVERRUN * limit)


class _History:
    """The improvements of a run, each of which is also passed to ``tell``.

    A method whose answer stands even where one bag is better has no improvements to follow.
    """

    def __init__(self, tell: Callable[[Progress], None], follows_components: bool) -> None:
        self.started = clock.now()
        self.entries: list[Progress] = []
        self._tell, self._follows_components = tell, follows_components

    def follow(self, problem: Problem) -> None:
        """Record the totals, unless a flood of tiny components would swell the history."""
        seconds = clock.now() - self.started
        is_flood = (
            len(self.entries) > _FULL_HISTORY
            and seconds < self.entries[-1].seconds + _SECONDS_BETWEEN_ENTRIES
        )
        if self._follows_components and not is_flood:
            value = problem.scale.square(problem.value)
            lower = max(problem.scale.square(problem.lower), problem.known_lower[0])
            self.record(Progress(seconds, value, min(value, lower)))

    def record(self, progress: Progress) -> None:
        if not self.entries or progress[1:] != self.entries[-1][1:]:
            self.entries.append(progress)
            self._tell(progress)
