"""Files as people and programs write them: the right graph, or an error that names the cause."""

import csv
import gzip
import io
import itertools
import json
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from forest_complexity import InputError, read_graph
from forest_complexity._cli import main
from forest_complexity._input import text as limits
from forest_complexity._input.read import as_labelled, describe, facts, read_labelled

QUIRKS = Path(__file__).parents[1] / "samples" / "quirks"
EXPECTED = list(csv.DictReader((QUIRKS / "expected.tsv").read_text().splitlines(), delimiter="\t"))
MARKET = "%%MatrixMarket matrix "

# File name, content, and the graph: edges as "u~v" and islands, parted by "|".
GRAPHS = [
    ("a.csv", "Weight,TARGET,source\n1,a,b\n0,b,c\n", "a~b|b~c"),
    ("a.csv", '"","from","to"\n"1","a","b"\n"2","b","c"\n', "a~b|b~c"),
    ("a.txt", '"from" "to"\n"1" "a b" "c"\n"2" "c" "d"\n', "a b~c|c~d"),
    ("a.csv", ",0,1\n0,5,6\n1,6,7\n2,7,8\n", "5~6|6~7|7~8"),
    ("a.csv", "0,1\nash,elm\nelm,oak\n", "ash~elm|elm~oak"),
    ("a.csv", "Id,Type,Source,Target,Label\n0,x,1,2,\n1,x,2,3,\n", "1~2|2~3"),
    ("a.csv", "from_x,to_x,from,to\n9,8,a,b\n", "a~b"),
    ("a.csv", "source_id,target_name\na,b\nb,c\n", "a~b|b~c"),
    ("a.csv", "county,neighbour\nash,elm\nelm,oak\n", "ash~elm|elm~oak"),
    ("a.csv", "county,borders\n1,2\n2,3\n", "1~2|2~3"),
    ("a.csv", "gene,partner,score\nx,y,0.5\ny,z,0.1\n", "x~y|y~z"),
    ("a.csv", "county1,county2\nash,elm\n", "ash~elm"),
    ("a.txt", "0 0\n", "0"),
    ("a.csv", ",a\na,0\n", "a"),
    ("a.txt", "0.0 0.0\n0.0 0.0\n", "0|1"),
    ("a.csv", "id,d,c,b,a\na,,,1,\nb,,,,1\nc,,,,\nd,,,,\n", "a~b|c|d"),
    ("a.csv", "a,b\n", "a~b"),
    ("a.csv", "u,   v\nw,   v\n", "u~v|w~v"),
    ("a.csv", "u,v\na,b\n", "a~b"),
    ("a.csv", "u,v\nv,w\n", "u~v|v~w"),
    ("a.csv", "a,b\nc,d\n", "a~b|c~d"),
    ("a.csv", "v1,v2\nv3,v4\n", "v1~v2|v3~v4"),
    ("a.csv", "source,a\na,target\n", "source~a|a~target"),
    ("a.csv", "from,to\na,b\nfrom,to\nb,c\n", "a~b|b~c"),
    ("a.csv", "from,to\nfrom,a\nfrom,to\n", "from~a|from~to"),
    ("a.csv", "sep=;\nfrom;to\na,1;b,2\n", "a,1~b,2"),
    ("a.csv", "Report\nMade,today\n,\nfrom,to,\n a , b ,\n,,\nb,c,\n", "a~b|b~c"),
    ("a.csv", "Plots of 2020\n\nash,elm\nelm,oak\n", "ash~elm|elm~oak"),
    ("a.csv", 'from,to\n" a ","b\nc"\n', " a ~b\nc"),
    ("a.csv", "#1,#2\n#2,#3\n", "#1~#2|#2~#3"),
    ("a.csv", "from,to\n#1,a\n% share,a\n# a remark\n#a,b\na,c\n", "#1~a|% share~a|a~c"),
    ("a.csv", "from,to\n#1,a\n#2,b\n", "#1~a|#2~b"),
    ("a.csv", "Upper Field,Mill\nMill,Lower Field\n", "Upper Field~Mill|Mill~Lower Field"),
    ("a.tsv", "Mühle, Alte\tMill\nMill\tPond\n", "Mühle, Alte~Mill|Mill~Pond"),
    ("a.txt", "a #b\n#b c\n#c #d\n", "a~#b|#b~c|#c~#d"),
    ("a.txt", "#1 2\n2 3 # a remark\n% another\n3\t4\n", "2~3|3~4"),
    ("a.txt", "1 2 0,5\n2 3 1,5\n", "1~2|2~3"),
    ("a.txt", "1 2\t0.5\n2 3\t1.5\n", "1~2|2~3"),
    ("a.txt", "0 1 {'w': 1, 'c': 'a, b'}\n1 2 {}\n", "0~1|1~2"),
    ("a.txt", "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", "(0, 0)~(0, 1)|(0, 1)~(1, 1)"),
    ("a.txt", "A map of roads\n1 2\n2 3\n", "1~2|2~3"),
    ("a.txt", "# weight source target\n7 1 2\n8 2 3\n", "1~2|2~3"),
    ("a.txt", "1 2 1\n2 3 1\n3 1 1\n", "1~2|2~3|3~1"),
    ("a.txt", "0 1\n", "0~1"),
    ("a.txt", "1 0\n", "0~1"),
    ("a.txt", "# Nodes: 3 Edges: 1\n# FromNodeId\tToNodeId\n0\t2\n", "0~2|1"),
    ("out.a", "% bip unweighted\n% 2 1 2\n1 1\n1 2\n", "left-1~right-1|left-1~right-2"),
    ("out.a", "% sym positive\n1 2 1 1200000000\n2 3 1 1200000001\n", "1~2|2~3"),
    ("a.csv", '"","V1","V2","V3"\n"1",0,1,0\n"2",1,0,0\n"3",0,0,0\n', "1~2|3"),
    ("a.txt", '"a" "b" "c"\n"a" 0 1 0\n"b" 1 0 0\n"c" 0 0 0\n', "a~b|c"),
    ("a.csv", "V1,V2,V3\n0,1,0\n1,0,0\n0,0,0\n", "V1~V2|V3"),
    ("a.csv", "0,1,2\n0,1,0\n1,0,0\n0,0,0\n", "0~1|2"),
    ("a.csv", "id,c,a,b\na,0,NA,TRUE\nb,0,1,-\nc,,,\n", "a~b|c"),
    ("a.csv", ",a,b\na,0,1\nb,1,0\n", "a~b"),
    ("a.csv", ",a,b,c\na,,1,\nb,,,\nc,,,\n", "a~b|c"),
    ("a.csv", ",New.York,Ohio\nNew York,0,1\nOhio,1,0\n", "New York~Ohio"),
    ("a.csv", "a,0,1,0\nb,1,0,0\nc,0,0,0\n", "a~b|c"),
    (
        "a.csv",
        "A map,,,\n,,,\n,source,target,x\nsource,0,1,0\ntarget,0,0,0\nx,0,0,0\n",
        "source~target|x",
    ),
    ("a.csv", "c,b,a,\n0,1,0,a\n0,0,1,b\n0,0,0,c\n", "a~b|c"),
    ("a.csv", ",1,0\n1,,1\n0,1,\n", "0~1|1~2"),
    ("a.gal", '3\n"Upper Field" 1\nMill\nPond 0\nMill 1\n"Upper Field"', "Upper Field~Mill|Pond"),
    ("a.gal", "3\n1 2\n2\n3\n2 0\n3 0\n", "1~2|1~3"),
    ("a.gwt", "0 3 map FIPS\n37001 37003 1\n", "37001~37003|island-1"),
    ("a.graph", "3\n1 1\n2\n2 1\n1\n3 0\n", "1~2|3"),
    ("a.graph", "3 1\n2\n1", "1~2|3"),
    ("a.graph", "3 1\n\n3\n2\n", "1|2~3"),
    ("a.graph", "2 1 111\n1 5 2 9\n1 5 1 9\n", "1~2"),
    ("a.col", "p edge 3 4\ne 1 2\ne 2 3\n", "1~2|2~3"),
    ("a.col", "p edge 3 1\nn 1 5\ne 1 2\ne 2 1\n", "1~2|3"),
    ("a.col", "p col 3 2\ne 1 2\ne 2 1\n", "1~2|3"),
    ("a.gr", "p ocr 1 2 1\n1 3\n", "1~3|2"),
    ("a.gr", "p td 2 0\n", "1|2"),
    ("a.mtx", MARKET + "coordinate complex hermitian\n3 3 1\n2 1 0 0\n", "1~2|3"),
    ("a.mtx", MARKET + "array real skew-symmetric\n3 3\n0\n0\n-1\n", "1|2~3"),
    ("a.net", "*vertices 3\n*arcslist\n1 2 -3\n2\n", "1~2|1~3"),
    ("a.net", '*Vertices 2\n1 "a"\n2 "a"\n*Matrix\n0 1\n0 0\n', "1~2"),
    ("a.net", "*Vertices 3 1\n*Matrix\n0 1\n*Partition p\n*Vertices 3\n1\n2\n2\n", "1~3|2"),
    (
        "a.gml",
        'graph [ edge [ source "1" target 2 ] node [ id 1 label "a" ] node [ id 2 ] ]',
        "1~2",
    ),
    ("a.gml", 'graph [ node [ id 1 label "a&amp;]#" graphics [ id 3 ] ] ]', "a&]#"),
    (
        "a.xml",
        '<graphml><graph><node id="a"><graph><node id="b"/></graph></node></graph></graphml>',
        "a|b",
    ),
    ("a.d6", "&BO?\n", "0~1|2"),
]

