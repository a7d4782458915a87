"""Check and time the proofs, at more length than the tests: python bench/proofs.py [PART ...]."""

import sys
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import networkx as nx
from harness import run_parts

import forest_complexity as fc
from forest_complexity.instances import internal

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
oracle = import_module("brute_force")


def _agree(graph: Any, weights: Any, optimum: int) -> fc.Result:
    result = fc.solve(graph, "search", weights)
    assert (result.value, result.optimal) == (optimum, True), (list(graph.edges), weights)
    assert fc.lower_bound(graph, weights) <= optimum
    return result


def exhaustive() -> None:
    """`search` against brute force."""
    graphs = [graph for graph in nx.graph_atlas_g()[1:] if nx.is_connected(graph)]
    for graph in graphs:
        _agree(graph, None, oracle.brute_force(graph))
    print(f"agrees on all {len(graphs)} connected graphs of up to 7 vertices", flush=True)
    for seed in range(2000):
        graph, weights = oracle.connected_case(seed, 6, 12)
        _agree(graph, weights, oracle.by_subsets(graph, weights))
    print("agrees on 2000 seeded graphs of 6 to 12 vertices, with zero and wide weights")


def cpsat() -> None:
    """`search` against `cpsat`: the same values, and the speed where `cpsat` takes 1 to 60 s."""
    fc.solve(nx.petersen_graph(), "cpsat")
    _agree(nx.petersen_graph(), None, 98)
    cases = [oracle.connected_case(seed, 10, 14) for seed in range(30)]
    cases += [(fc.instances.load(f"gnm:{n}:{2 * n}"), None) for n in range(14, 19)]
    cases += [(fc.instances.load(f"delaunay:{n}"), None) for n in range(14, 19)]
    ratios, agreed = [], 0
    for graph, weights in cases:
        slow = fc.solve(graph, "cpsat", weights, time_limit=60)
        if slow.optimal:
            quick = _agree(graph, weights, int(slow.value))
            agreed += 1
            ratios += [slow.seconds / quick.seconds] * (slow.seconds >= 1)
    print(f"agrees on the {agreed} of {len(cases)} graphs that cpsat proves in 60 s")
    print(f"{geometric_mean(ratios):.0f} times faster on {len(ratios)} graphs (geometric mean)")


def lower() -> None:
    """`lower_bound` in 10 s."""
    for name in ("grid:32x32:shuffle=1", "cubic:1000", "cycle:1000000", "delaunay:1000000"):
        print(f"{name:24}{fc.lower_bound(internal.labelled(name), time_limit=10):12,}")


if __name__ == "__main__":
    run_parts(__doc__, exhaustive, cpsat, lower)
