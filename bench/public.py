"""Finding the user's copies of the public graphs, whatever their names, formats or orders."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import forest_complexity as fc
from forest_complexity._input.read import read_labelled
from forest_complexity._model.graph import LabelledGraph
from forest_complexity.instances import best_known
from forest_complexity.instances.best_known import PublicGraph


def copies(folder: Path, table: Path = best_known.FOLDER) -> Iterator[tuple[str, LabelledGraph]]:
    """Files that hold no graph of the table are passed over in silence."""
    logging.disable(logging.WARNING)
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with suppress(fc.InputError):
            if row := best_known.recognise(graph := read_labelled(path), table):
                yield row.name, LabelledGraph(range(graph.n), graph.tails, graph.heads)
    logging.disable(logging.NOTSET)


def with_rows(folder: Path, least: int) -> list[tuple[PublicGraph, LabelledGraph]]:
    """The copies of so many vertices or more, each with its row, in the table's order."""
    found, rows = dict(copies(folder)), best_known.PUBLIC.read().values()
    pairs = [(row, found[row.name]) for row in rows if row.name in found and row.vertices >= least]
    if not pairs:
        raise SystemExit(f"{folder} has no public graph of {least} vertices or more")
    return pairs
