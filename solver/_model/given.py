"""An answer in any form in which a user may give it, as arrays in the graph's vertex order."""

import os
from collections.abc import Hashable, Set
from numbers import Number as AnyNumber
from numbers import Real
from typing import Any

import numpy as np

from .._errors import InvalidCertificate, show
from . import door
from .certificates import (
    Certificate,
    EliminationCertificate,
    SourceBlocks,
    ordering_of,
    packed_ordering,
    partition_of,
)
from .elimination_checker import evaluate_ordering
from .forest_checker import evaluate, require_no_cycle
from .graph import LabelledGraph, Ordering, Partition, downward, is_group, vertex_numbers
from .matching import aligned
from .weights import Weights, vertex_weights


def given_partition(graph: LabelledGraph, given: Any) -> Partition:
    """From a result, a certificate, its path or a bare partition. `evaluate` must still pass it."""
    given = _unwrapped(given)
    if isinstance(given, EliminationCertificate) or _has_forest(given):
        return partition_of(given).aligned(graph)
    labels, bags, names = _bags(graph, given)
    placed = np.empty(graph.n, np.int64)
    placed[vertex_numbers(graph, labels, "the partition")] = bags
    partition = Partition.quotient(graph, placed)
    partition = partition._replace(nodes=[names[i] for i in np.unique(placed).tolist()])
    require_no_cycle(partition)
    return partition


def given_ordering(graph: LabelledGraph, given: Any, weights: Weights) -> Ordering:
    """From an elimination's result, certificate, path or bare blocks, or from a forest's.

    A forest is checked, and its ordering costs at most its λ with these weights.
    """
    answer = as_stated(graph, given, ordered=True).aligned(graph)
    if isinstance(answer, Ordering):
        return answer
    evaluate(graph, answer, weights)
    return children_first(answer, weights)


def as_stated(graph: LabelledGraph, given: Any, ordered: bool = False) -> Partition | Ordering:
    """The answer on its own labels, which need not be the graph's. Only a forest is a `Partition`.

    ``ordered`` says that bare groups are the blocks of an elimination, and not bags.
    """
    given = _unwrapped(given)
    if isinstance(given, EliminationCertificate):
        return ordering_of(given)
    if _has_forest(given):
        return partition_of(given)
    if not ordered:
        labels, bags, names = _bags(graph, given)
        return Ordering(labels, bags, len(names))
    if hasattr(given, "items"):
        return _by_position(_pairs(graph, given))
    return Ordering.from_lists(given)


def priced_elimination(
    graph: LabelledGraph, given: Any, weights: Weights | None
) -> EliminationCertificate:
    """Check whatever `given_ordering` takes, and price it with these weights, or 1 each.

    Its own value and weights are never believed.
    """
    array = vertex_weights(graph, None) if weights is None else weights
    ordering = given_ordering(graph, given, array)
    return packed_ordering(ordering, evaluate_ordering(graph, ordering, array), weights)


def children_first(partition: Partition, weights: Weights) -> Ordering:
    """Root each tree of a valid forest at its lightest bag, and reveal the bags from the leaves.

    A bag's rim then lies in its parent, and a root has none, so D ≤ λ term by term.
    """
    size = len(partition.nodes)
    load = np.zeros(size, weights.dtype)
    np.add.at(load, partition.bags, weights)
    tree_of = LabelledGraph.from_links(partition.nodes, *partition.edges.T).components()
    lightest_first = np.argsort(load, kind="stable")
    roots = lightest_first[np.unique(tree_of[lightest_first], return_index=True)[1]]
    parents_first, _ = downward(size, partition.edges[:, 0], partition.edges[:, 1], roots)
    position = np.empty(size, np.int64)
    position[parents_first[::-1]] = np.arange(size)
    return Ordering.closed_up(partition.labels, position[partition.bags])


def _unwrapped(given: Any) -> Any:
    if isinstance(given, str | os.PathLike):
        return Certificate.load(given)
    # A pandas Series would answer with the entry of a vertex called "certificate".
    return given if hasattr(given, "items") else getattr(given, "certificate", given)


def _has_forest(given: Any) -> bool:
    """Whether it is meant as (φ, F, λ), and not as three bags or three bag numbers."""
    if isinstance(given, tuple | list) and len(given) == 3:
        phi, forest, value = given
        ends_in_value = isinstance(value, AnyNumber) and not isinstance(phi, AnyNumber)
        return hasattr(forest, "edges") or ends_in_value
    return isinstance(given, Certificate | SourceBlocks)  # `as_certificate` refuses the second


def _bags(graph: LabelledGraph, given: Any) -> tuple[Any, Any, Any]:
    """The labels of a bare partition, the number of each one's bag, and the bags' names."""
    if hasattr(given, "columns"):
        raise InvalidCertificate(
            "a partition is no table: give its column of bags, as in frame.set_index(labels)[bags]"
        )
    if hasattr(given, "items"):
        pairs = _pairs(graph, given)
    elif not is_group(given):
        raise InvalidCertificate(
            f"a partition is a mapping from vertices to bags or a list of bags, not {show(given)}"
        )
    else:
        items = given.tolist() if isinstance(given, np.ndarray) else list(given)
        if isinstance(given, Set) or not (items and all(isinstance(x, Real | str) for x in items)):
            labels, bags, count = Ordering.from_lists(items, "bag")
            return labels, bags, range(count)
        if len(items) != graph.n:
            raise InvalidCertificate(
                f"the partition has {len(items)} bag numbers, but the graph has {graph.n} vertices"
            )
        pairs = _pairs(graph, items)
    numbers: dict[Hashable, int] = {}
    bags = np.array([_bag_number(numbers, *pair) for pair in pairs], np.int64)
    return [label for label, _ in pairs], bags, list(numbers)


def _pairs(graph: LabelledGraph, given: Any) -> list[tuple[Hashable, Any]]:
    """Each label and its entry. Labels that are not the graph's are left for the checker."""
    rows = door.rows(given, "the answer")
    if rows.keyed or len(rows) != graph.n:
        return list(given.items())
    entries = door.plain_list(aligned(graph, rows, "bags"))
    return list(zip(graph.labels, entries, strict=True))


def _bag_number(numbers: dict[Hashable, int], label: Hashable, bag: Any) -> int:
    try:
        if bag is not None and bag == bag:  # None and NaN are how tables leave a cell empty
            return numbers.setdefault(bag, len(numbers))
    except (TypeError, ValueError):
        pass
    raise InvalidCertificate(
        f"vertex {show(label)} is in {show(bag)}, which cannot name a bag: give a mapping from "
        "vertices to bags, or a list of bags"
    )


def _by_position(pairs: list[tuple[Hashable, Any]]) -> Ordering:
    """Blocks from a number for each vertex, of which the least comes first."""
    for label, position in pairs:
        if not isinstance(position, Real) or position != position:
            raise InvalidCertificate(
                f"vertex {show(label)} has the position {show(position)}, which is not a number"
            )
    rank = {position: i for i, position in enumerate(sorted({x for _, x in pairs}))}
    blocks = np.array([rank[position] for _, position in pairs], np.int64)
    return Ordering([label for label, _ in pairs], blocks, len(rank))
