"""Gathering the records of a proof file, so that it shows as much as it can of what a run knows.

To *file* a lower bound is to put records that show it into the spool. The search and the cycles
file as they go. An argument with a single record goes through `_file_record`. Enumeration and
packing leave none, so the search proves their answers again.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from forest_complexity.heuristics.local import LocalSearch

from .._exact.search.crew import as_piece
from .._exact.search.prover import QUICK_VERTICES, Prover
from .._kernels import clock
from .._kernels.arrays import Graph, group, induced, renumbered
from .._lower_bounds import packing
from .._lower_bounds.closed_forms import connectivity_prospect
from .._lower_bounds.connectivity import levels_record
from .._lower_bounds.families import recognise
from .._lower_bounds.rounding import rounded_down
from .._lower_bounds.schedule import favour_the_leader
from .._proofs.referee import MOST_VERTICES
from .._runtime import rates
from .._runtime.budget import Budget
from .._runtime.component import Component
from .._runtime.transcript import Filed, Spool, Transcript
from . import portfolios
from .problem import Kind, Problem, side_by_side
from .proof_files import FiledPiece

# The part of a time limit that the solver leaves for filing. On small components it files nearly
# all its own work, so little is left to do.
_FILING_SHARE, _FILING_SHARE_IF_SMALL = 0.35, 0.1
# Of the time that is left at their turn. Packing keeps the last for proving its pieces again.
_CONNECTIVITY_SHARE, _TRIAL_SHARE, _PROVING_SHARE = 0.5, 0.1, 0.4
_LEAST_SHARE = 0.1  # of an even share, for a component with little left to show
_LEAST_TRIAL = 0.2  # seconds: with much less, the cycles do not begin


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
    parts = budget.split([max(gap, _LEAST_SHARE * total / len(gaps)) for gap in gaps])
    for kind, part in zip(kinds, parts, strict=True):
        filed.append((kind, _file(kind, spool, part, solves=solver is not None)))

    found = []
    for kind, pieces in filed:
        wholes = [problem.vertices(index) for index in kind.members]
        for piece in pieces:
            copies = [whole[copy] for whole in wholes for copy in piece.copies]
            found.append(piece._replace(copies=copies))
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
    """The component as one piece, or as a packing or cells of cycles if those show more."""
    component, graph = kind.component, kind.component.graph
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
    packed: list[FiledPiece] = []
    if solves and budget.time_limit and kind.notebook.cells and component.argument == "cycles":
        LocalSearch(component, budget.seed + 1).run(budget)  # the best lower bound is filed already
    elif is_in_reach:
        packed = _search_or_divide(prover, kind, spool, budget)
    elif not prover.is_done():
        packed = _divide(kind, spool, budget)
    component.prove(rounded_down(kind.notebook.by_cells), "cycles")
    component.prove(rounded_down(_total(packed)), "packing")
    return max([_whole(kind)], packed, _cells(kind), key=_total)


def _total(pieces: list[FiledPiece]) -> int:
    return sum(piece.lower for piece in pieces)


def _search_or_divide(prover: Prover, kind: Kind, spool: Spool, budget: Budget) -> list[FiledPiece]:
    """Each has a trial, and the better gets the rest. A proof that is due goes before both."""
    portfolios.search_on(prover, budget.share(1 if budget.time_limit is None else _TRIAL_SHARE))
    steps_left = budget.seconds() * budget.cores * rates.SEARCH_STEPS
    packed: list[FiledPiece] = []
    if not (prover.is_done() or prover.forecast() <= portfolios.TUNING.due * steps_left):
        trial = max(_TRIAL_SHARE * budget.seconds(), _LEAST_TRIAL)
        packed = _divide(kind, spool, budget.at_most(trial))
        if max(_total(packed), kind.notebook.by_cells) > prover.lower:
            return max(packed, _divide(kind, spool, budget), key=_total)
    portfolios.search_on(prover, budget)
    return packed


def _divide(kind: Kind, spool: Spool, budget: Budget) -> list[FiledPiece]:
    """Give the time to the cycles or to packing, as a run with no file does. Return the packing."""
    if budget.expired():
        return []
    with clock.paused():  # it imports numba, which an easy graph never needs
        from .._lower_bounds.cycles import turns

    fresh = Component(kind.component.graph)  # it knows no lower bound that the file lacks
    budget = replace(budget, notebooks={fresh: kind.notebook})
    cycles, kept = turns.rounds(fresh, budget), _PROVING_SHARE * budget.seconds()
    found: list[packing.Pieces] = []

    def pack() -> Iterator[float]:
        for promise in packing.rounds(fresh, budget, found.append):
            if budget.seconds() <= kept:
                cycles.close()
                return
            yield promise

    favour_the_leader([cycles, pack()], fresh, budget)
    if not found or found[-1].lower.sum() <= kind.notebook.by_cells:
        return []
    return _file_packing(fresh.graph, found[-1], spool, budget)


def _cells(kind: Kind) -> list[FiledPiece]:
    """The cells that have cycles, and one of all other vertices, which shows its `edges` bound."""
    graph, cells = kind.component.graph, list(kind.notebook.cells)
    if cells and len(left := np.delete(np.arange(graph.n), np.concatenate([v for v, _ in cells]))):
        rest = induced(graph, left.astype(np.int32), np.zeros(graph.n, np.int32))
        w, (u, v) = rest.weights.astype(np.int64).astype(object), rest.edges()
        cells.append((left, Filed((w * w).sum() + 2 * (w[u] * w[v]).sum())))
    return [FiledPiece([vertices], filed, "cell") for vertices, filed in cells]


def _file_record(kind: Kind, spool: Spool, record: list[Any], argument: str) -> None:
    """File a record that shows a lower bound by itself, if the checker finds that it gains."""
    piece = as_piece(kind.component.graph)
    piece.read(record)
    if piece.shown > kind.notebook.filed.lower:
        kind.notebook.file(piece.shown, Transcript(spool).write_all([record]))
        kind.component.prove(piece.shown, argument)


def _file_packing(
    graph: Graph, found: packing.Pieces, spool: Spool, budget: Budget
) -> list[FiledPiece]:
    """Packing keeps no records of the many pieces that it tries, so the best are proved again."""
    firsts, lowers, _ = found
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
