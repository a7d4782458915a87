"""From a name such as ``karate``, ``grid:6x6`` or ``gnm:100:300:seed=2:shuffle=1`` to its graph.

Any number in a name may be a *range*, as in ``wheel:5..9``. The name then stands for several.
"""

import hashlib
import math
import re
from collections.abc import Hashable, Iterator, Mapping
from difflib import get_close_matches
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._errors import InputError, show
from forest_complexity._model.graph import LabelledGraph

from ._generators import Ints, Links, Random
from .families import FAMILIES, SHIPPED

_NUMBER = "[0-9]{1,19}"  # below 2⁶⁴
_RANGE = re.compile(rf"(?<![0-9])({_NUMBER})\.\.({_NUMBER})(?![0-9])")
_MOST_IN_A_RANGE = 10_000  # graphs
MAX_VERTICES, MAX_EDGES = 5_000_000, 25_000_000
# Keeps a shuffle apart from the random choices of the graph that has the same seed.
_SHUFFLES = 0x5851F42D4C957F2D


class Name(NamedTuple):
    family: str
    sizes: tuple[int, ...] = ()
    seed: int = 0
    shuffle: int | None = None

    def __str__(self) -> str:
        """The one spelling that tables use."""
        parts = [self.family]
        if self.sizes:
            joint = "x" if "x" in FAMILIES[self.family].sizes else ":"
            parts.append(joint.join(map(str, self.sizes)))
        if self.seed:
            parts.append(f"seed={self.seed}")
        if self.shuffle is not None:
            parts.append(f"shuffle={self.shuffle}")
        return ":".join(parts)

    def unshuffled(self) -> "Name":
        return self._replace(shuffle=None)


def is_name(text: object) -> bool:
    """Whether the text is meant as an instance. Its sizes may still be wrong."""
    return isinstance(text, str) and text.partition(":")[0] in FAMILIES.keys() | SHIPPED.keys()


def is_range(text: object) -> bool:
    return is_name(text) and bool(_RANGE.search(str(text)))


def expand(text: str) -> list[Name]:
    """Every combination of the numbers in the name's ranges, which include both their ends."""
    ends = [(int(first), int(last)) for first, last in _RANGE.findall(text)]
    if any(first > last for first, last in ends):
        raise InputError(f"{show(text)}: a range goes from its smaller number to its larger")
    if math.prod(last - first + 1 for first, last in ends) > _MOST_IN_A_RANGE:
        raise InputError(f"{show(text)} names too many graphs: the limit is {_MOST_IN_A_RANGE:,}")
    form = _RANGE.sub("%d", text.replace("%", "%%"))
    return [parse(form % x) for x in product(*(range(first, last + 1) for first, last in ends))]


def parse(text: str) -> Name:
    if not is_name(text):
        raise _unknown(text)
    if is_range(text):
        raise InputError(
            f"{show(text)} is a range of graphs, and one graph is needed here: compare and "
            "fc.instances.suite take a range"
        )
    family, *parts = re.split("[:,]", text)
    sizes: list[int] = []
    options: dict[str, int] = {}
    allowed = "seed|shuffle" if family in FAMILIES and FAMILIES[family].seeded else "shuffle"
    for part in parts:
        option = re.fullmatch(f"({allowed})=({_NUMBER})", part)
        if option and option[1] not in options:
            options[option[1]] = int(option[2])
        elif re.fullmatch(f"{_NUMBER}(x{_NUMBER})?", part) and not options:
            sizes += map(int, part.split("x"))
        else:
            raise _malformed(text, family)
    if len(sizes) != (len(re.split("[x:]", FAMILIES[family].sizes)) if family in FAMILIES else 0):
        raise _malformed(text, family)
    name = Name(family, tuple(sizes), options.get("seed", 0), options.get("shuffle"))
    if sizes:
        _require_sizes(name)
    return name


def _require_sizes(name: Name) -> None:
    family = FAMILIES[name.family]
    needs = f"instance {name}: {name.family}:{family.sizes} needs"
    if any(size < least for size, least in zip(name.sizes, family.least, strict=False)):
        letters = re.split("[x:]", family.sizes)[: len(family.least)]
        raise InputError(f"{needs} {', '.join(letters)} ≥ {family.least[0]}")
    if family.rule and not family.rule[1](*name.sizes):
        raise InputError(f"{needs} {family.rule[0]}")
    vertices, edges = family.measure(*name.sizes)
    if vertices > MAX_VERTICES or edges > MAX_EDGES or max(name.sizes) > MAX_EDGES:
        raise InputError(
            f"instance {name} is too large: the limits are {MAX_VERTICES:,} vertices and "
            f"{MAX_EDGES:,} edges"
        )


def _unknown(text: object) -> InputError:
    head = text.partition(":")[0].lower()[:80] if isinstance(text, str) else ""
    close = get_close_matches(head, [*FAMILIES, *SHIPPED], n=1)
    hint = f"did you mean {close[0]}?" if close else "`forest-complexity instances` lists them"
    return InputError(f"unknown instance {show(text)}: {hint}")


def _malformed(text: str, family: str) -> InputError:
    form = family + (FAMILIES[family].form() if family in FAMILIES else "")
    return InputError(f"instance {show(text)}: write {form}[:shuffle=S], with whole numbers")


class _Positions(Mapping[Hashable, Mapping[str, Any]]):
    """The ``pos`` attribute of each vertex, made when it is asked for."""

    def __init__(self, points: NDArray[np.float64]) -> None:
        self._points = points

    def __getitem__(self, vertex: Any) -> Mapping[str, Any]:
        if vertex not in range(len(self)):
            raise KeyError(vertex)
        return {"pos": tuple(self._points[vertex].tolist())}

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self._points)


def labelled(text: str) -> LabelledGraph:
    """The instance as arrays, without the cost of a networkx graph."""
    return build(parse(text))


def build(name: Name) -> LabelledGraph:
    labels, (tails, heads, points) = _shipped(name) if name.family in SHIPPED else _generated(name)
    if name.shuffle is not None:
        number = renumbering(name, len(labels))
        labels, tails, heads = range(len(labels)), number[tails], number[heads]
        points = None if points is None else points[np.argsort(number)]
    # Links that a generator repeats are no news to the user, so they are not counted.
    merged = LabelledGraph.from_links(labels, tails, heads)
    positions = None if points is None else _Positions(points)
    return LabelledGraph(labels, merged.tails, merged.heads, positions, "instance")


def renumbering(name: Name, n: int) -> Ints:
    """The number that each vertex of the unshuffled instance has in this one."""
    return np.arange(n) if name.shuffle is None else Random(name.shuffle ^ _SHUFFLES).permutation(n)


def fingerprint(graph: LabelledGraph) -> str:
    """16 digits of the SHA-256 of n and the sorted edges, as little-endian 32-bit integers."""
    numbers = np.append(graph.n, np.column_stack([graph.tails, graph.heads]))
    return hashlib.sha256(numbers.astype("<i4").tobytes()).hexdigest()[:16]


def _generated(name: Name) -> tuple[Any, Links]:
    family = FAMILIES[name.family]
    random = [Random(name.seed)] if family.seeded else []
    return range(family.measure(*name.sizes)[0]), family.generate(*name.sizes, *random)


def _shipped(name: Name) -> tuple[Any, Links]:
    import networkx as nx

    graph = getattr(nx, SHIPPED[name.family].function)()
    labels = sorted(graph)  # the order in which networkx adds them is no promise
    number = {label: i for i, label in enumerate(labels)}
    tails, heads = np.array([(number[u], number[v]) for u, v in graph.edges]).T
    return labels, Links(tails, heads)
