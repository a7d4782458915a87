"""Make one call on many graphs, here and in another release: python bench/beside.py CALL GRAPH ...

A GRAPH is an instance's name, or a file. With --folder it may also be the name of a public graph,
or `medium` or `large` for the open ones of 101 to 400 vertices and of more. The two releases take
turns on each graph, so that a noisy machine slows both alike. Each checks its own answers.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from forest_complexity.instances import best_known

# It uses only what every release offers, and answers each line of its input with one line.
_SERVER = """
import json, random, sys, time, forest_complexity as fc
call, options = sys.argv[1], json.loads(sys.argv[2])
def answer(name, weights_seed, **options):
    graph = fc.read_graph(name) if name.endswith(".gr") else fc.instances.load(name)
    if weights_seed is not None:
        draw = random.Random(weights_seed)
        options["weights"] = {v: draw.randint(1, 20) for v in graph}
    started = time.perf_counter()
    if call == "lower_bound":
        lower = fc.lower_bound(graph, **options)
        return {"lower": lower, "seconds": time.perf_counter() - started}
    found = fc.eliminate(graph, **options) if call == "eliminate" else (
        fc.solve(graph, call, **options))
    return {"value": found.value, "lower": found.lower_bound, "seconds": found.seconds}
for name in ("grid:7x7", "delaunay:100", "delaunay:200"):  # load the kernels
    answer(name, None, time_limit=0.5)
for line in sys.stdin:
    print(json.dumps(answer(*json.loads(line), **options)), flush=True)
"""
_SIZES = {"medium": range(101, 401), "large": range(401, 10**9)}

Answer = dict[str, float]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("call", metavar="CALL", help="a method of `solve`, or eliminate, or lower_bound")
    add("graphs", nargs="+", metavar="GRAPH")
    add("--folder", type=Path, help="the public graphs, as NAME.gr")
    add("--other", metavar="PYTHON", help="the interpreter of the other release")
    add("--time-limit", type=float, metavar="SECONDS")
    add("--workers", type=int)
    add("--seed", type=int)
    add("--weights", type=int, metavar="SEED", help="draw weights from 1 to 20")
    options = parser.parse_intermixed_args()
    table = best_known.PUBLIC.read() if options.folder else {}
    names = [name for word in options.graphs for name in _named(word, table)]
    settings = {key: getattr(options, key) for key in ("time_limit", "workers", "seed")}
    servers = [
        _start(python, options.call, settings)
        for python in filter(None, (sys.executable, options.other))
    ]
    ratios: dict[str, dict[str, float]] = {}
    for name in names:
        graph = str(options.folder / f"{name}.gr") if name in table else name
        ours, *theirs = (_ask(server, graph, options.weights) for server in servers)
        print(f"{name:28}", "  OTHER".join(map(_shown, [ours, *theirs])), flush=True)
        found = {f"{key} / OTHER's": ours[key] / other[key] for other in theirs for key in ours}
        if "value" in ours:
            found["value / lower"] = ours["value"] / ours["lower"]
        if name in table and options.weights is None:
            found |= {f"best known λ / {key}": table[name].value / ours[key] for key in ours}
            found["layering / value"] = table[name].layering / ours.get("value", table[name].value)
            del found["best known λ / seconds"]
        for what, ratio in found.items():
            ratios.setdefault(what, {})[name] = ratio
    for what, by_name in ratios.items():
        least, most = (extreme(by_name, key=by_name.__getitem__) for extreme in (min, max))
        print(
            f"{what:22}{geometric_mean(by_name.values()):8.4f} on {len(by_name)} graphs, "
            f"from {by_name[least]:.3f} ({least}) to {by_name[most]:.3f} ({most})"
        )
    for server in servers:
        server.communicate()


def _named(word: str, table: dict[str, Any]) -> list[str]:
    if not (table and word in _SIZES):
        return [word]
    rows = [row for row in table.values() if row.vertices in _SIZES[word]]
    return [row.name for row in rows if row.lower_bound < row.value]


def _start(python: str, call: str, settings: dict[str, Any]) -> "subprocess.Popen[str]":
    """A server that has loaded its kernels."""
    given = {key: value for key, value in settings.items() if value is not None}
    command = [python, "-c", _SERVER, call, json.dumps(given)]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    _ask(server, "petersen", None)
    return server


def _ask(server: "subprocess.Popen[str]", graph: str, weights: int | None) -> Answer:
    assert server.stdin and server.stdout
    print(json.dumps([graph, weights]), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())


def _shown(answer: Answer) -> str:
    numbers = "".join(f"{answer[key]:12}" for key in answer if key != "seconds")
    return f"{numbers}{answer['seconds']:9.3f} s"


if __name__ == "__main__":
    main()
