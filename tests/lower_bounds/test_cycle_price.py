"""The price of one cycle, against its tree-partitions.

Let m(u, v) count the terms of λ that hold u and v. The price is the least of many sums of charges,
and for each partition one of those must charge no pair more than its m. The compiled kernel is
probed with shares that allow no other outcome. Its source also runs as plain Python on symbols,
which lists every sum. That is the tuner's price. The check's own is probed in the same way, and
must equal the tuner's wherever that rounds nothing.
"""

import random
from functools import cache

import numpy as np
import pytest
from brute_force import partitions, value_of

from forest_complexity._lower_bounds.cycles import price as pricing
from forest_complexity._lower_bounds.cycles.price import LONGEST, ONE, new_tables
from forest_complexity._proofs import cycle_kernels


@cache
def closed_walks(length):
    """Each tree-partition of a cycle, as a walk in the tree: bags, and each bag's parent."""
    walks = [((0,), (None,))]
    for left in range(length - 1, 0, -1):
        walks = [step for walk in walks for step in steps(*walk, left)]
    return walks


def steps(bags, parents, left):
    """Stay, or go to the parent, a child or a new child, if there are steps enough to get back."""
    here, new = bags[-1], len(parents)
    options = [here, parents[here], *(b for b, p in enumerate(parents) if p == here), new]
    for bag in options:
        tree = (*parents, here) if bag == new else parents
        if bag is not None and depth(bag, tree) <= left:
            yield (*bags, bag), tree


def depth(bag, parents):
    return 0 if bag == 0 else 1 + depth(parents[bag], parents)


def random_walk(length, rng):
    walk = (0,), (None,)
    for left in range(length - 1, 0, -1):
        walk = rng.choice(list(steps(*walk, left)))
    return walk


def counts(walks):
    """For each partition and pair: m, and whether they are two vertices of one bag."""
    bags = np.array([bags for bags, _ in walks])
    above = np.array([[parents[b] if b else -1 for b in bags] for bags, parents in walks])
    degree = np.array([[max(1, p.count(b) + (b > 0)) for b in bags] for bags, p in walks])
    u, v = np.tril_indices(bags.shape[1])
    same = bags[:, u] == bags[:, v]
    adjacent = (above[:, u] == bags[:, v]) | (above[:, v] == bags[:, u])
    return np.where(same, degree[:, u], adjacent), same & (u != v)


def earnings(m, same, weights, satellites):
    """What one unit of share earns, for each partition and pair."""
    u, v = np.tril_indices(len(weights))
    extra = 2 * (satellites[u] * weights[v] + weights[u] * satellites[v])
    return m * np.where(u == v, 1, 2) * weights[u] * weights[v] + same * extra


def prices(shares, weights, satellites):
    cycles = np.tile(np.arange(len(weights), dtype=np.int32), (len(shares), 1))
    found = np.zeros((len(shares), 2), np.int32)
    arrays = (np.ascontiguousarray(a, np.int32) for a in (shares, weights, satellites))
    pricing.price(new_tables(), cycles, *arrays, found)
    return found[:, 0].astype(np.int64) << found[:, 1]


def checked_prices(shares, weights, satellites):
    cycles = np.tile(np.arange(len(weights), dtype=np.int32), (len(shares), 1))
    shares = np.ascontiguousarray(shares, np.int32)
    batches = [slice(first, first + 256) for first in range(0, len(shares), 256)]
    return np.concatenate(
        [cycle_kernels.prices(cycles[b], shares[b], weights, satellites) for b in batches]
    )


