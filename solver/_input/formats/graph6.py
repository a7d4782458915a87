"""nauty's graph6, digraph6 and sparse6: one graph a line, six bits a character."""

import io
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._errors import InputError
from ..._model.graph import LabelledGraph
from ..text import Text

Bits = NDArray[np.uint8]

_LINE = re.compile(rb"(?:>>\w+6<<)?\s*([:&]?)(~~[?-~]{6}|~[?-}][?-~]{2}|[?-}])([?-~]*+)\s*")
_NO_GRAPH = re.compile(rb"(>>\w+6<<)?\s*")


class ManyGraphs(InputError):
    """One graph was asked of a file of several. A caller that wants them all reads `lines`."""

    text: Text

    def lines(self) -> Iterator[tuple[int, bytes]]:
        return _lines(self.text)


def read_graph6(text: Text) -> LabelledGraph:
    count = sum(1 for _ in _lines(text))
    if count > 1 and any(_LINE.fullmatch(line) for _, line in _lines(text)):
        cause = f"the file holds {count} graphs; give one at a time, or give the file to compare"
        error = ManyGraphs(*text.error(2, cause).args)
        error.text = text
        raise error
    return read_line(text, *next(_lines(text), (1, b"")))


def read_line(text: Text, number: int, line: bytes) -> LabelledGraph:
    """The graph on the line of this number."""
    match = _LINE.fullmatch(line)
    if match is None:
        if line.startswith(b";"):
            raise text.error(number, "incremental sparse6 is not supported; convert it with copyg")
        raise text.error(number, "a graph6 or sparse6 line holds only the characters ? to ~")
    n = text.vertex_count(number, str(_order(match[2])))
    if match[1] == b":":
        tails, heads, rest = _sparse_links(_bits(match[3]), n)
        if not _is_padding(rest, n):
            raise text.error(number, "the sparse6 line is damaged or cut short inside an edge")
        if not line.endswith(b"\n") and not _must_end(tails, heads, rest, n):
            cause = "the sparse6 line has no line end, so it may be cut short"
            raise text.error(number, f"{cause}; if it is whole, add one")
        return LabelledGraph.from_links(range(n), tails, heads, format="sparse6")
    directed = match[1] == b"&"
    pairs = n * n if directed else n * (n - 1) // 2
    if len(match[3]) != (pairs + 5) // 6:
        what = f"characters for {n} vertices"
        raise text.miscount(number, (pairs + 5) // 6, len(match[3]), what)
    places = np.flatnonzero(_bits(match[3])[:pairs])
    row_starts = np.arange(n) * n if directed else np.arange(n) * (np.arange(n) - 1) // 2
    rows = np.searchsorted(row_starts, places, side="right") - 1
    columns = places - row_starts[rows]
    return LabelledGraph.from_links(range(n), rows, columns, format="graph6", directed=directed)


def _lines(text: Text) -> Iterator[tuple[int, bytes]]:
    """The lines that should hold a graph, with their numbers."""
    for number, line in enumerate(io.BytesIO(text.data), start=1):
        if not _NO_GRAPH.fullmatch(line):
            yield number, line


def is_graph6(data: bytes) -> bool:
    """Whether the first line has a mark of the family, or just the length that its size implies."""
    match = _LINE.match(data)
    if match is None or data.startswith(b">>"):
        return bool(re.match(rb">>\w+6<<", data))
    if data[match.end(3) : match.end(3) + 1].strip(b"\n") and match.end() < len(data):
        return False
    n = _order(match[2])
    return bool(match[1]) or len(match[3]) == (n * (n - 1) // 2 + 5) // 6


def _order(size: bytes) -> int:
    digits = size[{1: 0, 4: 1, 8: 2}[len(size)] :]
    return sum((digit - 63) << 6 * place for place, digit in enumerate(reversed(digits)))


def _bits(characters: bytes) -> Bits:
    return np.unpackbits((np.frombuffer(characters, np.uint8) - 63)[:, None], axis=1)[:, 2:].ravel()


def _sparse_links(bits: Bits, n: int) -> tuple[list[int], list[int], Bits]:
    """The links, and the bits that are left over.

    Each item is a bit that advances the current vertex, and a vertex to join or to jump to.
    """
    size = max(n - 1, 1).bit_length()
    items = bits[: len(bits) - len(bits) % (size + 1)].reshape(-1, size + 1)
    others = items[:, 1:] @ (1 << np.arange(size)[::-1])
    tails, heads, current, used = [], [], 0, 0
    for advance, other in zip(items[:, 0].tolist(), others.tolist(), strict=True):
        current += advance
        if max(current, other) >= n:  # the padding
            break
        used += size + 1
        if other > current:
            current = other
        else:
            tails.append(other)
            heads.append(current)
    return tails, heads, bits[used:]


def _is_padding(rest: Bits, n: int) -> bool:
    """Padding is all 1, but it may begin with a 0 where 1s would spell a loop."""
    return bool(rest[int(n in (2, 4, 8, 16, 32)) :].all())


def _must_end(tails: list[int], heads: list[int], rest: Bits, n: int) -> bool:
    """Whether no edge could follow. The format counts no edges, so nothing else shows a cut."""
    if heads[-1:] == [n - 1] and (tails[-1] >= n - 2 or rest[:1].any()):
        return True
    size = max(n - 1, 1).bit_length()
    # Whatever follows, this padding names no vertex.
    return n < 2 or (len(rest) > 1 and (1 << size) - (1 << max(size + 1 - len(rest), 0)) >= n)
