"""No command and no call destroys an input or a better answer."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from links import CAN_LINK, needs_links

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._compare import pool
from forest_complexity._files.outputs import locked

SAMPLES = Path(__file__).parent.parent / "samples"
HEXAGON = "a,b\nb,c\nc,d\nd,e\ne,f\nf,a\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "call_apart", lambda _, call, *given: call(*given))  # is quicker
    monkeypatch.chdir(shutil.copytree(SAMPLES / "false-claims", tmp_path / "work"))
    Path("maps/deep").mkdir(parents=True)
    for name in ("g.csv", "g.lp", "g.svg", "maps/west.csv", "maps/deep/east.txt"):
        Path(name).write_text(HEXAGON)
    for name in ("bags.csv", "w.csv"):
        Path(name).write_text("".join(f"{label},2\n" for label in "abcdef"))
    Path("my.py").write_text("def f(graph, *_): return [list(graph)]\n")
    Path("table.csv").write_text("graph,method,vertices,edges,value,gap\n")
    if CAN_LINK:
        Path("link.csv").symlink_to("maps/west.csv")
        Path("source.txt").symlink_to("my.py")
        Path("shortcut").symlink_to("maps", target_is_directory=True)
    shutil.copy(SAMPLES / "0.2.0" / "karate.json", "k.json")
    shutil.copy("results.jsonl", "results.json")
    for name in ("proof", "proof.json", "proof.lp", "proof.svg"):
        shutil.copy(SAMPLES / "proof-version-1.proof", name)
    shutil.copy(SAMPLES / "elimination-version-1.json", "blocks.json")
    shutil.copy("g.csv", "c.steps")


def contents():
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "__pycache__" not in path.parts}


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("compare maps --output maps/west.csv", "it is an input"),
        pytest.param("compare maps --output link.csv", "it is an input", marks=needs_links),
        pytest.param(
            "compare shortcut --output maps/../maps/deep/east.txt",
            "it is an input",
            marks=needs_links,
        ),
        ("compare maps --results maps/west.csv", "it is an input"),
        ("compare karate --results table.csv", "it is a comparison file"),
        ("compare karate --results w.csv", "not a results file"),
        ("solve karate -o table.csv", "it is a comparison file"),
        ("compare karate --results results.json --output ./results.json", "the same file"),
        ("compare karate --certificates new.csv --output new.csv", "the same file"),
        pytest.param(
            "compare karate --methods my:f --output source.txt", "Python source", marks=needs_links
        ),
        ("compare karatee --output table.csv", "table.csv is not written"),
        ("solve g.csv --initial bags.csv -o bags.csv", "it is an input"),
        ("solve g.csv --method my.py:f -o my.py", "Python source"),
        pytest.param("solve link.csv -o maps/west.csv", "it is an input", marks=needs_links),
        ("solve g.csv --weights w.csv --checkpoint w.csv", "it is an input"),
        ("solve g.csv --proof g.csv", "it is an input"),
        ("solve karate --initial k.json --proof k.json", "it is an input"),
        ("solve g.csv --proof p -o p", "the same file"),
        ("solve g.csv --proof p --checkpoint p", "the same file"),
        ("solve g.csv --initial k.json -o k.json", "does not hold for this graph"),
        ("eliminate karate --initial k.json -o k.json", "another kind"),
        ("export g.lp -o g.lp", "it is an input"),
        ("plot g.svg --output g.svg", "it is an input"),
        ("plot g.csv --coordinates g.svg --output g.svg", "it is an input"),
        ("instances karate --best my.py", "Python source"),
        ("bound g.csv --c w.csv -o w.csv", "it is an input"),
        ("bound karate --c 1 --result k.json --elimination-output k.json", "another kind"),
        ("solve karate -o proof", "it is a proof file"),
        ("solve karate -o blocks.json", "it is an elimination certificate file"),
        ("solve karate -o checkpoint.json", "it is a checkpoint file"),
        ("solve karate -o results.jsonl", "it is a results file"),
        ("solve karate --proof k.json", "it is a certificate file"),
        ("solve karate --proof checkpoint.json", "it is a checkpoint file"),
        ("solve karate --checkpoint proof", "it is a proof file"),
        ("solve c.steps --checkpoint c --proof p", "it is an input"),
        ("solve karate --checkpoint c --proof p -o c.steps", "the same file"),
        ("eliminate karate -o k.json", "it is a certificate file"),
        ("bound karate --c 1 -o blocks.json", "it is an elimination certificate file"),
        ("compare karate --output results.json", "it is a results file"),
        ("compare karate --output k.json", "it is a certificate file"),
        ("compare karate --results proof", "it is a proof file"),
        ("export g.csv -o proof.lp", "it is a proof file"),
        ("plot g.csv --output proof.svg", "it is a proof file"),
        ("instances karate --output k.json", "it is a certificate file"),
        ("instances karate --best proof", "it is a proof file"),
        ("check --print-checker proof", "it is a proof file"),
    ],
)
def test_a_command_leaves_every_file_as_it_was_and_says_why(line, why, capsys):
    before = contents()
    assert main(line.split()) == 2
    assert why in capsys.readouterr().err
    assert contents() == before


def test_a_call_leaves_every_file_as_it_was(monkeypatch):
    made = fc.compare("maps", "layering", results="results.json")
    loaded, before = fc.Comparison.load("results.json"), contents()
    monkeypatch.chdir("maps")
    for call in [
        lambda: made.save("west.csv"),
        lambda: made.save("../results.json"),
        lambda: loaded.save("../results.json"),
        lambda: fc.compare(".", "layering", results="west.csv"),
        lambda: fc.write_model("../g.lp", Path("../g.lp")),
        lambda: made.save("../k.json"),
        lambda: fc.write_model("../g.csv", "../proof.lp"),
        lambda: fc.Certificate.load("../k.json").save("../proof"),
        lambda: fc.Certificate.load("../k.json").save("../blocks.json"),
        lambda: fc.Certificate.load("../blocks.json").save("../k.json"),
        lambda: fc.solve("../g.csv", proof="../k.json"),
        lambda: fc.lower_bound("../g.csv", proof="../k.json"),
        lambda: fc.compare("karatee", "layering").save("../table.csv"),
    ]:
        with pytest.raises(fc.InputError, match=r"it is an input|is left as it was|another kind"):
            call()
    monkeypatch.chdir("..")
    assert contents() == before


@pytest.mark.parametrize("suffix", ["txt", "csv", "json", "md", "tex"])
def test_a_table_may_be_kept_among_its_graphs(suffix):
    shutil.copy("proof", "maps")
    for by_graph in (False, True, False):
        comparison = fc.compare("maps", "layering", results="maps/r", certificates="maps")
        comparison.save(f"maps/table.{suffix}", by_graph=by_graph)
        assert [row.graph for row in comparison.rows] == ["deep/east.txt", "west.csv"]


def test_a_certificate_that_is_saved_over_itself_gets_no_worse(capsys):
    line = "solve grid:5x5 --method layering --initial m.json -o m.json"
    assert main(["solve", "grid:5x5", "--method", "search", "-o", "m.json"]) == 0
    before, proved = contents(), fc.Certificate.load("m.json").claims.lower_bound
    assert main(line.split()) == 0
    assert f"keeps its lower bound of {proved}" in capsys.readouterr().err
    assert contents() == before
    Path("w.csv").write_text("".join(f"{v},2\n" for v in range(25)))
    assert main([*line.split(), "--weights", "w.csv"]) == 2
    assert "other weights" in capsys.readouterr().err


def test_a_better_certificate_is_moved_aside_and_no_earlier_one_is_lost(caplog):
    def solve(method):
        assert main(["solve", "karate", "--method", method, "-o", "a.json"]) == 0
        return Path("a.json").read_bytes()

    solve("layering")
    best = solve("search")
    assert solve("search") == best and not Path("a.json.old").exists() and not caplog.messages
    worse = solve("layering")
    assert caplog.messages == [
        "a.json held a better certificate (value 542), which is now in a.json.old."
    ]
    assert main(["solve", "g.csv", "-o", "a.json"]) == 0
    assert Path("a.json.old").read_bytes() == best
    assert Path("a.json.old.2").read_bytes() == worse


def test_a_certificate_for_another_graph_on_the_same_labels_is_moved_aside(caplog):
    fc.certify("g.csv", [list("ab"), list("cf"), list("de")]).save("a.json")
    before = Path("a.json").read_bytes()
    Path("h.csv").write_text("a,d\nb,e\nc,f\n")
    assert main(["solve", "h.csv", "-o", "a.json"]) == 0
    assert Path("a.json.old").read_bytes() == before and "another problem" in caplog.text


def test_the_checker_is_written_to_a_file_as_it_is_printed(capsys):
    before = Path("my.py").read_bytes()
    for arguments in ([], ["checker.py"], ["checker.py"], ["my.py"]):
        with pytest.raises(SystemExit, match="0"):
            main(["check", "--print-checker", *arguments])
    assert Path("checker.py").read_bytes() == capsys.readouterr().out.encode()
    assert [path.read_bytes() for path in Path().glob("*.old")] == [before]


def test_a_claim_of_the_unsound_search_gains_no_trust_and_goes_when_disproved(capsys):
    def solve(method):
        files = ["--initial", "certificate.json", "-o", "certificate.json"]
        assert main(["solve", "glued.gr", "--method", method, "--json", *files]) == 0
        printed = capsys.readouterr()
        result, claims = json.loads(printed.out), fc.Certificate.load("certificate.json").claims
        return result["value"], result["optimal"], claims.lower_bound, claims.version, printed.err

    *outcome, said = solve("layering")
    assert outcome == [54, False, 54, "0.2.0"] and "may be false" in said
    *outcome, said = solve("search")
    assert outcome == [53, True, 53, fc.__version__] and "was false" in said


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("compare karate --results results.jsonl", "results.jsonl"),
        ("instances kite --update --table maps", "maps/best-known.tsv"),
    ],
)
def test_a_file_that_another_run_is_rewriting_is_refused(line, file, capsys):
    with locked(file):
        before = contents()
        assert main(line.split()) == 2
        assert "another run is using it" in capsys.readouterr().err
        assert contents() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_table_is_printed_before_it_is_written(capsys):
    Path("full.csv").symlink_to("/dev/full")
    assert main(["compare", "cycle:100", "--methods", "layering", "--output", "full.csv"]) == 2
    printed = capsys.readouterr()
    assert "787" in printed.out and "cannot write full.csv" in printed.err
