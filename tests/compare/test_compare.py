"""The rows, the gaps and the outputs. test_compare_runs.py has resuming and the executors."""

import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._compare import task
from forest_complexity._io.printed import escape

AWKWARD = [
    "=1+1",
    " @SUM(A1)",
    "a;-2",
    "a|b\\|`c`",
    "<script>&",
    "[x](y) *z*",
    "$\\input{x}$ 5% #_~^",
    "\x1b[2J\nline\u202e",
    "caf\udce9",
]


def compare(graphs, methods="layering", **options):
    with ThreadPoolExecutor(1) as executor:
        return fc.compare(graphs, methods, executor=executor, **options)


@pytest.fixture(scope="module")
def awkward():
    return compare(dict.fromkeys(AWKWARD, nx.cycle_graph(4)) | {"lost": "no-such-<file>"})


def test_gaps_are_to_the_optimum_where_one_is_known():
    comparison = compare(["karate", "cycle:4", "cycle:6"])
    assert [(row.value, row.best, row.gap_to) for row in comparison.rows] == [
        (916, 542, "optimum"),
        (19, 16, "optimum"),
        (35, 35, "optimum"),
    ]
    (summary,) = comparison.summary
    assert (summary.solved, summary.failed, summary.at_best, summary.proved) == (3, 0, 1, 1)
    assert summary.worst_gap == pytest.approx(916 / 542 - 1)
    assert summary.mean_gap == pytest.approx((916 / 542 * 19 / 16) ** (1 / 3) - 1)


def test_without_a_proof_the_gap_is_to_the_best_row_and_says_so():
    first, second = compare(nx.les_miserables_graph(), ["layering", "tree-layering"]).rows
    assert first.best == second.best == second.value < first.value
    assert {first.gap_to, second.gap_to} == {"best known"}


def test_one_methods_proof_serves_the_others():
    rows = compare(nx.balanced_tree(2, 3), ["layering", "tree-layering"]).rows
    assert [(row.optimal, row.best, row.gap_to) for row in rows] == [
        (False, 57, "optimum"),
        (True, 57, "optimum"),
    ]


def test_weights_leave_the_table_out():
    (row,) = compare("karate", weights=[0.5] * 34).rows
    assert (row.value, row.best, row.gap_to) == (229, 229, "best known")


def test_the_default_is_every_heuristic_and_auto():
    rows = compare("path:5", None).rows
    methods = ["layering", "tree-layering", "blocks", "dissection", "local", "auto"]
    assert [(row.method, row.value) for row in rows] == [(method, 17) for method in methods]


def test_graphs_come_in_every_form(tmp_path):
    for name in ("a/g.gr", "b/g.gr", "b/deep/h.gr", "b/.hidden", "b/README.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text("p tw 2 1\n1 2\n")
    twins = [nx.Graph([(1, 2)], name="twin") for _ in range(2)]
    graphs = [tmp_path / "a/g.gr", tmp_path / "b", "path:2", "path:02", *twins, {1: [2], 2: []}]
    rows = compare([*graphs, nx.Graph()]).rows
    paths = [str(tmp_path / "a/g.gr"), "deep/h.gr", str(tmp_path / "b/g.gr")]
    names = [*paths, "path:2", "twin", "twin (2)", "graph 7", "graph 8"]
    assert [(row.graph, row.edges) for row in rows] == [(x, int(x != "graph 8")) for x in names]
    assert [row.graph for row in compare("small").rows] == fc.instances.suite("small")
    assert [row.vertices for row in compare({1: [2, 3]}).rows] == [3]


def test_a_bad_file_costs_only_its_row(tmp_path):
    (tmp_path / "bad.gr").write_text("p tw 2 1\n1 3\n")
    bad, missing, good = compare([tmp_path / "bad.gr", tmp_path / "gone.gr", "cycle:6"]).rows
    assert "line 2" in bad.error and "gone.gr" in missing.error
    assert (bad.value, bad.gap, good.value, good.error) == (None, None, 35, None)


def test_a_false_certificate_is_an_error_and_no_value(monkeypatch):
    def lying(*arguments, **options):
        result = fc.solve(*arguments, **options)
        result.certificate.value -= 1
        return result

    monkeypatch.setattr(task, "solve", lying)
    (row,) = compare("cycle:6").rows
    assert row.value is None and "wrong λ" in row.error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"graphs": []}, "no graphs"),
        ({"graphs": "grid:0x0"}, "needs R, C"),
        ({"methods": ["fast"]}, "unknown method 'fast'"),
        ({"methods": []}, "no methods"),
        ({"time_limit": -1}, "time_limit"),
        ({"jobs": 0}, "jobs"),
        ({"executor": 4}, "executor must be"),
        ({"results": "no-such-folder/results.jsonl"}, "folder does not exist"),
    ],
)
def test_bad_arguments_are_refused_at_once(options, message):
    with pytest.raises(fc.InputError, match=message):
        fc.compare(**{"graphs": "karate"} | options)


