"""The search's subproblems by plain dynamic programming, which prunes nothing.

It shares no code with the search. Sets are integers with a bit for each vertex.
"""

import math
from functools import cache

from brute_force import subsets


def groupings(parts):
    """Every way to merge these sets."""
    if not parts:
        yield []
        return
    for groups in groupings(parts[1:]):
        yield [parts[0], *groups]
        for i, group in enumerate(groups):
            yield [*groups[:i], group | parts[0], *groups[i + 1 :]]


class Subproblems:
    """Of a graph on 0 to n − 1. As in the search, a subtree over half its weight is a leaf."""

    def __init__(self, graph, weights):
        self.load, self.around = [0], [0]
        for v in range(len(graph)):
            self.load += [total + weights[v] for total in self.load]
            self.around += [bits | sum(1 << u for u in graph[v]) for bits in self.around]
        self.everything = len(self.load) - 1
        self.hang, self.subtree = cache(self.hang), cache(self.subtree)

    def near(self, inside):
        return inside & self.around[self.everything & ~inside]

    def components(self, inside):
        found = []
        while inside:
            part = inside & -inside
            while self.around[part] & inside & ~part:
                part |= self.around[part] & inside
            found.append(part)
            inside &= ~part
        return found

    def subtree(self, tree, parent, last_term=0):
        """These vertices under one child, with the edge above it."""
        may_hang = tree & ~self.near(tree)
        if 2 * self.load[tree] > self.load[self.everything]:
            may_hang = 0
        return min(
            (parent + self.load[tree & ~rest]) ** 2
            + self.hang(rest, self.load[tree & ~rest], last_term)
            for rest in subsets(may_hang)
        )

    def hang(self, below, parent, last_term=0):
        """These vertices under any number of children."""
        if not below:
            return last_term * parent**2
        first, *others = self.components(below)
        least = math.inf
        for chosen in range(1 << len(others)):
            tree = first | sum(part for i, part in enumerate(others) if chosen >> i & 1)
            for inner in range(last_term + 1):
                cost = self.subtree(tree, parent, inner)
                least = min(least, cost + self.hang(below & ~tree, parent, last_term - inner))
        return least

    def bag(self, inside, bag, pair, last_term=0):
        """Any of these vertices join the bag. The edge above it as it stands is left out."""
        oversize = 2 * (bag + self.load[inside]) > self.load[self.everything]
        return -(pair**2) + min(
            (pair + self.load[joined]) ** 2
            + self.hang(inside & ~joined, bag + self.load[joined], last_term)
            for joined in ([inside] if oversize else subsets(inside))
        )

    def lift(self, inside, free, bag, pair):
        """Free vertices join the bag, and all others lie under one child."""
        paid = pair**2 + (bag + self.load[self.near(inside)]) ** 2
        return -paid + min(
            (pair + self.load[lifted]) ** 2
            + self.subtree(inside & ~lifted, bag + self.load[lifted])
            for lifted in subsets(free)
        )

    def two_children(self, inside, free, bag, pair):
        """Free vertices join the core, its components form two or more groups, and each sheds any.

        ``pair`` is None at the root.
        """
        least = math.inf
        for core in subsets(free):
            parts = self.components(inside & ~core)
            ways = [groups for groups in groupings(parts) if len(groups) > 1]
            for extras in subsets(inside & ~core) if ways else ():
                joined = self.load[core | extras]
                above = 0 if pair is None else (pair + joined) ** 2 - pair**2
                for groups in ways:
                    if all(group & ~extras for group in groups):
                        below = sum(self.subtree(g & ~extras, bag + joined) for g in groups)
                        least = min(least, above + below)
        return least
