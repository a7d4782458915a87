"""The search for good blocks of independent sources.

The value of a partition is the sum, over its blocks, of the squared weight of their readers. The
search sees a `System`: a matrix of who reads what, with weights and no names. *Blocks* here are
arrays with a block number for each source, below the number of sources. A *read* is a pair of a
source and a variable that reads it.

`find`, at the end, turns a model into a system, and gives it starts: from an elimination, and for
shapes from whole tiles. `search` merges the sources that cost nothing together, and anneals the
rest with the kernels of `source_moves`.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._engine.eliminate import eliminate
from ..._kernels.arrays import Floats, renumbered
from ..._model.certificates import EliminationCertificate, SourceBlocks, ordering_of, priced
from ..._model.graph import collector_paused, downward, grouped
from ..._model.matching import in_order
from ..._model.weights import Weights, vertex_weights
from ..._runtime import rates
from ..._runtime.budget import Budget
from ..._runtime.supervise import Supervisor
from ...dependency import Cuts, Listing, Sources, fine_tiles
from . import source_moves
from .source_moves import Reading
from .variables import Variables

Blocks = NDArray[Any]

_SLICE = 1_000_000  # work between two looks at the clock
_CACHED_READS = 30_000  # the tables of a system with no more fit in a processor's cache


@dataclass(frozen=True)
class BlocksTuning:
    """*Work* is in the kernels' unit, which is about one look at a reader.

    `python bench/bounds_tuning.py blocks` varies the first three. No benchmark varies the others.
    """

    heat: float = 0.035  # at which a chain starts. Blocks of many sources melt near 0.05.
    rounds: int = 2  # with no deadline. With one they go on while they gain.
    work_a_read: int = 1000  # of a chain in the first round
    host_work_a_read: int = 50  # to find the sources that cost nothing together
    work_limits: tuple[int, int] = (100_000, 40_000_000)  # of that chain, whatever the reads
    growth: int = 3  # of the work from round to round
    least_stages: int = 30  # of cooling
    # Shares of the time that is left, under a deadline.
    graph_share: float = 0.15  # to build the graph
    elimination_share: float = 0.5  # to eliminate it
    leftovers_share: float = 0.3  # for blocks of what each shape adds to those before it
    tiling_share: float = 0.2  # to cut space, and as much again to check the tiles


TUNING = BlocksTuning()


class System:
    """``matrix`` is a Boolean ``csr_array`` of sources by variables, with no empty row."""

    def __init__(self, matrix: Any, weights: Floats) -> None:
        self.matrix, self.weights = matrix, weights
        self.sources: int = matrix.shape[0]
        self.reads: int = matrix.nnz

    @cached_property
    def reading(self) -> Reading:
        by_variable = self.matrix.T.tocsr()
        by_source = by_variable.T.tocsr()  # each transposition sorts the rows
        arrays = by_source.indptr, by_source.indices, by_variable.indptr, by_variable.indices
        narrow = [array.astype(np.int32, copy=False) for array in arrays]
        return Reading._make([*narrow, self.weights, self.matrix @ self.weights])

    def apart(self) -> Blocks:
        return np.arange(self.sources)

    def links(self) -> Any:
        """The bipartite graph of the sources and then the variables, each link in one direction."""
        sources, variables = self.matrix.nonzero()
        entries = np.ones(len(sources), bool), (sources, self.sources + variables)
        return sparse.coo_array(entries, shape=(sum(self.matrix.shape),) * 2)

    def components(self) -> Blocks:
        """One block for all the sources that readers link."""
        return renumbered(connected_components(self.links(), directed=False)[1][: self.sources])

    def walk(self) -> tuple[Blocks, Blocks]:
        """The sources, and the variables, in an order that keeps linked ones close together."""
        links = self.links()
        component = connected_components(links, directed=False)[1]
        firsts = np.unique(component, return_index=True)[1]
        order, _ = downward(len(component), links.row, links.col, firsts)
        order = order[np.argsort(component[order], kind="stable")]
        return order[order < self.sources], order[order >= self.sources] - self.sources

    def merged(self, blocks: Blocks) -> "System":
        """With each block as one source. A number that no source has leaves an empty row."""
        entries = np.ones(self.sources, bool), (blocks, self.apart())
        members = sparse.csr_array(entries, shape=(blocks.max(initial=-1) + 1, self.sources))
        return System(members @ self.matrix, self.weights)

    def value(self, blocks: Blocks) -> float:
        return float(np.square(self.merged(blocks).matrix @ self.weights).sum())


# Undoing cuts of space: those that do not pay, and those that part no two blocks.

_UNREAD, _MIXED = -1, -2


def whole_tiles(cuts: Cuts, tiles: Blocks, system: System, budget: Budget) -> Blocks:
    """For each of these tiles, the tile round it that is its block, in the best such choice.

    From the finest up, a tile is kept whole if that costs less than the best for its two halves.
    """
    parent = np.append(0, np.repeat(cuts.tiles, 2))
    depth, above = np.zeros(len(tiles), np.int64), tiles
    while above.any():
        depth, above = depth + (above > 0), parent[above]
    # `system` has a row for each tile of the level. Each first tile lies in the row `row_of`.
    blocks, row_of, costs = tiles, system.apart(), np.square(system.matrix @ system.weights)
    level = tiles
    for deepest in range(depth.max(initial=0), 0, -1):
        if budget.expired():
            break
        raised = np.where(depth == deepest, parent[level], level)
        level, firsts, row = np.unique(raised, return_index=True, return_inverse=True)
        depth = np.minimum(depth[firsts], deepest - 1)
        row_of, system = row[row_of], system.merged(row)
        whole, parted = np.square(system.matrix @ system.weights), np.bincount(row, costs)
        blocks = np.where((whole < parted)[row_of], level[row_of], blocks)
        costs = np.minimum(whole, parted)
    return blocks


def pruned(
    cuts: Cuts, tiles: Blocks, blocks: Blocks
) -> tuple[list[tuple[int, int, float]], list[int], Blocks]:
    """The cuts that part blocks, as rows, and the tiles that they leave with the block of each."""
    block_of = np.full(2 * len(cuts.tiles) + 1, _UNREAD)
    block_of[tiles] = blocks
    within = block_of.tolist()
    for k, tile in reversed(list(enumerate(cuts.tiles.tolist()))):
        below, above = within[2 * k + 1], within[2 * k + 2]
        if _UNREAD in (below, above):
            within[tile] = above if below == _UNREAD else below
        else:
            within[tile] = below if below == above else _MIXED
    block_of = np.array(within)
    kept = np.flatnonzero(block_of[cuts.tiles] == _MIXED)
    old = np.append(0, (2 * kept[:, None] + [1, 2]).ravel())  # of each tile, and in rising order
    parted = np.searchsorted(old, cuts.tiles[kept])
    rows = zip(
        parted.tolist(), cuts.axes[kept].tolist(), cuts.positions[kept].tolist(), strict=True
    )
    left = np.flatnonzero(block_of[old] >= 0)
    return list(rows), left.tolist(), block_of[old[left]]


# The search for good blocks: annealing on the sources, and then on the blocks that they form.


def search(system: System, starts: Iterable[Blocks], budget: Budget) -> Blocks:
    """Good blocks, which are no worse than any of the starts."""
    if not system.sources:
        return system.apart()
    host = _hosts(system, budget)
    hosts = np.flatnonzero(host == system.apart())
    core = System(system.matrix[hosts], system.weights)
    if core.reads > _CACHED_READS and budget.remaining() > core.reads / rates.WALKED_READS:
        # Moves then find their readers in the cache, however the user's rows were ordered.
        sources, variables = core.walk()
        hosts = hosts[sources]
        core = System(core.matrix[sources][:, variables], core.weights[variables])
    offers = [core.apart(), *(renumbered(start[hosts]) for start in starts), core.components()]
    best = min(offers, key=core.value)
    shared = np.bincount(core.matrix.indices).max() > 1  # else the sources are best apart
    if shared and not budget.expired():
        best = _improve(core, best, budget)
    blocks = np.empty(system.sources, np.int64)
    blocks[hosts] = best
    return blocks[host]


def _hosts(system: System, budget: Budget) -> Blocks:
    """For each source, one that all its readers read too. It costs nothing in that one's block."""
    host, source = system.apart().astype(np.int32), 0
    for _ in range(1 + TUNING.host_work_a_read * system.reads // _SLICE):
        if source == system.sources or budget.expired():
            break
        source = source_moves.find_hosts(system.reading, host, source, _SLICE)
    while (host[host] != host).any():
        host = host[host]
    return host


def _improve(system: System, best: Blocks, budget: Budget) -> Blocks:
    """A round has a fresh chain and one from the best blocks."""
    random = np.random.default_rng(budget.seed)
    work = int(np.clip(TUNING.work_a_read * system.reads, *TUNING.work_limits))
    for rounds in count(1):
        # One worker runs the second chain after the first, so the first leaves it half the time.
        budgets = budget.share(1 if budget.workers > 1 else 0.5), budget
        chains = [
            partial(_chain, system, start, TUNING.heat, work, own_random, own_budget)
            for start, own_random, own_budget in zip(
                (system.apart(), best), random.spawn(2), budgets, strict=True
            )
        ]
        before, best = best, min(best, *budget.map(lambda chain: chain(), chains), key=system.value)
        idle = best is before and rounds >= TUNING.rounds
        if idle or rounds >= budget.cap(TUNING.rounds) or budget.expired():
            break
        work *= TUNING.growth
    return best


def _chain(
    system: System,
    blocks: Blocks,
    heat: float,
    work: int,
    random: np.random.Generator,
    budget: Budget,
) -> Blocks:
    """Anneal, then merge blocks by moving them whole, and anneal again if any were merged."""
    blocks = _anneal(system, blocks, heat, 2 * work // 3, random, budget.share(0.6))
    if budget.expired() or blocks.max() + 1 == system.sources:
        return blocks
    coarse = system.merged(blocks)
    coarse_work = work * coarse.reads // (4 * system.reads)
    merges = _chain(coarse, coarse.apart(), heat / 2, coarse_work, random, budget.share(0.4))
    if coarse.value(merges) >= coarse.value(coarse.apart()):
        return blocks
    return _anneal(system, merges[blocks], heat / 2, work // 4, random, budget)


def _anneal(
    system: System,
    blocks: Blocks,
    heat: float,
    work: int,
    random: np.random.Generator,
    budget: Budget,
) -> Blocks:
    """Cool evenly from this heat to none, as the work or the time runs out."""
    if budget.expired():
        return blocks
    state = _empty_state(system, blocks, random)
    pieces = 2 + system.reads // _SLICE
    ends = np.linspace(0, system.sources, pieces).astype(int).tolist()
    for start, stop in pairwise(ends):
        source_moves.place(system.reading, state, start, stop)
        if budget.expired():
            return blocks
    cooling, stages = budget.share(1), max(TUNING.least_stages, work // _SLICE)
    for stage in range(1, stages + 1):
        if budget.expired():
            break
        left = 1 - cooling.progress(stage / stages)
        # The last tenth only descends.
        source_moves.wander(system.reading, state, heat * max(left - 0.1, 0) / 0.9, work // stages)
    return renumbered(state.block_of)


def _empty_state(system: System, blocks: Blocks, random: np.random.Generator) -> source_moves.State:
    """The blocks are numbered without gaps, so the empty ones are the last."""
    size = system.sources
    counters = np.zeros(1, source_moves.COUNTERS)
    counters["random"], counters["spare"] = random.integers(2**63), size - blocks.max() - 1
    return source_moves.State(
        block_of=blocks.astype(np.int32),
        sizes=np.zeros(size, np.int32),
        loads=np.zeros(size),
        spare=np.arange(size - 1, -1, -1, dtype=np.int32),
        slots=np.zeros(source_moves.SLOTS_A_READ * system.reads, source_moves.SLOT),
        counters=counters,
    )


# From a model to a checked certificate of good blocks.


def find(
    variables: Variables,
    budget: Budget,
    start: SourceBlocks | None = None,
    elimination: EliminationCertificate | None = None,
) -> SourceBlocks:
    """Good blocks, checked, and no worse than the start or the elimination. Ctrl-C is raised."""
    model, weights = variables.model, variables.weights_with_zeros()
    assert model is not None
    amounts = vertex_weights(variables.vertices, in_order(variables.vertices, weights))
    revealed = None
    if elimination := elimination or _elimination(model, variables, budget):
        revealed = np.full(len(model), len(model))  # deleted variables come last, at no cost
        revealed[variables.kept] = ordering_of(elimination).aligned(variables.graph).blocks
    supervisor: Supervisor[None] = Supervisor(None)
    budget = replace(budget, stop=supervisor.stop)
    found = supervisor.run(lambda: _candidates(model, amounts, revealed, budget))
    if supervisor.interrupted:
        raise KeyboardInterrupt
    checked = [priced(model, blocks, weights) for blocks in found]
    return min([*checked, start] if start else checked, key=lambda blocks: blocks.value)


def _elimination(model: Sources, variables: Variables, budget: Budget) -> Any:
    """The certificate that `bounds.elimination` finds, if the graph is small and there is time."""
    least_seconds = len(model) / rates.ELIMINATED_VERTICES
    if not variables.n or budget.share(TUNING.elimination_share).remaining() < least_seconds:
        return None
    if not model._is_small(budget.share(TUNING.graph_share).expired):
        return None
    seconds = budget.share(TUNING.elimination_share).remaining()
    if seconds < least_seconds + variables.whole_graph.m / rates.ELIMINATED_EDGES:
        return None
    weights = in_order(variables.graph, variables.weights)
    result = eliminate(variables.graph, weights, seconds, budget.seed, budget.workers)
    if result.interrupted:
        raise KeyboardInterrupt
    return result.certificate


def _candidates(
    model: Sources, weights: Weights, revealed: Blocks | None, budget: Budget
) -> list[SourceBlocks]:
    """Certificates, not yet priced. ``revealed`` has each variable's block in an elimination."""
    if isinstance(listed := model._read, Listing):
        return [SourceBlocks(_named(listed.names, _blocks(listed, weights, revealed, budget)), 0)]
    found = []
    if revealed is not None:
        order = np.argsort(revealed, kind="stable")
        parts = model._sources(order=order)
        blocks = _blocks(parts, weights, revealed, budget.share(TUNING.leftovers_share))
        labels = [parts.names[variable] for variable in order.tolist()]
        found.append(SourceBlocks(_named(parts.names, blocks), 0, order=labels))
    tiling = budget.share(TUNING.tiling_share)
    cuts, tiles = fine_tiles(model._shapes(), tiling.expired)
    budget = budget.keeping(tiling.spent())
    blocks = _blocks(tiles, weights, None, budget, cuts)
    rows, names, blocks = pruned(cuts, np.array(tiles.names, np.int64), blocks)
    return [*found, SourceBlocks(_named(names, blocks), 0, cuts=rows)]


def _blocks(
    listed: Listing,
    weights: Weights,
    revealed: Blocks | None,
    budget: Budget,
    cuts: Cuts | None = None,
) -> Blocks:
    """The block of each source. One that no weight reads costs nothing, and joins the first.

    If the sources are tiles, ``cuts`` are those that made them.
    """
    heavy = np.flatnonzero(weights > 0)
    matrix = listed.readers if len(heavy) == len(weights) else listed.readers[:, heavy]
    read = np.diff(matrix.indptr) > 0
    matrix = sparse.csr_array(matrix if read.all() else matrix[read])
    scaled = weights[heavy].astype(np.float64)
    system = System(matrix, scaled / scaled.max(initial=0))
    starts = []
    if revealed is not None and system.sources:
        # Put each source with the first block that reads it. Its readers are then in that block or
        # on its rim, so these blocks cost no more than the elimination.
        firsts = np.minimum.reduceat(revealed[heavy][matrix.indices], matrix.indptr[:-1])
        starts.append(firsts)
    reserve = listed.readers.nnz / rates.CHECKED_READS + len(listed.names) / rates.CHECKED_NAMES
    budget = budget.keeping(reserve)
    if cuts is not None:
        starts.append(whole_tiles(cuts, np.array(listed.names, np.int64)[read], system, budget))
    blocks = np.zeros(len(read), np.int64)
    blocks[read] = search(system, starts, budget)
    return blocks


@collector_paused()
def _named(names: Sequence[Hashable], blocks: Blocks) -> list[list[Hashable]]:
    blocks = renumbered(blocks)
    return grouped(list(names), blocks, blocks.max(initial=-1) + 1)
