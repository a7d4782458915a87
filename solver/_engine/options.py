"""The table of methods and the options of a solve. It loads no NumPy, so `--help` may use it."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

from .._errors import InputError, show

# The table of methods.
#
# A method is a module with ``run(component, budget)``. It may also have ``admit(graph, budget)``,
# which raises `InputError` for a component that is too large, before any work is done.


class Method(NamedTuple):
    module: str
    about: str
    exact: bool = False
    # Whether it goes on from a quick first answer, for as long as it is given.
    anytime: bool = True
    # Whether its answer stands even where one bag is better.
    literal: bool = False
    # Whether tiny components are solved for it, by enumeration.
    enumerates: bool = False
    # Whether it proves with the search, and so takes a proof file, a checkpoint and a scheduler.
    searches: bool = False


METHODS = {
    "auto": Method(
        ".portfolios.auto",
        "heuristics, proofs and lower bounds together",
        enumerates=True,
        searches=True,
    ),
    "search": Method(".portfolios.search", "memoised branch and bound", exact=True, searches=True),
    "cpsat": Method(".portfolios.cpsat", "the pairwise model on CP-SAT", exact=True),
    "milp": Method(".portfolios.milp", "the pairwise model on a MILP solver", exact=True),
    "layering": Method("..heuristics.layering", "the paper's layers", anytime=False, literal=True),
    "tree-layering": Method("..heuristics.heights", "layers that branch", anytime=False),
    "blocks": Method("..heuristics.blocks", "consecutive blocks of an order", anytime=False),
    "dissection": Method("..heuristics.dissection.dissector", "nested separators"),
    "local": Method("..heuristics.local.race", "annealing, and solving subtrees afresh"),
}


# The options of a solve, validated in one place. It loads no NumPy, so `--help` may use it.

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
