"""The table of methods and the options of a solve. It loads no NumPy, so `--help` may use it."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

from .._errors import InputError, show


class Method(NamedTuple):
    """Functions are named as ``module:function`` within this package, and imported when needed."""

    # It takes a component and a budget. A user's own method has none, as it answers for the whole
    # graph, and the engine only adds its quick lower bounds.
    function: str | None
    # It takes the largest component's graph and the budget before any work is done, and raises
    # `InputError` if that is too large.
    admit: str | None = None
    exact: bool = False
    # Whether it goes on from a quick first answer, for as long as it is given.
    anytime: bool = True
    # Whether its answer stands even where one bag is better.
    literal: bool = False
    # Whether tiny components are solved for it, by enumeration.
    enumerates: bool = False
    # Whether it proves with the search, and so takes a proof file, a checkpoint and a scheduler.
    searches: bool = False

    def load(self) -> tuple[Any, Any]:
        """The functions that `function` and `admit` name, or None for either."""
        run, admit = (
            name and resolve_name(f"forest_complexity.{name}")
            for name in (self.function, self.admit)
        )
        return run, admit


METHODS = {
    "auto": Method("_engine.portfolios:auto", enumerates=True, searches=True),
    "search": Method(
        "_engine.portfolios:search", "_engine.portfolios:admit_to_search", exact=True, searches=True
    ),
    "cpsat": Method("_engine.portfolios:cpsat", "_exact.models.cpsat:admit", exact=True),
    "milp": Method("_engine.portfolios:milp", "_exact.models.milp:admit", exact=True),
    "layering": Method("heuristics.layering:run", anytime=False, literal=True),
    "tree-layering": Method("heuristics.heights:run", anytime=False),
    "blocks": Method("heuristics.blocks:run", anytime=False),
    "dissection": Method("heuristics.dissection:run"),
    "local": Method("heuristics.local:run"),
}
# The methods that users do not choose by name.
LOWER_BOUND = Method("_engine.portfolios:lower_bound", enumerates=True)
ELIMINATION = Method("_engine.portfolios:eliminate", enumerates=True)
OWN_METHOD = Method(None, anytime=False, literal=True)

_DEFAULT_MEMORY = 2 * 10**9  # bytes


@dataclass(frozen=True)
class Options:
    """Make one with `checked`. The fields are the arguments of `solve`, with defaults filled in.

    For a user's own method, ``method`` is the name of ``function``.
    """

    method: str
    time_limit: float | None
    seed: int
    workers: int
    memory_limit: int
    function: Callable[..., Any] | None = None

    @classmethod
    def checked(
        cls,
        method: Any = "auto",
        time_limit: Any = None,
        seed: Any = 0,
        workers: Any = None,
        memory_limit: Any = None,
    ) -> Self:
        function = method if callable(method) else None
        if function is not None:
            method = _name_of(function)
            _require_signature(function, method)
        elif not isinstance(method, str) or method not in METHODS:
            raise InputError(
                f"unknown method {show(method)}: choose from {', '.join(METHODS)}, or give a "
                "function (module:function on the command line)"
            )
        for name, value, kind, least in [
            ("time_limit", time_limit, Real, 0),
            ("seed", seed, Integral, 0),
            ("workers", workers, Integral, 1),
            ("memory_limit", memory_limit, Real, 10**6),
        ]:
            number = isinstance(value, kind) and not isinstance(value, bool)
            if value is not None and not (number and value >= least):
                what = "a whole number" if kind is Integral else "a number"
                raise InputError(f"{name} must be {what} ≥ {least}, not {show(value)}")
        return cls(
            method,
            None if time_limit is None or time_limit > 1e300 else float(time_limit),
            int(seed or 0),
            int(workers or cores()),
            int(min(memory_limit or _DEFAULT_MEMORY, 2**62)),
            function,
        )


def _name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, partial) and not hasattr(function, "__name__"):
        return _name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


def _require_signature(function: Callable[..., Any], name: str) -> None:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):  # compiled functions need not tell
        return
    try:
        signature.bind("graph", "weights", "seed", "time_limit")
    except TypeError:
        raise InputError(
            f"the method {show(name)} must take the arguments (graph, weights, seed, time_limit), "
            f"and takes ({', '.join(signature.parameters)})"
        ) from None


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
