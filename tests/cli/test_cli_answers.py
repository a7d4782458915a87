"""The command eliminate, and a user's own partitions and methods on the command line."""

import json
import sys
from pathlib import Path

import pytest

import forest_complexity as fc
from forest_complexity._cli import main

OWN = """
import networkx as nx
def layers(graph, weights, seed, time_limit):
    return nx.shortest_path_length(graph, "a")
def broken(graph, weights, seed, time_limit):
    return 1 / 0
def apart(graph, weights, seed, time_limit):
    return [[v] for v in graph]
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("g.txt").write_text("a b\nb c\nc d\nd e\ne f\nf a\n")
    Path("bags.csv").write_text("vertex,bag\na,0\nb,1\nf,1\nc,2\ne,2\nd,3\n")
    Path("own_heuristics.py").write_text(OWN)
    yield lambda line: (main(line.split()), *capsys.readouterr())
    sys.modules.pop("own_heuristics", None)


def test_eliminate_saves_what_check_accepts_and_solve_refuses(command):
    status, found, _ = command("eliminate g.txt --output e.json")
    assert status == 0
    assert not {"λ", "Λ"} & set(found)
    status, verdict, claims = command("check g.txt e.json")
    assert (status, verdict) == (0, "valid: elimination value D = 32\n")
    assert claims.startswith("claimed, and not checked: Γ ≥ 32")
    for line in ("check g.txt e.json --json", "eliminate g.txt --initial e.json --json"):
        fields = json.loads(command(line)[1])
        assert (fields["complexity"], fields["value"]) == ("elimination", 32)
    status, _, error = command("solve g.txt --initial e.json")
    assert (status, "needs a forest certificate" in error) == (2, True)


def test_the_line_that_follows_an_elimination_speaks_of_d(command, monkeypatch):
    shown = []
    monkeypatch.setattr("tqdm.tqdm.set_description_str", lambda _, text, **__: shown.append(text))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert command("eliminate g.txt")[0] == 0
    assert shown[-1].startswith("D 32  lower bound 32")


def test_check_sets_claims_apart_from_its_verdict(command):
    command("solve g.txt --method layering --output c.json")
    claims = json.loads(command("check g.txt c.json --json")[1])["unchecked_claims"]
    assert claims == {"lower_bound": 35, "argument": "cycle", "version": fc.__version__}
    text = Path("c.json").read_text()
    Path("c.json").write_text(text.replace('35,"argument":"cycle', '36,"argument":"\\u001b'))
    assert "false as it is above the value: Λ ≥ 36 (\\x1b)" in command("check g.txt c.json")[2]


def test_check_and_initial_take_a_label_and_a_bag_a_row(command):
    assert command("check g.txt bags.csv") == (0, "valid: λ = 35\n", "")
    assert json.loads(command("solve g.txt --initial bags.csv --json")[1])["value"] == 35
    Path("bags.csv").write_text("a,x\nb,x\nc,y\nd,y\ne,z\nf,z\n")
    status, _, error = command("check g.txt bags.csv")
    assert (status, all(f"'{bag}'" in error for bag in "xyz")) == (1, True)


@pytest.mark.parametrize("module", ["own_heuristics", "./own_heuristics.py"])
def test_a_function_is_a_method(command, module):
    fields = json.loads(command(f"solve g.txt --method {module}:layers --json")[1])
    assert (fields["method"], fields["value"]) == ("layers", 35)


@pytest.mark.parametrize(
    ("method", "status", "cause"),
    [
        (
            "own_heuristics:broken",
            2,
            "ZeroDivisionError: division by zero (own_heuristics.py, line 6",
        ),
        ("own_heuristics:apart", 1, "the answer of apart"),
        ("own_heuristics:absent", 2, "has no attribute 'absent'"),
        ("own_heuristics:nx", 2, "is no function"),
        ("no_such_module:f", 2, "No module named"),
        ("own_heuristics:", 2, "module:function"),
    ],
)
def test_a_functions_fault_gets_one_line(command, method, status, cause):
    got, _, error = command(f"solve g.txt --method {method}")
    assert (got, error.count("\n")) == (status, 1)
    assert cause in error
