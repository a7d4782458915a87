"""GML and GraphML, in which vertices are declared and edges refer to them in any order.

GML is nested lists of keys and values. GraphML is streamed through expat, which fetches nothing.
"""

import html
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from ..._errors import InputError, show
from ..._files.envelope import to_float
from ..._model.graph import LabelledGraph
from .. import text as limits
from ..text import Text, is_whole

_TOKEN = re.compile(r'\n|#[^\n]*|"[^"]*"|[\[\]"]|[^\s\[\]"]+', re.ASCII)
_KEY = re.compile(r"[^\W\d][\w.:-]*")
_NUMERIC = ("int", "integer", "long", "float", "double")


@dataclass
class Declarations:
    text: Text
    vertices: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    edges: list[tuple[int, Hashable, Hashable]] = field(default_factory=list)
    directed: bool = False

    def add_vertex(self, line: int, key: Hashable, attributes: dict[str, Any]) -> None:
        if key is None:
            raise self.text.error(line, "a node has no id")
        if key in self.vertices:
            raise self.text.error(line, f"two nodes have the id {show(key)}")
        self.vertices[key] = attributes

    def add_edge(self, line: int, source: Hashable, target: Hashable) -> None:
        if source is None or target is None:
            raise self.text.error(line, "an edge lacks its source or its target")
        self.edges.append((line, source, target))

    def graph(self, format: str, labels: list[Any]) -> LabelledGraph:
        number = {key: i for i, key in enumerate(self.vertices)}
        tails, heads = [], []
        for line, source, target in self.edges:
            try:
                tails.append(number[source])
                heads.append(number[target])
            except KeyError as error:
                cause = f"an edge ends at {show(error.args[0])}, which is no node's id"
                raise self.text.error(line, cause) from None
        attributes = dict(zip(labels, self.vertices.values(), strict=True))
        return LabelledGraph.from_links(
            labels, tails, heads, format=format, directed=self.directed, attributes=attributes
        )


def number_or_text(word: str) -> int | float | str:
    for kind in (int, to_float):
        try:
            return kind(word)
        except ValueError:
            continue
    return word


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


def read_graphml(text: Text) -> LabelledGraph:
    return _Reader(text).read()


class _Reader:
    """Nested graphs are flattened. Plain data of nodes become vertex attributes."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.found = Declarations(text)
        self.open: list[tuple[str, dict[str, str]]] = []
        self.characters: list[str] = []
        self.keys: dict[str | None, dict[str, str]] = {}
        self.defaults: dict[str, Any] = {}
        self.graphs = 0
        self.data = text.data.lstrip()
        self.blank_lines = text.data.count(b"\n", 0, len(text.data) - len(self.data))
        self.parser = expat.ParserCreate("utf-8")

    def read(self) -> LabelledGraph:
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self.characters.append
        self.parser.StartDoctypeDeclHandler = self._doctype
        try:
            self.parser.Parse(self.data, True)
        except expat.ExpatError as error:
            cause = f"the XML is malformed or cut short ({expat.ErrorString(error.code)})"
            raise self.text.error(error.lineno + self.blank_lines, cause) from None
        if not self.graphs:
            raise self.text.error(None, "the GraphML file holds no graph")
        return self.found.graph("graphml", list(self.found.vertices))

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.blank_lines

    def _error(self, cause: str) -> InputError:
        return self.text.error(self.line, cause)

    def _doctype(self, _name: str, _system: Any, _public: Any, has_declarations: int) -> None:
        if has_declarations:
            raise self._error("XML entity and DTD declarations are refused")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self.open and tag != "graphml":
            raise self._error(f"this XML file is {show(tag)}, not GraphML")
        if len(self.open) == limits.NESTING:
            raise self._error(f"the nesting passes the limit of {limits.NESTING} levels")
        if self.open and self.open[-1][0] in ("data", "default", "foreign"):
            tag = "foreign"  # an application's own markup
        self.open.append((tag, attributes))
        self.characters.clear()
        if tag == "node":
            self.found.add_vertex(self.line, attributes.get("id"), dict(self.defaults))
        elif tag == "edge":
            self.found.add_edge(self.line, attributes.get("source"), attributes.get("target"))
        elif tag == "key":
            self.keys[attributes.get("id")] = attributes
        elif tag == "graph" and len(self.open) == 2:
            self.graphs += 1
            self.found.directed = attributes.get("edgedefault") == "directed"
            if self.graphs > 1:
                raise self._error("the file holds 2 graphs or more; give one at a time")
        elif tag in ("hyperedge", "locator"):
            raise self._error(f"a {tag} cannot be read; list plain nodes and edges in the file")

    def _end(self, _tag: str) -> None:
        tag, attributes = self.open.pop()
        if tag not in ("data", "default"):
            return
        parent, owner = self.open[-1]
        if tag == "default" and parent == "key" and owner.get("for", "all") in ("node", "all"):
            self._store(owner, self.defaults)
        elif tag == "data" and parent == "node":
            self._store(self.keys.get(attributes.get("key"), {}), self.found.vertices[owner["id"]])

    def _store(self, key: dict[str, str], attributes: dict[str, Any]) -> None:
        if "attr.name" in key:
            value = "".join(self.characters)
            numeric = key.get("attr.type") in _NUMERIC
            attributes[key["attr.name"]] = number_or_text(value) if numeric else value
