"""What version 2 adds to proof files: the partition, and cycles with their shares."""

import copy
import gzip
import json
import random
import types
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from brute_force import by_subsets

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._engine import filing, proof_files
from forest_complexity._lower_bounds import packing, sizes
from forest_complexity._lower_bounds.cycles import turns
from forest_complexity._proofs import referee
from forest_complexity._proofs.cycle_kernels import prices
from forest_complexity._proofs.cycles import CompiledCell
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.transcript import as_record

SAMPLES = Path(__file__).parent.parent / "samples"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph.proof"


def records_of(path):
    return [record for record, _ in referee.records(path)]


def write(path, graph, body, weights=None):
    header = {"format": referee.FORMAT, "version": 2, "bound": 0, "unit": [1, 1]}
    statement = [
        list(map(str, graph)),
        [list(graph[v]) for v in graph],
        weights or [1] * len(graph),
    ]
    path.write_bytes(gzip.compress(b"".join(map(as_record, [header, statement, *body, ["end"]]))))


def ends(graph, path, weights=None, checker=referee, **faster):
    """What the file shows, or None if it is refused."""
    around = {str(v): set(map(str, graph[v])) for v in graph}
    by_name = dict(zip(around, weights or [1] * len(graph), strict=True))
    try:
        return checker.check(around, by_name, path, **faster)
    except checker.Refused:
        return None


def by_both(graph, path, weights=None):
    shown = ends(graph, path, weights)
    assert shown == ends(graph, path, weights, cell=lambda *cell: CompiledCell(*cell, Budget()))
    return shown


