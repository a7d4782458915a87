"""The quick heuristics together: where `auto` and the exact methods start."""

from forest_complexity.heuristics import blocks, heights, layering

from ..._kernels.arrays import distances
from ..._lower_bounds import closed_forms
from ..._runtime.budget import Budget
from ..._runtime.component import Component

_WORTH_BLOCKS = 0.05  # seconds


def run(component: Component, budget: Budget) -> None:
    graph = component.graph
    if (solved := closed_forms.optimum(graph)) is not None:
        component.offer(solved[1])
    if component.proved:
        return
    component.offer(distances(graph, layering.best_peripheral(graph, budget)))
    for heuristic in [heights] + [blocks] * (budget.seconds() >= _WORTH_BLOCKS):
        if not (component.proved or budget.expired()):
            heuristic.run(component, budget.share(0.05))
