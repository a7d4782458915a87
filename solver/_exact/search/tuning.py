"""The search's tuned constants. None of them bears on whether a proof is right."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchTuning:
    """`bench/search_tuning.py` counts the steps of proofs with each constant changed in turn.

    Those that pay for cuts and mirrors stand for work that is no step. They are estimates of its
    cost, and only the timed proofs of `bench/proofs.py` show their effect.
    """

    # Each goal should take this many times the steps of the one before.
    growth: float = 4
    # A goal is above the last lower bound by its *stride*, a fraction. This is the first, and the
    # longest. From one goal to the next it grows by the factor at most.
    first_stride: float = 0.1
    longest_stride: float = 0.15
    most_change: float = 1.5
    # The steps that even a trivial goal is taken to cost.
    set_up_steps: int = 1000
    # The last goal but one is skipped if there is time for so many times the last one's steps.
    safety: float = 4
    # A component of so few vertices needs no goals on the way.
    at_once: int = 16

    # Threads pay once this goal and the last have taken so many steps.
    worth_threads: int = 200_000
    # The cuts from one anchor take as long as so many steps, times vertices × (vertices + ends),
    # and so many more. Later anchors add less, so a lane waits k times as long for its k-th.
    steps_for_cuts: float = 0.1
    steps_for_calls: int = 2500
    # The steps before the first look for mirrors. The next comes after `growth` times as many.
    worth_symmetry: float = 50_000
    # A look may try one refinement, and keep one mirror, for so many steps of the search so far.
    steps_for_a_refinement: int = 4000
    steps_for_a_mirror: int = 100


TUNING = SearchTuning()
