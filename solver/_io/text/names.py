"""Numbering vertices that the input names."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.graph import LabelledGraph

from . import limits
from .lines import Text, is_whole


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


def from_names(
    ends: Iterable[Hashable], format: str, *, vertices: Iterable[Hashable] = (), **options: Any
) -> LabelledGraph:
    """``ends`` runs tail, head, tail, head. Vertices are in order of first mention."""
    number = {label: i for i, label in enumerate(vertices)}
    links = np.fromiter((number.setdefault(end, len(number)) for end in ends), np.int64)
    return LabelledGraph.from_links(list(number), links[::2], links[1::2], format=format, **options)


def from_numerals(links: NDArray[np.int64], format: str) -> LabelledGraph:
    """What `from_names` gives for the decimal names of these links, in a few array passes."""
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


def with_islands(graph: LabelledGraph, n: int, text: Text, line: int) -> LabelledGraph:
    """Add the vertices that the header on ``line`` counts and no link mentions."""
    missing = n - graph.n
    if missing <= 0:
        return graph
    if missing > limits.UNLISTED_ISLANDS:
        limit = limits.UNLISTED_ISLANDS
        raise text.error(line, f"{missing} vertices without a line pass the limit of {limit:,}")
    known = set(graph.labels)
    start = 0 if "0" in known else 1
    islands = [name for name in map(str, range(start, start + n)) if name not in known]
    if len(islands) != missing:  # the names are no numbering, so those of the islands are lost
        fresh = (f"island-{k}" for k in count(1))
        islands = list(islice((name for name in fresh if name not in known), missing))
    text.warn(line, f"{missing} of the {n} vertices have no line and are read as islands")
    return replace(graph, labels=[*graph.labels, *islands])
