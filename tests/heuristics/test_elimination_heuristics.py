import networkx as nx
import numpy as np
import pytest
from elimination_by_hand import cost_of, elimination_component, least_cost, random_case

from forest_complexity._kernels.block_pricing import price
from forest_complexity._runtime.budget import Budget
from forest_complexity.heuristics.elimination import cutting, decomposition, search
from forest_complexity.heuristics.elimination.annealer import anneal, rooted_blocks, unrooted
from forest_complexity.heuristics.elimination.cutting import cut
from forest_complexity.heuristics.elimination.decomposition import decompose
from forest_complexity.heuristics.elimination.least_degree import least_degree

KINDS = [search.by_degree, search.by_cuts, search.by_contours]


def matrix_of(graph):
    rows = np.zeros((graph.n, (graph.n + 63) // 64), np.int64)
    tails = np.repeat(np.arange(graph.n), np.diff(graph.indptr))
    np.bitwise_or.at(rows, (tails, graph.indices >> 6), np.int64(1) << (graph.indices & 63))
    return rows


def positive_case(seed, fewest, most):
    graph, weights = random_case(seed, fewest, most)
    return graph, elimination_component(graph, [w + 1 for w in weights]).graph


def test_the_search_reaches_the_optimum_of_small_weighted_graphs():
    reached = 0
    for seed in range(40):
        graph, weights = random_case(seed, 3, 7)
        component = elimination_component(graph, weights)
        search.run(component, Budget(effort=0.01))
        assert component.value == cost_of(graph, weights, component.bags)
        reached += component.value == least_cost(graph, weights)
    assert reached >= 38


@pytest.mark.parametrize("kind", KINDS)
def test_every_order_holds_each_vertex_once_even_with_no_time(kind):
    for seed in range(8):
        _, graph = positive_case(seed, 2, 90)
        for budget in (Budget(), Budget(deadline=0)):
            assert sorted(kind(graph, np.random.default_rng(seed), budget)) == list(range(graph.n))


def test_least_degree_takes_a_lightest_rim_or_one_that_adds_nothing():
    for seed in range(30):
        left, graph = positive_case(seed, 2, 40)
        rim = set()
        for v in least_degree(graph, Budget()).tolist():
            degrees = {u: graph.weights[list(left[u])].sum() for u in left}
            assert degrees[v] == min(degrees.values()) or {v, *left[v]} <= rim
            rim = set(left[v])
            left.add_edges_from(nx.complete_graph(rim).edges)
            left.remove_node(v)


def test_cutting_never_costs_more():
    for seed in range(40):
        _, graph = positive_case(seed, 2, 60)
        order = np.random.default_rng(seed).permutation(graph.n).astype(np.int32)
        blocks = cut(graph, order, Budget())
        singly = price(graph, np.argsort(order).astype(np.int32))
        tree = decompose(graph, blocks)
        assert price(graph, tree.blocks) <= tree.value <= singly


def test_cutting_in_slices_changes_nothing_and_can_stop(monkeypatch):
    _, graph = positive_case(1, 80, 80)
    order = least_degree(graph, Budget())
    whole = cut(graph, order, Budget())
    monkeypatch.setattr(cutting, "_SLICE_SIZE", 30)
    assert np.array_equal(cut(graph, order, Budget()), whole)
    assert np.array_equal(cut(graph, order, Budget(deadline=0)), np.argsort(order))


def test_annealing_keeps_a_decomposition_and_its_loads():
    for seed in range(30):
        _, graph = positive_case(seed, 2, 150)
        tree = unrooted(decompose(graph, np.arange(graph.n, dtype=np.int32)))
        anneal(tree, matrix_of(graph), graph.weights, 1.0, 2e5, seed, Budget())
        members = np.unpackbits(tree.bags.view(np.uint8), axis=1, bitorder="little")[:, : graph.n]
        assert np.array_equal(members @ graph.weights, tree.load)
        assert (
            price(graph, rooted_blocks(tree, graph.n, np.zeros(0, np.int32)))
            <= tree.load @ tree.load
        )


def test_windows_fit_back_into_the_tree():
    random = np.random.default_rng(0)
    shape = nx.triangular_lattice_graph(40, 80)
    graph = elimination_component(shape, random.integers(1, 4, len(shape))).graph
    tree = decompose(graph, cut(graph, least_degree(graph, Budget()), Budget()))
    for _ in range(3):
        after = decompose(graph, search.annealed(graph, tree, 0.0, 3e7, random, Budget()))
        assert price(graph, after.blocks) <= after.value < tree.value
        tree = after


def test_a_seed_repeats_on_any_number_of_workers():
    answers = []
    for workers in (1, 3):
        component = elimination_component(nx.grid_2d_graph(15, 20))
        search.run(component, Budget(seed=4, workers=workers, effort=0.3))
        answers.append(component.bags.tolist())
    assert answers[0] == answers[1]


@pytest.mark.parametrize(
    ("graph", "value"),
    [
        (nx.cycle_graph(301), 8 * 301 - 15),
        (nx.power(nx.path_graph(303), 3), 100 * 36),
        (nx.complete_bipartite_graph(3, 3000), 1000 * 36),
    ],
)
def test_one_order_solves_simple_shapes(graph, value):
    component = elimination_component(graph)
    search.first_answer(component, Budget())
    assert component.value == value


def test_blocks_whose_bags_are_too_large_to_list_still_count(monkeypatch):
    monkeypatch.setattr(decomposition, "_MOST_MEMBERS", 0)
    monkeypatch.setattr(decomposition, "_FIRST_ROOM", 0)
    component = elimination_component(nx.grid_2d_graph(10, 10))
    search.run(component, Budget(effort=0.01))
    assert component.value < 3000
