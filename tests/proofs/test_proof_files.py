"""Proof files: what runs write, and what both checkers make of honest and dishonest ones."""

import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from brute_force import brute_force, by_subsets, false_optima, glued_case, random_case

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._engine import filing, proof_files
from forest_complexity._proofs import referee
from forest_complexity._runtime.transcript import as_record

SAMPLES = Path(__file__).parent.parent / "samples"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph.proof"


def by_referee(graph, path, weights=None):
    names = list(map(str, graph))
    around = {str(v): set(map(str, graph[v])) for v in graph}
    return referee.check(around, dict(zip(names, weights or [1] * len(graph), strict=True)), path)


def by_both(graph, path, weights=None):
    """The bound that the file shows, or None if it is refused. The two checkers must agree."""
    try:
        exact = by_referee(graph, path, weights).lower
    except referee.Refused:
        with pytest.raises(fc.InvalidCertificate, match=r"graph\.proof: "):
            fc.check_proof(graph, path, weights)
        return None
    shown = fc.check_proof(graph, path, weights)
    assert exact * (1 - 1e-15) <= shown <= exact
    return shown


def test_the_graphs_with_a_false_optimum_alone_and_together(path):
    cases = list(false_optima())
    for graph, weights, optimum in cases:
        assert fc.solve(graph, weights=weights, proof=path).proof_bound == optimum
        assert by_both(graph, path, weights) == optimum
    cases += [*cases[:3], (nx.empty_graph(2), None, 2), (nx.complete_graph(4), None, 16)]
    union = nx.disjoint_union_all([graph for graph, _, _ in cases])
    weights = [w for graph, given, _ in cases for w in given or [1] * len(graph)]
    fc.solve(union, "search", weights, proof=path)
    assert by_both(union, path, weights) == sum(optimum for _, _, optimum in cases)


@pytest.mark.parametrize("scale", [1, 10**9 + 7, 0.1, 1e-100])
def test_whole_large_and_real_weights(path, scale):
    for seed in range(24):
        graph, weights = random_case(seed, 4, 7)
        weights = [w * scale + (scale > 1) * v for v, w in enumerate(weights or [1] * len(graph))]
        optimum, result = brute_force(graph, weights), fc.solve(graph, weights=weights, proof=path)
        assert result.optimal
        assert (
            optimum * (1 - 1e-9) <= result.proof_bound <= by_both(graph, path, weights) <= optimum
        )


def test_real_weights_on_larger_graphs(path):
    for seed in range(12):
        graph, rng = glued_case(seed, 9, 11)[0], random.Random(seed)
        weights = [rng.lognormvariate(0, 2) for _ in graph]
        fc.solve(graph, "search", weights, proof=path)
        assert by_both(graph, path, weights) == pytest.approx(by_subsets(graph, weights), rel=1e-9)


def records_of(path):
    return list(referee.records(path))


def kinds_in(path):
    return {record[0] for record, _ in records_of(path)[2:]}


@pytest.mark.parametrize(
    ("graph", "optimum", "kinds"),
    [
        (nx.Graph(), 0, set()),
        (nx.complete_graph(300), 90_000, set()),
        (nx.path_graph(500), 1997, {"piece"}),
        (nx.cycle_graph(400), 3187, {"piece"}),
        (nx.complete_bipartite_graph(100, 300), 125_715, {"piece"}),
        (nx.ladder_graph(14), 211, {"piece", "order"}),
        (nx.wheel_graph(36), 662, {"piece", "order"}),
        (nx.petersen_graph(), 98, {"piece", "round", "lane", "steps", "flow", "mirrors"}),
    ],
)
def test_each_argument_reaches_the_optimum(path, graph, optimum, kinds):
    result = fc.solve(graph, proof=path)
    assert result.value == result.proof_bound == by_both(graph, path) == optimum
    assert kinds_in(path) <= kinds | {"partition", "end"}


@pytest.mark.parametrize("name", ["grid:4x100", "torus:4x80"])
def test_connectivity(path, name, monkeypatch):
    monkeypatch.setattr(filing, "_divide", lambda *_: [])
    graph = fc.instances.load(name)
    assert fc.lower_bound(graph, proof=path) == by_both(graph, path) > 13 * len(graph)
    assert kinds_in(path) == {"partition", "piece", "levels", "end"}


def test_packing(path):
    graph = nx.Graph()
    for i in range(20):
        graph.add_edges_from((14 * i + u, 14 * i + v) for u, v in nx.heawood_graph().edges)
        graph.add_edge(14 * i, 14 * i + 14)
    shown = fc.lower_bound(graph, proof=path)
    assert 17 * 184 < shown == fc.check_proof(graph, path) <= fc.solve(graph).value
    assert sum(len(r[2]) for r, _ in records_of(path)[2:] if r[0] == "piece") > 3


