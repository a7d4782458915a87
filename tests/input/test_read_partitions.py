"""Files with a label and a bag a row."""

import networkx as nx
import pytest

import forest_complexity as fc

SQUARE = nx.cycle_graph([1, 2, 3, 4])


@pytest.fixture
def read(tmp_path):
    def read(content, graph=SQUARE, encoding="utf-8"):
        (tmp_path / "bags.csv").write_text(content, encoding)
        return fc.certify(graph, tmp_path / "bags.csv")

    return read


@pytest.mark.parametrize(
    "content",
    [
        "1 1\n2 2\n3 3\n4 2\n",
        "# from my heuristic\n4\tb\n3\tc\n2\tb\n1\ta\n",
        "My bags\n\nplot;layer\n1;a;;\n2;b;;\n3;c;;\n4;b;;\n",
        ",0\n1,0\n2,1\n3,2\n4,1\n",
        "vertex,bag\n1,0\n2,1\n3,2\n4,1\n",
        "bag,vertex\n1,1\n2,2\n3,3\n2,4\n",
        '"","vertex","bag"\n"1",2,1\n"2",1,0\n"3",3,2\n"4",4,1\n',
        '"vertex" "bag"\n"1" 2 1\n"2" 1 0\n"3" 3 2\n"4" 4 1\n',
        ",plot,bag\n2,1,a\n1,2,b\n3,3,c\n4,4,b\n",
        "id,x,bag\n1,0.5,a\n2,0.1,b\n3,0.2,c\n4,0.3,b\n",
        "1.0,a\n2.0,b\n3.0,c\n4.0,b\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_forms_of_a_partition_file(read, content, encoding):
    phi = read(content, encoding=encoding).phi
    assert phi[2] == phi[4]
    assert len(set(phi.values())) == 3


def test_labels_that_hold_the_separator_or_look_like_headings(read):
    assert read("(0, 0),a\n(0, 1),b\n", nx.grid_2d_graph(1, 2)).value == 5
    assert read("Upper Field a\nMoor b\n", nx.path_graph(["Upper Field", "Moor"])).value == 5
    assert read("part,group\nwhole,rest\n", nx.path_graph(["part", "whole"])).value == 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,a\n2,b\n3,c\n", "vertex 4 has no row"),
        ("1,a\n2,b\n3,c\n4,b\n5,a\n", "line 5: '5' is not a vertex"),
        ("0,a\n1,a\n2,b\n3,c\n4,b\n", "line 1: '0' is not a vertex"),
        ("0,9\n1,1\n2,2\n3,3\n4,2\n", "line 1: '0' is not a vertex"),
        ("1,a\n2,b\n3,c\n4,b\n2,c\n", "line 5: vertex '2' is repeated"),
        ("bag\n0\n1\n2\n1\n", "line 2: each row needs a label and a bag"),
        ("1,a\n2,\n3,c\n4,b\n", "line 2: vertex '2' has no bag"),
        ("1,a\n2,NA\n3,c\n4,b\n", "line 2: vertex '2' has no bag"),
        ("1,a,x\n2,b,x\n3,c,y\n4,b,y\n", "line 1: .* head one 'bag'"),
    ],
)
def test_a_bad_partition_file_names_the_line(read, content, cause):
    with pytest.raises(fc.InputError, match=f"bags.csv.*{cause}"):
        read(content)
