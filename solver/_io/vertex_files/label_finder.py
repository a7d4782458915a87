"""From a label as a file spells it to the vertex, whatever the type of the graph's labels."""

import json
import re
import unicodedata
from collections.abc import Hashable
from contextlib import suppress
from numbers import Integral

from forest_complexity._data.graph import LabelledGraph


class LabelFinder:
    """A spelling that fits two vertices finds neither."""

    def __init__(self, graph: LabelledGraph) -> None:
        self.labels = graph.labels
        self.exact = self._index([str(label) for label in graph.labels])
        self.loose: dict[str, int | None] | None = None

    def find(self, name: str) -> int | None:
        if name in self.exact:
            return self.exact[name]
        if self.loose is None:
            self.loose = self._index([_loosely(label) for label in self.labels])
        for spelling in (unicodedata.normalize("NFC", name), _as_number(name), _as_tuple(name)):
            if spelling in self.loose:
                return self.loose[spelling]
        return None

    @staticmethod
    def _index(names: list[str]) -> dict[str, int | None]:
        index: dict[str, int | None] = {}
        for vertex, name in enumerate(names):
            index[name] = None if name in index else vertex
        return index


def _loosely(label: Hashable) -> str:
    if isinstance(label, tuple):
        with suppress(TypeError, ValueError):
            return _as_tuple(json.dumps(label, ensure_ascii=False, default=str))
    if isinstance(label, Integral):
        return _as_number(str(label))
    return unicodedata.normalize("NFC", str(label))


def _as_number(name: str) -> str:
    """007 and 7.0 are the integer 7, but not the name "7". No text file holds the NUL."""
    return "\0" + re.sub(r"^0+(?=\d)|\.0+$", "", name)


def _as_tuple(name: str) -> str:
    """(0, 'a'), [0,"a"] and 0,a are one tuple."""
    return "\0\0" + ",".join(part.strip(" ()[]'\"") for part in name.rstrip(",) ").split(","))
