"""GraphML, streamed through expat, which fetches nothing."""

from typing import Any
from xml.parsers import expat

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text import limits
from forest_complexity._io.text.lines import Text

from .declared import Declarations, number_or_text

_NUMERIC = ("int", "integer", "long", "float", "double")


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
