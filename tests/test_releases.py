"""The two promises: a release's programs keep working, and its files keep opening.

Each folder of samples/ that is named after a release holds what that release wrote. Its programs/
has the Python of each page of its manual, and commands.txt the manual's commands. The pages on
the solver's methods are left out, and so is a statement whose change the changelog announces.
"""

import shlex
import shutil
from pathlib import Path

import pytest

import forest_complexity as fc
from forest_complexity._cli import build_parser, main
from forest_complexity.instances import best_known

SAMPLES = Path(__file__).parent / "samples"
RELEASES = sorted(path.parent for path in SAMPLES.glob("*/karate.json"))
PROGRAMS = sorted(SAMPLES.glob("*/programs/*.txt"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
@pytest.mark.filterwarnings("ignore:the .* is vacuous")
def test_a_program_from_the_manual_still_runs(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(program.read_text("utf-8"), program.name, "exec"), {"__name__": "example"})


@pytest.mark.parametrize(
    "listing", sorted(SAMPLES.glob("*/commands.txt")), ids=lambda x: x.parts[-2]
)
def test_the_commands_of_the_manual_still_parse(listing):
    lines = listing.read_text("utf-8").splitlines()
    commands = [build_parser().parse_args(shlex.split(line, comments=True)) for line in lines]
    assert len({command.run for command in commands}) >= 9


@each_release
def test_certificate(release):
    assert fc.check(fc.instances.load("karate"), release / "karate.json") == 542


@pytest.mark.parametrize("proof", sorted(SAMPLES.glob("*/karate.proof")), ids=lambda x: x.parts[-2])
def test_proof_and_elimination(proof):
    karate = fc.instances.load("karate")
    assert fc.check_proof(karate, proof) == 542
    assert 0 < fc.check(karate, proof.with_name("elimination.json")) < 542


@each_release
def test_results_file(release):
    rows = fc.Comparison.load(release / "results.jsonl").rows
    assert sorted((row.graph, row.method, row.value, row.optimal) for row in rows) == [
        ("karate", "auto", 542, True),
        ("karate", "layering", 916, False),
        ("petersen", "auto", 98, True),
        ("petersen", "layering", 98, False),
    ]
    assert {row.version for row in rows} == {release.name}


@each_release
def test_table_of_best_known_values(release, tmp_path, capsys):
    table = shutil.copytree(release / "table", tmp_path / "table")
    entries = best_known.INSTANCES.read(table)
    assert {name: (x.value, x.lower_bound) for name, x in entries.items()} == {
        "petersen": (98, 98),
        "karate": (542, 542),
    }
    assert main(["instances", "karate", "kite", "--update", "--table", str(table)]) == 0
    assert "karate: λ = 542, lower bound 542 (no better)" in capsys.readouterr().out
    after = best_known.INSTANCES.read(table)
    assert after.keys() == {*entries, "kite"} and after["petersen"] == entries["petersen"]
    # A run that ties a value of `auto` says which of its stages finds it.
    assert after["karate"]._replace(value_by="") == entries["karate"]._replace(value_by="")
