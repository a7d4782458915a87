"""Choosing the reader for a file."""

from .._files import FilePath
from .._graph import LabelledGraph
from .dimacs import read_dimacs
from .names import from_names
from .source import load, name_of, suffix_of
from .text import Text


def read_labelled(path: FilePath, format: str | None = None) -> LabelledGraph:
    text = Text.decode(name_of(path), load(path))
    if (format or suffix_of(path)) in ("gr", "pace") or text.data.startswith(b"p "):
        return read_dimacs(text)
    return from_names((end for _, row in text.rows("#%") for end in row[:2]), "edgelist")
