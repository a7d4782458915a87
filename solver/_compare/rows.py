"""A row of a comparison, how it is set against the best known value, and the summary."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from forest_complexity import instances
from forest_complexity._data.version import __version__
from forest_complexity._data.weights import Number

OPTIMUM, BEST_KNOWN = "optimum", "best known"

_TOLERANCE = 1e-9  # for real weights, as in `check`


class Row(NamedTuple):
    """One method on one graph. docs/compare.md describes the fields."""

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

    def request(self) -> tuple[object, ...]:
        """What was asked for. With the fingerprint, it says whether a saved row answers it."""
        settings = self.seed, self.time_limit, self.workers, self.memory_limit
        return self.graph, self.method, *settings, self.version

    def failed(self, cause: str) -> "Row":
        return self._replace(error=cause)


class Summary(NamedTuple):
    """One method over all graphs. The gaps are None if it solved none."""

    method: str
    solved: int
    failed: int
    at_best: int
    proved: int
    mean_gap: float | None
    worst_gap: float | None
    seconds: float


def with_gaps(rows: Sequence[Row]) -> list[Row]:
    """Set each row against the best that any row, the table or a closed form knows of its graph."""
    alike = defaultdict(list)
    for row in rows:
        if row.error is None:
            alike[row.fingerprint].append(row)
    targets = {fingerprint: _target(group) for fingerprint, group in alike.items()}
    return [row if row.error else _against(row, *targets[row.fingerprint]) for row in rows]


def _target(rows: Sequence[Row]) -> tuple[Number, str]:
    known = [instances.known(name) for name in {row.instance for row in rows} if name]
    claims: list[Row | instances.Known] = [*rows, *known]
    best = min(claim.value for claim in claims if claim.value is not None)
    lower = max(claim.lower_bound or 0 for claim in claims)
    proved = lower >= best or any(claim.optimal for claim in claims)
    return best, OPTIMUM if proved else BEST_KNOWN


def _against(row: Row, best: Number, gap_to: str) -> Row:
    assert row.value is not None
    close = isinstance(best, float) and math.isclose(row.value, best, rel_tol=_TOLERANCE)
    gap = 0.0 if close or not best else (row.value - best) / best
    return row._replace(best=best, gap=gap, gap_to=gap_to)


def summarise(rows: Sequence[Row]) -> list[Summary]:
    methods = dict.fromkeys(row.method for row in rows)
    return [_summary(name, [row for row in rows if row.method == name]) for name in methods]


def _summary(method: str, rows: Sequence[Row]) -> Summary:
    gaps = [row.gap for row in rows if row.gap is not None]
    return Summary(
        method,
        solved=len(gaps),
        failed=len(rows) - len(gaps),
        at_best=gaps.count(0),
        proved=sum(bool(row.optimal) for row in rows),
        mean_gap=_mean_gap(gaps) if gaps else None,
        worst_gap=max(gaps, default=None),
        seconds=sum(row.seconds or 0.0 for row in rows),
    )


def _mean_gap(gaps: Iterable[float]) -> float:
    return geometric_mean(1 + gap for gap in gaps) - 1
