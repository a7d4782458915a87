"""The body that PACE, DIMACS and Matrix Market share: one pair of numbers from 1 to n a line."""

from array import array
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.errors import show
from forest_complexity._io.text.integers import whole_columns
from forest_complexity._io.text.lines import Row, Text


def numbered_links(
    text: Text, rows: Iterator[Row], n: int, widths: range, tag: str = ""
) -> NDArray[np.int64]:
    """The links in ``rows``, counted from 0. A line has one of the ``widths``, with its tag."""
    first = next(rows, None)
    if first is None:
        return np.empty((0, 2), np.int64)
    skip, width = len(tag), len(first[1])
    if width in widths:
        plain = whole_columns(text.data, text.offset(first[0]), width, (skip, skip + 1), tag=tag)
        if plain is not None and plain.min() >= 1 and plain.max() <= n:
            plain -= 1
            return plain
    ends = array("q")
    for line, fields in chain([first], rows):
        if len(fields) not in widths or (tag and fields[0] != tag):
            form = " ".join([*tag, "u", "v", *["value"] * (widths[0] - skip - 2)])
            raise text.error(line, f"expected an edge '{form}', not {show(' '.join(fields))}")
        ends.extend((text.vertex(line, fields[skip], n), text.vertex(line, fields[skip + 1], n)))
    return np.asarray(ends, np.int64).reshape(-1, 2)
