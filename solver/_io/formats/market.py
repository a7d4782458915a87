"""Matrix Market, in coordinate or array form."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.tables.matrix_table import entry, is_binary
from forest_complexity._io.text.lines import Row, Text, is_whole

from .numbered import numbered_links


def read_market(text: Text) -> LabelledGraph:
    """Every coordinate that is listed is an edge, whatever its value."""
    try:
        return _read(text)
    except InputError:
        _refuse_commented_size(text)
        raise


def _refuse_commented_size(text: Text) -> None:
    """Some collections put a % before the size, and then the first entry takes its place."""
    for line, fields in text.rows():
        if not fields[0].startswith("%"):
            return
        size = " ".join(fields).lstrip("% ").split()
        if len(size) == 3 and all(map(is_whole, size)):
            rows = [fields for _, fields in text.rows("%")]
            if int(size[2]) == len(rows) or (rows and len(rows[0]) == 2):
                cause = f"the size line {show(' '.join(size))} is commented out; remove its %"
                raise text.error(line, cause) from None


def _read(text: Text) -> LabelledGraph:
    banner = " ".join(next(text.rows())[1]).lower().split()
    if not banner[:1] or not banner[0].endswith("%matrixmarket"):
        raise text.error(1, "expected a banner such as '%%MatrixMarket matrix coordinate'")
    rows = text.rows("%")
    line, size = next(rows, (text.last_line(), []))
    dense = "array" in banner
    if len(size) != (2 if dense else 3):
        raise text.error(line, f"expected the size of the matrix, not {show(' '.join(size))}")
    n, columns = (text.vertex_count(line, word) for word in size[:2])
    if n != columns:
        raise text.error(line, f"an adjacency matrix must be square, not {n}×{columns}")
    general = not {"symmetric", "skew-symmetric", "hermitian"} & set(banner)
    if dense:
        links = _array_links(text, line, rows, n, None if general else "skew-symmetric" in banner)
    else:
        m = text.edge_count(line, size[2])
        width = 2 if "pattern" in banner else 4 if "complex" in banner else 3
        links = numbered_links(text, rows, n, range(width, max(width, 3) + 1))
        if len(links) != m:
            raise text.miscount(line, m, len(links), "entries")
    graph = LabelledGraph.from_links(
        range(1, n + 1), links[:, 0], links[:, 1], format="mtx", directed=general
    )
    return replace(graph, guessed="matrix") if _has_weights(text, line, dense) else graph


def _has_weights(text: Text, size_line: int, dense: bool) -> bool:
    """Whether some entry is neither 0 nor 1."""
    place = b"" if dense else rb"\S++[ \t]++\S++[ \t]++"
    unusual = re.compile(rb"\n[ \t]*+(?!%)" + place + rb"(?!1\n)(.+)")
    entries = unusual.finditer(text.data, text.offset(size_line))
    return not all(is_binary(word.decode()) for found in entries for word in found[1].split())


def _array_links(
    text: Text, size_line: int, rows: Iterator[Row], n: int, skew: bool | None
) -> NDArray[np.int64]:
    """Column by column: all of it if ``skew`` is None, or else its part in the lower triangle."""
    values = [max(entry(text, line, word) for word in fields) for line, fields in rows]
    promised = n * n if skew is None else n * (n + 1) // 2 - n * skew
    if len(values) != promised:
        raise text.miscount(size_line, promised, len(values), "entries")
    places = np.indices((n, n)).reshape(2, -1) if skew is None else np.triu_indices(n, int(skew))
    return np.transpose(places)[np.array(values, bool)]
