"""Check a proof that the forest complexity Λ of a graph is at least some number.

Run it as ``python checker.py GRAPH PROOF [WEIGHTS]``. GRAPH is a PACE .gr file, or has an edge or a
lone vertex on each line. WEIGHTS has a line for each vertex: its label and weight, or its weight.
The exit status is 0 if the proof holds, 1 if it is refused, and 2 if it could not be checked.

This file needs only Python's standard library, and computes with exact integers. The page
docs/appendix/proofs.md of forest-complexity proves each rule, under the names used here.
"""

import gzip
import json
import math
import operator
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import accumulate, combinations, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

FORMAT, VERSION = "forest-complexity proof", 1
# A file unpacks to at most so many times its size, and so many bytes more. That limits the work.
MOST_EXPANSION, FREE_BYTES = 100, 2**20
# Parsed lines, and a piece's lanes, may each fill so many bytes of memory, and so many more for
# each byte of the file and for each vertex and end of an edge.
FREE_MEMORY, MEMORY_PER_BYTE, MEMORY_PER_END = 2**27, 200, 1000
MEMORY_PER_LETTER, MEMORY_PER_BRACKET = 12, 100  # what a line counts for
MOST_STEPS, RECORD_BYTES = 2**21, 200  # in one record, and what a record counts for on top
MOST_VERTICES, MOST_LANES = 256, 1024  # of a piece that is proved by cases
MOST_LEMMAS, MOST_MIRRORS, MOST_CASES = 2**25, 2**13, 5000  # held by one lane at a time
MOST_CHOICES = 2**20  # in a ledger
RECALLED = 64  # only so many of the newest lemmas on a set count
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

# A step is 16 bits: one of these operations in the top three, and a number in the rest.
BRANCH, BOUND, DEAD, NEXT, RECALL, PROVE, MIRROR, FORGET = range(8)
BAG, LIFT, GROUP = range(3)  # the kinds of problem
CORE, PARTS, EXTRAS, GROUPS, SUM = range(5)  # the stages of a case

# The choices that lead to a case of the root: each vertex, and 1 if it joined the core or else 0.
Choices = tuple[tuple[int, int], ...]
Ledger = Any  # the root's closed cases: True for all, None for none, or (vertex, stays out, joins)


