"""One measure of what is spent, with or without a time limit."""

from forest_complexity._core.budget import Budget


class Meter:
    """Seconds that are left: by the clock under a time limit, and by counted work without one."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self._counted = budget, 0.0

    def count(self, seconds: float) -> None:
        """Record work that takes so long at the rates in `rates`."""
        self._counted += seconds

    def left(self) -> float:
        if self.budget.timed or self.budget.expired():
            return self.budget.remaining()
        return max(0.0, self.budget.effort - self._counted)
