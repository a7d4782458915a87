"""Tables whose ends are not simply the first two columns: a question, and then the right graph."""

import calendar
import csv
import io
import json
import re
import shlex
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from forest_complexity import InputError, read_graph
from forest_complexity._cli import main
from forest_complexity._input.read import describe, read_labelled

TABLES = Path(__file__).parents[1] / "samples" / "tables"
EXPECTED = list(csv.DictReader((TABLES / "expected.tsv").read_text().splitlines(), delimiter="\t"))

RING = nx.relabel_nodes(nx.circulant_graph(12, [1, 2]), lambda v: v + 1)
MAP = nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 4), 1)
MONTHS = dict(enumerate(calendar.month_name))
NAMED_RING, NAMED_MAP = (nx.relabel_nodes(graph, MONTHS.__getitem__) for graph in (RING, MAP))
ARCS = list(enumerate(MAP.to_directed().edges, 1))


def table(header, rows, gap=","):
    return "".join(f"{line}\n" for line in [header, *(gap.join(map(str, x)) for x in rows)] if line)


def next_two(label=int):
    return [[label((v + k) % 12 + 1) for k in range(3)] for v in range(12)]


def padded(filler, number=int):
    return [(v, *map(number, MAP[v]), *[filler] * (4 - len(MAP[v]))) for v in MAP]


def joined(graph, v, mark):
    return '"' + mark.join(map(str, graph[v])) + '"'


# A table that must not be misread in silence, and the graph that the first advice must give.
ASKED = {
    "row numbers": (table("OID,IN_FID,NEAR_FID", [(i, *e) for i, e in ARCS]), MAP),
    "row numbers with gaps": (table("OID,IN_FID,NEAR_FID", [(2 * i, *e) for i, e in ARCS]), MAP),
    "bare row numbers": (table("", [(i, *e, 0.5) for i, e in ARCS], " "), MAP),
    "layers": (table("", [(i % 3 + 1, *e, 1) for i, e in ARCS], " "), MAP),
    "dates": (table("", [(f"2020-01-{i % 9 + 10}", *e) for i, e in ARCS]), MAP),
    "relations": (table("", [(u, "xyz"[i % 3], v) for i, (u, v) in ARCS], "\t"), MAP),
    "codes and names": (
        table(
            "code,name,border_code,border_name",
            [(f"C{u}", MONTHS[u], f"C{v}", MONTHS[v]) for _, (u, v) in ARCS],
        ),
        nx.relabel_nodes(MAP, "C{}".format),
    ),
    "many numbers": (table("", [(*e, i / 7, 900 + i, 0.15, 0) for i, e in ARCS], " "), MAP),
    "nearest": (table("id,nn1,nn2", next_two()), RING),
    "nearest, with distances": (
        table("id,nn1,dist1,nn2,dist2", [(v, a, 0.5, b, 1.5) for v, a, b in next_two()]),
        RING,
    ),
    "directions": (table("cell,east,south", next_two()), RING),
    "friends": (
        table("pupil,age,friend1,friend2", [(v, 11 + v % 2, a, b) for v, a, b in next_two()]),
        RING,
    ),
    "a second target": (table("source,target,target2", next_two()), RING),
    "bare neighbours": (table("", next_two(), " "), RING),
    "bare names": (table("", next_two(MONTHS.__getitem__), ";"), NAMED_RING),
    "padded": (table("id,n1,n2,n3,n4", padded("")), MAP),
    "padded with NA": (table("id,n1,n2,n3,n4", padded("NA")), MAP),
    "padded with 0": (table("id,nb1,nb2,nb3,nb4", padded(0)), MAP),
    "padded by pandas": (table("id,n1,n2,n3,n4", padded("", float)), MAP),
    "ragged": (table("node,neighbors", [(v, *MAP[v]) for v in MAP]), MAP),
    "networkx": ("\n".join(nx.generate_adjlist(MAP)), MAP),
    "colons": (table("", [(f"{v}:", *MAP[v]) for v in MAP], " "), MAP),
    "spaces in a cell": (table("id,borders", [(v, joined(MAP, v, " ")) for v in MAP]), MAP),
    "Python lists": (table(",id,neighbors", [(v - 1, v, f'"{[*MAP[v]]}"') for v in MAP]), MAP),
    "lists in a later column": (
        table("id,name,borders", [(v, MONTHS[v], joined(MAP, v, ",")) for v in MAP]),
        MAP,
    ),
    "lists of names beside ids": (
        table(
            "fid,NAME,NEIGHBORS", [(v, MONTHS[v], joined(NAMED_MAP, MONTHS[v], ",")) for v in MAP]
        ),
        NAMED_MAP,
    ),
}

