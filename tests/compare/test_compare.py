"""The rows, the gaps and the outputs. test_compare_runs.py has resuming and the executors."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._compare import task
from forest_complexity._files import printed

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
    graph = nx.barabasi_albert_graph(80, 2, seed=0)
    first, second = compare(graph, ["layering", "tree-layering"], reference=False).rows
    assert first.best == second.best == second.value < first.value
    assert {first.gap_to, second.gap_to} == {"best known"}


def test_one_methods_proof_serves_the_others():
    rows = compare(nx.balanced_tree(2, 3), ["layering", "tree-layering"]).rows
    assert [(row.optimal, row.best, row.gap_to) for row in rows] == [
        (False, 57, "optimum"),
        (True, 57, "optimum"),
    ]


def test_weights_leave_the_table_out():
    (row,) = compare("karate", weights=[0.5] * 34, reference=False).rows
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


def test_a_range_names_a_family(capsys):
    wheels = [f"wheel:{n}" for n in range(5, 10)]
    assert [(x.graph, x.vertices) for x in compare(["wheel:5..9", "wheel:7"]).rows] == list(
        zip(wheels, range(5, 10), strict=True)
    )
    assert [row.graph for row in compare({"w": "wheel:5..6"}).rows] == ["w/wheel:5", "w/wheel:6"]
    names = ["tree:4", "tree:4:seed=1", "tree:5", "tree:5:seed=1"]
    assert fc.instances.suite("tree:4..5:seed=0..1") == names
    assert main(["instances", "wheel:5..9"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:]] == wheels
    assert main(["solve", "wheel:5..9"]) == 2
    assert "one graph is needed" in capsys.readouterr().err


def test_a_table_by_graph_has_a_column_for_each_method():
    layering, blocks, *_ = rows = compare(["cycle:4", "gone.gr"], ["layering", "blocks"]).rows
    again = blocks._replace(seed=1, value=19, optimal=False)
    lines = fc.Comparison([*rows, again]).to_markdown(by_graph=True).splitlines()
    assert lines[:4:2] == [
        "| graph | vertices | edges | Λ | layering | blocks |",
        "| `cycle:4` | 4 | 4 | 16 | 19 (+18.75%) | 17.5 (+9.38%) |",
    ]
    assert lines[3] == "| `gone.gr` |  |  |  | failed | failed |"
    named = fc.Comparison([layering._replace(method="<b>$x_1|\x1b")])
    assert r"\textless{}b\textgreater{}\$x\_1" in named.to_latex(by_graph=True)
    assert r"&lt;b&gt;\$x\_1\|" in named.to_markdown(by_graph=True)
    assert "\x1b" not in named.to_text(by_graph=True)


def test_a_copy_of_a_public_graph_has_the_tables_value():
    graph = nx.les_miserables_graph()
    (row,) = compare(graph).rows
    assert (row.public, row.best, row.gap_to) == ("lesmis", 2081, "optimum")
    assert compare(graph, weights=[2] * 77, reference=False).rows[0].public is None


def test_any_iterable_holds_graphs():
    def growing():  # one object, which changes
        graph = nx.Graph()
        for vertex in range(3):
            graph.add_edge(vertex, vertex + 1)
            yield graph

    class Family:
        def __iter__(self):
            return growing()

    for graphs in (growing(), Family(), [growing()], {"paths": growing()}):
        rows = compare(graphs).rows
        assert [row.vertices for row in rows] == [2, 3, 4]
    assert rows[2].graph == "paths/3"
    assert [row.edges for row in compare(np.ones((2, 3, 3))).rows] == [3, 3]
    assert [row.edges for row in compare(np.ones((3, 3))).rows] == [3]
    assert [bool(row.error) for row in compare(iter([7, "path:2"])).rows] == [True, False]


def test_pairs_name_their_graphs_and_a_dict_may_hold_families():
    paths = [nx.path_graph(2), nx.path_graph(4)]
    for graphs, names in [
        (zip("ab", paths, strict=True), ["a", "b"]),
        ({"b": paths[0], "a": "path:4"}.items(), ["b", "a"]),
        (list(enumerate(paths)), ["0", "1"]),
        ({"short": paths}, ["short/1", "short/2"]),  # a networkx graph could also be a label
        ({"a": ["path:2"], "b": ["path:4"]}, ["a/1", "b/1"]),
    ]:
        assert [(x.graph, x.vertices) for x in compare(graphs).rows] == [
            (names[0], 2),
            (names[1], 4),
        ]
    assert compare({"kite": ["karate"], "karate": ["kite"]}).rows[0].edges == 1


@pytest.mark.parametrize("write", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
@pytest.mark.parametrize("header", [False, True])
def test_a_file_of_many_graphs_has_a_row_for_each_line(write, header, tmp_path, monkeypatch):
    graphs = nx.graph_atlas_g()[1:53]
    data = b"".join(write(graph, header=header) for graph in graphs)
    (tmp_path / "all.txt").write_bytes(data)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    for source, name in [(tmp_path / "all.txt", "all.txt"), ("-", "stdin")]:
        assert [(x.graph, x.vertices, x.edges) for x in compare(source).rows] == [
            (f"{name}:{line}", len(graph), graph.size()) for line, graph in enumerate(graphs, 1)
        ]


def test_a_bad_line_costs_only_its_row(tmp_path):
    (tmp_path / "some.g6").write_bytes(b"Bw\r\n\r\nB w\r\nD?\r\n:Fa@x^\r\n")
    rows = compare(tmp_path).rows
    assert [(row.graph[-1], row.edges) for row in rows] == [
        ("1", 3),
        ("3", None),
        ("4", None),
        ("5", 4),
    ]
    assert "line 3" in rows[1].error and "line 4" in rows[2].error


def test_all_connected_graphs_of_7_vertices_are_proved(tmp_path):
    graphs = [x for x in nx.graph_atlas_g() if len(x) == 7 and nx.is_connected(x)]
    (tmp_path / "7.g6").write_bytes(b"".join(nx.to_graph6_bytes(x, header=False) for x in graphs))
    rows = compare(tmp_path / "7.g6", "layering").rows
    assert [row.gap_to for row in rows] == ["optimum"] * 853
    assert {row.best for row in rows if row.edges == 6} == {4 * 7 - 3}


def test_columns_and_header_reach_the_reader(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("7,8,9\n1,a,b\n2,b,c\n")
    (row,) = compare(tmp_path, columns=iter([2, 3]), header=True).rows
    assert (row.vertices, row.edges) == (3, 2)
    flags = ["--columns", "2,3", "--no-header", "--seeds", "4,6", "--jobs", "1", "--json"]
    assert main(["compare", str(tmp_path), "--methods", "layering", *flags]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [(row["edges"], row["seed"]) for row in rows] == [(3, 4), (3, 6)]


def test_seeds_are_summed_up():
    rows = compare(["cycle:4", "cycle:6"], seed=2, seeds=3).rows
    assert [(row.graph[-1], row.seed) for row in rows] == [(n, x) for n in "46" for x in (2, 3, 4)]
    values = [16, 20, 24, 70, 70, 70]
    comparison = fc.Comparison(
        [x._replace(value=v, optimal=False) for x, v in zip(rows, values, strict=True)]
    )
    assert [line[2:] for line in comparison.over_seeds] == [(3, 16, 20, 24, 4), (3, 70, 70, 70, 0)]
    (summary,) = comparison.summary
    assert (summary.best_gap, summary.spread) == pytest.approx((2**0.5 - 1, 4 / 16 / 2))
    assert "spread" in str(comparison) and "seed" not in str(compare("cycle:4"))


def test_certificates_have_safe_names_and_the_users_labels(tmp_path, caplog):
    graph = nx.relabel_nodes(nx.cycle_graph(6), dict(enumerate("abcdef")))
    names = [*AWKWARD, "../up", "CON", "con", "", "x" * 300]
    graphs = dict.fromkeys(names, graph) | {"real labels": nx.path_graph([0.5, *range(5)])}
    *rows, unsaved = compare(graphs, weights=[1, 2, 3, 4, 5, 6], certificates=tmp_path / "a/b").rows
    files = list((tmp_path / "a/b").iterdir())
    assert len({file.name.lower() for file in files}) == len(names)
    assert all(re.fullmatch(r"[a-zA-Z0-9][\w-]{1,200}\.json", file.name) for file in files)
    for row in rows:
        certificate = fc.Certificate.load(tmp_path / "a/b" / row.certificate)
        assert fc.check(graph, certificate) == row.value
        assert certificate.claims.lower_bound == row.lower_bound
    assert unsaved.value and unsaved.certificate is None and "label 0.5" in caplog.text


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
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": "12"}, "seeds must be"),
        ({"seeds": [1, -1]}, "seed must be"),
        ({"seeds": [1], "seed": 2}, "not both"),
        ({"certificates": __file__}, "cannot keep certificates"),
        ({"methods": lambda graph: graph}, "must take the arguments"),
        ({"jobs": 0}, "jobs"),
        ({"reference": -1}, "reference must be"),
        ({"reference": "auto"}, "reference must be"),
        ({"graphs": "wheel:9..5"}, "from its smaller number"),
        ({"graphs": "wheel:2..9"}, "needs N ≥ 4"),
        ({"graphs": "path:1..10001"}, "the limit is 10,000"),
        ({"graphs": "grid:1..101x1..100"}, "the limit is 10,000"),
        ({"graphs": f"path:1..{10**18}"}, "the limit is 10,000"),
        ({"graphs": "path:5000000..5000001"}, "too large"),
        ({"graphs": "wheel:5.."}, "write wheel:N"),
        ({"graphs": "wheel:5..7..9"}, "write wheel:N|one graph"),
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
        assert bare.count("|") == 12 and not re.search(r"[<>\[\]*$]", bare)
    assert "<script>" not in awkward._repr_html_() and "<file>" not in awkward._repr_html_()


def test_latex_holds_no_command(awkward):
    assert printed.latex("[$\\input{x}$ 5% a--b") == (
        r"{[}\$\textbackslash{}input\{x\}\$ 5\% a-{}-b"
    )
    for line in awkward.to_latex().split("\n\n")[0].splitlines()[4:-2]:
        assert re.sub(r"\\.", "", line).count("&") == 10 and "\\input" not in line


def test_latex_spells_out_what_pdflatex_lacks():
    assert printed.latex("α=0.5 Dąbrowa e\u0301 中") == (
        r"$\alpha$=0.5 D{\fontencoding{T1}\selectfont ą}browa é "
        r"\ifdefined\Umathchar{}中\else(U+4E2D)\fi{}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    letters = "".join(map(chr, [*range(0x20, 0x460), 0x1EC5, 0x2265, 0x4E2D, 0x1F600]))
    table = compare(dict.fromkeys([*AWKWARD, letters], "path:2")).to_latex()
    page = rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "page.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "page.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert process.returncode == 0, process.stdout[-500:]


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
    files += ["--certificates", str(tmp_path)]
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
