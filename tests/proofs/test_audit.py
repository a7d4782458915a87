"""A dishonest prover tries every step, and the checker's states are compared with brute force."""

import itertools
import math
import operator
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
from forest_complexity._kernels.bits import from_words
from forest_complexity._proofs import referee
from forest_complexity._proofs.compiled import CompiledLane
from forest_complexity._proofs.referee import (
    AS_ANCHOR,
    BOUND,
    BRANCH,
    DEAD,
    MIRROR,
    NEXT,
    PROVE,
    RECALL,
)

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


def allowed_steps(module, lane, case):
    """Each step that replaces the case, with the cases that it gives."""
    for op, x in itertools.product((BRANCH, DEAD, MIRROR, NEXT), range(len(lane.w) + 1)):
        is_plain = op == NEXT or isinstance(case, module.Groups)
        if not (x and is_plain) and (found := module.replacements(lane, case, op, x)) is not None:
            yield op, x, found
            if op == BRANCH and isinstance(case, module.Core):
                yield op, x + AS_ANCHOR, module.replacements(lane, case, op, x + AS_ANCHOR)


def first_cases(module, lane, values, problem, cut):
    cases, ceiling, discount = module.first_cases(lane, problem, cut)
    least = min(values.case(case) - discount for case in cases)
    expect(min(ceiling, least) <= values.problem(*problem))
    return cases


def any_problem(module, lane, values, rng):
    """The first cases of a problem whose bags may weigh anything."""
    anchor = rng.choice([0, 0, rng.randrange(len(lane.w))])
    inside = lane.everything & ~(1 << anchor | 1 << rng.randrange(2 * len(lane.w)))
    b, q = (rng.choice([0, 1, 2, 3, 5, 8]) * rng.choice([1, *lane.w[1:]]) for _ in range(2))
    b = max(b, lane.lightest)
    problem = rng.choice([referee.BAG, referee.LIFT, referee.GROUP]), inside, b, q, rng.randrange(2)
    cases = first_cases(module, lane, values, problem, lane.cuts[anchor])
    bag = cases[0].bag
    parts = tuple(module.lift_term(lane, bag, part) for part in module.components(lane, bag))
    if bag.many and len(parts) > 1:  # walks seldom get as far as extras
        split = module.Parts(bag, parts, len(parts), bag.below)
        return [*cases, *module.in_parts(lane, split, NEXT) * 3]
    return cases


@cache
def true_cuts(seed, below):
    """For each vertex, the least weight in ``below`` that parts it from all that is not below."""
    around, weights = subject(seed)[:2]
    inside = set(referee.members(below))
    cuts = [math.inf] * len(weights)
    for subset in range(below + 1):
        if subset & ~below == 0:
            parting = set(referee.members(subset))
            reached = [v for v in range(len(weights)) if v not in inside]
            for v in reached:
                reached += around[v] - parting - set(reached)
            for v in inside - parting - set(reached):
                cuts[v] = min(cuts[v], sum(weights[u] for u in parting))
    return cuts


