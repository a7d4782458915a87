"""Whole proofs by the search alone, with no heuristic or closed form to lean on."""

import random
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from brute_force import brute_force, by_subsets, connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._exact.search import lane as lane_module
from forest_complexity._exact.search.crew import Audit
from forest_complexity._exact.search.lane import Lane, Report
from forest_complexity._exact.search.prover import Prover
from forest_complexity._exact.search.symmetry import Symmetry
from forest_complexity._kernels.pricing import price
from forest_complexity._proofs import referee
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.transcript import Round


@pytest.fixture(autouse=True)
def early_cuts(monkeypatch):
    """So that tolls count on small graphs too."""
    monkeypatch.setattr(
        lane_module, "TUNING", replace(lane_module.TUNING, steps_for_cuts=0, steps_for_calls=20)
    )


def least_below(goal, graph, weights=None, symmetric=False, memory=10**7, restart_every=None):
    """What one round finds, and its checker accepts. Its jobs may restart after so many steps."""
    graph = component_of(graph, weights).graph
    audit, lane = Audit(graph, None, None), Lane(graph, memory, earlier=10**7)
    lane._next_look = 0 if symmetric else np.inf
    audit.begin(Round(goal, 0, 0))
    while jobs := audit.open_cases([()]):
        lane.assign(jobs)
        while lane.busy:
            report = lane.advance(goal, restart_every or 10**9, Budget())
            audit.accept(0, report)
            if report.found:
                assert price(graph, report.bags) == report.goal < goal
                goal = report.goal
            if restart_every and audit.open_cases([()]) != jobs:
                break
    assert audit.standing()[:2] == (True, goal)
    return goal


def assert_tight(graph, weights, optimum, **options):
    """With the goal just above Λ, any rule that prunes too much loses the optimum."""
    one_bag = sum(weights or [1] * len(graph)) ** 2
    assert least_below(min(optimum + 1, one_bag), graph, weights, **options) == optimum


def shuffled(graph, weights, seed):
    """The same graph in another order, which changes the anchors and every branch."""
    order = random.Random(seed).sample(list(graph), len(graph))
    copy = nx.Graph()
    copy.add_nodes_from(order)
    copy.add_edges_from(graph.edges)
    return copy, weights and [weights[v] for v in order]


def test_every_connected_graph_up_to_six_vertices():
    graphs = [g for g in nx.graph_atlas_g() if 2 <= len(g) <= 6 and nx.is_connected(g)]
    assert len(graphs) == 142
    for graph in graphs:
        assert brute_force(graph) == by_subsets(graph)
        assert_tight(graph, None, brute_force(graph))
        assert_tight(graph, None, brute_force(graph), symmetric=True)


@pytest.mark.parametrize("seed", range(90))
def test_seeded_graphs_with_zero_and_wide_weights(seed):
    graph, weights = connected_case(seed, 7, 11)
    assert_tight(graph, weights, by_subsets(graph, weights), symmetric=seed % 2)


@pytest.mark.parametrize("seed", range(30))
def test_larger_graphs_in_any_order_and_with_their_jobs_moved(seed):
    graph, weights = connected_case(seed, 14, 22)
    optimum = fc.solve(graph, "search", weights).value
    assert_tight(*shuffled(graph, weights, seed), optimum)
    assert_tight(graph, weights, optimum, restart_every=40)


