"""Sets of vertices as wide machine integers, for kernels only.

A set has ``&``, ``|``, ``~``, ``==``, ``!=`` and truth. It is kept in a field of a record, as a
fixed number of 64-bit words. That number is part of its type, so one source compiles to the best
code for each width. The interpreter has Python's integers and the functions below, and
`lowering` has their compiled forms. A complement has no width here, so use it only with ``&``.
"""

from typing import Any

import numpy as np

Bits = Any
Record = Any  # one element of a structured array, whose fields kernels read as attributes

DIGEST_SHIFT, DIGEST_FACTOR = 29, 0x2545F4914F6CDD1D
_FULL_WORD = 2**64 - 1


def words_for(vertices: int) -> int:
    """There are few widths, as each is a compile of its own."""
    return 1 if vertices <= 64 else 2 if vertices <= 128 else 4


def record_type(words: int, sets: str = "", whole: str = "", real: str = "") -> np.dtype:
    """A record with fields of these names: sets of so many words, integers and floats."""
    kinds = (sets, np.dtype(("<u8", (words,)))), (whole, np.int64), (real, np.float64)
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


def as_words(sets: list[int], words: int) -> np.ndarray:
    """Python's integers, with a bit for each vertex, as a field holds them."""
    data = b"".join(bits.to_bytes(8 * words, "little") for bits in sets)
    return np.frombuffer(data, "<u8").reshape(len(sets), words)


def as_sets(rows: np.ndarray, words: int) -> np.ndarray:
    """The same from a matrix with a column of truth values for each vertex."""
    padded = np.zeros((len(rows), 64 * words), bool)
    padded[:, : rows.shape[1]] = rows
    return np.packbits(padded, 1, "little").view("<u8")


def from_words(words: np.ndarray) -> int:
    return int.from_bytes(words.tobytes(), "little")


def load(words: Any) -> Bits:
    """The set in a field."""
    return words[0] if len(words) == 1 else int.from_bytes(words, "little")


def store(words: Any, bits: Bits) -> None:
    for i in range(len(words)):
        words[i] = bits >> 64 * i & _FULL_WORD


def first(bits: Bits) -> int:
    """The lowest vertex of a set that is not empty."""
    return (bits & -bits).bit_length() - 1


def size(bits: Bits) -> int:
    return bits.bit_count()


def but_first(bits: Bits) -> Bits:
    return bits & (bits - 1)


def only_first(bits: Bits) -> Bits:
    return bits & -bits


def digest(bits: Bits) -> int:
    """A hash of 32 bits. It begins at the highest word, so empty words on top change nothing."""
    mixed = 0
    for i in reversed(range(words_for(bits.bit_length()))):
        mixed ^= bits >> 64 * i & _FULL_WORD
        for _ in range(2):
            mixed = (mixed ^ mixed >> DIGEST_SHIFT) * DIGEST_FACTOR & _FULL_WORD
    return mixed >> 32
