"""The names that an input gives its vertices.

They are numbered in order of first mention. A name is *false* if it would split a vertex in two, as
a second spelling does, or make a hub of a missing value, as NA does. One cell may also list several
names: ``2, 3``, ``2;3``, ``['a', 'b']``, ``{2 3}`` or R's ``c(2, 3)``.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np

from .._errors import show
from .._model.graph import LabelledGraph
from . import text as limits
from .text import ASK_FOR_ENCODING, SPACE, Text, is_number, is_whole, split

# What programs write in a cell that has no value, in lower case.
NO_VALUE = {"na", "nan", "n/a", "#n/a", "#ref!", "#value!", "#div/0!", "inf", "null", "none", "-"}
NO_VALUE |= {"<na>", "<null>"}
# Characters with no width, and a terminal's codes for colours.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]|\x1b\\[[0-9;]*m")
_NOT_ASCII = re.compile("[^\0-\x7f]")
_IF_GARBLED = f". If the file is not in UTF-8, {ASK_FOR_ENCODING}"
_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")
# Where Windows-1252 has a letter and Latin-1 a control character. Five bytes have no letter.
_LETTERS = {
    byte: ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)) for byte in range(128, 160)
}
_BYTES = {letter: byte for byte, letter in _LETTERS.items()}
_WHOLE_AS_FLOAT = re.compile(r"-?\d{1,15}\.0+|\d(\.\d+)?[eE]\+\d\d")
_BRACKETS = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|(?:integer|character)\(0\)()|set\(\)()", re.S)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_RUN = re.compile(r"(\d{1,9}):(\d{1,9})")


def from_names(
    ends: Iterable[Hashable], format: str, *, vertices: Iterable[Hashable] = (), **options: Any
) -> LabelledGraph:
    """``ends`` runs tail, head, tail, head. Vertices are in order of first mention."""
    number = {label: i for i, label in enumerate(vertices)}
    links = np.fromiter((number.setdefault(end, len(number)) for end in ends), np.int64)
    return LabelledGraph.from_links(list(number), links[::2], links[1::2], format=format, **options)


def with_islands(graph: LabelledGraph, n: int, text: Text, line: int) -> LabelledGraph:
    """Add the vertices that the header on ``line`` counts and no link mentions."""
    missing = n - graph.n
    if missing <= 0:
        return graph
    if missing > limits.UNLISTED_ISLANDS:
        limit = limits.UNLISTED_ISLANDS
        raise text.error(line, f"{missing} vertices without a line pass the limit of {limit:,}")
    known = set(graph.labels)
    start = 0 if "0" in known else 1
    islands = [name for name in map(str, range(start, start + n)) if name not in known]
    if len(islands) != missing:  # the names are no numbering, so those of the islands are lost
        fresh = (f"island-{k}" for k in count(1))
        islands = list(islice((name for name in fresh if name not in known), missing))
    text.warn(line, f"{missing} of the {n} vertices have no line and are read as islands")
    return replace(graph, labels=[*graph.labels, *islands])


def false_name(labels: Sequence[Hashable]) -> tuple[str, str] | None:
    """The first false name, and what is wrong with it."""
    odd = _odd(labels)
    if odd and len(odd) < len(labels) - 1 and all(name.lower() in NO_VALUE for name in odd):
        return odd[0], f"{show(odd[0])} stands where a number should; write an island as a loop"
    if twins := two_spellings(labels):
        cause = f"{twins[0]!a:.80} and {twins[1]!a:.80} may be one vertex; write them alike"
        return twins[0], cause + _IF_GARBLED * (not twins[0].isascii())
    foreign = [name for name in odd if not name.isascii()]
    if blank := next(filter(str.isspace, foreign), None):
        return blank, f"{blank!a:.80} is only a space; delete it{_IF_GARBLED}"
    # One letter may be UTF-8 by chance, as the É’ of JOSÉ’S is.
    garbled = [name for name in foreign if len(_NOT_ASCII.findall(_as_utf8(name) or "")) > 1]
    if garbled and not all(map(_as_utf8, foreign)):
        cause = f"{show(_as_utf8(garbled[0]))} is in UTF-8, but other names are not"
        return garbled[0], f"{cause}; save them all alike{_IF_GARBLED}"
    return None


def two_spellings(labels: Sequence[Hashable]) -> tuple[str, Hashable] | None:
    """The first two names that a reader would take for one."""
    odd = _odd(labels)
    plain = as_whole if all(map(_WHOLE_AS_FLOAT.fullmatch, odd)) else as_seen
    if plain is as_seen and _is_plain("|".join(odd)):
        return None
    changed = {name: twin for name in odd if (twin := plain(name)) != name}
    spelling: dict[Hashable, Hashable] = {x: x for x in labels} if changed else {}
    for name, twin in changed.items():
        if (other := spelling.setdefault(twin, name)) != name:
            return name, other
    return None


def _odd(labels: Sequence[Hashable]) -> list[str]:
    return [name for name in labels if isinstance(name, str) and not is_whole(name)]


def near_twins(labels: Sequence[Hashable]) -> str | None:
    """A notice of two names that differ only in case or in a full stop, as a slip would."""
    names = [name for name in labels if isinstance(name, str) and len(name) > 2]
    folded = [name.rstrip(".") for name in map(str.casefold, names)]
    if len(set(folded)) == len(folded):
        return None
    twin = Counter(folded).most_common(1)[0][0]
    twins = [name for name, plain in zip(names, folded, strict=True) if plain == twin]
    return f"{show(twins[0])} and {show(twins[1])} are read as two vertices"


def as_whole(name: str) -> str:
    """R writes 100000 as 1e+05, and pandas 7 as 7.0 in a column that has a gap."""
    whole = _WHOLE_AS_FLOAT.fullmatch(name) and float(name).is_integer()
    return f"{float(name):.0f}" if whole else name


def _is_plain(names: str) -> bool:
    """A quick look at all the names, parted by bars, for anything that `as_seen` would change."""
    spaced = "  " in names or " |" in f"{names}|" or "| " in f"|{names}"
    return names.isascii() and names.isprintable() and not spaced


def _as_utf8(name: str) -> str | None:
    """The name that was meant, if its row is in UTF-8 and was joined to a file from Windows."""
    try:
        return name.translate(_BYTES).encode("latin-1").decode()
    except UnicodeError:
        return None


def as_seen(name: str) -> str:
    """Spaces come in many kinds, letters in two widths, and macOS splits accents off."""
    if not (name.isascii() and name.isprintable()):
        name = _as_utf8(name) or name.translate(_LETTERS)
        name = _OTHER_WIDTH.sub(lambda x: unicodedata.normalize("NFKC", x[0]), name)
        name = unicodedata.normalize("NFKC" if name.isdigit() else "NFC", _INVISIBLE.sub("", name))
    return " ".join(name.split())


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