# Tables with further columns, against which nothing speaks.
QUIET = {
    "weights": (table("", [(*e, i / 7) for i, e in ARCS], " "), MAP),
    "times": (table("", [(*e, 1, 10**9 + i) for i, e in ARCS]), MAP),
    "kinds": (table("", [(*e, ["road", "rail"][i % 2]) for i, e in ARCS]), MAP),
    "Gephi": (table("Source,Target,Type,Id", [(*e, "Directed", i) for i, e in ARCS]), MAP),
    "names": (
        table("from,to,from_name,to_name", [(u, v, MONTHS[u], MONTHS[v]) for u, v in MAP.edges]),
        MAP,
    ),
    "counts": (table("id1,id2,meetings", [(*e, i % 5 + 1) for i, e in ARCS]), MAP),
    "roads": (table("id,start_node,end_node,km", [(i, *e, i / 7) for i, e in ARCS]), MAP),
    "path": (table("", [(v, v + 1, 0.5) for v in range(9)]), nx.path_graph(10)),
    "star": (table("", [(0, v, 0.5) for v in range(1, 9)]), nx.star_graph(8)),
    "a hub that fills the top": (
        table("", [(u, v, 10**6 + v) for u in (1, 2) for v in range(u + 1, 1100)]),
        nx.Graph((u, v) for u in (1, 2) for v in range(u + 1, 1100)),
    ),
    "square": (table("n1,n2,x,y,z", [(v, v + 1, 0.5, 30, 90) for v in range(5)]), nx.path_graph(6)),
}

FOREIGN = [
    ("multi-line", "\n".join(nx.generate_multiline_adjlist(MAP, ","))),
    ("multi-line", "a 2\nb 0.5\nc 1.5\nb 1\nc 2.5\nc 0\n"),
    ("LGL", "# a\nb 0.5\nc 1\n# b\nc 2\n"),
    ("LGL", "# 0\n1 0.5\n2 1.5\n"),
    ("GDF", "nodedef>name VARCHAR,label VARCHAR\na,A\nb,B\nedgedef>node1,node2\na,b\n"),
    ("GeoBUGS", "list(num = c(1, 1),\nadj = c(2,\n1),\nsumNumNeigh = 2)\n"),
    ("TNTP", "<NUMBER OF NODES> 2\n<END OF METADATA>\n~ init term length ;\n1 2 6 ;\n"),
    ("TNTP", "~ Init node\tTerm node\tLength\t;\n\t1\t2\t6\t;\n"),
    ("TGF", "1 ash\n2 elm\n#\n1 2\n"),
]


def saved(folder, text):
    (folder / "table.txt").write_text(text, "utf-8")
    return folder / "table.txt"


def same(graph, meant):
    found, meant = (nx.relabel_nodes(g, str) for g in (graph, meant))
    return found.adj == meant.adj


def said(source, caplog):
    """The refusal, or else the warnings."""
    try:
        read_graph(source)
    except InputError as error:
        return str(error)
    return caplog.text


def advised(message):
    """The keywords of the first advice in a message."""
    keywords = re.search(r"\(([^()]*) in read_graph\)", message)[1]
    found = dict(re.findall(r"(\w+)='([^']*)'", keywords))
    return found | ({"header": True} if "header=True" in keywords else {})


