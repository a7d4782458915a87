"""Each estimate and each kind of problem, against the exact value of that very subproblem.

A wrong rule seldom changes a small graph's optimum, so the tests of whole proofs would miss it.
The estimates run here as plain Python, so that a rule can be inflated without a compile.
"""

import math
import random
from functools import cache

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of
from subproblems import Subproblems

from forest_complexity._exact.branching import cores, estimate, lifts, rules, sets, state
from forest_complexity._exact.search.shared import Shared
from forest_complexity._exact.search.stack import Stack
from forest_complexity._exact.search.vertex_sets import as_words, from_words, members


@pytest.fixture
def plain_python(monkeypatch):
    """Python's integers stand in for the compiled sets."""
    plain = {
        "load": lambda width, words: from_words(words),
        "store": lambda words, bits: np.copyto(words, as_words([bits])[0]),
        "first": lambda bits: (bits & -bits).bit_length() - 1,
        "only_first": lambda bits: bits & -bits,
        "but_first": lambda bits: bits & (bits - 1),
        "size": int.bit_count,
    }
    for module in (cores, estimate, lifts, sets):
        for name in plain.keys() & vars(module).keys():
            monkeypatch.setattr(module, name, plain[name])


class Case:
    """A seeded graph, a bag in it, and the vertices below."""

    def __init__(self, seed, most):
        self.rng = rng = random.Random(seed)
        graph, weights = connected_case(seed, 5, most)
        weights = weights or [1] * len(graph)
        anchor = rng.randrange(len(graph))
        if seed % 2:  # a heavy vertex elsewhere lets the subtrees be deep
            graph.add_edge(anchor, len(graph))
            weights = [*weights, sum(weights)]
        self.exact, arrays = Subproblems(graph, weights), component_of(graph, weights).graph
        shared = Shared(arrays, 10**6)
        shared.find_cuts(anchor)
        self.stack = Stack(shared)
        self.stack.anchor_at(anchor)
        self.anchor, self.top = anchor, 1 << anchor | self.some(self.exact.everything, 0.1)
        self.top |= (seed % 2) << (len(graph) - 1)
        self.inside = self.exact.everything & ~self.top
        self.bag = self.exact.load[self.top & self.exact.around[self.inside] | 1 << anchor]
        self.bag += rng.choice([0, 0, 1, 3]) * max(weights[:-1])
        self.pair = self.bag + rng.choice([0, 1, 4]) * rng.choice(weights[:-1])
        arrays = self.stack.search._asdict()
        self.search = self.stack.search._replace(
            status=np.array([arrays["status"]]).view(np.recarray)[0],
            **{
                k: a.view(np.recarray)
                for k, a in arrays.items()
                if np.ndim(a) == 1 and k != "width"
            },
        )

    def some(self, bits, chance):
        return sum(1 << v for v in members(bits) if self.rng.random() < chance)


def lift_audit(seed):
    case = Case(seed, 10)
    free = case.some(case.inside, case.rng.choice([0, 0.5, 1, 1]))

    def estimated():
        search, option = case.search, case.search.lift_options[0]
        rate = lifts.begin_lift(search, option, case.inside, case.exact.near(case.inside), free)
        return estimate.estimate_lift(search, option, case.bag, case.pair, rate)

    return estimated, case.exact.lift(case.inside, free, case.bag, case.pair)


def core_audit(seed):
    case = Case(seed, 8)
    core = case.some(case.inside, 0.15)
    free = case.some(case.inside & ~core, case.rng.choice([0, 0.3, 0.7]))
    bag, pair = case.bag + case.exact.load[core], case.pair + case.exact.load[core]
    above = case.rng.choice([None, pair])

    def estimated():
        case.stack.pose(state.BAG, 0, case.inside, case.bag, case.pair, math.inf)
        search, frame = case.search, case.search.frames[0]
        option = cores._begin(search, frame, core, free)
        if not cores._grow_cluster(search, frame, option, above or 0):
            return 0
        return estimate.estimate_core(search, frame, option, above or 0)

    # Vertices that could not part two components leave `free` before the estimate is made.
    estimated()
    left_free = free & from_words(case.search.core_options[0].free)
    return estimated, case.exact.two_children(case.inside & ~core, left_free, bag, above)