def test_the_plain_price_is_the_compiled_one():
    rng = np.random.default_rng(0)
    for length in [*range(3, 14)] * 6 + [24]:
        ring = nx.cycle_graph(length)
        w, held = rng.integers(0, 5, (2, length))
        shares = rng.integers(0, 256, (1, length * (length + 1) // 2))
        shares = (shares * (rng.random(shares.shape) < rng.random())).astype(np.int32)
        cell = referee.Cell([set(ring[v]) for v in ring], w.tolist())
        cell.read_hosts(1, [])
        cell.held = held.tolist()
        cell.read_cycles([list(ring)], bytes(shares[0].tolist()))
        assert cell.earned == prices(np.array([list(ring)], np.int32), shares, w, held)[0]


def honest(seed):
    """A cycle with a chord and two more vertices, and records that hold for it."""
    rng, graph = random.Random(seed), nx.cycle_graph(6)
    graph.add_edges_from([(0, 3), (6, 0), (6, rng.randrange(6)), (7, 2), (7, rng.randrange(7))])
    weights = [rng.randrange(4) for _ in graph]
    hosts = ["hosts", 1, [[6, 0], [7, 2]]]
    cycles = [["cycles", [[0, 1, 2, 3, 4, 5]], "e6" * 21], ["cycles", [[0, 1, 2, 3]], "19" * 10]]
    phi = fc.solve(graph, weights=weights).certificate.phi
    body = [["partition", [phi[v] for v in graph]], ["cell", 0, [list(graph)]], hosts, *cycles]
    return graph, weights, body


def altered(body, rng):
    body = copy.deepcopy(body)
    for _ in range(rng.randrange(1, 3)):
        bags, pairs, record = body[0][1], body[2][2], rng.choice(body[3:])
        at, vertex = 2 * rng.randrange(len(record[2]) // 2), rng.randrange(-1, 9)
        match rng.randrange(7):
            case 0:
                bags[rng.randrange(len(bags))] = vertex
            case 1 | 2:
                record[2] = f"{record[2][:at]}{rng.randrange(256):02x}{record[2][at + 2 :]}"
            case 3:
                record[1][0][rng.randrange(4)] = vertex
            case 4:
                rng.choice(pairs)[rng.randrange(2)] = vertex
            case 5:
                body.append(copy.deepcopy(record))
            case 6:
                body[2][1] = rng.randrange(3)
    return body


def test_altered_partitions_and_shares_never_show_a_false_value(path):
    passed = refused = 0
    for seed in range(10):
        (graph, weights, body), rng = honest(seed), random.Random(seed)
        optimum = by_subsets(graph, weights)
        write(path, graph, body, weights)
        assert by_both(graph, path, weights).upper == optimum
        for _ in range(30):
            changed = altered(body, rng)
            changed[1][1] = optimum + 1
            write(path, graph, changed, weights)
            assert by_both(graph, path, weights) is None
            changed[1][1] = 0
            write(path, graph, changed, weights)
            if (shown := by_both(graph, path, weights)) is None:
                refused += 1
            else:
                passed += 1
                bags = dict(enumerate(changed[0][1]))
                assert optimum <= shown.upper == fc.certify(graph, bags, weights).value
    assert min(passed, refused) > 30


def ring(n, *edges):
    graph = nx.cycle_graph(n)
    graph.add_edges_from(edges)
    return graph


def cell(hosts, *cycles):
    """Records of cycles that each take all of their pairs."""
    body = [["cycles", [cycle], "ff" * (len(cycle) * (len(cycle) + 1) // 2)] for cycle in cycles]
    return [["hosts", 1, hosts], *body]


SIX, PENDANT = list(range(6)), ring(6, (0, 6))
SPEND = """<= WHOLE_SHARE, "a pair is overspent")\n                    spent[min(u, v)] += share"""
# A check, what it is loosened to, and a graph with records that only this check refuses.
LOOSENED = [
    (SPEND, '>= 0, "")', ring(6), cell([], SIX, SIX)),
    ("all(v in self.around[u] for u, v in edges)", "True", nx.path_graph(6), cell([], SIX)),
    ("[*cycle, cycle[0]]", "cycle", nx.path_graph(6), cell([], SIX)),
    ("len(set(cycle)) == ", "", ring(6), [*cell([]), ["cycles", [[0, 1, 0, 1]], "01" * 10]]),
    ("3 <= length", "2 <= length", ring(6), cell([], [0, 1])),
    ("host in self.around[satellite]", "True", PENDANT, cell([[6, 3]], SIX)),
    ("satellite not in self.host", "True", PENDANT, cell([[6, 0], [6, 0]], SIX)),
    ("self.on_cycle.isdisjoint(self.host)", "True", ring(6), cell([[1, 0]], SIX)),
    ("len(shares) == pairs", "True", ring(3), [*cell([]), ["cycles", [[0, 1, 2]], "01" * 7]]),
    (
        " if not self.unit:\n                self.read",
        ":\n                self.read",
        ring(6),
        cell([], SIX) * 2,
    ),
    ("len(edges) == len(tree) - 1", "True", ring(6), [["partition", SIX]]),
    (
        "zip(bags, around, w, strict=True)",
        "zip(bags, around, w)",
        nx.empty_graph(3),
        [["partition", [0, 1]]],
    ),
]


def loosened(old, new):
    source, checker = Path(referee.__file__).read_text("utf-8"), types.ModuleType(referee.__name__)
    assert source.count(old) == 1
    exec(source.replace(old, new), vars(checker))
    return checker


@pytest.mark.parametrize(("old", "new", "graph", "body"), LOOSENED, ids=range(len(LOOSENED)))
def test_each_loosened_check_is_caught(path, old, new, graph, body):
    write(path, graph, [["cell", 0, [list(graph)]], *body])
    assert by_both(graph, path) is None
    assert ends(graph, path, checker=loosened(old, new)) is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("if not (self.is_lent(u, v) or self.is_lent(v, u)):", "if True:"),
        ("WHOLE_SHARE - self.spent[max(u, v)][min(u, v)]", "WHOLE_SHARE"),
        ("return self.unit**2 * self.by", "return self.unit**3 * self.by"),
    ],
)
def test_each_loosened_sum_shows_more(old, new):
    graph = ring(6, (0, 6), (1, 6))

    def shown(kind, *more):
        piece = kind([set(graph[v]) for v in graph], [2] * 7, *more)
        for record in [["hosts", 2, [[6, 0]]], cell([], SIX)[1]]:
            piece.read_within(10**6, record, b"")
        return piece.shown

    assert shown(referee.Cell) == shown(CompiledCell, Budget()) <= by_subsets(graph, [2] * 7)
    assert shown(loosened(old, new).Cell) > shown(referee.Cell)


def test_cycles_are_limited_in_length_and_in_memory(path, monkeypatch):
    write(path, ring(101), [["cell", 0, [list(range(101))]], *cell([], list(range(101)))])
    assert by_both(ring(101), path) is None
    body = [["cell", 0, [SIX]], *cell([]), *[["cycles", [SIX], "00" * 21]] * 1000]
    write(path, ring(6), body)
    assert by_both(ring(6), path) is not None
    monkeypatch.setattr(referee, "FREE_MEMORY", 10**5)
    assert by_both(ring(6), path) is None


@pytest.mark.parametrize("scale", [1, 0.25, 0.1, 1e-100, 10**20 + 1])
def test_the_verdict_is_true_to_the_last_digit(path, scale):
    graph = nx.petersen_graph()
    weights = [scale * (1 + v % 3) for v in graph]
    result = fc.solve(graph, weights=weights, proof=path)
    shown = ends(graph, path, weights)
    phi, forest, _ = result.certificate
    load = {bag: sum(Fraction(weights[v]) for v in graph if phi[v] == bag) for bag in forest}
    value = sum((load[a] + load[b]) ** 2 for a, b in forest.edges) + min(load.values()) ** 2
    assert shown.upper == value
    words = shown.verdict().split()
    if scale in (1, 0.25, 10**20 + 1):
        assert words[:2] == ["Λ", "="] and Fraction(words[2]) == value
    else:
        assert value * Fraction(1 - 1e-9) < Fraction(words[0]) <= shown.lower + shown.grain
        assert value <= Fraction(words[-1]) < value * Fraction(1 + 1e-9)


def test_a_file_ends_with_the_better_of_each_half(path):
    graph = nx.grid_2d_graph(7, 7)
    best, shuffled = fc.solve(graph, proof=path), nx.Graph(list(graph.edges)[::-1])
    (header, _), statement, partition, *rest = referee.records(path)

    def verdict_after(records, **options):
        path.write_bytes(gzip.compress(b"".join(as_record(*record) for record in records)))
        fc.solve(shuffled, proof=path, time_limit=0, **options)
        assert list(path.parent.iterdir()) == [path]
        labelled = proof_files.as_labelled(graph)
        return proof_files.checked_ends(labelled, np.ones(49, int), path).verdict()

    old, poor = [header | {"version": 1}], [["partition", [0] * 49]]
    assert verdict_after([old, statement, *rest], initial=best) == "Λ = 909"
    assert verdict_after([[header], statement, poor, *rest], initial=best) == "Λ = 909"
    weak = [[header | {"bound": 0}], statement, partition, [["end"]]]
    assert verdict_after(weak).endswith(" ≤ Λ ≤ 909")


@pytest.mark.parametrize("most", [150, 8000])
def test_cycles_are_filed_whole_or_in_cells(path, most, monkeypatch):
    tuning = turns.TUNING.__class__(most_vertices=most, most_in_cell=150)
    monkeypatch.setattr(turns, "TUNING", tuning)
    graph, weights = fc.instances.load("delaunay:400"), [0.1, 0.2] * 200
    shown = fc.lower_bound(graph, weights, proof=path)
    assert shown == fc.check_proof(graph, path, weights) > 0.95 * fc.lower_bound(graph, weights)
    assert (sum(record[0] == "cell" for record in records_of(path)[2:]) > 1) == (most < 400)


def test_a_timed_solve_files_the_cycles_that_it_has_found(path, monkeypatch):
    monkeypatch.setattr(filing, "_divide", None)
    for rival in (packing, sizes):  # on a busy machine, one of them could win the trial
        monkeypatch.setattr(rival, "rounds", lambda *_: iter([]))
    graph = fc.instances.load("delaunay:300")
    result = fc.solve(graph, time_limit=3, proof=path)
    assert result.lower_bound_argument == "cycles"
    assert result.lower_bound == result.proof_bound == fc.check_proof(graph, path)


def test_the_samples():
    graph = nx.disjoint_union(nx.petersen_graph(), ring(6, (0, 3), (6, 0), (6, 1)))
    graph = nx.disjoint_union(graph, nx.ladder_graph(14))
    sample = SAMPLES / "proof-version-2.proof"
    assert by_both(graph, sample).verdict() == "346 ≤ Λ ≤ 351"
    kinds = {record[0] for record in records_of(sample)[2:]}
    assert {"partition", "steps", "order", "cell", "cycles"} < kinds
    parts = [nx.petersen_graph()] * 2 + [nx.circulant_graph(30, [1, 2]), nx.empty_graph(2)]
    shown = by_both(nx.disjoint_union_all(parts), SAMPLES / "proof-version-1.proof")
    assert shown.verdict() == "Λ ≥ 622"


@pytest.mark.parametrize(("name", "value"), [("karate", 542), ("florentine", None)])
def test_check_matches_by_order_and_says_so(tmp_path, monkeypatch, capsys, name, value):
    def command(line):
        return main(line.split()), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    value = value or fc.solve(fc.instances.load(name)).value
    command(f"instances {name} --output k.gr")
    for solved, checked in [(name, "k.gr"), ("k.gr", name)]:
        command(f"solve {solved} --output {solved}.json --proof {solved}.p")
        for files in [f"{solved}.json --proof {solved}.p", f"--proof {solved}.p", f"{solved}.json"]:
            status, out, err = command(f"check {checked} {files}")
            assert (status, out.lower()) == (0, f"valid: λ = {value}\n") and "by order" in err
            assert "by order" not in command(f"check {solved} {files}")[2]
    assert json.loads(command(f"check k.gr {name}.json --json")[1])["matched"] == "order"
    n = len(fc.instances.load(name))
    edges = [f"{u} {v}" for u in range(1, n + 1) for v in range(1, u)]
    Path("other.gr").write_text("\n".join([f"p tw {n} {len(edges)}", *edges]))
    assert command(f"check other.gr {name}.json")[0] == 1

    command(f"convert {name} map.gr")
    assert referee.main(["map.gr", f"{name}.p"]) == 0
    assert capsys.readouterr().out.endswith(f"\nΛ = {value}\n")
