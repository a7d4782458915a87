"""From a model to a checked certificate of good blocks."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from forest_complexity._core import clock, rates
from forest_complexity._core.budget import Budget
from forest_complexity._data.align import in_order
from forest_complexity._data.certificates.elimination import ordering_of
from forest_complexity._data.certificates.sources import SourceBlocks, priced
from forest_complexity._data.collector import collector_paused
from forest_complexity._data.partition import grouped
from forest_complexity._data.weights import Weights, vertex_weights
from forest_complexity._engine.eliminate import eliminate
from forest_complexity._engine.supervise import Supervisor
from forest_complexity.dependency import Sources, internal
from forest_complexity.dependency.internal import Cuts, Listing

from ..variables import Variables
from .pruning import pruned, whole_tiles
from .search import search
from .system import Blocks, System, renumbered

# Shares of the time that is left.
_GRAPH_SHARE, _ELIMINATION_SHARE, _LEFTOVERS_SHARE = 0.15, 0.5, 0.3
_TILING_SHARE = 0.2  # and as much again to check the tiles


def find(variables: Variables, budget: Budget, start: SourceBlocks | None = None) -> SourceBlocks:
    """Good blocks, checked, and no worse than the start. Ctrl-C raises `KeyboardInterrupt`."""
    model, weights = variables.model, variables.weights_with_zeros()
    assert model is not None
    amounts = vertex_weights(variables.vertices, in_order(variables.vertices, weights))
    revealed = None
    if elimination := variables.found.get("elimination") or _elimination(model, variables, budget):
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
    if not variables.n or budget.share(_ELIMINATION_SHARE).remaining() < least_seconds:
        return None
    if not internal.is_small(model, budget.share(_GRAPH_SHARE).expired):
        return None
    seconds = budget.share(_ELIMINATION_SHARE).remaining()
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
    listed = internal.listing(model)
    if listed is not None:
        return [SourceBlocks(_named(listed.names, _blocks(listed, weights, revealed, budget)), 0)]
    found = []
    if revealed is not None:
        order = np.argsort(revealed, kind="stable")
        parts = model._sources(order=order)
        blocks = _blocks(parts, weights, revealed, budget.share(_LEFTOVERS_SHARE))
        labels = [parts.names[variable] for variable in order.tolist()]
        found.append(SourceBlocks(_named(parts.names, blocks), 0, order=labels))
    started = clock.now()
    cuts, tiles = internal.fine_tiling(model, budget.share(_TILING_SHARE).expired)
    budget = replace(budget, deadline=budget.deadline - (clock.now() - started))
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
    budget = replace(budget, deadline=budget.deadline - reserve)
    if cuts is not None:
        starts.append(whole_tiles(cuts, np.array(listed.names, np.int64)[read], system, budget))
    blocks = np.zeros(len(read), np.int64)
    blocks[read] = search(system, starts, budget)
    return blocks


@collector_paused()
def _named(names: Sequence[Hashable], blocks: Blocks) -> list[list[Hashable]]:
    blocks = renumbered(blocks)
    return grouped(list(names), blocks, blocks.max(initial=-1) + 1)
