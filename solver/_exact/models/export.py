"""The exact MILP of a whole graph, in an MPS or LP file.

OR-Tools' own writers round costs to six digits, which changes Λ, so the formats are written here.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csc_array, csr_array

from ..._errors import InputError
from ..._files.atomic import FilePath, write_atomically
from ..._files.outputs import guard
from ..._input.read import as_labelled
from ..._model.graph import LabelledGraph, adjacency
from ..._model.weights import Number, Weights, vertex_weights
from .pairwise import Array, Pairwise, size

_TITLE = "forest-complexity pairwise model, format version 1"

# Some readers of LP take no line over 255 characters.
_TERMS_PER_LINE = 4
_MOST_ROWS = 4 * 10**6


class Program(NamedTuple):
    """Minimise ``costs @ x`` over whole ``0 ≤ x ≤ upper`` with ``matrix @ x ≤ limits``."""

    names: list[str]
    upper: list[int]
    costs: list[Number]
    matrix: csr_array
    limits: list[int]


def mps_lines(program: Program) -> Iterator[str]:
    yield f"* {_TITLE}\nNAME forest_complexity FREE\nROWS\n N value\n"
    yield "".join(f" L r{i}\n" for i in range(len(program.limits)))
    yield "COLUMNS\n MARKER 'MARKER' 'INTORG'\n"
    columns = _entries(program.matrix.tocsc())
    for name, cost, column in zip(program.names, program.costs, columns, strict=True):
        yield f" {name} value {_number(cost)}\n"
        yield "".join(f" {name} r{i} {factor}\n" for i, factor in column)
    yield " MARKER 'MARKER' 'INTEND'\nRHS\n"
    yield "".join(f" RHS r{i} {limit}\n" for i, limit in enumerate(program.limits) if limit)
    yield "BOUNDS\n"
    for name, most in zip(program.names, program.upper, strict=True):
        yield f" {'UP' if most else 'FX'} BOUND {name} {most}\n"
    yield "ENDATA\n"


def lp_lines(program: Program) -> Iterator[str]:
    names = program.names
    yield f"\\ {_TITLE}\nMinimize\n value:\n"
    for name, cost in zip(names, program.costs, strict=True):
        yield f"  + {_number(cost)} {name}\n"
    yield "Subject To\n"
    for i, (row, limit) in enumerate(zip(_entries(program.matrix), program.limits, strict=True)):
        terms = [f"{factor:+} {names[j]}" for j, factor in row]
        starts = range(0, len(terms), _TERMS_PER_LINE)
        text = "\n  ".join(" ".join(terms[k : k + _TERMS_PER_LINE]) for k in starts)
        yield f" r{i}: {text} <= {limit}\n"
    yield "Bounds\n"
    for name, most in zip(names, program.upper, strict=True):
        yield f" 0 <= {name} <= {most}\n"
    yield "General\n"
    yield from (f" {name}\n" for name in names)
    yield "End\n"


def _entries(matrix: csr_array | csc_array) -> Iterator[Iterator[tuple[int, int]]]:
    """The place and the coefficient of each entry, row by row or column by column."""
    for first, last in pairwise(matrix.indptr.tolist()):
        places, factors = matrix.indices[first:last], matrix.data[first:last]
        yield zip(places.tolist(), factors.tolist(), strict=True)


def _number(cost: Number) -> str:
    """Every digit that a solver's float64 can hold."""
    return repr(cost if cost < 2**63 else float(cost))


_WRITERS = {".lp": lp_lines, ".mps": mps_lines}


def write_model(graph: Any, path: FilePath, weights: Any = None) -> None:
    """Write a mixed-integer linear program whose optimum is Λ, for another solver.

    Variables are named by the positions of their vertices, from 0: in a solution, ``same_2_5`` is 1
    if the third and the sixth vertex share a bag. The file holds no label.

    Parameters
    ----------
    graph, weights
        As for `solve`.
    path
        Its suffix chooses the format: ``.mps`` for free MPS, or ``.lp`` for CPLEX LP.

    Raises
    ------
    InputError
        If the model has over 4 million rows, as for a component of about 110 vertices.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import networkx as nx
    >>> import forest_complexity as fc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "petersen.lp")
    ...     fc.write_model(nx.petersen_graph(), path)
    ...     "same_2_5" in path.read_text()
    True
    """
    require_model_path(path)
    guard({"path": path}, [graph])
    labelled = as_labelled(graph)
    program = _program(labelled, vertex_weights(labelled, weights))
    write_atomically(path, "".join(_WRITERS[Path(path).suffix.lower()](program)))


def require_model_path(path: FilePath) -> None:
    if Path(path).suffix.lower() not in _WRITERS:
        raise InputError(f"cannot write {path}: a model's name must end in .mps or .lp")


def _program(graph: LabelledGraph, weights: Weights) -> Program:
    """Λ adds over components, so each has a model of its own. An island costs a constant."""
    links = adjacency(graph.n, graph.tails, graph.heads)
    groups, islands = _components(graph)
    names, upper, costs = ["islands"], [1], [sum(w * w for w in weights[islands].tolist())]
    blocks, limits = [sparse.csr_array([[-1]])], [-1]
    for vertices in groups:
        model = Pairwise(links[vertices][:, vertices])
        names += model.names(vertices)
        upper += model.upper
        costs += model.costs(weights[vertices].tolist()).tolist()
        block, block_limits = _stacked(model)
        blocks.append(block)
        limits += block_limits
    whole = sparse.csr_array(sparse.block_diag(blocks))
    stated = np.diff(whole.indptr) > 0  # a row whose terms cancel says nothing
    return Program(names, upper, costs, whole[stated], np.array(limits)[stated].tolist())


def _stacked(model: Pairwise) -> tuple[sparse.csr_array, list[int]]:
    """All rows of the model, with a column for each of its variables, and their limits."""
    parts, limits = [], []
    for matrix, limit in model.constraints():
        shape = matrix.shape[0], len(model.upper)
        parts.append(sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), shape))
        limits += [limit] * shape[0]
    return sparse.vstack(parts, format="csr"), limits


def _components(graph: LabelledGraph) -> tuple[list[Array], Array]:
    """The vertices of each component that has an edge, and the islands."""
    component = graph.components()
    sizes = np.bincount(component)
    edges = np.bincount(component[graph.tails], minlength=len(sizes))
    needed = sum(size(n, m) for n, m in zip(sizes.tolist(), edges.tolist(), strict=True) if m)
    if needed > _MOST_ROWS:
        raise InputError(
            f"the model would have about {needed:,} rows, and at most {_MOST_ROWS:,} are written "
            f"(the largest component has {sizes.max()} vertices): solve it with the method auto"
        )
    order, ends = np.argsort(component, kind="stable"), sizes.cumsum()
    groups = [order[ends[c] - sizes[c] : ends[c]] for c in np.flatnonzero(edges)]
    return groups, np.flatnonzero(sizes[component] == 1)
