"""What the names of a table's columns say about the ends of its edges.

Two names are *clear* ends if they can mean nothing else, as source and target. They are *firm* if
they are clear, or are u and v, or i and j. They are *possible* ends if they merely form a pair.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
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
_MEASURES = WEIGHT | {"score", "rating", "sign", "time", "year", "flow", "strength"}
LABEL = {"id", "label", "vertex", "node", "name", "geoid", "fips", "code"}
_IDS = LABEL - {"name", "label"}
_LISTED = _NEIGHBOUR | {"nb", "nbs", "nbrs", "nn", "adj", "adjacency"}
_MOST_NAMES = 40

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


def firm_ends(names: Sequence[str]) -> Ends:
    """Clear ends, or a plain ``u`` and ``v`` or ``i`` and ``j``, which mean little else."""
    if clear := clear_ends(names):
        return clear
    pair = possible_ends(names)
    return pair if pair and "".join(names[i].lower() for i in pair) in ("uv", "ij") else None


def stand_apart(names: Sequence[str], pair: tuple[int, int]) -> bool:
    """Whether two names were made for each other, unlike the first two of V1, V2 and V3."""
    tail, head = (set(name_words(names[i])) for i in pair)
    if len(tail) != len(head) or (head & _NEIGHBOUR and not tail & head) or tail == {"x"}:
        return False
    family = [name for name in names if _stem(name) == _stem(names[pair[1]])]
    letters = len("".join(names)) > 2 and all(len(name) <= 1 for name in names)
    return len(family) <= 2 and not letters and _stem(names[pair[0]]) not in (("v",), ("x",))


def rival_ends(names: Sequence[str], pair: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """Pairs named in just the way of ``pair``: ``from_state`` has a rival in ``from_county``."""
    if max(pair) >= len(names):
        return
    split = [set(name_words(name)) for name in names[:_MOST_NAMES]]
    tail, head = (set(name_words(names[i])) for i in pair)
    for i, j in permutations(range(len(split)), 2) if tail != head else ():
        alike = (split[i] - split[j], split[j] - split[i]) == (tail - head, head - tail)
        ids = tail & _IDS and not split[i] & _IDS
        if alike and len(split[i]) == len(tail) and (i, j) != pair and not ids:
            yield i, j


def series(names: Sequence[str]) -> list[int]:
    """Columns whose names differ only in a number, as ``friend1`` and ``friend2`` do."""
    stems = list(map(_stem, names))
    count = Counter(stems)
    return [i for i, stem in enumerate(stems) if stem and count[stem] > 1]


def neighbour_series(names: Sequence[str]) -> list[int]:
    """Columns such as ``neighbor1`` and ``neighbor2``, or ``target`` and ``target_2``."""
    roles, stems = _HEAD | _LISTED, [set(_stem(name)) for name in names]
    return [i for i in series(names) if stems[i] & roles and stems[i] <= roles | _IDS]


def says_edges(names: Sequence[str], may_be_edges: bool) -> bool:
    """Whether a header is that of an edge list, though the numbers under it make a square."""
    weighted = any(_MEASURES.intersection(name_words(name)) for name in names if len(name) > 1)
    if firm_ends(names):
        return may_be_edges or any(len(name) > 1 for name in names)
    pair = possible_ends(names)
    return may_be_edges and (weighted or (pair is not None and stand_apart(names, pair)))


def names_vertex(name: str) -> bool:
    """``node1`` and ``vertex_b`` can only be ends, unlike ``rater1`` or ``start``."""
    return not {"node", "vertex"}.isdisjoint(name_words(name))


def has_role(name: str) -> bool:
    return not (_TAIL | _HEAD | _NEIGHBOUR).isdisjoint(name_words(name))


def column_words(name: str) -> set[str]:
    """Those words of a name that are usual in a header, such as id, code and name."""
    return (LABEL | _LISTED | {"sources", "targets"}).intersection(name_words(name))


def lists_neighbours(name: str) -> bool:
    words = set(name_words(name))
    counted = words & (WEIGHT | {"n", "num", "number", "no", "degree"})
    return bool(words & _LISTED and not counted)


def is_plural(name: str) -> bool:
    return any(word.endswith("s") and word[:-1] in _LISTED | _HEAD for word in name_words(name))


def numbers_rows(name: str) -> bool:
    return " ".join(name_words(name)) in _ROW_NUMBERS


def shape(name: str) -> str:
    """``ann_1`` and ``bob_27`` are both ``a_9``."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", name))


def other_ends(names: Sequence[str], numeric: Sequence[bool]) -> Ends:
    """The ends under unknown names, where ruling out weights and row numbers leaves no doubt."""
    columns = [i for i, name in enumerate(names) if not WEIGHT.intersection(name_words(name))]
    for keep in (
        lambda column: not numbers_rows(names[column]),
        lambda column: not numeric[column],
    ):
        if len(kept := list(filter(keep, columns))) >= 2:
            columns = kept
    if len(columns) == 2 or columns == [0, 1, 2]:
        return columns[0], columns[1]
    return None


def _stem(name: str) -> tuple[str, ...]:
    return tuple(word for word in name_words(name) if not word.isdigit())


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
    split = {
        i: set(name_words(x)) for i, x in enumerate(names[:_MOST_NAMES]) if re.search(r"[^\W\d]", x)
    }
    pairs = [
        (len(split[j]), not split[i] & _IDS, i, j)
        for i, j in permutations(split, 2)
        if split[i] != split[j] and fit(split[i], split[j])
    ]
    return min(pairs)[2:] if pairs else None
