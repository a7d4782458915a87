"""Checking and writing the proof file of a labelled graph.

A proof file is a header, the *statement* of the graph, a partition, and then disjoint *pieces* of
the graph, each with the records that show its lower bound. docs/appendix/proof-files.md states the
format.
"""

import gzip
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from .._errors import InputError, InvalidCertificate, printable, show
from .._files.atomic import FilePath, is_stream, writing
from .._files.outputs import kind_held, lost_to
from .._input.read import as_labelled
from .._model.certificate_files import plain_labels
from .._model.graph import LabelledGraph, Partition
from .._model.weights import Number, Weights, rounded_down, vertex_weights
from .._proofs import referee
from .._runtime.budget import Budget
from .._runtime.transcript import Filed, Span, Spool, as_record, blocks_of, packed

Part = bytes | Span  # of a proof file: a gzip member, or those in a range of the spool

_END = packed(as_record(["end"]))
_CHECKED_AT_ONCE = 500_000  # bytes: so small a proof is checked even when the time is up
_REPACKED_AT_ONCE = 2**20  # bytes
_DAMAGE = (referee.Refused, *referee.DAMAGE)


class FiledPiece(NamedTuple):
    copies: list[np.ndarray]  # the vertices of each piece that is the same graph, in the same order
    filed: Filed
    record: str = "piece"  # or "cell", for one that is shown by cycles

    @property
    def lower(self) -> int:
        """What all its copies show together."""
        return len(self.copies) * self.filed.lower


class _Head(NamedTuple):
    """The first records of a file that is about the run's graph and weights."""

    header: dict[str, Any]
    vertices: list[int]  # the run's number for each vertex of the statement
    bags: Any  # as its partition gives them, unchecked, or None if it has none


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
    lower = checked_ends(graph, weights, proof, budget).lower
    return rounded_down(lower, weights.dtype.kind != "f")


def checked_ends(
    graph: LabelledGraph,
    weights: Weights,
    proof: FilePath,
    budget: Budget | None = None,
    matched: Callable[[str], None] = referee.ignore,
) -> referee.Ends:
    """Run the one-file checker, with compiled code for its slow parts."""
    from .._proofs.compiled import CompiledLane

    limit = budget or Budget()

    class Lane(CompiledLane):
        def follow(self, steps: bytes) -> tuple[referee.Choices | None, int]:
            if limit.expired():
                raise _OutOfTime
            return super().follow(steps)

    def new_cell(around: list[set[int]], w: list[int]) -> referee.Cell:
        from .._proofs.cycles import CompiledCell  # only a file with cycles needs their kernels

        return CompiledCell(around, w, limit)

    adjacent, by_name = _by_name(_statement(graph, weights))
    try:
        Path(proof).open("rb").close()
        return referee.check(adjacent, by_name, Path(proof), Lane, new_cell, matched)
    except referee.Refused as error:
        if limit.expired():  # cycles that were not priced have counted as 0
            raise _OutOfTime from None
        raise InvalidCertificate(printable(f"{os.fspath(proof)}: {error}")) from None
    except OSError as error:
        raise InputError(f"{os.fspath(proof)}: cannot read the proof: {error.strerror}") from None


