"""The MPS and LP formats. OR-Tools' writers round costs to six digits, which changes Λ."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from scipy.sparse import csc_array, csr_array

from forest_complexity._data.weights import Number

_TITLE = "forest-complexity pairwise model, format version 1"

# Some readers of LP take no line over 255 characters.
_TERMS_PER_LINE = 4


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
