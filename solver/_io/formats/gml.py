"""GML: nested lists of keys and values."""

import html
import re
from collections.abc import Iterator
from typing import Any

from forest_complexity._data.errors import show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text import limits
from forest_complexity._io.text.lines import Text, is_whole

from .declared import Declarations, number_or_text

_TOKEN = re.compile(r'\n|#[^\n]*|"[^"]*"|[\[\]"]|[^\s\[\]"]+', re.ASCII)
_KEY = re.compile(r"[^\W\d][\w.:-]*")


def read_gml(text: Text) -> LabelledGraph:
    found, graphs = Declarations(text), 0
    for line, path, values in _lists(text):
        if path == ["graph", "node"]:
            key = _key(values.pop("id", None))
            found.add_vertex(line, key, {name: _value(word) for name, word in values.items()})
            if "label" in values:  # 007 stays 007 without quotes too
                found.vertices[key]["label"] = _unquoted(values["label"])
        elif path == ["graph", "edge"]:
            found.add_edge(line, _key(values.get("source")), _key(values.get("target")))
        elif path == ["graph"]:
            graphs += 1
            found.directed = values.get("directed") == "1"
            if graphs > 1:
                raise text.error(line, "the file holds 2 graphs or more; give one at a time")
        elif path[-1] in ("node", "edge") and {"id", "source"} & values.keys():
            raise text.error(line, f"this {path[-1]} does not stand directly inside 'graph [ ]'")
    if not graphs:
        raise text.error(None, "the GML file holds no 'graph [ ]'")
    labels = [attributes.get("label") for attributes in found.vertices.values()]
    named = all(labels) and len(set(labels)) == len(labels)
    return found.graph("gml", labels if named else list(found.vertices))


def _lists(text: Text) -> Iterator[tuple[int, list[str], dict[str, str]]]:
    """Each list as it closes: its first line, the keys that lead to it, and its plain values."""
    path: list[str] = []
    stack: list[tuple[int, dict[str, str]]] = [(1, {})]
    key = None
    for line, token in _tokens(text):
        if key is None and token == "]" and path:
            start, values = stack.pop()
            yield start, path, values
            path.pop()
        elif key is None:
            if not _KEY.fullmatch(token):
                raise text.error(line, f"expected a GML key, not {show(token)}")
            key = token.lower() if token.lower() in ("graph", "node", "edge") else token
        elif token == "[":
            if len(path) == limits.NESTING:
                raise text.error(line, f"the nesting passes the limit of {limits.NESTING} levels")
            path.append(key)
            stack.append((line, {}))
            key = None
        elif token in ("]", '"'):
            raise text.error(line, f"the value of {show(key)} is missing or cut short")
        elif key in ("id", "source", "target") and key in stack[-1][1] and len(path) == 2:
            raise text.error(line, f"this {show(path[-1])} has a second {key}")
        else:
            stack[-1][1][key], key = token, None
    if path or key:
        raise text.error(text.last_line(), f"the file is cut short inside {show(key or path[-1])}")


def _tokens(text: Text) -> Iterator[tuple[int, str]]:
    line = 1
    for match in _TOKEN.finditer(text.data.decode()):
        token = match[0]
        if token[0] not in "\n#":
            yield line, token
        line += token.count("\n")


def _key(word: str | None) -> int | str | None:
    """Some writers quote an id in one place and not in another."""
    if word is None:
        return None
    name = _unquoted(word)
    whole = is_whole(name.removeprefix("-"))
    return int(name) if whole and (word == name or str(int(name)) == name) else name


def _value(word: str) -> Any:
    return _unquoted(word) if word.startswith('"') else number_or_text(word)


def _unquoted(word: str) -> str:
    # Only whole entities: html.unescape alone would also rewrite the "&reg" in "a&region".
    return re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), word.strip('"'))
