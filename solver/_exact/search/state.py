"""The memory of the search, which writes a proof as it goes.

docs/appendix/proofs.md defines the terms: problems and lemmas, cases and their five stages, and the
steps of a proof. The search works on the top *case* of a stack. Whatever it does there, it writes
as a step, so the checker can do the same on a stack of its own. Nothing here is trusted.

A *frame* is a problem that is being solved, with the root's at the bottom. The search looks only
for solutions below the frame's ``limit``, and closes any case whose bound reaches that. If it finds
one, the frame's answer is exact. Otherwise it is a lower bound.

Weights are integers and costs are floats, which are exact below 2⁵³.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..._kernels.bits import Record, record_type

Records = Any  # a structured array

ROOT = 3  # a kind of problem beside BAG, LIFT and GROUP

# What is next for a case, once its bound has failed to close it.
NEW = 0  # its terms from ``cursor`` on are new, and may have lemmas
RAISING = 1  # proving lemmas for its terms, from the last one back to ``cursor``
STOPPING = 2  # trying no more extras, or no more regions in the child
BRANCHING = 3


class Types(NamedTuple):
    status: np.dtype
    vertex: np.dtype
    level: np.dtype
    case: np.dtype
    term: np.dtype
    frame: np.dtype
    lemma: np.dtype


@cache
def types(words: int) -> Types:
    return Types(
        status=record_type(
            words,
            "everything anchors",  # the anchors are the vertices whose cuts are known
            "total lightest unweighted "  # of the graph
            "top depth made written count indexed "  # how full the stacks, steps and lemmas are
            "asked "  # the term whose problem is about to begin, or −1
            "start_length work "
            "cut "  # that of the case in hand
            "best_count",  # the terms of the bottom frame's best solution
        ),
        vertex=record_type(words, "itself around", "weight centrality"),
        level=record_type(words, "members"),
        # ``rim`` holds the open region's vertices that may have unplaced neighbours outside it, and
        # ``unproven`` the core's vertices that touch no finished part.
        case=record_type(
            words,
            "below near region free core rim unproven",
            "stage phase b q e many choices cut first end cursor asked waiting some last "
            "is_settled",
            "paid",
        ),
        term=record_type(words, "region inside", "kind weight a b q e exact", "low"),
        frame=record_type(words, "", "term top found", "ceiling limit least"),
        lemma=record_type(words, "inside", "tag b q older", "value"),
    )


class Search(NamedTuple):
    """All that one thread needs."""

    status: Record
    vertices: Records
    # Row v of n has the cuts between the anchor v and each vertex. A case's ``cut`` is one of the
    # other rows, which hold the greatest cuts of its anchors. Row n is for a case with none.
    cuts: np.ndarray
    levels: Records  # in their place if all weights are 1: the vertices whose cut is above each k
    mirrors: np.ndarray  # automorphisms, as rows
    mirror_work: np.ndarray  # spent on them, by the size of the core
    path: np.ndarray  # the root's choices, as rows. The first ``start_length`` are given.
    cases: Records
    terms: Records
    frames: Records
    best: Records  # the terms whose sum is the bottom frame's best solution
    lemmas: Records  # from index 1
    newest: np.ndarray  # a hash table of the newest lemma on each set
    steps: np.ndarray
