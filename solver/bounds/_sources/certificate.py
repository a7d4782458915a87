"""The certificate of a bound by sources."""

from collections.abc import Hashable
from dataclasses import dataclass

from forest_complexity._data.weights import Number


@dataclass
class SourceBlocks:
    """A partition of a model's sources into blocks, and its value."""

    blocks: list[list[Hashable]]
    value: Number
    cuts: list[tuple[int, int, float]] | None = None
    order: list[Hashable] | None = None
