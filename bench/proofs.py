"""Check and time the proofs, at more length than the tests: python bench/proofs.py [PART ...].

GRAPHS names a folder of the public graphs in PACE format, and OTHER the Python of another release.
"""

import json
import os
import random
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
from harness import run_parts

import forest_complexity as fc

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "support"))
oracle = import_module("brute_force")

_HARD = ["pace-ex070", "hoffman-singleton", "chicago-areas", "st-louis-counties"]
_HARD += ["nc-counties-30-miles", "nc-counties", "wheel-100", "auckland-districts"]
_TIMED = """
import sys, forest_complexity as fc
graph = sys.argv[1] if sys.argv[1].endswith(".gr") else fc.instances.load(sys.argv[1])
for size in (6, 33):
    fc.solve(fc.instances.load(f"grid:2x{size}"), "search")
fc.solve(fc.instances.load("grid:6x6"), "search")
result = fc.solve(graph, "search", time_limit=60)
print(result.value, result.seconds, result.optimal)
"""


def _public(names: list[str]) -> list[str]:
    if "GRAPHS" not in os.environ:
        print("GRAPHS is not set, so the public graphs are left out")
        return []
    return [str(Path(os.environ["GRAPHS"], f"{name}.gr")) for name in names]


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
    print("agrees on 2000 seeded graphs of 6 to 12 vertices, with zero and wide weights")


def cpsat() -> None:
    """`search` against `cpsat`, which has 10 s for each graph."""
    cases = [oracle.connected_case(seed, 10, 13) for seed in range(20)]
    slow = [fc.solve(graph, "cpsat", weights, time_limit=10) for graph, weights in cases]
    for (graph, weights), result in zip(cases, slow, strict=True):
        if result.optimal:
            _agree(graph, weights, int(result.value))
    print(f"agrees on the {sum(r.optimal for r in slow)} of {len(cases)} graphs that cpsat proves")


def speed() -> None:
    """`search` beside OTHER's, on maps and sparse networks of 50 to 70 vertices. Each has 60 s."""
    names = [f"delaunay:{n}" for n in (51, 54)] + [f"geometric:{n}:6" for n in (58, 66, 70)]
    names += [f"gnm:{n}:{13 * n // 10}" for n in (52, 60, 68)] + ["grid:5x12"]
    names += _public(["scotland-districts", "zambia-districts", "power-ieee-57"])
    ratios = []
    for name in names:
        (value, seconds, proved), (other_value, other_seconds, other_proved) = (
            subprocess.check_output([python, "-c", _TIMED, name], text=True).split()
            for python in (sys.executable, os.environ.get("OTHER", sys.executable))
        )
        assert proved == "True"
        assert value == other_value or (other_proved == "False" and int(value) < int(other_value))
        ratios.append(float(other_seconds) / float(seconds))
        note = "" if other_proved == "True" else " and no proof"
        print(
            f"{Path(name).stem:20}{float(seconds):7.2f} s, OTHER {float(other_seconds):.2f} s{note}"
        )
    print(f"{geometric_mean(ratios):.0f} times faster (geometric mean), at least {min(ratios):.1f}")


def hard() -> None:
    """`auto` with 120 s. What it proves is proved again, in a random order of the vertices."""
    for name in ["grid:8x8", "delaunay:50", *_public(_HARD)]:
        graph = fc.read_graph(name) if name.endswith(".gr") else fc.instances.load(name)
        result = fc.solve(graph, time_limit=120)
        line = f"{Path(name).stem:22}{len(graph):4}{result.lower_bound:7}{result.value:7}"
        line += f"{result.seconds:7.1f} s"
        if result.optimal:
            shuffled = nx.empty_graph(random.Random(0).sample(list(graph), len(graph)))
            shuffled.add_edges_from(graph.edges)
            line += f", again in {_from_another_root(shuffled, result.value):.1f} s"
        print(line, flush=True)


def _from_another_root(graph: nx.Graph, optimum: float) -> float:
    jobs = import_module("forest_complexity._exact.search.jobs")
    usual = jobs._densest_first

    def from_the_fifth(arrays: Any) -> list[int]:
        order: list[int] = usual(arrays)
        return order[4:] + order[:4]

    vars(jobs)["_densest_first"] = from_the_fifth
    try:
        return _agree(graph, None, int(optimum)).seconds
    finally:
        vars(jobs)["_densest_first"] = usual


def threads() -> None:
    """Two threads beside one."""
    for name in ("delaunay:60", "cubic:44", "grid:8x9", "gnm:68:88"):
        graph = fc.instances.load(name)
        fc.solve(graph, "search", time_limit=0.5)
        one, two = (fc.solve(graph, "search", workers=workers) for workers in (1, 2))
        assert one.optimal and two.optimal and one.value == two.value
        ratio = one.seconds / two.seconds
        print(f"{name:14}{one.seconds:6.2f} s and {two.seconds:6.2f} s: {ratio:.2f} times as fast")


def kills() -> None:
    """The command, killed five times with SIGKILL, beside the same command left alone."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "forest_complexity", "solve", "wheel:100", "--json"]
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
    run_parts(__doc__, exhaustive, cpsat, speed, hard, threads, kills)
