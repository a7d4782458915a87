"""Each step of the size recursion against what it claims, and the whole against optima."""

import itertools
import random
import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._lower_bounds import connectivity, size_kernels, sizes
from forest_complexity._lower_bounds.closed_forms import prove_connectivity
from forest_complexity._lower_bounds.rounding import in_units
from forest_complexity._lower_bounds.sizes import Terminals
from forest_complexity._runtime.budget import Budget


def recursed(graph, weights=None, **budget):
    component = component_of(graph, weights)
    level = connectivity.levels(component.graph, Budget())
    for _ in sizes.rounds(component, level, Budget(**budget)):
        pass
    return component.lower


def some_terminals(graph, rng):
    heavy = np.flatnonzero(graph.weights).tolist()
    return np.array(rng.sample(heavy, rng.randint((len(heavy) + 1) // 2, len(heavy))), np.int32)


@pytest.mark.parametrize("seed", range(40))
def test_every_bag_is_as_heavy_as_the_flow_says(seed):
    rng, network = random.Random(seed), connected_case(seed, 5, 9)[0]
    network = nx.convert_node_labels_to_integers(network)
    weights = [rng.choice([[1], [1, 2, 5], [0, 3, 4]][seed % 3]) if v else 1 for v in network]
    graph = component_of(network, weights).graph
    terminals, mass = some_terminals(graph, rng), np.zeros(graph.n)
    mass[terminals] = graph.weights[terminals]
    stars = sizes.Routing(graph, mass, np.ceil(mass.sum() * rng.choice([1, 0.6])), terminals)
    stars.advance(rng.choice([0.5, 30]), Budget())
    masses = size_kernels.mass_ranges(mass.sum(), rng.choice([1, 1.5]))
    least = sizes.least_bags(stars, masses)
    for size in range(1, graph.n):
        for bag in itertools.combinations(network, size):
            rest = network.subgraph(set(network) - set(bag))
            parts = [mass[list(part)].sum() for part in nx.connected_components(rest)]
            for count in range(1, len(parts) + 1):
                for below in itertools.combinations(parts, count):
                    j, k = np.searchsorted(masses.high, [sum(below), max(below)])
                    assert least[j, k] <= graph.weights[list(bag)].sum()


def cheapest_tree(total, need, cut):
    """The recursion on whole numbers, with no ranges and no rates. All weight is mass."""
    below = {}  # (weight of a bag, mass below it) → the least cost there

    def edge(parent, child):
        return (parent + child) ** 2 - 4 * min(parent, cut) * child

    def subtree(parent, mass):
        return min(edge(parent, w) + below[w, mass - w] for w in range(1, mass + 1))

    for weight in range(1, total + 1):
        below[weight, 0] = 0
    hung = {weight: [0] for weight in range(1, total + 1)}
    for mass in range(1, total):
        for weight in range(1, total - mass + 1):
            hung[weight].append(subtree(weight, mass) if 2 * mass <= total else np.inf)
            best, packs = np.inf, [0] + [np.inf] * mass
            for largest in range(1, mass + 1):
                for m in range(largest, mass + 1):
                    packs[m] = min(packs[m], packs[m - largest] + hung[weight][largest])
                if weight >= need(mass, largest):
                    best = min(best, hung[weight][largest] + packs[mass - largest])
            below[weight, mass] = best
    roots = [below[w, total - w] - 4 * cut * w for w in range(1, total)]
    return min(*roots, total**2 - 4 * cut * total)


@pytest.mark.parametrize("seed", range(12))
def test_ranges_never_lift_the_recursion(seed):
    rng = random.Random(seed)
    total, cut, scale, power = rng.randint(20, 44), seed % 3, rng.uniform(0.3, 2), rng.random()

    def need(mass, largest):
        return np.maximum(1, np.floor(scale * (mass - largest / 2).clip(0) ** power))

    exact = cheapest_tree(total, lambda s, x: need(np.float64(s), x), cut)
    for ratio in (1, 1.15, 1.3, 1.5):
        masses = size_kernels.mass_ranges(total, ratio)
        least = need(masses.low[:, None], np.minimum(masses.high, masses.high[:, None]))
        found = size_kernels.least_cost(masses, least, total, ratio, cut)
        assert found <= exact
        assert ratio > 1 or found + 4 * cut * total >= 0.7 * (exact + 4 * cut * total)


@pytest.mark.parametrize("seed", range(60))
def test_no_choice_of_terminals_exceeds_the_optimum(seed):
    rng = random.Random(seed)
    network, weights = connected_case(seed, 6, 20)
    if seed % 2:
        network = nx.random_regular_graph(rng.choice([3, 4, 5]), 2 * rng.randint(5, 10), seed)
        network.add_edges_from([*nx.utils.pairwise(list(network)), (0, -1), (-1, -2)])
        weights = [rng.choice([2, 2, 3]) for _ in network] if seed % 4 == 1 else None
    graph = in_units(component_of(network, weights).graph)[0]
    optimum = fc.solve(network, "search", graph.weights.tolist()).value
    level, budget = connectivity.levels(graph, Budget()), Budget(effort=100)
    for _ in range(3):
        trial = Terminals(graph, level, some_terminals(graph, rng), 10**9)
        trial.deepen(20, budget, 0)
        assert trial.price(rng.choice([1.01, 1.3]), budget) <= optimum


@pytest.mark.parametrize(
    ("graph", "weights"),
    [
        (nx.LCF_graph(24, [12, 7, -7], 8), None),
        (nx.LCF_graph(24, [12, 7, -7], 8), [10**9 + v for v in range(24)]),
        (nx.random_regular_graph(4, 26, seed=1), None),
        (nx.random_regular_graph(4, 26, seed=1), [2, 3] * 13),
    ],
)
def test_on_small_expanders_it_is_the_best_argument_and_still_true(graph, weights):
    others = component_of(graph, weights)
    prove_connectivity(others, Budget())
    optimum = fc.solve(graph, "search", weights).value
    assert others.lower < recursed(graph, weights, effort=0.1) <= optimum


def test_a_long_tail_does_not_hide_an_expander():
    graph = nx.random_regular_graph(4, 200, seed=1)
    alone = recursed(graph, effort=0.1)
    nx.add_path(graph, range(199, 300))
    assert recursed(graph, effort=0.3) > 0.8 * alone > 6000


def test_a_stop_ends_the_routing(monkeypatch):
    stop, calls, send = threading.Event(), [], sizes.send
    monkeypatch.setattr(sizes, "send", lambda *a: calls.append(stop.set()) or send(*a))
    recursed(nx.grid_2d_graph(30, 30), effort=100, stop=stop)
    assert len(calls) == 1
