"""The table of theorems, and the signatures of their calls."""

import inspect
import re
import sys
from pathlib import Path

import networkx as nx
import pytest

from forest_complexity import bounds
from forest_complexity.bounds import _theorems

PATH = nx.path_graph(3)
DOCS = Path(__file__).parents[2] / "docs"


def test_an_inequality_is_one_file_and_one_line(tmp_path, monkeypatch):
    section = (DOCS / "contributing.md").read_text("utf-8").partition("## Add an inequality")[2]
    (tmp_path / "one_block.py").write_text(section.split("```")[1].removeprefix("python"), "utf-8")
    monkeypatch.setattr(_theorems, "__path__", [*_theorems.__path__, str(tmp_path)])
    _theorems.TABLE.append("one_block")
    try:
        assert bounds.one_block(PATH, [1, 2, 3]).denominator == 36
        ranked = {x.theorem: x.denominator for x in bounds.rank(nx.cycle_graph(6), 1)}
        assert (ranked["forest"], ranked["one block"]) == (35, 36)
        learner = bounds.stability(PATH, 0, 3, via="one_block")
        assert learner.denominator == 9
        assert "replaced by Hoeffding's lemma" in learner.source
    finally:
        _theorems.TABLE.remove("one_block")
        sys.modules.pop(f"{_theorems.__name__}.one_block", None)
    assert not hasattr(bounds, "one_block")


def test_no_call_swallows_arguments():
    for call in filter(inspect.isfunction, (getattr(bounds, name) for name in bounds.__all__)):
        source = inspect.getsource(call).rpartition('"""')[2]
        for name, parameter in inspect.signature(call).parameters.items():
            assert parameter.kind is not parameter.VAR_KEYWORD
            assert re.search(rf"\b{name}\b", source), f"{call.__name__} does not use {name}"
    for call, option in [
        (bounds.tree, "method"),
        (bounds.sums, "result"),
        (bounds.janson, "initial"),
    ]:
        with pytest.raises(TypeError, match=option):
            call(PATH, 1, **{option: "milp"})


def test_the_manual_shows_the_real_names_of_arguments():
    page = "".join((DOCS / x).read_text("utf-8") for x in ("bounds.md", "appendix/inequalities.md"))
    shown = [x for x in re.findall(r"`(\w+)\(([\w=, .\"]*)\)`", page) if x[0] in bounds.__all__]
    assert len(shown) > 15
    for name, arguments in shown:
        real = list(inspect.signature(getattr(bounds, name)).parameters)
        for place, (argument, named, _) in enumerate(
            x.partition("=") for x in arguments.split(", ")
        ):
            assert argument in real if named else argument == real[place], name
