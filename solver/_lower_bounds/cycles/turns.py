"""The cycle argument on a component: as a whole, or in disjoint cells if that is too large.

A *turn* finds cycles, tunes their shares and has them checked. It proves nothing until its end, so
short turns come before the last, which takes all the time that is left. They show what the argument
can reach, and leave a lower bound in case the run is stopped.
"""

import itertools
import math
from collections.abc import Generator, Iterator

import numpy as np

from ..._kernels.arrays import Graph, Ints, induced
from ..._proofs.cycles import Witness
from ..._runtime.budget import Budget
from ..._runtime.component import Component
from ..._runtime.transcript import Filed, Notebook, Transcript
from ..cells import cells
from ..rounding import rounded_down
from .pool import TABLE_BYTES, TUNING, Pool, set_up_seconds


def rounds(component: Component, budget: Budget) -> Generator[float, None, None]:
    """Raise the lower bound, and yield the promise. A run with a proof file files each cell."""
    graph = component.graph
    if budget.seconds() < TUNING.least_seconds or graph.m <= graph.n:
        return
    notebook = budget.notebooks.get(component, Notebook())
    lowers: dict[int, int] = {}  # by the first vertex of each cell
    filed: dict[int, tuple[Ints, Filed]] = {}
    number, left, waiting = np.zeros(graph.n, np.int32), graph.n, _cells(graph, budget)
    while budget.seconds() and (batch := list(itertools.islice(waiting, budget.cores))):
        size, weight = sum(map(len, batch)), sum(graph.weights[cell].sum() for cell in batch)
        pools = _Pools([induced(graph, cell, number) for cell in batch], budget)
        share = size / left
        for turn in [*_short_turns(share, budget), share] if left == graph.n else [share]:
            found_now = pools.improve(turn, in_bytes=notebook.spool is not None)
            for vertices, (lower, witness) in zip(batch, found_now, strict=True):
                if lower > lowers.setdefault(vertices[0], 0):
                    lowers[vertices[0]] = lower
                    if notebook.spool is not None:
                        spans = Transcript(notebook.spool).write_all(witness.records())
                        filed[vertices[0]] = vertices, Filed(lower, spans)
            notebook.file_cells(list(filed.values()))
            component.prove(rounded_down(sum(lowers.values())), "cycles")
            if turn >= min(share, TUNING.trial_share):
                found = sum(lowers[vertices[0]] for vertices in batch)
                found_in_the_end = found * (share / turn) ** pools.growth()
                yield found_in_the_end * graph.weights.sum() / max(1, weight) / TUNING.modesty
        left -= size
        del pools  # the next need its memory


def _short_turns(share: float, budget: Budget) -> list[float]:
    """The turns before one of this share. Each is to the next as a trial is to the budget."""
    turns: list[float] = []
    turn = TUNING.trial_share
    while turn * budget.seconds() > TUNING.shortest_turn:
        turns.insert(0, turn)
        turn *= TUNING.trial_share
    shortest = TUNING.shortest_turn / max(budget.seconds(), TUNING.least_seconds)
    return [turn for turn in turns or [shortest] if turn < share]


def _cells(graph: Graph, budget: Budget) -> Iterator[Ints]:
    """The whole graph, if there is memory and time for its tables, and otherwise cells of it."""
    set_ups = budget.seconds() * budget.cores / set_up_seconds(graph)  # that there is time for
    in_memory = budget.memory / 2 / TABLE_BYTES  # the square of the most vertices
    fits = graph.n <= min(TUNING.most_vertices, math.sqrt(in_memory))
    if fits and set_ups * TUNING.set_up_share >= 1:
        return iter([np.arange(graph.n, dtype=np.int32)])
    # A set-up goes by the square of the size, so k cells together take a kth of the graph's.
    size = graph.n * set_ups * TUNING.cell_set_up_share
    size = min(size, TUNING.most_in_cell, math.sqrt(in_memory / budget.cores))
    return cells(graph, size, budget) if size >= TUNING.least_in_cell else iter([])


class _Pools:
    """The pools of some cells, each on a thread. A single one has all the workers."""

    def __init__(self, graphs: list[Graph], budget: Budget) -> None:
        self._budget, self._count = budget, len(graphs)
        self._pools = budget.map(lambda graph: Pool(graph, self._own(budget)), graphs)
        budget.count(sum(pool.set_up for pool in self._pools) / budget.cores)

    def improve(self, share: float, in_bytes: bool) -> list[tuple[int, Witness]]:
        part = self._budget.share(share)
        self._budget.count(part.seconds())
        return part.map(lambda pool: pool.improve(self._own(part), in_bytes), self._pools)

    def growth(self) -> float:
        return self._pools[0].growth()

    def _own(self, budget: Budget) -> Budget:
        own = budget if self._count == 1 else budget.for_one_thread()
        return own.with_memory(budget.memory // self._count)