class Refused(Exception):
    """The proof does not hold. The message says where."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


def whole(numbers: list[Any], below: int) -> list[int]:
    require(all(type(x) is int and 0 <= x < below for x in numbers), "a number is out of range")
    return numbers


def members(bits: int) -> Iterator[int]:
    while bits:  # a set of vertices is an integer with a bit for each
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def grow(pair: int, x: int) -> int:
    return x * (2 * pair + x)  # what an edge gains when its two bags, of weight pair, gain x


def over(x: int) -> int:
    return x * x if x > 0 else 0


@dataclass
class Term:
    """What a region costs beyond its first edge, or for a GROUP with it: at least ``low``."""

    region: int
    a: int  # its near weight
    problem: tuple[int, int, int, int, int]  # kind, R, b, q, e: one that costs no more
    low: int


class Case(NamedTuple):
    """The solutions that agree with the choices so far, for a bag that weighs b so far."""

    stage: int
    below: int  # the vertices that are not in the bag
    near: int  # it holds those of them with a neighbour in the bag
    b: int
    q: int  # the weight of the edge above, or 0 at the root
    e: int  # 1 if the last term is to be paid
    anchor: int  # a vertex of the root bag, or -1
    many: bool = False  # whether the bag has two or more children
    paid: int = 0
    terms: tuple[Term, ...] = ()
    waiting: int = 0  # so many terms are undecided: the first in PARTS, and the last in GROUPS
    region: int = 0  # the open region, or in GROUPS the regions of the first child
    free: int = 0  # the vertices that are unplaced in CORE, or may yet be lifted after it
    core: int = 0
    decided: int = 0  # the vertices that CORE has branched on
    some: bool = False  # whether one more vertex must be lifted, or one more region join
    last: int = -1  # the vertex that was just left unlifted
    path: Choices | None = None  # for a case of the root


class Lane:
    """One stream of steps. Each step closes the top case, or replaces it by cases that cover it."""

    def __init__(self, piece: "Piece") -> None:
        self.adjacent = [sum(1 << u for u in around) for around in piece.around]
        self.w, self.total, self.lightest = piece.w, sum(piece.w), min(piece.w)
        self.all, self.count = (1 << len(self.w)) - 1, 0  # the count is of lemmas
        self.weigh, self.room = piece.weigh, math.inf  # the room is the bytes that it may fill
        self.cuts: dict[int, list[int]] = {-1: [0] * len(self.w)}  # from each anchor
        self.mirrors = b""  # one after the other, each as the images of all vertices
        self.lemmas: dict[int, list[tuple[int, int, int, int, int]]] = {}
        self.cases: list[Case] = []

    def size(self) -> int:
        """About the bytes that it fills, but for its mirrors. Cases share most of their terms."""
        terms = [id(term) for case in self.cases for term in case.terms]
        items = self.count + len(set(terms)) + 2 * len(self.cases)
        choices = sum(len(case.path or ()) for case in self.cases)
        return 400 * items + 8 * (len(terms) + choices) + 50 * len(self.w) * (len(self.cuts) + 1)

    def rest(self) -> None:
        """Other lanes have their turn. This one holds nothing that it could give up meanwhile."""

    def begin(self, start: Choices) -> None:
        """Take up the case of the root that these choices lead to."""
        self.start, self.least = start, self.total**2
        self.cases = [Case(CORE, self.all, 0, 0, 0, 1, -1, True, free=self.all, path=())]
        # For each lemma being proved: its term, the cases beneath it, and their least bound.
        self.proving: list[tuple[Term, int, int]] = []

    def add_flows(self, anchor: int, arcs: list[list[int]]) -> None:
        """No set that is lighter than what its flow brings from the anchor parts a sink from it."""
        sends, gets = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        for sink, u, v, amount in zip(*arcs, strict=True):
            require(self.adjacent[u] >> v & 1 and u != sink, "a flow leaves the graph or its sink")
            sends[sink, u], gets[sink, v] = sends[sink, u] + amount, gets[sink, v] + amount
        for (sink, u), sent in sends.items():
            require(u == anchor or sent <= min(gets[sink, u], self.w[u]), "a vertex sends too much")
        self.cuts[anchor] = [min(gets[v, v], self.total) for v in range(len(self.w))]

    def follow(self, steps: bytes) -> tuple[Choices | None, int]:
        """Return the root's case in hand, or None, and the least bound of those that are closed."""
        for count, (low, high) in enumerate(zip(steps[::2], steps[1::2], strict=True), 1):
            self.step(*divmod(low + 256 * high, 2**13))
            require(count % 256 or self.size() <= self.room, TOO_MUCH)
        path = next((case.path for case in reversed(self.cases) if case.path is not None), None)
        return path, self.proving[0][2] if self.proving else self.least

    def step(self, op: int, x: int) -> None:
        require(0 < len(self.cases) < MOST_CASES, "no case is open, or too many are")
        case, stages = self.cases[-1], (self.in_core, self.in_parts, self.in_extras, self.in_groups)
        if op == BOUND:
            self.least = min(self.least, self.bound(self.cases.pop()))
        elif op == FORGET:
            self.lemmas, self.count = {}, 0
        elif op == PROVE and x < len(case.terms):
            self.prove(case.terms[x], case.anchor)
        elif op == RECALL and x < len(case.terms):
            kind, inside, b, q, e = case.terms[x].problem
            for kind0, b0, q0, e0, value in self.lemmas.get(inside, [])[-RECALLED:]:
                if kind0 == kind and b0 <= b and q0 <= q and e0 <= e:
                    case.terms[x].low = max(case.terms[x].low, value)
        else:  # a stage gives the cases that replace this one, or None. The last is taken first.
            found = stages[case.stage](case, op, x) if case.stage != SUM else None
            require(found is not None, "a step breaks the rules of its stage")
            self.cases[-1:] = found or []
        if self.proving and len(self.cases) == self.proving[-1][1]:
            term, _, outer = self.proving.pop()
            kind, inside, b, q, e = term.problem
            self.lemmas.setdefault(inside, []).append((kind, b, q, e, self.least))
            term.low, self.least, self.count = max(term.low, self.least), outer, self.count + 1
            require(self.count <= MOST_LEMMAS, "there are too many lemmas")

    def prove(self, term: Term, anchor: int) -> None:
        """Open the cases of the term's problem. The least of their bounds becomes a lemma."""
        kind, inside, b, q, e = term.problem
        require(0 < inside < self.all, "a lemma is on no vertices, or on all")
        near = self.neighbours(self.all & ~inside) & inside
        case, edge = Case(SUM, inside, near, b, q, e, anchor), (b + self.weigh(near)) ** 2
        self.proving.append((term, len(self.cases), self.least))
        self.least = self.total**2
        if kind == BAG:  # it has no child, several, or one
            weight = self.weigh(inside)
            self.least = min(self.least, grow(q, weight) + e * (b + weight) ** 2)
            self.cases.append(case._replace(stage=CORE, many=True, free=inside))
            self.cases.append(case._replace(paid=edge, terms=(self.term(LIFT, inside, case, e),)))
        elif kind == LIFT:
            self.cases.append(case._replace(stage=EXTRAS, paid=-edge, region=inside, free=inside))
        else:
            case = case._replace(stage=GROUPS, terms=(terms := self.parts(BAG, case)))
            self.cases.append(case._replace(region=terms[0].region, waiting=len(terms) - 1))

    def in_core(self, case: Case, op: int, v: int) -> list[Case] | None:
        """Which vertices are in the core of a bag with two or more children."""
        region, free, path = case.region, case.free, case.path
        if op == BRANCH and ((region or free) & ~case.decided) >> v & 1:
            case = case._replace(decided=case.decided | 1 << v)
            out = case._replace(region=region | 1 << v | self.adjacent[v] & free)
            joined = self.joined(case, v)._replace(core=case.core | 1 << v)
            if path is None:
                return [out, joined]
            joined = joined._replace(anchor=case.anchor if case.core else v)
            both = [c._replace(path=(*path, (v, i))) for i, c in enumerate([out, joined])]
            for u, side in self.start[len(path) : len(path) + 1]:  # on the way to the lane's case
                return [both[side]] if u == v else None
            return both
        if op == NEXT and region and not self.neighbours(region) & free & ~region:
            terms = (*case.terms, self.term(LIFT, region, case, 0))
            return [case._replace(terms=terms, region=0, free=free & ~region)]
        if op == NEXT and not free:
            terms = self.parts(LIFT, case)
            return [case._replace(stage=PARTS, terms=terms, waiting=len(terms), free=case.below)]
        if op == DEAD:  # there is one part, or the core's vertex v touches only one
            touched = case.below & (self.adjacent[v] if case.core >> v & 1 else self.all)
            parts = [region, *(term.region for term in case.terms)]
            return [] if any(not touched & ~part for part in parts) else None
        if op == MIRROR and path is not None and v * len(self.w) < len(self.mirrors):
            for u, joins in path:  # the core's image must first differ by joining
                if case.core >> self.mirrors[v * len(self.w) + u] & 1 != joins:
                    return None if joins else []
        return None

    def in_parts(self, case: Case, op: int, x: int) -> list[Case] | None:
        """Between two regions: open the next one for its extras, or finish the bag."""
        if op == NEXT and case.waiting:
            case = case._replace(region=case.terms[0].region, terms=case.terms[1:], last=-1)
            return [case._replace(stage=EXTRAS, waiting=case.waiting - 1)]
        if op == NEXT and case.many:
            return [case._replace(stage=SUM, terms=(self.term(GROUP, case.below, case, case.e),))]
        return self.with_child(case._replace(region=case.below)) if op == NEXT else None

    def in_extras(self, case: Case, op: int, v: int) -> list[Case] | None:
        """Which free vertices of the open region are lifted into the bag."""
        choices, u = case.free & case.region, case.last
        if op == BRANCH and choices >> v & 1:
            out = case._replace(free=case.free & ~(1 << v), last=v)
            return [out, self.joined(case, v)._replace(some=False, last=-1)]
        if op == MIRROR and u >= 0 and case.free >> v & 1 and self.alike(case, u, v):
            return [case._replace(free=case.free & ~(1 << v))]
        if op == NEXT and not case.some:  # one more is lifted, or none is
            terms = (*case.terms, self.term(BAG, case.region, case, 0))
            done = case._replace(stage=PARTS, terms=terms, region=0, free=case.free & ~choices)
            return [case._replace(some=True, last=-1), done] if choices else [done]
        return [] if op == DEAD and case.some and not choices else None

    def alike(self, case: Case, u: int, v: int) -> bool:
        """Whether u, of the open region, and v can swap places if only v is lifted."""
        both_near = case.near >> u & case.near >> v & 1
        others = (case.below & ~case.near if both_near else self.all) & ~(1 << u | 1 << v)
        in_reach = case.region >> v & 1 or (both_near and not self.adjacent[v] & case.below)
        same = not (self.adjacent[u] ^ self.adjacent[v]) & others
        return bool(in_reach and same and self.w[u] == self.w[v])

    def in_groups(self, case: Case, op: int, x: int) -> list[Case] | None:
        """Which regions share a child with the first."""
        if op == BRANCH and case.waiting:
            (this, *others), left = case.terms[-case.waiting :], case.waiting - 1
            joined = case._replace(region=case.region | this.region, waiting=left, some=False)
            for other in others:  # wholly near regions of one weight stay out together
                if (this.region | other.region) & ~case.near or this.a != other.a:
                    break
                left -= 1
            return [case._replace(waiting=left), joined]
        if op == NEXT and not case.some:  # one more joins, or none does
            return [case._replace(some=True)] * (case.waiting > 0) + self.with_child(case)
        return [] if op == DEAD and case.some and not case.waiting else None

    def with_child(self, case: Case) -> list[Case]:
        """The region is one child's subtree. The last term is paid in it, or else outside it."""
        b, rest, cases = case.b, case.below & ~case.region, []
        outside = [term for term in case.terms if term.region & rest]
        beside = sum(term.low for term in outside)
        within = sum(term.low for term in case.terms) - beside
        beside += sum(self.first_edges(b, [0, *(term.a for term in outside)], False))
        for e in range(case.e, -1, -1):
            child = self.term(BAG, case.region, case, e, within)
            terms = child, self.term(GROUP, rest, case, case.e - e, beside)
            cases.append(case._replace(stage=SUM, paid=case.paid + (b + child.a) ** 2, terms=terms))
        return cases

    def joined(self, case: Case, v: int) -> Case:
        x, others = self.w[v], ~(1 << v)
        if case.path is None:  # the root bag has no edge above
            case = case._replace(q=case.q + x, paid=case.paid + grow(case.q, x))
        sets = {name: getattr(case, name) & others for name in ("below", "region", "free")}
        return case._replace(b=case.b + x, near=case.near | self.adjacent[v], **sets)

    def neighbours(self, bits: int) -> int:
        return reduce(operator.or_, (self.adjacent[v] for v in members(bits)), 0)

    def parts(self, kind: int, case: Case) -> tuple[Term, ...]:
        """A term for each component below the bag, by falling weight, then rising near weight."""
        terms, left = [], case.below
        while left:
            part = newest = left & -left
            while newest := self.neighbours(newest) & left & ~part:
                part |= newest
            terms.append(self.term(kind, part, case, 0))
            left &= ~part
        return tuple(sorted(terms, key=lambda term: (-self.weigh(term.region), term.a)))

    def term(self, kind: int, region: int, case: Case, e: int, low: int = 0) -> Term:
        """``low`` is what the region is known to cost without the last term."""
        b, a, far = case.b, self.weigh(region & case.near), region & ~case.near
        problem, last = (kind, region, b, 0, e), e * self.lightest**2
        if kind == LIFT:
            problem = LIFT, region, b, self.price(case), e
            low = self.estimate(case, region, region)
        elif kind == BAG:
            problem = BAG, far, a, a + b, e
            low = max(low, self.estimate(case, region, 0))
            if not far or 2 * self.weigh(region) > self.total:  # the child is a leaf
                low, last = grow(b + a, self.weigh(far)), e * self.weigh(region) ** 2
        elif not region:
            low, last = 0, e * b * b
        return Term(region, a, problem, low + last)

    def bound(self, case: Case) -> int:
        """No solution of the case costs less."""
        cost, b, region = case.paid + sum(term.low for term in case.terms), case.b, case.region
        if case.stage == SUM:
            return cost
        near = [self.weigh(region & case.near), *(t.a for t in case.terms if not t.region & region)]
        beyond = case.free & ~region if case.stage == CORE else 0
        heavy, light = self.first_edges(b, near, case.many, self.weigh(beyond & case.near))
        far = beyond & ~case.near
        cost += heavy + max(light + self.tolls(case, far, b // 2), self.tolls(case, far, b))
        if case.stage in (CORE, EXTRAS):
            cost += self.estimate(case, region, case.free)
        return cost + case.e * self.lightest**2

    def first_edges(self, b: int, near: list[int], many: bool, loose: int = 0) -> tuple[int, int]:
        """The edges to children that hold these weights, with light ones' imbalance set apart."""
        total = sum(near) + loose
        larger = max(*near, (total + 1) // 2) if many else total
        light = over(b - larger) + many * over(b - total + larger)
        return 4 * b * total + sum(over(a - b) for a in near), light

    def price(self, case: Case) -> int:
        return case.q + case.many * (case.b + self.lightest)  # lifting x costs grow(price, x)

    def tolls(self, case: Case, far: int, cap: int) -> int:
        cut = self.cuts.get(case.anchor, self.cuts[-1])
        return 4 * sum(self.w[v] * min(cut[v], cap) for v in members(far))

    def estimate(self, case: Case, region: int, free: int) -> int:
        """What a region under one child costs beyond its first edge, if ``free`` may be lifted."""
        near, far, free = region & case.near, region & ~case.near, region & free
        second, unmatched, m = self.neighbours(near) & far, far, self.weigh(near & ~free)
        for u in members(near & free):
            if partners := self.adjacent[u] & unmatched:
                v = next(members(partners))
                m, unmatched = m + min(self.w[u], self.w[v]), unmatched & ~(1 << v)
        a, s, f = self.weigh(near), self.weigh(second), self.weigh(far)
        edge, spare, q = case.b + a, a - m, self.price(case)
        # The second level is all pulled up, or none of it is, or just enough to lift more.
        x = max(0, min(2 * s - q, spare))
        least = min(grow(edge, s), grow(q, x) + 4 * (a - x) * s)
        if free:
            y = max(0, min((4 * (m + s - q - spare) - 2 * edge + 4) // 9, 2 * min(m, s)))
            pulled = edge * y + y * y // 4
            least = min(least, grow(q, spare + y) + pulled + (2 * m - y) * (2 * s - y))
        tolls = self.tolls(case, far, edge // 2)
        cost = max(tolls, least + self.tolls(case, far & ~second, edge // 2))
        excess, cut = a + f - self.total // 2, self.cuts.get(case.anchor, self.cuts[-1])
        if not 0 < excess <= self.weigh(free):  # if it stays over half of the graph, it is a leaf
            return grow(edge, f) if excess > 0 else cost
        rate = min(edge // 2, max((cut[v] for v in members(far)), default=0))
        z = max(0, excess - self.weigh(near & free), (excess - spare + 1) // 2)
        return max(cost, min(grow(edge, f), grow(q, excess) + tolls + grow(edge - 2 * rate, z)))


def entered(ledger: Ledger, path: Choices, known: int, finished: bool) -> Ledger:
    """Add a lane's work. Past the first ``known`` choices, it tried joining before staying out."""
    if ledger is True or not path:
        return True if finished else ledger
    v, joins = path[0]
    sides = list(ledger[1:]) if ledger and ledger[0] == v else [None, None]
    sides[1] = True if known <= 0 and not joins else sides[1]
    sides[joins] = entered(sides[joins], path[1:], known - 1, finished)
    return True if sides == [True, True] else (v, *sides)


def choices_in(ledger: Ledger) -> int:
    return 0 if ledger in (None, True) else 1 + choices_in(ledger[1]) + choices_in(ledger[2])


class Piece:
    """A connected subgraph. ``shown`` is the best lower bound on its Λ that its records give."""

    def __init__(self, around: list[set[int]], w: list[int], new_lane: Any) -> None:
        self.around, self.w, self.new_lane, queue, reached = around, w, new_lane, [0], {0}
        for v in queue:
            queue += around[v] - reached
            reached |= around[v]
        require(len(reached) == len(w), "a piece is not connected")
        self.weigh = lru_cache(1 << 16)(lambda bits: sum(w[v] for v in members(bits)))
        self.lanes: dict[int, Any] = {}
        self.sizes: dict[int, int] = {}  # of the lanes, in bytes
        self.uncounted = 0  # choices that have been entered since the ledger was last measured
        self.starts: dict[int, Any] = {}  # of the cases that lanes have taken in this round
        self.ledger: Ledger = None
        self.shown, self.least, self.has_levels = self.closed_forms(), sum(w) ** 2, False

    def closed_forms(self) -> int:
        n, total, k = len(self.w), sum(self.w), min(self.w)
        best = max(edge_bound(self.around, self.w), min(total**2, k * (4 * total - 3 * k)))
        if n >= 6 and all(len(around) == 2 for around in self.around):  # a cycle
            best = max(best, k * k * (8 * n - 13 - n % 2))
        side = min(self.around, key=len)
        a, b = len(side), n - len(side)
        if 0 < a <= b and all(side <= self.around[v] for v in range(n) if v not in side):
            values = [n * n]  # it holds K(a, b): the lightest leaf has c vertices, and t share r
            for c, r in zip(range(1, b), range(b - 1, 0, -1), strict=True):
                for t in {max(1, r // a), -(-r // a)}:
                    leaves = t * (a + r // t) ** 2 + r % t * grow(a + r // t, 1)
                    values.append((a + c) ** 2 + min(a, c) ** 2 + leaves)
            best = max(best, k * k * min(values))
        return best

    def read_within(self, memory: int, record: list[Any], steps: bytes) -> None:
        """As `read`, but the lanes may fill only so many bytes together."""
        if record[0] not in ("flow", "mirrors", "steps"):
            self.read(record)
            return
        lane = self.lane(record[1])
        self.sizes[record[1]] = 0
        lane.room = memory - sum(self.sizes.values()) - sum(map(len, self.all_mirrors()))
        self.read(record, steps)
        if len(self.lanes) > 4:  # a few can stay ready
            lane.rest()
        self.sizes[record[1]] = lane.size()
        require(self.sizes[record[1]] <= lane.room, TOO_MUCH)
        if self.uncounted > MOST_CHOICES // 4:
            require(choices_in(self.ledger) <= MOST_CHOICES, "the ledger has too many choices")
            self.uncounted = 0

    def all_mirrors(self) -> dict[bytes, bytes]:
        """Lanes mostly find the same mirrors, and then they share this one copy of them."""
        return {lane.mirrors: lane.mirrors for lane in list(self.lanes.values())}

    def read(self, record: list[Any], steps: bytes = b"") -> None:
        kind, *fields = record
        if kind == "levels":
            require(not self.has_levels, "a piece has its levels twice")
            self.shown, self.has_levels = max(self.shown, self.connectivity(*fields)), True
        elif kind == "round":
            self.ledger, self.least, self.starts = None, sum(self.w) ** 2, {}
        elif kind == "lane":  # the number now stands for a lane that knows nothing
            self.lanes.pop(fields[0], None)
            self.starts.pop(fields[0], None)
            self.sizes.pop(fields[0], None)
        elif kind == "flow":
            (anchor,), arcs = whole(fields[1:2], len(self.w)), fields[2]
            require(len(arcs) == 4 and len(set(map(len, arcs))) == 1, "an arc lacks a number")
            whole(arcs[0] + arcs[1] + arcs[2], len(self.w))
            self.lane(fields[0]).add_flows(anchor, [*arcs[:3], whole(arcs[3], 2**53)])
        elif kind == "mirrors":
            lane, mirrors = self.lane(fields[0]), self.automorphisms(*fields[1:])
            lane.mirrors = self.all_mirrors().get(mirrors, mirrors)
        else:
            require(kind == "steps", "its kind is unknown")
            self.enter(fields[0], *self.follow(fields[0], fields[1], steps))

    def lane(self, number: int) -> Any:
        require(len(self.w) <= MOST_VERTICES and sum(self.w) < 2**53, "the piece is too large")
        if whole([number], MOST_LANES)[0] not in self.lanes:
            self.lanes[number] = self.new_lane(self)
        return self.lanes[number]

    def follow(self, number: int, start: Any, steps: bytes) -> tuple[Choices | None, int]:
        if start is not None:
            require(len(start) <= len(self.w), "a path of choices is too long")
            self.starts[number] = [(*whole([v], len(self.w)), *whole([x], 2)) for v, x in start]
            self.lane(number).begin(self.starts[number])
        require(number in self.starts, "the lane has taken no case in this round")
        return self.lane(number).follow(steps)

    def enter(self, number: int, path: Choices | None, least: int) -> None:
        start, done, self.least = self.starts[number], path is None, min(self.least, least)
        self.ledger = entered(self.ledger, start if path is None else path, len(start), done)
        self.uncounted += len(start if path is None else path)
        self.shown = max(self.shown, self.least if self.ledger is True else 0)

    def automorphisms(self, given: list[list[int]], products: list[list[int]]) -> bytes:
        """Those that are given, and then products of two earlier ones."""
        n, found = len(self.w), list[bytes]()
        require(len(given) + len(products) <= MOST_MIRRORS, "there are too many mirrors")
        for image in given:
            require(sorted(whole(image, n)) == list(range(n)), "a mirror is no permutation")
            for v, around in enumerate(self.around):
                same = {image[u] for u in around} == self.around[image[v]]
                require(same and self.w[v] == self.w[image[v]], "a mirror changes the graph")
            found.append(bytes(image))
        for pair in products:
            outer, inner = (found[i] for i in whole(pair, len(found)))
            found.append(inner.translate(outer.ljust(256)))  # outer[v] for each v in inner
        return b"".join(found)

    def connectivity(self, core: list[int], links: list[Any], fans: list[Any]) -> int:
        """Fewer than k vertices never part two others whose levels are k or more."""
        top, level = len(core), dict.fromkeys(whole(core, len(self.w)), len(core))
        apart = ((u, v) for u, v in combinations(core, 2) if v not in self.around[u])
        require(0 < len(level) == top, "the core is empty, or repeats a vertex")
        for (u, v), paths in zip(apart, links, strict=True):
            require(len(self.fan(u, paths) & self.around[v]) >= top, "the core is loosely tied")
        for v, paths in fans:
            ends = [level.get(u, 0) for u in self.fan(v, paths)]
            require(v not in level and min(ends, default=0) >= len(ends), "a fan ends too low")
            level[v] = len(ends)
        levels = [max(1, level.get(v, 1)) for v in range(len(self.w))]
        cut, total, lowest = [0, *accumulate(sorted(self.w)[:top])], sum(self.w), min(levels)
        best, tolls, tied, held = 0, 0, total, [0] * (top + 1)
        for k, weight in zip(levels, self.w, strict=True):
            held[k] += weight
        for k, c in enumerate(cut[1:], 1):
            if k <= lowest:  # no lighter set than c cuts the graph
                best = max(best, min(total**2, 4 * c * total - 3 * c * c - c * c // 2))
            tolls, tied = tolls + 4 * (c - cut[k - 1]) * tied, tied - held[k]
            best = max(best, tolls - 4 * c * c)
        return best

    def fan(self, v: int, paths: list[list[int]]) -> set[int]:
        """The ends of paths that leave v and share no other vertex."""
        visited = whole([v, *(u for path in paths for u in path)], len(self.w))
        require(len(set(visited)) == len(visited), "two paths of a fan meet")
        linked = (y in self.around[x] for path in paths for x, y in pairwise([v, *path]))
        require(all(linked), "a path leaves the graph")
        return {path[-1] for path in paths}


def edge_bound(around: list[set[int]], w: list[int]) -> int:
    return sum(x * (x + sum(w[u] for u in others)) for x, others in zip(w, around, strict=True))


def memory_for(graph: dict[str, Any], path: Path) -> int:
    ends = len(graph) + sum(map(len, graph.values()))
    labels = MEMORY_PER_LETTER * len(json.dumps(list(graph)))
    return FREE_MEMORY + MEMORY_PER_BYTE * path.stat().st_size + MEMORY_PER_END * ends + labels


def memory_for_links(graph: dict[str, Any]) -> int:
    """Lines may fill this much more: a core of k has k paths for each pair with no edge."""
    n, degrees = len(graph), sorted(map(len, graph.values()), reverse=True)
    k = sum(degree > rank for rank, degree in enumerate(degrees))  # no core is larger
    return 2 * MEMORY_PER_BRACKET * k * min(k * k, n * (n - 1) - sum(degrees))


def records(path: Path, memory: int = FREE_MEMORY) -> Iterator[tuple[Any, bytes]]:
    """A record is a line of JSON. One of steps ends with their number, and they follow the line."""
    room = FREE_BYTES + MOST_EXPANSION * path.stat().st_size
    held: list[int] = []  # the bytes that the header, the graph and the last two records fill
    with gzip.open(path) as file:
        while line := file.readline(min(room, memory // MEMORY_PER_LETTER) + 1):
            size, brackets = 0, sum(map(line.count, b"[{"))
            del held[2:-1]
            held.append(MEMORY_PER_LETTER * len(line) + MEMORY_PER_BRACKET * brackets)
            require(sum(held) <= memory, f"a line is too long: {TOO_MUCH}")
            if line.startswith(b'["steps",') and len(line) <= room:
                size = 2 * whole(json.loads(line)[3:], MOST_STEPS + 1)[0]
            room -= len(line) + size + RECORD_BYTES
            require(room >= 0, "the file unpacks to more than its limit")
            yield json.loads(line), file.read(size)


def check(graph: dict[str, Any], weights: dict[str, Any], path: Path, lane: Any = Lane) -> Fraction:
    """The lower bound on Λ that the file shows: the sum over disjoint pieces, and what is left."""
    memory = memory_for(graph, path)
    stream, place, total, claim = records(path, memory + memory_for_links(graph)), 2, 0, 0
    try:
        (header, _), ((names, around, stated), _) = islice(stream, 2)
        require(header["format"] == FORMAT, "it is no proof file")
        require(header["version"] == VERSION, f"only version {VERSION} can be read here: upgrade")
        odd = min(set(names) ^ set(graph), default=None)
        require(odd is None, f"the proof is for another graph: only one has the vertex {odd!r}")
        require(len(names) == len(graph), "a vertex is listed twice")
        for name, others, weight in zip(names, around, stated, strict=True):
            same = {names[u] for u in whole(others, len(names))} == graph[name]
            require(same, f"the proof is for another graph: the neighbours of {name!r} differ")
            require(weight == weights[name], f"the proof is for other weights: {name!r} differs")
        # Λ grows with every weight, so the pieces may have theirs rounded down to whole units.
        unit, left = Fraction(*whole(header["unit"], 2**2200)), set(range(len(names)))
        units, piece = {x: Fraction(x) // unit for x in set(stated)}, Piece([set()], [0], lane)

        def induced(vertices: list[int]) -> tuple[list[set[int]], list[int]]:
            number = {v: i for i, v in enumerate(whole(vertices, len(names)))}
            lists = [{number[u] for u in around[v] if u in number} for v in vertices]
            return lists, [units[stated[v]] for v in vertices]

        for place, (record, steps) in enumerate(stream, 3):  # noqa: B007
            if record[0] not in ("piece", "end"):
                piece.read_within(memory, record, steps)
                continue
            require(piece.shown >= claim, "the piece before it falls short of its claim")
            if record[0] == "end":
                shown = (total + edge_bound(*induced(sorted(left)))) * unit**2
                require(shown >= header["bound"], "the file falls short of its bound")
                require(not any(stream), "the file goes on after its end")
                return shown
            for copy in record[2]:  # one proof serves pieces that are the same, vertex by vertex
                require(len(left.intersection(copy)) == len(copy), "two pieces overlap")
                require(induced(copy) == induced(record[2][0]), "a copy differs")
                left.difference_update(copy)
            claim, piece = whole(record[1:2], 2**128)[0], Piece(*induced(record[2][0]), lane)
            total += claim * len(record[2])
        raise Refused("the file ends early")
    except Refused as error:
        raise Refused(f"record {place}: {error}" if place > 2 else str(error)) from None
    except DAMAGE as error:
        cause = f"it is no proof file, or is damaged at record {place} or the next"
        raise Refused(f"{cause} ({error!s:.99})") from None


def read(
    most: int, graph_file: str, weights_file: str = ""
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The graph and its weights. A .gr file may announce only so many vertices."""

    def rows(name: str) -> list[list[str]]:
        text = Path(name).read_text("utf-8-sig").translate(str.maketrans(',;"', "   "))
        return [line.split() for line in text.splitlines() if line.strip() and line[0] != "#"]

    table, graph = rows(graph_file), dict[str, Any]()
    if len(top := next((row for row in table if row[0] != "c"), [])) == 4 and top[0] == "p":
        require(int(top[2]) <= most, "the proof is too short to list the vertices of this graph")
        edges = [row[-2:] for row in table if row[0] not in ("c", "p")]
        table = [[str(v + 1)] for v in range(int(top[2]))] + edges
    for row in table:
        for v in row[:2]:
            graph.setdefault(v, set()).update(set(row[:2]) - {v})
    table = rows(weights_file) if weights_file else [["1"]] * len(graph)
    pairs = [[v, *row][-2:] for v, row in zip(graph, table, strict=True)]
    weights = {v: int(x) if x.isdigit() else float(x) for v, x in pairs}
    if weights.keys() != graph.keys() or not all(x >= 0 for x in weights.values()):
        raise ValueError("each vertex needs one weight, which is not negative")
    return graph, weights


def main(arguments: list[str]) -> int:
    try:
        proof = Path(arguments[1])
        most = (FREE_BYTES + MOST_EXPANSION * proof.stat().st_size) // len('"1000",[],1,')
        shown = check(*read(most, arguments[0], *arguments[2:]), proof)
    except MemoryError:
        print("out of memory: the proof is neither accepted nor refused", file=sys.stderr)
        return 2
    except (Refused, OSError, ValueError, LookupError, TypeError) as error:
        usage = "usage: python checker.py GRAPH PROOF [WEIGHTS]\ncannot read the files"
        print("refused" if isinstance(error, Refused) else usage, error, sep=": ", file=sys.stderr)
        return 1 if isinstance(error, Refused) else 2
    number = shown if shown.denominator == 1 else math.nextafter(shown, 0)
    sys.stdout.buffer.write(f"Λ ≥ {number}\n".encode())
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