def overcharged(walks, prices):
    """Each pair in turn gets one unit of share. One with m = 0 gets too much to be charged."""
    m, same = counts(walks)
    length = len(walks[0][0])
    weights, satellites = np.ones(length, int), np.arange(length) % 2
    earned = earnings(m, same, weights, satellites)
    # So small that no rounding takes place, which could hide a charge.
    shares = np.where(m == 0, 2**29 // m.shape[1] // 8, 0).clip(0, ONE)
    for pair in range(m.shape[1]):
        rows = np.flatnonzero(m[:, pair])
        one = shares[rows]
        one[:, pair] = 1
        if len(rows) and (prices(one, weights, satellites) > earned[rows, pair]).any():
            return True
    return False


def test_the_walks_are_all_the_tree_partitions():
    edges = [(v, (v + 1) % 7) for v in range(7)]
    valid = {bags for bags in partitions(7) if value_of(edges, [1] * 7, bags) is not None}
    assert sorted(bags for bags, _ in closed_walks(7)) == sorted(valid)


@pytest.mark.parametrize("length", range(3, 13))
def test_no_pair_is_overcharged_in_any_partition(length):
    assert not overcharged(closed_walks(length), prices)
    assert length > 10 or not overcharged(closed_walks(length), checked_prices)


@pytest.mark.parametrize(("length", "count"), [(13, 500), (16, 200), (24, 40), (36, 4)])
def test_no_pair_is_overcharged_in_random_partitions(length, count):
    rng = random.Random(length)
    walks = [random_walk(length, rng) for _ in range(count)]
    assert not overcharged(walks, prices)
    assert length > 16 or not overcharged(walks, checked_prices)


@pytest.mark.parametrize("length", [*range(3, 17), 25, 40])
def test_the_checks_price_equals_the_tuners(length):
    rng = np.random.default_rng(length)
    weights, satellites = rng.integers(0, 6, (2, length))
    shares = (rng.random((70, length * (length + 1) // 2)) ** 4 * 1000).astype(int)
    expected = prices(shares, weights, satellites)
    assert (checked_prices(shares, weights, satellites) == expected).all()


@pytest.mark.parametrize("length", [4, 6, 8, 9])
def test_the_price_is_close_under_the_cheapest_partition(length):
    rng = np.random.default_rng(length)
    weights, satellites = rng.integers(1, 30, length), rng.integers(0, 30, length)
    shares = (rng.random((40, length * (length + 1) // 2)) ** 3 * ONE).astype(int)
    least = (earnings(*counts(closed_walks(length)), weights, satellites) @ shares.T).min(axis=0)
    ratios = prices(shares, weights, satellites) / least
    assert ratios.max() <= 1 and ratios.mean() > 0.94


@pytest.mark.parametrize("weight", [1, pricing.HEAVIEST])
def test_the_largest_numbers_do_not_overflow(weight):
    """With whole shares the price is 8L − 16: the best λ without its last term."""
    shares = np.full((1, LONGEST * (LONGEST + 1) // 2), ONE)
    weights = np.full(LONGEST, weight)
    assert prices(shares, weights, 0 * weights) == (8 * LONGEST - 16) * weight**2 * ONE
    assert 1 < prices(shares, weights, weights) / prices(shares, weights, 0 * weights) < 2


class Sums:
    """Stands for a vector: all the sums of which it holds the least, as a row of charges each."""

    def __init__(self, rows):
        self.rows = rows

    def __add__(self, other):
        return Sums((self.rows[:, None] + other.rows).reshape(-1, self.rows.shape[1]))

    def __sub__(self, other):
        assert len(other.rows) == 1
        return Sums(self.rows - other.rows)


def all_sums(length, monkeypatch):
    """A column for each pair, and then one for what the pair's satellites earn in one bag."""
    u, v = np.tril_indices(length)
    units = np.eye(2 * len(u), dtype=np.int8)
    t = pricing.Tables(*({} for _ in pricing.Tables._fields))
    for pair, (a, b) in enumerate(zip(u, v, strict=True)):
        t.near[a, b] = t.near[b, a] = Sums(units[[pair]])
        t.twice[a, b] = t.twice[b, a] = Sums(2 * units[[pair]] + int(a != b) * units[len(u) + pair])
    monkeypatch.setattr(pricing, "at", lambda table, a, b: table[a, b])
    monkeypatch.setattr(pricing, "put", lambda table, a, b, sums: table.update({(a, b): sums}))
    monkeypatch.setattr(pricing, "least", lambda a, b: Sums(np.vstack([a.rows, b.rows])))
    monkeypatch.setattr(pricing, "zeros", lambda: Sums(0 * units[:1]))
    return pricing._cheapest(t, length).rows


def each_partition_has_a_sum(length, monkeypatch):
    sums, allowed = all_sums(length, monkeypatch), np.hstack(counts(closed_walks(length)))
    assert sums.min() == 0
    return all((sums <= row).all(axis=1).any() for row in allowed.astype(np.int8))


@pytest.mark.parametrize("length", range(3, 11))
def test_for_each_partition_one_sum_charges_no_pair_more_than_its_m(length, monkeypatch):
    assert each_partition_has_a_sum(length, monkeypatch)


ADDED_CHARGES = {
    "corners": lambda t, length, i, j: t.near[i, i],
    "inner": lambda t, length, i, j, r: t.near[i, r],
    "first_hop": lambda t, i, j, r: t.near[i + 1, i],
    "hop": lambda t, i, j, q, r: t.near[q, r],
    "last_hop": lambda t, i, j, r: t.near[r, j],
    "forked": lambda t, i, j, r: t.near[r, r],
    "joined": lambda t, i, j, r: t.near[r - 1, j],
}


@pytest.mark.parametrize("rule", ADDED_CHARGES)
def test_an_added_charge_is_caught(rule, monkeypatch):
    true, added = getattr(pricing, rule), ADDED_CHARGES[rule]
    monkeypatch.setattr(pricing, rule, lambda *at: true(*at) + added(*at))
    assert not each_partition_has_a_sum(8, monkeypatch)