def test_a_stopped_run_says_what_its_file_shows_and_spares_a_better_one(path):
    graph = nx.grid_2d_graph(7, 7)
    stopped = fc.solve(graph, time_limit=0, proof=path)
    assert 0 < stopped.proof_bound == by_both(graph, path) < 909
    assert f"shows Λ ≥ {stopped.proof_bound}, which is less than λ" in stopped.summary()
    assert fc.solve(graph, proof=path).proof_bound == 909
    assert (
        fc.solve(graph, time_limit=0, proof=path).lower_bound == fc.check_proof(graph, path) == 909
    )


def test_a_new_lane_has_nothing_of_the_last_one_with_its_number():
    piece = referee.Piece([{1}, {0, 2}, {1}], [1, 1, 1], referee.Lane)
    piece.read(["flow", 0, 0, [[2, 2], [0, 1], [1, 2], [1, 1]]])
    assert piece.lane(0).cuts[0] == [0, 0, 1]
    piece.read(["lane", 0])
    assert 0 not in piece.lane(0).cuts


def test_a_failed_write_costs_the_file_and_not_the_answer(path, monkeypatch, caplog, capsys):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(proof_files, "_move", full)
    assert main(["solve", "petersen", "--proof", str(path)]) == 2
    assert "98" in capsys.readouterr().out
    assert "No space left" in caplog.text


@pytest.mark.parametrize("method", ["cpsat", "milp", "layering", lambda *_: None])
def test_methods_that_write_no_proof_refuse(path, method):
    with pytest.raises(fc.InputError, match="a proof is for the methods auto and search"):
        fc.solve(nx.path_graph(3), method, proof=path)


def test_a_proof_holds_for_any_copy_of_its_graph_and_for_no_other(path):
    graph = nx.relabel_nodes(nx.petersen_graph(), {0: "é\n=1", 1: (1, "a"), 2: "3"})
    fc.solve(graph, proof=path)
    assert fc.check_proof(nx.Graph(list(graph.edges)[::-1]), path) == 98
    assert fc.check_proof(nx.petersen_graph(), path) == 98  # by order
    for other, weights, cause in [
        (nx.circular_ladder_graph(5), None, "another graph: .* matched by order"),
        (nx.path_graph(9), None, "another graph: it has 10 vertices, and not 9"),
        (nx.Graph([*graph.edges, (4, 5)]), None, "another graph: the neighbours of '4'"),
        (nx.Graph(list(graph.edges)[1:]), None, "another graph"),
        (graph, [2] * 10, "other weights"),
    ]:
        with pytest.raises(fc.InvalidCertificate, match=cause):
            fc.check_proof(other, path, weights)
    with pytest.raises(fc.InputError, match=r"missing: cannot read the proof"):
        fc.check_proof(graph, path.with_name("missing"))


