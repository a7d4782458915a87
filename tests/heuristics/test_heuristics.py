import itertools
import random
import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._kernels import clock
from forest_complexity._kernels.arrays import distances, from_edges, hanging_sizes
from forest_complexity._kernels.pricing import price, rooted_tree
from forest_complexity._runtime.budget import Budget
from forest_complexity.heuristics import annealer, dissection, local, separators
from forest_complexity.heuristics.annealer import Chain, run_chain
from forest_complexity.heuristics.heights import bags_from
from forest_complexity.heuristics.nested import nested_heights


def shuffled(graph, seed=0):
    order = random.Random(seed).sample(list(graph), len(graph))
    result = nx.empty_graph(order)
    result.add_edges_from(graph.edges)
    return result


@pytest.mark.parametrize("n", [6, 7, 100, 101, 3500])
def test_layering_on_cycles(n):
    assert fc.solve(nx.cycle_graph(n), "layering").value == 8 * n - 13 - n % 2


@pytest.mark.parametrize("m", [2, 3, 6, 17, 64])
def test_layering_on_grids(m):
    value = fc.solve(shuffled(nx.grid_2d_graph(m, m)), "layering").value
    assert value == (2 * m * (2 * m + 1) * (2 * m - 1) - 3) // 3


def test_layering_is_literal():
    graphs = [nx.karate_club_graph(), nx.wheel_graph(16), nx.complete_graph(15), nx.cycle_graph(4)]
    assert [fc.solve(graph, "layering").value for graph in graphs] == [916, 242, 226, 19]


@pytest.mark.parametrize("seed", range(5))
def test_tree_layering_is_exact_on_trees(seed):
    for tree in (nx.random_labeled_tree(300, seed=seed), nx.barabasi_albert_graph(300, 1, seed)):
        result = fc.solve(tree, "tree-layering")
        assert (result.value, result.optimal) == (4 * 300 - 3, True)


def test_siblings_merge_under_a_heavy_parent():
    assert fc.solve(nx.star_graph(40), "tree-layering", [10] + [1] * 40).value <= 1750


def test_blocks_chooses_unequal_blocks():
    assert fc.solve(nx.power(nx.path_graph(12), 4), "blocks").value == 139


@pytest.mark.parametrize(("n", "m"), [(9, 1), (26, 5), (41, 8), (100, 3), (257, 16), (5000, 7)])
def test_blocks_on_shuffled_m_dependent_sequences(n, m):
    assert (
        fc.solve(fc.instances.load(f"m-dependent:{n}:{m}:shuffle=1"), "blocks").value <= 4 * m * n
    )


def test_dissection_beats_layers_on_a_shuffled_grid():
    assert fc.solve(fc.instances.load("grid:100x100:shuffle=1"), "dissection").value < 2_300_000


def test_local_search_comes_near_a_proved_optimum():
    values = (fc.solve(nx.les_miserables_graph(), "local", seed=seed).value for seed in range(3))
    assert any(value <= 1.02 * 2081 for value in values)


@pytest.mark.parametrize("seed", range(30))
def test_every_dissection_and_every_move_keeps_a_tree(seed):
    graph = component_of(*connected_case(seed, 4, 80)).graph
    for kind in dissection.Kind:
        tree = rooted_tree(graph, dissection.dissect(graph, kind, seed, Budget()), 0)
        bags = run_chain(graph, tree.bags, Chain(1e-3, 10, seed), Budget())
        assert price(graph, bags) <= tree.value < np.inf


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hubs", [1, 3])
def test_a_rim_is_cut_evenly_round_its_hubs(seed, hubs):
    spokes, arc = 70, 70
    rim = spokes * (arc + 1)
    wheel = nx.cycle_graph(rim)
    wheel.add_edges_from((rim + hub, v) for hub in range(hubs) for v in range(rim + hub))
    component = component_of(shuffled(wheel, seed))
    dissection.run(component, Budget(seed=seed, effort=0.01))
    assert component.value <= 1.1 * (spokes * (hubs + spokes + arc) ** 2 + arc**2)


def test_eagerness_keeps_cuts_that_do_not_pay_yet():
    graph = component_of(fc.instances.load("grid:30x30")).graph

    def heights(eagerness):
        cutter = separators.contours(graph, np.random.default_rng(0), Budget())
        return nested_heights(graph, cutter, Budget(), eagerness)

    never, paying, eager = map(heights, (0, 1, 2))
    assert np.all(eager <= never) and eager.sum() < paying.sum() <= never.sum()
    assert price(graph, bags_from(graph, paying)) < price(graph, bags_from(graph, eager))


@pytest.mark.parametrize("kind", dissection.Kind)
@pytest.mark.parametrize("largest_cut", [2000, 5000])  # with and without a coarser graph
def test_a_dissection_stopped_at_any_look_gives_a_tree(kind, largest_cut, monkeypatch):
    class StopsAt(threading.Event):
        def is_set(self):
            self.looks -= 1
            return self.looks < 0

    monkeypatch.setattr(separators, "LARGEST_CUT", largest_cut)
    graph = component_of(fc.instances.load("delaunay:700")).graph
    for looks in range(16):
        stop = StopsAt()
        stop.looks = looks
        bags = dissection.dissect(graph, kind, 0, Budget(stop=stop))
        assert price(graph, bags) < np.inf


