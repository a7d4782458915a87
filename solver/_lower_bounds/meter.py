"""One measure of what is spent, with or without a time limit."""

from dataclasses import replace

from forest_complexity._core.budget import Budget

_UNTIMED_WORKERS = 2  # with no time limit, the answer must not depend on the true number


class Meter:
    """Seconds that are left: by the clock under a time limit, and by counted work without one."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.counted = budget, 0.0
        self.workers = budget.workers if budget.timed else _UNTIMED_WORKERS  # to plan for

    def for_one_thread(self) -> "Meter":
        """A meter with the same end, for a job that runs beside others and counts its own work."""
        meter = Meter(replace(self.budget, workers=1, effort=self.left()))
        meter.workers = 1
        return meter

    def count(self, seconds: float) -> None:
        """Record work that takes so long at the rates in `rates`."""
        self.counted += seconds

    def left(self) -> float:
        if self.budget.timed or self.budget.expired():
            return self.budget.remaining()
        return max(0.0, self.budget.effort - self.counted)