def with_lifted(module, lane, case, v):
    bag, others = module.joined(lane, case.bag, v), ~(1 << v)
    return module.Extras(bag, case.terms, case.waiting, case.free & others, case.region & others)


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
        truth, is_core = values.case(case), isinstance(case, module.Core)
        expect(module.bound(lane, case) <= truth)
        expect(all(term.low <= values.term(term) for term in case.terms))
        expect(all(map(operator.le, case.bag.cut, true_cuts(seed, case.bag.below))))
        steps = list(allowed_steps(module, lane, case))
        for op, v, found in steps:
            if op == MIRROR and not is_core:  # what lifts v has its like in a case before
                expect(earlier <= values.case(with_lifted(module, lane, case, v)))
            expect(min([earlier if op == MIRROR else math.inf, *map(values.case, found)]) <= truth)
        for op, _, found in rng.sample(steps, min(len(steps), 2)):
            before = earlier if is_core or op == MIRROR else math.inf
            if op == BRANCH:
                waiting.append((found[1], before))
                before, found = min(before, values.case(found[1])), found[:1]
            waiting += [(each, before) for each in found]
        term = rng.choice(case.terms or [None])
        if term and 0 < term.problem.inside < lane.everything:
            opened = first_cases(module, lane, values, term.problem, case.bag.cut)
            waiting += [(each, math.inf) for each in opened]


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
        options = [(op, x) for op, x, _ in allowed_steps(module, lane, case)] * 2
        for x, term in enumerate(case.terms):
            options += [(RECALL, x)] + [(PROVE, x)] * (0 < term.problem.inside < lane.everything)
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
    "an edge above the root": ("if bag.path is None:  # the root", "if True:  # the root"),
    "any vertex is branched on": ("(region or unplaced) & ~", "unplaced & ~"),
    "a part is finished early": ("and is_subset(g.neighbours(region) & unplaced, region)", ""),
    "a core is finished early": ("op == NEXT and not unplaced:", "op == NEXT:"),
    "any vertex makes a case dead": ("if is_in(v, case.core):", "if v < len(g.w):"),
    "a mirror points to a later case": ("return side_of_image == JOINS", "return True"),
    "unlike weights are swapped": ("if g.w[u] != g.w[v]:", "if False:"),
    "unlike neighbours are swapped": ("in_one_region and not differing", "in_one_region"),
    "unlike far neighbours are swapped": (" and not differing & bag.below & ~bag.near", ""),
    "a swap leaves its region": ("is_in(v, case.region)", "True"),
    "a vertex with neighbours below is alone": (" and not g.adjacent[v] & bag.below", ""),
    "far vertices are swapped as near ones": ("is_subset(pair, bag.near) and ", ""),
    "extras are dead too soon": ("DEAD and one_more and not candidates", "DEAD and not candidates"),
    "groups are dead too soon": ("DEAD and one_more and not waiting", "DEAD and one_more"),
    "unlike regions stay out together": (" and this.a == other.a", ""),
    "deep regions stay out together": ("is_subset(this.region | other.region, bag.near) and ", ""),
    "the last term has one place": ("[(1, 0), (0, 1)]", "[(1, 0)]"),
    "the last term costs more": ("+ bag.e * g.lightest**2", "+ bag.e * bag.b**2"),
    "a bag is never a leaf": ("min(g.total**2, no_child)", "g.total**2"),
    "a lift keeps its first edge": ("g.total**2, first_edge)", "g.total**2, 0)"),
    "half of the graph is a leaf": ("2 * g.weigh(region) > g", "2 * g.weigh(region) >= g"),
    "lifting costs more": ("bag.q + bag.b + g.lightest", "bag.q + 2 * bag.b + 9"),
    "one child has a sibling": ("g.lightest if bag.many else bag.q", "g.lightest"),
    "heavy children cost more": ("over(a - b) for a", "over(a - b + 1) for a"),
    "light children cost more": ("over(b - (total - larger))", "over(b)"),
    "tolls beyond the region are higher": ("light + tolls(", "light + 2 * tolls("),
    "tolls have no cap": ("min(cut[v], cap)", "cut[v]"),
    "an anchor's cuts add up": ("list(map(max, bag.cut,", "list(map(int.__add__, bag.cut,"),
    "a vertex that stays out is an anchor": (
        "(v, STAYS_OUT)))",
        "(v, STAYS_OUT)), cut=list(map(max, bag.cut, g.cuts[v])))",
    ),
    "tolls are higher": ("return 4 * sum(g.w[v]", "return 5 * sum(g.w[v]"),
    "partners are shared": ("unmatched &= ~only(partner)", "pass"),
    "a pair counts its greater weight": ("min(g.w[u], g.w[partner])", "g.w[u]"),
    "the second level is never pulled up": ("all_rises = grow(edge, s)", "all_rises = math.inf"),
    "nothing spare is lifted": ("x = max(0, min(2 * s - q, spare))", "x = 0"),
    "no partner is lifted": ("if not may_lift:", "if True:"),
    "the second level pays twice": ("far & ~second, edge // 2", "far, edge // 2"),
    "the excess is greater": (
        "g.weigh(region) - g.total // 2",
        "g.weigh(region) - g.total // 2 + 1",
    ),
    "more must rise with the excess": ("(excess - spare + 1) // 2", "(excess - spare + 1)"),
    "what rises keeps its toll": ("grow(edge - 2 * rate, rising)", "grow(edge, rising)"),
    "a heavy region is never a leaf": ("min(as_leaf, lifting)", "lifting"),
}
LOOSER_LEMMAS = {
    "another kind": ("known.kind == wanted.kind and ", ""),
    "a heavier bag": ("and is_lighter ", ""),
    "the last term": (" and known.e <= wanted.e", ""),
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
                is_allowed = (
                    x < len(case.terms) and 0 < case.terms[x].problem.inside < lane.everything
                )
            else:
                x = 0 if op == NEXT or isinstance(case, referee.Groups) else x
                is_allowed = case and (op, x) in [s[:2] for s in allowed_steps(referee, lane, case)]
            if not is_allowed:
                refusals += 1
                with pytest.raises(referee.Refused):
                    copy_of(port).follow(as_bytes(op, x))
    assert refusals > 5000


def cuts_in(port):
    """Those of the top case, read as `tolls` reads them."""
    state = port._state
    row = state.cases[state.status["top"]]["cut"]
    if not state.status["unweighted"]:
        return state.cuts[row].tolist()
    levels = list(itertools.takewhile(bool, map(from_words, state.levels[row]["members"])))
    return [sum(level >> v & 1 for level in levels) for v in range(len(state.order))]


@pytest.mark.parametrize("weights", [[1], [1, 2, 5]])
def test_the_compiled_checker_keeps_no_cuts_of_a_closed_case(weights):
    """Pendant vertices have low cuts, and take the rows in which dense ones had high cuts."""
    rng, graph = random.Random(0), nx.gnp_random_graph(12, 0.6, seed=0)
    graph.add_edges_from((v, rng.randrange(12)) for v in range(12, 18))
    around, w = [set(graph[v]) for v in graph], [rng.choice(weights) for _ in graph]
    pieces = [referee.Piece(around, w, kind) for kind in (referee.Lane, CompiledLane)]
    for piece, v in itertools.product(pieces, graph):
        piece.read(["flow", 0, v, flows_from(component_of(graph, w).graph, v)[1].tolist()])
    lane, port = (piece.lane(0) for piece in pieces)
    for _ in range(100):
        lane.begin(())
        port.begin(())
        for v in rng.sample(list(graph), 3):
            step = as_bytes(BRANCH, v + AS_ANCHOR)
            assert port.follow(step) == lane.follow(step)
            assert cuts_in(port) == lane.cases[-1].bag.cut


def copy_of(port):
    other = object.__new__(CompiledLane)
    other.__dict__ = port.__dict__ | {"_state": port._state._make(x.copy() for x in port._state)}
    other._status = other._state.status
    return other
