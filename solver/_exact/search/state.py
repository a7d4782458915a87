"""The memory of a search: its vertices, its stack and its table.

The tree is rooted at the bag of one fixed vertex. There are two kinds of problem:

``BAG``
    A bag of weight ``bag`` is begun, and weighs ``pair`` together with its parent. Which vertices
    of ``inside`` join it? The answer is pair² plus the cost of hanging the others below it.
``GROUP``
    The vertices ``inside`` hang below a finished bag of weight ``bag``. Which of their components
    share the first child?

λ's last term is the cost of one more leaf, an empty one, under any bag. A problem that is
``rooted`` must place that leaf too.
"""

from typing import Any, NamedTuple

import numpy as np

# Each width of set is a compile of its own. Only `search` itself asks for the wider one.
QUICK_WORDS, MOST_WORDS = 2, 4
BAG, GROUP = 0, 1

Record = Any
Records = Any  # an array of them, whose fields kernels read as attributes
_SET = (np.uint64, (MOST_WORDS,))


def _record(sets: str, floats: str, ints: str = "") -> np.dtype:
    kinds = [(sets, _SET), (floats, (np.float64,)), (ints, (np.int64,))]
    return np.dtype([(name, *kind) for names, kind in kinds for name in names.split()], align=True)


# `toll` is the least that the vertex costs wherever it is placed, and `rate` that over its weight.
VERTEX = _record("around twins", "weight toll rate")

# One open problem. `near` is the part of `inside` that has a neighbour in the bag. Only answers
# below `limit` matter. `best` is the least answer or lower bound of the options so far, and
# `choice` the best option. `base` and `top` are its range of options, `first` and `last` of parts.
# Of the option in hand, `paid` is the cost known so far and `owed` a lower bound on a group's.
# `asked` is the budget of the last problem that it opened.
FRAME = _record(
    "inside near choice",
    "bag pair limit budget best paid owed asked rate",
    "kind rooted phase base top first last cursor choice_rooted started",
)

# A partial choice. For a bag: `rest` is left out, `free` may still join, and `weight` has joined.
# For a group: `rest` is in it, with `weight` next to the bag, and parts from `cursor` on may join.
OPTION = _record("rest near free", "weight toll", "cursor tried")

# A component below a bag: `weight` of it touches the bag, and `inside` is the remainder. `deeper`
# is a lower bound on its cost beyond the edge to the bag.
PART = _record("members inside near", "weight deeper")

COUNTERS = _record("", "answer lightest", "depth work filled")


class Search(NamedTuple):
    width: tuple[int, ...]
    vertices: Records
    frames: Records
    options: Records
    parts: Records
    counters: Record
    table: Records
