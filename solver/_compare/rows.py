"""The rows of a comparison, and what each row's gap is measured against.

That is the best that any row, a table or a closed form knows of its graph. Where Λ is still open
after those, a short run of `auto` is made, the *reference*. It is no row of the table. Its value
and lower bound are noted on one of the graph's rows, so that a results file keeps them.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

from forest_complexity.instances import best_known

from .. import instances
from .._errors import InputError, show
from .._model.forest_checker import TOLERANCE
from .._model.results import number_text
from .._model.weights import Number
from .._release import __version__, is_trusted

OPTIMUM, BEST_KNOWN = "optimum", "best known"

# By default the reference does `auto`'s fixed amount of work, so that a table repeats. That grows
# with the graph, so above these vertices it has these seconds instead.
_MOST_UNTIMED, _SECONDS = 1500, 2.0


class Row(NamedTuple):
    """One method on one graph, with one seed. docs/appendix/results.md describes the fields."""

    graph: str
    method: str
    vertices: int | None = None
    edges: int | None = None
    value: Number | None = None
    lower_bound: Number | None = None
    optimal: bool | None = None
    best: Number | None = None
    gap: float | None = None
    gap_to: str | None = None
    seconds: float | None = None
    error: str | None = None
    seed: int = 0
    time_limit: float | None = None
    workers: int = 1
    memory_limit: float | None = None
    version: str = __version__
    instance: str | None = None
    fingerprint: str | None = None
    public: str | None = None
    code: str | None = None
    certificate: str | None = None
    labelling: str | None = None
    best_lower_bound: Number | None = None
    reference_value: Number | None = None
    reference_lower_bound: Number | None = None
    reference_limit: float | None = None

    def settings(self) -> tuple[object, ...]:
        """The method and its options, apart from the seed."""
        return self.method, self.time_limit, self.workers, self.memory_limit, self.version

    def request(self) -> tuple[object, ...]:
        """All that was asked for. A saved row answers another that has the same."""
        return self.graph, self.fingerprint, self.labelling, self.seed, self.code, *self.settings()

    def failed(self, cause: str) -> "Row":
        return self._replace(error=cause)


def cause(error: BaseException) -> str:
    """An error as a row gives it: on one line, and with its type unless the error is our own."""
    text = " ".join(str(error).splitlines())[:1000]
    if text and isinstance(error, InputError | ChildProcessError):
        return text
    return f"{type(error).__name__}: {text}".removesuffix(": ")


class _Claim(NamedTuple):
    """That Λ lies between two numbers. ``origin`` is a row's index, or the name of a table."""

    lower_bound: Number
    value: Number
    optimal: bool
    origin: int | str


class _Target(NamedTuple):
    lower_bound: Number
    value: Number
    gap_to: str


def with_gaps(rows: Sequence[Row], place: Callable[[int], str] | None = None) -> list[Row]:
    """Set each row against the best that any row, a table or a closed form knows of its graph.

    Rows that cannot all be true are refused. ``place`` names the row that has an index. A
    lower bound that is not trusted counts for nothing, and its row gets no more than others prove.
    """

    def where(origin: int | str) -> str:
        if isinstance(origin, str):
            return origin
        row = rows[origin]
        return place(origin) if place else f"the row of {show(row.method)} on {show(row.graph)}"

    known, public = cache(instances.known), cache(best_known.PUBLIC.read)
    claims: dict[str | None, list[_Claim]] = defaultdict(list)
    for index, row in enumerate(rows):
        if row.value is None:
            continue
        alike = claims[row.fingerprint]
        if is_trusted(row.method, row.version):
            alike.append(_Claim(row.lower_bound or 0, row.value, bool(row.optimal), index))
        else:
            alike.append(_Claim(0, row.value, False, index))
        if row.reference_value is not None:
            alike.append(_Claim(row.reference_lower_bound or 0, row.reference_value, False, index))
        if row.optimal and _below(row.lower_bound or 0, row.value):
            raise InputError(f"{where(index)}: it is called optimal, but its lower bound is less")
        try:
            entry = known(row.instance) if row.instance else None
        except InputError as error:
            raise InputError(f"{where(index)}: {error}") from None
        if entry and entry.value is not None:
            origin = f"the table for {row.instance}"
            alike.append(_Claim(entry.lower_bound or 0, entry.value, entry.optimal, origin))
        if row.public and (graph := public(best_known.FOLDER).get(row.public)):
            origin = f"the table for {graph.name}"
            alike.append(_Claim(graph.lower_bound, graph.value, False, origin))
    targets = {fingerprint: _target(alike, where) for fingerprint, alike in claims.items()}
    return [row if row.value is None else _against(row, targets[row.fingerprint]) for row in rows]


