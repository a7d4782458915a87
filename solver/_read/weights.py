"""Weights files: a label and a number a row."""

from typing import Any

from .._files import FilePath
from .._graph import LabelledGraph
from .source import load, name_of
from .text import Text, is_number


def read_weights(path: FilePath, graph: LabelledGraph) -> dict[Any, Any]:
    labels = {str(label): label for label in graph.labels}
    text = Text.decode(name_of(path), load(path).replace(b",", b" "))
    return {labels.get(a, a): float(b) for _, (a, b) in text.rows("#") if is_number(b)}
