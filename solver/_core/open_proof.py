"""Where a proof by the search stands: all that a checkpoint needs to go on."""

from typing import Any, NamedTuple

from .transcript import Spans


class OpenProof(NamedTuple):
    """A round. If no case that is still open has a solution below the goal, none is below it."""

    goal: float
    # The next goal is planned from these.
    stride: float  # from the last lower bound to the goal, as a fraction
    last_steps: int  # spent on the goal before this one
    steps: int = 0  # spent on this goal so far
    ledger: Any = None  # the root's cases that the checker has closed, as `referee.Ledger`
    spans: Spans | None = None  # the records that close them, if they were kept


class Filed(NamedTuple):
    """What a proof file would show for a component, and the records by which it does."""

    lower: int = 0
    spans: Spans = ()
    earlier: "Filed | None" = None  # what it showed before, in case these records are not written

    def raised(self, lower: int, spans: Spans) -> "Filed":
        return Filed(lower, spans, self) if lower > self.lower else self

    def within(self, size: int) -> "Filed":
        """The best that the first so many bytes of the spool show."""
        filed = self
        while filed.spans and filed.spans[-1][1] > size:
            filed = filed.earlier or Filed()
        return filed
