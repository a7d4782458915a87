"""Each rule of the checker, and a certificate that breaks it."""

import subprocess
import sys
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from brute_force import partitions, random_case, value_of

import forest_complexity as fc
from forest_complexity._model.certificates import packed
from forest_complexity._model.graph import Partition

SQUARE = nx.cycle_graph(4)
PHI = {0: "a", 1: "b", 2: "c", 3: "b"}
PATH = nx.path_graph("abc")


def forest(*edges, kind=nx.Graph):
    return kind([tuple(edge) for edge in edges])


@pytest.mark.parametrize(
    ("certificate", "message"),
    [
        (({0: "a", 1: "b", 2: "c"}, PATH, 19), "vertex 3 is missing"),
        (({**PHI, 4: "a"}, PATH, 19), "unknown vertex 4"),
        (({"0": "a", 1: "b", 2: "c", 3: "b"}, PATH, 19), "unknown vertex '0'"),
        (({**PHI, 3: "z"}, PATH, 19), "vertex 3 is on 'z', which is not a node"),
        (({**PHI, 3: ["b"]}, PATH, 19), "not a node"),
        (({**PHI, 3: "c"}, PATH, 19), "edge from 0 to 3 .* non-adjacent nodes 'a' and 'c'"),
        ((PHI, nx.empty_graph("abc"), 6), "non-adjacent"),
        ((PHI, forest("ab", "bc", "ca"), 19), "cycle"),
        ((PHI, forest("ab", "bc", "xy", "yz", "zx"), 19), "cycle"),
        ((PHI, forest("ab", "bc", "ab", kind=nx.MultiGraph), 19), "cycle"),
        ((PHI, forest("ab", "bc", "ba", kind=nx.DiGraph), 19), "cycle"),
        ((PHI, forest("ab", "bc", "cc"), 19), "loop at node 'c'"),
        ((PHI, PATH, 18), "says 18, but .* 19"),
        ((PHI, PATH, 20), "wrong λ"),
        ((PHI, PATH, 19 - 1e-12), "wrong λ"),
        ((PHI, PATH, float("nan")), "wrong λ"),
        ((PHI, PATH, "19"), "must be a number"),
        ((PHI, PATH, True), "must be a number"),
        ((list("abcb"), PATH, 19), "φ must be a mapping"),
        ((PHI, [("a", "b"), ("b", "c")], 19), "F must be a networkx graph"),
        ((PHI, PATH), "triple"),
        (None, "triple"),
        ((None, None, 9), "φ must be a mapping"),
        ((PHI, None, 19), "F must be a networkx graph"),
        ((PHI, nx.Graph, 19), "F must be a networkx graph"),
        ((dict, PATH, 19), "φ must be a mapping"),
        ((PHI, PATH, None), "must be a number"),
        ((PHI, PATH, Fraction(10**400, 3)), "wrong λ"),
        (fc.Certificate(None, None, 9), "φ must be a mapping"),
    ],
)
def test_a_broken_rule_is_named(certificate, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        fc.check(SQUARE, certificate)


def test_a_vertex_in_two_places():
    arrays = Partition([0, 1, 2, 3, 0], np.array([0, 0, 0, 0, 1]), range(2), np.zeros((0, 2), int))
    with pytest.raises(fc.InvalidCertificate, match="vertex 0 is in more than one place"):
        fc.check(SQUARE, packed(arrays, 16, None))


@pytest.mark.parametrize(
    ("graph", "phi", "tree", "value"),
    [
        (SQUARE, PHI, PATH, 19),
        (SQUARE, dict(reversed(PHI.items())), PATH, 19.0),
        (SQUARE, PHI, nx.path_graph("abcd"), 19),  # an empty node is the lightest
        (SQUARE, PHI, forest("ab", "bc", "xy"), 19),  # an empty tree costs nothing
        (nx.empty_graph(2), {0: "a", 1: "b"}, forest("ab"), 5),  # an edge that is not forced
        (nx.empty_graph(2), {0: "a", 1: "b"}, nx.empty_graph("ab"), 2),
        (nx.Graph(), {}, nx.Graph(), 0),
    ],
)
def test_whatever_the_definition_allows_is_accepted(graph, phi, tree, value):
    assert fc.check(graph, (phi, tree, value)) == value


@pytest.mark.parametrize("seed", range(8))
def test_the_verdict_on_every_partition_is_that_of_brute_force(seed):
    graph, weights = random_case(seed, least=4, most=5)
    for bags in partitions(len(graph)):
        quotient = nx.empty_graph(set(bags))
        quotient.add_edges_from((bags[u], bags[v]) for u, v in graph.edges if bags[u] != bags[v])
        value = value_of(graph.edges, weights or [1] * len(graph), bags)
        certificate = dict(enumerate(bags)), quotient, value or 0
        if value is None:
            with pytest.raises(fc.InvalidCertificate, match="cycle"):
                fc.check(graph, certificate, weights)
        else:
            assert fc.check(graph, certificate, weights) == pytest.approx(value)


@pytest.mark.parametrize("weight", [2**31, 2**61, 10**30])
def test_integer_weights_are_exact_at_any_size(weight):
    value = 19 * weight**2
    assert fc.check(SQUARE, (PHI, PATH, value), [weight] * 4) == value
    with pytest.raises(fc.InvalidCertificate, match="wrong λ"):
        fc.check(SQUARE, (PHI, PATH, value - 1), [weight] * 4)


@pytest.mark.parametrize("sign", [-1, 1])
def test_real_weights_have_a_relative_tolerance(sign):
    weights = [1e-8] * 4
    assert fc.check(SQUARE, (PHI, PATH, 19e-16 * (1 + sign * 1e-10)), weights) > 18e-16
    with pytest.raises(fc.InvalidCertificate, match="wrong λ"):
        fc.check(SQUARE, (PHI, PATH, 19e-16 * (1 + sign * 1e-8)), weights)


def test_given_weights_win_over_the_certificates_own():
    certificate = fc.Certificate(PHI, PATH, 76, dict.fromkeys(PHI, 2))
    assert fc.check(SQUARE, certificate) == 76
    with pytest.raises(fc.InvalidCertificate, match="wrong λ"):
        fc.check(SQUARE, certificate, [1] * 4)


@pytest.mark.parametrize(
    "edit",
    [
        lambda c: c.phi.pop(0),
        lambda c: c.forest.clear_edges(),
        lambda c: c.weights.update({0: 9}),
        lambda c: setattr(c, "value", 1),
    ],
)
def test_an_edit_to_a_solvers_certificate_is_seen(edit):
    graph = nx.cycle_graph(8)
    certificate = fc.solve(graph, "tree-layering", [2] * 8).certificate
    edit(certificate)
    with pytest.raises(fc.InvalidCertificate):
        fc.check(graph, certificate)


def test_the_checker_imports_no_method_and_no_kernel():
    script = (
        "import sys, networkx as nx, forest_complexity as fc\n"
        "assert fc.check(nx.path_graph(2), ({0: 0, 1: 0}, nx.empty_graph(1), 4)) == 4\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {
        name.removeprefix("forest_complexity.") for name in modules if name.startswith("forest")
    }
    assert "_model.forest_checker" in ours
    assert {
        x for x in ours if not x.startswith(("_errors", "_release", "_files", "_model", "_input"))
    } == {
        "forest_complexity",
        "_engine",
        "_engine.check",
    }
    assert not {"numba", "ortools"} & set(modules)
