"""Time the graph builders, Janson's bound and the bound for sums, and bound a learner.

    python bench/bounds.py [--variables 100000] [--side 1000]

Each answer is checked before its time is printed.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from harness import peak_megabytes
from scipy import sparse
from scipy.spatial import Delaunay, KDTree

from forest_complexity import bounds, dependency


def timed(call: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.perf_counter()
    return call(*arguments), time.perf_counter() - started


def builders(n: int, rng: np.random.Generator) -> None:
    points, ids = rng.uniform(0, math.sqrt(n), (n, 2)), rng.integers(0, n // 5, n)
    tree, sizes = KDTree(points), np.bincount(ids)
    boxes = np.hstack([points - 1, points + 1])
    cases: list[tuple[Callable[..., Any], tuple[Any, ...], Any]] = [
        (dependency.discs, (points, 1), (tree.count_neighbors(tree, 2) - n) // 2),
        (dependency.regions, (boxes,), (tree.count_neighbors(tree, 2, p=np.inf) - n) // 2),
        (dependency.windows, (n, 3), 6 * n - 21),
        (dependency.moving_average, (nx.cycle_graph(n), 3), 6 * n),
        (dependency.groups, (ids,), (sizes * (sizes - 1) // 2).sum()),
    ]
    for build, arguments, edges in cases:
        graph, seconds = timed(build, *arguments)
        assert graph.number_of_edges() == edges
        print(f"{build.__name__:<24}{n:>10,} vertices{edges:>12,} edges{seconds:>8.2f} s")


def large_graphs(side: int, rng: np.random.Generator) -> dict[str, Any]:
    n = side * side
    cell = rng.permutation(n).reshape(side, side)
    corners = Delaunay(rng.random((n, 2))).simplices
    links: dict[str, Any] = {
        "shuffled grid": (np.r_[cell[1:], cell.T[1:]], np.r_[cell[:-1], cell.T[:-1]]),
        "triangulation": (corners, np.roll(corners, 1, axis=1)),
        "discs": KDTree(rng.uniform(0, side, (n, 2))).query_pairs(2, output_type="ndarray").T,
    }
    return {
        name: sparse.coo_array((np.ones(u.size, np.bool_), (u.ravel(), v.ravel())), shape=(n, n))
        for name, (u, v) in links.items()
    }


def colourings(graphs: dict[str, Any]) -> None:
    """`janson` checks each colouring itself, inside the time."""
    for name, graph in graphs.items():
        bound, seconds = timed(bounds.janson, graph, 1)
        value, proved = float(bound.certificate.value), bound.certificate.optimal
        print(
            f"janson, {name:<16}{bound.numbers['n']:>10,} vertices"
            f"    χ* {'=' if proved else '≤'} {value:<9.6g}{seconds:>8.2f} s"
        )


def sums(inputs: dict[str, Any], rng: np.random.Generator) -> None:
    """`sums` checks its weights itself, inside the time."""
    for name, given in inputs.items():
        n = len(given) if isinstance(given, dependency.Sources) else given.shape[0]
        for kind, c in [("equal", np.ones(n)), ("unequal", rng.lognormal(size=n))]:
            bound, seconds = timed(bounds.sums, given, c)
            ratio = bound.denominator / (c @ c)
            assert ratio >= 1
            print(
                f"sums, {name:<18}{n:>10,} variables, {kind + ' c':<10}"
                f"  D/Σc² = {ratio:<9.6g}{seconds:>8.2f} s"
            )


def ratings(n: int, users: int, items: int, rng: np.random.Generator) -> dependency.Sources:
    cells = rng.choice(users * items, n, replace=False)
    return dependency.groups(*divmod(cells, items), sources=True)


def learners(rng: np.random.Generator) -> None:
    """Deviations at δ = 0.05 on 20,000 ratings, with β = 1/n and all other constants 1."""
    model = ratings(20_000, 943, 1682, rng)
    calls: dict[str, Callable[[], bounds.TailBound]] = {
        "stability by sources": lambda: bounds.stability(model, 1 / len(model), 1),
        "kernel class": lambda: bounds.kernel_class(
            model, lipschitz=1, norm=1, kappa=1, low=0, high=1
        ),
    }
    for name, call in calls.items():
        bound, seconds = timed(call)
        print(f"{name:<24}deviation {bound.deviation(0.05):.4f}{seconds:>8.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--variables", type=int, default=100_000, help="for each builder")
    parser.add_argument("--side", type=int, default=1000, help="large graphs have side² vertices")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    bounds.sums(nx.cycle_graph(5), 1)  # compiles
    bounds.sources(ratings(50, 10, 10, rng), 1)
    learners(rng)
    builders(arguments.variables, rng)
    side = arguments.side
    graphs = large_graphs(side, rng)
    colourings(graphs)
    models = {
        "ratings": ratings(side * side, 6 * side, 4 * side, rng),
        "windows": dependency.windows(side * side, 3, sources=True),
    }
    sums(graphs | models, rng)
    colourings(
        {
            "Mycielski": nx.mycielski_graph(7),
            "odd cycle": nx.cycle_graph(101),
            "G(100, 0.5)": nx.gnp_random_graph(100, 0.5, seed=1),
            "G(100, 0.1)": nx.gnp_random_graph(100, 0.1, seed=1),
        }
    )
    print(f"peak memory {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