def info(capsys, *arguments):
    assert main(["info", "--json", *map(str, arguments)]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_sample(row, caplog, capsys):
    path, size = TABLES / row["file"], (int(row["n"]), int(row["m"]))
    message = said(path, caplog)
    if row["without_flags"] == "ask":
        assert row["cause"] in message and row["flags"].partition(" ")[0] in message
    if row["without_flags"] == "read":
        assert not message
    if row["flags"] or row["without_flags"] == "read":
        known = info(capsys, path, *shlex.split(row["flags"]))
        assert (known["vertices"], known["edges"]) == size


@pytest.mark.parametrize("kind", ASKED)
def test_the_advice_gives_the_graph(kind, tmp_path, caplog):
    text, meant = ASKED[kind]
    path = saved(tmp_path, text)
    assert same(read_graph(path, **advised(said(path, caplog))), meant)


@pytest.mark.parametrize("kind", [k for k in ASKED if ASKED[k][0][0].isalpha() and k != "ragged"])
def test_a_frame_is_asked_about_as_its_file_is(kind, caplog):
    text, meant = ASKED[kind]
    options = {"sep": ";", "header": None} if kind == "bare names" else {}
    frame = pd.read_csv(io.StringIO(text), **options)
    assert same(read_graph(frame, **advised(said(frame, caplog))), meant)


@pytest.mark.parametrize("kind", QUIET)
def test_a_guess_stands_in_silence_if_nothing_speaks_against_it(kind, tmp_path, caplog):
    text, meant = QUIET[kind]
    assert same(read_graph(saved(tmp_path, text)), meant) and not caplog.text


def test_small_ratings_still_read_with_a_warning(tmp_path, caplog):
    path = saved(tmp_path, table("", [(*e, i % 5 + 1) for i, e in ARCS], " "))
    assert same(read_graph(path), MAP)
    assert "--columns" in caplog.text and "adjlist" not in caplog.text


@pytest.mark.parametrize("format", [None, "edgelist"])
@pytest.mark.parametrize(("name", "text"), FOREIGN)
def test_another_format_is_no_edge_list(name, text, format, tmp_path):
    if (name, format) != ("TGF", "edgelist"):  # which is also an edge list with an empty comment
        with pytest.raises(InputError, match=f"{name}.* is not a supported format"):
            read_graph(saved(tmp_path, text), format)


def test_cut_short_is_said_only_of_a_last_row_that_is_short(tmp_path, caplog):
    assert "cut short" in said(saved(tmp_path, "a,b\nb,c\nc"), caplog)
    for text in ("a,b\nc\nb,c\n", "a,b,c\nb,c,d,e\nc,d,e\nd\n"):
        assert "cut short" not in said(saved(tmp_path, text), caplog)


def test_a_list_of_neighbours_may_be_mostly_islands(tmp_path):
    for text in ("a,\nb,\nc,\nd,\ne,\nf,g\n", "a\nb\nc\nd\ne\nf,g\n"):
        graph = read_graph(saved(tmp_path, text), "adjlist")
        assert list(graph) == list("abcdefg") and list(graph.edges) == [("f", "g")]


def test_names_that_differ_as_by_a_slip_are_reported(tmp_path, caplog):
    assert len(read_graph(saved(tmp_path, "ash,elm\nELM,oak\noak,ash\n"))) == 4
    assert "'elm' and 'ELM' are read as two vertices" in caplog.text


def test_letters_above_a_weighted_matrix_are_no_ends(tmp_path):
    text = ",A,B,C,D\na,0,1,0,0\nb,1,0,0.5,0\nc,0,0.5,0,1\nd,0,0,1,0\n"
    assert same(read_graph(saved(tmp_path, text)), nx.path_graph("abcd"))


@pytest.mark.parametrize("format", [None, "adjlist"])
@pytest.mark.parametrize("mark", ["-", " and "])
def test_a_list_of_unknown_form_is_reported(mark, format, tmp_path, caplog):
    rows = [(v, joined(NAMED_MAP, v, mark)) for v in NAMED_MAP]
    try:
        read_graph(saved(tmp_path, table("id,nb", rows)), format, header=True)
    except InputError as error:
        assert "list of neighbours" in str(error)
    else:
        assert "semicolons" in caplog.text


def test_a_frame_without_names(caplog):
    frame = pd.DataFrame([(0.5, "a", "b", 7), (1.5, "b", "c", 8)])
    assert list(read_graph(frame).edges) == [("a", "b"), ("b", "c")]
    assert list(read_graph(frame, columns=[0, 3])) == [0.5, 7, 1.5, 8]
    assert list(read_graph(frame, columns="2,3", header=True)) == ["b", "c"] and not caplog.text
    assert list(read_graph(frame, columns=[2, 3])) == ["a", "b", "c"] and "from 1" in caplog.text


@pytest.mark.parametrize("kind", [list, tuple, set, dict.fromkeys])
def test_a_frame_may_hold_collections_of_neighbours(kind):
    frame = pd.DataFrame({"id": list(MAP), "neighbors": [kind(MAP[v]) for v in MAP]})
    assert same(read_graph(frame, "adjlist"), MAP)


def test_two_kinds_of_thing_are_refused(tmp_path):
    text = ",tea,jam,ham\nann,1,0,1\nbob,0,1,1\ncy,1,1,0\n"
    for source in (saved(tmp_path, text), pd.read_csv(io.StringIO(text), index_col=0)):
        with pytest.raises(InputError, match="two kinds"):
            read_graph(source)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": "a"}, "two or more"),
        ({"columns": "a,z"}, "no column 'z'.*1 'a', 2 'b', 3 'c'"),
        ({"columns": [0, 1]}, "no column '0'"),
        ({"columns": "a,1"}, "one column twice"),
        ({"columns": "a,b", "format": "matrix"}, "a matrix does not have"),
        ({"columns": "a,b", "format": "gal"}, "for tables"),
        ({"header": "yes"}, "True, False or None"),
    ],
)
def test_a_bad_choice_is_named(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_graph(saved(tmp_path, "a,b,c\n1,2,3\n"), **options)


def test_a_named_column_may_be_missing_from_a_row(tmp_path):
    for text, columns in [("id\nid\n", "1,2"), ("from,to\na,b\nb,c,d\n", "3,1")]:
        with pytest.raises(InputError, match=r"empty|one end"):
            read_graph(saved(tmp_path, text), columns=columns, header=True)


def test_the_reading_is_shown(capsys):
    path, flags = TABLES / "near-table.csv", ["--columns", "in_fid,3"]
    known = info(capsys, path, *flags)
    assert known["used_columns"] == ["IN_FID", "NEAR_FID"]
    assert known["ignored_columns"] == ["OBJECTID", "NEAR_DIST"]
    shown = "used columns 'IN_FID', 'NEAR_FID'; ignored 'OBJECTID', 'NEAR_DIST'"
    assert describe(read_labelled(path, columns=flags[1])).endswith(shown)


def test_geometry_needs_clearly_named_ends():
    class Shape:
        def __init__(self, geom_type):
            self.geom_type = geom_type

    regions = pd.DataFrame({"id": range(9), "geometry": [Shape("Polygon") for _ in range(9)]})
    with pytest.raises(InputError, match=r"dependency\.regions.*libpysal"):
        read_graph(regions)
    lines = [Shape("LineString"), Shape("LineString")]
    streets = pd.DataFrame({"u": [7, 8], "v": [8, 9], "key": 0, "geometry": lines})
    for frame in (streets, streets.set_index(["u", "v", "key"])):
        assert list(read_graph(frame).edges) == [(7, 8), (8, 9)]


def outcome(source):
    try:
        graph = nx.relabel_nodes(read_graph(source), str)
    except InputError:
        return None
    return "|".join(sorted("~".join(sorted(edge)) for edge in graph.edges))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,c,name\n0,1,0,a\n1,0,1,b\n0,1,0,c\n", "a~b|b~c"),
        ("c,b,a,\n0,1,0,a\n0,0,1,b\n0,0,0,c\n", "a~b"),
        ("id,V1,V2,V3,V4\np,0,1,0,0\nq,1,0,0,0\nr,0,0,0,1\ns,0,0,1,0\n", "p~q|r~s"),
        ("source,target\na,b\nsource,target\nb,c\n", "a~b|b~c"),
        (",source,target,km\n0,1,2,0.5\n,source,target,km\n0,2,3,1.5\n", "1~2|2~3"),
        ("from,to\nfrom,a\nfrom,to\n", "a~from|from~to"),
        ("source,target\nAB,x\nx,ＡＢ\n", None),
        ("a,b,c,d,e,f\n1,2,3,4,5,6\n2,3,4,5,6,7\n3,4,5,6,7,8\n", None),
        ("a,b,c\n0,1,0\n0,0,1\n", None),
    ],
)
def test_a_file_and_its_frame_are_read_alike(text, expected, tmp_path):
    assert outcome(saved(tmp_path, text)) == outcome(pd.read_csv(io.StringIO(text))) == expected


def test_a_row_that_repeats_an_unknown_header_is_asked_about():
    frame = pd.DataFrame([("x", "y"), ("plot", "next"), ("y", "z")], columns=["plot", "next"])
    with pytest.raises(InputError, match="row 1 repeats the header"):
        read_graph(frame)
    assert read_graph(frame, "edgelist").size() == 3


def test_a_small_matrix_may_have_na_on_its_diagonal(tmp_path):
    assert outcome(saved(tmp_path, "a,b,c\nNA,1,0\n1,NA,1\n0,1,NA\n")) == "a~b|b~c"


@pytest.mark.parametrize("header", ["a,b,c", "x,y,z", "V1,V2,V3", "ann,bob,cy"])
@pytest.mark.parametrize("rows", ["0,1,1\n", "0,1,1\n1,0,0\n", "1,0,1\n0,1,0\n"])
def test_a_small_matrix_that_is_cut_short_is_not_two_vertices(tmp_path, header, rows):
    path = tmp_path / "short.csv"
    path.write_text(f"{header}\n{rows}")
    with pytest.raises(InputError, match=r"must be square, not [12]×3"):
        read_labelled(path)
    assert sorted(read_labelled(path, columns="1,2").labels) == ["0", "1"]
