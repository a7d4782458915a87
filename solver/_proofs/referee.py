"""Check a proof of the forest complexity Λ of a graph, or of a range in which it lies.

    python checker.py GRAPH PROOF [WEIGHTS]

GRAPH is a PACE .gr file, which `forest-complexity convert` makes from any other format. WEIGHTS has
one weight on each line, with or without the vertex's number before it. The exit status is 0 if the
proof holds, 1 if it is refused, and 2 if it could not be checked.

This file needs only Python's standard library, and computes with exact integers. Read it beside the
page docs/appendix/proofs.md of forest-complexity, which has the same order and the same names. The
sign § names the section of that page that says why a function is sound.

A proof file holds a partition, whose value is an upper bound. It also cuts the graph into *pieces*,
and shows a lower bound for each. The hard way to do so is by *cases*: a case is a set of solutions,
and each *step* either closes a case with a bound that is computed here, or replaces it by cases
that cover it. The parts of this file are:

1. What is known of a piece          5. Following steps
2. Problems, terms and cases         6. Bounds that need no cases
3. The bound on a case               7. The records of a proof file
4. The steps that replace a case     8. The graph, and the command
"""

import gzip
import json
import math
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate, combinations, combinations_with_replacement, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

FORMAT, VERSION = "forest-complexity proof", 2

# A step is 16 bits: one of these operations in the top three, and a number in the rest.
BRANCH, BOUND, DEAD, NEXT, RECALL, PROVE, MIRROR, FORGET = range(8)
BAG, LIFT, GROUP = range(3)  # the kinds of problem
CORE, PARTS, EXTRAS, GROUPS, SUM = range(5)  # for compiled code; here each stage is a class
STAYS_OUT, JOINS = range(2)  # the two sides of a choice about the root's core
AS_ANCHOR = 256  # added to the vertex of a BRANCH in the root's core, to make it an anchor
RECALLED = 64  # only so many of the newest lemmas on a set count
WHOLE_SHARE = 255  # all of a pair of vertices, so that a cycle's share of it is one byte

# These limits keep a hostile file from taking all time or memory. No bound depends on them.
MOST_EXPANSION, FREE_BYTES = 100, 2**20  # a file unpacks to so many times its size, plus so much
MOST_STEPS, RECORD_BYTES = 2**21, 200  # in one record, and what a record counts for on top
MOST_VERTICES, MOST_LANES = 256, 1024  # of a piece that is proved by cases
MOST_LEMMAS, MOST_MIRRORS, MOST_CASES = 2**25, 2**13, 5000  # held by one lane at a time
MOST_CHOICES = 2**20  # in a ledger
MOST_IN_CELL, MOST_IN_CYCLE, HEAVIEST_CELL = 2**13, 100, 2**26  # vertices, vertices and units
# Parsed lines, and a piece's lanes, may each fill so many bytes of memory, and so many more for
# each byte of the file and for each vertex and end of an edge.
FREE_MEMORY, MEMORY_PER_BYTE, MEMORY_PER_END = 2**27, 200, 1000
MEMORY_PER_LETTER, MEMORY_PER_BRACKET = 12, 100  # what a line counts for
TOO_MUCH = "the file needs more memory than the limit for its size"

# What gzip, JSON or a field of the wrong type raises. A lack of memory or a bad disk is no damage.
DAMAGE = (
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    RecursionError,
    ArithmeticError,
    LookupError,
    TypeError,
    ValueError,
)


class Refused(Exception):
    """The proof does not hold. The message says where."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


def whole(numbers: list[Any], below: int) -> list[int]:
    """The same list, once it is known to hold only integers from 0 to ``below`` − 1."""
    require(all(type(x) is int and 0 <= x < below for x in numbers), "a number is out of range")
    return numbers


# In a proof by cases, a set of vertices is an integer with a bit for each vertex. So `s | t` is the
# union, `s & t` the intersection and `s & ~t` the difference.
Set = int
EMPTY = 0


def only(v: int) -> Set:
    return 1 << v


def is_in(v: int, vertices: Set) -> bool:
    return vertices >> v & 1 == 1


def is_subset(some: Set, others: Set) -> bool:
    return some & ~others == EMPTY


def first(vertices: Set) -> int:
    return (vertices & -vertices).bit_length() - 1


def members(vertices: Set) -> Iterator[int]:
    while vertices:
        yield first(vertices)
        vertices &= vertices - 1


# 1. What is known of a piece ----------------------------------------------------------------------


def grow(pair: int, x: int) -> int:
    """What an edge gains when its two bags, of weight ``pair``, gain x. § Solutions"""
    return x * (2 * pair + x)


def over(x: int) -> int:
    """The square of x if it is positive, and else 0. § First edges"""
    return x * x if x > 0 else 0


class Known:
    """A piece's graph, with the flows and mirrors that have been checked. The rules call it g."""

    def __init__(self, piece: "Piece") -> None:
        self.w = piece.w  # each vertex's weight
        self.total = sum(piece.w)
        self.lightest = min(piece.w)
        self.everything: Set = 2 ** len(piece.w) - 1
        self.adjacent = piece.adjacent  # each vertex's neighbours
        self.weigh = piece.weigh  # gives a set's weight
        self.neighbours = piece.neighbours  # gives all that is adjacent to a vertex of a set
        # Whatever parts an anchor from v weighs at least cuts[anchor][v].
        self.cuts: dict[int, list[int]] = {}
        self.mirrors = b""  # automorphisms, one after another, each as the images of all vertices

    def add_flows(self, anchor: int, arcs: list[list[int]]) -> None:
        """Check a flow from the anchor to each sink, and note what arrives there. § Tolls"""
        sends, gets = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        for sink, tail, head, amount in zip(*arcs, strict=True):
            is_arc = is_in(head, self.adjacent[tail]) and tail != sink
            require(is_arc, "a flow leaves the graph or its sink")
            sends[sink, tail] += amount
            gets[sink, head] += amount
        for (sink, u), sent in sends.items():
            require(u == anchor or sent <= min(gets[sink, u], self.w[u]), "a vertex sends too much")
        self.cuts[anchor] = [min(gets[v, v], self.total) for v in range(len(self.w))]


def tolls(g: Known, cut: list[int], far: Set, cap: int) -> int:
    """What these vertices pay for lying below a child, with no cut above the cap. § Tolls"""
    return 4 * sum(g.w[v] * min(cut[v], cap) for v in members(far))


