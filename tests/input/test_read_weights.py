"""Weights files."""

import random

import networkx as nx
import pytest
from test_read_properties import mutated

from forest_complexity import InputError
from forest_complexity._input.read import as_labelled
from forest_complexity._input.vertex_files import read_weights

NAMES, NUMBERS, PAIRS = ["a", "b c"], [1, 2], [(0, 1), ("x", 2)]


def read(folder, labels, content):
    path = folder / "weights.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_weights(path, as_labelled(nx.empty_graph(labels)))


@pytest.mark.parametrize(
    ("labels", "content", "expected"),
    [
        (NAMES, "a,1\nb c,2.5\n", [1, 2.5]),
        (NAMES, "b c 2.5\n# a remark\na 1\n", [1, 2.5]),
        (NAMES, "Plots\nRows,2\n\nname;size\na;1\n;\nb c;2,5\n".encode("utf-16"), [1, 2.5]),
        (NAMES, "1,a\n2.5,b c\n", [1, 2.5]),
        (NAMES, "x,Weight,name\n7,1,a\n8,2.5,b c\n", [1, 2.5]),
        (NAMES, '"","name","size"\n"1","a",1\n"2","b c",2.5\n', [1, 2.5]),
        (NAMES, 'a,"1,234.5"\nb c,"1,000"\n', [1234.5, 1000]),
        (NAMES, "a;1.234,5\nb c;1 000\n", [1234.5, 1000]),
        (NAMES, f"a,{10**30 + 1}\nb c,3.0\n", [10**30 + 1, 3]),
        (NAMES, "a,1.234\nb c,1e-3\n", [1.234, 0.001]),
        (NUMBERS, "2,1\n1,2\n", [2, 1]),
        (NUMBERS, "01,5\n2.0,6\n", [5, 6]),
        (NUMBERS, "weight,vertex\n1,2\n2,1\n", [2, 1]),
        (NUMBERS, ",0\n1,5\n2,6\n", [5, 6]),
        (NUMBERS, '"","id","size"\n"1",2,5\n"2",1,6\n', [6, 5]),
        (["007", "7"], "7,1\n007,2\n", [2, 1]),
        (["#1", "é"], "#1,1\ne\u0301,2\n", [1, 2]),
        (PAIRS, '"(0, 1)",5\n"(\'x\', 2)",6\n', [5, 6]),
        (PAIRS, "(0,1),5\n(x,2),6\n", [5, 6]),
        (PAIRS, '[0, 1]\t5\n["x", 2]\t6\n', [5, 6]),
    ],
)
def test_weights(labels, content, expected, tmp_path):
    weights = read(tmp_path, labels, content)
    assert [repr(weights[label]) for label in labels] == list(map(repr, expected))


@pytest.mark.parametrize(
    ("labels", "content", "cause"),
    [
        (NAMES, "a,1\n", "vertex 'b c' has no row"),
        (NAMES, "a,1\nb c,2\nd,3\n", "line 3: 'd' is not a vertex"),
        (NAMES, "d,3\na,1\nb c,2\n", "line 1: 'd' is not a vertex"),
        (NAMES, "name,weight\nx,1\ny,2\n", "line 2: 'x' is not a vertex"),
        (NAMES, "a,1\nb c,2\na,1\n", "line 3: vertex 'a' is repeated"),
        (NAMES, "a,NaN\nb c,2\n", "line 1: vertex 'a' has the weight 'NaN'"),
        (NAMES, "name,weight\na,\nb c,2\n", "line 2: vertex 'a' has the weight ''"),
        (NAMES, "a,1\nb c,-2\n", "line 2: vertex 'b c' has a negative"),
        (NAMES, "a,1\nb c,1e-400\n", "line 2: .*too small"),
        (NAMES, "a,1\nb c,-1e-400\n", "negative"),
        (NAMES, "a,1\nb c,1e999\n", "infinite"),
        (NAMES, "name,weight\na,1\nb c,2,5\n", "line 3: .*too many fields"),
        (NAMES, "a;1,234\nb c;2\n", "line 1: .*ambiguous"),
        (NAMES, "a;1.234\nb c;2\n", "line 1: .*ambiguous"),
        (NAMES, "a,1,2\nb c,3,4\n", "which column"),
        (NAMES, "1\n2\n", "a label and a weight"),
        (NUMBERS, "1,1\n3,2\n", "line 2: '3' is not a vertex"),
        (NUMBERS, "id,size\n1,1\n3,2\n", "line 3: '3' is not a vertex"),
        (NUMBERS, "0,1\n1,1\n2,1\n", "line 1: '0' is not a vertex"),
        (["7", "8"], "007,1\n8,1\n", "'007' is not a vertex"),
    ],
)
def test_error(labels, content, cause, tmp_path):
    with pytest.raises(InputError, match=rf"weights\.csv.*{cause}"):
        read(tmp_path, labels, content)


def test_a_mutated_file_gives_weights_or_an_input_error(tmp_path):
    rng = random.Random(0)
    for _ in range(1000):
        content = mutated(rng.choice([b"id,weight\na,1.5\nb c,20\n", b"a 1\nb c 2e3\n"]), rng)
        try:
            assert set(read(tmp_path, NAMES, content)) == set(NAMES)
        except InputError as error:
            assert str(error).isprintable()