# File name, content, and what the message must say.
ERRORS = [
    ("a.csv", "from,to\n", "empty"),
    ("a.csv", "from,to\na,b\nc,\n", "line 3: .*one end"),
    ("a.csv", "from,to\na,b\nMühle, Alte,c\n", "line 3: .*3 fields"),
    ("a.csv", "from,to,weight\na,b,1\nb,c", "line 3: .*2 fields"),
    ("a.csv", 'from,to\na,"b\nb,c\n', "line 2: a quoted cell"),
    ("a.csv", "ash\nash,elm\nelm,oak\n", "line 1"),
    ("a.csv", "from,to\n1,2.0\n2,3.0\n", "write them alike"),
    ("a.csv", "a,b,c\nb,a,c\nc,a,b\n", "column 3 holds names of vertices.*adjlist"),
    ("a.csv", "from,to\n1,1e+05\n100000,2\n", "line 2: .*write them alike"),
    ("a.csv", "from,to\né,a\ne\u0301,b\n", "line 3: .*write them alike"),
    ("a.csv", "from,to\n1,2\n3,NA\n", "line 3: 'NA' stands where a number"),
    ("a.csv", "plot,weight\na,1\nb,2\n", "which of the columns"),
    ("a.csv", ",p,q,r,s,t\n", "--columns"),
    ("a.csv", "0.5,a,b\n1.5,b,c\n", "fractions.*--columns"),
    ("a.csv", "p,q,r,s\n1,2,3,4\n5,6,7,8\n", "which of the columns"),
    ("a.csv", "0,1,0,0\n1,0,1,0\n0,1,0,1\n", "square"),
    ("a.csv", "0,1,0\n1,0,1\n0,1", "line 3"),
    ("a.csv", ",a,b,c\na,0,1,0\nb,1,0,1\n", "square"),
    ("a.csv", ",a,b,c\na,0,1,0\n", "square"),
    ("a.csv", ",p,q\na,0,1\nb,1,0\nc,1,1\n", "square"),
    ("a.txt", "a b\nb\tc\nc\td\n", "line 1: .*no edge"),
    ("a.csv", ",a,b,x\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "column 'x'"),
    ("a.csv", ",a,b,c\na,0,NA,0\nb,1,0,1\nc,0,1,0\n", "line 2: .*'NA'"),
    ("a.csv", ",a,b,c\na,0,yes,0\nb,1,0,1\nc,0,1,0\n", "line 2: .*'yes'"),
    ("a.csv", "1,2,3\n2,3,4\n3,4,5\n", "matrix or a list of edges"),
    ("a.txt", "1 2\n2 3\n3\n3 4\n", "line 3: .*one end"),
    ("a.txt", "1 -> 2\n", "line 1: cannot tell"),
    ("a.txt", "#tag bob\nbob ann\n", "line 1: .*name or a comment"),
    ("a.txt", "1 2 3\n2 3\n3 4 5 6\n", "line"),
    ("a.txt", "1 2 3 4\n2 1 3 4\n3 1 2 5\n4 1 2 5\n5 3 4 1\n", "--format adjlist"),
    ("a.txt", "# Nodes: 3 Edges: 3\n0 1\n1 2\n", "3 edges, but 2"),
    ("a.txt", "20 13\n" + "".join(f"1 {k}\n" for k in range(2, 15)), "numbers of vertices"),
    ("a.txt", "4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS and as an edge list"),
    ("a.txt", b"Pr\xe9 a\nPr\xc3\xa9 b\n", "line 2: .*may be one vertex"),
    ("a.csv", "from,to\nAB,elm\nelm,ＡＢ\n", "line 3: .*may be one vertex"),
    ("a.csv", "from,to\nガス,elm\nelm,ｶﾞｽ\n", "line 3: .*may be one vertex"),
    ("a.csv", "a,b\n".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
    ("a.parquet", b"PAR1\x15\x04" + bytes(9), r"Parquet .*read_graph\(pandas.read_parquet"),
    ("a.arrow", b"ARROW1" + bytes(9), "Feather .*read_feather"),
    ("a.shp", b"\0\0\x27\x0a" + bytes(9), "shapefile.*regions"),
    ("a.txt", "graph G {\n a -- b\n}", "DOT"),
    ("a.txt", "[" * 100_000, "JSON"),
    ("a.txt", b"\x80\x04\x95\x00\x00\x00\x00\x01", "binary"),
    ("a.csv", b"from,to\nash\0,birch\nbirch,elm\nelm,oak\n", "binary"),
    ("a.xlsx", b"PK\x03\x04" + bytes(40), "workbook"),
    ("a.gz", gzip.compress(b"1 2\n" * 99, mtime=0)[:-5], "gzip data is damaged or cut short"),
    ("a.gal", "2\n1 0\n1 0\n", "line 3: .*second record"),
    ("a.gwt", "0 1 map ID\n1 2 1\n", "1 vertices, but 2"),
    ("a.gwt", "0 2 map ID\n1 2 1\n2 1", "line 3"),
    ("a.graph", "3\n1 1 2\n2 1 1\n", "3 vertices, but 2"),
    ("a.graph", "3 2\n2\n1 3\n", "3 vertices, but 2"),
    ("a.graph", "4 2\n2\n\n1 3\n2\n", "edges"),
    ("a.col", "p edge 3 4\ne 1 2\ne 2 1\n", "4 edges, but 2"),
    ("a.gr", "p tw 3 4\n1 2\n2 3\n", "4 edges, but 2"),
    ("a.mtx", MARKET + "coordinate real general\n2 3 0\n", "square"),
    ("a.net", '*Vertices 3\n1 "a"\n', "3 vertices, but 1"),
    ("a.net", "*Vertices 2\n*Edges\n1 2\n*Vertices 2\n", "2 graphs"),
    ("a.gml", "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: .*ends at 2"),
    ("a.gml", "graph [ node [ id 1 ]", "cut short"),
    ("a.xml", "<graphml><graph/><graph/></graphml>", "2 graphs"),
    ("a.xml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedge"),
    ("a.g6", "I~~~\n", "8 characters"),
    ("a.gr", f"p tw {10**12} 0\n", "limit"),
    ("a.gr", f"p tw 5 {10**12}\n", "limit"),
    ("a.gal", f"{10**12}\n", "limit"),
    ("a.gwt", f"0 {10**7} map ID\n", "limit"),
    ("a.graph", f"{10**12} 0\n", "limit"),
    ("a.net", f"*Vertices {10**12}\n", "limit"),
    ("a.mtx", MARKET + f"array real general\n{10**7} {10**7}\n", "entries"),
    ("a.s6", ":~~~~~~~~\n", "limit"),
    ("a.gml", "graph [ " + "a [ " * 1000, "nesting"),
    ("a.xml", "<graphml>" + "<a>" * 1000, "nesting"),
    ("a.xml", '<!DOCTYPE graphml [<!ENTITY a "aa">]><graphml/>', "entity"),
]


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_quirk(row):
    if row["outcome"] == "graph":
        graph = read_graph(QUIRKS / row["file"])
        assert (len(graph), graph.size()) == (int(row["n"]), int(row["m"]))
        return
    with pytest.raises(InputError) as caught:
        read_graph(QUIRKS / row["file"])
    place, _, rest = str(caught.value).partition(row["file"])
    assert place and all(part in rest for part in row["message_must_name"].split("; "))


@pytest.mark.parametrize(("name", "content", "expected"), GRAPHS)
def test_graph(name, content, expected, tmp_path):
    graph = nx.relabel_nodes(read_graph(saved(tmp_path, name, content)), str)
    found = [*graph.edges, *([island] for island in nx.isolates(graph))]
    assert set(map(frozenset, found)) == {frozenset(x.split("~")) for x in expected.split("|")}


@pytest.mark.parametrize(("name", "content", "cause"), ERRORS, ids=lambda x: repr(x)[:40])
def test_error(name, content, cause, tmp_path):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_graph(saved(tmp_path, name, content))


def test_a_long_weighted_matrix_from_r_is_no_edge_list(tmp_path):
    matrix = nx.to_numpy_array(nx.cycle_graph(100)) / 2
    header = ",".join(f"V{k + 1}" for k in range(100))
    np.savetxt(tmp_path / "a.csv", matrix, "%g", ",", header=header, comments="")
    graph = read_graph(tmp_path / "a.csv")
    assert (len(graph), graph.size()) == (100, 100)


def test_names_come_back_as_written():
    assert list(read_graph(QUIRKS / "leading-zeros.csv")) == ["007", "7", "010", "011"]
    assert list(read_graph(QUIRKS / "names-latin1.csv")) == ["Pré", "Prè", "Forêt"]
    assert list(read_graph(QUIRKS / "ids-with-gaps.txt")) == ["1", "2", "5", "9"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_a_few_accents_are_enough_in_any_encoding(encoding, tmp_path):
    for names in itertools.permutations(
        ["±5", "ÄÖÜ", "€uro", "Århus", "½", "L\u2019Aquila", "c"], 2
    ):
        path = saved(tmp_path, "a.csv", (",".join(names) + "\n").encode(encoding))
        assert tuple(read_graph(path)) == names


def test_windows_names_are_not_taken_for_utf_8(tmp_path):
    names = ["JOSÉ’S", "CAFÉ–BAR", "Mérida"]
    content = "from,to\n{},{}\n{},{}\n".format(*names[:2], *names[1:]).encode("cp1252")
    assert list(read_graph(saved(tmp_path, "a.csv", content))) == names


@pytest.mark.parametrize("n", [2, 4, 7, 8, 16, 30, 32, 40, 70])
def test_a_sparse6_line_that_is_cut_anywhere_loses_no_edge(n, tmp_path):
    for graph in (
        nx.cycle_graph(n),
        nx.gnm_random_graph(n, n // 2, n),
        nx.gnm_random_graph(n, n, 0),
    ):
        line = nx.to_sparse6_bytes(graph, header=False)
        assert nx.utils.edges_equal(read_graph(saved(tmp_path, "a.s6", line)).edges, graph.edges)
        for end in range(1, len(line)):
            try:
                assert read_graph(saved(tmp_path, "a.s6", line[:end])).size() == graph.size()
            except InputError:
                assert end < len(line) - 1 or not graph.has_edge(n - 2, n - 1)


def test_an_entry_too_small_for_a_float_is_still_an_edge(tmp_path):
    for name, content in [
        ("a.csv", ",a,b\na,0,1e-400\nb,0e-400,0\n"),
        ("a.mtx", MARKET + "array real general\n2 2\n0\n1e-400\n0\n0\n"),
    ]:
        assert read_graph(saved(tmp_path, name, content)).size() == 1


def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?><graphml><graph><node id="Łódź"/>'
    path = saved(tmp_path, "a.xml", f"{text}</graph></graphml>".encode("iso-8859-2"))
    assert list(read_graph(path)) == ["Łódź"]


def test_format_settles_what_is_ambiguous(tmp_path):
    path = saved(tmp_path, "a.txt", "4 4\n2 4\n1 3\n2 4\n1 3\n")
    assert read_graph(path, format="METIS").size() == 4
    assert read_graph(path, format="edgelist").size() == 2
    with pytest.raises(InputError, match=r"unknown format 'xls'.*graphml"):
        read_graph(path, format="xls")


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml])
def test_vertex_attributes_survive(write, tmp_path):
    graph = nx.Graph()
    graph.add_nodes_from([("a", {"size": 10**9}), ("b", {"size": 0.5})])
    write(graph, tmp_path / "graph")
    assert dict(read_graph(tmp_path / "graph").nodes("size")) == {"a": 10**9, "b": 0.5}


def test_a_bad_path_is_an_input_error(tmp_path):
    for path in (tmp_path, tmp_path / "absent\n", "", "a\0b", 0):
        with pytest.raises(InputError, match=r"^(cannot read|path must)[^\n]*$"):
            read_graph(path)


def test_a_compression_bomb_is_refused_in_little_memory(tmp_path):
    path = saved(tmp_path, "a.gz", gzip.compress(b"1 2\n" * 2**20) * 1000)
    tracemalloc.start()
    with pytest.raises(InputError, match="compression bomb"):
        read_graph(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * limits.FREE_BYTES


@pytest.mark.parametrize("limit", ["LINE_BYTES", "FILE_BYTES", "VERTICES", "EDGES"])
def test_limits_hold_without_a_header(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit of"):
        read_graph(QUIRKS / "no-header.csv")


@pytest.mark.parametrize(
    "change",
    [{"data": np.array([{}], object)}, {"indices": [9]}, {"shape": [2, 3]}, {"indptr": [0, 5, 0]}],
)
def test_an_npz_file_is_neither_unpickled_nor_trusted(change, tmp_path):
    parts = {"format": "csr", "shape": [2, 2], "data": [1], "indices": [1], "indptr": [0, 1, 1]}
    np.savez(tmp_path / "a.npz", **parts)
    assert read_graph(tmp_path / "a.npz").size() == 1
    np.savez(tmp_path / "a.npz", **parts | change)
    with pytest.raises(InputError, match=r"a\.npz"):
        read_graph(tmp_path / "a.npz")


def test_an_npz_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.npy", bytes(10**6))
    with pytest.raises(InputError, match="compression bomb"):
        read_graph(tmp_path / "a.npz")


def test_a_doubtful_first_edge_is_kept_and_reported(tmp_path, caplog):
    graph = read_graph(saved(tmp_path, "a.csv", "Ort,Nachbar\nash,elm\nelm,oak\n"))
    assert graph.size() == 3 and "'Ort' and 'Nachbar' are read as an edge" in caplog.text


def test_components_and_islands_agree_with_networkx():
    for seed in range(40):
        graph = nx.gnm_random_graph(60, 2 * seed, seed=seed)
        known = facts(as_labelled(graph))
        assert known["components"] == nx.number_connected_components(graph)
        assert known["islands"] == nx.number_of_isolates(graph)


def test_describe_says_what_was_merged():
    assert describe(read_labelled(QUIRKS / "duplicates-and-loops.txt")) == (
        "edgelist: 4 vertices, 2 edges, 2 components, 1 island; merged 2 loops, 2 repeats"
    )


def test_info_reads_compressed_standard_input(monkeypatch, capsys):
    data = gzip.compress((QUIRKS / "shortest-path.gr").read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert main(["info", "-", "--json"]) == 0
    size = {"format": "dimacs-sp", "vertices": 5, "edges": 3, "components": 2, "islands": 1}
    assert json.loads(capsys.readouterr().out) == size | {"loops": 0, "repeats": 0, "one_way": 1}


def test_info_loads_no_heavy_package():
    code = (
        "import sys; from forest_complexity._cli import main; main(sys.argv[1:]);"
        "sys.exit(bool({'numba', 'networkx', 'pandas', 'scipy'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", code, "info", QUIRKS / "ONE-WAY.GAL"]
    assert "one-way links  2" in subprocess.check_output(command, text=True)
