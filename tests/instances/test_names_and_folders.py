"""An instance's name in place of a graph, and instances as a folder of files."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity.instances.best_known import INSTANCES, WRITTEN

SAMPLE = Path(__file__).parent.parent / "samples" / "instances-version-1"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compared(graphs, **options):
    with ThreadPoolExecutor(1) as executor:
        comparison = fc.compare(graphs, "layering", reference=False, executor=executor, **options)
    return {row.graph: row for row in comparison.rows}


def test_every_call_takes_a_name():
    result = fc.solve("kite", proof="kite.proof")
    value, certificate = result.value, result.certificate
    assert fc.check("kite", certificate) == fc.check_proof("kite", "kite.proof") == value
    assert fc.certify("kite", certificate.bags).value == value
    assert max(fc.lower_bound("kite"), fc.eliminate("kite").value) <= value
    assert nx.utils.edges_equal(fc.read_graph("kite").edges, fc.instances.load("kite").edges)
    fc.write_graph("kite", "kite.g6")
    fc.write_model("kite", "kite.lp")
    assert fc.solve("kite.g6").value == value
    graph = fc.instances.load("kite")
    assert fc.bounds.forest("kite", 1).deviation(0.1) == fc.bounds.forest(graph, 1).deviation(0.1)


def test_a_file_wins_over_a_name_and_a_folder_does_not():
    Path("karate").write_text("a b\n")
    Path("kite").mkdir()
    assert (len(fc.read_graph("karate")), len(fc.read_graph("kite"))) == (2, 10)
    for wrong, cause in [(Path("petersen"), "cannot read"), ("grid:3", "write grid:RxC")]:
        with pytest.raises(fc.InputError, match=cause):
            fc.solve(wrong)
    with pytest.raises(fc.InputError, match="'petersen' is an instance"):
        fc.read_graph("petersen", header=False)


def test_bags_follow_the_forest_and_later_edits():
    certificate = fc.Certificate({0: "b", 1: "a", 2: "b"}, nx.path_graph("abc"), 13)
    assert certificate.bags == [[1], [0, 2], []]
    certificate.phi[2] = "c"
    assert certificate.bags == [[1], [0], [2]]


def test_a_written_folder_has_its_values_while_its_graphs_are_unchanged(caplog):
    assert main(["instances", "wheel:15..16", "grid:6x6:shuffle=1", "--output", "a/b"]) == 0
    assert main(["instances", "gnm:9:11", "--output", "a/b"]) == 0
    table = WRITTEN.read(Path("a/b"))
    best = fc.instances.known("grid:6x6").value
    assert (table["grid:6x6:shuffle=1"].value, table["gnm:9:11"].value) == (str(best), "")
    rows = compared("a/b")
    assert {x: row.instance for x, row in rows.items()} == {x.file: x.name for x in table.values()}
    name = "grid_6x6_shuffle_1.gr"
    for row in rows[name], compared(f"a/b/{name}")[name]:
        assert (row.best, row.gap_to) == (best, "optimum")
    assert compared(f"a/b/{name}", weights=[2] * 36)[name].instance is None
    assert not caplog.text
    shutil.copy("a/b/wheel_15.gr", f"a/b/{name}")
    assert compared("a/b")[name].instance is None
    assert "is not the graph 'grid:6x6:shuffle=1'" in caplog.text


def test_a_table_of_version_1_opens_and_a_damaged_one_is_reported(caplog):
    assert compared(SAMPLE)["cycle_6.gr"].instance == "cycle:6"
    table = Path(shutil.copytree(SAMPLE, "copy"), WRITTEN.file)
    table.write_text(table.read_text() + "cut\n")
    assert compared("copy")["cycle_6.gr"].instance is None
    assert "line 4: not a row of the table" in caplog.text


@pytest.mark.parametrize("output", ["-", "g.gr", "mine", "mine/below", "own"])
def test_a_suite_replaces_no_other_file(output):
    Path("own").mkdir()
    for name in ("mine", "own/instances.tsv"):
        Path(name).write_text("my notes")
    assert main(["instances", "path:2..3", "--output", output]) == 2
    assert [x.read_text() for x in Path().rglob("*") if x.is_file()] == ["my notes"] * 2


def test_tables_of_notes_are_named_and_are_no_graphs(caplog):
    graphs = {
        "a.csv": "source,target\nb,x\nc,y\n",
        "b.csv": "a,b\nb,c\n",
        "c.txt": "ann x\nbob y\n",
        "ids.csv": "id,pupil,friend\ne1,ann,bob\ne2,bob,cy\ne3,cy,ann\n",
        "guessed.csv": "pupil,friend,years\nann,bob,1.5\nbob,cy,2.5\n",
        "matrix.csv": ",x,y\nx,0,1\ny,1,0\n",
    }
    notes = {
        "README.md": "# Graphs",
        "values.tsv": "name\tn\tm\tbest\na\t4\t2\t8\nb\t3\t2\t9\nids\t3\t3\t9\n",
        "origins.txt": "a.csv census\nb.csv survey\n",
        "runs.csv": "run,n,m,best\nfirst,4,2,8\nsecond,30,20,90\n",
        "log.csv": "author,date,remark\nann,2020-01-01,first try\nbob,2021-02-02,fixed\n",
    }
    for name, text in (graphs | notes).items():
        Path(name).write_text(text)
    assert set(compared(".")) == set(graphs)
    assert all(repr(name) in caplog.text for name in notes)
    assert compared("log.csv")["log.csv"].value
    assert compared(".", columns=[1, 2])["log.csv"].value


@pytest.mark.parametrize("first", [0, 1])
def test_a_table_of_bags_is_submitted_in_either_numbering(first, capsys):
    def submit(rows):
        Path("bags.txt").write_text("".join(f"{v + first} {bag}\n" for v, bag in rows))
        return main(["instances", "karate", "--submit", "bags.txt", "--table", "."])

    rows = list(fc.instances.certificate("karate").phi.items())
    assert submit((v, v) for v in range(34)) == 1
    assert submit(rows[:5] + rows[6:]) == 2
    assert f"vertex {5 + first} has no row" in capsys.readouterr().err
    assert submit(rows) == 0
    assert INSTANCES.read(Path())["karate"].value == 542
