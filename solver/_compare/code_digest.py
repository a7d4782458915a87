"""A digest of a user's function, which changes when its answers may.

It covers the function's bytecode, defaults and closure, the globals that it names, and so on
through the user's own functions, classes, modules and data. An installed library counts by its
version and the file that is used. File names, line numbers, comments and the order of sets do not
count, so the digest is the same in another process. An object that keeps its state hidden, such
as an open file, makes the digest differ every time.
"""

import dis
import hashlib
import random
import sys
import sysconfig
import threading
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

_ATOMS = (type(None), bool, float, complex, str)
_CACHED = type(cache(abs))
_LOCKS = type(threading.Lock()), type(threading.RLock())
# What Python itself keeps in a class or a module. It varies with the place and the process.
_HOUSEKEEPING = {
    *("__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__"),
    *("__loader__", "__module__", "__path__", "__slotnames__", "__spec__", "__weakref__"),
    *("__warningregistry__", "_abc_impl"),
}


class CodeDigest:
    """``text`` is the digest, and ``modules`` are the user's own modules that it came across.

    ``doubt`` names the type of an object whose state could not be read, if there was one.
    """

    def __init__(self, function: Any) -> None:
        self.modules: set[ModuleType] = set()
        self.doubt: str | None = None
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
        self.text = (uuid.uuid4().hex if self.doubt else digest.hexdigest())[:16]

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
        if isinstance(item, staticmethod | classmethod | _CACHED) or _is_numba_function(item):
            return [item.__wrapped__]  # these hold nothing else but caches and random ids
        if isinstance(item, cached_property):
            return [item.func]
        if isinstance(item, MethodType):
            return [item.__func__, item.__self__]
        if isinstance(item, _LOCKS) or item is sys.stdout or item is sys.stderr:
            return []
        try:  # what pickle would keep of it
            reducer = cloudpickle.Pickler.dispatch_table.get(type(item))
            reduced = reducer(item) if reducer else item.__reduce_ex__(4)
            if isinstance(reduced, str):  # pickle keeps only its name, but it may have a state
                return [reduced, getattr(item, "__dict__", None)]
            return [list(part) if isinstance(part, Iterator) else part for part in reduced]
        except Exception:
            self.doubt = self.doubt or type(item).__name__
            return []

    def _function(self, function: FunctionType) -> list[Any]:
        home = sys.modules.get(function.__globals__.get("__name__", ""))
        cells = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is not filled yet
                cells.append(cell.cell_contents)
        if not self._is_own(home):
            return [function.__qualname__, home, getattr(function, "__wrapped__", None), *cells]
        parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
        for step in _instructions(function.__code__):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                parts.append(function.__globals__[step.argval])
        files = _imported_files(function.__code__, function.__globals__.get("__name__", ""))
        return [*parts, *cells, *_members(function), *files]

    def _is_own(self, module: ModuleType | None) -> bool:
        """Whether it is a script, a notebook, or Python source that is not installed."""
        if module is None or module.__name__ == "__main__":
            return True
        own = _is_own_file(module.__name__, vars(module).get("__file__"))
        if own:
            self.modules.add(module)
        return own


def module_of_generator(item: Any) -> ModuleType | None:
    """`random` or `numpy.random`, if this is the generator behind that module's functions."""
    modules = (random, np.random)
    return next((x for x in modules if item is getattr(x.random, "__self__", x)), None)


def _is_numba_function(item: Any) -> bool:
    return type(item).__module__.startswith("numba.") and hasattr(item, "__wrapped__")


def _members(holder: Any) -> list[Any]:
    return [pair for pair in vars(holder).items() if pair[0] not in _HOUSEKEEPING]


def _release(module: ModuleType) -> list[Any]:
    package = sys.modules.get(module.__name__.partition(".")[0], module)
    version = str(vars(package).get("__version__"))
    return [module.__name__, version, _content(vars(module).get("__file__"))]


# The source files behind a user's function, found without running any of them.


def _is_own_file(module: str, file: str | None) -> bool:
    """Whether it is Python source that is neither installed nor ours."""
    path = Path(file or "")
    return (
        path.suffix == ".py"
        and not {"site-packages", "dist-packages"} & set(path.parts)
        and not path.is_relative_to(sysconfig.get_path("stdlib"))
        and module.partition(".")[0] != "forest_complexity"
    )


def _imported_files(code: CodeType, home: str) -> list[bytes]:
    """The files behind the imports inside a function, which the worker will read from its disk.

    A package of the user's counts whole, with all that it imports.
    """
    contents, seen = [], set()
    waiting = _import_names(code, home)
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        for file in _files_of(name):
            contents.append(source := _content(file))
            if _is_own_file(name, file):
                with suppress(SyntaxError, ValueError):  # the rows will report it
                    waiting += _import_names(compile(source, file, "exec"), name)
    return contents


def _import_names(code: CodeType, home: str) -> list[str]:
    """The top-level packages that the code imports. A relative import stands for ``home``'s."""
    steps = [step for step in _instructions(code) if step.opname != "EXTENDED_ARG"]
    return [
        (home if level.argval else step.argval).partition(".")[0]
        for level, step in zip(steps, steps[2:], strict=False)  # the level is pushed two before
        if step.opname == "IMPORT_NAME"
    ]


def _files_of(name: str) -> list[str]:
    """A module's file, and those in its folders if it is a package of the user's."""
    try:
        spec = find_spec(name)
    except ValueError:  # a script or a notebook
        return []
    if spec is None:
        return []
    folders = spec.submodule_search_locations or []
    if spec.origin and not (folders and _is_own_file(name, spec.origin)):
        return [spec.origin]
    inside = (str(file) for folder in folders for file in sorted(Path(folder).rglob("*.py")))
    return [file for file in inside if _is_own_file(name, file)]


def _content(path: str | None) -> bytes:
    try:
        return Path(path or "").read_bytes()
    except OSError:  # it is built in, or in an archive
        return b""


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
