"""Graphs as other libraries hold them."""

import copy
import io
import re

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graph_writers import random_graph, same
from libpysal.graph import Graph
from libpysal.weights import W
from scipy import sparse

from forest_complexity import InputError
from forest_complexity._input.read import as_labelled, to_networkx

FORMATS = ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"]
NUMBERED = {
    **{f: lambda g, f=f: nx.to_scipy_sparse_array(g, format=f) for f in FORMATS if f != "dia"},
    "dia": lambda g: sparse.dia_matrix(nx.to_numpy_array(g)),
    "triangle": lambda g: sparse.triu(nx.to_scipy_sparse_array(g), format="csr"),
    "dense": nx.to_numpy_array,
    "boolean": lambda g: nx.to_numpy_array(g) > 0,
    "objects": lambda g: nx.to_numpy_array(g).astype(object),
    "frame": lambda g: pd.DataFrame(nx.to_numpy_array(g)),
    "igraph": lambda g: igraph.Graph(len(g), list(g.edges)),
}
NAMED = {
    "multidigraph": nx.MultiDiGraph,
    "lists": nx.to_dict_of_lists,
    "dicts": nx.to_dict_of_dicts,
    "W": lambda g: W(nx.to_dict_of_lists(g), silence_warnings=True),
    "Graph": lambda g: Graph.from_dicts(nx.to_dict_of_lists(g)),
    "adjacency": lambda g: Graph.from_dicts(nx.to_dict_of_lists(g)).adjacency,
    "igraph": lambda g: igraph.Graph.from_networkx(g, vertex_attr_hashable="name"),
    "matrix": lambda g: nx.to_pandas_adjacency(g).iloc[:, ::-1],
    "edges": lambda g: pd.DataFrame(
        [(0, *e) for e in [*g.edges, *zip(g, g, strict=True)]], columns=["w", "To", "From"]
    ),
}


def edges(graph):
    return list(to_networkx(as_labelled(graph)).edges)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize(("kinds", "label"), [(NUMBERED, int), (NAMED, "v{}".format)])
def test_every_kind_of_object_gives_the_same_graph(kinds, label):
    for seed in range(6):
        graph = nx.relabel_nodes(random_graph(seed), label)
        for kind, convert in kinds.items():
            assert same(to_networkx(as_labelled(convert(graph))), graph), (seed, kind)


def test_networkx_keeps_labels_order_and_attributes():
    graph = nx.MultiDiGraph([((0, 1), "a"), ((0, 1), "a"), (2.5, 2.5)])
    graph.nodes["a"]["size"] = 3
    result = as_labelled(graph)
    assert list(result.labels) == [(0, 1), "a", 2.5] and result.attributes["a"] == {"size": 3}
    assert (result.m, result.loops, result.repeats, result.one_way) == (1, 1, 1, 1)


def test_duplicates_that_cancel_are_an_edge_and_the_matrix_is_unchanged():
    matrix = sparse.csr_array(([1, 1, -1], [2, 1, 1], [0, 3, 3, 3]), shape=(3, 3))
    before = copy.deepcopy(matrix)
    assert edges(matrix) == edges(matrix.tocoo()) == [(0, 1), (0, 2)]
    assert matrix.indices.tolist() == before.indices.tolist() and matrix.nnz == 3


def test_a_stored_zero_is_no_edge_but_a_listed_neighbour_is(caplog):
    assert edges(sparse.coo_array(([0, 1], ([0, 1], [1, 2])), shape=(3, 3))) == [(1, 2)]
    assert "1 zeros" in caplog.text
    assert edges(W({0: [1], 1: [0]}, {0: [0.0], 1: [0.0]})) == [(0, 1)]
    assert edges(pd.DataFrame({"focal": [0], "neighbor": [1], "weight": [0]})) == [(0, 1)]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (pd.DataFrame([(0, 1), (1, 2)]), [(0, 1), (1, 2)]),
        (pd.DataFrame([(0, 1, 0.5), (1, 2, 0.5), (2, 3, 2.0)]), [(0, 1), (1, 2), (2, 3)]),
        (pd.DataFrame({"plot": ["a"], "km": [2.5], "other": ["b"]}), [("a", "b")]),
        (pd.DataFrame({"u": [0, 1], "v": [1, 0]}), [(0, 1)]),
        (pd.DataFrame([(0, 1), (1, 0)], index=[1, 2], columns=["V1", "V2"]), [(1, 2)]),
        (pd.DataFrame(1 - np.eye(2), columns=["ash", "elm"]), [("ash", "elm")]),
        (pd.read_csv(io.StringIO(",7,5,6\n5,1,0,0\n6,0,0,0\n7,0,0,0\n"), index_col=0), [(5, 7)]),
        (pd.read_csv(io.StringIO(",a,b,c\na,0,1,0\nb,1,0,0\nc,0,0,0\n")), [("a", "b")]),
        (pd.DataFrame({"source": [], "target": []}), []),
    ],
)
def test_tables(table, expected):
    assert edges(table) == expected


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.ones((2, 3)), "square"),
        (np.ones(3), "square"),
        (sparse.csr_array((2, 3)), "square"),
        (np.array([[0, np.nan], [1, 0]]), "NaN in row 0, column 1"),
        (sparse.csr_array([[0, 1], [np.nan, 0]]), "NaN in row 1, column 0"),
        (np.array([["0", "1"], ["1", "0"]]), "numbers"),
        (np.array([[0, None], [1, 0]]), "numbers"),
        (np.ma.masked_equal(np.eye(2), 1), "masked"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
        (pd.DataFrame({"source": ["a", "b"], "target": ["b", None]}), "row 1"),
        (pd.DataFrame({"source": [1, 2], "target": ["2", "3"]}), "one type"),
        (pd.DataFrame({"source": [1], "target": [[2, 3]]}), "list"),
        (pd.DataFrame(np.eye(3), index=list("abc"), columns=list("abx")), "column 'x'"),
        (pd.DataFrame(np.eye(3)[:2], index=list("ab"), columns=list("abc")), "square"),
        (pd.DataFrame(np.eye(3)[:, :2], index=list("abc"), columns=list("ab")), "square"),
        (pd.DataFrame(np.eye(6)[:5]), "square"),
        (pd.DataFrame(np.arange(20).reshape(4, 5)), "square, not 4×5. Is it a list of edges"),
        (pd.DataFrame(np.arange(20).reshape(5, 4)), "neither"),
        (pd.DataFrame({"x": [0.5], "y": [1.5]}), "0.5 as an end"),
        ({"a": "bc"}, "neighbours of 'a'"),
        ({"a": [["b"]]}, "cannot be a label"),
        ({"1": [2], "2": [1]}, "no key"),
        (None, "cannot read None"),
        ([(0, 1)], "cannot read"),
    ],
)
def test_error(graph, cause):
    with pytest.raises(InputError, match=cause):
        as_labelled(graph)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_the_advice_on_stored_zeros_works(format, caplog):
    stored = sparse.coo_array(([0.0, 1.0], ([0, 1], [1, 2])), shape=(3, 3))
    names = {"matrix": stored.asformat(format)}
    assert edges(names["matrix"]) == [(1, 2)]
    exec(re.search(r"matrix( =|\.data).*= 1", caplog.text)[0], names)
    assert edges(names["matrix"]) == [(0, 1), (1, 2)]


def test_zeros_on_a_stored_diagonal_are_warned_of(caplog):
    assert edges(sparse.dia_array(([[9, 0, 1]], [1]), shape=(3, 3))) == [(1, 2)]
    assert "1 zeros" in caplog.text
