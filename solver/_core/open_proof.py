"""What is left of a proof by the search: all that a checkpoint or a cluster needs to go on."""

from typing import NamedTuple


class Job(NamedTuple):
    """The root bags whose core holds ``core``, and otherwise only vertices of ``free``.

    Sets are integers with a bit for each vertex. Tolls are measured from the ``anchor``, which is
    in ``core``.
    """

    core: int
    free: int
    anchor: int


class OpenProof(NamedTuple):
    """If none of these jobs has a solution below the goal, the goal is a lower bound."""

    goal: float
    jobs: tuple[Job, ...]
    # The next goal is planned from these.
    stride: float  # from the last lower bound to the goal, as a fraction
    steps: int  # spent on the goal so far
    last_steps: int  # spent on the goal before it
