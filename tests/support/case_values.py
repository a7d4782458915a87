"""The true least cost of each case of a proof, by trying everything. It uses no estimate."""

import math
from functools import cache

from brute_force import partitions, subsets

from forest_complexity._proofs.referee import BAG, GROUP

partitions = cache(partitions)


class CaseValues:
    """For a connected graph of up to about 8 vertices. Sets are integers with a bit for each."""

    def __init__(self, around, weights):
        self.load, self.around = [0], [0]
        for others, weight in zip(around, weights, strict=True):
            self.load += [total + weight for total in self.load]
            self.around += [bits | sum(1 << u for u in others) for bits in self.around]
        self.all = len(self.load) - 1
        for name in ("components", "child", "problem", "children", "with_extras", "in_core"):
            setattr(self, name, cache(getattr(self, name)))

    def components(self, bits):
        part = bits & -bits
        while (larger := part | self.around[part] & bits) != part:
            part = larger
        return (part, *self.components(bits & ~part)) if bits else ()

    def near(self, bits):
        return bits & self.around[self.all & ~bits]

    def child(self, subtree, b, e):
        """One child's balanced subtree, with the edge to it."""
        near = self.near(subtree)
        a, weight = self.load[near], self.load[subtree]
        if 2 * weight > self.load[self.all]:
            return (b + weight) ** 2 + e * weight**2
        return (b + a) ** 2 + self.problem(BAG, subtree & ~near, a, a + b, e)

    def children(self, regions, b, e, fewest, most):
        """Each region lies whole under one child."""
        least = math.inf
        for numbers in partitions(len(regions)):
            if fewest <= len(set(numbers)) <= most:
                trees = [
                    sum(region for region, i in zip(regions, numbers, strict=True) if i == j)
                    for j in set(numbers)
                ]
                last = [self.child(tree, b, e) - self.child(tree, b, 0) for tree in trees]
                cost = sum(self.child(tree, b, 0) for tree in trees) + min([e * b * b, *last])
                least = min(least, cost)
        return least

    def with_extras(self, regions, free, must_lift, b, q, e, many):
        """``q`` is None at the root. If ``must_lift`` is a set, some of it is lifted."""
        least = math.inf
        for lifted in subsets(free):
            if must_lift is None or lifted & must_lift:
                x, left = self.load[lifted], tuple(r & ~lifted for r in regions if r & ~lifted)
                if many:
                    cost = self.children(left, b + x, e, 2, 99)
                else:  # an empty child has its edge paid, but is no bag for the last term
                    cost = self.children(left, b + x, e, 1, 1) if left else (1 + e) * (b + x) ** 2
                least = min(least, cost + (0 if q is None else (q + x) ** 2 - q**2))
        return least

    def problem(self, kind, inside, b, q, e):
        if kind == GROUP:
            return self.children(self.components(inside), b, e, 0, 99)
        if kind == BAG:
            return min(
                (q + x) ** 2 - q**2 + self.problem(GROUP, inside & ~lifted, b + x, 0, e)
                for lifted in subsets(inside)
                for x in [self.load[lifted]]
            )
        one_child = self.with_extras((inside,), inside, None, b, q, e, False)
        return one_child - (b + self.load[self.near(inside)]) ** 2

    def term(self, term):
        kind, _, a, pair, e = term.problem
        if kind == BAG:
            return self.child(term.region, pair - a, e) - pair**2
        return self.problem(*term.problem)

    def case(self, case):
        """Stages are known by name, as each loosened copy of the checker has its own classes."""
        bag, stage = case.bag, type(case).__name__
        if stage == "Sum":
            return bag.paid + sum(map(self.term, case.terms))
        regions = tuple(term.region & bag.below for term in case.terms)
        q = bag.q if bag.path is None else None
        if stage == "Core":
            return bag.paid + self.in_core(bag.below, case.core, case.decided, bag.b, q, bag.e)
        if stage == "Groups":
            waiting = regions[len(regions) - case.waiting :]
            return bag.paid + self.in_groups(bag, case.child, waiting, case.one_more)
        must = None
        if stage == "Extras":
            regions, must = (case.region, *regions), case.region if case.one_more else None
        free = case.free & bag.below
        return bag.paid + self.with_extras(regions, free, must, bag.b, q, bag.e, bag.many)

    def in_groups(self, bag, child, waiting, one_more):
        least = math.inf
        for chosen in range(int(one_more), 1 << len(waiting)):
            tree = child | sum(r for i, r in enumerate(waiting) if chosen >> i & 1)
            for within in range(bag.e + 1):
                rest = self.problem(GROUP, bag.below & ~tree, bag.b, 0, bag.e - within)
                least = min(least, self.child(tree, bag.b, within) + rest)
        return least

    def in_core(self, outside, core_so_far, decided, b, q, e):
        least = math.inf
        for more in subsets(outside & ~decided):
            below, core, x = outside & ~more, core_so_far | more, self.load[more]
            parts = self.components(below)
            touched = [
                sum(bool(self.around[1 << v] & part) for part in parts)
                for v in range(core.bit_length())
                if core >> v & 1
            ]
            if len(parts) > 1 and min(touched, default=2) > 1:
                above, pair = (0, None) if q is None else ((q + x) ** 2 - q**2, q + x)
                least = min(
                    least, above + self.with_extras(parts, below, None, b + x, pair, e, True)
                )
        return least
