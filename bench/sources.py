"""The bound by blocks of sources: python bench/sources.py [PART ...].

Set GRAPHS to a folder with the public graphs (nc-counties.gr and so on) to include them in `table`.
Set SCALE to a fraction to try `scale` on less data. Each certificate is checked before it is shown.
"""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from harness import peak_megabytes, run_parts

from forest_complexity import bounds, dependency

# The values of plain heuristics, for a moving average of radius 1 with c = 1.
TO_BEAT = {
    "nc-counties": 2_670,
    "germany-districts": 19_985,
    "us-counties-queen": 132_981,
    "power-western-us": 71_679,
    "cora": 125_656,
}


def raters(n: int, users: int, items: int) -> tuple[Any, Any]:
    """The user and the item of each of n random ratings."""
    return divmod(np.random.default_rng(0).choice(users * items, n, replace=False), items)


def ratings(n: int, users: int, items: int) -> Any:
    return dependency.groups(*raters(n, users, items), sources=True)


def discs(n: int, neighbours: float) -> Any:
    side = np.sqrt(4 * np.pi * n / neighbours)
    return dependency.discs(np.random.default_rng(0).uniform(0, side, (n, 2)), 1, sources=True)


def measured(build: Callable[[], Any]) -> tuple[Any, int, float]:
    """The model, its checked value, and the seconds for building and bounding it."""
    started = time.perf_counter()
    model = build()
    bound = bounds.sources(model, 1)
    seconds = time.perf_counter() - started
    assert bound.certificate.check(model) == bound.denominator
    return model, bound.certificate.value, seconds


def cases() -> Iterator[tuple[str, Callable[[], Any], int | None]]:
    average = partial(dependency.moving_average, radius=1, sources=True)
    if "GRAPHS" in os.environ:
        for name, value in TO_BEAT.items():
            yield name, partial(average, Path(os.environ["GRAPHS"], f"{name}.gr")), value
    yield "100×100 grid", partial(average, nx.grid_2d_graph(100, 100)), 246_408
    # Here the plain answer is a block for each user and each item.
    apart = sum(int((np.bincount(ids) ** 2).sum()) for ids in raters(20_000, 943, 1682))
    yield "20,000 ratings", partial(ratings, 20_000, 943, 1682), apart
    yield "2,000 discs", partial(discs, 2000, 12), None


def table() -> None:
    """the value by sources, beside the one to beat and the elimination bound of the same model"""
    print(f"{'':20}{'sources':>12}{'to beat':>12}{'elimination':>14}{'seconds':>9}")
    for name, build, to_beat in cases():
        model, value, seconds = measured(build)
        elimination = bounds.elimination(model, 1).certificate.value
        assert value <= min(elimination, to_beat or elimination)
        target = f"{to_beat:,}" if to_beat else ""
        print(f"{name:20}{value:12,}{target:>12}{elimination:14,}{seconds:9.1f}", flush=True)


def scale() -> None:
    """a million ratings, and 100,000 discs with few and with many neighbours each"""
    share = float(os.environ.get("SCALE", "1"))
    for name, build in [
        ("ratings, 6,040 by 3,706", partial(ratings, int(10**6 * share), 6040, 3706)),
        ("discs, 12 neighbours", partial(discs, int(10**5 * share), 12)),
        ("discs, 1,000 neighbours", partial(discs, int(10**5 * share), 1000)),
    ]:
        model, value, seconds = measured(build)
        print(
            f"{len(model):9,} {name:24} D = {value:15,}, n²/D = {len(model) ** 2 / value:7,.0f}, "
            f"{seconds:5.1f} s, peak so far {peak_megabytes():,.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    measured(partial(discs, 100, 12))  # compile
    run_parts(__doc__, table, scale)
