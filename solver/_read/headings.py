"""Which columns of a table hold the two ends of an edge, judging by their names."""

import re
from collections.abc import Sequence
from itertools import permutations

_NEIGHBOUR = {"neighbor", "neighbour", "neighbors", "neighbours", "adjacent", "nbr"}
_CLEAR = [
    (
        {"source", "from", "src", "focal", "origin", "sender", "fromnode", "fromnodeid"},
        {"target", "to", "dst", "dest", "destination", "receiver", "tonode", "tonodeid", "tgt"}
        | _NEIGHBOUR,
    )
]
# These name vertices as often as columns.
_POSSIBLE = [
    *[({tail}, {head}) for tail, head in ("uv", "ij", "12", "ab", "xy")],
    ({"start"}, {"end"}),
    ({"tail"}, {"head"}),
    ({"parent"}, {"child"}),
    ({"left"}, {"right"}),
    ({"first"}, {"second"}),
    ({"row"}, {"col", "column"}),
    ({"citing"}, {"cited"}),
    ({"ego"}, {"alter"}),
    ({"id", "node", "vertex", "name"}, _NEIGHBOUR),
]
WEIGHT = {"weight", "weights", "value", "w", "distance", "dist", "length", "count", "cost"}
INDEX = {"", "id", "index", "unnamed", "no", "nr", "row", "edge"}


def name_words(name: str) -> list[str]:
    """``FromNodeId`` and ``from_node_id`` both give from, node and id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def clear_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """Columns such as ``Source`` and ``Target``, or ``from_id`` and ``to_id``."""
    return _pair(names, _CLEAR)


def possible_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """Columns such as ``u`` and ``v``, or ``county1`` and ``county2``."""
    return _pair(names, _POSSIBLE)


def other_ends(names: Sequence[str], numeric: Sequence[bool]) -> tuple[int, int] | None:
    """The ends under unknown names, where ruling out weights and row numbers leaves no doubt."""
    columns = list(range(len(names)))
    split = [name_words(name) or [""] for name in names]
    for keep in (
        lambda column: not WEIGHT & set(split[column]),
        lambda column: " ".join(split[column]).removesuffix(" 0") not in INDEX,
        lambda column: not numeric[column],
    ):
        if len(kept := list(filter(keep, columns))) >= 2:
            columns = kept
    if len(columns) == 2 or columns == [0, 1, 2]:
        return columns[0], columns[1]
    return None


def _pair(names: Sequence[str], roles: list[tuple[set[str], set[str]]]) -> tuple[int, int] | None:
    """Two names that differ only in their roles. The shortest win: ``from`` over ``from_x``."""
    split = [set(name_words(name)) for name in names[:100]]
    for tails, heads in roles:
        cast = [column for column, words in enumerate(split) if words & (tails | heads)]
        pairs = [
            (len(split[i]), i, j)
            for i, j in permutations(cast, 2)
            if split[i] & tails and split[j] & heads
            if split[i] != split[j] and split[i] - tails == split[j] - heads
        ]
        if pairs:
            return min(pairs)[1:]
    return None
