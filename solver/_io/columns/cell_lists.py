"""Several names in one cell: ``2, 3``, ``2;3``, ``['a', 'b']``, ``{2 3}`` or R's ``c(2, 3)``."""

import re
from collections.abc import Set

from forest_complexity._io.text.lines import SPACE, is_number, is_whole, split

_BRACKETS = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|(?:integer|character)\(0\)()|set\(\)()", re.S)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_RUN = re.compile(r"(\d{1,9}):(\d{1,9})")


def names_in(cell: str, vertices: Set[str]) -> list[str]:
    """The names that a cell lists. ``vertices`` are known names, which are never cut."""
    if cell in vertices:
        return [cell]
    if inner := _BRACKETS.fullmatch(cell):
        cell = _NUMPY_SCALAR.sub(r"\1", inner[inner.lastindex or 0])
        if not _QUOTED.sub("", cell).strip(", \n"):
            return [single or double for single, double in _QUOTED.findall(cell)]
    run = _RUN.fullmatch(cell)  # R writes c(2, 3, 4) as 2:4
    if run and {run[1], run[2]} <= vertices and 0 < int(run[2]) - int(run[1]) < len(vertices):
        return [str(number) for number in range(int(run[1]), int(run[2]) + 1)]
    if mark := next((mark for mark in ";|," if mark in cell), None):
        return _rejoined(cell.split(mark), mark, vertices)
    for parts in (re.findall(r"[^\r\n]+", cell), split(cell), cell.split("/")):
        if len(parts) > 1 and all(part in vertices or is_whole(part) for part in parts):
            return parts
    return [name] if (name := cell.strip(SPACE)) else []


def is_list(cell: str, vertices: Set[str], announced: bool) -> bool:
    """Whether a cell is a list rather than a name. A header such as 'neighbors' announces lists."""
    if not cell or cell in vertices or (names := names_in(cell, vertices)) == [cell]:
        return False
    known = sum(name in vertices for name in names)
    if (announced and (known or not names)) or 2 * known > len(names):
        return True
    numbers = len(names) > 1 and all(map(is_whole, names)) and "/" not in cell
    return numbers and not is_number(cell) and all(map(is_whole, vertices))


def name_parts(cell: str) -> list[str]:
    """What the names would be if a cell were a list in some unknown form, such as ``2-3``."""
    return re.findall(r"\w+", cell)


def _rejoined(parts: list[str], mark: str, vertices: Set[str]) -> list[str]:
    """A known name may hold the separator once, as ``Korea, South`` does."""
    names: list[str] = []
    for part in parts:
        if names and (whole := f"{names[-1]}{mark}{part}").strip(SPACE) in vertices:
            names[-1] = whole
        elif part.strip(SPACE):
            names.append(part)
    return [name.strip(SPACE) for name in names]
