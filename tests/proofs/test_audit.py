"""A dishonest prover tries every step, and the checker's states are compared with brute force."""

import itertools
import math
import random
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

import networkx as nx
import pytest
from brute_force import by_subsets, connected_case, glued_case
from case_values import CaseValues
from components import component_of

from forest_complexity._exact.search.flows import flows_from
from forest_complexity._proofs import referee
from forest_complexity._proofs.compiled import CompiledLane
from forest_complexity._proofs.referee import BOUND, BRANCH, CORE, DEAD, MIRROR, NEXT, PROVE, RECALL

SHAPES = [nx.cycle_graph(8), nx.ladder_graph(4), nx.wheel_graph(7), nx.star_graph(6)]
SHAPES += [nx.path_graph(8), nx.complete_bipartite_graph(2, 5), nx.hypercube_graph(3)]
SHAPES += [nx.Graph([(0, 1), (0, 2), (0, 3), (0, 4), (1, 5), (2, 6), (3, 7)])]
SHAPES += [nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (0, 4), (0, 5), (0, 6), (4, 5), (5, 6)])]
SHAPES += [nx.Graph([(0, 1), (0, 2), (0, 3), (1, 4), (2, 4), (3, 4), (4, 5), (4, 6), (4, 7)])]
GRAPHS = 240


class Unsound(Exception):
    pass


def expect(condition):
    if not condition:
        raise Unsound