def _target(claims: Sequence[_Claim], where: Callable[[int | str], str]) -> _Target:
    best = min(claims, key=lambda claim: claim.value)
    floor = max(claims, key=lambda claim: claim.lower_bound)
    if _below(best.value, best.lower_bound):
        floor = best
    if _below(best.value, floor.lower_bound):
        value, lower = number_text(best.value), number_text(floor.lower_bound)
        if floor is best:
            cause = f"λ = {value} is under its own lower bound {lower}"
        elif isinstance(best.origin, str):
            cause = f"the lower bound {lower} is above λ = {value} in {best.origin}"
            best = floor
        else:
            cause = f"λ = {value} is under the lower bound {lower} in {where(floor.origin)}"
        raise InputError(f"{where(best.origin)}: {cause}, which is impossible")
    if floor.lower_bound >= best.value or any(claim.optimal for claim in claims):
        return _Target(best.value, best.value, OPTIMUM)
    return _Target(floor.lower_bound, best.value, BEST_KNOWN)


def _below(a: Number, b: Number) -> bool:
    """Whether a < b by more than a solve allows for rounding."""
    exact = isinstance(a, int) and isinstance(b, int) and b < 2**53
    return a < b if exact else a < b * (1 - 2 * TOLERANCE)


def _against(row: Row, target: _Target) -> Row:
    floor, best, gap_to = target
    if not is_trusted(row.method, row.version) and _below(floor, row.lower_bound or 0):
        row = row._replace(lower_bound=floor, optimal=False)
    assert row.value is not None
    close = isinstance(best, float) and math.isclose(row.value, best, rel_tol=TOLERANCE)
    gap = 0.0 if close or not best else (row.value - best) / best
    return row._replace(best=best, gap=gap, gap_to=gap_to, best_lower_bound=floor)


class Reference:
    """``wanted`` is True for the default budget, a number of seconds, or False for none."""

    def __init__(self, wanted: Any) -> None:
        if not (isinstance(wanted, Real) and 0 <= float(wanted) < math.inf):
            raise InputError(f"reference must be True, False or seconds ≥ 0, not {show(wanted)}")
        self._is_on = bool(wanted)
        self._seconds = None if wanted is True else float(wanted)

    def request(self, rows: Sequence[Row]) -> Row | None:
        """The blank row to run after these solved rows of one graph, unless they need none."""
        if not (self._is_on and rows) or any(map(self._is_enough, rows)) or _is_proved(rows):
            return None
        row = rows[0]
        default = _SECONDS if (row.vertices or 0) > _MOST_UNTIMED else None
        return Row(
            row.graph,
            "auto",
            time_limit=self._seconds or default,
            workers=row.workers,
            memory_limit=row.memory_limit,
        )

    def _is_enough(self, row: Row) -> bool:
        """Whether the row, or a table, has had at least the budget that is wanted."""
        if row.optimal:
            return True
        limits = [row.time_limit] if row.method == "auto" else []
        if row.reference_value is not None:
            limits.append(row.reference_limit)
        if self._seconds is not None:
            return any((limit or 0) >= self._seconds for limit in limits)
        is_tabled = row.public or (row.instance and instances.known(row.instance).lower_bound)
        return bool(is_tabled) or any(limit is None or limit >= _SECONDS for limit in limits)


def noted(row: Row, reference: Row) -> Row:
    """The row with the reference's outcome, or with its earlier one where that was better."""
    assert reference.value is not None and reference.lower_bound is not None
    lower = reference.value if reference.optimal else reference.lower_bound
    return row._replace(
        reference_value=min(reference.value, row.reference_value or math.inf),
        reference_lower_bound=max(lower, row.reference_lower_bound or 0),
        reference_limit=reference.time_limit,
    )


def _is_proved(rows: Sequence[Row]) -> bool:
    try:
        return with_gaps(rows)[0].gap_to == OPTIMUM
    except InputError:  # a saved row is impossible, which the end of the run reports by its line
        return True
