"""The one-file checker reads the same graph as the package, or refuses, and says what it read."""

import os
import random
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._proofs import referee

SAMPLES = Path(__file__).parent.parent / "samples"
ODD_LINES = ["cut 5 1", "c 1 2", "c", "C 1 2", "# 1 2", "% 1 2", " c 1 2", "e 1 2", "n 1 2", "v 1"]
ODD_LINES += ["", " ", "1", "1 1", "1 2", "2 1", "0 1", "1 99", "1 2 3", "01 2", "+1 2", "1,2"]
ODD_LINES += ["1.0 2", "١ 2", "1_0 2", "p tw 3 1", "source,target", '"1" "2"', "1 2 c"]
ODD_LETTERS = "\r\n\t\v\f\0\x1a\x1c\x85\xa0\u2028\ufeff c#-019"
ODD_LINES += [f"c{letter}1 2" for letter in ODD_LETTERS]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pace_file(rng, damage):
    graph = nx.gnp_random_graph(rng.randint(1, 12), rng.random(), rng.randrange(10**6))
    lines = [f"{u + 1}{rng.choice([' ', '  ', chr(9)])}{v + 1}" for u, v in graph.edges]
    count = len(lines) + (rng.choice([0, 0, 0, 1, -1]) if damage else 0)
    lines.insert(0, f"p {rng.choice(['tw', 'td', 'tdp', 'tww', 'ds', 'cep'])} {len(graph)} {count}")
    for _ in range(rng.randrange(3)):
        lines.insert(rng.randint(0, len(lines)), rng.choice(["c é", "cut 5 1", ""]))
    if damage == "line":
        lines.insert(rng.randint(0, len(lines)), rng.choice(ODD_LINES))
    text = rng.choice(["\n", "\r\n"]).join([*lines, *[""] * rng.randrange(2)])
    at = rng.randrange(len(text))
    if damage == "letter":
        text = text[:at] + rng.choice(ODD_LETTERS) + text[at + rng.randrange(2) :]
    return (text[:at] if damage == "cut" else text).encode(rng.choice(["utf-8", "utf-8-sig"]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("damage", [None, "line", "letter", "cut"])
def test_both_readers_read_the_same_graph_or_the_checker_refuses(damage):
    rng, path, refusals = random.Random(0), Path("g.gr"), 0
    for _ in range(400):
        path.write_bytes(data := pace_file(rng, damage))
        try:
            ours = referee.read_graph(path, 10**4)
        except ValueError as error:
            assert str(error).startswith("g.gr")
            refusals += 1
            continue
        theirs = fc.read_graph(path)
        assert ours == {str(v): set(map(str, theirs[v])) for v in theirs}, data
    assert 100 < refusals < 400 if damage else refusals == 0


def checker(line, capsys):
    capsys.readouterr()
    return referee.main(line.split()), *capsys.readouterr()


def test_a_comment_is_no_edge(capsys):
    Path("g.gr").write_text("p tw 4 3\n1 2\n2 3\n3 4\ncut 4 1\n")
    fc.solve("g.gr", proof="path.proof")
    fc.solve(nx.cycle_graph([1, 2, 3, 4]), proof="cycle.proof")
    read = "4 vertices, 3 edges, total weight 4\n"
    assert checker("g.gr path.proof", capsys) == (0, read + "Λ = 13\n", "")
    assert checker("g.gr cycle.proof", capsys)[:2] == (1, read)


def test_a_list_of_edges_must_be_converted(capsys):
    Path("g.csv").write_text("source,target\n1,2\n")
    fc.solve("g.csv", proof="g.proof")
    status, out, err = checker("g.csv g.proof", capsys)
    assert (status, out) == (2, "") and "g.csv, line 1" in err and "convert" in err


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("1\n2.5\n4\n", 0),
        ("\ufeffc kg\r\n3 4\r\n1 1.0\r\n2\t25e-1", 0),
        ("4\n2.5\n1\n", 1),
        *((text, 2) for text in ["1\n2,5\n4", "1\n2.5", "1\n2.5\n4\n4", "1 1\n2.5\n3 4"]),
        *((f"1 1\n2 2.5\n{last}", 2) for last in ["2 4", "4 4", "3 -4", "3 nan", "3 1e999"]),
    ],
)
def test_weights(text, status, capsys):
    Path("g.gr").write_text("p tw 3 2\n1 2\n2 3\n")
    fc.solve("g.gr", weights={1: 1, 2: 2.5, 3: 4}, proof="g.proof")
    Path("w").write_bytes(text.encode())
    found, out, _ = checker("g.gr g.proof w", capsys)
    assert found == status
    assert out.startswith("3 vertices, 2 edges, total weight 7.5\n") == (status < 2)


def test_labels_that_fit_another_way_do_not_hide_the_order(capsys):
    Path("g.gr").write_text("p tw 4 3\n1 2\n2 3\n3 4\n")
    fc.solve(nx.path_graph([2, 4, 1, 3]), proof="g.proof")
    status, out, err = checker("g.gr g.proof", capsys)
    assert status == 0 and out.endswith("Λ = 13\n") and "matched by order" in err


def test_a_named_instance_in_a_narrow_pipe():
    main(["instances", "karate", "--output", "club.gr"])
    main(["solve", "karate", "--proof", "club.proof"])
    command = [sys.executable, "-S", referee.__file__, "club.gr", "club.proof"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, capture_output=True, env=environment, check=True)
    read = "34 vertices, 78 edges, total weight 34"
    assert done.stdout.decode().splitlines() == [read, "Λ = 542"]
    assert b"matched by order" in done.stderr and b"%" not in done.stderr


def test_progress_shows_on_a_terminal_and_is_cleared(capsys, monkeypatch):
    main(["instances", "petersen", "--output", "g.gr"])
    fc.solve("g.gr", proof="g.proof")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    status, _, err = checker("g.gr g.proof", capsys)
    assert status == 0 and "checking: 100.0%" in err and err.endswith(" " * 20 + "\r")