def test_the_commands_and_the_printed_checker(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("g.gr").write_bytes((SAMPLES / "false-claims" / "glued.gr").read_bytes())
    Path("w.txt").write_text("".join(f"{v} {v / 4}\n" for v in range(10, 0, -1)))
    Path("other.txt").write_text("1 2\n2 3\n")

    def command(line):
        status = main(line.split())
        return status, capsys.readouterr().out

    def checker(line):
        done = subprocess.run(
            [sys.executable, "-IS", "checker.py", *line.split()], capture_output=True
        )
        assert b"Traceback" not in done.stderr
        printed = done.stdout.decode().replace("\r\n", "\n")
        return done.returncode, printed.partition("\n")[2]  # after what it has read

    assert "shows Λ ≥ 53, so λ is optimal" in command("solve g.gr -o g.json --proof g.proof")[1]
    assert command("check g.gr g.json --proof g.proof") == (0, "valid: Λ = 53\n")
    assert command("check g.gr --proof g.proof") == (0, "valid: Λ = 53\n")
    assert json.loads(command("check g.gr g.json --proof g.proof --json")[1])["optimal"]
    command("solve g.gr --method layering -o poor.json")
    assert command("check g.gr poor.json --proof g.proof") == (0, "valid: Λ = 53\n")
    assert command("check other.txt --proof g.proof") == (1, "")
    assert command("check g.gr") == (2, "")
    command("solve g.gr --weights w.txt -o w.json --proof w.proof")
    assert command("check g.gr w.json --proof w.proof")[1].startswith("valid: Λ = ")
    assert command("check g.gr --proof w.proof") == (1, "")

    program = [sys.executable, "-m", "forest_complexity", "check", "--print-checker"]
    Path("checker.py").write_bytes(subprocess.run(program, capture_output=True, check=True).stdout)
    assert checker("g.gr g.proof") == (0, "Λ = 53\n")
    value = fc.check("g.gr", "w.json")
    assert float(checker("g.gr w.proof w.txt")[1][4:]) == pytest.approx(value, rel=1e-9)
    refused = ["g.gr g.proof w.txt", "g.gr w.proof", "g.gr g.json"]
    assert [checker(line) for line in refused] == [(1, "")] * 3
    unread = ["g.gr", "g.gr missing", "other.txt g.proof"]
    assert [checker(line) for line in unread] == [(2, "")] * 3


# The sample has a record of every kind.
SAMPLE, SHOWN = SAMPLES / "proof-version-1.proof", 622
SAMPLE_GRAPH = nx.disjoint_union_all(
    [nx.petersen_graph(), nx.petersen_graph(), nx.circulant_graph(30, [1, 2]), nx.empty_graph(2)]
)


def test_version_1(path):
    path.write_bytes(SAMPLE.read_bytes())
    assert by_both(SAMPLE_GRAPH, path) == SHOWN
    assert kinds_in(path) == {"piece", "round", "lane", "steps", "flow", "mirrors", "levels", "end"}


def write(path, records):
    path.write_bytes(gzip.compress(b"".join(as_record(*record) for record in records), 1))


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_flipped_bit_gives_a_refusal_or_the_same_bound(path, is_packed):
    data, rng = SAMPLE.read_bytes(), random.Random(0)
    data, verdicts = data if is_packed else gzip.decompress(data), set()
    for _ in range(120):
        changed = bytearray(data)
        changed[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        path.write_bytes(changed if is_packed else gzip.compress(changed, 1))
        verdicts.add(by_both(SAMPLE_GRAPH, path))
    assert verdicts <= {None, SHOWN}
    assert None in verdicts


def test_any_field_changed_gives_a_refusal_or_a_true_bound(path):
    odd = [-1, 0, 1, 7, 10**30, 1.0, True, None, "1", [], [[]], {}, [0, 0], float("nan")]
    rng, text, verdicts = random.Random(0), records_of(SAMPLE), set()
    for _ in range(250):
        records = [[json.loads(json.dumps(record)), steps] for record, steps in text]
        holder, key = rng.choice(records), 0
        while holder[key] and isinstance(holder[key], list | dict) and rng.random() < 0.9:
            holder = holder[key]
            key = rng.choice(list(holder if isinstance(holder, dict) else range(len(holder))))
        holder[key] = rng.choice(odd)
        write(path, records)
        verdicts.add(by_both(SAMPLE_GRAPH, path))
    assert max(verdicts - {None}) <= SHOWN


def first(records, kind):
    return next(record for record, _ in records[2:] if record[0] == kind)


def without(kind):
    """Drop the last record of this kind."""
    return lambda r: r.pop(max(i for i in range(2, len(r)) if r[i][0][0] == kind))


def a_flow(records):
    return first(records, "flow")[3][1:]


@pytest.mark.parametrize(
    ("cheat", "cause"),
    [
        (lambda r: r[0][0].update(bound=SHOWN + 1), "short of its bound"),
        (lambda r: r[0][0].update(version=3), "upgrade"),
        (lambda r: first(r, "piece").__setitem__(1, 10**4), "short of its claim"),
        (lambda r: first(r, "piece")[2].append(first(r, "piece")[2][0]), "overlap"),
        (lambda r: r.insert(-1, (["piece", 5, [[50, 51]]], b"")), "not connected"),
        (lambda r: r.insert(2, (["piece", 5, [[0, 1], [50, 51]]], b"")), "a copy differs"),
        (
            lambda r: a_flow(r)[2].__setitem__(slice(None), [2] * len(a_flow(r)[2])),
            "sends too much",
        ),
        (lambda r: a_flow(r)[1].__setitem__(0, a_flow(r)[0][0]), "leaves the graph"),
        (lambda r: first(r, "mirrors")[2].append([1, 0, *range(2, 10)]), "changes the graph"),
        (lambda r: first(r, "mirrors")[2].append([0] * 10), "no permutation"),
        (lambda r: first(r, "levels")[2][0].pop(), "loosely tied"),
        (lambda r: first(r, "levels")[3].reverse(), "ends too low"),
        (lambda r: (fan := first(r, "levels")[3][0][1]).append(fan[0]), "paths of a fan meet"),
        (lambda r: max(first(r, "levels")[3][0][1], key=len).pop(1), "leaves the graph"),
        (without("steps"), "falls short"),
        (without("end"), "ends early"),
        (lambda r: r.append(r[-1]), "after its end"),
        (lambda r: r.insert(3, (["steps", 5000, [], 0], b"")), "out of range"),
        (lambda r: r.insert(3, (["steps", 0, [], 2**40], b"")), "out of range"),
        (lambda r: r.__setitem__(slice(3, 3), [(["round"], b"")] * 30_000), "its limit"),
    ],
)
def test_each_kind_of_cheating_is_refused(path, cheat, cause):
    records = records_of(SAMPLE)
    cheat(records)
    write(path, records)
    assert by_both(SAMPLE_GRAPH, path) is None
    with pytest.raises(fc.InvalidCertificate, match=cause):
        fc.check_proof(SAMPLE_GRAPH, path)


@pytest.mark.parametrize(
    "content", [b" " * 10**8, b"[" * 10**5, b"9" * 10**5 + b"\n", b""], ids=len
)
def test_bombs_are_refused(path, content):
    path.write_bytes(gzip.compress(content, 4))
    assert by_both(SAMPLE_GRAPH, path) is None