@cache
def subject(seed):
    """A small graph, with its true values and the records of its flows and mirrors."""
    rng = random.Random(seed)
    graph, weights = (glued_case if seed % 3 == 0 else connected_case)(seed // 3, 6, 8)
    if seed % 3 == 1:
        graph = nx.convert_node_labels_to_integers(SHAPES[seed // 3 % len(SHAPES)])
        weights = [rng.choice([[1], [2, 3], [1, 2, 5, 30]][seed // 3 % 3]) for _ in graph]
    weights = weights or [1] * len(graph)
    if seed % 4 == 0:  # so that the other vertices are under half of the weight
        weights[0] = sum(weights)
    around, arrays = [set(graph[v]) for v in range(len(graph))], component_of(graph, weights).graph
    records = [["flow", 0, v, flows_from(arrays, v)[1].tolist()] for v in range(len(graph))]
    maps = itertools.islice(nx.vf2pp_all_isomorphisms(graph, graph), 50)
    images = [[image[v] for v in range(len(graph))] for image in maps]
    images = [image for image in images if [weights[v] for v in image] == weights]
    records.append(["mirrors", 0, images[-len(graph) :], []])
    return around, weights, records, CaseValues(around, weights), by_subsets(graph, weights)


def begun(module, lane_type, seed):
    around, weights, records, _, _ = subject(seed)
    piece = module.Piece(around, weights, lane_type)
    for record in records:
        piece.read(record)
    piece.lane(0).begin(())
    return piece.lane(0)


def allowed_steps(lane, case):
    """Each step that replaces the case, with the cases that it gives."""
    stages = lane.in_core, lane.in_parts, lane.in_extras, lane.in_groups, lambda *_: None
    for op, x in itertools.product((BRANCH, DEAD, MIRROR, NEXT), range(len(lane.w) + 1)):
        is_plain = op == NEXT or case.stage == referee.GROUPS
        if not (x and is_plain) and (found := stages[case.stage](case, op, x)) is not None:
            yield op, x, found


def any_problem(module, lane, values, rng):
    """The first cases of a problem whose bags may weigh anything."""
    anchor = rng.choice([0, 0, rng.randrange(len(lane.w))])
    inside = lane.all & ~(1 << anchor | 1 << rng.randrange(2 * len(lane.w)))
    b, q = (rng.choice([0, 1, 2, 3, 5, 8]) * rng.choice([1, *lane.w[1:]]) for _ in range(2))
    b = max(b, lane.lightest)
    problem = rng.choice([referee.BAG, referee.LIFT, referee.GROUP]), inside, b, q, rng.randrange(2)
    lane.cases, lane.proving = [], []
    lane.prove(module.Term(inside, 0, problem, 0), anchor)
    expect(min(lane.least, *map(values.case, lane.cases)) <= values.problem(*problem))
    parts = lane.parts(referee.LIFT, lane.cases[0])
    if lane.cases[0].many and len(parts) > 1:  # walks seldom get as far as extras
        split = lane.cases[0]._replace(stage=referee.PARTS, terms=parts, waiting=len(parts))
        return [*lane.cases, *lane.in_parts(split, NEXT, 0) * 3]
    return lane.cases


def audit(module, seed, states=100):
    """Walk at random. No bound may pass a true value, and no step may lose the best solution."""
    (*_, values, optimum), rng = subject(seed), random.Random(seed)
    lane = begun(module, module.Lane, seed)
    root = lane.cases[0]
    expect(min(values.case(root), lane.total**2) == optimum)
    # With each case goes the least true value of those before it that a mirror may point to.
    waiting = [(root, math.inf)]
    for _ in range(states):
        if not waiting or rng.random() < 0.08:
            waiting = [(case, math.inf) for case in any_problem(module, lane, values, rng)]
        case, earlier = waiting.pop(rng.randrange(len(waiting) // 2, len(waiting)))
        truth = values.case(case)
        expect(lane.bound(case) <= truth)
        expect(all(term.low <= values.term(term) for term in case.terms))
        steps = list(allowed_steps(lane, case))
        for op, v, found in steps:
            if op == MIRROR and case.stage != CORE:  # what lifts v has its like in a case before
                expect(earlier <= values.case(lane.joined(case, v)._replace(some=False)))
            expect(min([earlier if op == MIRROR else math.inf, *map(values.case, found)]) <= truth)
        for op, _, found in rng.sample(steps, min(len(steps), 2)):
            before = earlier if case.stage == CORE or op == MIRROR else math.inf
            if op == BRANCH:
                waiting.append((found[1], before))
                before, found = min(before, values.case(found[1])), found[:1]
            waiting += [(each, before) for each in found]
        term = rng.choice(case.terms or [None])
        if term and 0 < term.problem[1] < lane.all:
            lane.cases, lane.proving = [case], []
            lane.prove(term, case.anchor)
            expect(
                min(lane.least, *map(values.case, lane.cases[1:])) <= values.problem(*term.problem)
            )
            waiting += [(each, math.inf) for each in lane.cases[1:]]


def test_every_state_of_the_checker_is_true():
    for seed in range(GRAPHS):
        audit(referee, seed)


def follow_at_random(module, seed, steps=400):
    """Yield the lane after each of many allowed steps, which prove and recall lemmas too."""
    lane, rng = begun(module, module.Lane, seed), random.Random(seed)
    for _ in range(steps):
        if not lane.cases:
            lane.begin(())
            yield lane, None
        case = lane.cases[-1]
        options = [(op, x) for op, x, _ in allowed_steps(lane, case)] * 2
        for x, term in enumerate(case.terms):
            options += [(RECALL, x)] + [(PROVE, x)] * (0 < term.problem[1] < lane.all)
        closes = not options or rng.random() < 0.03 * len(lane.cases)
        lane.step(*(step := (BOUND, 0) if closes else rng.choice(options)))
        yield lane, step


def audit_lemmas(module, seed):
    values = subject(seed)[3]
    for lane, _ in follow_at_random(module, seed):
        for term in lane.cases[-1].terms if lane.cases else ():
            expect(term.low <= values.term(term))


def test_every_lemma_is_true():
    for seed in range(GRAPHS // 6):
        audit_lemmas(referee, seed)


LOOSENINGS = {
    "an edge above the root": ("if case.path is None:  # the root", "if True:  # the root"),
    "any vertex is branched on": (
        "((region or free) & ~case.decided) >> v",
        "(free & ~case.decided) >> v",
    ),
    "a part is finished early": ("and not self.neighbours(region) & free & ~region", ""),
    "a core is finished early": ("op == NEXT and not free:", "op == NEXT:"),
    "any vertex makes a case dead": ("if case.core >> v & 1 else", "if v < len(self.w) else"),
    "a mirror points to a later case": ("return None if joins else []", "return []"),
    "unlike weights are swapped": ("and same and self.w[u] == self.w[v]", "and same"),
    "unlike neighbours are swapped": ("in_reach and same and", "in_reach and"),
    "a swap leaves its region": ("bool(in_reach and same", "bool(same"),
    "far vertices are swapped as near ones": (
        "if both_near else self.all",
        "if True else self.all",
    ),
    "extras are dead too soon": ("DEAD and case.some and not choices", "DEAD and not choices"),
    "groups are dead too soon": ("DEAD and case.some and not case.waiting", "DEAD and case.some"),
    "unlike regions stay out together": (" or this.a != other.a", ""),
    "deep regions stay out together": ("(this.region | other.region) & ~case.near or ", ""),
    "the last term has one place": ("range(case.e, -1, -1)", "[case.e]"),
    "the last term costs more": ("cost + case.e * self.lightest**2", "cost + case.e * b**2"),
    "a bag is never a leaf": ("grow(q, weight) + e * (b + weight) ** 2", "self.least"),
    "half of the graph is a leaf": (
        "2 * self.weigh(region) > self",
        "2 * self.weigh(region) >= self",
    ),
    "lifting costs more": ("case.many * (case.b + self.lightest)", "case.many * (2 * case.b + 9)"),
    "one child has a sibling": ("case.q + case.many * (", "case.q + ("),
    "heavy children cost more": ("over(a - b) for a", "over(a - b + 1) for a"),
    "light children cost more": ("+ many * over(b - total + larger)", "+ many * over(b)"),
    "tolls beyond the region are higher": ("light + self.tolls(", "light + 2 * self.tolls("),
    "tolls have no cap": ("min(cut[v], cap)", "cut[v]"),
    "tolls are higher": ("return 4 * sum(self.w[v]", "return 5 * sum(self.w[v]"),
    "partners are shared": ("unmatched & ~(1 << v)", "unmatched"),
    "a pair counts its greater weight": ("m + min(self.w[u], self.w[v])", "m + self.w[u]"),
    "the second level is never pulled up": ("min(grow(edge, s), grow", "min(self.total**2, grow"),
    "nothing spare is lifted": ("x = max(0, min(2 * s - q, spare))", "x = 0"),
    "no partner is lifted": ("        if free:\n", "        if False:\n"),
    "the second level pays twice": ("far & ~second, edge // 2", "far, edge // 2"),
    "the excess is greater": ("a + f - self.total // 2,", "a + f - self.total // 2 + 1,"),
    "more must rise with the excess": ("(excess - spare + 1) // 2", "(excess - spare + 1)"),
    "what rises keeps its toll": ("grow(edge - 2 * rate, z)", "grow(edge, z)"),
    "a heavy region is never a leaf": (
        "min(grow(edge, f), grow(q, excess)",
        "min(self.total**2, grow(q, excess)",
    ),
}
LOOSER_LEMMAS = {
    "another kind": ("kind0 == kind and ", ""),
    "a heavier bag": ("b0 <= b and q0 <= q", "True"),
    "the last term": (" and e0 <= e", ""),
}


def loosened(old, new):
    source, module = Path(referee.__file__).read_text("utf-8"), ModuleType("loosened")
    assert source.count(old) == 1
    sys.modules["loosened"] = module  # dataclasses look it up
    exec(source.replace(old, new), module.__dict__)
    return sys.modules.pop("loosened")


@pytest.mark.parametrize("name", [*LOOSENINGS, *LOOSER_LEMMAS])
def test_loosening_any_rule_fails_the_audit(name):
    module = loosened(*(LOOSENINGS | LOOSER_LEMMAS)[name])
    with pytest.raises(Unsound):
        for seed in range(GRAPHS):
            (audit if name in LOOSENINGS else audit_lemmas)(module, seed)


def as_bytes(op, x):
    return (op << 13 | x).to_bytes(2, "little")


def test_the_compiled_checker_has_the_same_bounds_and_refuses_the_same_steps():
    refusals = 0
    for seed in range(GRAPHS // 5):
        port, rng = begun(referee, CompiledLane, seed), random.Random(seed)
        for lane, step in follow_at_random(referee, seed, 300):
            if step is None:
                port.begin(())
                continue
            assert port.follow(as_bytes(*step)) == lane.follow(b"")
            assert port._status["least"] == lane.least
            if step[0] == BOUND and not lane.proving:  # so that the next bound shows too
                port._status["least"] = lane.least = lane.total**2
            case = lane.cases[-1] if lane.cases else None
            op, x = rng.choice([BRANCH, DEAD, NEXT, MIRROR, PROVE]), rng.randrange(len(lane.w) + 1)
            if case and op == PROVE:
                is_allowed = x < len(case.terms) and 0 < case.terms[x].problem[1] < lane.all
            else:
                x = 0 if op == NEXT or (case and case.stage == referee.GROUPS) else x
                is_allowed = case and (op, x) in [s[:2] for s in allowed_steps(lane, case)]
            if not is_allowed:
                refusals += 1
                with pytest.raises(referee.Refused):
                    copy_of(port).follow(as_bytes(op, x))
    assert refusals > 5000


def copy_of(port):
    other = object.__new__(CompiledLane)
    other.__dict__ = port.__dict__ | {"_state": port._state._make(x.copy() for x in port._state)}
    other._status = other._state.status
    return other
