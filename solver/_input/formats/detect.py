"""Which format a text is in: by its signature, else by its suffix, else by its first rows.

METIS and R-INLA are bare whole numbers, like an edge list. They are believed only if the counts
that they state add up. A text in no other format is a table, unless it is in one of the *foreign*
formats, which are not read. Those are refused by name, as many would pass for edge lists.
"""

import re
from itertools import islice

from ..._errors import InputError
from ..text import Text, is_number, is_whole, split
from .graph6 import is_graph6
from .numbered import adds_up_as_metis
from .spatial import adds_up_as_inla

_SIGNATURE_BYTES = 2**20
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

# How foreign formats begin.
_TOP_BYTES, _TOP_ROWS = 2**14, 200
_COMMENTS = rb"(\s*+[#%].*+)*+\s*+"
# No table begins so.
_SURE = {
    "GDF": _COMMENTS + rb"(node|edge)def>",
    "GeoBUGS": _COMMENTS
    + rb"(list\s*\(\s*[\w.]+\s*=|[\w.]+\s*(=|<-)\s*(c|list)\(|map:\s*\d+\s*\n|\w+\[\]\s)",
    "TNTP": rb"(\s*+[#%~].*+)*+\s*+<(NUMBER OF|FIRST THRU|END OF METADATA|ORIGINAL HEADER)"
    + rb"|\s*+~\s*init[ _]node",
    "LEDA": _COMMENTS + rb"LEDA\.GRAPH",
    "Tulip": rb"\s*+\(tlp\b",
    "VNA": rb"\s*+\*(node|tie) (data|properties)",
    "SteinLib": rb"\s*+(33D32945|SECTION (Graph|Comment)\s*\n)",
    "TSPLIB": rb"\s*+NAME ?:.*\n(.*\n){0,5}\s*(TYPE|DIMENSION) ?:",
    "UCINET DL": rb"\s*+dl[\s,]+n[rcm]?\s*=",
}
# A table with odd names could.
_LIKELY = {
    "JSON": rb'\s*+(\[\s*+[\[{"\]]|\{\s*+["{}])',
    "DOT": rb'\s*+(strict\s+)?(di)?graph\b[\w" \t]*+\s*+\{',
}
_FRACTION = re.compile(r"\d+\.\d+")
_FOREIGN_SUFFIXES = ("sif", "tgf", "hgr", "json", "dot", "lgl")


def detect(text: Text, suffix: str, is_table: bool = False) -> str:
    """``is_table`` says that the user spoke of columns or a header, so that no guess is needed."""
    top = text.data[:_SIGNATURE_BYTES]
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
    if (suffix == "graph" or len(header) > 4) and adds_up_as_inla(text):
        return "metis" if adds_up_as_metis(text) else "inla"
    if len(header) > 4 or not all(map(is_whole, header)):
        return None
    return "metis" if suffix == "graph" or _is_metis(text, rows) else None


def _counted(text: Text, body: list[list[str]], suffix: str) -> str:
    """GAL, GWT and R-INLA may all begin with the number of vertices alone."""
    linked = next((fields for fields in body if fields[1:] != ["0"]), None)
    numbered = all(is_whole(fields[0]) for fields in body)
    if suffix == "graph" or (numbered and adds_up_as_inla(text) and len(linked or "") != 2):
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
        return (2 * odd > len(rows) and not listed) or adds_up_as_metis(text)
    n = int(header[0])
    if not (0 < n < text.last_line() < n + 100 and adds_up_as_metis(text, both_ways=True)):
        return False
    if body and all(is_whole(word) for fields in body for word in fields):
        either = "pass --format metis or --format edgelist"
        raise text.error(1, f"this is valid both as METIS and as an edge list; {either}")
    return True


def refuse_foreign(text: Text, suffix: str, said: bool) -> None:
    """``said`` is whether the user called the file a table, which only a sure sign overrules."""
    top = text.data[:_TOP_BYTES]
    for kind, start in (_SURE if said else _SURE | _LIKELY).items():
        if re.match(start, top, re.IGNORECASE):
            raise _unsupported(text, kind)
    lines = (split(line) for _, line in text.lines())
    rows = list(islice(filter(None, lines), _TOP_ROWS))
    plain = (" ".join(words) for words in rows if not words[0].startswith("#"))
    if _is_multiline([re.split("[ ,;|]+", line) for line in plain]):
        raise _unsupported(text, "a multi-line adjacency list")
    if _is_lgl(rows):
        raise _unsupported(text, "LGL")
    if not said and _is_tgf(rows):
        raise _unsupported(text, "TGF")
    if not said and suffix in _FOREIGN_SUFFIXES:
        hint = "; if each row is one edge, name its ends with --columns" * (suffix == "sif")
        raise _unsupported(text, f".{suffix}", hint)


def _unsupported(text: Text, kind: str, hint: str = "") -> InputError:
    return text.error(1, f"{kind} is not a supported format; save an edge list or GraphML{hint}")


def _is_multiline(rows: list[list[str]]) -> bool:
    """A vertex and a count, and then a line for each neighbour: its name, and perhaps its data."""
    due, records, neighbours = 0, 0, 0
    for words in rows:
        if due:
            weighted = len(words) == 2 and _FRACTION.fullmatch(words[1])
            if len(words) > 1 and not (weighted or any(word[:1] == "{" for word in words[1:])):
                return False
            due, neighbours = due - 1, neighbours + 1
        elif len(words) > 1 and is_whole(words[-1]):
            due, records = int(words[-1]), records + 1
        else:
            return False
    return records > 1 and neighbours > 0 and (not due or neighbours > 1)


def _is_lgl(rows: list[list[str]]) -> bool:
    """``# vertex``, and then a line for each neighbour: its name, and perhaps a weight."""
    vertices: list[str] = []
    links: list[list[str]] = []
    for words in rows:
        if words[0] == "#" and len(words) == 2:
            vertices.append(words[1])
        elif vertices and len(words) < 3 and all(map(is_number, words[1:])):
            if vertices[-1] == words[0] or re.search("[,;|]", words[0]):
                return False  # edges, under a comment that names their tail
            links.append([vertices[-1], *words])
        else:
            return False
    if len({link[0] for link in links}) < 2:  # a star, or any list under a comment of one word
        weights = (_FRACTION.fullmatch(x[-1]) and not _FRACTION.fullmatch(x[1]) for x in links)
        return len(links) > 1 and all(weights)
    neighbours = {link[1] for link in links}
    return not neighbours.isdisjoint(vertices) or all(len(link) == 2 for link in links)


def _is_tgf(rows: list[list[str]]) -> bool:
    """Vertices with their labels, a line with just ``#``, and then edges between those vertices."""
    if ["#"] not in rows[1:-1]:
        return False
    mark = rows.index(["#"])
    ids, labels = ({word for words in rows[:mark] for word in words[i : i + 1]} for i in (0, 1))
    edges = rows[mark + 1 :]
    return len(ids) == mark and not ids & labels and all(set(x[:2]) <= ids for x in edges)
