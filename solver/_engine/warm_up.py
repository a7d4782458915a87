"""Using two cores for the first compile.

numba compiles on one thread, and the search is half of the work. So while this process compiles
that, a second one leaves the other kernels of a plain `solve` in the cache, for as long as it can.
Whatever is still missing compiles when it is first used.
"""

from functools import cache

import numpy as np

from forest_complexity._core import clock, jit
from forest_complexity._core.arrays import Graph
from forest_complexity._core.interpreter import start_python
from forest_complexity._exact.search.shared import Shared
from forest_complexity._exact.search.stack import Stack

_OTHER_KERNELS = """
import forest_complexity as fc
for method in ("tree-layering", "local", "blocks"):
    fc.solve(fc.instances.load("grid:18x18"), method, workers=1)
"""


@cache
def warm_up() -> None:
    with clock.paused():
        edge = Graph(np.arange(3, dtype=np.int32), np.array([1, 0], np.int32), np.ones(2))
        shared = Shared(edge, memory=0)
        shared.find_cuts(0)  # a small kernel, which shows whether the cache is empty
        if jit.uncached or "least_cuts" not in jit.compiled:
            return
        process = start_python("-c", _OTHER_KERNELS)
        try:
            Stack(shared).advance(0)
        finally:
            if process is not None:
                process.kill()
                process.wait()
