"""Kernels: functions that numba compiles, once a process has enough work for them.

Compiling the search takes many seconds, and an easy graph needs only a few thousand of its steps.
So a process begins by running the kernels that are `interpretable` as the Python that they are,
and counts their steps. When those are used up, or any other kernel is called, it imports numba and
interprets no more. Both modes leave the same numbers in the same arrays, so work that one has begun
goes on in the other, and no answer depends on which of them ran.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache, update_wrapper
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from . import clock
from .reference import plain_view

F = TypeVar("F", bound=Callable[..., Any])

# The steps of the search or of its checker that this process may still interpret. They are
# enough for an easy graph such as the karate club, which needs 7,300. A harder one has to load the
# compiled search anyway, so each further step would only delay it.
steps_left: float = 12_000
ENTRIES_IN_A_STEP = 20  # of arrays, which a loop passes in the same time

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_LOWERING = Path(__file__).with_name("lowering.py")

# Each is called once, with the name of the next kernel that is not found in the cache.
on_next_compile: list[Callable[[str], None]] = []
# The functions of `step` that numba has not been told of, with their options.
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []


class Kernel:
    """A function with its compiled form, which is made when it is first needed."""

    def __init__(self, function: Callable[..., Any], lean: bool) -> None:
        update_wrapper(self, function)
        # numba names a cache after the function, and renews it only when the function's own file
        # changes. After an upgrade it would go on running old versions of callees in other files.
        function.__qualname__ += "_" + _version(function.__module__)
        self._function, self._lean = function, lean
        self._dispatcher: Any = None
        self.cost: Callable[..., float] | None = None

    def __call__(self, *arguments: Any) -> Any:
        global steps_left
        if steps_left and self.cost and (cost := self.cost(*arguments)) < steps_left:
            steps_left = max(0, steps_left - cost)
            with clock.paused():  # like a compile, this is paid once in a process
                return self._function(*(map(plain_view, arguments) if self._lean else arguments))
        steps_left = 0
        return (self._dispatcher or self.compiled())(*arguments)

    def compiled(self) -> Any:
        """numba's dispatcher, which compiles for each type of argument or loads from the cache."""
        with clock.paused():
            from . import compiler

            with compiler.lock:
                while _unregistered:
                    compiler.register(*_unregistered.pop())
                if self._dispatcher is None:
                    options = _OPTIONS | {"_nrt": False} if self._lean else _OPTIONS
                    self._dispatcher = compiler.dispatcher(self._function, options, self._missed)
        return self._dispatcher

    def _missed(self) -> None:
        while on_next_compile:
            on_next_compile.pop()(self._function.__name__)

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this when one kernel calls another."""
        return self.compiled()._numba_type_


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk if a folder is writable."""
    return cast(F, Kernel(function, lean=False))


def lean_kernel(function: F) -> F:
    """A kernel that only indexes the arrays it is given, and so needs no reference counts."""
    return cast(F, Kernel(function, lean=True))


def step(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing.

    It needs no Python wrapper, which halves its compile, and no reference counts, which would
    otherwise cost more than its work. It is inlined, so named tuples are free to pass.
    """
    _unregistered.append((function, _OPTIONS | {"_nrt": False, "forceinline": True}))
    return function


def interpretable(cost: Callable[..., float]) -> Callable[[F], F]:
    """Mark a kernel that gives the same results uncompiled, so lets no integer overflow.

    ``cost`` takes the kernel's arguments, and says about how many steps the call is worth.
    """

    def mark(function: F) -> F:
        cast(Kernel, function).cost = cost
        return function

    return mark


def linear(*arguments: Any) -> float:
    """The cost of a kernel that passes over its arrays a few times."""
    entries = sum(argument.size for argument in arguments if isinstance(argument, np.ndarray))
    inner = sum(linear(*argument) for argument in arguments if isinstance(argument, tuple))
    return entries / ENTRIES_IN_A_STEP + inner


def stop_interpreting() -> None:
    global steps_left
    steps_left = 0


@cache
def _version(module: str) -> str:
    """A digest of all that a module's kernels may call: its source, and all that it imports."""
    seen = [module]
    for name in seen:
        seen += [other for other in _imports(name) if other not in seen]
    sources = [*map(_source, sorted(seen)), _LOWERING.read_text("utf-8")]
    return hashlib.sha256("".join(sources).encode()).hexdigest()[:10]


@cache
def _source(module: str) -> str:
    return Path(sys.modules[module].__file__ or "").read_text("utf-8")


def _imports(module: str) -> list[str]:
    """The modules of this package that are imported at the top of this one."""
    found = []
    for origin, names in re.findall(r"(?m)^from (\S+) import (\([^)]*|.*)", _source(module)):
        origin = resolve_name(origin, sys.modules[module].__package__)
        found += [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    package = module.partition(".")[0] + "."
    return [
        name for name in dict.fromkeys(found) if name.startswith(package) and name in sys.modules
    ]
