"""A lower bound on a small graph, for packing. It needs no partition, no threads and no pauses."""

from forest_complexity._core.arrays import Graph
from forest_complexity._core.budget import Budget

from . import pace
from .jobs import first_jobs
from .lane import Lane
from .shared import Shared


def bound_piece(graph: Graph, lower: float, steps: float, budget: Budget) -> tuple[float, int]:
    """Raise a lower bound on Λ in about so many steps. Returns it, and the steps that it took."""
    shared, one_bag = Shared(graph, budget.memory), float(graph.weights.sum()) ** 2
    lane, jobs = Lane(shared), first_jobs(shared)
    stride, work, last_steps = pace.FIRST_STRIDE, 0, 0
    while lower < one_bag:
        goal, before = pace.next_goal(lower, stride, one_bag), work
        lane.assign(jobs, goal)
        while lane.busy:
            if work >= steps or budget.expired():
                return lower, work
            work += lane.work(steps - work)
        lower = lane.limit
        if lower < goal:
            break
        stride, last_steps = pace.next_stride(stride, work - before, last_steps), work - before
    return lower, work
