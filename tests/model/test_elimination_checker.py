"""The checker of eliminations against the definition, and the elimination's file."""

import json
import random
from fractions import Fraction
from pathlib import Path

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._input.read import as_labelled
from forest_complexity._model import elimination_checker
from forest_complexity._model.given import priced_elimination
from forest_complexity._model.weights import vertex_weights

# Every release must open this file. Never write it again.
VERSION_1 = Path(__file__).parents[1] / "samples" / "elimination-version-1.json"
SAMPLE_GRAPH = nx.cycle_graph([1, "1", "Zürich", (0, ("x", 2))])
PATH = nx.path_graph(3)


def by_definition(graph, blocks, weights):
    revealed, total = set(), 0
    for block in map(set, blocks):
        revealed |= block
        parts = nx.connected_components(graph.subgraph(revealed))
        met = set().union(*(part for part in parts if part & block))
        total += sum(Fraction(weights[v]) for v in block | nx.node_boundary(graph, met)) ** 2
    return total


def price(graph, given, weights=None):
    labelled = as_labelled(graph)
    array = None if weights is None else vertex_weights(labelled, weights)
    return priced_elimination(labelled, given, array).value


@pytest.mark.parametrize(
    "choices", [[1], [0.3], [0], [0, 1, 2, 7], [1, 10**30], [0, 0.1, 1e-30, 2.5, 1e30]], ids=str
)
def test_any_blocks_cost_what_the_definition_says(choices):
    rng = random.Random(0)
    for _ in range(60):
        n = rng.randint(1, 25)
        graph = nx.gnm_random_graph(n, rng.randint(0, 2 * n), seed=rng)
        weights = [rng.choice(choices) for _ in graph]
        blocks = [[] for _ in range(rng.randint(1, 2 * n))]
        for v in graph:
            rng.choice(blocks).append(v)
        value = price(graph, blocks, weights)
        assert value == type(value)(by_definition(graph, blocks, weights))


def test_the_rim_is_that_of_the_revealed_component_and_not_of_the_block_alone():
    # With the middle first, revealing one end tells about the other: 3² + 2² + 1², not 3² + 1 + 1.
    assert fc.check(PATH, fc.EliminationCertificate([[1], [0], [2]], 14)) == 14
    with pytest.raises(fc.InvalidCertificate, match=r"wrong D: .* says 11, but its blocks give 14"):
        fc.check(PATH, fc.EliminationCertificate([[1], [0], [2]], 11))


def test_a_block_does_not_join_the_components_that_it_meets():
    assert price(nx.Graph([(0, 1), (2, 3)]), [[0, 2], [1], [3]]) == 16 + 1 + 1


@pytest.mark.parametrize("hub_first", [False, True])
def test_a_hubs_rim_is_not_weighed_again_and_again(hub_first, monkeypatch):
    n, weighed = 2000, []

    def weigh(vertices):
        weighed.append(len(vertices))
        return len(vertices)

    monkeypatch.setattr(elimination_checker, "_exactly", lambda weights: (weigh, 1))
    blocks = [[v] for v in range(n)]
    value = price(nx.star_graph(n - 1), blocks if hub_first else blocks[::-1])
    assert value == (sum(k * k for k in range(n + 1)) if hub_first else 4 * n - 3)
    assert sum(weighed) < 5 * n


@pytest.mark.parametrize(
    ("blocks", "value", "message"),
    [
        ([[0], [1]], 8, "vertex 2 is missing from the blocks"),
        ([[0], [1, 2, 3]], 8, "unknown vertex 3"),
        ([[0], [1, [2]]], 8, r"unknown vertex \[2\]"),
        ([[0, 1], [1, 2]], 8, "vertex 1 is in more than one place"),
        ([0, 1, 2], 9, "block 0 must list its vertices"),
        ({(0,), (1, 2)}, 8, "in order"),
        (None, 8, "must be a list"),
        ([[0], [1, 2]], None, "D must be a number"),
    ],
)
def test_a_broken_rule_of_the_blocks_is_named(blocks, value, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        fc.check(PATH, fc.EliminationCertificate(blocks, value))


@pytest.mark.parametrize("seed", range(30))
def test_a_forest_gives_blocks_that_cost_at_most_its_value(seed):
    rng = random.Random(seed)
    forest = nx.random_labeled_tree(8, seed=seed)
    forest.remove_edges_from(rng.sample(list(forest.edges), seed % 3))
    phi = {v: rng.randrange(8) for v in range(14)}
    graph = nx.complete_graph(14)
    graph.remove_edges_from(
        [(u, v) for u, v in graph.edges if not (phi[u] == phi[v] or phi[v] in forest[phi[u]])]
    )
    weights = [rng.randint(0, 9) for _ in graph]
    certificate = fc.certify(graph, phi, weights)
    assert price(graph, certificate, weights) <= certificate.value


def test_version_1_of_an_elimination_opens_and_is_saved_whole(tmp_path):
    for kind in (fc.Certificate, fc.EliminationCertificate):
        certificate = kind.load(VERSION_1)
        assert certificate.blocks == [[1], [], ["1", (0, ("x", 2))], ["Zürich"]]
        assert certificate.weights == {1: 1, "1": 2, (0, ("x", 2)): 1, "Zürich": 2}
        assert certificate.claims == (28, "edges", "0.2.0")
        assert fc.check(SAMPLE_GRAPH, certificate) == fc.check(SAMPLE_GRAPH, VERSION_1) == 45
        certificate.save(tmp_path / "c.json")
        assert json.loads((tmp_path / "c.json").read_text()) == json.loads(VERSION_1.read_text())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"blocks": [1, 2]}, 'entry 0 of "blocks"'),
        ({"weights": [[1]]}, 'shape of "blocks"'),
        ({"format": "forest-complexity certificate"}, 'no "bags"'),
    ],
)
def test_a_damaged_elimination_is_refused(tmp_path, fields, cause):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | fields))
    with pytest.raises(fc.InputError, match=cause):
        fc.check(SAMPLE_GRAPH, tmp_path / "c.json")


def test_a_forests_file_is_no_elimination():
    with pytest.raises(fc.InputError, match="it is a forest certificate"):
        fc.EliminationCertificate.load(VERSION_1.with_name("certificate-version-1.json"))


def test_an_edit_to_the_blocks_is_seen():
    certificate = fc.Certificate.load(VERSION_1)
    certificate.blocks.insert(0, certificate.blocks.pop(2))
    with pytest.raises(fc.InvalidCertificate, match="wrong D"):
        fc.check(SAMPLE_GRAPH, certificate)
