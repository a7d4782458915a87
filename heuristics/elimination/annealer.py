"""Simulated annealing on a window's tree decomposition.

Every move keeps each edge in some bag, and each vertex's bags connected. A move takes something
from a bag a to a bag b. It goes *via* a neighbour of a, which is b or else lies between them.

- A *push* takes a vertex out of a. Its edges in a, and the other branches at a that hold it, go to
  b, which takes in the vertices that they need. b may be a new bag.
- In a *merge*, b takes in all of a.
- A *slide* hangs a from b instead, if b holds all that a shares with the bag between them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import Floats, Ints, uniform
from forest_complexity._kernels.jit import kernel, step
from forest_complexity._runtime.budget import Budget

from .decomposition import Decomposition, Words, has, lowest, put, weigh

_SLICE_WORK = 1e7  # between looks at the clock
_PUSH_WORK = 25  # what a push costs beyond the words that it reads
# Rows of the scratch sets. Two hold at least the vertices in one, and in two, of a's neighbours.
_ONCE, _TWICE, _NEEDED, _LEAVING = range(4)


class BagTree(NamedTuple):
    """A decomposition with no root, in a form that is cheap to change.

    Weights are positive, so a place with no load holds no bag.
    """

    bags: Words
    load: Floats
    links: NDArray[np.int16]  # bag a is joined to ``links[a, :degree[a]]``
    degree: Ints


def unrooted(tree: Decomposition) -> BagTree:
    """The same bags, with places to spare for new ones."""
    places, width = len(tree.load) * 5 // 4 + 4, (len(tree.blocks) + 63) // 64
    result = BagTree(
        np.zeros((places, width), np.int64),
        np.zeros(places),
        np.empty((places, places), np.int16),
        np.zeros(places, np.int32),
    )
    _copy_bags(tree, result)
    return result


@kernel
def _copy_bags(tree: Decomposition, result: BagTree) -> None:
    for t in range(len(tree.load)):
        result.load[t] = tree.load[t]
        for v in tree.members[tree.starts[t] : tree.starts[t + 1]]:
            put(result.bags, t, v)
        if tree.parent[t] >= 0:
            link(result, t, tree.parent[t])


@kernel
def rooted_blocks(tree: BagTree, n: int, clique: Ints) -> Ints:
    """Root the tree at a bag that holds the clique, and put each vertex with its highest bag."""
    places = len(tree.load)
    queue, above = np.zeros(places, np.int32), np.full(places, -1, np.int32)
    for a in range(places):
        holds = tree.load[a] > 0
        for v in clique:
            holds = holds and has(tree.bags, a, v)
        if holds:
            queue[0] = a
    blocks = np.zeros(n, np.int32)
    head, tail, position = 0, 1, n
    while head < tail:
        a, new = queue[head], False
        for i in range(tree.bags.shape[1]):
            word = tree.bags[a, i] & ~(tree.bags[above[a], i] if head else 0)
            while word:
                bit = lowest(word)
                word ^= 1 << bit
                blocks[64 * i + bit], new = position - 1, True
        head, position = head + 1, position - new
        for b in tree.links[a, : tree.degree[a]]:
            if b != above[a]:
                queue[tail], above[b] = b, a
                tail += 1
    return blocks


@step
def link(tree: BagTree, a: int, b: int) -> None:
    tree.links[a, tree.degree[a]], tree.links[b, tree.degree[b]] = b, a
    tree.degree[a] += 1
    tree.degree[b] += 1


@step
def unlink(tree: BagTree, a: int, b: int) -> None:
    """The last link of each bag takes the place of this one."""
    for here, there in ((a + 0, b + 0), (b + 0, a + 0)):
        tree.degree[here] -= 1
        i = tree.degree[here]
        while tree.links[here, i] != there:
            i -= 1
        tree.links[here, i] = tree.links[here, tree.degree[here]]


@step
def dissolve(tree: BagTree, a: int, via: int, heir: int) -> None:
    """Drop bag a. Its neighbours other than ``via`` go to the heir, which holds all of a."""
    unlink(tree, a, via)
    while tree.degree[a]:
        b = tree.links[a, tree.degree[a] - 1]
        unlink(tree, a, b)
        link(tree, heir, b)
    tree.load[a] = 0
    for i in range(tree.bags.shape[1]):
        tree.bags[a, i] = 0


class _Chain(NamedTuple):
    adjacent: Words
    weights: Floats
    sets: Words
    seed: NDArray[np.uint64]


def anneal(
    tree: BagTree,
    adjacent: Words,
    weights: Floats,
    heat: float,
    work: float,
    seed: int,
    budget: Budget,
) -> None:
    """At a heat of 1, the temperature is about what one more vertex would cost the bag at hand."""
    sets = np.zeros((4, adjacent.shape[1]), np.int64)
    chain = _Chain(adjacent, weights, sets, np.array([seed], np.uint64))
    scale, bag = 2 * heat * float(weights.mean()), 0
    while work > 0 and not budget.expired():
        bag = _sweep(tree, chain, scale, float(min(work, _SLICE_WORK)), bag)
        work -= _SLICE_WORK


@kernel
def _sweep(tree: BagTree, chain: _Chain, scale: float, work: float, a: int) -> int:
    """Visit the bags in turn after a, and return the last. A load times scale is a temperature."""
    places, width = tree.bags.shape
    spare, done = 0, 0
    while done < work:
        a = (a + 1) % places
        done += 1
        if tree.load[a] == 0:
            spare = a
            continue
        done += _PUSH_WORK + (tree.degree[a] + 3) * width
        if tree.degree[a]:
            _move_bag(tree, chain, a, scale)
        _survey(tree, chain, a)
        for i in range(width):
            word = tree.bags[a, i]
            while word:
                v = 64 * i + lowest(word)
                word ^= 1 << (v & 63)
                via, b = _target(tree, chain, a, v, spare)
                done += 4
                if b >= 0:
                    done += _push(tree, chain, a, v, via, b, scale)
                    word &= tree.bags[a, i]
    return a


@step
def _neighbour(tree: BagTree, chain: _Chain, a: int) -> int:
    return tree.links[a, int(uniform(chain.seed) * tree.degree[a])] + 0


@step
def _accepts(chain: _Chain, change: float, temperature: float) -> bool:
    if change <= 0 or change > 12 * temperature:
        return change <= 0
    return change < -temperature * math.log(uniform(chain.seed))


@step
def _move_bag(tree: BagTree, chain: _Chain, a: int, scale: float) -> None:
    """Try a merge, or else a slide."""
    bags, via = tree.bags, _neighbour(tree, chain, a)
    b = _neighbour(tree, chain, via) if uniform(chain.seed) < 0.6 else via
    b = via if b == a else b
    load, unshared = tree.load[b], 0
    for i in range(bags.shape[1]):
        load += weigh(chain.weights, i, bags[a, i] & ~bags[b, i])
        unshared |= bags[a, i] & bags[via, i] & ~bags[b, i]
    if _accepts(chain, load**2 - tree.load[a] ** 2 - tree.load[b] ** 2, scale * load / 2):
        tree.load[b] = load
        for i in range(bags.shape[1]):
            bags[b, i] |= bags[a, i]
        dissolve(tree, a, via, b)
    elif b != via and not unshared:
        unlink(tree, a, via)
        link(tree, a, b)


@step
def _survey(tree: BagTree, chain: _Chain, a: int) -> None:
    sets = chain.sets
    for i in range(sets.shape[1]):
        sets[_ONCE, i] = sets[_TWICE, i] = 0
    for b in tree.links[a, : tree.degree[a]]:
        for i in range(sets.shape[1]):
            sets[_TWICE, i] |= sets[_ONCE, i] & tree.bags[b, i]
            sets[_ONCE, i] |= tree.bags[b, i]


@step
def _target(tree: BagTree, chain: _Chain, a: int, v: int, spare: int) -> tuple[int, int]:
    """Where to push v, as ``via`` and b. It is nowhere if b is −1."""
    draw, degree = uniform(chain.seed), tree.degree[a]
    if has(chain.sets, _TWICE, v) and draw < 0.6:
        return -1, -1
    if draw > 0.92 or degree == 0:
        return spare, (spare if tree.load[spare] == 0 else -1)
    start = int(uniform(chain.seed) * degree)
    if has(chain.sets, _ONCE, v):
        for i in range(start - degree, start):
            b = tree.links[a, i + degree * (i < 0)] + 0
            if has(tree.bags, b, v):
                return b, b
    via = tree.links[a, start] + 0
    if draw < 0.4:
        return via, via
    b = _neighbour(tree, chain, via)
    return via, (b if draw < 0.65 and b != a else -1)


@step
def _push(tree: BagTree, chain: _Chain, a: int, v: int, via: int, b: int, scale: float) -> int:
    """Try a push, and return the work that it took."""
    bags, sets, width = tree.bags, chain.sets, tree.bags.shape[1]
    work = _PUSH_WORK + 4 * width
    for i in range(width):
        sets[_NEEDED, i] = chain.adjacent[v, i] & bags[a, i]
    branches = _elsewhere(tree, chain, via, v >> 6) >> (v & 63) & 1
    for c in tree.links[a, : tree.degree[a] * branches]:
        work += 2
        if c != via and has(bags, c, v):
            work += width
            for i in range(width):
                sets[_NEEDED, i] |= bags[c, i] & bags[a, i]
    if b != via:
        # What stays in a and is needed in b must lie in the bag between them.
        sets[_NEEDED, v >> 6] &= ~(1 << (v & 63))
        for i in range(width):
            if sets[_NEEDED, i] & ~bags[via, i]:
                return work
    put(sets, _NEEDED, v)
    grown, staying, looks = tree.load[b], 0, 0
    for i in range(width):
        grown += weigh(chain.weights, i, sets[_NEEDED, i] & ~bags[b, i])
        staying |= bags[a, i] & ~sets[_NEEDED, i] & ~bags[via, i]
    shrunk = 0.0
    if staying:
        leaving, looks = _find_leaving(tree, chain, a, v, via)
        shrunk = tree.load[a] - leaving
    change = grown**2 + shrunk**2 - tree.load[a] ** 2 - tree.load[b] ** 2
    if _accepts(chain, change, scale * (grown + tree.load[a]) / 2):
        if tree.load[b] == 0:
            link(tree, a, b)
        tree.load[a], tree.load[b] = shrunk, grown
        for i in range(width):
            if b == via:
                sets[_TWICE, i] |= sets[_ONCE, i] & sets[_NEEDED, i] & ~bags[b, i]
                sets[_ONCE, i] |= sets[_NEEDED, i]
            bags[b, i] |= sets[_NEEDED, i]
            bags[a, i] &= ~sets[_LEAVING, i]
        for place in range(tree.degree[a] * branches - 1, -1, -1):
            c = tree.links[a, place]
            if c != via and has(bags, c, v):
                unlink(tree, a, c)
                link(tree, b, c)
        if not staying:
            dissolve(tree, a, via, via)
    return work + looks


@step
def _elsewhere(tree: BagTree, chain: _Chain, via: int, i: int) -> int:
    """Word i of a set that holds all the vertices in a's neighbours other than ``via``."""
    return chain.sets[_TWICE, i] | chain.sets[_ONCE, i] & ~tree.bags[via, i]


@step
def _find_leaving(tree: BagTree, chain: _Chain, a: int, v: int, via: int) -> tuple[float, int]:
    """v leaves, with its neighbours that a then has no use for. Returns their weight, and work."""
    bags, sets, width = tree.bags, chain.sets, tree.bags.shape[1]
    weight, work = 0.0, 0
    for i in range(width):
        own = 1 << (v & 63) if i == v >> 6 else 0
        leaving, word = own, sets[_NEEDED, i] & ~own & ~_elsewhere(tree, chain, via, i)
        while word:
            bit, j = lowest(word), 0
            word ^= 1 << bit
            while j < width and not (
                chain.adjacent[64 * i + bit, j] & bags[a, j] & ~bags[via, j] & ~sets[_NEEDED, j]
            ):
                j += 1
            leaving |= (j == width) << bit
            work += j + 3
        sets[_LEAVING, i] = leaving
        weight += weigh(chain.weights, i, leaving)
    return weight, work
