"""The search's main loop, which gives each step to the top frame's kind of problem."""

from forest_complexity._core.jit import kernel, step

from .bits import load, store
from .cores import advance_bag
from .frames import settle, with_answer
from .groups import advance_group, begin_group
from .lifts import advance_lift, ask_extras
from .parts import list_parts, probe
from .state import ASKED, BAG, DONE, EXTRAS, GROUP, LIFT, NEW, PROBED, ROOT, SPLIT, Record, Search
from .table import recall, remember

_WORTH_REMEMBERING = 8  # steps


@kernel
def advance(search: Search, until: int) -> None:
    """Work until the stack is empty or the count of steps reaches ``until``."""
    status = search.status
    while status.depth >= 0 and status.work < until:
        frame = search.frames[status.depth]
        status.work += 1
        if frame.phase == NEW and frame.kind <= GROUP and _is_known(search, frame):
            status.depth -= 1
            continue
        if frame.kind == BAG or frame.kind == ROOT:
            advance_bag(search, frame, until)
        elif frame.kind == LIFT or frame.kind == EXTRAS:
            advance_lift(search, frame, until)
        elif frame.phase == NEW or frame.phase == PROBED:
            _advance_parts(search, frame)
        elif frame.kind == GROUP:
            advance_group(search, frame)
        elif frame.phase == ASKED:
            settle(frame, with_answer(search, frame, 0.0), load(search.width, status.choice))
            frame.phase = DONE
        if frame.phase == DONE:
            if frame.kind <= GROUP and status.work - frame.work_before >= _WORTH_REMEMBERING:
                remember(search, frame)
            status.answer = frame.least
            store(status.choice, load(search.width, frame.choice))
            status.depth -= 1


@step
def _is_known(search: Search, frame: Record) -> bool:
    """Whether the answer is plain or in the table. If so it is left in ``status.answer``."""
    status, inside = search.status, load(search.width, frame.inside)
    if not inside:
        status.answer = frame.last_term * frame.bag * frame.bag
        return True
    # The table keeps no choices, and the lowest two frames are where a solution is read off.
    if status.depth < 2:
        return False
    status.answer, exact = recall(
        search, frame.kind, frame.last_term, inside, frame.bag, frame.pair
    )
    return exact or status.answer >= frame.ceiling


@step
def _advance_parts(search: Search, frame: Record) -> None:
    if frame.phase == NEW:
        list_parts(search, frame)
    if frame.phase != DONE and probe(search, frame):
        if frame.kind == SPLIT:
            inside = load(search.width, frame.inside)
            ask_extras(search, search.status.depth, frame.first_part, inside, frame.owed)
        else:
            begin_group(search, frame)
