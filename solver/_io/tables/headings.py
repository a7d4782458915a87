"""Which columns of a table hold the two ends of an edge, judging by their names."""

import re
from collections.abc import Callable, Sequence
from itertools import permutations

_NEIGHBOUR = {"neighbor", "neighbour", "neighbors", "neighbours", "adjacent", "nbr"}
_TAIL = {"source", "from", "src", "focal", "origin", "sender", "fromnode", "fromnodeid"}
_HEAD = {"target", "to", "dst", "dest", "destination", "receiver", "tonode", "tonodeid", "tgt"}
# These name vertices as often as columns.
_POSSIBLE = [
    *("uv", "ij", "12", "ab", "xy", "vw"),
    *[("start", "end"), ("tail", "head"), ("parent", "child"), ("left", "right")],
    *[("first", "second"), ("row", "col"), ("row", "column"), ("citing", "cited")],
    ("ego", "alter"),
]
_ROW_NUMBERS = {"", "id", "index", "unnamed 0", "no", "nr", "row", "edge"}
WEIGHT = {"weight", "weights", "value", "w", "distance", "dist", "length", "count", "cost"}
LABEL = {"id", "label", "vertex", "node", "name", "geoid", "fips", "code"}

Ends = tuple[int, int] | None


def name_words(name: str) -> list[str]:
    """``FromNodeId`` and ``from_node_id`` both give from, node and id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower())


def clear_ends(names: Sequence[str]) -> Ends:
    """Columns such as ``Source`` and ``Target``, or ``from_id`` and ``to_id``."""
    return _twins(names, _TAIL, _HEAD | _NEIGHBOUR)


def possible_ends(names: Sequence[str]) -> Ends:
    """Columns such as ``u`` and ``v``, ``plot1`` and ``plot2``, or ``county`` and ``neighbour``."""
    found = (
        _pair(names, lambda tail, head: bool(tail & _TAIL and head & _HEAD)),
        _pair(names, _are_vertex_and_neighbour),
        *(_twins(names, {pair[0]}, {pair[1]}) for pair in _POSSIBLE),
    )
    return next(filter(None, found), None)


def other_ends(names: Sequence[str], numeric: Sequence[bool]) -> Ends:
    """The ends under unknown names, where ruling out weights and row numbers leaves no doubt."""
    split = [name_words(name) for name in names]
    columns = [column for column, words in enumerate(split) if not WEIGHT.intersection(words)]
    for keep in (
        lambda column: " ".join(split[column]) not in _ROW_NUMBERS,
        lambda column: not numeric[column],
    ):
        if len(kept := list(filter(keep, columns))) >= 2:
            columns = kept
    if len(columns) == 2 or columns == [0, 1, 2]:
        return columns[0], columns[1]
    return None


def _are_vertex_and_neighbour(tail: set[str], head: set[str]) -> bool:
    other = _NEIGHBOUR | WEIGHT | {"unnamed", "index"}
    return bool(head & _NEIGHBOUR and not tail & other and head - _NEIGHBOUR <= tail)


def _twins(names: Sequence[str], tails: set[str], heads: set[str]) -> Ends:
    """Two names that differ only in their roles."""
    return _pair(
        names,
        lambda tail, head: bool(tail & tails and head & heads) and tail - tails == head - heads,
    )


def _pair(names: Sequence[str], fit: Callable[[set[str], set[str]], bool]) -> Ends:
    """The shortest names win, as ``from`` does over ``from_x``. Then ids do, which are unique."""
    split = {i: set(name_words(x)) for i, x in enumerate(names[:40]) if re.search(r"[^\W\d]", x)}
    pairs = [
        (len(split[j]), not split[i] & (LABEL - {"name", "label"}), i, j)
        for i, j in permutations(split, 2)
        if split[i] != split[j] and fit(split[i], split[j])
    ]
    return min(pairs)[2:] if pairs else None
