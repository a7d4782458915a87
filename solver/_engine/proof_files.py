"""Checking and writing the proof file of a labelled graph.

A proof file is a header, the *statement* of the graph, and then disjoint *pieces* of it, each with
the records that show its lower bound. docs/appendix/proof-files.md states the format.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from .._errors import InputError, InvalidCertificate, printable, show
from .._files.atomic import FilePath, is_stream, writing
from .._files.outputs import kind_held, lost_to
from .._input.read import as_labelled
from .._model.certificate_files import plain_labels
from .._model.graph import LabelledGraph
from .._model.weights import Number, Weights, rounded_down, vertex_weights
from .._proofs import referee
from .._runtime.budget import Budget
from .._runtime.transcript import Filed, Span, Spool, as_record, blocks_of, packed

Part = bytes | Span  # of a proof file: a gzip member, or those in a range of the spool

_END = packed(as_record(["end"]))
_CHECKED_AT_ONCE = 500_000  # bytes: so small a proof is checked even when the time is up
_DAMAGE = (referee.Refused, *referee.DAMAGE)


class FiledPiece(NamedTuple):
    copies: list[np.ndarray]  # the vertices of each piece that is the same graph, in the same order
    filed: Filed

    @property
    def lower(self) -> int:
        """What all its copies show together."""
        return len(self.copies) * self.filed.lower


class _OutOfTime(Exception):
    """It ends a check with no verdict."""


def check_proof(graph: Any, proof: FilePath, weights: Any = None) -> Number:
    """Check a proof file against a graph, and return the lower bound on Λ that it shows.

    Parameters
    ----------
    graph, weights
        As for `solve`. They must be those that the proof was made for, in any order.
    proof
        The path of a file that `solve` or `lower_bound` has written.

    Raises
    ------
    InvalidCertificate
        If the file is for another graph or other weights, is damaged, or breaks a rule.
    """
    if not isinstance(proof, str | os.PathLike):
        raise InputError(f"a proof is read from a path, not from {show(proof)}")
    labelled = as_labelled(graph)
    return checked_bound(labelled, vertex_weights(labelled, weights), proof)


def checked_bound(
    graph: LabelledGraph, weights: Weights, proof: FilePath, budget: Budget | None = None
) -> Number:
    from .._proofs.compiled import CompiledLane

    class Lane(CompiledLane):
        def follow(self, steps: bytes) -> tuple[referee.Choices | None, int]:
            if budget is not None and budget.expired():
                raise _OutOfTime
            return super().follow(steps)

    names = _names(graph)
    adjacent = {
        name: {names[u] for u in us} for name, us in zip(names, _neighbours(graph), strict=True)
    }
    by_name = dict(zip(names, weights.tolist(), strict=True))
    try:
        Path(proof).open("rb").close()
        shown = referee.check(adjacent, by_name, Path(proof), Lane)
    except referee.Refused as error:
        raise InvalidCertificate(printable(f"{os.fspath(proof)}: {error}")) from None
    except OSError as error:
        raise InputError(f"{os.fspath(proof)}: cannot read the proof: {error.strerror}") from None
    return rounded_down(shown, weights.dtype.kind != "f")


class ProofFile:
    """The file that a run is to write, and what it holds already.

    It packs the graph at once, so that little is left to do when the time is up.
    """

    def __init__(self, path: FilePath, graph: LabelledGraph, weights: Weights) -> None:
        self.path, self._graph, self._weights = Path(path), graph, weights
        self._statement: list[Any] = [_names(graph), _neighbours(graph), weights.tolist()]
        self._packed_statement = packed(as_record(self._statement))
        self._has_failed_check = False

    def claim(self) -> Number:
        """The lower bound in the header of the file that is there, unchecked, or else 0."""
        if kind_held(self.path) == "proof":
            with suppress(*_DAMAGE):
                bound = next(referee.records(self.path))[0]["bound"]
                return bound if 0 < bound < sys.float_info.max else 0
        return 0

    def _is_for_this_problem(self) -> bool:
        with suppress(*_DAMAGE):
            _, (stated, _) = islice(referee.records(self.path), 2)
            return stated == self._statement or _by_name(*stated) == _by_name(*self._statement)
        return False

    def checked(self, budget: Budget) -> Number | None:
        """What the file that is there shows: 0 if it does not hold, and None if that stays open."""
        if self._has_failed_check or not self._is_for_this_problem():
            return 0
        is_small = self.path.stat().st_size <= _CHECKED_AT_ONCE
        try:
            if is_small or not budget.expired():
                limit = None if is_small else budget
                return checked_bound(self._graph, self._weights, self.path, limit)
        except InvalidCertificate:
            self._has_failed_check = True
            return 0
        except (_OutOfTime, MemoryError):
            pass
        with self.path.open("rb") as file:  # the commonest damage is a copy that was cut short
            file.seek(-len(_END), os.SEEK_END)
            return None if file.read() == _END else 0

    def _parts(self, bound: Number, unit: Fraction, pieces: list[FiledPiece]) -> Iterator[Part]:
        header = {"format": referee.FORMAT, "version": referee.VERSION, "bound": bound}
        yield packed(as_record(header | {"unit": unit.as_integer_ratio()}))
        yield self._packed_statement
        for copies, filed in pieces:
            yield packed(as_record(["piece", filed.lower, [copy.tolist() for copy in copies]]))
            for span in filed.spans:
                yield from blocks_of(span)
        yield _END

    def write(
        self, bound: Number, unit: Fraction, pieces: list[FiledPiece], spool: Spool, uses_up: bool
    ) -> None:
        """If it ``uses_up`` the spool, that shrinks as the file grows."""
        parts = list(self._parts(bound, unit, pieces))
        with writing(self.path, partial(lost_to, "proof", lambda _: self._loss(bound))) as file:
            if uses_up and not is_stream(self.path):
                _move(parts, spool, file)
            else:
                file.writelines(_content(part, spool) for part in parts)

    def _loss(self, bound: Number) -> str | None:
        if not self._is_for_this_problem():
            return "a proof of another problem"
        return "a proof that claims more, but is not whole" if self.claim() > bound else None


def _size(part: Part) -> int:
    return len(part) if isinstance(part, bytes) else part[1] - part[0]


def _content(part: Part, spool: Spool) -> bytes:
    return part if isinstance(part, bytes) else spool.read(part)


def _move(parts: list[Part], spool: Spool, file: IO[bytes]) -> None:
    """Fill the file from the spool's end, and cut that off meanwhile. Its gaps take no room."""
    places = accumulate(map(_size, parts), initial=0)
    ends = [0 if isinstance(part, bytes) else part[1] for part in parts]
    for end, place, part in sorted(zip(ends, places, parts, strict=False), reverse=True):
        if end < spool.written:
            spool.cut(end)
        file.seek(place)
        file.write(_content(part, spool))


def _by_name(names: list[str], neighbours: list[list[int]], weights: list[Number]) -> Any:
    """A graph's record in a form that does not depend on the order of its vertices."""
    rows = zip(names, neighbours, weights, strict=True)
    return {name: ({names[u] for u in others}, weight) for name, others, weight in rows}


def _names(graph: LabelledGraph) -> list[str]:
    """Labels as text, so that a proof holds for the graph in any format. 1 and "1" stay apart."""
    labels = plain_labels(graph.labels)
    names = list(map(str, labels))
    return names if len(set(names)) == len(names) else list(map(repr, labels))


def _neighbours(graph: LabelledGraph) -> list[list[int]]:
    ends = np.concatenate([graph.tails, graph.heads])
    others = np.concatenate([graph.heads, graph.tails])[np.argsort(ends, kind="stable")].tolist()
    starts = [0, *np.cumsum(np.bincount(ends, minlength=graph.n)).tolist()]
    return [others[starts[v] : starts[v + 1]] for v in range(graph.n)]