def first_edges_audit(seed):
    case = Case(seed, 9)
    flat = case.exact.near(case.inside)
    parts = case.exact.components(flat)

    def estimated():
        frame = case.search.frames[0]
        frame.kind, frame.first_part, frame.end_part = state.GROUP, 0, len(parts)
        case.search.parts.near_weight[: len(parts)] = [case.exact.load[part] for part in parts]
        return estimate.estimate_first_edges(case.search, frame, case.bag)

    return estimated, case.exact.hang(flat, case.bag)


@cache
def audits():
    kinds = [(lift_audit, 900), (core_audit, 400), (first_edges_audit, 40)]
    return [(audit.__name__, seed, *audit(seed)) for audit, count in kinds for seed in range(count)]


def first_failure():
    failures = ((kind, seed) for kind, seed, guess, exact in audits() if guess() > exact)
    return next(failures, None)


def test_no_estimate_is_above_its_subproblem(plain_python):
    assert first_failure() is None


def inflated(rule):
    return lambda *given: rule(*given) + 0.25 * abs(rule(*given))


INFLATIONS = {
    "growth": inflated,
    "tolls": inflated,
    "filled": lambda rule: lambda *given: 0.25 * rule(*given),  # it is a saving
    "heavy_child": inflated,
    "two_children": lambda rule: lambda *given: (1.1 * rule(*given)[0], rule(*given)[1]),
    "pulled_up": inflated,
    "second_level": inflated,
    "shed": inflated,
    "packed": inflated,
    "rounded": lambda rule: lambda *given: rule(*given) + 1,
}


def test_every_rule_has_an_inflation():
    found = {
        name for name, f in vars(rules).items() if getattr(f, "__module__", "") == rules.__name__
    }
    assert found - {"_over"} == set(INFLATIONS)


@pytest.mark.parametrize("name", INFLATIONS)
def test_inflating_any_rule_fails_the_audit(name, plain_python, monkeypatch):
    audits()
    monkeypatch.setattr(rules, name, INFLATIONS[name](getattr(rules, name)))
    assert first_failure() is not None


@pytest.mark.parametrize("kind", [state.BAG, state.LIFT, state.GROUP])
def test_each_compiled_problem_is_exact_just_above_its_answer(kind):
    for seed in range(150):
        case, last_term = Case(seed, 10), seed // 2 % 2 * (kind != state.LIFT)
        exact, inside, bag = case.exact, case.inside, case.bag
        if kind == state.BAG:
            answer = exact.bag(inside, bag, case.pair, last_term)
        elif kind == state.LIFT:
            answer = exact.lift(inside, inside, bag, case.pair)
        else:
            answer = exact.hang(inside, bag, last_term)
        for ceiling in (answer, answer + 1, math.inf):
            case.stack.pose(
                kind, last_term, inside, bag, case.pair * (kind != state.GROUP), ceiling
            )
            case.stack.advance(10**9)
            assert case.stack.status["answer"] == answer, seed


@pytest.mark.parametrize("seed", range(12))
def test_least_cuts(seed):
    graph, weights = connected_case(seed, 8, 16)
    shared = Shared(component_of(graph, weights).graph, 10**6)
    shared.find_cuts(0)
    shared.find_cuts(3)
    split = nx.DiGraph([((u, "out"), (v, "in")) for u, v in graph.to_directed().edges])
    split.add_edges_from(
        ((v, "in"), (v, "out"), {"capacity": shared.graph.weights[v]}) for v in graph
    )
    assert shared.cuts[3].tolist() == [
        0 if v == 3 or v in graph[3] else nx.maximum_flow_value(split, (3, "out"), (v, "in"))
        for v in graph
    ]
