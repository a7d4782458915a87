"""The short cut for a large file of plain whole numbers, with array operations alone.

It gives up at anything unusual, and the caller then reads line by line. So every judgement and
every error message has one home.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model.graph import LabelledGraph
from .text import is_whole

_BLOCK = 2**18  # the arrays of one block stay in the processor's cache
_PAD = 16
_ZEROS = np.uint64(0x3030303030303030)
_TOP_BYTES = np.array([2**64 - 2 ** (64 - 8 * k) for k in range(9)], np.uint64)
_LEAST = np.array([0, 0] + [10**k for k in range(1, 16)])


def whole_columns(
    data: bytes, start: int, width: int, ends: tuple[int, int], gap: str = "", tag: str = ""
) -> NDArray[np.int64] | None:
    """Two columns of ``data[start:]``, or None unless every line is plain.

    A plain line has ``width`` fields, parted by one ``gap`` or else by spaces and tabs. The first
    is ``tag`` if there is one, the ``ends`` are numbers as `str` writes them, and the others hold
    only the characters of numbers.
    """
    stop = len(data)
    while stop > start and data[stop - 1] == 10:
        stop -= 1
    allowed = b"0123456789\n.eE+-" + (gap or " \t").encode() + tag.encode()
    parts = []
    while start < stop:
        end = data.find(b"\n", min(start + _BLOCK, stop), stop)
        block = data[start : stop if end < 0 else end]
        if len(block) > 2 * _BLOCK or block.translate(None, allowed):
            return None
        part = _block(b"\n" * _PAD + block + b"\n", width, ends, gap, tag)
        if part is None:
            return None
        parts.append(part)
        start += len(block) + 1
    return np.concatenate(parts) if parts else None


def _block(
    block: bytes, width: int, ends: tuple[int, int], gap: str, tag: str
) -> NDArray[np.int64] | None:
    codes = np.frombuffer(block, np.uint8)
    between = codes <= 32
    if gap:
        between |= codes == ord(gap)
    borders = np.flatnonzero(between[1:] != between[:-1]) + 1
    lines = block.count(b"\n") - _PAD
    if len(borders) != 2 * width * lines:
        return None
    starts, stops = borders[::2].reshape(lines, width), borders[1::2].reshape(lines, width)
    if gap and np.count_nonzero(between) != _PAD + width * lines:
        return None
    # There are as many rows as lines. They coincide if a line break parts each from the next.
    if not ((codes[stops[:, -1]] == 10).all() or (codes[starts[:, 0] - 1] == 10).all()):
        breaks = np.flatnonzero(codes == 10)[_PAD - 1 :]
        if (starts[:, 0] < breaks[:-1]).any() or (stops[:, -1] > breaks[1:]).any():
            return None
    if tag and ((codes[starts[:, 0]] != ord(tag)) | (stops[:, 0] - starts[:, 0] != 1)).any():
        return None
    if ends != (0, 1) or width != 2:
        starts, stops = starts[:, ends], stops[:, ends]
    numbers = _numbers(block, stops.ravel(), (stops - starts).ravel())
    return None if numbers is None else numbers.reshape(lines, 2)


def _numbers(
    block: bytes, stops: NDArray[np.intp], lengths: NDArray[np.intp]
) -> NDArray[np.int64] | None:
    longest = lengths.max()
    if longest > 16:
        return None
    windows = np.ndarray(len(block) - 7, "<u8", block, strides=(1,))
    numbers = _eight_digits(windows[stops - 8], np.minimum(lengths, 8))
    if longest > 8 and numbers is not None:
        high = _eight_digits(windows[stops - 16], np.maximum(lengths - 8, 0))
        numbers = None if high is None else numbers + high * 10**8
    if numbers is None or (numbers < _LEAST.take(lengths)).any():  # 007 is not the name 7
        return None
    return numbers


def _eight_digits(words: NDArray[np.uint64], lengths: NDArray[np.intp]) -> NDArray[np.int64] | None:
    """Read the last ``lengths`` bytes of each word as digits: in pairs, then fours, then eights."""
    words ^= _ZEROS
    words &= _TOP_BYTES.take(lengths)
    if np.bitwise_or.reduce(words) & np.uint64(0xF0F0F0F0F0F0F0F0):
        return None
    for bits, scale, mask in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF)):
        words *= np.uint64((scale << bits) + 1)
        words >>= np.uint64(bits)
        words &= np.uint64(mask)
    words *= np.uint64((10_000 << 32) + 1)
    words >>= np.uint64(32)
    return words.view(np.int64)


class Numerals(Sequence[str]):
    """Names that are all plain numbers, which cost no Python objects until they are asked for."""

    def __init__(self, numbers: NDArray[np.int64]) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        part = self.numbers[index]
        return Numerals(part) if isinstance(index, slice) else str(part)

    def __iter__(self) -> Iterator[str]:
        return map(str, self.numbers.tolist())

    def __contains__(self, name: object) -> bool:
        plain = isinstance(name, str) and is_whole(name) and name == str(int(name))
        return plain and int(str(name)) in self.numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Numerals | list) and list(self) == list(other)


def among(labels: Sequence[Hashable], names: set[str]) -> set[str]:
    """Those of ``names`` that are the text of a label."""
    if not isinstance(labels, Numerals):
        return names.intersection(map(str, labels)) if names else set()
    numbers = np.array([int(x) for x in names if is_whole(x) and len(x) <= 18], np.int64)
    return names.intersection(map(str, numbers[np.isin(numbers, labels.numbers)].tolist()))


def from_numerals(links: NDArray[np.int64], format: str) -> LabelledGraph:
    """What `names.from_names` gives for the decimal names of these links, in a few array passes."""
    ends = links.ravel()
    numbers, codes = None, ends
    if ends.max() > 4 * len(ends):  # too sparse to index a table
        numbers, codes = np.unique(ends, return_inverse=True)
    first = np.full(codes.max() + 1, len(ends), np.int32)
    np.minimum.at(first, codes, np.arange(len(ends), dtype=np.int32))
    order = codes[np.sort(first[first < len(ends)])]
    first[order] = np.arange(len(order), dtype=np.int32)
    vertices = first[codes]
    labels = Numerals(order if numbers is None else numbers[order])
    return LabelledGraph.from_links(labels, vertices[::2], vertices[1::2], format=format)