def test_the_terminal_gets_no_control_codes(awkward):
    lines = str(awkward).split("\n")
    assert all(line.isprintable() for line in lines)
    assert len(lines) == len(awkward.rows) + 4


def test_csv_holds_no_formula(awkward):
    rows = list(csv.DictReader(io.StringIO(awkward.to_csv())))
    assert [row["graph"] for row in rows[:3]] == ["'=1+1", "' @SUM(A1)", "a;'-2"]
    assert [row["value"] for row in rows] == ["19"] * len(AWKWARD) + [""]


def test_json_and_pandas_keep_names_as_they_are(awkward):
    content, frame = json.loads(awkward.to_json()), awkward.to_pandas()
    assert content["version"] == 1 and content["summary"][0]["failed"] == 1
    assert [row["graph"] for row in content["rows"]] == list(frame.graph) == [*AWKWARD, "lost"]
    assert str(frame.value.dtype) == "Int64" and frame.value.sum() == 19 * len(AWKWARD)


def test_markdown_and_html_hold_no_markup(awkward):
    for line in awkward.to_markdown().split("\n\n")[0].splitlines()[2:]:
        bare = re.sub(r"\\.", "", line)
        assert bare.count("|") == 11 and not re.search(r"[<>\[\]*$]", bare)
    assert "<script>" not in awkward._repr_html_() and "<file>" not in awkward._repr_html_()


def test_latex_holds_no_command(awkward):
    assert escape.latex("[$\\input{x}$ 5% a--b") == (
        r"{[}\$\textbackslash{}input\{x\}\$ 5\% a-{}-b"
    )
    for line in awkward.to_latex().split("\n\n")[0].splitlines()[4:-2]:
        assert re.sub(r"\\.", "", line).count("&") == 9 and "\\input" not in line


def test_save_goes_by_the_suffix(awkward, tmp_path):
    for suffix, text in {"CSV": awkward.to_csv(), "tex": awkward.to_latex()}.items():
        awkward.save(tmp_path / f"table.{suffix}")
        assert (tmp_path / f"table.{suffix}").read_text("utf-8") == text
    with pytest.raises(fc.InputError, match="end it in one of"):
        awkward.save(tmp_path / "table.xlsx")


def test_the_progress_bar_goes_to_standard_error(capsys):
    compare(["cycle:5", "cycle:6"], progress=True)
    out, err = capsys.readouterr()
    assert not out and "/2" in err


def test_the_command_does_not_take_its_own_files_for_graphs(tmp_path, capsys):
    (tmp_path / "g.gr").write_text("p tw 3 2\n1 2\n2 3\n")
    files = ["--results", str(tmp_path / "r.jsonl"), "--output", str(tmp_path / "t.md")]
    command = ["compare", str(tmp_path), "cycle:4", "--methods", "layering,blocks", "--json"]
    outputs = []
    for _ in range(2):
        assert main([*command, *files, "--jobs", "1"]) == 0
        outputs.append(json.loads(capsys.readouterr().out))
    assert outputs[0] == outputs[1]
    assert [row["value"] for row in outputs[0]["rows"]] == [9, 9, 19, 16]
    assert "`g.gr`" in (tmp_path / "t.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--suite small"),
        (["--suite", "tiny"], "unknown suite"),
        (["karate", "--output", "t.xlsx"], "end it in one of"),
        (["karate", "--output", "t.json", "--results", "t.json"], "different files"),
        (["gone.gr"], "every row failed"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["compare", *arguments]) == 2
    assert message in capsys.readouterr().err