class ProofFile:
    """The file that a run is to write, and what it holds already.

    It packs the graph at once, so that little is left to do when the time is up.
    """

    def __init__(self, path: FilePath, graph: LabelledGraph, weights: Weights) -> None:
        self.path, self._graph, self._weights = Path(path), graph, weights
        self._statement = _statement(graph, weights)
        self._packed_statement = packed(as_record(self._statement))
        self._has_failed_check = False

    def claim(self) -> Number:
        """The lower bound in the header of the file that is there, unchecked, or else 0."""
        if kind_held(self.path) == "proof":
            with suppress(*_DAMAGE):
                bound = next(referee.records(self.path))[0]["bound"]
                return bound if 0 < bound < sys.float_info.max else 0
        return 0

    @cached_property
    def _head(self) -> _Head | None:
        if kind_held(self.path) != "proof":
            return None
        with suppress(*_DAMAGE):
            memory = referee.FREE_MEMORY + referee.MEMORY_PER_BYTE * self.path.stat().st_size
            (header, _), (stated, _), (third, _) = islice(referee.records(self.path, memory), 3)
            statement, vertices = referee.Statement(*stated), list(range(self._graph.n))
            is_same = statement == self._statement
            if not is_same and referee.matching(*_by_name(self._statement), statement) == "label":
                number = dict(zip(self._statement.labels, vertices, strict=True))
                vertices = [number[label] for label in statement.labels]
            return _Head(header, vertices, third[1] if third[0] == "partition" else None)
        return None

    def partition(self) -> Partition | None:
        """That of the file that is there, if it has one for this graph. It is not checked yet."""
        with suppress(MemoryError, *_DAMAGE):
            if self._head is not None and len(self._head.bags) == self._graph.n:
                bags = np.empty(self._graph.n, np.int32)
                bags[self._head.vertices] = referee.whole(self._head.bags, self._graph.n)
                return Partition.quotient(self._graph, bags)
        return None

    def replace_partition(self, partition: Partition) -> None:
        """Keep all other records of the file that is there."""
        assert self._head is not None
        header, vertices, bags = self._head
        with writing(self.path) as new, gzip.open(self.path) as old:
            old.readline()
            new.write(packed(as_record(header | {"version": referee.VERSION})))
            new.write(packed(old.readline()))
            if bags is not None:
                old.readline()
            new.write(_partition_record(partition.bags[vertices]))
            # The last record is a member by itself, by which `checked` knows a whole file.
            block = old.read(_REPACKED_AT_ONCE)
            while len(following := old.read(_REPACKED_AT_ONCE)) == _REPACKED_AT_ONCE:
                new.write(packed(block))
                block = following
            new.write(packed((block + following).removesuffix(as_record(["end"]))) + _END)

    def checked(self, budget: Budget) -> Number | None:
        """What the file that is there shows: 0 if it does not hold, and None if that stays open."""
        if self._has_failed_check or self._head is None:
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

    def _parts(
        self, bound: Number, unit: Fraction, pieces: list[FiledPiece], partition: Partition
    ) -> Iterator[Part]:
        header = {"format": referee.FORMAT, "version": referee.VERSION, "bound": bound}
        yield packed(as_record(header | {"unit": unit.as_integer_ratio()}))
        yield self._packed_statement
        yield _partition_record(partition.bags)
        for copies, filed, record in pieces:
            yield packed(as_record([record, filed.lower, [copy.tolist() for copy in copies]]))
            for span in filed.spans:
                yield from blocks_of(span)
        yield _END

    def write(
        self,
        bound: Number,
        unit: Fraction,
        pieces: list[FiledPiece],
        partition: Partition,
        spool: Spool,
        uses_up: bool,
    ) -> None:
        """If it ``uses_up`` the spool, that shrinks as the file grows."""
        parts = list(self._parts(bound, unit, pieces, partition))
        with writing(self.path, partial(lost_to, "proof", lambda _: self._loss(bound))) as file:
            if uses_up and not is_stream(self.path):
                _move(parts, spool, file)
            else:
                file.writelines(_content(part, spool) for part in parts)

    def _loss(self, bound: Number) -> str | None:
        if self._head is None:
            return "a proof of another problem"
        return "a proof that claims more, but is not whole" if self.claim() > bound else None


def _partition_record(bags: np.ndarray) -> bytes:
    return packed(as_record(["partition", np.unique(bags, return_inverse=True)[1].tolist()]))


def _size(part: Part) -> int:
    return len(part) if isinstance(part, bytes) else part[1] - part[0]


def _content(part: Part, spool: Spool) -> bytes:
    return part if isinstance(part, bytes) else spool.read(part)


def _move(parts: list[Part], spool: Spool, file: IO[bytes]) -> None:
    """Fill the file from the spool's end, and cut that off meanwhile. Its gaps take no room."""
    if sys.platform == "win32":  # where they do, unless the file is marked as sparse
        import ctypes
        import msvcrt

        handle, set_sparse = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno())), 0x900C4
        unused = ctypes.byref(ctypes.c_ulong())
        ctypes.windll.kernel32.DeviceIoControl(handle, set_sparse, None, 0, None, 0, unused, None)
    places = accumulate(map(_size, parts), initial=0)
    ends = [0 if isinstance(part, bytes) else part[1] for part in parts]
    for end, place, part in sorted(zip(ends, places, parts, strict=False), reverse=True):
        if end < spool.written:
            spool.cut(end)
        file.seek(place)
        file.write(_content(part, spool))


def _statement(graph: LabelledGraph, weights: Weights) -> referee.Statement:
    return referee.Statement(_names(graph), _neighbours(graph), weights.tolist())


def _by_name(statement: referee.Statement) -> tuple[referee.Graph, referee.Weights]:
    """The graph and its weights as the checker takes them."""
    names, neighbours, weights = statement
    adjacent = ({names[u] for u in others} for others in neighbours)
    return dict(zip(names, adjacent, strict=True)), dict(zip(names, weights, strict=True))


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
