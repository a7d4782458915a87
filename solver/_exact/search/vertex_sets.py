"""Sets of vertices in Python: integers with a bit for each, and the words that kernels read."""

import numpy as np

from forest_complexity._core.arrays import Graph

from ..branching.state import MOST_WORDS


def members(bits: int) -> list[int]:
    return [v for v in range(bits.bit_length()) if bits >> v & 1]


def neighbour_sets(graph: Graph) -> list[int]:
    starts, neighbours = graph.indptr.tolist(), graph.indices.tolist()
    return [sum(1 << u for u in neighbours[starts[v] : starts[v + 1]]) for v in range(graph.n)]


def twin_sets(around: list[int], weights: list[float]) -> list[int]:
    """Twins have the same weight and the same neighbours, with or without each other."""
    keys = [((near, weights[v]), (near | 1 << v, weights[v])) for v, near in enumerate(around)]
    alike: dict[tuple[int, float], int] = {}
    for v, pair in enumerate(keys):
        for key in pair:
            alike[key] = alike.get(key, 0) | 1 << v
    return [alike[apart] | alike[joined] for apart, joined in keys]


def as_words(sets: list[int]) -> np.ndarray:
    data = b"".join(bits.to_bytes(8 * MOST_WORDS, "little") for bits in sets)
    return np.frombuffer(data, "<u8").reshape(len(sets), MOST_WORDS)


def from_words(words: np.ndarray) -> int:
    return int.from_bytes(words.tobytes(), "little")
