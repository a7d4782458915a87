"""nauty's graph6, digraph6 and sparse6: one graph a line, six bits a character."""

import re

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Text

_LINE = re.compile(rb"(?:>>\w+6<<)?\s*([:&]?)(~~[?-~]{6}|~[?-}][?-~]{2}|[?-}])([?-~]*+)\s*")


def read_graph6(text: Text) -> LabelledGraph:
    match = _LINE.match(text.data)
    if match is None or match.end() < len(text.data):
        graphs = sum(1 for _ in re.finditer(rb"(?m)^(?!>>\w+6<<$).*\S", text.data))
        if match and graphs > 1:
            raise text.error(2, f"the file holds {graphs} graphs; give one at a time")
        raise text.error(1, "a graph6 or sparse6 line holds only the characters ? to ~")
    n = text.vertex_count(1, str(_order(match[2])))
    if match[1] == b":":
        tails, heads = _sparse_links(_bits(match[3]), n)
        return LabelledGraph.from_links(range(n), tails, heads, format="sparse6")
    directed = match[1] == b"&"
    pairs = n * n if directed else n * (n - 1) // 2
    if len(match[3]) != (pairs + 5) // 6:
        raise text.miscount(1, (pairs + 5) // 6, len(match[3]), f"characters for {n} vertices")
    places = np.flatnonzero(_bits(match[3])[:pairs])
    row_starts = np.arange(n) * n if directed else np.arange(n) * (np.arange(n) - 1) // 2
    rows = np.searchsorted(row_starts, places, side="right") - 1
    columns = places - row_starts[rows]
    return LabelledGraph.from_links(range(n), rows, columns, format="graph6", directed=directed)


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


def _bits(characters: bytes) -> NDArray[np.uint8]:
    return np.unpackbits((np.frombuffer(characters, np.uint8) - 63)[:, None], axis=1)[:, 2:].ravel()


def _sparse_links(bits: NDArray[np.uint8], n: int) -> tuple[list[int], list[int]]:
    """Each item is a bit that advances the current vertex, and a vertex to join or to jump to."""
    size = max(n - 1, 1).bit_length()
    items = bits[: len(bits) - len(bits) % (size + 1)].reshape(-1, size + 1)
    others = items[:, 1:] @ (1 << np.arange(size)[::-1])
    tails, heads, current = [], [], 0
    for advance, other in zip(items[:, 0].tolist(), others.tolist(), strict=True):
        current += advance
        if max(current, other) >= n:  # the padding
            break
        if other > current:
            current = other
        else:
            tails.append(other)
            heads.append(current)
    return tails, heads
