"""Other programs' formats, which are not read. Many would pass for the edges of another graph."""

import re
from itertools import islice

from forest_complexity._data.errors import InputError
from forest_complexity._io.text.lines import Text, is_number, is_whole, split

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
_SUFFIXES = ("sif", "tgf", "hgr", "json", "dot", "lgl")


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
    if not said and suffix in _SUFFIXES:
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
