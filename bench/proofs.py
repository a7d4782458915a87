"""Check and time the proofs at more length than the tests: python bench/proofs.py [PART ...]."""

import json
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
from harness import run_parts

import forest_complexity as fc

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "support"))
oracle = import_module("brute_force")


def _agree(graph: Any, weights: Any, optimum: int) -> fc.Result:
    result = fc.solve(graph, "search", weights)
    assert (result.value, result.optimal) == (optimum, True), (list(graph.edges), weights)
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
        graph, weights = oracle.glued_case(seed, 6, 11)
        _agree(graph, weights, oracle.by_subsets(graph, weights))
    print("agrees on 4000 seeded graphs of 6 to 12 vertices, half of them glued cliques")


def cpsat() -> None:
    """`search` against `cpsat`, which has 10 s for each graph."""
    cases = [oracle.connected_case(seed, 10, 13) for seed in range(20)]
    slow = [fc.solve(graph, "cpsat", weights, time_limit=10) for graph, weights in cases]
    for (graph, weights), result in zip(cases, slow, strict=True):
        if result.optimal:
            _agree(graph, weights, int(result.value))
    print(f"agrees on the {sum(r.optimal for r in slow)} of {len(cases)} graphs that cpsat proves")


def families() -> None:
    """Shuffled graphs of 10,000 vertices that have a formula, each proved into a file."""
    names = ["m-dependent:10000:5", "m-dependent:10000:50", "circle:10000:5"]
    names += ["ladder:10000", "wheel:10000", "fan:10000"]
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof")
        for name in names:
            graph = fc.instances.load(f"{name}:shuffle=1")
            fc.solve(graph)  # load the kernels
            result, started = fc.solve(graph, proof=path), time.perf_counter()
            assert result.value == fc.check_proof(graph, path) == fc.instances.known(name).value
            checking = time.perf_counter() - started
            print(f"{name:22}proved in {result.seconds:.2f} s, checked in {checking:.2f} s")
            path.unlink()


def hubs() -> None:
    """`search` on networks with hubs."""
    for n, seed in ((70, 4), (70, 5), (80, 4)):
        result = fc.solve(nx.barabasi_albert_graph(n, 2, seed=seed), "search", time_limit=50)
        print(f"{n} vertices, seed {seed}: {result.lower_bound} to {result.value}", end="")
        print(f" in {result.seconds:.2f} s")


def threads() -> None:
    """Two threads beside one."""
    for name in ("delaunay:60", "cubic:44", "grid:8x9", "gnm:62:80"):
        graph = fc.instances.load(name)
        fc.solve(graph, "search", time_limit=0.5)
        one, two = (fc.solve(graph, "search", workers=workers) for workers in (1, 2))
        assert one.optimal and two.optimal and one.value == two.value
        ratio = one.seconds / two.seconds
        print(f"{name:14}{one.seconds:6.2f} s and {two.seconds:6.2f} s: {ratio:.2f} times as fast")


def kills() -> None:
    """The command, killed five times with SIGKILL, beside the same command left alone."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "forest_complexity", "solve", "delaunay:70", "--json"]
        command += ["--method", "search", "--checkpoint"]
        started = time.perf_counter()
        alone = json.loads(subprocess.check_output([*command, f"{folder}/alone"]))
        whole, started = time.perf_counter() - started, time.perf_counter()
        for _ in range(5):
            with subprocess.Popen([*command, f"{folder}/killed"], stdout=subprocess.DEVNULL) as run:
                time.sleep(whole / 6)
                assert run.poll() is None
                run.kill()
        killed = json.loads(subprocess.check_output([*command, f"{folder}/killed"]))
        seconds = time.perf_counter() - started
    assert killed["optimal"] and killed["value"] == alone["value"]
    print(
        f"{whole:.1f} s alone and {seconds:.1f} s with kills: {seconds / whole:.2f} times as long"
    )


if __name__ == "__main__":
    run_parts(__doc__, exhaustive, cpsat, families, hubs, threads, kills)
