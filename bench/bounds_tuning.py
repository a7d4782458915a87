"""What the bounds' tuned constants are worth: python bench/bounds_tuning.py [PART ...].

Each row changes one constant, and shows D in per cent above that of the usual tuning. There is no
time limit, so the figures do not depend on the machine. The bounds check their own certificates.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from unittest.mock import patch

import networkx as nx
import numpy as np
from harness import run_parts

from forest_complexity import bounds, dependency
from forest_complexity.bounds._witnesses import holder, source_blocks


def vary(module: Any, cases: dict[str, Callable[[], Any]], **values: list[float]) -> None:
    usual = np.array([case().denominator for case in cases.values()])
    print(f"{'':26}", *(f"{name:>12}" for name in cases))
    for field, options in values.items():
        for value in options:
            with patch.object(module, "TUNING", replace(module.TUNING, **{field: value})):
                found = np.array([case().denominator for case in cases.values()])
            changes = (f"{change:+12.1%}" for change in found / usual - 1)
            print(f"{f'{field} = {value}':26}", *changes, flush=True)


def blocks() -> None:
    """the search for blocks of sources"""
    points = np.random.default_rng(2).random((200, 2))
    models = {
        "discs": dependency.discs(points, 0.08, sources=True),
        "windows": dependency.windows(500, 3, sources=True),
        "grid": dependency.moving_average(nx.grid_2d_graph(20, 20), 2, sources=True),
    }
    cases: dict[str, Any] = {name: partial(bounds.sources, x, 1) for name, x in models.items()}
    vary(source_blocks, cases, heat=[0.005, 0.2], rounds=[1], work_a_read=[100])


def weights() -> None:
    """the Hölder weights of a sum with unequal c"""
    graphs = {
        "geometric": nx.random_geometric_graph(1000, 0.05, seed=0),
        "hubs": nx.barabasi_albert_graph(1000, 2, seed=0),
    }
    c = np.random.default_rng(0).lognormal(size=1000)
    cases: dict[str, Any] = {name: partial(bounds.sums, x, c) for name, x in graphs.items()}
    vary(holder, cases, stretches=[1, 2, 8])


if __name__ == "__main__":
    run_parts(__doc__, blocks, weights)
