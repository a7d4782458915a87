"""The two promises: a release's programs keep working, and its files keep opening.

Each folder of samples/ that is named after a release holds what that release wrote.
"""

import json
import shutil
from pathlib import Path

import pytest
import surface

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity.instances import internal

SAMPLES = Path(__file__).parent / "samples"
RELEASES = sorted(path.parent for path in SAMPLES.glob("*/surface.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def accepts(new, old):
    """Whether every call with the old parameters means the same with the new ones."""
    positional = [p[0] for p in old if p[1].startswith("POSITIONAL")]
    by_name = {name: (kind, default) for name, kind, default in new}
    added = [p for p in new if p[0] not in {name for name, _, _ in old}]
    return (
        [p[0] for p in new if p[1].startswith("POSITIONAL")][: len(positional)] == positional
        and all(name in by_name and default in (None, by_name[name][1]) for name, _, default in old)
        and all(default is not None or kind.startswith("VAR") for _, kind, default in added)
    )


@each_release
def test_names_signatures_and_flags(release):
    old, names, flags = (
        json.loads((release / "surface.json").read_text()),
        surface.names(),
        surface.flags(),
    )
    assert [key for key in old if key not in names | flags] == []
    assert [key for key in old if key in names and not accepts(names[key], old[key])] == []
    assert [(key, x) for key in old if key in flags for x in old[key] if x not in flags[key]] == []


def test_a_broken_signature_is_noticed():
    old = surface.parameters(lambda a, b=1: None)
    assert accepts(surface.parameters(lambda a, b=1, *, c=2: None), old)
    for new in (
        lambda b, a=1: None,
        lambda a, b=2: None,
        lambda a: None,
        lambda a, b=1, *, c: None,
    ):
        assert not accepts(surface.parameters(new), old)


@each_release
def test_certificate(release):
    assert fc.check(fc.instances.load("karate"), release / "karate.json") == 542


@each_release
def test_results_file(release):
    rows = fc.Comparison.load(release / "results.jsonl").rows
    assert [(row.graph, row.method, row.value, row.optimal) for row in rows] == [
        ("petersen", "layering", 98, False),
        ("petersen", "auto", 98, True),
        ("karate", "layering", 916, False),
        ("karate", "auto", 542, True),
    ]
    assert {row.version for row in rows} == {release.name}


@each_release
def test_table_of_best_known_values(release, tmp_path, capsys):
    table = shutil.copytree(release / "table", tmp_path / "table")
    entries = internal.read_table(table)
    assert {name: (x.value, x.lower_bound) for name, x in entries.items()} == {
        "petersen": (98, 98),
        "karate": (542, 542),
    }
    assert main(["instances", "karate", "kite", "--update", "--table", str(table)]) == 0
    assert "karate: λ = 542, lower bound 542 (no better)" in capsys.readouterr().out
    assert entries.items() < internal.read_table(table).items()
