"""How much data do I need?"""

from collections.abc import Callable, Iterator
from functools import cache

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.scalars import log_odds, positive, whole

from ._form.display import figure
from ._form.tail import TailBound

_RUN = 64  # so many consecutive sizes are tried at the start, and below an answer


def sample_size(
    bound: Callable[[int], TailBound],
    deviation: float,
    delta: float,
    *,
    sides: int = 1,
    smallest: int = 1,
    largest: int = 10**15,
) -> int:
    """The least n at which ``bound(n).deviation(delta, sides)`` is at most ``deviation``.

    The deviation need not fall as n grows: it may jump about at small n, have teeth, or fall and
    rise again, as it does for a constant β. The first 64 sizes are all tried, then sizes a quarter
    apart and the floor of each valley between them, and last the 64 sizes below the answer. So
    the answer is always enough, and only an isolated dip elsewhere can be missed.

    Parameters
    ----------
    bound
        A function from n to a `TailBound`.
    deviation, delta, sides
        The deviation that is wanted, with probability at least 1 − delta.
    smallest, largest
        The sizes to search. Lower ``largest`` if the function's cost grows with n, as when it
        builds a graph.

    Raises
    ------
    InputError
        If no n is enough. The message gives the best deviation found, and its n.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bound = lambda n: bounds.m_dependent_stability(n, 2, lambda i: 0.5 / i, 1)
    >>> bounds.sample_size(bound, 0.1, 0.05)
    10885
    """
    if not callable(bound):
        raise InputError(f"bound must be a function from n to a TailBound, not {show(bound)}")
    target, smallest = positive(deviation, "deviation"), whole(smallest, "smallest", 1)
    largest = whole(largest, "largest", smallest)
    log_odds(delta, sides)

    @cache
    def reached(n: int) -> float:
        answer = bound(n)
        if not isinstance(answer, TailBound):
            raise InputError(f"bound({n}) must return a TailBound, not {show(answer)}")
        return answer._deviation(delta, sides)

    tried: list[int] = []
    for n in _probes(reached, smallest, largest):
        if reached(n) <= target:
            too_few = max((size for size in tried if size < n), default=smallest - 1)
            return _least(lambda size: reached(size) <= target, too_few, n, smallest)
        tried.append(n)
    best = min(tried, key=reached)
    raise InputError(
        f"no n up to {largest:,} is enough for a deviation of {target:g}: the least found is "
        f"{figure(reached(best))}, at n = {best:,}"
    )


def _probes(reached: Callable[[int], float], smallest: int, largest: int) -> Iterator[int]:
    """Growing sizes, and the floor of a valley as soon as one is passed."""
    before = last = n = smallest
    while True:
        yield n
        if reached(before) >= reached(last) < reached(n):
            yield _floor(reached, before, n)
        if n == largest:
            yield _floor(reached, last, n)
            return
        before, last = last, n
        n = min(largest, n + (1 if n < smallest + _RUN else n // 4))


def _floor(reached: Callable[[int], float], low: int, high: int) -> int:
    """Ternary search for the least deviation."""
    while high - low > 2:
        third = (high - low) // 3
        if reached(low + third) <= reached(high - third):
            high -= third
        else:
            low += third
    return min(range(low, high + 1), key=reached)


def _least(enough: Callable[[int], bool], too_few: int, n: int, smallest: int) -> int:
    """Bisect, then look below the answer in case the deviation has teeth, and repeat."""
    while True:
        while n - too_few > 1:
            middle = (too_few + n) // 2
            too_few, n = (too_few, middle) if enough(middle) else (middle, n)
        lower = next(filter(enough, range(max(smallest, n - _RUN), n)), None)
        if lower is None:
            return n
        too_few, n = smallest - 1, lower
