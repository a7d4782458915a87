"""A digest of a user's function, which changes when its answers may.

It covers the function's bytecode, defaults and closure, the globals that it names, and so on
through the user's own functions, classes, modules and data. An installed library counts by its
version and the file that is used. File names, line numbers, comments and the order of sets do not
count, so the digest is the same in another process.
"""

import copyreg
import hashlib
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from .code_files import content, imported_files, instructions, is_own_file

_ATOMS = (type(None), bool, float, complex, str)
# What Python itself keeps in a class or a module. It varies with the place and the process.
_HOUSEKEEPING = {
    *("__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__"),
    *("__loader__", "__module__", "__path__", "__slotnames__", "__spec__", "__weakref__"),
    *("__warningregistry__", "_abc_impl"),
}


class CodeDigest:
    """``text`` is the digest, and ``modules`` are the user's own modules that it came across."""

    def __init__(self, function: Any) -> None:
        self.modules: set[ModuleType] = set()
        digest = hashlib.sha256()
        seen: dict[int, tuple[int, Any]] = {}  # holds each object, so that no id is used twice
        stack = [function]
        while stack:
            item = stack.pop()
            if type(item) is bytes:
                digest.update(b"%d:" % len(item) + item)
            elif type(item) is int:
                digest.update(b"%x," % item)
            elif type(item) in _ATOMS:
                digest.update(ascii(item).encode() + b",")
            elif id(item) in seen:
                digest.update(b"@%d," % seen[id(item)][0])
            else:
                if not isinstance(item, tuple | frozenset):  # Python shares these as it likes
                    seen[id(item)] = len(seen), item
                parts = self._parts(item)
                stack += [*reversed(parts), len(parts), type(item).__name__]
        self.text = digest.hexdigest()[:16]

    def _parts(self, item: Any) -> list[Any]:
        if type(item) in (list, tuple):
            return list(item)
        if type(item) in (dict, MappingProxyType):
            return list(item.items())
        if isinstance(item, set | frozenset):
            return sorted(item, key=repr)
        if isinstance(item, CodeType):
            return [item.co_code, item.co_consts, item.co_names, item.co_exceptiontable]
        if isinstance(item, FunctionType):
            return self._function(item)
        if isinstance(item, ModuleType):
            return _members(item) if self._is_own(item) else _release(item)
        if isinstance(item, type):
            home = sys.modules.get(item.__module__)
            if self._is_own(home):
                return [item.__bases__, *_members(item)]
            return [item.__qualname__, home]
        if isinstance(item, property):
            return [item.fget, item.fset]
        if home := module_of_generator(item):  # its state differs in each process
            return [home]
        with suppress(Exception):  # numba's and functools' wrappers hold caches and random ids
            if not self._is_own(sys.modules.get(type(item).__module__)):
                return [item.__wrapped__]
        with suppress(Exception):  # what pickle would keep of it
            reducer = copyreg.dispatch_table.get(type(item))
            reduced = reducer(item) if reducer else item.__reduce_ex__(4)
            return [list(part) if isinstance(part, Iterator) else part for part in reduced]
        return []

    def _function(self, function: FunctionType) -> list[Any]:
        home = sys.modules.get(function.__globals__.get("__name__", ""))
        cells = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is not filled yet
                cells.append(cell.cell_contents)
        if not self._is_own(home):
            return [function.__qualname__, home, *cells]
        parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
        for step in instructions(function.__code__):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                parts.append(function.__globals__[step.argval])
        files = imported_files(function.__code__, function.__globals__.get("__name__", ""))
        return [*parts, *cells, *_members(function), *files]

    def _is_own(self, module: ModuleType | None) -> bool:
        """Whether it is a script, a notebook, or Python source that is not installed."""
        if module is None or module.__name__ == "__main__":
            return True
        own = is_own_file(module.__name__, vars(module).get("__file__"))
        if own:
            self.modules.add(module)
        return own


def module_of_generator(item: Any) -> ModuleType | None:
    """`random` or `numpy.random`, if this is the generator behind that module's functions."""
    modules = (random, np.random)
    return next((x for x in modules if item is getattr(x.random, "__self__", x)), None)


def _members(holder: Any) -> list[Any]:
    return [pair for pair in vars(holder).items() if pair[0] not in _HOUSEKEEPING]


def _release(module: ModuleType) -> list[Any]:
    package = sys.modules.get(module.__name__.partition(".")[0], module)
    version = str(vars(package).get("__version__"))
    return [module.__name__, version, content(vars(module).get("__file__"))]
