"""Measure speed and memory on large graphs: python bench/scale.py [PART ...].

Each figure comes from a process of its own, so that its peak memory is its own too.
"""

import _thread
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
from harness import peak_megabytes, run_parts
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

import forest_complexity as fc
from forest_complexity.instances import catalogue


class Figure(NamedTuple):
    value: float
    lower_bound: float
    seconds: float
    megabytes: float  # the process's peak
    added_megabytes: float  # over its peak with a small graph

    def __str__(self) -> str:
        return (
            f"value {self.value:>16,.0f}  lower bound {self.lower_bound:>14,.0f}  "
            f"{self.seconds:6.2f} s  {self.megabytes:5.0f} MB"
        )


def matrix(name: str) -> Any:
    graph = catalogue.labelled(name)
    upper = sparse.csr_array((np.ones(graph.m), (graph.tails, graph.heads)), (graph.n, graph.n))
    return upper + upper.T


def _load_kernels() -> None:
    for name in ("delaunay:150", "cubic:40"):
        fc.solve(matrix(name), time_limit=0.3)


def _solve(name: str, options: dict[str, Any]) -> Figure:
    _load_kernels()
    before, graph = peak_megabytes(), matrix(name)
    started = time.perf_counter()
    result = fc.solve(graph, **options)
    seconds = time.perf_counter() - started
    assert fc.check(graph, result.certificate) == result.value
    peak = peak_megabytes()
    return Figure(result.value, result.lower_bound, seconds, peak, peak - before)


def solve(name: str, **options: Any) -> Figure:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        figure = pool.submit(_solve, name, options).result()
    print(f"{name:30}{' '.join(map(str, options.values())):12}{figure}", flush=True)
    return figure


def layering() -> None:
    """The paper's heuristic with its check, beside one breadth-first search by SciPy."""
    graph, searches = matrix("grid:1000x1000"), []
    for _ in range(5):
        started = time.perf_counter()
        breadth_first_order(graph, 0)
        searches.append(time.perf_counter() - started)
    ratio = solve("grid:1000x1000", method="layering").seconds / np.median(searches)
    print(f"{ratio:.0f} times one breadth_first_order of {np.median(searches):.3f} s")


def components() -> None:
    """100,000 paths of 2 to 6 vertices."""
    _load_kernels()
    random = np.random.default_rng(0)
    joined = np.ones(500_000)
    ends = np.cumsum(random.integers(2, 7, 100_000))
    joined[ends - 1] = 0
    graph = sparse.diags_array(joined[: ends[-1] - 1], offsets=1).tocsr()
    for weights in (None, random.uniform(1, 2, ends[-1])):
        for method in ("layering", "auto"):
            result = fc.solve(graph, method, weights)
            print(f"{'equal' if weights is None else 'random'} weights: {result}", flush=True)


def grids() -> None:
    """The growth of λ on shuffled grids."""
    for m in (32, 64, 100, 256, 512, 1000):
        figure = solve(f"grid:{m}x{m}:shuffle=1", method="dissection")
        print(f"{'':42}value / n = {figure.value / (m * m):.0f}")


def growth() -> None:
    """`dissection` on ten times the vertices."""
    for names in (["grid:316x316", "grid:1000x1000"], ["delaunay:100000", "delaunay:1000000"]):
        small, large = (solve(f"{name}:shuffle=1", method="dissection") for name in names)
        print(
            f"{large.seconds / small.seconds:.1f} times the time, "
            f"{large.added_megabytes / small.added_megabytes:.1f} times the memory"
        )


def limits() -> None:
    """`auto` under time limits, with hubs too."""
    solve("grid:256x256:shuffle=1", time_limit=10)
    solve("grid:1000x1000:shuffle=1", time_limit=40)
    for name in ("star:100000", "wheel:100000", "preferential:100000:3", "delaunay:100000"):
        solve(name, time_limit=2)
    solve("grid:1000x1000:shuffle=1", time_limit=3)


def default() -> None:
    """`auto` with no time limit."""
    for name in ("delaunay:1000", "delaunay:100000", "grid:1000x1000", "geometric:1000000:4"):
        solve(f"{name}:shuffle=1")


def interrupt() -> None:
    """How long Ctrl-C takes."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    _load_kernels()
    for name in (
        "cubic:120",
        "delaunay:100000",
        "preferential:100000:3",
        "grid:1000x1000:shuffle=1",
    ):
        graph, waits = matrix(name), []
        for delay in (1.5, 3.0, 6.0):
            threading.Timer(delay, _thread.interrupt_main).start()
            started = time.perf_counter()
            assert fc.solve(graph, time_limit=60).interrupted
            waits.append(time.perf_counter() - started - delay)
        print(f"{name:30}at most {max(waits):.2f} s", flush=True)


def wheels() -> None:
    """`local` with no limit and three seeds, over Λ."""
    for n in (50_000, 200_000):
        graph = matrix(f"wheel:{n}")
        results = [fc.solve(graph, "local", seed=seed) for seed in range(3)]
        print(f"wheel:{n}", *(f"{x.value / x.lower_bound:.3f}" for x in results), flush=True)


if __name__ == "__main__":
    run_parts(__doc__, layering, components, grids, growth, limits, default, interrupt, wheels)
