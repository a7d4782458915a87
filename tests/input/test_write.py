"""What is written reads back as the same graph, in the package and in the one-file checker."""

import csv
import json
import random

import networkx as nx
import numpy as np
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._proofs import referee

AWKWARD = ["a,b", 'say "x"', "#1", "%2", " padded ", "NA", "source", "target", "a;b", "é", "東京"]
AWKWARD += ["007", "7", "-3", "c", "p tw 1 0", "(0, 1)", "[1, 2]", "a|b", "x: y", "{", ">"]
ACTIVE = ["=1+1", "+x", "-x", "@x", "a;=b", "two\n1 2", "a\rb", "\t=x", "\0", "\u2028", "\udc80"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drawn(labels, seed):
    chance = random.Random(seed)
    labels = chance.sample(labels, chance.randint(1, min(8, len(labels))))
    graph = nx.gnp_random_graph(len(labels), chance.random(), seed)
    return nx.relabel_nodes(graph, dict(enumerate(labels)))


def edges(graph, names=None):
    name = dict(zip(graph, names or graph, strict=True))
    return {frozenset((name[u], name[v])) for u, v in graph.edges}


def test_pace_keeps_the_order_and_lists_any_label(tmp_path):
    path = tmp_path / "g.gr"
    for seed in range(60):
        graph = drawn([*AWKWARD, *ACTIVE, "", 7], seed)
        fc.write_graph(graph, path)
        numbers = range(1, len(graph) + 1)
        for read in fc.read_graph(path), nx.Graph(referee.read_graph(path, 99)):
            assert list(map(int, read)) == list(numbers)
            assert edges(read, numbers) == edges(graph, numbers)
        comments = [x for x in path.read_text("utf-8").splitlines() if x.startswith("c")]
        assert [json.loads(x.split(" ", 4)[4]) for x in comments] == list(map(str, graph))


def test_a_csv_keeps_labels_and_islands():
    for seed in range(200):
        graph = drawn([x for x in AWKWARD if x != "NA"], seed)
        fc.write_graph(graph, "g.csv")
        read = fc.read_graph("g.csv")
        assert (set(read), edges(read)) == (set(graph), edges(graph))
        assert "guessed_columns" not in read.graph


def test_no_cell_of_a_csv_is_a_formula(tmp_path, caplog):
    graph = nx.path_graph(ACTIVE)
    fc.write_graph(graph, "g.csv")
    rows = list(csv.reader((tmp_path / "g.csv").read_text("utf-8").splitlines()))
    assert not [x for row in rows for cell in row for x in cell.split(";") if x[0] in "=+-@\t\r"]
    assert nx.is_isomorphic(fc.read_graph("g.csv"), graph)
    assert "11 of the labels" in caplog.text


@pytest.mark.parametrize("labels", [[1, "1"], ["=a", "'=a"], ["", "a"], ["7", "7.0"]])
def test_labels_that_a_csv_would_confuse_are_refused(labels, tmp_path):
    with pytest.raises(fc.InputError, match=r"cannot write g.csv: .* a .gr file can"):
        fc.write_graph(nx.path_graph(labels), "g.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("n", [0, 1, 2, 5, 62, 63, 130])
def test_every_format_at_every_size(n, tmp_path):
    graph = nx.gnm_random_graph(n, n // 2, seed=n)
    for name in ("g.gr", "g.CSV", "g.g6"):
        fc.write_graph(graph, name)
        read = fc.read_graph(name)
        numbers = [int(x) - (name == "g.gr") for x in read]
        assert (len(read), edges(read, numbers)) == (n, edges(graph))
    assert (tmp_path / "g.g6").read_bytes() == nx.to_graph6_bytes(graph, header=False)


@pytest.mark.parametrize("weights", [(3, 10**20, 0), (0.1, 1e-7, -0.0), (1.234, 2, 5.678)])
def test_a_weighted_proof_checks_against_what_convert_writes(weights, tmp_path, capsys):
    (tmp_path / "g.csv").write_text("source,target\nelm,ash\nash,oak\n")
    (tmp_path / "w.csv").write_text("oak,{}\nash,{}\nelm,{}\n".format(*weights))
    assert main(["solve", "g.csv", "--weights", "w.csv", "--proof", "g.proof"]) == 0
    assert main(["convert", "g.csv", "g.gr", "--weights", "w.csv"]) == 0
    assert "wrote g.gr and g.gr.weights" in capsys.readouterr().out
    assert referee.main(["g.gr", "g.proof", "g.gr.weights"]) == 0
    assert main(["check", "g.gr", "--proof", "g.proof", "--weights", "g.gr.weights"]) == 0


def test_a_guess_is_said(tmp_path, capsys, caplog):
    (tmp_path / "t.csv").write_text("pupil,friend,years\nann,bob,1.5\nbob,cy,2.5\n")
    assert main(["convert", "t.csv", "g.gr", "--columns", "pupil,friend"]) == 0
    assert "3 vertices, 2 edges" in capsys.readouterr().out
    assert not caplog.text
    for output in ("g.gr", "-"):
        assert main(["convert", "t.csv", output]) == 0
    fc.write_graph(fc.read_graph("t.csv"), "g.g6")
    assert caplog.text.count("a guess that the columns 'pupil', 'friend'") == 3
    fc.write_graph(np.array([[0, 0.5], [0.5, 0]]), "g.csv")
    assert "a guess that every entry" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("g.gr g.gr", "it is an input"),
        ("g.gr h.gr --weights h.gr.weights", "it is an input"),
        ("g.gr saved.csv", "would be lost"),
        ("g.gr h.gr.gz", "end it in one of"),
        ("g.gr h.csv --weights h.gr.weights", "weights go with a PACE file"),
        ("g.gr nowhere/h.gr", "folder does not exist"),
        ("path:30000 h.g6", "graph6 needs"),
    ],
)
def test_what_cannot_be_written_changes_nothing(arguments, cause, tmp_path, capsys):
    fc.write_graph(nx.path_graph(2), "g.gr")
    fc.certify("g.gr", [[1, 2]]).save("saved.csv")
    (tmp_path / "h.gr.weights").write_text("1 1\n2 1\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["convert", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
