"""From a checked certificate to the bound that it proves."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from forest_complexity._data.errors import InputError, show

from ._colouring.fractional import FractionalColouring
from ._form import statements
from ._form.display import Value
from ._form.statements import Statement
from ._form.tail import TailBound
from ._inputs.given import Found
from ._witnesses import Witnesses

_ROUNDING = 1e-12  # relative: two denominators this close differ by rounding alone


def forest_bound(witnesses: Witnesses, share: float = 1) -> TailBound:
    found = witnesses.forest(share)
    return _priced(
        witnesses,
        (statements.FOREST, statements.WEIGHTED_FOREST),
        {"λ": found.certificate.value},
        found.certificate,
        "$λ$ is the value of a checked forest approximation.",
        _proof(found),
        "Under the same hypotheses the elimination bound is never looser: $Γ ≤ Λ$.",
    )


def elimination_bound(witnesses: Witnesses, share: float = 1) -> TailBound:
    found = witnesses.elimination(share)
    return _priced(
        witnesses,
        (statements.ELIMINATION, statements.WEIGHTED_ELIMINATION),
        {"γ": found.certificate.value},
        found.certificate,
        "$γ$ is the value of checked blocks in order, and at least the elimination complexity $Γ$.",
        _proof(found),
    )


def sources_bound(witnesses: Witnesses, share: float = 1) -> TailBound:
    blocks = witnesses.sources(share).certificate
    return _priced(
        witnesses,
        (statements.SOURCES, statements.WEIGHTED_SOURCES),
        {"S": blocks.value},
        blocks,
        "$S$ is the sum, over checked blocks of sources, of the squared weight of a block's "
        "readers.",
    )


def tree_bound(witnesses: Witnesses) -> TailBound:
    return _priced(witnesses, (statements.TREE,) * 2, {}, witnesses.as_it_stands())


def janson_bound(witnesses: Witnesses, share: float = 1) -> TailBound:
    colouring = witnesses.colourings(share).fractional
    proof = "is" if colouring.optimal else "is at least"
    return _bound(
        witnesses,
        statements.JANSON,
        _janson(witnesses, colouring),
        {"χ": colouring.value},
        colouring,
        f"The colouring is checked, and $χ$ {proof} the fractional chromatic number.",
    )


def sums_bound(
    witnesses: Witnesses, share: float = 1, *, independent_sets: bool = False
) -> TailBound:
    weights = witnesses.sum_weights(share, independent_sets=independent_sets)
    denominator = weights.value * witnesses.variables.unit**2
    if witnesses.coloured is not None:
        janson = _janson(witnesses, witnesses.coloured.fractional)
        denominator = janson if denominator > janson * (1 - _ROUNDING) else denominator
    on_graph = witnesses.variables.model is None or independent_sets
    statement = statements.SUMS if on_graph else statements.SOURCE_SUMS
    return _bound(witnesses, statement, denominator, {}, weights, "The weights $w_i$ are checked.")


class Route(NamedTuple):
    """A bound for any function with bounded differences, and the symbol of its D at c = 1."""

    bound: Callable[[Witnesses, float], TailBound]
    symbol: str

    def restated(self, statement: Statement, bound: TailBound) -> Statement:
        return statements.in_place_of_forest(statement, bound._statement, self.symbol)


_ROUTES = {
    "forest": Route(forest_bound, "λ"),
    "elimination": Route(elimination_bound, "γ"),
    "sources": Route(sources_bound, "S"),
}


def route(via: Any, witnesses: Witnesses) -> Route:
    if via is None:
        via = "forest" if witnesses.variables.model is None else "sources"
    if not isinstance(via, str) or via not in _ROUTES:
        raise InputError(f"via must be 'forest', 'elimination' or 'sources', not {show(via)}")
    return _ROUTES[via]


def _proof(found: Found) -> str:
    return "It is proved to be the least." if found.optimal else "A smaller one may exist."


def _priced(
    witnesses: Witnesses,
    forms: tuple[Statement, Statement],
    numbers: Mapping[str, Value],
    certificate: Any,
    *notes: str,
) -> TailBound:
    """D is the certificate's value. The forms are for equal and for unequal differences."""
    variables = witnesses.variables
    statement = forms[0] if variables.c.equal else forms[1]
    denominator = certificate.value * variables.unit**2
    return _bound(witnesses, statement, denominator, numbers, certificate, *notes)


def _bound(
    witnesses: Witnesses,
    statement: Statement,
    denominator: float,
    numbers: Mapping[str, Value],
    certificate: Any,
    *notes: str,
) -> TailBound:
    c = witnesses.variables.c
    return c.bound(
        statement,
        denominator,
        {**c.numbers(), **numbers},
        witnesses.ceiling,
        certificate=certificate,
        _notes=(*witnesses.variables.notes, *notes),
    )


def _janson(witnesses: Witnesses, colouring: FractionalColouring) -> float:
    """χ·Σc², rounded up."""
    exact = colouring.value * Fraction(witnesses.variables.c.squares)
    nearest = float(exact)
    return nearest if nearest >= exact else math.nextafter(nearest, math.inf)
