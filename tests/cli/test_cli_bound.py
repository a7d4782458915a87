"""The bound command."""

import json

import pytest

from forest_complexity._cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run


@pytest.mark.parametrize("c", ["0.01", "1/100", "1/n"])
def test_json(run, c):
    status, out, _ = run(f"bound cycle:100 --c {c} --delta 0.05 --json")
    report = json.loads(out)
    found = {bound["theorem"]: bound for bound in report["bounds"]}
    assert (status, report["vertices"]) == (0, 100)
    assert found["elimination"]["denominator"] <= found["forest"]["denominator"]
    assert found["forest"]["effective_sample_size"] == pytest.approx(100**2 / 787)
    assert found["forest"]["deviation"] == pytest.approx(0.343339576752, rel=1e-10)
    assert "Janson" in report["excluded"]


def test_weights_file_and_certificate(run, tmp_path):
    (tmp_path / "g.txt").write_text("a b\nb c\nc d\nd e\ne f\nf a\n")
    (tmp_path / "c.csv").write_text("f,6\na,1\nb,2\nc,3\nd,4\ne,5\n")
    status, out, _ = run("bound g.txt --c c.csv --statistic sum --output cert.json")
    assert status == 0
    assert out.index("Janson") < out.index("344") < out.index("vacuous") < out.index("378")
    assert run("check g.txt cert.json")[0] == 0
    status, out, _ = run("bound g.txt --c c.csv --result cert.json --latex")
    assert status == 0
    assert out.startswith(r"\begin{description}")
    assert "D = 344" in out
    assert run("bound cycle:6 --c 1 --result cert.json")[0] == 1


def test_an_elimination_is_saved_and_used_again(run):
    assert run("bound cycle:6 --c 1 --elimination-output order.json")[0] == 0
    assert run("check cycle:6 order.json")[0] == 0
    status, out, _ = run("bound cycle:6 --c 2 --result order.json --ceiling 1 --json")
    best = json.loads(out)["bounds"][0]
    assert (status, best["denominator"], best["ceiling"], best["vacuous"]) == (0, 128, 1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--c -1", "c must not be negative"),
        ("--c nan", "c must be a finite number"),
        ("--c 1e-400", "too small"),
        ("--c 1e-400/n", "too small"),
        ("--c 1/1e400", "too small"),
        ("--c 1e-99999999", "--c must be"),
        ("--c 1/inf", "--c must be"),
        ("--c 1/0", "--c must be"),
        ("--c absent.csv", "--c must be"),
        ("--c 1 --delta 5", "delta must be"),
        ("--c 1 --ceiling -1", "--ceiling must be"),
        ("--c 1 --output a.json --elimination-output ./a.json", "the same file"),
        ("--c 1 --output nowhere/cert.json", "cannot write"),
    ],
)
def test_refusals(run, options, message):
    status, _, err = run(f"bound cycle:6 {options}")
    assert (status, err.count("\n")) == (2, 1)
    assert message in err


def test_an_output_replaces_the_result_only_for_the_same_problem(run, tmp_path):
    assert run("solve cycle:6 --output c.json")[0] == 0
    saved = (tmp_path / "c.json").read_text()
    (tmp_path / "zero.csv").write_text("".join(f"{v},{min(v, 1)}\n" for v in range(6)))
    for options, cause in (
        ("--c 1 --elimination-output c.json", "another kind"),
        ("--c zero.csv -o c.json", "input of this run"),
        ("--c 0 -o c.json", "input of this run"),
    ):
        status, _, err = run(f"bound cycle:6 --result c.json {options}")
        assert status == 2 and cause in err
    assert run("bound cycle:6 --result c.json --c 1/n -o c.json")[0] == 0
    assert (tmp_path / "c.json").read_text() == saved


def test_a_guess_is_refused_before_anything_is_printed(run, tmp_path):
    (tmp_path / "pupils.csv").write_text(
        "pupil,school\n" + "".join(f"{i},{i // 5}\n" for i in range(20))
    )
    status, out, err = run("bound pupils.csv --c 1/n")
    assert (status, out) == (2, "")
    assert "dependency.groups" in err and "--columns pupil,school" in err
    assert run("bound pupils.csv --c 1/n --columns pupil,school")[0] == 0
    (tmp_path / "wide.csv").write_text("pupil,school,score,age\n1,1,0.5,9\n2,1,0.7,9\n")
    assert "dependency.groups" in run("bound wide.csv --c 1/n")[2]
    (tmp_path / "chain.csv").write_text(",a,b,c\na,0,0,0\nb,0.9,0,0\nc,0,0.9,0\n")
    status, out, err = run("bound chain.csv --c 1/n")
    assert (status, out) == (2, "")
    assert "dependency.influences" in err
