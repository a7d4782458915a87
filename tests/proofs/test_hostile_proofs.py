"""Small proof files that are made to fill a checker's memory, and honest ones that come near."""

import gzip
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._proofs import referee
from forest_complexity._proofs.compiled import CompiledLane
from forest_complexity._proofs.referee import BOUND, BRANCH, NEXT, PROVE
from forest_complexity._runtime.transcript import as_record

N = 256
TURN = [(v + 1) % N for v in range(N)]
BOTH = pytest.mark.parametrize("lane", [referee.Lane, CompiledLane])

CAPPED = """
import resource, runpy, sys
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
if sys.argv.pop(1) == "referee":
    runpy.run_path(sys.argv.pop(1), run_name="__main__")
import forest_complexity as fc
try:
    print(fc.check_proof(*sys.argv[2:]))
except fc.InvalidCertificate as error:
    sys.exit(str(error))
"""


def around(graph):
    return {str(v): set(map(str, graph[v])) for v in graph}


def write(path, graph, body, size=0):
    """A proof that claims nothing, padded to this size with empty members."""
    header = {"format": referee.FORMAT, "version": 1, "bound": 0, "unit": [1, 1]}
    statement = [list(map(str, graph)), [list(graph[v]) for v in graph], [1] * len(graph)]
    start = b"".join(map(as_record, [header, statement, ["piece", 0, [list(graph)]], ["round"]]))
    data = b"".join(gzip.compress(x, 6) for x in (start, *body, as_record(["end"])))
    path.write_bytes(data.ljust(size, b"\0"))
    return path


def write_pace(path, graph):
    lines = [f"p tw {len(graph)} {len(graph.edges)}", *(f"{u + 1} {v + 1}" for u, v in graph.edges)]
    path.write_text("\n".join(lines))
    return path


def steps(lane, start, *operations):
    data = b"".join((op << 13 | x).to_bytes(2, "little") for op, x in operations)
    return as_record(["steps", lane, start, len(operations)], data)


def mirrors(lanes, vary=False):
    for lane in range(lanes):
        yield as_record(["mirrors", lane, [TURN], [[0, 0]] * (8191 - vary * lane)])
        yield steps(lane, [])


HOSTILE = {
    "mirrors": (lambda: mirrors(64), 40_000, None),
    "unlike mirrors": (lambda: mirrors(128, vary=True), 80_000, "more memory than the limit"),
    "lanes": (lambda: [b"".join(steps(lane, []) for lane in range(1024))], 0, None),
    "a long line": (lambda: [b'["levels",[', *[b"[]," * 10**6] * 30, b"[]]]\n"], 10**6, "too long"),
    "many lists": (lambda: [b'["levels",[', *[b"[]," * 10**6] * 8, b"[]]]\n"], 10**6, "too long"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")
@pytest.mark.parametrize("checker", ["referee", "compiled"])
@pytest.mark.parametrize("name", HOSTILE)
def test_checked_or_refused_in_a_gigabyte(tmp_path, name, checker):
    body, size, said = HOSTILE[name]
    proof = write(tmp_path / "proof", graph := nx.cycle_graph(N), body(), size)
    edges = write_pace(tmp_path / "graph.gr", graph)
    command = [sys.executable, "-c", CAPPED, checker, referee.__file__, edges, proof]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    if said is None:
        assert (done.returncode, done.stdout.split()[-1:]) == (0, ["0"]), done.stderr
    else:
        assert done.returncode == 1 and said in done.stderr and "Traceback" not in done.stderr


def check(graph, path, lane):
    return referee.check(around(graph), dict.fromkeys(around(graph), 1), path, lane).lower


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(referee, "FREE_MEMORY", 2**21)


@BOTH
@pytest.mark.parametrize("lanes", [1, 50])
def test_lemmas_are_limited_over_all_lanes(tmp_path, lane, lanes, little_memory):
    graph, lemmas = nx.star_graph(2), [(PROVE, 0), (BOUND, 0)] * (10**5 // lanes)
    opening = [(BRANCH, 0), (BRANCH, 1), (BOUND, 0), (NEXT, 0)]
    body = [steps(number, [], *opening, *lemmas) for number in range(lanes)]
    with pytest.raises(referee.Refused, match="more memory than the limit"):
        check(graph, write(tmp_path / "proof", graph, [b"".join(body)]), lane)


@BOTH
def test_open_cases_are_limited_over_all_lanes(tmp_path, lane, little_memory):
    graph, opening = nx.path_graph(60), [(BRANCH, v) for v in range(60)]
    body = b"".join(steps(number, [], *opening) for number in range(1024))
    with pytest.raises(referee.Refused, match="more memory than the limit"):
        check(graph, write(tmp_path / "proof", graph, [body]), lane)


@BOTH
def test_the_ledger_is_limited(tmp_path, lane, monkeypatch):
    monkeypatch.setattr(referee, "MOST_CHOICES", 1000)
    graph, rng = nx.complete_graph(30), random.Random(0)
    starts = [[[v, rng.randrange(2)] for v in graph] for _ in range(100)]
    body = [steps(0, start, *[(BRANCH, v) for v in graph], (BOUND, 0)) for start in starts]
    with pytest.raises(referee.Refused, match="too many choices"):
        check(graph, write(tmp_path / "proof", graph, body), lane)


def test_a_graph_file_cannot_announce_more_vertices_than_the_proof_lists(tmp_path, capsys):
    (tmp_path / "g.gr").write_text("p tw 2000000 0\n")
    proof = write(tmp_path / "proof", nx.path_graph(2), [])
    assert referee.main([str(tmp_path / "g.gr"), str(proof)]) == 1
    assert "too short to list the vertices" in capsys.readouterr().err


@BOTH
def test_many_honest_lanes_take_turns(tmp_path, lane):
    """Six lanes each do the whole proof, a few steps at a time, and the last to end counts."""
    graph, path, body = nx.pappus_graph(), tmp_path / "proof", []
    value = fc.solve(graph, "search", proof=path, workers=1).value
    for record, data in referee.records(path):
        if len(body) < 2 or record[0] in ("partition", "piece", "round", "end"):
            body.append(as_record(record))
        elif record[0] != "steps":
            body += [as_record([record[0], number, *record[2:]]) for number in range(6)]
        else:
            for at in range(0, len(data), 200):
                part, start = data[at : at + 200], None if at else record[2]
                body += [as_record(["steps", k, start, len(part) // 2], part) for k in range(6)]
    path.write_bytes(gzip.compress(b"".join(body), 0))
    assert check(graph, path, lane) == value


@pytest.mark.parametrize("error", [MemoryError(), OSError(5, "Input/output error")])
def test_a_failing_machine_is_not_taken_for_damage(tmp_path, error, monkeypatch, capsys):
    def fail(*_):
        raise error

    proof = write(tmp_path / "proof", graph := nx.path_graph(3), [])
    edges = write_pace(tmp_path / "graph.gr", graph)
    monkeypatch.setattr(json, "loads", fail)
    with pytest.raises(type(error)):
        check(graph, Path(proof), referee.Lane)
    assert referee.main([str(edges), str(proof)]) == 2
    assert "damaged" not in capsys.readouterr().err
