"""A user's own partitions and functions: `certify`, bare starts, and a function as a method."""

import json
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import forest_complexity as fc

SQUARE = nx.cycle_graph(4)
PHI = {0: "a", 1: "b", 2: "c", 3: "b"}


@pytest.mark.parametrize(
    "partition",
    [
        PHI,
        pd.Series(PHI),
        [[0], [1, 3], [2]],
        ([2], {3, 1}, (0,), []),
        {frozenset([0]), frozenset([1, 3]), frozenset([2])},
        [np.array([0]), np.array([1, 3]), np.array([2])],
        nx.bfs_layers(SQUARE, 0),
        [5, 1, -2, 1],
        ["a", "b", "c", "b"],
        np.array([0, 1, 2, 1]),
        (PHI, nx.path_graph("abc"), 0),
    ],
)
def test_ways_to_give_a_partition(partition):
    certificate = fc.certify(SQUARE, partition)
    assert certificate.value == fc.check(SQUARE, certificate) == 19
    assert fc.check(SQUARE, tuple(certificate)) == 19


def test_certify_keeps_the_bags_names_and_the_weights(tmp_path):
    certificate = fc.certify(SQUARE, PHI, [1, 2, 3, 4])
    certificate.save(tmp_path / "c.json")
    assert fc.check(SQUARE, tmp_path / "c.json") == 7**2 + 9**2 + 1
    assert (certificate.phi, certificate.claims) == (PHI, None)
    assert nx.utils.graphs_equal(certificate.forest, nx.path_graph("abc"))
    assert fc.certify(nx.Graph(), []).value == 0


def test_a_cycle_of_bags_is_named_and_no_other_bag():
    graph = nx.lollipop_graph(3, 2)
    with pytest.raises(fc.InvalidCertificate, match="in a cycle") as caught:
        fc.certify(graph, dict(enumerate(["x", "y", "z", "p", "q"])))
    assert sorted(str(caught.value).split("'")[2::2]) == ["x", "y", "z"]
    with pytest.raises(fc.InvalidCertificate, match=r"bags [1-3], [1-3] and [1-3] in"):
        fc.certify(nx.cycle_graph(3), [[], [0], [1], [2]])
    with pytest.raises(fc.InvalidCertificate, match="and 970 more"):
        fc.certify(nx.cycle_graph(1000), range(1000))


@pytest.mark.parametrize(
    ("partition", "message"),
    [
        ([[0], [1, 3]], "vertex 2 is missing from the partition"),
        ([[0, 1], [1, 2, 3]], "vertex 1 is in more than one place"),
        ({**PHI, 4: "a"}, "unknown vertex 4"),
        ({**PHI, 3: None}, "vertex 3 is in None"),
        ({**PHI, 3: np.nan}, "vertex 3 is in nan"),
        ({**PHI, 3: pd.NA}, "vertex 3 is in <NA>"),
        ({"a": [0, 1], "b": [2, 3]}, "from vertices to bags"),
        ([0, 1], "2 bag numbers"),
        ([[0, 1, 2], 3], "bag 1 must list its vertices"),
        ((None, None, 9), "φ must be a mapping"),
        (pd.DataFrame(), "give its column of bags"),
        (None, "a partition is"),
    ],
)
def test_a_bad_partition_is_named(partition, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        fc.certify(SQUARE, partition)


def test_initial_takes_a_bare_partition():
    graph = nx.star_graph(6)
    assert fc.solve(graph, "layering").value > 25
    assert fc.solve(graph, "layering", initial=[[v] for v in graph]).value == 25


def one_bag(graph, weights, seed, time_limit, spare=None):
    return [graph]


def test_a_function_gets_copies_with_the_users_labels():
    graph, heard = nx.path_graph("abc"), []
    graph.nodes["a"]["x"] = 7

    def mine(copy, weights, seed, time_limit):
        heard.append((list(copy.edges), copy.nodes["a"]["x"], dict(weights), seed, time_limit))
        copy.clear_edges()
        weights["a"] = 0
        return [["a"], ["b"], ["c"]]

    result = fc.solve(graph, mine, [3, 1, 2], 5, 4)
    assert heard == [([("a", "b"), ("b", "c")], 7, {"a": 3, "b": 1, "c": 2}, 4, 5)]
    assert (result.value, result.method, len(graph.edges)) == (26, "mine", 2)


def test_a_functions_answer_stands_as_given_beside_a_true_lower_bound():
    result = fc.solve(nx.disjoint_union(nx.cycle_graph(8), nx.cycle_graph(8)), one_bag)
    assert (result.value, result.lower_bound, result.optimal) == (256, 2 * 51, False)
    assert [progress.value for progress in result.history] == [256]
    assert fc.solve(SQUARE, partial(one_bag, spare=1)).method == "one_bag"


def test_a_functions_faults_are_its_own():
    with pytest.raises(fc.InvalidCertificate, match=r"answer of <lambda>: .* cycle"):
        fc.solve(SQUARE, lambda graph, *_: {v: v for v in graph})
    with pytest.raises(fc.InvalidCertificate, match="not None"):
        fc.solve(SQUARE, lambda *_: None)
    with pytest.raises(ZeroDivisionError):
        fc.solve(SQUARE, lambda *_: 1 / 0)
    with pytest.raises(fc.InputError, match=r"must take .* and takes \(graph\)"):
        fc.solve(SQUARE, lambda graph: [graph])


def test_a_saved_result_carries_its_claims_until_its_value_changes(tmp_path):
    path = tmp_path / "c.json"
    fc.solve(nx.cycle_graph(100)).certificate.save(path)
    certificate = fc.Certificate.load(path)
    assert certificate.claims == (787, "cycle", fc.__version__)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"claims": "a note of my own"}))
    assert fc.Certificate.load(path).claims is None
    certificate.value = 5
    certificate.save(path)
    assert "claims" not in path.read_text()
