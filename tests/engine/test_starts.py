"""An initial answer is mended after an edit of the graph, and nothing else is."""

import random

import networkx as nx
import pytest

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._engine import run
from forest_complexity._engine.starts import start_ordering, start_partition
from forest_complexity._input.read import as_labelled
from forest_complexity._model.elimination_checker import evaluate_ordering
from forest_complexity._model.forest_checker import evaluate
from forest_complexity._model.weights import vertex_weights


def long_edge(graph, pick):
    start = pick.choice(list(graph))
    graph.add_edge(start, list(nx.bfs_tree(graph, start))[-1])


def joined_components(graph, pick):
    parts = [list(part) for part in nx.connected_components(graph)]
    graph.add_edges_from((pick.choice(parts[0]), pick.choice(part)) for part in parts * 2)


def deleted_cut_vertex(graph, pick):
    graph.remove_node(pick.choice(list(nx.articulation_points(graph)) or list(graph)))


def deleted_edge(graph, pick):
    graph.remove_edge(*pick.choice(list(graph.edges)))


def new_components(graph, pick):
    graph.add_nodes_from([-1, -2])
    nx.add_cycle(graph, [-3, -4, -5])


def new_vertex(graph, pick):
    graph.add_edges_from((-6, v) for v in pick.sample(list(graph), 3))


EDITS = [long_edge, joined_components, deleted_cut_vertex, deleted_edge, new_components, new_vertex]


def mended(graph, given):
    labelled = as_labelled(graph)
    ones = vertex_weights(labelled, None)
    partition = start_partition(labelled, given, ones)
    return evaluate(labelled, partition, ones), partition


@pytest.mark.parametrize("edits", [*([edit] for edit in EDITS), EDITS])
def test_the_checker_passes_every_repair(edits):
    for seed in range(12):
        pick = random.Random(seed)
        graph = nx.random_geometric_graph(70, 0.15, seed=seed)
        old = fc.solve(graph, "tree-layering", workers=1).certificate
        for edit in edits:
            edit(graph, pick)
        value, _ = mended(graph, old)
        assert min(value, mended(graph, dict(old.phi))[0]) >= len(graph)  # the checker passes both
        if edits in ([deleted_edge], [deleted_cut_vertex]):
            assert value <= old.value
        labelled = as_labelled(graph)
        ones = vertex_weights(labelled, None)
        assert evaluate_ordering(labelled, start_ordering(labelled, old, ones), ones) <= value


def test_any_partition_can_be_mended():
    for seed in range(100):
        pick = random.Random(seed)
        graph = nx.gnm_random_graph(30, pick.randrange(60), seed=seed)
        assert mended(graph, {v: pick.randrange(20) for v in graph})[0] >= 30


def test_few_vertices_move():
    graph = nx.grid_2d_graph(20, 20)
    layers = {v: sum(v) for v in graph}
    graph.add_edge((0, 0), (1, 1))
    _, partition = mended(graph, layers)
    bags = fc.certify(graph, partition.bags.tolist()).phi
    assert len({v for v in graph if bags[v] != bags[min(sum(v), 19), max(sum(v) - 19, 0)]}) <= 1


@pytest.mark.parametrize("edge", [(2020, 2023), (0, 9999)])
def test_auto_goes_on_from_the_start(edge, monkeypatch):
    monkeypatch.setattr(run, "_MOST_EFFORT", 0.2)
    graph, old = fc.instances.load("grid:100x100"), fc.instances.certificate("grid:100x100")
    graph.add_edge(*edge)
    value = fc.solve(graph, initial=old, workers=1).value
    assert value < mended(graph, old)[0] < fc.solve(graph, workers=1).value


def test_every_call_with_an_initial_mends_it_and_says_so_once(caplog):
    graph = nx.path_graph(8)
    forest, blocks = fc.solve(graph), fc.eliminate(graph)
    fc.solve(graph, initial=forest)
    assert caplog.messages == []
    graph.remove_node(0)
    nx.add_path(graph, [7, "new", 1])
    c = dict.fromkeys(graph, 1)
    calls = [
        lambda: fc.solve(graph, initial=forest),
        lambda: fc.solve(graph, initial=([v] for v in range(8))),
        lambda: fc.eliminate(graph, initial=forest),
        lambda: fc.eliminate(graph, initial=blocks),
        lambda: fc.eliminate(graph, initial=blocks.certificate.blocks),
        lambda: fc.bounds.forest(graph, 1, initial=forest),
        lambda: fc.bounds.elimination(graph, c | {3: 0}, initial=blocks),
    ]
    for call in calls:
        caplog.clear()
        assert call().certificate.value > 0
        assert len(caplog.messages) == 1 and "1 new, 1 gone" in caplog.text


def test_all_else_stays_strict():
    old, graph = fc.solve(nx.path_graph(8)), nx.cycle_graph(8)
    for call in [
        lambda: fc.check(graph, old),
        lambda: fc.certify(graph, old.certificate.phi),
        lambda: fc.solve(graph, lambda *_: old),
        lambda: fc.bounds.forest(graph, 1, result=old),
    ]:
        with pytest.raises(fc.InvalidCertificate):
            call()


def test_a_start_must_share_half_its_vertices():
    old = fc.solve(nx.path_graph(8))
    assert fc.solve(nx.path_graph(4), initial=old).value == 13
    for graph, given in [
        (nx.path_graph(3), old),
        (nx.path_graph("ab"), old),
        (nx.path_graph(3), {}),
    ]:
        with pytest.raises(fc.InvalidCertificate, match="for another graph"):
            fc.solve(graph, initial=given)


@pytest.mark.parametrize("header", ["", "vertex,bag\n"])
@pytest.mark.parametrize("rows", ["9,a\n0,a\n1,b\n2,c\n3,d\n", "0,a\n1,b\n2,c\n9,c\n3,d\n"])
def test_a_file_of_bags_is_mended(header, rows, tmp_path, caplog):
    (path := tmp_path / "bags.csv").write_text(header + rows)
    assert main(["solve", "cycle:5", "--initial", str(path)]) == 0
    assert "1 new, 1 gone" in caplog.text
    assert main(["check", "cycle:5", str(path)]) == 2
