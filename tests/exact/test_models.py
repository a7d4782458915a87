"""The two exact models, mostly from the poorest start, so that they do the work themselves."""

import random
import signal
import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import brute_force, partitions, random_case, value_of
from scipy.sparse import csr_array

import forest_complexity as fc
from forest_complexity._exact.models import cpsat, milp
from forest_complexity._exact.models.pairwise import Pairwise, size
from forest_complexity._exact.models.solving import News, solve_model
from forest_complexity._kernels.arrays import from_edges
from forest_complexity._kernels.pricing import rooted_tree
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component
from forest_complexity._runtime.supervise import follow

both = pytest.mark.parametrize("backend", [cpsat.CpSat, milp.Scip])
methods = pytest.mark.parametrize("method", ["cpsat", "milp"])

WEIGHTS = {
    "unit": lambda rng: 1,
    "zeros": lambda rng: rng.randint(0, 3),
    "wide": lambda rng: rng.choice([0, 1, 3, 10**4, 10**7 + 1]),
    "nearly equal": lambda rng: 10**6 + rng.randint(0, 2),
    "huge": lambda rng: rng.randrange(2**48),
}


def connected(seed, n):
    rng = random.Random(seed)
    graph = nx.gnm_random_graph(n, rng.randint(0, n), seed=seed)
    graph.add_edges_from((v, rng.randrange(v)) for v in range(1, n))
    return graph


def one_bag(graph, weights=None):
    graph = nx.convert_node_labels_to_integers(graph)
    tails, heads = np.array(graph.edges, np.int32).T
    return Component(from_edges(tails, heads, np.array(weights or [1] * len(graph), float)))


def pairwise(graph):
    return Pairwise(csr_array(nx.to_numpy_array(graph)))


@both
@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("seed", range(4))
def test_from_one_bag_the_model_alone_reaches_brute_force(backend, kind, seed):
    graph, rng = connected(seed, 3 + seed), random.Random(seed)
    weights = [WEIGHTS[kind](rng) for _ in graph]
    component = one_bag(graph, weights)
    solve_model(component, Budget(workers=1 + seed % 2, seed=seed), backend)
    optimum = brute_force(graph, weights)
    assert component.proved
    assert component.argument == backend.name or optimum == 0
    assert component.lower <= float(optimum)
    assert component.value == (optimum if optimum < 2**53 else pytest.approx(optimum, rel=1e-9))


@both
@pytest.mark.parametrize(
    ("graph", "weights", "optimum"),
    [
        (nx.grid_2d_graph(3, 3), None, 69),
        (nx.star_graph(5), [10, 1, 1, 1, 1, 1], 225),
        (nx.path_graph(2), None, 4),
    ],
)
def test_known_values_from_one_bag(backend, graph, weights, optimum):
    component = one_bag(graph, weights)
    solve_model(component, Budget(), backend)
    assert component.value == component.lower == optimum


def test_cpsat_proves_the_florentine_families():
    result = fc.solve(nx.florentine_families_graph(), "cpsat")
    assert (result.value, result.optimal, result.lower_bound_argument) == (124, True, "cpsat")


@methods
@pytest.mark.parametrize("seed", range(12))
def test_solve_agrees_with_brute_force(method, seed):
    graph, weights = random_case(seed, least=4, most=6)
    result = fc.solve(graph, method, weights)
    assert result.optimal
    assert result.value == pytest.approx(float(brute_force(graph, weights)), rel=1e-9)


@methods
@pytest.mark.parametrize("n", [0, 1, 3])
def test_graphs_without_edges(method, n):
    result = fc.solve(nx.empty_graph(n), method)
    assert (result.value, result.optimal) == (n, True)


@pytest.mark.parametrize("seed", range(3))
def test_every_tree_of_bags_is_a_solution_that_costs_its_value(seed):
    """No row, the valid inequalities included, cuts off a partition."""
    graph, weights = connected(seed, 6), [3, 0, 1, 7, 2, 2]
    model, arrays = pairwise(graph), one_bag(graph, weights).graph
    blocks, costs = list(model.constraints()), model.costs(weights)
    for bags in partitions(6):
        value = value_of(graph.edges, weights, bags)
        if value is None:
            continue
        tree = rooted_tree(arrays, np.array(bags, np.int32), int(model.order[0]))
        x = model.encode(tree.bags, tree.parent, tree.load.argmin())
        assert costs @ x == value == value_of(graph.edges, weights, model.decode(x).tolist())
        assert ((x >= 0) & (x <= model.upper)).all()
        assert all((matrix @ x[: matrix.shape[1]] <= limit).all() for matrix, limit in blocks)


@pytest.mark.parametrize("n", [2, 3, 4, 12])
def test_the_stated_size_is_enough(n):
    for graph in (nx.path_graph(n), nx.complete_graph(n)):
        rows = sum(block.matrix.shape[0] for block in pairwise(graph).constraints())
        assert rows <= size(n, graph.number_of_edges())


@methods
def test_a_model_too_large_is_refused_with_advice(method):
    with pytest.raises(fc.InputError, match=r"900 vertices needs about [\d,]+ GB.*method auto"):
        fc.solve(nx.grid_2d_graph(30, 30), method)
    with pytest.raises(fc.InputError, match=r"memory limit is 0\.001 GB"):
        fc.solve(nx.petersen_graph(), method, memory_limit=10**6)


@methods
def test_a_time_limit_leaves_a_certificate_and_a_true_lower_bound(method, capfd):
    graph, handler = nx.grid_2d_graph(5, 5), signal.getsignal(signal.SIGINT)
    fc.solve(nx.petersen_graph(), method, time_limit=0.1)  # the compile's notice is not at issue
    capfd.readouterr()
    result = fc.solve(graph, method, time_limit=1)
    assert result.lower_bound < 329 <= result.value == fc.check(graph, result.certificate)
    assert signal.getsignal(signal.SIGINT) is handler
    assert capfd.readouterr() == ("", "")


@both
@pytest.mark.parametrize("moment", ["add_rows", "minimise"])
def test_a_stop_ends_a_search_that_would_take_hours(backend, moment):
    budget = Budget()

    def stop_then_go_on(self, *arguments):
        budget.stop.set()
        return getattr(backend, moment)(self, *arguments)

    component = one_bag(nx.grid_2d_graph(5, 5))
    solve_model(component, budget, type("Stopping", (backend,), {moment: stop_then_go_on}))
    for thread in threading.enumerate():
        if thread.name == "forest-complexity" and not thread.daemon:
            thread.join()
    assert component.lower < 329 <= component.value


def test_a_deaf_back_end_is_left_behind_with_its_news_kept():
    budget, release = Budget(), threading.Event()

    def minimise(tell):
        tell(News(5))
        budget.stop.set()
        release.wait()

    try:
        assert list(follow(minimise, lambda: None, budget)) == [News(5)]
    finally:
        release.set()


def test_a_back_ends_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(follow(lambda tell: 1 / 0, lambda: None, Budget()))