def test_a_long_sweep_is_broken_off_and_taken_up_again(monkeypatch):
    n = 50_000
    tails = np.repeat(np.arange(n), 8)
    graph = from_edges(tails, (tails + np.tile(np.arange(1, 9), n)) % n, np.ones(n))
    tree = rooted_tree(graph, distances(graph, 0), 0)
    calls, cool = [], annealer.cool

    def counted(state, *arguments):
        calls.append((cool(state, *arguments), int(state.scalars["next_vertex"])))
        return calls[-1][0]

    monkeypatch.setattr(annealer, "cool", counted)
    state = annealer.Annealer(graph)
    state.cool(tree, 1, (0.1, 0.1), 0, Budget())
    assert len(calls) > 1 and calls[0][1] > 0 == calls[-1][1]
    assert max(work for work, _ in calls) < 1.1 * annealer.SLICE
    assert price(graph, state.best()) < np.inf


def test_a_chain_betters_plain_layers():
    graph = component_of(fc.instances.load("delaunay:600")).graph
    bags = bags_from(graph, distances(graph, 0))
    assert price(graph, run_chain(graph, bags, Chain(0.05, 2, 1), Budget())) < 0.9 * price(
        graph, bags
    )


@pytest.mark.parametrize("tick", [0.0005, 0.01, 0.03])
def test_a_chain_follows_the_clock_and_ends_cold(tick, monkeypatch):
    """A round is planned to take 0.0025 s, and on this clock it takes a tick."""
    ends = []

    def cool(self, tree, work, temperatures, seed, budget):
        ends.append(temperatures[1])
        return tree.bags

    monkeypatch.setattr(clock, "now", lambda: len(ends) * tick)
    monkeypatch.setattr(annealer.Annealer, "cool", cool)
    graph = component_of(nx.grid_2d_graph(12, 12)).graph
    run_chain(graph, distances(graph, 0), Chain(0.1, 2, 0), Budget(deadline=1.0))
    assert ends[-1] == pytest.approx(annealer.TUNING.frozen)
    assert 0.09 < clock.now() <= 0.1 + 2 * tick


def test_the_order_of_the_threads_decides_no_tie():
    class Backwards(Budget):
        def each(self, function, items):
            return [function(item) for item in list(items)[::-1]][::-1]

    one, other = (component_of(nx.petersen_graph()) for _ in range(2))
    local.run(one, Budget(effort=0.05))
    local.run(other, Backwards(effort=0.05))
    assert one.value == 98 and one.bags.tolist() == other.bags.tolist()


def test_an_order_from_a_coarser_graph_still_cuts_well(monkeypatch):
    monkeypatch.setattr(separators, "LARGEST_CUT", 3000)
    graph = component_of(fc.instances.load("delaunay:3000")).graph
    order = separators.multilevel_order(graph, np.random.default_rng(0), Budget())
    cutter = separators.by_order(graph, order, 0.7)
    value = price(graph, bags_from(graph, nested_heights(graph, cutter, Budget())))
    assert value < price(graph, distances(graph, 0))


@pytest.mark.parametrize("seed", range(20))
def test_hanging_sizes(seed):
    graph, _ = connected_case(seed, 3, 14)
    expected = [len(graph)] + [len(graph) - 1] * (len(graph) - 1)
    for cut in graph:
        for part in nx.connected_components(nx.restricted_view(graph, [cut], [])):
            for v in part if 0 not in part else ():
                expected[v] = min(expected[v], len(part))
    assert hanging_sizes(component_of(graph).graph, 0).tolist() == expected


def test_a_partition_with_a_cycle_is_never_accepted():
    with pytest.raises(AssertionError, match="no tree"):
        component_of(nx.cycle_graph(5)).offer(np.arange(5))


def test_slow_dissections_leave_a_race_time_to_anneal(monkeypatch):
    """On this clock a dissection takes a twentieth of the limit, and a look at it very little."""
    tries, chains, looks = [], [], itertools.count()
    dissect = dissection.dissect

    def slow_dissect(*arguments):
        tries.append(None)
        return dissect(*arguments)

    def noted_chain(graph, bags, chain, budget):
        chains.append(budget.remaining())
        budget.stop.set()
        return bags

    monkeypatch.setattr(clock, "now", lambda: len(tries) / 20 + next(looks) / 10_000)
    monkeypatch.setattr(dissection, "dissect", slow_dissect)
    monkeypatch.setattr(local, "run_chain", noted_chain)
    local.run(component_of(nx.grid_2d_graph(12, 12)), Budget(deadline=1.0))
    assert len(tries) >= 3
    assert len(chains) == 1 and chains[0] > 0.5
