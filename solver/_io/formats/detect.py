"""Which format a text is in: by its signature, else by its suffix, else by its first rows."""

import re
from collections.abc import Callable
from itertools import islice

from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.lines import Text, is_number, is_whole, split

from .graph6 import is_graph6
from .metis import read_metis
from .spatial import read_inla

_TOP = 2**20
_TABLE = "csv"
_SIGNATURES = {
    "mtx": rb"\s*+%+MatrixMarket",
    "graphml": rb"\s*+<(\?xml|!--|!DOCTYPE|(\w+:)?graphml|gexf|html)",
    "pajek": rb"(\s*+[%#].*+)*+\s*+\*(vertices|network|partition|vector|permutation)\b",
    "dimacs": rb"(\s*+(c\b|[%#]).*+)*+\s*+p[ \t]+[a-z][\w-]*[ \t]+\d+[ \t]+\d",
    "gml": rb'(\s*+(#.*+|(?!graph\b)[a-z]\w*+[ \t]+("[^"]*+"|[\d.]++)))*+\s*+graph\s*\[',
}
_SUFFIXES = {
    "gal": "gal",
    "gwt": "gwt",
    "kwt": "gwt",
    "inla": "inla",
    "metis": "metis",
    "mgraph": "metis",
    "gr": "pace",
    "col": "dimacs",
    "clq": "dimacs",
    "mtx": "mtx",
    "graphml": "graphml",
    "gml": "gml",
    "g6": "graph6",
    "s6": "sparse6",
    "d6": "graph6",
    "csv": _TABLE,
    "tsv": _TABLE,
    "edgelist": _TABLE,
    "edges": _TABLE,
    "adjlist": "adjlist",
}


def detect(text: Text, suffix: str, is_table: bool = False) -> str:
    """``is_table`` says that the user spoke of columns or a header, so that no guess is needed."""
    top = text.data[:_TOP]
    for format, signature in _SIGNATURES.items():
        if re.match(signature, top, re.IGNORECASE):
            return format
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    # Plain edge lists are saved as .net too, and those have no sections.
    if suffix in ("net", "paj") and re.search(rb"(?m)^[ \t]*\*[A-Za-z]", text.data):
        return "pajek"
    if is_table:
        return _TABLE
    if is_graph6(text.data):
        return "graph6"
    rows = [_uncommented(fields) for _, fields in islice(text.rows("#%"), 60)]
    return (_by_header(text, rows, suffix) if rows else None) or _TABLE


def _uncommented(fields: list[str]) -> list[str]:
    """A row of whole numbers without the remark that follows it."""
    bare = split(" ".join(fields).partition("#")[0])
    return bare if bare and all(map(is_whole, bare)) else fields


def _by_header(text: Text, rows: list[list[str]], suffix: str) -> str | None:
    header, *body = rows
    if not all(map(is_whole, header[:2])):
        return None
    if len(header) == 1:
        return _counted(text, body, suffix)
    if header[0] in ("0", "1") and len(header) > 3 and re.match(r"[^\d{#%+.-]", header[2]):
        widths = {len(fields) for fields in body[:1]}
        return "gal" if widths == {2} else "gwt" if widths <= {3} else None
    # R-INLA is a stream of numbers, so its first line may go on after the count.
    if (suffix == "graph" or len(header) > 4) and _reads(read_inla, text):
        return "metis" if _reads(read_metis, text) else "inla"
    if len(header) > 4 or not all(map(is_whole, header)):
        return None
    return "metis" if suffix == "graph" or _is_metis(text, rows) else None


def _counted(text: Text, body: list[list[str]], suffix: str) -> str:
    """GAL, GWT and R-INLA may all begin with the number of vertices alone."""
    linked = next((fields for fields in body if fields[1:] != ["0"]), None)
    numbered = all(is_whole(fields[0]) for fields in body)
    if suffix == "graph" or (numbered and _reads(read_inla, text) and len(linked or "") != 2):
        return "inla"
    if linked is None or len(linked) == 2:
        return "gal"
    if all(len(fields) == 3 and is_number(fields[2]) for fields in body):
        # A list of weighted edges under their count looks the same, and so does a cut R-INLA file.
        either = "pass --format gwt, --format inla or --header"
        raise text.error(1, f"this may be GWT or R-INLA, or edges under a count; {either}")
    return "inla"


def _is_metis(text: Text, rows: list[list[str]]) -> bool:
    """Rows of many lengths are no edge list. Otherwise METIS must add up to be believed."""
    header, *body = rows
    if odd := sum(len(fields) != len(header) for fields in body):
        if not all(is_whole(word) for fields in body for word in fields):
            return False
        # In a list of neighbours each row begins with another vertex.
        listed = len({fields[0] for fields in rows}) == len(rows)
        return (2 * odd > len(rows) and not listed) or _reads(read_metis, text)
    n = int(header[0])
    if not (0 < n < text.last_line() < n + 100 and _reads(read_metis, text)):
        return False
    if read_metis(text).one_way:
        return False
    if body and all(is_whole(word) for fields in body for word in fields):
        either = "pass --format metis or --format edgelist"
        raise text.error(1, f"this is valid both as METIS and as an edge list; {either}")
    return True


def _reads(reader: Callable[[Text], LabelledGraph], text: Text) -> bool:
    try:
        reader(text)
    except InputError:
        return False
    return True