def first_edges(b: int, shares: list[int], loose: int, many: bool) -> tuple[int, int]:
    """Two numbers whose sum the edges from a bag of weight b to its children cost. § First edges

    Each of the ``shares`` is a weight that lies whole in one child, and ``loose`` weight lies in
    any of them. The second number is the imbalance of light children, and the first is the rest.
    """
    total = sum(shares) + loose
    heavy = 4 * b * total + sum(over(a - b) for a in shares)
    if not many:
        return heavy, over(b - total)
    larger = max([(total + 1) // 2, *shares])
    return heavy, over(b - larger) + over(b - (total - larger))


# 2. Problems, terms and cases ---------------------------------------------------------------------

# The choices about the root's core, in the order in which they were made: a vertex and its side.
Choices = tuple[tuple[int, int], ...]


class Problem(NamedTuple):
    """The least cost of hanging a set from a bag. § Problems"""

    kind: int  # BAG, LIFT or GROUP
    inside: Set
    b: int  # the weight of the bag
    q: int  # lifting weight x into the bag costs grow(q, x)
    e: int  # how often the last term is to be paid: 0 or 1


@dataclass(frozen=True, eq=False, slots=True)
class Term:
    """A region's part of a case's cost. Terms are equal only if they are one object. § Terms"""

    region: Set
    a: int  # the weight of the region's near vertices
    problem: Problem  # any lower bound on this problem may replace ``low``
    low: int


class Bag(NamedTuple):
    """The bag that a case is filling, as it is so far. Every stage has one. § Cases"""

    below: Set  # the vertices of the problem that are not in the bag
    near: Set  # a vertex that is below is in this set just if it has a neighbour in the bag
    b: int  # the bag's weight
    q: int  # the weight of the edge above it, or 0 for the root, which has none
    e: int  # how often the last term is to be paid: 0 or 1
    many: bool  # whether the bag is known to have two or more children
    paid: int  # the cost that is settled
    cut: list[int]  # whatever parts v from the root bag weighs at least cut[v]
    path: Choices | None  # the choices so far if this is the root bag, and None in a lemma


class Core(NamedTuple):
    """The solutions whose core holds all of ``core`` and no other decided vertex. § CORE

    In each of them, each term's region is a part, and the vertices of the open region that are not
    in the core lie in one and the same part.
    """

    bag: Bag
    terms: tuple[Term, ...]  # a LIFT for each finished part
    core: Set  # the vertices that have joined the bag
    decided: Set  # the vertices that have been branched on
    unplaced: Set  # the vertices that are neither in ``core`` nor in a finished part
    region: Set  # the open region, which is a subset of ``unplaced``


class Parts(NamedTuple):
    """The solutions that lift only free vertices, and keep the rest of each region under one child.

    The terms' regions hold all that is below, and no edge joins two of them. § PARTS
    """

    bag: Bag
    terms: tuple[Term, ...]  # a LIFT for each waiting region, then a BAG for each finished one
    waiting: int  # how many regions wait
    free: Set  # the vertices that may still be lifted: those of the waiting regions


class Extras(NamedTuple):
    """As `Parts`, but with one more region, which is open and has no term. § EXTRAS"""

    bag: Bag
    terms: tuple[Term, ...]  # as in `Parts`
    waiting: int  # as in `Parts`
    free: Set  # the vertices that may still be lifted: those that wait, and some of the open region
    region: Set  # the open region
    one_more: bool = False  # if so, only the solutions that lift some more of the open region
    left_out: int | None = None  # a vertex such that this case, but with it lifted, is closed


class Groups(NamedTuple):
    """The solutions that lift nothing, and whose first child's subtree is as follows. § GROUPS

    It holds ``child``, any of the waiting components, and nothing else.
    """

    bag: Bag
    terms: tuple[Term, ...]  # a BAG for each component of what is below
    waiting: int  # so many of the last terms' components are undecided
    child: Set  # the components that are under the first child
    one_more: bool = False  # if so, only the solutions in which a waiting component joins them


class Sum(NamedTuple):
    """Solutions that cost what is paid, plus a solution of each term's problem. § SUM"""

    bag: Bag
    terms: tuple[Term, ...]


Case = Core | Parts | Extras | Groups | Sum


# 3. The bound on a case ---------------------------------------------------------------------------


def price(g: Known, bag: Bag) -> int:
    """Lifting x from one region costs at least grow(price, x) elsewhere. § The price of lifting"""
    return bag.q + bag.b + g.lightest if bag.many else bag.q


def estimate(g: Known, bag: Bag, region: Set, free: Set) -> int:
    """What a region under one child costs beyond its first edge. § The estimate

    Its vertices that are ``free`` may be lifted into the bag.
    """
    near, far, free = region & bag.near, region & ~bag.near, region & free
    if not far:
        return 0
    a, second = g.weigh(near), g.neighbours(near) & far
    edge, q, m = bag.b + a, price(g, bag), tied_weight(g, near, far, free)
    all_tolls = tolls(g, bag.cut, far, edge // 2)
    deep_tolls = tolls(g, bag.cut, far & ~second, edge // 2)
    cost = max(all_tolls, second_level(edge, q, a, m, g.weigh(second), free != EMPTY) + deep_tolls)

    excess = g.weigh(region) - g.total // 2  # from here on, see § Over half
    if excess <= 0:
        return cost
    as_leaf = grow(edge, g.weigh(far))
    if excess > g.weigh(free):
        return as_leaf
    rate = min(edge // 2, max(bag.cut[v] for v in members(far)))
    lifting = over_half(edge, q, excess, g.weigh(near & free), a - m, rate) + all_tolls
    return max(cost, min(as_leaf, lifting))


def tied_weight(g: Known, near: Set, far: Set, free: Set) -> int:
    """The near weight that is not free, or that takes as much far weight up. § The second level"""
    m, unmatched = g.weigh(near & ~free), far
    for u in members(near & free):
        if partners := g.adjacent[u] & unmatched:
            partner = first(partners)
            m += min(g.w[u], g.w[partner])
            unmatched &= ~only(partner)
    return m


def second_level(edge: int, q: int, a: int, m: int, s: int, may_lift: bool) -> int:
    """The least that a second level of weight s costs: a row of the table. § The second level"""
    spare = a - m
    all_rises = grow(edge, s)

    x = max(0, min(2 * s - q, spare))
    none_rises = grow(q, x) + 4 * (a - x) * s
    if not may_lift:
        return min(all_rises, none_rises)

    nearest = (4 * (m + s - q - spare) - 2 * edge + 4) // 9
    y = max(0, min(nearest, 2 * min(m, s)))
    some_rises = grow(q, spare + y) + edge * y + y * y // 4 + (2 * m - y) * (2 * s - y)
    return min(all_rises, none_rises, some_rises)


def over_half(edge: int, q: int, excess: int, free_near: int, spare: int, rate: int) -> int:
    """What it costs, beyond the tolls, to lift a region's excess over half. § Over half"""
    rising = max(0, excess - free_near, (excess - spare + 1) // 2)
    return grow(q, excess) + grow(edge - 2 * rate, rising)


def lift_term(g: Known, bag: Bag, region: Set, e: int = 0) -> Term:
    """For a region under one child, any of which may be lifted. § New terms"""
    low = estimate(g, bag, region, region) + e * g.lightest**2
    problem = Problem(LIFT, region, bag.b, price(g, bag), e)
    return Term(region, g.weigh(region & bag.near), problem, low)


def bag_term(g: Known, bag: Bag, region: Set, e: int = 0, known: int = 0) -> Term:
    """For a child's subtree, which costs ``known`` or more without the last term. § New terms"""
    a, far = g.weigh(region & bag.near), region & ~bag.near
    if not far or 2 * g.weigh(region) > g.total:  # the child is a leaf
        low = grow(bag.b + a, g.weigh(far)) + e * g.weigh(region) ** 2
    else:
        low = max(known, estimate(g, bag, region, EMPTY)) + e * g.lightest**2
    return Term(region, a, Problem(BAG, far, a, a + bag.b, e), low)


def group_term(g: Known, bag: Bag, region: Set, e: int, known: int = 0) -> Term:
    """For any number of children with their edges. ``known`` is as above. § New terms"""
    low = known + e * g.lightest**2 if region else e * bag.b**2
    return Term(region, g.weigh(region & bag.near), Problem(GROUP, region, bag.b, 0, e), low)


def components(g: Known, bag: Bag) -> list[Set]:
    """Of what is below: by falling weight, rising near weight, and first vertex. § New terms"""
    found, left = [], bag.below
    while left:
        part = newest = only(first(left))
        while newest := g.neighbours(newest) & left & ~part:
            part |= newest
        found.append(part)
        left &= ~part
    return sorted(found, key=lambda part: (-g.weigh(part), g.weigh(part & bag.near)))


def bound(g: Known, case: Case) -> int:
    """No solution of the case costs less. § The bound on a case"""
    bag = case.bag
    cost = bag.paid + sum(term.low for term in case.terms)
    if isinstance(case, Sum):
        return cost

    together = EMPTY  # a set under one child, apart from the terms' regions or made up of them
    beyond = EMPTY  # the vertices that are in no region yet
    if isinstance(case, Core):
        together, beyond = case.region, case.unplaced & ~case.region
        cost += estimate(g, bag, case.region, case.region)
    elif isinstance(case, Extras):
        together = case.region
        cost += estimate(g, bag, case.region, case.free)
    elif isinstance(case, Groups):
        together = case.child

    shares = [term.a for term in case.terms if not term.region & together]
    shares.append(g.weigh(together & bag.near))
    heavy, light = first_edges(bag.b, shares, g.weigh(beyond & bag.near), bag.many)
    far = beyond & ~bag.near
    with_light = light + tolls(g, bag.cut, far, bag.b // 2)
    without_light = tolls(g, bag.cut, far, bag.b)
    return cost + heavy + max(with_light, without_light) + bag.e * g.lightest**2


# 4. The steps that replace a case -----------------------------------------------------------------
#
# Each function `in_…` returns the cases that replace the given one, or None if the step is not
# allowed. An empty list closes the case. Of several cases, the last is taken up first.


def root_case(g: Known) -> Core:
    """All balanced solutions whose root has two or more children. § The first cases"""
    no_cuts = [0] * len(g.w)
    bag = Bag(g.everything, EMPTY, b=0, q=0, e=1, many=True, paid=0, cut=no_cuts, path=())
    return Core(bag, (), core=EMPTY, decided=EMPTY, unplaced=g.everything, region=EMPTY)


class Opening(NamedTuple):
    """A problem costs at least ``ceiling``, or as much as one of the cases less ``discount``."""

    cases: list[Case]
    ceiling: int
    discount: int


def first_cases(g: Known, problem: Problem, cut: list[int]) -> Opening:
    """How the proof of a lemma begins. § The first cases"""
    kind, inside, b, q, e = problem
    require(inside not in (EMPTY, g.everything), "a lemma is on no vertices, or on all")
    near = g.neighbours(g.everything & ~inside) & inside
    bag = Bag(inside, near, b, q, e, many=False, paid=0, cut=cut, path=None)
    first_edge = (b + g.weigh(near)) ** 2
    if kind == BAG:
        no_child = grow(q, g.weigh(inside)) + e * (b + g.weigh(inside)) ** 2
        one_child = Sum(bag._replace(paid=first_edge), (lift_term(g, bag, inside, e),))
        several = Core(bag._replace(many=True), (), EMPTY, EMPTY, unplaced=inside, region=EMPTY)
        return Opening([several, one_child], min(g.total**2, no_child), 0)
    if kind == LIFT:
        return Opening([Extras(bag, (), 0, free=inside, region=inside)], g.total**2, first_edge)
    terms = tuple(bag_term(g, bag, part) for part in components(g, bag))
    return Opening([Groups(bag, terms, len(terms) - 1, child=terms[0].region)], g.total**2, 0)


def joined(g: Known, bag: Bag, v: int) -> Bag:
    """The bag with one more vertex. § Joining the bag"""
    x, q, paid = g.w[v], bag.q, bag.paid
    if bag.path is None:  # the root bag has no edge above
        q, paid = q + x, paid + grow(q, x)
    below, near = bag.below & ~only(v), bag.near | g.adjacent[v]
    return bag._replace(below=below, near=near, b=bag.b + x, q=q, paid=paid)


def in_core(g: Known, case: Core, op: int, x: int) -> list[Case] | None:
    """Which vertices are in the core of a bag with two or more children. § CORE"""
    bag, region, unplaced = case.bag, case.region, case.unplaced
    if op == BRANCH and is_in(x % AS_ANCHOR, (region or unplaced) & ~case.decided):
        return branch_core(g, case, x % AS_ANCHOR, is_anchor=x >= AS_ANCHOR or not case.core)
    if op == NEXT and region and is_subset(g.neighbours(region) & unplaced, region):
        terms = (*case.terms, lift_term(g, bag, region))
        return [case._replace(terms=terms, unplaced=unplaced & ~region, region=EMPTY)]
    if op == NEXT and not unplaced:
        terms = tuple(lift_term(g, bag, part) for part in components(g, bag))
        return [Parts(bag, terms, waiting=len(terms), free=bag.below)]
    if op == DEAD and is_dead(g, case, x):
        return []
    if op == MIRROR and has_earlier_image(g, case, x):
        return []
    return None


def branch_core(g: Known, case: Core, v: int, is_anchor: bool) -> list[Case]:
    """The case in which v stays out of the core, and that in which it joins. § CORE"""
    bag, terms, core, decided, unplaced, region = case
    without_v, with_v = bag, joined(g, bag, v)
    if bag.path is not None:
        without_v = without_v._replace(path=(*bag.path, (v, STAYS_OUT)))
        with_v = with_v._replace(path=(*bag.path, (v, JOINS)))
        if is_anchor and v in g.cuts:  # § Tolls
            with_v = with_v._replace(cut=list(map(max, bag.cut, g.cuts[v])))
    decided, wider = decided | only(v), region | only(v) | (g.adjacent[v] & unplaced)
    return [
        Core(without_v, terms, core, decided, unplaced, wider),
        Core(with_v, terms, core | only(v), decided, unplaced & ~only(v), region & ~only(v)),
    ]


def is_dead(g: Known, case: Core, v: int) -> bool:
    """Whether v is in the core and touches at most one part, or else there is only one. § CORE"""
    needs_two_parts = case.bag.below
    if is_in(v, case.core):
        needs_two_parts &= g.adjacent[v]
    regions = [case.region, *(term.region for term in case.terms)]
    return any(is_subset(needs_two_parts, region) for region in regions)


def has_earlier_image(g: Known, case: Core, number: int) -> bool:
    """Whether this mirror takes each solution of a root's case to an earlier case. § Mirrors"""
    n = len(g.w)
    mirror = g.mirrors[number * n : (number + 1) * n]
    if case.bag.path is None or not mirror:
        return False
    for u, side in case.bag.path:
        side_of_image = JOINS if is_in(mirror[u], case.core) else STAYS_OUT
        if side_of_image != side:
            return side_of_image == JOINS
    return False


def in_parts(g: Known, case: Parts, op: int) -> list[Case] | None:
    """Between two regions: open the next one for its extras, or finish the bag. § PARTS"""
    bag, terms, waiting, free = case
    if op != NEXT:
        return None
    if waiting:
        return [Extras(bag, terms[1:], waiting - 1, free, region=terms[0].region)]
    if bag.many:
        return [Sum(bag, (group_term(g, bag, bag.below, bag.e),))]
    return with_child(g, bag, terms, bag.below)


def in_extras(g: Known, case: Extras, op: int, v: int) -> list[Case] | None:
    """Which free vertices of the open region are lifted into the bag. § EXTRAS"""
    bag, terms, waiting, free, region, one_more, left_out = case
    candidates = free & region
    if op == BRANCH and is_in(v, candidates):
        lifted = Extras(joined(g, bag, v), terms, waiting, free & ~only(v), region & ~only(v))
        return [case._replace(free=free & ~only(v), left_out=v), lifted]
    if op == NEXT and not one_more:
        no_more = Parts(bag, (*terms, bag_term(g, bag, region)), waiting, free & ~region)
        return [case._replace(one_more=True, left_out=None), no_more] if candidates else [no_more]
    if op == DEAD and one_more and not candidates:
        return []
    if op == MIRROR and left_out is not None and is_in(v, free) and can_swap(g, case, left_out, v):
        return [case._replace(free=free & ~only(v))]
    return None


def can_swap(g: Known, case: Extras, u: int, v: int) -> bool:
    """Whether u, of the open region, and v can swap places if v is lifted and u is not. § Swaps"""
    if g.w[u] != g.w[v]:
        return False
    bag, pair = case.bag, only(u) | only(v)
    differing = (g.adjacent[u] ^ g.adjacent[v]) & ~pair  # the neighbours of just one of them
    in_one_region = is_in(v, case.region)
    alike_if_near = is_subset(pair, bag.near) and not differing & bag.below & ~bag.near

    are_twins = in_one_region and not differing
    are_near_twins = in_one_region and alike_if_near
    v_is_alone = alike_if_near and not g.adjacent[v] & bag.below
    return are_twins or are_near_twins or v_is_alone


def in_groups(g: Known, case: Groups, op: int) -> list[Case] | None:
    """Which components lie under the same child as the first one. § GROUPS"""
    bag, terms, waiting, child, one_more = case
    if op == BRANCH and waiting:
        this, left = terms[-waiting], waiting - 1
        joins = Groups(bag, terms, left, child | this.region)
        while left and can_swap_components(bag, this, terms[-left]):
            left -= 1  # it stays out as well
        return [case._replace(waiting=left), joins]
    if op == NEXT and not one_more:
        no_more = with_child(g, bag, terms, child)
        return [case._replace(one_more=True), *no_more] if waiting else no_more
    if op == DEAD and one_more and not waiting:
        return []
    return None


def can_swap_components(bag: Bag, this: Term, other: Term) -> bool:
    """Whether both are wholly near, and weigh the same. § GROUPS"""
    return is_subset(this.region | other.region, bag.near) and this.a == other.a


def with_child(g: Known, bag: Bag, terms: tuple[Term, ...], child: Set) -> list[Case]:
    """One child's subtree is settled. The last term is paid in it, or else outside it. § SUM"""
    rest = bag.below & ~child
    outside = [term for term in terms if term.region & rest]
    known_within = sum(term.low for term in terms if term.region & child)
    heavy, light = first_edges(bag.b, [term.a for term in outside], 0, many=False)
    known_outside = sum(term.low for term in outside) + heavy + light
    with_edge = bag._replace(paid=bag.paid + (bag.b + g.weigh(child & bag.near)) ** 2)
    cases: list[Case] = []
    for e_within, e_outside in [(1, 0), (0, 1)] if bag.e else [(0, 0)]:
        subtree = bag_term(g, bag, child, e_within, known_within)
        others = group_term(g, bag, rest, e_outside, known_outside)
        cases.append(Sum(with_edge, (subtree, others)))
    return cases


def replacements(g: Known, case: Case, op: int, x: int) -> list[Case] | None:
    """Apply the rules of the case's stage. A `Sum` can only be closed. § Cases"""
    if isinstance(case, Core):
        return in_core(g, case, op, x)
    if isinstance(case, Parts):
        return in_parts(g, case, op)
    if isinstance(case, Extras):
        return in_extras(g, case, op, x)
    if isinstance(case, Groups):
        return in_groups(g, case, op)
    return None


# 5. Following steps -------------------------------------------------------------------------------


class Lemma(NamedTuple):
    problem: Problem
    low: int


class Proving(NamedTuple):
    """A lemma whose cases are on top of a lane's stack."""

    term: Term  # of the case beneath them, which has asked for it
    beneath: int  # how many cases lie beneath them
    discount: int  # what is taken off each of their bounds
    outer: int  # the lane's ``least`` when it began, which is taken up again afterwards


class Lane(Known):
    """One stream of steps, each of which acts on the top case of a stack. § Lanes

    Take the newest lemma that is being proved, or else the root's case that the lane began with.
    Each of its solutions costs at least ``least``, or is covered by an open case, or (at the root)
    has a mirror image in an earlier case. Each lemma in ``lemmas`` is true.
    """

    def __init__(self, piece: "Piece") -> None:
        super().__init__(piece)
        self.start: Choices = ()
        self.cases: list[Case] = []
        self.proving: list[Proving] = []
        self.least = self.total**2
        self.lemmas: dict[Set, list[Lemma]] = {}  # by their set, with the newest last
        self.count = 0  # of the lemmas
        self.room = math.inf  # the bytes that it may fill

    def begin(self, start: Choices) -> None:
        """Take up the case of the root that these choices lead to. § Lanes"""
        self.start, self.cases, self.proving = start, [root_case(self)], []
        self.least = self.total**2

    def follow(self, steps: bytes) -> tuple[Choices | None, int]:
        """Return the path of the root's case in hand, and the least bound of those closed. § Lanes

        The path is None if no case is left.
        """
        for count, (low, high) in enumerate(zip(steps[::2], steps[1::2], strict=True), 1):
            self.step(*divmod(low + 256 * high, 2**13))
            if count % 256 == 0:
                require(self.size() <= self.room, TOO_MUCH)
        if self.proving:
            outermost = self.proving[0]
            return self.cases[outermost.beneath - 1].bag.path, outermost.outer
        return self.cases[-1].bag.path if self.cases else None, self.least

    def step(self, op: int, x: int) -> None:
        """Take one step, and conclude the lemma whose last case it has closed. § Lanes"""
        require(0 < len(self.cases) < MOST_CASES, "no case is open, or too many are")
        case = self.cases[-1]
        if op == BOUND:
            discount = self.proving[-1].discount if self.proving else 0
            self.least = min(self.least, bound(self, self.cases.pop()) - discount)
        elif op == FORGET:
            self.lemmas, self.count = {}, 0
        elif op == RECALL and x < len(case.terms):
            self.recall(case.terms[x])
        elif op == PROVE and x < len(case.terms):
            self.prove(case.terms[x], case.bag.cut)
        else:
            self.replace(case, op, x)
        if self.proving and len(self.cases) == self.proving[-1].beneath:
            self.conclude()

    def replace(self, case: Case, op: int, x: int) -> None:
        """On the way to the lane's start, only one side of a choice is the lane's. § Lanes"""
        found, path = replacements(self, case, op, x), case.bag.path
        if found is None:
            raise Refused("a step breaks the rules of its stage")
        is_root_choice = op == BRANCH and isinstance(case, Core)
        if is_root_choice and path is not None and len(path) < len(self.start):
            vertex, side = self.start[len(path)]
            require(x % AS_ANCHOR == vertex, "a step leaves the way to the lane's start")
            found = [found[side]]
        self.cases[-1:] = found

    def recall(self, term: Term) -> None:
        """Raise a term by the lemmas on problems that cost no more than its own. § Lemmas"""
        wanted = term.problem
        for known, low in self.lemmas.get(wanted.inside, [])[-RECALLED:]:
            is_lighter = known.b <= wanted.b and known.q <= wanted.q
            if known.kind == wanted.kind and is_lighter and known.e <= wanted.e:
                term = self.raise_term(term, low)

    def prove(self, term: Term, cut: list[int]) -> None:
        """Open the cases of the term's problem. § Lemmas"""
        opening = first_cases(self, term.problem, cut)
        self.proving.append(Proving(term, len(self.cases), opening.discount, self.least))
        self.cases += opening.cases
        self.least = opening.ceiling

    def conclude(self) -> None:
        """All cases of a problem are closed, so the least of their bounds is a lemma. § Lemmas"""
        proved = self.proving.pop()
        problem = proved.term.problem
        self.lemmas.setdefault(problem.inside, []).append(Lemma(problem, self.least))
        self.count += 1
        require(self.count <= MOST_LEMMAS, "there are too many lemmas")
        self.raise_term(proved.term, self.least)
        self.least = proved.outer

    def raise_term(self, old: Term, low: int) -> Term:
        """Give a better term to the top case, and to those beneath it that share it. § Lemmas"""
        if low <= old.low:
            return old
        new = Term(old.region, old.a, old.problem, low)
        for i in reversed(range(len(self.cases))):
            case = self.cases[i]
            if old not in case.terms:
                break
            self.cases[i] = case._replace(terms=tuple(new if t is old else t for t in case.terms))
        return new

    def size(self) -> int:
        """About the bytes that it fills, but for its mirrors. § Limits"""
        terms = [term for case in self.cases for term in case.terms]
        items = self.count + len(set(terms)) + 2 * len(self.cases)
        choices = sum(len(case.bag.path or ()) for case in self.cases)
        cuts = len(self.cuts) + len({id(case.bag.cut) for case in self.cases})
        return 400 * items + 8 * (len(terms) + choices) + 50 * len(self.w) * cuts

    def rest(self) -> None:
        """Other lanes have their turn. This kind of lane has no memory to give up. § Limits"""


# Which of the root's cases are closed, among those that begin with some choices. It is True for
# all, None for none, or a vertex with the ledgers of its two sides: (vertex, stays out, joins).
Ledger = Any


def entered(ledger: Ledger, path: Choices, given: int, is_closed: bool) -> Ledger:
    """The ledger with a lane's work, which has reached the end of this path. § The ledger

    The first ``given`` choices are the lane's start. Beyond them it is to close both sides of each
    choice, and takes up the side that joins first.
    """
    if ledger is True or not path:
        return True if is_closed else ledger
    vertex, side = path[0]
    is_same_choice = ledger is not None and ledger[0] == vertex
    halves = list(ledger[1:]) if is_same_choice else [None, None]
    if given <= 0 and side == STAYS_OUT:
        halves[JOINS] = True
    halves[side] = entered(halves[side], path[1:], given - 1, is_closed)
    return True if halves == [True, True] else (vertex, *halves)


def choices_in(ledger: Ledger) -> int:
    """How many vertices a ledger names. § Limits"""
    return 0 if ledger in (None, True) else 1 + choices_in(ledger[1]) + choices_in(ledger[2])


# 6. Bounds that need no cases ---------------------------------------------------------------------
#
# Here a graph is the list ``around`` of each vertex's neighbours, and the list ``w`` of weights.


def edge_bound(around: list[set[int]], w: list[int]) -> int:
    """Each vertex shares a term with itself and each neighbour, in any graph. § Closed forms"""
    return sum(x * (x + sum(w[u] for u in others)) for x, others in zip(w, around, strict=True))


def closed_forms(around: list[set[int]], w: list[int]) -> int:
    """The best formula that holds for this connected graph. § Closed forms"""
    n, total, lightest = len(w), sum(w), min(w)
    bounds = [edge_bound(around, w), min(total**2, lightest * (4 * total - 3 * lightest))]
    if all(len(others) == 2 for others in around):  # a cycle: see § Sequences and circles
        bounds.append(lightest**2 * chain(n, 2))
    side = min(around, key=len)
    if 0 < 2 * len(side) <= n and all(side <= around[v] for v in range(n) if v not in side):
        # From here on, see § Complete bipartite graphs
        bounds.append(lightest**2 * best_star(len(side), n - len(side), n).value)
    return max(bounds)


def chain(n: int, c: int) -> int:
    """L(n, c), which is Λ of a sequence with m = c. § Sequences and circles"""
    if n <= 2 * c:
        return n * n
    r = n % c
    ends = (2 * (c * c - c * r + r * r) + 2) // 3
    return min(n * n, 4 * c * (n - c) + ends)


class Star(NamedTuple):
    """A bag with leaves round it, by their numbers of vertices."""

    value: int
    centre: int
    lightest: int  # the leaf that is the last term, or 0 if the centre is
    others: int  # how many more leaves share the rest evenly


def best_star(p: int, rest: int, most: int) -> Star:
    """The best of one bag, and of a centre of p with the rest in up to ``most`` leaves. § Stars"""
    best = Star((p + rest) ** 2, p + rest, 0, 0)
    for c in range(min(p, rest) if most > 1 else 0):
        paid, room = ((p + c) ** 2 + c * c, most - 1) if c else (p * p, most)
        shared = rest - c
        for t in {min(room, max(1, shared // p)), min(room, (shared + p - 1) // p)}:
            size, larger = divmod(shared, t)
            value = paid + (t - larger) * (p + size) ** 2 + larger * (p + size + 1) ** 2
            if value < best.value:
                best = Star(value, p, c, t)
    return best


def wheel_or_fan(n: int, is_wheel: bool) -> Star:
    """The best partition of a wheel or a fan of n vertices. § Wheels and fans"""
    best = Star(n * n, n, 0, 0)
    for p in range(2, n // 2 + 1):
        if 4 * p * (n - p) < best.value:
            best = min(best, best_star(p, n - p, p - 1 if is_wheel else p))
    return best


def family_bound(around: list[set[int]], family: str, m: int, order: list[int]) -> int:
    """The family's Λ, once the graph is seen to have its edges in this order. § Orders"""
    n = len(around)
    require(family in ("sequence", "circle", "fan", "wheel"), "the family is unknown")
    require(sorted(whole(order, n)) == list(range(n)), "an order is no permutation")
    require(whole([m], n) != [0], "an order joins no vertices")
    has_hub, is_closed = family in ("fan", "wheel"), family in ("circle", "wheel")
    line = order[1:] if has_hub else order
    require(not has_hub or around[order[0]].issuperset(line), "the hub lacks an edge")
    onward = line + line[:m] if is_closed else line
    for i, v in enumerate(line):
        require(around[v].issuperset(onward[i + 1 : i + 1 + m]), "an order lacks an edge")
    if has_hub:
        return wheel_or_fan(n, is_closed).value
    return chain(n, 2 * m if is_closed else m)


def fan_ends(around: list[set[int]], v: int, paths: list[list[int]]) -> set[int]:
    """The ends of paths that leave v and share no other vertex. § Levels"""
    visited = whole([v, *(u for path in paths for u in path)], len(around))
    require(len(set(visited)) == len(visited), "two paths of a fan meet")
    for path in paths:
        require(all(y in around[x] for x, y in pairwise([v, *path])), "a path leaves the graph")
    return {path[-1] for path in paths}


def levels(around: list[set[int]], core: list[int], links: list[Any], fans: list[Any]) -> list[int]:
    """Fewer than k vertices never part two others whose levels are k or more. § Levels"""
    top = len(core)
    level = dict.fromkeys(whole(core, len(around)), top)
    require(0 < len(level) == top, "the core is empty, or repeats a vertex")
    apart = ((u, v) for u, v in combinations(core, 2) if v not in around[u])
    for (u, v), paths in zip(apart, links, strict=True):
        require(len(fan_ends(around, u, paths) & around[v]) >= top, "the core is loosely tied")
    for v, paths in fans:
        ends = fan_ends(around, v, paths)
        is_tied = all(level.get(u, 0) >= len(ends) for u in ends)
        require(v not in level and is_tied, "a fan ends too low")
        level[v] = len(ends)
    return [max(1, level.get(v, 1)) for v in range(len(around))]  # as the graph is connected


def connectivity(level: list[int], w: list[int]) -> int:
    """The best lower bound that these levels give. § Connectivity"""
    total, lowest, top = sum(w), min(level), max(level)
    cut = [0, *accumulate(sorted(w)[:top])]  # any k vertices weigh at least cut[k]
    weight_at = [0] * (top + 1)
    for k, weight in zip(level, w, strict=True):
        weight_at[k] += weight
    best, all_tolls, tied = 0, 0, total
    for k in range(1, top + 1):  # ``tied`` is the weight of the vertices of level k or more
        c = cut[k]
        all_tolls += 4 * (c - cut[k - 1]) * tied
        tied -= weight_at[k]
        best = max(best, all_tolls - 4 * c * c)
        if k <= lowest:  # § No light cut
            best = max(best, min(total**2, 4 * c * total - 3 * c * c - c * c // 2))
    return best


def ends_of_gap(q: int, r: int) -> set[int]:
    """The gap strictly between q and r has two ends, one or none. § The price of a cycle"""
    return {q + 1, r - 1} if r > q + 1 else set()


class Cycle:
    """A cycle with its shares. Here a vertex is its position, and the rows are those of the table.

    ``earns[u][v]`` is what a pair earns for m = 1, and ``lent[u][v]`` what its satellites do.
    """

    def __init__(self, earns: list[list[int]], lent: list[list[int]]) -> None:
        self.earns, self.lent, self.length = earns, lent, len(earns)
        self.f: dict[tuple[int, int], int] = {}  # by the first and last vertex of an arc
        self.g: dict[tuple[int, int], int] = {}

    def across(self, some: Iterable[int], others: Collection[int]) -> int:
        """Charge each pair of some × others once. § The price of a cycle"""
        return sum([self.earns[u][v] for u in some for v in others])

    def within(self, vertices: Iterable[int], with_satellites: bool) -> int:
        """Charge each pair of these vertices once, the equal ones too. § The price of a cycle"""
        pairs = combinations_with_replacement(vertices, 2)
        if with_satellites:
            return sum([self.earns[u][v] + self.lent[u][v] for u, v in pairs])
        return sum([self.earns[u][v] for u, v in pairs])

    def twice(self, u: int, v: int) -> int:
        """Charge a pair twice, and its satellites once, as row 3 does. § The price of a cycle"""
        return 2 * self.earns[u][v] + self.lent[u][v]

    def gap(self, q: int, r: int) -> int:
        """f of the gap strictly between q and r, or 0 if there is none. § The price of a cycle"""
        return self.f[q + 1, r - 1] if r > q + 1 else 0

    def cheapest_faces(self, i: int, j: int) -> tuple[int, int]:
        """f and g of the arc i..j, from f of the arcs inside it. § The cheapest face"""
        arc = range(i, j + 1)
        above = {(i - 1) % self.length, (j + 1) % self.length} - set(arc)
        f = g = self.across(arc, above) + self.within(arc, with_satellites=True)  # rows 1 and 2
        if j <= i + 1:
            return f, g

        ends = self.across((i, j), above) + self.twice(i, i) + self.twice(i, j) + self.twice(j, j)
        f = g = min(f, ends + self.gap(i, j))  # the face with no inner vertex
        reach: dict[int, int] = {}  # the least charges of a face as far as this inner vertex
        for r in range(i + 1, j):
            own = self.across([r], above) + self.twice(r, r) + self.twice(i, r) + self.twice(j, r)
            before, after = ends_of_gap(i, r), ends_of_gap(r, j)
            as_first = ends + self.gap(i, r) + self.across([j], before)  # with row 4
            as_later = [reach[q] + self.hop(i, q, r, j) for q in range(i + 1, r)]
            as_last = self.gap(r, j) + self.across([i], after)  # with row 4
            row_6 = min(self.within((i, r, j), with_satellites=False), self.across(before, after))
            reach[r] = min([as_first, *as_later]) + own
            f = min(f, min([as_first + row_6, *as_later]) + own + as_last)
            g = min(g, reach[r] + as_last)
        return f, g

    def hop(self, i: int, q: int, r: int, j: int) -> int:
        """The charges for consecutive inner vertices q < r of a face. § The cheapest face"""
        cost = self.gap(q, r) + self.twice(q, r)  # with row 3
        cost += self.across((i, j), ends_of_gap(q, r))  # row 4
        if q != i + 1:  # row 5
            cost += self.earns[r][i + 1]
        if r != j - 1:
            cost += self.earns[q][j - 1]
        return cost

    def least_earnings(self) -> int:
        """The price: the least of the three cases of a partition. § The three cases"""
        length = self.length
        for i in reversed(range(length)):
            for j in range(i, length):
                self.f[i, j], self.g[i, j] = self.cheapest_faces(i, j)
        costs = [self.within(range(length), with_satellites=False)]  # case 1
        for i, j in combinations(range(length), 2):
            if i > 0:  # case 2
                leaf = [*range(j + 1, length), *range(i)]
                rest = self.across(leaf[1:-1], (i, j)) + self.within(leaf, with_satellites=True)
            else:  # case 3
                rest = self.gap(j, length) - self.across((0, j), ends_of_gap(j, length))
            costs.append(self.g[i, j] + rest)
        return min(costs)


# 7. The records of a proof file -------------------------------------------------------------------


def reachable(around: list[set[int]] | dict[int, set[int]], start: int) -> set[int]:
    """The component of a graph that holds ``start``. § Pieces"""
    queue, reached = [start], {start}
    for v in queue:
        queue += around[v] - reached
        reached |= around[v]
    return reached


class Piece:
    """A connected subgraph. ``shown`` is the best lower bound on its Λ that its records give.

    ``new_lane`` is `Lane`, unless a program that imports this file has a faster one. § Pieces
    """

    def __init__(self, around: list[set[int]], w: list[int], new_lane: Any) -> None:
        require(len(reachable(around, 0)) == len(w), "a piece is not connected")
        self.around, self.w, self.new_lane = around, w, new_lane
        self.weigh = lru_cache(2**16)(self._weigh)
        self.neighbours = lru_cache(2**16)(self._neighbours)
        self.shown = closed_forms(around, w)
        self.has_levels = False
        self.lanes: dict[int, Any] = {}
        self.sizes: dict[int, int] = {}  # of the lanes, in bytes
        self.uncounted = 0  # choices that have been entered since the ledger was last measured
        self.begin_round()

    @cached_property
    def adjacent(self) -> list[Set]:
        return [sum(map(only, others)) for others in self.around]

    def _weigh(self, vertices: Set) -> int:
        return sum(self.w[v] for v in members(vertices))

    def _neighbours(self, vertices: Set) -> Set:
        found = EMPTY
        for v in members(vertices):
            found |= self.adjacent[v]
        return found

    def read(self, record: list[Any], steps: bytes = b"") -> None:
        """Check one record of the piece. Each kind has one entry here. § Pieces"""
        match record:
            case ["levels", core, links, fans]:
                self.read_levels(core, links, fans)
            case ["order", family, m, order]:
                lower = min(self.w) ** 2 * family_bound(self.around, family, m, order)
                self.shown = max(self.shown, lower)
            case ["round"]:
                self.begin_round()
            case ["lane", number]:
                self.drop_lane(number)
            case ["flow", number, anchor, arcs]:
                self.read_flows(number, anchor, arcs)
            case ["mirrors", number, given, products]:
                self.read_mirrors(number, given, products)
            case ["steps", number, start, _]:
                self.enter(number, *self.follow(number, start, steps))
            case _:
                raise Refused("its kind is unknown, or it has the wrong number of fields")

    def read_levels(self, core: list[int], links: list[Any], fans: list[Any]) -> None:
        """Raise the piece's bound by how well its vertices are tied together. § Connectivity"""
        require(not self.has_levels, "a piece has its levels twice")
        self.has_levels = True
        self.shown = max(self.shown, connectivity(levels(self.around, core, links, fans), self.w))

    def begin_round(self) -> None:
        """Begin a proof by cases, with no case closed. § The ledger"""
        self.ledger: Ledger = None
        self.least = sum(self.w) ** 2  # the least bound with which a case of the root was closed
        self.starts: dict[int, Choices] = {}  # of the lanes that have taken a case in this round

    def lane(self, number: int) -> Any:
        """The lane with this number, which is made when it is first named. § Lanes"""
        require(len(self.w) <= MOST_VERTICES and sum(self.w) < 2**53, "the piece is too large")
        whole([number], MOST_LANES)
        if number not in self.lanes:
            self.lanes[number] = self.new_lane(self)
        return self.lanes[number]

    def drop_lane(self, number: int) -> None:
        """From now on, the number stands for a lane that knows nothing. § Lanes"""
        self.lanes.pop(number, None)
        self.starts.pop(number, None)
        self.sizes.pop(number, None)

    def read_flows(self, number: int, anchor: int, arcs: list[list[int]]) -> None:
        """Hand a lane the flows from one anchor, once their numbers are in range. § Tolls"""
        require(len(arcs) == 4 and len(set(map(len, arcs))) == 1, "an arc lacks a number")
        sinks, tails, heads, amounts = arcs
        whole([anchor, *sinks, *tails, *heads], len(self.w))
        whole(amounts, 2**53)
        self.lane(number).add_flows(anchor, arcs)

    def read_mirrors(self, number: int, given: list[list[int]], products: list[list[int]]) -> None:
        """Check the automorphisms that are given, and add products of earlier ones. § Mirrors"""
        lane, n, found = self.lane(number), len(self.w), list[bytes]()
        require(len(given) + len(products) <= MOST_MIRRORS, "there are too many mirrors")
        for image in given:
            require(sorted(whole(image, n)) == list(range(n)), "a mirror is no permutation")
            for v, others in enumerate(self.around):
                keeps_edges = {image[u] for u in others} == self.around[image[v]]
                require(keeps_edges and self.w[v] == self.w[image[v]], "a mirror changes the graph")
            found.append(bytes(image))
        for pair in products:
            outer, inner = (found[i] for i in whole(pair, len(found)))
            found.append(inner.translate(outer.ljust(256)))  # outer[v] for each v in inner
        mirrors = b"".join(found)
        lane.mirrors = self.all_mirrors().get(mirrors, mirrors)

    def follow(self, number: int, start: Any, steps: bytes) -> tuple[Choices | None, int]:
        """Let a lane take its steps, from a new start or else from where it stopped. § Lanes"""
        lane = self.lane(number)
        if start is not None:
            require(len(start) <= len(self.w), "a path of choices is too long")
            whole([vertex for vertex, _ in start], len(self.w))
            whole([side for _, side in start], 2)
            self.starts[number] = tuple((vertex, side) for vertex, side in start)
            lane.begin(self.starts[number])
        require(number in self.starts, "the lane has taken no case in this round")
        return lane.follow(steps)

    def enter(self, number: int, path: Choices | None, least: int) -> None:
        """Enter what a lane has closed. Once that is the root, the round counts. § The ledger"""
        start = self.starts[number]
        self.least = min(self.least, least)
        reached = start if path is None else path
        self.ledger = entered(self.ledger, reached, len(start), is_closed=path is None)
        self.uncounted += len(reached)
        if self.ledger is True:
            self.shown = max(self.shown, self.least)

    def read_within(self, memory: int, record: list[Any], steps: bytes) -> None:
        """As `read`, but the lanes may fill only so many bytes together. § Limits"""
        if record[0] not in ("flow", "mirrors", "steps"):
            self.read(record)
            return
        number = record[1]
        lane = self.lane(number)
        self.sizes[number] = 0
        lane.room = memory - sum(self.sizes.values()) - sum(map(len, self.all_mirrors()))
        self.read(record, steps)
        if len(self.lanes) > 4:  # a few can stay ready
            lane.rest()
        self.sizes[number] = lane.size()
        require(self.sizes[number] <= lane.room, TOO_MUCH)
        if self.uncounted > MOST_CHOICES // 4:
            require(choices_in(self.ledger) <= MOST_CHOICES, "the ledger has too many choices")
            self.uncounted = 0

    def all_mirrors(self) -> dict[bytes, bytes]:
        """Lanes mostly find the same mirrors, and then they share one copy of them. § Limits"""
        return {lane.mirrors: lane.mirrors for lane in list(self.lanes.values())}


class Cell:
    """Any subgraph, whose lower bound is shown by cycles. Its first record names the hosts."""

    def __init__(self, around: list[set[int]], w: list[int]) -> None:
        self.around, self.w = around, w
        self.unit = 0  # until the hosts are read. From then on ``w`` is in this unit.
        self.host: dict[int, int] = {}  # of each satellite
        self.held = [0] * len(w)  # the weight of each vertex's satellites
        self.on_cycle: set[int] = set()
        self.spent: list[bytearray] = []  # [u][v] for v ≤ u: the sum of that pair's shares
        self.earned = 0  # the sum of the prices, times `WHOLE_SHARE`
        self.size = 0  # the bytes that a checker fills if it keeps the cycles

    def read_within(self, memory: int, record: list[Any], steps: bytes) -> None:
        """Check one record of the cell. § Cells"""
        match record:
            case ["hosts", unit, pairs] if not self.unit:
                self.read_hosts(unit, pairs)
            case ["cycles", cycles, shares] if self.unit:
                self.size += 1000 + 4 * len(shares)
                require(self.size <= memory, TOO_MUCH)
                self.read_cycles(cycles, bytes.fromhex(shares))
            case _:
                raise Refused("a cell has its hosts first, and then only cycles")

    def read_hosts(self, unit: int, pairs: list[list[int]]) -> None:
        """Round the weights down, and tie each satellite to one neighbour. § Cells"""
        n, [self.unit] = len(self.w), whole([unit], 2**64)
        self.w = [weight // unit for weight in self.w]
        require(n <= MOST_IN_CELL and sum(self.w) < HEAVIEST_CELL, "the cell is too large")
        self.spent = [bytearray(u + 1) for u in range(n)]
        for satellite, host in (whole(pair, n) for pair in pairs):
            require(satellite not in self.host, "a satellite has two hosts")
            require(host in self.around[satellite], "a satellite is not next to its host")
            self.host[satellite] = host
            self.held[host] += self.w[satellite]

    def read_cycles(self, cycles: list[list[int]], shares: bytes) -> None:
        """They must be simple cycles of one length, with a share for each pair. § Cells"""
        length = len(cycles[0])
        require(3 <= length <= MOST_IN_CYCLE, "a cycle is too short or too long")
        for cycle in cycles:
            whole(cycle, len(self.w))
            require(len(set(cycle)) == len(cycle) == length, "a cycle repeats or lacks a vertex")
            edges = pairwise([*cycle, cycle[0]])
            require(all(v in self.around[u] for u, v in edges), "a cycle leaves the graph")
            self.on_cycle.update(cycle)
        pairs = len(cycles) * length * (length + 1) // 2
        require(len(shares) == pairs, "the cycles have too few shares, or too many")
        self.add(cycles, shares)

    def add(self, cycles: list[list[int]], shares: bytes) -> None:
        """Spend each cycle's shares, and add its price. § Cycles that share pairs"""
        w, held, unread = self.w, self.held, iter(shares)
        for cycle in cycles:
            earns = [[0] * len(cycle) for _ in cycle]
            lent = [[0] * len(cycle) for _ in cycle]
            for i, u in enumerate(cycle):
                for j, v in enumerate(cycle[: i + 1]):
                    share, spent = next(unread), self.spent[max(u, v)]
                    require(spent[min(u, v)] + share <= WHOLE_SHARE, "a pair is overspent")
                    spent[min(u, v)] += share
                    if u == v:
                        earns[i][i] = share * w[u] ** 2
                    else:  # λ counts the pair in both orders
                        earns[i][j] = earns[j][i] = 2 * share * w[u] * w[v]
                        lent[i][j] = lent[j][i] = 2 * share * (held[u] * w[v] + w[u] * held[v])
            self.earned += Cycle(earns, lent).least_earnings()

    def is_lent(self, u: int, v: int) -> bool:
        """Whether u is a satellite whose host may have earned its pair with v. § Cells"""
        return u in self.host and v in self.on_cycle and v != self.host[u]

    def by_cycles(self) -> int:
        """The prices and what is left over, rounded up. § Cycles that share pairs"""
        total = self.earned
        for u, others in enumerate(self.around):
            for v in others | {u}:  # so an edge counts in both orders
                if not (self.is_lent(u, v) or self.is_lent(v, u)):
                    left = WHOLE_SHARE - self.spent[max(u, v)][min(u, v)]
                    total += left * self.w[u] * self.w[v]
        return math.ceil(Fraction(total, WHOLE_SHARE))

    @property
    def shown(self) -> int:
        """The lower bound on the cell's Λ, once all its records are read. § Cells"""
        if not self.unit:
            return edge_bound(self.around, self.w)
        require(self.on_cycle.isdisjoint(self.host), "a satellite is on a cycle")
        require(self.on_cycle.issuperset(self.host.values()), "a host is on no cycle")
        return self.unit**2 * self.by_cycles()


class Statement(NamedTuple):
    """The graph that a proof file says it is about. Its vertices are the places in these lists."""

    labels: list[str]
    around: list[list[int]]
    weights: list[Any]  # integers or floats


def value_of(bags: list[int], around: list[list[int]], w: list[int]) -> int:
    """λ of the partition with each v in ``bags[v]``, which must form a forest. § The partition"""
    load = Counter[int]()
    beside: dict[int, set[int]] = {bag: set() for bag in whole(bags, len(w))}
    for bag, others, weight in zip(bags, around, w, strict=True):
        load[bag] += weight
        beside[bag] |= {bags[u] for u in others} - {bag}
    value, reached = 0, set[int]()
    for root in beside:
        if root not in reached:
            tree = reachable(beside, root)
            edges = [(a, b) for a in tree for b in beside[a] if a < b]
            require(len(edges) == len(tree) - 1, "the partition's bags are joined in a cycle")
            value += sum((load[a] + load[b]) ** 2 for a, b in edges)
            value += min(load[a] for a in tree) ** 2
            reached |= tree
    return value


class Ends(NamedTuple):
    """What a file shows: Λ is a multiple of ``grain``, from ``lower`` to ``upper``."""

    lower: Fraction
    upper: Fraction | None  # None if the file has no partition
    grain: Fraction

    def verdict(self) -> str:
        """The ends in words, which are true to the last digit. § The verdict"""
        lower = in_digits(math.ceil(self.lower / self.grain) * self.grain, ROUND_FLOOR)
        if self.upper is None:
            return f"Λ ≥ {lower}"
        upper = in_digits(math.floor(self.upper / self.grain) * self.grain, ROUND_CEILING)
        return f"Λ = {lower}" if lower == upper else f"{lower} ≤ Λ ≤ {upper}"


def in_digits(x: Fraction, rounding: str) -> str:
    """An integer in full, and any other number rounded this way to 12 digits. § The verdict"""
    if x.denominator == 1:
        return str(x)
    return f"{Context(12, rounding).divide(x.numerator, x.denominator):g}"


class Proof:
    """The records that follow the statement. ``shown`` is None until the last is read. § Pieces"""

    def __init__(
        self, header: Any, statement: Statement, memory: int, new_lane: Any, new_cell: Any
    ) -> None:
        self.header, self.around = header, statement.around
        self.memory, self.new_lane, self.new_cell = memory, new_lane, new_cell
        self.unit = Fraction(*whole(header["unit"], 2**2200))
        in_units = {weight: Fraction(weight) // self.unit for weight in set(statement.weights)}
        self.w = [in_units[weight] for weight in statement.weights]
        self.left = set(range(len(self.w)))  # the vertices that are in no piece
        self.piece: Piece | Cell | None = None  # the one whose records are being read
        self.claim = self.copies = 0  # what that piece must show, and how often it occurs
        self.total = 0  # what the pieces before it have shown together
        self.shown: Ends | None = None

        # Every weight is a whole multiple of the measure. § The partition
        exact = {weight: Fraction(weight) for weight in in_units}
        numerator = math.gcd(*(x.numerator for x in exact.values())) or 1
        self.measure = Fraction(numerator, math.lcm(*(x.denominator for x in exact.values())))
        in_measures = {weight: x // self.measure for weight, x in exact.items()}
        self.exact_w = [in_measures[weight] for weight in statement.weights]
        self.value: Fraction | None = None  # of the partition

    def read(self, record: list[Any], steps: bytes) -> None:
        """Check one record. Each kind that is about the whole graph has an entry here. § Pieces"""
        require(self.shown is None, "the file goes on after its end")
        match record:
            case ["partition", bags]:
                require(self.value is None, "there are two partitions")
                self.value = value_of(bags, self.around, self.exact_w) * self.measure**2
            case ["piece", claim, copies]:
                self.end_piece()
                self.piece = Piece(*self.take(claim, copies), self.new_lane)
            case ["cell", claim, copies]:
                self.end_piece()
                self.piece = self.new_cell(*self.take(claim, copies))
            case ["end"]:
                self.end_piece()
                self.end()
            case _ if self.piece is not None:
                self.piece.read_within(self.memory, record, steps)
            case _:
                raise Refused("it belongs to no piece")

    def induced(self, vertices: list[int]) -> tuple[list[set[int]], list[int]]:
        """The subgraph on these vertices, which it numbers in this order. § Pieces"""
        number = {v: i for i, v in enumerate(whole(vertices, len(self.w)))}
        around = [{number[u] for u in self.around[v] if u in number} for v in vertices]
        return around, [self.w[v] for v in vertices]

    def take(self, claim: int, copies: list[list[int]]) -> tuple[list[set[int]], list[int]]:
        """The graph of a new piece. All copies must be that graph, vertex by vertex. § Pieces"""
        whole([claim], 2**128)
        subgraph = self.induced(copies[0])
        for copy in copies:
            require(len(self.left.intersection(copy)) == len(copy), "two pieces overlap")
            require(self.induced(copy) == subgraph, "a copy differs")
            self.left.difference_update(copy)
        self.claim, self.copies = claim, len(copies)
        return subgraph

    def end_piece(self) -> None:
        """Count the piece in hand, which must have shown its claim. § Pieces"""
        if self.piece is not None:
            require(self.piece.shown >= self.claim, "the piece before it falls short of its claim")
            self.total += self.claim * self.copies
            self.piece = None

    def end(self) -> None:
        """Add what the vertices in no piece cost, and go back from units to weights. § Pieces"""
        lower = (self.total + edge_bound(*self.induced(sorted(self.left)))) * self.unit**2
        require(lower >= self.header["bound"], "the file falls short of its bound")
        self.shown = Ends(lower, self.value, grain=self.measure**2)


def ignore(_: Any) -> None:
    """Stands in where the caller wants no report."""


def records(
    path: Path, memory: int = FREE_MEMORY, progress: Callable[[float], None] = ignore
) -> Iterator[tuple[Any, bytes]]:
    """Each line of JSON, with the steps that follow it, as long as they fit. § Limits

    ``progress`` is told what fraction of the file has been read.
    """
    file_size = path.stat().st_size
    room = FREE_BYTES + MOST_EXPANSION * file_size
    held: list[int] = []  # the bytes that the header, the graph and the last two records fill
    with path.open("rb") as packed, gzip.open(packed) as file:
        while line := file.readline(min(room, memory // MEMORY_PER_LETTER) + 1):
            brackets = line.count(b"[") + line.count(b"{")
            del held[2:-1]
            held.append(MEMORY_PER_LETTER * len(line) + MEMORY_PER_BRACKET * brackets)
            require(sum(held) <= memory, f"a line is too long: {TOO_MUCH}")
            step_bytes = 0
            if line.startswith(b'["steps",') and len(line) <= room:
                step_bytes = 2 * whole(json.loads(line)[3:], MOST_STEPS + 1)[0]
            room -= len(line) + step_bytes + RECORD_BYTES
            require(room >= 0, "the file unpacks to more than its limit")
            yield json.loads(line), file.read(step_bytes)
            if file_size:  # a pipe has none
                progress(packed.tell() / file_size)


# 8. The graph, and the command --------------------------------------------------------------------

Graph = dict[str, set[str]]  # each vertex's neighbours, by label, in the order of the vertices
Weights = dict[str, Any]


def difference(graph: Graph, weights: Weights, stated: Statement, names: list[str]) -> str | None:
    """How the graphs differ if the k-th stated vertex is ``names[k]``, or None. § The graph"""
    for name, others, weight in zip(names, stated.around, stated.weights, strict=True):
        if {names[u] for u in whole(others, len(names))} != graph[name]:
            return f"the proof is for another graph: the neighbours of {name!r} differ"
        if weight != weights[name]:
            return f"the proof is for other weights: {name!r} differs"
    return None


def matching(graph: Graph, weights: Weights, stated: Statement) -> str:
    """The way in which the statement is this graph: "label", or else "order". § The graph"""
    labels = stated.labels
    require(len(set(labels)) == len(labels), "a vertex is listed twice")
    sizes = f"it has {len(labels)} vertices, and not {len(graph)}"
    require(len(labels) == len(graph), f"the proof is for another graph: {sizes}")
    ways = {"label": labels} if set(labels) == set(graph) else {}
    ways["order"] = list(graph)
    reasons = []
    for way, names in ways.items():
        reason = difference(graph, weights, stated, names)
        if reason is None:
            return way
        reasons.append(f"{reason} (with the vertices matched by {way})")
    raise Refused(reasons[0])


def memory_for(graph: Graph, path: Path) -> int:
    """The bytes that the lanes of a piece may fill, and so may the lines in hand. § Limits"""
    ends = len(graph) + sum(map(len, graph.values()))
    labels = MEMORY_PER_LETTER * len(json.dumps(list(graph)))
    return FREE_MEMORY + MEMORY_PER_BYTE * path.stat().st_size + MEMORY_PER_END * ends + labels


def memory_for_links(graph: Graph) -> int:
    """Lines may fill this much more: a core of k has k paths for each pair apart. § Limits"""
    n, degrees = len(graph), sorted(map(len, graph.values()), reverse=True)
    k = len([degree for rank, degree in enumerate(degrees) if degree > rank])  # no core is larger
    return 2 * MEMORY_PER_BRACKET * k * min(k * k, n * (n - 1) - sum(degrees))


def check(
    graph: Graph,
    weights: Weights,
    path: Path,
    lane: Any = Lane,
    cell: Any = Cell,
    matched: Callable[[str], None] = ignore,
    progress: Callable[[float], None] = ignore,
) -> Ends:
    """The bounds on Λ that the file shows. ``matched`` is told the `matching`. § Pieces"""
    memory = memory_for(graph, path)
    stream = records(path, memory + memory_for_links(graph), progress)
    place = 2  # the number of the record in hand
    try:
        (header, _), (stated, _) = islice(stream, 2)
        require(header["format"] == FORMAT, "it is no proof file")
        require(header["version"] in (1, VERSION), f"its version is not 1 or {VERSION}: upgrade")
        statement = Statement(*stated)
        matched(matching(graph, weights, statement))
        proof = Proof(header, statement, memory, lane, cell)
        for record, steps in stream:
            place += 1
            proof.read(record, steps)
        if proof.shown is None:
            raise Refused("the file ends early")
        return proof.shown
    except Refused as error:
        raise Refused(f"record {place}: {error}" if place > 2 else str(error)) from None
    except DAMAGE as error:
        cause = f"it is no proof file, or is damaged at record {place} or the next"
        raise Refused(f"{cause} ({error!s:.99})") from None


def rows(path: Path) -> Iterator[tuple[str, str]]:
    """The place and the words of each line that is neither blank nor a comment. § The graph"""
    text = path.read_bytes().decode("utf-8-sig", "replace")
    for number, line in enumerate(text.split("\n"), 1):
        place, line = f"{path}, line {number}", line.removesuffix("\r")
        if re.search(r"[\x00-\x08\x0b-\x1f]", line):  # another reader might end the line there
            raise ValueError(f"{place}: it holds a control character")
        words = re.sub(r"[ \t]+", " ", line).strip(" ")
        if words and not line.startswith("c"):
            yield place, words


def read_graph(path: Path, most_vertices: int) -> Graph:
    """Read strict PACE: a line ``p tw n m``, and then m lines with an edge each. § The graph"""
    lines = rows(path)
    place, words = next(lines, (str(path), ""))
    header = re.fullmatch(r"p (?:tw|td|tdp|tww|ds|cep) ([0-9]+) ([0-9]+)", words)
    if header is None:
        advice = "`forest-complexity convert GRAPH graph.gr` writes such a file"
        raise ValueError(f"{place}: expected the PACE line 'p tw VERTICES EDGES'. {advice}")
    n, m = map(int, header.groups())
    require(n <= most_vertices, "the proof is too short to list the vertices of this graph")
    graph: Graph = {str(v): set() for v in range(1, n + 1)}
    count = 0
    for place, words in lines:
        u, _, v = words.partition(" ")
        if u not in graph or v not in graph:
            raise ValueError(f"{place}: expected an edge, as two numbers from 1 to {n}")
        count += 1
        if u != v:  # a loop does not change Λ, and nor does an edge that is repeated
            graph[u].add(v)
            graph[v].add(u)
    if count != m:
        raise ValueError(f"{path}: its p line announces {m} edges, but it has {count}")
    return graph


def read_weights(path: Path, graph: Graph) -> Weights:
    """Read a weight from each line. Either all lines name their vertex, or none. § The graph"""
    vertices, values = [], []
    for place, words in rows(path):
        vertex, _, number = words.rpartition(" ")
        is_number = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", number)
        if not is_number or float(number) == math.inf or (vertex and vertex not in graph):
            raise ValueError(f"{place}: expected a weight, alone or after its vertex's number")
        vertices.append(vertex)
        values.append(int(number) if number.isdigit() else float(number))
    if not any(vertices):
        vertices = list(graph)
    if len(values) != len(graph) or set(vertices) != set(graph):
        raise ValueError(f"{path}: each of the {len(graph)} vertices needs exactly one weight")
    return dict(zip(vertices, values, strict=True))


def total_of(weights: Iterable[Any]) -> int | float:
    total = sum(map(Fraction, weights), Fraction(0))
    return total.numerator if total.denominator == 1 else float(total)


def show_matching(way: str) -> None:
    if way == "order":
        print("matched by order: the k-th vertex of the proof is vertex k", file=sys.stderr)


def show_progress(fraction: float | None) -> None:
    """Rewrite one line of a terminal, or clear it if the fraction is None."""
    if sys.stderr.isatty():
        text = "" if fraction is None else f"checking: {fraction:.1%}"
        print(f"{text:20}", end="\r", file=sys.stderr, flush=True)


def run(graph_file: Path, proof_file: Path, weights_file: Path | None = None) -> None:
    """Print what was read, and then what the proof shows. § The graph"""
    most_bytes = FREE_BYTES + MOST_EXPANSION * proof_file.stat().st_size
    most_vertices = most_bytes // len('"1000",[],1,')  # the least that a vertex takes
    graph = read_graph(graph_file, most_vertices)
    weights = read_weights(weights_file, graph) if weights_file else dict.fromkeys(graph, 1)
    edges, total = sum(map(len, graph.values())) // 2, total_of(weights.values())
    print(f"{len(graph)} vertices, {edges} edges, total weight {total}", flush=True)
    try:
        shown = check(graph, weights, proof_file, Lane, Cell, show_matching, show_progress)
    finally:
        show_progress(None)
    print(shown.verdict())


def main(arguments: list[str]) -> int:
    if len(arguments) not in (2, 3):
        print("usage: python checker.py GRAPH PROOF [WEIGHTS]", file=sys.stderr)
        return 2
    try:
        run(*map(Path, arguments))
    except Refused as error:
        print(f"refused: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("out of memory: the proof is neither accepted nor refused", file=sys.stderr)
        return 2
    except (OSError, ValueError, OverflowError) as error:
        print(f"cannot read the files: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # for Λ in any pipe
    sys.exit(main(sys.argv[1:]))
