"""Measure how well every call keeps its time limit, and how soon it heeds Ctrl-C and SIGTERM.

    python bench/limits.py [PART ...] [--calls NAME,...] [--graphs NAME ...] [--full]

A call must return within its limit plus 10% or 0.3 s. After Ctrl-C it may take 0.3 s, and the time
of a first answer with its check. Each limit here is short, but allows for that first answer. The
exit status is 1 if a promise is broken.
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import forest_complexity as fc
from forest_complexity._engine.options import METHODS
from forest_complexity._kernels import clock
from forest_complexity._model.graph import LabelledGraph
from forest_complexity._runtime import rates
from forest_complexity.instances import catalogue

SLACK_SECONDS, SLACK_FRACTION = 0.3, 0.1
SHORTEST_LIMIT = 0.2  # seconds
# A limit is longer by a factor from this range, so that limits end in every phase of a method.
STRETCH = 1.2, 4.0
MOST_STRETCH = 3  # seconds
LONG_LIMIT = 10  # times the moment of Ctrl-C
TIMER = signal.ITIMER_REAL, signal.SIGALRM

# Trees, meshes, hubs, many components, dense graphs and cliques.
GRAPHS = {
    "small": "tree:10 gnm:10:27 complete:10 tree:100 delaunay:100 gnm:100:3000 complete:100 "
    "tree:1000 delaunay:1000 gnm:1000:300000 complete:1000",
    "medium": "wheel:10000 gnm:10000:300000 delaunay:100000 preferential:100000:3 "
    "geometric:100000:3",
    "large": "grid:1000x1000:shuffle=1",
}
MORE_LARGE = ["path:1000000:shuffle=1", "preferential:1000000:2"]  # with --full
LONG_PATH = "path:2000000"
SIGTERMS, SIGTERM_GRAPH, SIGTERM_SECONDS = 20, "delaunay:30000", 3.0


class Case:
    """A graph with its weights, and what the calls need of it."""

    def __init__(self, graph: LabelledGraph, weighted: bool) -> None:
        self.graph = graph
        self.weights = np.random.default_rng(0).uniform(1, 2, graph.n) if weighted else None
        self.c = 1 if self.weights is None else self.weights

    @cached_property
    def sources(self) -> Any:
        """Each edge is a source that its two ends read."""
        graph, edges = self.graph, np.arange(self.graph.m)
        places = np.append(graph.tails, graph.heads), np.append(edges, edges)
        reads = sparse.csr_array((np.ones(2 * graph.m, bool), places), (graph.n, graph.m))
        return fc.dependency.shared_sources(reads, sources=True)

    @cached_property
    def first_forest(self) -> float:
        """Seconds for one layering and its check."""
        return timed(lambda: fc.solve(self.graph, "layering", self.weights, time_limit=0))

    @cached_property
    def first_elimination(self) -> float:
        """With the check of an answer of many blocks, which is slower than that of the first."""
        first = timed(lambda: fc.eliminate(self.graph, self.weights, time_limit=0))
        return first + self.graph.n / rates.REVEALED_VERTICES

    @cached_property
    def first_blocks(self) -> float:
        model = self.sources
        return timed(lambda: fc.bounds.sources(model, self.c, time_limit=0))

    def first_answer(self, call: str) -> float:
        if call == "bounds.sources":
            return self.first_blocks
        if call == "bounds.rank":
            return self.first_forest + self.first_elimination
        on_gamma = call in ("eliminate", "bounds.elimination")
        return self.first_elimination if on_gamma else self.first_forest


def _solve(method: str, case: Case, limit: float) -> Any:
    return fc.solve(case.graph, method, case.weights, limit)


def _bound(name: str, case: Case, limit: float, **more: Any) -> Any:
    model = case.sources if name == "sources" else case.graph
    return getattr(fc.bounds, name)(model, case.c, time_limit=limit, **more)


CALLS: dict[str, Callable[[Case, float], Any]] = {
    **{method: partial(_solve, method) for method in METHODS},
    "lower_bound": lambda case, limit: fc.lower_bound(case.graph, case.weights, limit),
    "eliminate": lambda case, limit: fc.eliminate(case.graph, case.weights, limit),
    **{
        f"bounds.{name}": partial(_bound, name)
        for name in ("forest", "elimination", "janson", "sums", "sources")
    },
    "bounds.rank": partial(_bound, "rank", statistic="sum"),
}
# These add little to `auto` and `eliminate`, and run only with --full or by name.
THIN_CALLS = ("bounds.forest", "bounds.elimination")


class Delay(NamedTuple):
    seconds: float
    allowed: float
    where: str

    def __str__(self) -> str:
        verdict = "  TOO LATE" if self.seconds > self.allowed else ""
        return f"{self.seconds:5.2f} s of {self.allowed:4.2f} allowed: {self.where}{verdict}"


def timed(work: Callable[[], Any]) -> float:
    """Seconds on the clock of time limits, which leaves compiling out."""
    started = clock.now()
    work()
    return clock.now() - started


def short_limit(call: str, case: Case, where: str) -> float:
    least = max(SHORTEST_LIMIT, case.first_answer(call))
    return min(least * random.Random(where).uniform(*STRETCH), least + MOST_STRETCH)


def overrun(call: str, case: Case, where: str) -> Delay:
    limit, started = short_limit(call, case, where), clock.now()
    answer = CALLS[call](case, limit)
    seconds = clock.now() - started
    if isinstance(answer, fc.Result):  # `eliminate` has just run the same check, which is slow
        assert fc.check(case.graph, answer) == answer.value >= answer.lower_bound
    allowed = max(SLACK_SECONDS, SLACK_FRACTION * limit)
    return Delay(seconds - limit, allowed, f"{where}, limit {limit:.2f} s")


def wait(call: str, case: Case, where: str) -> Delay:
    """Raise what Ctrl-C does at a random moment. A call that ends before it has a wait under 0."""
    moment, (timer, number) = short_limit(call, case, where) / 2, TIMER
    signal.signal(number, signal.default_int_handler)
    started = clock.now()
    try:
        signal.setitimer(timer, moment)
        CALLS[call](case, LONG_LIMIT * moment)
    except KeyboardInterrupt:
        pass
    finally:
        signal.setitimer(timer, 0)
    allowed = SLACK_SECONDS + case.first_answer(call)
    return Delay(clock.now() - started - moment, allowed, f"{where}, Ctrl-C at {moment:.2f} s")


def sweep(name: str, calls: list[str], full: bool) -> Iterator[tuple[str, Delay]]:
    """Unless ``full``, a call meets its limit with weights and Ctrl-C without, or the reverse."""
    graph = catalogue.labelled(name)
    cases = Case(graph, False), Case(graph, True)
    for call in calls:
        turn = random.Random(name + call).randrange(2)
        for shift, measure in enumerate((overrun, wait)):
            for case in cases if full else [cases[(turn + shift) % 2]]:
                where = f"{call} on {name}{'' if case.weights is None else ', weighted'}"
                try:
                    yield measure.__name__, measure(call, case, where)
                except fc.InputError:
                    if not (call in METHODS and METHODS[call].exact):  # they refuse large graphs
                        raise


def long_path() -> Iterator[tuple[str, Delay]]:
    case = Case(catalogue.labelled(LONG_PATH), weighted=True)
    yield "overrun", overrun("auto", case, f"auto on {LONG_PATH}, weighted")


def sigterm() -> None:
    """End the command at random moments of a dissection. Each must leave a valid certificate."""
    case, moments = Case(catalogue.labelled(SIGTERM_GRAPH), False), random.Random(0)
    fc.solve(case.graph, "dissection", time_limit=SIGTERM_SECONDS)  # compiles what is missing
    command = [sys.executable, "-m", "forest_complexity", "solve", SIGTERM_GRAPH, "--json"]
    command += ["--method", "dissection", "--time-limit", "1000", "--output"]
    with tempfile.TemporaryDirectory() as folder:
        for i in range(SIGTERMS):
            path, moment = Path(folder, f"{i}.json"), moments.uniform(0.1, SIGTERM_SECONDS)
            with subprocess.Popen(
                [*command, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
            ) as process:
                assert process.stderr is not None
                process.stderr.readline()  # what was read: the solve begins
                time.sleep(moment)
                process.terminate()
                printed, errors = process.communicate()
            assert process.returncode == 0, (moment, process.returncode, errors)
            assert fc.check(case.graph, path) == json.loads(printed)["value"]
    print(f"{SIGTERMS} SIGTERMs each left a certificate that checks")


def load_kernels(calls: list[str]) -> None:
    """So that no Ctrl-C meets a compile, which cannot be stopped."""
    for name in ("tree:9", "gnm:15:30", "cubic:40", "delaunay:3000"):
        case = Case(catalogue.labelled(name), weighted=True)
        for call in calls:
            if case.graph.n < 20 or not (call in METHODS and METHODS[call].exact):
                CALLS[call](case, SHORTEST_LIMIT)


def main() -> int:
    parts = [*GRAPHS, "path", "sigterm"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--calls", metavar="NAME,...", help=", ".join(CALLS))
    parser.add_argument("--graphs", nargs="+", default=[], help="instances to sweep instead")
    parser.add_argument("--full", action="store_true", help="both weights, more calls and graphs")
    arguments = parser.parse_args()
    usual = [call for call in CALLS if arguments.full or call not in THIN_CALLS]
    calls = arguments.calls.split(",") if arguments.calls else usual
    chosen = arguments.parts or ([] if arguments.graphs else parts)
    if unknown := (set(chosen) - set(parts)) | (set(calls) - set(CALLS)):
        parser.error(f"unknown part or call {unknown.pop()}")
    names = [name for part in chosen for name in GRAPHS.get(part, "").split()] + arguments.graphs
    if arguments.full and "large" in chosen:
        names += MORE_LARGE
    if names:
        load_kernels(calls)
    runs = {name: sweep(name, calls, arguments.full) for name in names}
    if "path" in chosen:
        runs[LONG_PATH] = long_path()
    late = report(runs)
    if "sigterm" in chosen:
        sigterm()
    return 1 if late else 0


def report(runs: dict[str, Iterator[tuple[str, Delay]]]) -> int:
    """Print and count the broken promises. Print the worst delays of each graph and of all."""
    everything: list[tuple[str, Delay]] = []
    for name, run in runs.items():
        print(name, flush=True)
        delays = list(run)
        for kind, delay in delays:
            if delay.seconds > delay.allowed or delay == worst(delays, kind):
                print(f"  {kind:8}{delay}", flush=True)
        everything += delays
    for kind in sorted({kind for kind, _ in everything}):
        print(f"worst {kind:8}{worst(everything, kind)}")
    late = sum(delay.seconds > delay.allowed for _, delay in everything)
    if everything:
        print(f"{late} of {len(everything)} calls were too late")
    return late


def worst(delays: list[tuple[str, Delay]], kind: str) -> Delay:
    """The one that took the most of what it was allowed."""
    return max((x for k, x in delays if k == kind), key=lambda x: x.seconds / x.allowed)


if __name__ == "__main__":
    sys.exit(main())
