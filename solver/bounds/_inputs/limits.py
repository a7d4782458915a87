"""The options of one call, and how its steps share the time limit."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from forest_complexity._core import clock
from forest_complexity._data.errors import InputError, show
from forest_complexity._engine.options import Options

_LIMITS = ("time_limit", "seed", "workers", "memory_limit")
_OPTIONS = ("method", *_LIMITS, "initial", "on_progress")


class Limits:
    """The clock starts when this is made. A *share* is a fraction of the time that is left."""

    def __init__(self, options: Mapping[str, Any], result: Any) -> None:
        """Refuse a bad option here, as some bounds never reach a solver."""
        started = clock.now()
        if "result" in options:  # the calls that take one have taken it out
            raise InputError("result= is of no use here: this bound rests on no partition")
        for name in options:
            if name not in _OPTIONS:
                raise InputError(
                    f"unknown option {show(name)}: choose from result, {', '.join(_OPTIONS)}"
                )
        method = options.get("method", "auto")
        if result is not None and (method != "auto" or options.get("initial") is not None):
            raise InputError(
                "result= is used as it is, with no solve; to improve on it, give initial="
            )
        self.options = Options.checked(method, **{x: options[x] for x in _LIMITS if x in options})
        self.on_progress = options.get("on_progress")
        seconds = self.options.time_limit
        self._end = math.inf if seconds is None else started + seconds

    def share_of(self, fraction: float, own: float, kept: float) -> float:
        """The share for ``own`` seconds, and a fraction of what remains beside ``kept`` more."""
        left = self._end - clock.now()
        if not 0 < left < math.inf:
            return fraction
        return min(1.0, (own + fraction * max(0.0, left - own - kept)) / left)

    def deadline(self, share: float) -> float:
        now = clock.now()
        return now + share * max(0.0, self._end - now)

    def timer(self, share: float) -> Callable[[], bool]:
        """A function that says whether this share has run out."""
        deadline = self.deadline(share)
        return lambda: clock.now() >= deadline

    def share(self, share: float) -> Options:
        if self._end == math.inf:
            return self.options
        return replace(self.options, time_limit=share * max(0.0, self._end - clock.now()))
