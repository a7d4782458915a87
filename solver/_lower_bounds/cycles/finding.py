"""Finding round cycles: those whose opposite sides are far apart in the graph.

Any simple cycles give a true lower bound, so all of this affects only its quality.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._kernels.arrays import Graph, Ints, hanging_sizes, sweep, uniform
from ..._kernels.jit import kernel, step

Distances = NDArray[np.uint8]


class FindingTuning(NamedTuple):
    """Lengths are in hundredths of an edge. `bench/lower_bounds.py unseen` measures the whole."""

    # A path's estimate counts so much for each edge to its goal. Above 100, the path is quicker to
    # find but not the shortest.
    pull: int = 150
    # A path keeps away from the middle and the quarter points of the cycle's other side, by this
    # share of their way to that side's nearer end. It pays `push` for each edge that it is nearer.
    room: float = 0.9
    push: int = 250
    noise: float = 0.3  # a vertex is up to so much longer at random, so that paths differ
    most_visits: int = 20_000  # for one path
    # Two vertices are joined with a chance that falls as this power of their distance, from `near`
    # on. Maps then get cycles of every scale. Networks get long ones, as most pairs are far apart.
    fall: float = 2.5
    near: int = 3
    widest: float = 0.42  # the most that the two may be apart, as a share of the longest cycle
    most_draws: int = 3000  # for the second of the two


TUNING = FindingTuning()


class Scratch(NamedTuple):
    """One thread's room for shortest paths."""

    cost: Ints  # from the start, or −1 for a vertex that is done with or barred
    parent: Ints
    stamp: Ints  # the search in which ``cost`` was set. The last entry is the current one.
    heap: NDArray[np.int64]
    seed: NDArray[np.uint64]


def new_scratch(graph: Graph, seed: int) -> Scratch:
    cost, parent, stamp = np.zeros((3, graph.n + 1), np.int32)
    heap = np.zeros(len(graph.indices) + 2, np.int64)
    return Scratch(cost, parent, stamp, heap, np.array([seed], np.uint64))


def cyclic_part(graph: Graph) -> tuple[Ints, Ints]:
    """The vertices outside pendant trees, block by block.

    A block is a maximal subgraph with no cut vertex, so no cycle leaves one. Each vertex also gets
    a row with its position in the list, and the range of positions of its block. Two blocks from
    which equally many vertices hang are taken for one, which only wastes some tries.
    """
    degree = _two_core(graph)
    vertices = np.flatnonzero(degree).astype(np.int32)
    if not len(vertices):
        return vertices, np.zeros((0, 3), np.int32)
    root = int(degree.argmax())
    block = hanging_sizes(graph, root)
    block[root] = block[graph.indices[graph.indptr[root] : graph.indptr[root + 1]]].max()
    vertices = vertices[np.argsort(block[vertices], kind="stable")]
    ends = [np.searchsorted(block[vertices], block[vertices], side) for side in ("left", "right")]
    return vertices, np.column_stack([np.arange(len(vertices)), *ends]).astype(np.int32)


@kernel
def _two_core(graph: Graph) -> Ints:
    """Each vertex's degree once all pendant trees are gone."""
    n = len(graph.weights)
    degree = np.zeros(n, np.int32)
    for v in range(n):
        degree[v] = graph.indptr[v + 1] - graph.indptr[v]
    for v in range(n):
        while degree[v] == 1:
            degree[v], e = 0, graph.indptr[v]
            while degree[graph.indices[e]] == 0:
                e += 1
            v = graph.indices[e]
            degree[v] -= 1
    return degree


@kernel
def fill_distances(graph: Graph, table: Distances, first: int, last: int) -> None:
    """These rows of the table of distances, which stop at 255."""
    n = len(graph.weights)
    distance, queue = np.zeros(n, np.int32), np.zeros(n, np.int32)
    for source in range(first, last):
        for v in range(n):
            distance[v] = -1
        sweep(graph, distance, queue, source, 0)
        for v in range(n):
            table[source, v] = min(distance[v], 255)


