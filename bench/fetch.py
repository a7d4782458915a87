"""Fetch the public graphs from their repositories, and write them to FOLDER as PACE files.

Each is checked against the table's hashes before it is written. One that is there already is
checked, and not fetched again. The graphs are other people's data: each file names its source, its
licence and whom to credit. Maps and R's files need the extra `bench`.
"""

import argparse
import re
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np
from scipy.io import loadmat

from forest_complexity._errors import printable
from forest_complexity._files.atomic import write_atomically
from forest_complexity._input.read import as_labelled, read_labelled
from forest_complexity._input.write import as_pace
from forest_complexity._model.graph import LabelledGraph
from forest_complexity.instances import best_known
from forest_complexity.instances._forms import form
from forest_complexity.instances.best_known import PublicGraph
from forest_complexity.instances.catalogue import fingerprint

SECONDS = 60  # that a server may stay silent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("names", nargs="*", metavar="NAME", help="only these graphs of the table")
    add("--server", default="https://raw.githubusercontent.com", metavar="URL", help="or a mirror")
    add("--table", type=Path, default=best_known.FOLDER, help="the folder of another table")
    options = parser.parse_intermixed_args()
    table = best_known.PUBLIC.read(options.table)
    if unknown := [name for name in options.names if name not in table]:
        parser.error(f"the table has no graph {unknown[0]}")
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {options.folder}: {error.strerror}")
    failed = []
    for name in options.names or table:
        try:
            news = provide(table[name], options.folder / f"{name}.gr", options.server)
        except Exception as error:  # the network and each reader have their own ways to fail
            news = f"FAILED: {type(error).__name__}: {error}"
            failed.append(name)
        print(printable(f"{name:26}{news}"), flush=True)
    if failed:
        raise SystemExit(f"These graphs are missing or wrong: {', '.join(failed)}")


def provide(row: PublicGraph, path: Path, server: str) -> str:
    """Make sure that the file holds the row's graph, and say how. No file is ever replaced."""
    if path.exists():
        checked(read_labelled(path), row)
        return "was there already"
    with TemporaryDirectory() as scratch:
        original = download(row, server, Path(scratch))
        read = READERS.get(original.suffix, lambda file, _: read_labelled(file))
        graph = checked(read(original, row), row)
    about = [f"source: {row.repository} {row.path}", f"licence: {row.licence}", row.credit]
    write_atomically(path, [*(f"c {line}\n".encode() for line in about), *as_pace(graph)])
    return "fetched" if fingerprint(graph) == row.fingerprint else "fetched, in another order"


def download(row: PublicGraph, server: str, folder: Path) -> Path:
    """The row's file. A path may name a member of an archive, as ``a.zip!b.gml`` does."""
    inside, _, member = row.path.partition("!")
    remote = PurePosixPath(inside)
    index = [remote.with_suffix(".shx")] if remote.suffix == ".shp" else []
    for part in [remote, *index]:
        url = f"{server.rstrip('/')}/{row.repository}/HEAD/{quote(str(part))}"
        with urlopen(url, timeout=SECONDS) as response:
            (folder / part.name).write_bytes(response.read())
    if member:
        with zipfile.ZipFile(folder / remote.name) as archive:
            return Path(archive.extract(member, folder))
    return folder / remote.name


def checked(graph: LabelledGraph, row: PublicGraph) -> LabelledGraph:
    """The graph, if it is the table's: in the table's order of vertices, or at least isomorphic."""
    for candidate in (graph, sorted_by_label(graph)):
        if fingerprint(candidate) == row.fingerprint:
            return candidate
    if form(graph) in row.forms.split():
        return graph
    raise ValueError(
        f"this is not the table's graph: its vertices, edges and fingerprint are {graph.n}, "
        f"{graph.m} and {fingerprint(graph)}, not {row.vertices}, {row.edges} and {row.fingerprint}"
    )


def sorted_by_label(graph: LabelledGraph) -> LabelledGraph:
    """Shorter labels come first, which puts numerals in their order."""
    texts = list(map(str, graph.labels))
    order = sorted(range(graph.n), key=lambda vertex: (len(texts[vertex]), texts[vertex]))
    place = np.argsort(order)
    labels = [texts[vertex] for vertex in order]
    return LabelledGraph.from_links(labels, place[graph.tails], place[graph.heads])


# The formats that the package does not read.


def power_grid(file: Path, row: PublicGraph) -> LabelledGraph:
    """A MATPOWER case. A row of ``bus`` begins with its number, and one of ``branch`` with two."""
    text = re.sub("%.*", "", file.read_text("utf-8", "replace"))

    def rows(table: str) -> list[list[str]]:
        (body,) = re.findall(rf"mpc\.{table}\s*=\s*\[(.*?)\]", text, re.DOTALL)
        return [line.split() for line in re.split("[;\n]", body) if line.strip()]

    number = {cells[0]: vertex for vertex, cells in enumerate(rows("bus"))}
    tails, heads = zip(*((number[a], number[b]) for a, b, *_ in rows("branch")), strict=True)
    return LabelledGraph.from_links(list(number), tails, heads)


def matlab_matrix(file: Path, row: PublicGraph) -> LabelledGraph:
    return as_labelled(loadmat(file)["A"])


def polygons(file: Path, row: PublicGraph) -> LabelledGraph:
    """Queen contiguity: two polygons are neighbours if they share a corner."""
    import geopandas
    from libpysal.weights import Queen

    frame = geopandas.read_file(file)
    return as_labelled(Queen.from_dataframe(frame, use_index=False, silence_warnings=True))


def neighbour_list(file: Path, row: PublicGraph) -> LabelledGraph:
    """The ``nb`` object that the credit names. It counts from 1, and an island lists 0."""
    from rdata.parser import parse_file

    (wanted,) = re.findall(r"\[object (\S+)\]", row.credit)
    pair = parse_file(file).object  # the file's objects, as a linked list
    while pair.tag is not None:
        symbol = pair.tag.referenced_object or pair.tag
        content, pair = pair.value
        if symbol.value.value == wanted.encode():
            lists = [[int(v) for v in entry.value if v] for entry in content.value]
            return as_labelled(dict(enumerate(lists, start=1)))
    raise ValueError(f"{row.path} has no object {wanted}")


READERS: dict[str, Callable[[Path, PublicGraph], LabelledGraph]] = {
    ".m": power_grid,
    ".mat": matlab_matrix,
    ".shp": polygons,
    ".gpkg": polygons,
    ".rda": neighbour_list,
}

if __name__ == "__main__":
    main()
