"""The one-file checker and the page that proves its rules are read together, so they must agree."""

import ast
import re
from pathlib import Path

from forest_complexity._proofs import port, referee

SOURCE = Path(referee.__file__).read_text("utf-8")
PAGE = (Path(__file__).parents[2] / "docs" / "appendix" / "proofs.md").read_text("utf-8")
# These compute nothing that needs a proof.
PLAIN = {"require", "whole", "only", "is_in", "is_subset", "first", "members", "__init__"}
PLAIN |= {"adjacent", "_weigh", "_neighbours", "ignore", "total_of", "main"}
PLAIN |= {"show_matching", "show_progress"}


def functions(source):
    found = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    return sorted(found, key=lambda node: node.lineno)


def test_each_function_names_a_section_that_exists():
    silent = {f.name for f in functions(SOURCE) if "§" not in (ast.get_docstring(f) or "")}
    assert silent == PLAIN
    named = set(re.findall(r"§ ([A-Z][A-Za-z ]*)", SOURCE))
    assert len(named) > 30
    assert named - set(re.findall(r"(?m)^### (.*)", PAGE)) == set()


def test_the_page_has_the_checkers_parts_and_its_links_lead_somewhere():
    assert re.findall(r"(?m)^# (\d\. .*?) -+$", SOURCE) == re.findall(r"(?m)^## (\d\. .*)", PAGE)
    anchors = {title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", PAGE)}
    assert set(re.findall(r"\]\(#(.*?)\)", PAGE)) <= anchors


def test_the_port_has_the_checkers_order():
    ours = [f.name for f in functions(SOURCE) if f.name != "only"]
    shared = [f.name for f in functions(Path(port.__file__).read_text("utf-8")) if f.name in ours]
    assert len(shared) > 25
    assert shared == sorted(shared, key=ours.index)


def test_the_worked_example():
    piece = referee.Piece([{1}, {0, 2}, {1, 3}, {2}], [1] * 4, referee.Lane)
    piece.read(["mirrors", 0, [[3, 2, 1, 0]], []])
    piece.read(["steps", 0, [], 0])
    lane, steps = piece.lane(0), re.findall(r"(?m)^\| ([A-Z]+) (\d+) \|", PAGE)
    for name, number in steps:
        if name == "BOUND":
            assert referee.bound(lane, lane.cases[-1]) == int(number)
        code = getattr(referee, name) << 13 | int(number)
        piece.read(["steps", 0, None, 1], code.to_bytes(2, "little"))
    assert (len(steps), piece.ledger, piece.least) == (7, True, 13)