@step
def _push(heap: NDArray[np.int64], size: int, key: int) -> None:
    place = size + 1
    while place > 1 and heap[place >> 1] > key:
        heap[place] = heap[place >> 1]
        place >>= 1
    heap[place] = key


@step
def _pop(heap: NDArray[np.int64], size: int) -> int:
    top, key, place = heap[1], heap[size], 2
    while place < size:
        place += heap[place + 1] < heap[place]
        if heap[place] >= key:
            break
        heap[place >> 1] = heap[place]
        place *= 2
    heap[place >> 1] = key
    return int(top)


@step
def _other_side(
    graph: Graph, distance: Distances, lengths: Ints, s: Scratch, side: Ints, size: int, found: Ints
) -> tuple[int, int]:
    """A path back from the end of ``side[:size]`` to its start, that keeps away from it.

    Return its number of vertices, or 0 if there is none that fits ``found``, and the work.
    """
    start, goal = side[size - 1], side[0]
    s.stamp[-1] += 1
    now, waiting, work = s.stamp[-1], 1, 0
    for i in range(1, size):
        s.cost[side[i]], s.stamp[side[i]] = -1, now
    s.cost[start], s.heap[1] = 0, start
    middle = size // 2
    early, late = middle // 2, (middle + size - 1) // 2
    room = int(min(middle, size - 1 - middle) * TUNING.room) + 1
    early_room, late_room = int(early * TUNING.room) + 1, int((size - 1 - late) * TUNING.room) + 1
    while waiting and work < TUNING.most_visits:
        v = _pop(s.heap, waiting) & 0xFFFFFF
        waiting -= 1
        cost, s.cost[v] = s.cost[v], -1
        if cost < 0:
            continue
        work += graph.indptr[v + 1] - graph.indptr[v]
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            u = graph.indices[e]
            if u == goal:
                count, x = 2, v
                while x != start:
                    count, x = count + 1, s.parent[x]
                if count > len(found):
                    return 0, work
                found[count - 1] = goal
                for i in range(count - 2, -1, -1):
                    found[i], v = v, s.parent[v]
                return count, work
            if s.stamp[u] == now and s.cost[u] <= cost + lengths[u]:
                continue
            lack = max(0, room - distance[side[middle], u], early_room - distance[side[early], u])
            lack = max(lack, late_room - distance[side[late], u])
            further = (
                cost + int(lengths[u] * (1 + TUNING.noise * uniform(s.seed))) + TUNING.push * lack
            )
            if s.stamp[u] != now or further < s.cost[u]:
                s.stamp[u], s.cost[u], s.parent[u] = now, further, v
                _push(s.heap, waiting, (further + TUNING.pull * distance[goal, u]) << 24 | u)
                waiting += 1
    return 0, work


@kernel
def find_cycles(
    graph: Graph, distance: Distances, lengths: Ints, s: Scratch, starts: Ints, found: Ints
) -> int:
    """Try for a cycle through each start, as a row of ``found`` that is padded with −1.

    A start is a vertex and the range of its block, as `cyclic_part` gives them. ``lengths`` is
    the length of each vertex. Return the work, in visits.
    """
    longest, work = found.shape[1], 0
    chance = np.zeros(256)
    for d in range(2, int(TUNING.widest * longest) + 1):
        chance[d] = min(1.0, TUNING.near / d) ** TUNING.fall
    one, other = np.zeros(longest, np.int32), np.zeros(longest, np.int32)
    for c in range(len(starts)):
        a, low, high = starts[c, 0], starts[c, 1], starts[c, 2]
        for _ in range(min(TUNING.most_draws, 8 * (high - low))):
            work += 1
            b = low + int(uniform(s.seed) * (high - low))
            if uniform(s.seed) < chance[distance[a, b]]:
                break
        else:
            continue
        one[0], one[1] = a, b
        size, back = 2, 0
        for _ in range(3):  # one side, the other, and the first again
            back = size
            size, visits = _other_side(graph, distance, lengths, s, one, size, other)
            work += visits
            one, other = other, one
            if not size:
                break
        if size and size + back - 2 <= longest:
            for i in range(size - 1):
                found[c, i] = one[i]
            for i in range(back - 1):
                found[c, size - 1 + i] = other[i]
    return work