@pytest.mark.parametrize(
    "graph",
    [
        nx.wheel_graph(20),
        nx.grid_2d_graph(4, 6),
        nx.hypercube_graph(4),
        nx.circular_ladder_graph(11),
        nx.dodecahedral_graph(),
        nx.frucht_graph(),  # regular, with no symmetry
        nx.balanced_tree(2, 3),
        nx.windmill_graph(5, 4),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_symmetry_changes_no_value(graph, weighted):
    weights = [1 + 2 * (v % 5 == 0) for v in range(len(graph))] if weighted else None
    optimum = least_below(sum(weights or [1] * len(graph)) ** 2, graph, weights)
    assert_tight(graph, weights, optimum, symmetric=True)


def test_mirrors_are_the_automorphisms():
    for graph in (nx.petersen_graph(), nx.frucht_graph(), nx.wheel_graph(9), nx.heawood_graph()):
        maps = {tuple(image[v] for v in graph) for image in nx.vf2pp_all_isomorphisms(graph, graph)}
        symmetry = Symmetry(component_of(graph).graph, 10**4, Budget())
        rows = symmetry.mirrors(np.zeros(len(graph)), 1000)[2]
        assert sorted(map(tuple, rows.tolist())) == sorted(maps - {tuple(graph)})


def test_mirrors_save_work(monkeypatch):
    works = []
    for first_look in (1000, np.inf):
        monkeypatch.setattr(
            lane_module, "TUNING", replace(lane_module.TUNING, worth_symmetry=first_look)
        )
        prover = Prover(component_of(nx.wheel_graph(40)), Budget(memory=10**8))
        prover.run(Budget())
        works.append((prover.component.lower, prover.work))
    assert works[0][0] == works[1][0]
    assert 2 * works[0][1] < works[1][1]


@pytest.mark.parametrize("seed", range(8))
def test_rounding_of_real_weights_never_passes_a_lower_bound_for_a_solution(seed):
    rng = random.Random(seed)
    for case in range(100):
        graph = nx.path_graph(6) if case % 2 else connected_case(rng.randrange(10**6), 4, 7)[0]
        weights = [rng.uniform(1, 2) for _ in graph]
        result = fc.solve(graph, "search", weights)
        assert result.optimal
        assert result.value == pytest.approx(by_subsets(graph, weights), rel=1e-9)


def test_forgetting_every_lemma_changes_no_answer():
    assert_tight(nx.grid_2d_graph(5, 5), None, 329, memory=1)


def test_the_lemmas_keep_to_their_memory():
    prover = Prover(component_of(nx.grid_2d_graph(7, 7)), Budget(memory=10**5))
    prover.run(Budget())
    (lane,), (checker,) = prover._crew._parked, prover._crew.audit.piece.lanes.values()
    tables = lane._stack.search, lane._reader.search, checker._state
    assert prover.component.lower == 909
    assert 10**4 < sum(each.lemmas.nbytes + each.newest.nbytes for each in tables) <= 10**5


def test_the_search_outlives_a_memory_error(monkeypatch):
    sizes = []

    class Scarce:
        def __getattr__(self, name):
            return getattr(np, name)

        def empty(self, size, kind):
            if "older" in (np.dtype(kind).names or ()) and size > 8:
                sizes.append(size)
                raise MemoryError
            return np.empty(size, kind)

    monkeypatch.setattr(lane_module, "_FIRST_LEMMAS", 8)
    monkeypatch.setattr(lane_module, "np", Scarce())
    result = fc.solve(nx.grid_2d_graph(6, 6), "search", workers=1)
    assert (result.value, result.optimal) == (571, True)
    assert sizes


@pytest.mark.parametrize("seed", [1, 5, 6])
def test_agrees_with_cpsat(seed):
    graph, weights = connected_case(seed, 10, 11)
    assert fc.solve(graph, "search", weights).value == fc.solve(graph, "cpsat", weights).value


def test_a_paused_search_leaves_true_lower_bounds_and_goes_on():
    component = component_of(nx.grid_2d_graph(6, 6))
    prover, lowers = Prover(component, Budget(memory=10**7)), set()
    while not component.proved:
        prover.run(Budget(), 500)
        lowers.add(component.lower)
    assert len(lowers) > 5
    assert max(lowers) == component.value == 571


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_share_a_proof(threads):
    component = component_of(nx.grid_2d_graph(7, 7))
    prover = Prover(component, Budget(memory=10**7))
    prover.run(Budget(), threads=threads)
    assert (component.value, component.lower, prover.notebook.open_round) == (909, 909, None)


def prunes_too_soon(lane, goal, *rest, advance=Lane.advance):
    return advance(lane, 0.9 * goal, *rest)._replace(goal=goal, found=False)


def calls_every_case_dead(lane, *rest, advance=Lane.advance):
    report = advance(lane, *rest)
    bound, dead = ((op << 13).to_bytes(2, "little") for op in (referee.BOUND, referee.DEAD))
    return report._replace(records=[(r, steps.replace(bound, dead)) for r, steps in report.records])


def drops_a_job(lane, goal, *_):
    lane.assign([])
    return Report([], 1, goal)


@pytest.mark.parametrize("bug", [prunes_too_soon, calls_every_case_dead, drops_a_job])
def test_a_faulty_search_is_refused_and_what_was_accepted_stands(bug, monkeypatch, caplog):
    graph, real = nx.grid_2d_graph(6, 6), Lane.advance

    def advance(lane, goal, *rest):
        return (bug if goal > 500 else real)(lane, goal, *rest)

    monkeypatch.setattr(Lane, "advance", advance)
    result = fc.solve(graph, "search")
    assert 420 < result.lower_bound < 571 <= result.value == fc.check(graph, result)
    assert (result.optimal, result.lower_bound_argument) == (False, "search")
    assert caplog.text.count("That is a bug in forest-complexity") == 1


def test_a_search_that_misprices_its_solution_fails_loudly(monkeypatch):
    monkeypatch.setattr(Lane, "advance", lambda *_: Report([], 1, 99, True, np.zeros(34, int)))
    with pytest.raises(AssertionError, match="found 99, but its bags cost 1156"):
        fc.solve(nx.karate_club_graph(), "search")


@pytest.mark.parametrize("size", [70, 140, 250])
def test_wide_sets_agree_with_narrow_ones(size):
    """Pendant vertices of no weight change no value, and spread the others over every word."""
    for seed in range(6):
        graph, weights = connected_case(seed, 8, 11)
        weights = weights or [1] * len(graph)
        optimum, first = by_subsets(graph, weights), len(graph)
        graph.add_edges_from((0, v) for v in range(first, size))
        assert_tight(*shuffled(graph, weights + [0] * (size - first), seed), optimum)


@pytest.mark.parametrize(
    ("graph", "optimum"), [(nx.path_graph(200), 4 * 200 - 3), (nx.ladder_graph(66), 8 * 132 - 13)]
)
def test_more_than_128_vertices(graph, optimum):
    assert_tight(graph, None, optimum)


@pytest.mark.parametrize(
    ("graph", "optimum"), [(nx.ladder_graph(60), 947), (nx.grid_2d_graph(3, 40), 1401)]
)
def test_strips_take_few_steps_though_their_anchors_come_late(graph, optimum):
    component = component_of(graph)
    Prover(component, Budget(memory=10**8)).run(Budget(), steps=2 * 10**6)
    assert component.lower == component.value == optimum


def test_too_many_vertices_are_refused():
    with pytest.raises(fc.InputError, match=r"256 vertices.*400: use the method auto"):
        fc.solve(nx.grid_2d_graph(20, 20), "search")
