"""Gathering the records of a proof file, so that it shows as much as it can of what a run knows.

To *file* a lower bound is to put records that show it into the spool. The search files as it goes.
An argument that has a record of its own goes through `_file_record`. Enumeration and packing leave
none, so the search proves their answers again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._exact.search.crew import as_piece
from .._exact.search.prover import QUICK_VERTICES, Prover
from .._kernels.arrays import Graph, group, induced, renumbered
from .._lower_bounds import packing
from .._lower_bounds.closed_forms import connectivity_prospect
from .._lower_bounds.connectivity import levels_record
from .._lower_bounds.families import recognise
from .._proofs.referee import MOST_VERTICES
from .._runtime.budget import Budget
from .._runtime.component import Component
from .._runtime.transcript import Spool, Transcript
from . import portfolios
from .problem import Kind, Problem, side_by_side
from .proof_files import FiledPiece

# The part of a time limit that the solver leaves for filing. On small components it files nearly
# all its own work, so little is left to do.
_FILING_SHARE, _FILING_SHARE_IF_SMALL = 0.35, 0.1
# Of the time that is left at their turn. Finding pieces leaves the rest for proving them again.
_CONNECTIVITY_SHARE, _PACKING_SHARE, _FINDING_SHARE = 0.5, 0.5, 0.6


def file_all(
    problem: Problem,
    spool: Spool,
    budget: Budget,
    solver: Callable[[Budget], None] | None,
    follow: Callable[[Kind], None],
) -> tuple[list[FiledPiece], int]:
    """The pieces of the file, and the `edges` bound of the components that have none.

    The ``solver``, if there is one, runs first. ``follow`` gets each kind that is opened here.
    """
    for kind in problem.kinds:
        _attach(kind, spool)
    if solver is not None:
        share = _FILING_SHARE_IF_SMALL if problem.largest_size <= QUICK_VERTICES else _FILING_SHARE
        solver(budget.keeping(share * budget.seconds()))

    # Time goes by what is still to be shown, but none gets so little that it cannot begin.
    kinds = problem.kinds[::-1]  # the smallest first
    gaps = [max(1.0, kind.component.target - kind.notebook.filed.lower) for kind in kinds]
    total, gain = sum(gaps), problem.enumerated_gain()
    part = budget.share(max(gain / max(1, gain + total), 1 / (1 + len(gaps))))
    filed: list[tuple[Kind, list[FiledPiece]]] = []
    for kind in problem.open_enumerated(part):
        follow(kind)
        _attach(kind, spool)
        Prover(kind.component, part, partitions=False, notebook=kind.notebook).run(part)
        filed.append((kind, [_whole(kind)]))
    parts = budget.split([max(gap, total / len(gaps)) for gap in gaps])
    for kind, part in zip(kinds, parts, strict=True):
        filed.append((kind, _file(kind, spool, part, solves=solver is not None)))

    found = []
    for kind, pieces in filed:
        wholes = [problem.vertices(index) for index in kind.members]
        for copies, records in pieces:
            found.append(FiledPiece([whole[copy] for whole in wholes for copy in copies], records))
    in_pieces = [index for kind, _ in filed for index in kind.members]
    return found, problem.edges_lower(without=in_pieces)


def _attach(kind: Kind, spool: Spool) -> None:
    """From now on the component's search keeps its records. A formula needs one at most."""
    kind.notebook.spool = spool
    kind.notebook.file(as_piece(kind.component.graph).shown, ())
    if (member := recognise(kind.component.graph)) and member.record:
        _file_record(kind, spool, member.record, member.family)


def _whole(kind: Kind) -> FiledPiece:
    return FiledPiece([np.arange(kind.component.graph.n)], kind.notebook.filed)


def _file(kind: Kind, spool: Spool, budget: Budget, solves: bool) -> list[FiledPiece]:
    """The component as one piece, or as a packing if that shows more."""
    component, graph, pieces = kind.component, kind.component.graph, []
    prover = Prover(component, budget, partitions=solves)
    is_in_reach = graph.n <= MOST_VERTICES
    if not (prover.is_done() or budget.expired()) and connectivity_prospect(graph) > prover.lower:
        record = levels_record(graph, budget.share(_CONNECTIVITY_SHARE))
        _file_record(kind, spool, record, "connectivity")
    if is_in_reach and solves and budget.time_limit is None:  # `solve` promises the optimum
        if not component.proved:
            portfolios.search(component, budget)
        prover.finish(budget)
        return [_whole(kind)]
    if not prover.is_done() and graph.n > QUICK_VERTICES:
        pieces = _file_packing(graph, spool, budget.share(_PACKING_SHARE if is_in_reach else 1))
    if is_in_reach:
        portfolios.search_on(prover, budget)
    packed = sum(piece.lower for piece in pieces)
    component.prove(packed, "packing")
    return pieces if packed > prover.lower else [_whole(kind)]


def _file_record(kind: Kind, spool: Spool, record: list[Any], argument: str) -> None:
    """File a record that shows a lower bound by itself, if the checker finds that it gains."""
    piece = as_piece(kind.component.graph)
    piece.read(record)
    if piece.shown > kind.notebook.filed.lower:
        transcript = Transcript(spool)
        transcript.write(record)
        kind.notebook.file(piece.shown, transcript.flush())
        kind.component.prove(piece.shown, argument)


def _file_packing(graph: Graph, spool: Spool, budget: Budget) -> list[FiledPiece]:
    """Packing keeps no records of the many pieces that it tries, so the best are proved again."""
    if (found := packing.best_pieces(graph, budget.share(_FINDING_SHARE))) is None:
        return []
    firsts, lowers = found
    piece_of, number = renumbered(firsts), np.zeros(graph.n, np.int32)
    starts, order = group(piece_of, int(piece_of.max()) + 1)
    vertices = np.split(order, starts[1:-1])
    kinds: dict[bytes, Kind] = {}
    for index, members in enumerate(vertices):
        piece = induced(graph, members, number)
        if (key := piece.key()) not in kinds:
            kinds[key] = Kind(Component(piece), [])
            _attach(kinds[key], spool)
        kinds[key].members.append(index)
    one = budget.on_threads(1).with_memory(budget.memory // budget.workers)

    def prove(kind: Kind) -> None:
        if kind.component.graph.n <= QUICK_VERTICES:
            known = lowers[firsts[vertices[kind.members[0]][0]]]
            prover = Prover(
                kind.component, one, partitions=False, enough=known, notebook=kind.notebook
            )
            prover.run(one)

    side_by_side(prove, kinds.values(), budget)
    return [
        FiledPiece([vertices[index] for index in kind.members], kind.notebook.filed)
        for kind in kinds.values()
    ]
