"""The examples in the manual and in docstrings run, and the manual's links lead somewhere."""

import doctest
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

import forest_complexity as fc
from forest_complexity._cli import _parser

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(fc.__path__, "forest_complexity.")]


def code_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(code_of, PAGES)), ids=lambda page: page.name)
def test_code_in_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for block in code_of(page):
        exec(compile(block, page.name, "exec"), namespace)
    assert len(namespace) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_commands_in_the_manual_parse():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    lines = re.findall(r"^forest-complexity (.*)", text, re.MULTILINE)
    commands = [_parser().parse_args(shlex.split(line, comments=True)) for line in lines]
    assert len({command.run for command in commands}) == 8


def test_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {*MODULES, "forest_complexity.instances"}
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in sorted(names)]
    assert sum(outcome.attempted for outcome in outcomes) > 50
    assert sum(outcome.failed for outcome in outcomes) == 0


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    modules = [fc, fc.bounds, fc.dependency, fc.instances, fc.plot]
    names = [name for module in modules for name in module.__all__]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", page)] == []
