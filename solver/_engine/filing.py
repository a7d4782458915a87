"""Bringing what a proof file shows up to what a run knows, as far as its arguments can."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._exact.search.crew import as_piece
from .._exact.search.prover import QUICK_VERTICES, Prover
from .._kernels.arrays import Graph, group, induced, renumbered
from .._lower_bounds import packing
from .._lower_bounds.closed_forms import connectivity_prospect
from .._lower_bounds.connectivity import levels_record
from .._proofs.referee import MOST_VERTICES
from .._runtime.budget import Budget
from .._runtime.component import Component
from .._runtime.transcript import Spool, Transcript
from .portfolios import search, search_on
from .problem import Kind, Problem, side_by_side
from .proof_files import FiledPiece

# Of the time that is left at their turn. Finding pieces leaves the rest for proving them again.
_CONNECTIVITY_SHARE, _PACKING_SHARE, _FINDING_SHARE = 0.5, 0.5, 0.6


def attach(kind: Kind, spool: Spool) -> None:
    """From now on the component's search keeps its records. Closed forms need none."""
    kind.notebook.spool = spool
    kind.notebook.filed = kind.notebook.filed.raised(as_piece(kind.component.graph).shown, ())


def file_all(
    problem: Problem,
    spool: Spool,
    budget: Budget,
    solves: bool,
    follow: Callable[[Kind], None],
) -> tuple[list[FiledPiece], int]:
    """The pieces of the file, and the `edges` bound of the components that have none.

    With no time limit, a run that ``solves`` goes on to the optimum. ``follow`` gets each component
    that is opened here.
    """
    gaps = [max(0.0, kind.component.target - kind.notebook.filed.lower) for kind in problem.kinds]
    left = total = sum(gaps)
    gain = problem.enumerated_gain()
    tiny_share = max(gain / max(1, gain + total), 1 / (1 + len(gaps)))
    tiny = _file_enumerated(problem, spool, budget.share(tiny_share), follow)
    found = [
        FiledPiece([problem.vertices(index) for index in kind.members], kind.notebook.filed)
        for kind in tiny
    ]
    for kind, gap in zip(problem.kinds[::-1], gaps[::-1], strict=True):  # the smallest first
        # A tiny share would be spent before the work began.
        fraction = max(gap / max(left if budget.timed else total, gap, 1), 1 / len(gaps))
        pieces = _file(kind, spool, budget.share(fraction), solves)
        wholes, left = [problem.vertices(index) for index in kind.members], left - gap
        for copies, filed in pieces:
            found.append(FiledPiece([whole[copy] for whole in wholes for copy in copies], filed))
    in_pieces = [index for kind in tiny + problem.kinds for index in kind.members]
    return found, problem.edges_lower(without=in_pieces)


def _file_enumerated(
    problem: Problem, spool: Spool, budget: Budget, follow: Callable[[Kind], None]
) -> list[Kind]:
    """Enumeration leaves no records, so the search proves its answers again, while time lasts."""
    kinds: dict[bytes, Kind] = {}
    for index, graph in problem.enumerated(budget):
        if (key := graph.key()) not in kinds:
            kinds[key] = kind = Kind(problem.solved(index), [])
            follow(kind)
            attach(kind, spool)
            Prover(kind.component, budget, partitions=False, notebook=kind.notebook).run(budget)
        kinds[key].members.append(index)
    return list(kinds.values())


def _file(kind: Kind, spool: Spool, budget: Budget, solves: bool) -> list[FiledPiece]:
    component = kind.component
    graph, pieces = component.graph, []
    prover = Prover(component, budget, partitions=solves)
    is_in_reach = graph.n <= MOST_VERTICES
    if not prover.is_done() and not budget.expired():
        _file_levels(kind, spool, budget.share(_CONNECTIVITY_SHARE))
    goes_to_the_end = is_in_reach and solves and not budget.timed
    if not prover.is_done() and graph.n > QUICK_VERTICES and not goes_to_the_end:
        pieces = _file_packing(graph, spool, budget.share(_PACKING_SHARE if is_in_reach else 1))
    if goes_to_the_end and not component.proved:
        search(component, budget)
    if goes_to_the_end:
        prover.finish(budget)
    elif is_in_reach:
        search_on(prover, budget)
    packed = sum(len(copies) * filed.lower for copies, filed in pieces)
    component.prove(packed, "packing")
    whole = FiledPiece([np.arange(graph.n)], kind.notebook.filed)
    return pieces if packed > kind.notebook.filed.lower else [whole]


def _file_levels(kind: Kind, spool: Spool, budget: Budget) -> None:
    component = kind.component
    if connectivity_prospect(component.graph) > kind.notebook.filed.lower:
        piece, record = as_piece(component.graph), levels_record(component.graph, budget)
        piece.read(record)
        if piece.shown > kind.notebook.filed.lower:
            transcript = Transcript(spool)
            transcript.write(record)
            kind.notebook.filed = kind.notebook.filed.raised(piece.shown, transcript.flush())
            component.prove(piece.shown, "connectivity")


def _file_packing(graph: Graph, spool: Spool, budget: Budget) -> list[FiledPiece]:
    """Packing keeps no records of the many pieces that it tries, so the best are proved again."""
    packed = Component(graph)
    for _ in packing.rounds(packed, budget.share(_FINDING_SHARE)):
        pass
    if packed.pieces is None:
        return []
    firsts, lowers = packed.pieces
    piece_of, number = renumbered(firsts), np.zeros(graph.n, np.int32)
    starts, order = group(piece_of, int(piece_of.max()) + 1)
    kinds: dict[bytes, tuple[Kind, float, list[np.ndarray]]] = {}
    for vertices in np.split(order, starts[1:-1]):
        piece = induced(graph, vertices, number)
        if (key := piece.key()) not in kinds:
            kinds[key] = Kind(Component(piece), []), lowers[firsts[vertices[0]]], []
            attach(kinds[key][0], spool)
        kinds[key][2].append(vertices)
    one = replace(budget, workers=1, memory=budget.memory // budget.workers)

    def prove(kind: tuple[Kind, float, list[np.ndarray]]) -> None:
        if kind[0].component.graph.n <= QUICK_VERTICES:
            Prover(kind[0].component, one, False, kind[1], kind[0].notebook).run(one)

    side_by_side(prove, kinds.values(), budget)
    return [FiledPiece(copies, piece.notebook.filed) for piece, _, copies in kinds.values()]
