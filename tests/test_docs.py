"""The examples in the manual and in docstrings run, and the manual's links lead somewhere."""

import doctest
import importlib
import io
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import forest_complexity as fc
from forest_complexity._cli import build_parser, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(fc.__path__, "forest_complexity.")]
SHOWN = r"^print\(.*\)  # ([^a-z].*)"


def code_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(code_of, PAGES)), ids=lambda page: page.name)
def test_code_in_the_manual(page, tmp_path, monkeypatch):
    """A page's own asserts hold, and a `print` with a comment prints what the comment says."""
    monkeypatch.chdir(tmp_path)
    printed = {}

    def record(*values, **options):
        print(*values, **options, file=(text := io.StringIO()))
        printed[sys._getframe(1).f_lineno] = text.getvalue().split()

    code = "".join(code_of(page))
    exec(compile(code, page.name, "exec"), {"__name__": "example", "print": record})
    lines = dict(enumerate(code.splitlines(), 1))
    # A comment that starts with a letter in lower case is a remark, not a result.
    said = {i: m[1].split() for i, x in lines.items() if (m := re.search(SHOWN, x))}
    assert {i: printed[i] for i in said} == said
    assert said or "assert " in code, "the page's code checks nothing"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def commands_of(page):
    lines = re.findall(
        r"^ *((?:forest-complexity|python checker\.py) .*)", page.read_text("utf-8"), re.M
    )
    return [shlex.split(line, comments=True) for line in lines]


def test_commands_in_the_manual_parse():
    commands = [words for page in PAGES for words in commands_of(page) if words[0] != "python"]
    parse = build_parser().parse_args  # which acts on --print-checker at once
    parsed = [parse(words[1:]) for words in commands if "--print-checker" not in words]
    assert len({command.run for command in parsed}) == 11


@pytest.mark.parametrize("page", list(filter(commands_of, MANUAL)), ids=lambda page: page.name)
def test_commands_in_the_manual_run(page, tmp_path, monkeypatch, capsys):
    """Code that writes a CSV runs first. A block of text right after commands is their output."""
    monkeypatch.chdir(tmp_path)
    for code in code_of(page):
        if ".to_csv(" in code:
            exec(code, {})
    for program, *words in commands_of(page):
        if program == "python":
            subprocess.run([sys.executable, *words], check=True)
        elif "--print-checker" in words:
            subprocess.run([sys.executable, "-m", "forest_complexity", *words], check=True)
        else:
            assert main(words) == 0
    shown = re.findall(r"^```sh\n[^`]*```\n\n```text\n([^`]*)```", page.read_text("utf-8"), re.M)
    printed = capsys.readouterr().out
    assert [text for text in shown if text not in printed] == []


def test_the_manual_is_short():
    pages = [page for page in MANUAL[1:] if page.stem not in ("changelog", "contributing")]
    assert sum(len(page.read_text("utf-8").split()) for page in pages) <= 13_000


@pytest.mark.parametrize("plots", [False, True])
def test_docstrings(plots, tmp_path, monkeypatch):
    if plots:
        import matplotlib  # noqa: F401 (`--skip-optional` cannot skip from within a doctest)
    monkeypatch.chdir(tmp_path)
    names = {
        name for name in [*MODULES, "forest_complexity.instances"] if (".plot" in name) == plots
    }
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in sorted(names)]
    assert sum(outcome.attempted for outcome in outcomes) > (5 if plots else 50)
    assert sum(outcome.failed for outcome in outcomes) == 0


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    modules = [fc, fc.bounds, fc.dependency, fc.instances, fc.plot]
    names = [name for module in modules for name in module.__all__]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", page)] == []
