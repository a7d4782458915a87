"""The *entrants*: the methods of a comparison, each under its own name and ready to travel."""

import io
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from .._engine.command import Command
from .._engine.options import METHODS, Options
from .._errors import InputError, show
from .code_digest import CodeDigest, module_of_generator
from .rows import cause
from .sources import unused_name


class Folder:
    """A folder whose modules can be imported, and are in `sys.modules`, only while it is `opened`.

    Python has one module of each name. But ``old/h.py`` and ``new/h.py`` are two methods, and each
    may import a ``helper`` of its own.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def opened(self) -> Iterator[None]:
        before = sys.modules.copy()
        sys.modules.update(self._modules)
        sys.path.insert(0, self.path)
        try:
            yield
        finally:
            added = {name: x for name, x in sys.modules.copy().items() if x is not before.get(name)}
            self._modules = {name: x for name, x in added.items() if self._holds(name, x)}
            for name in self._modules:
                del sys.modules[name]
            sys.modules.update({name: before[name] for name in self._modules.keys() & before})
            with suppress(ValueError):  # the method may have changed the path too
                sys.path.remove(self.path)

    def _holds(self, name: str, module: ModuleType) -> bool:
        """Whether it came from here, and not from a library that is installed further down."""
        known = getattr(module, "__dict__", {})
        place = Path(known.get("__file__") or next(iter(known.get("__path__") or [""])))
        package = Path(self.path, name.partition(".")[0])
        is_here = place.parent == package.parent or place.is_relative_to(package)
        return is_here and package.name != "forest_complexity"


class Imported(NamedTuple):
    """A function that the command line named, and the folder in which it must run."""

    function: Callable[..., Any]
    folder: Folder


class Entrant(NamedTuple):
    """A method of ours, or a user's function or command as a pickle, with its digest."""

    name: str
    function: bytes | None = None
    code: str | None = None
    folder: str | None = None  # where its imports are looked for first
    doubt: str | None = None  # the kind of object that makes its digest differ in every run
    files: tuple[str, ...] = ()  # those that a command names


def entrants(methods: Any) -> list[Entrant]:
    if methods is None:
        heuristics = [name for name in METHODS if not METHODS[name].exact and name != "auto"]
        methods = [*heuristics, "auto"]
    found: dict[str, Entrant] = {}
    for name, method in _named(methods):
        function, folder = method if isinstance(method, Imported) else (method, None)
        own_name = Options.checked(function).method
        if isinstance(function, str):  # our own methods keep their names
            found[function] = Entrant(function)
            continue
        name = unused_name(name or own_name, {*METHODS, *found})
        if isinstance(function, Command):
            files = tuple(function._files())
            found[name] = Entrant(name, _dumps(function), function._digest(), files=files)
            continue
        with folder.opened() if folder else nullcontext():
            digest = CodeDigest(function)
            pickled = _pickled(function, name, digest.modules)
        found[name] = Entrant(
            name, pickled, digest.text, folder.path if folder else None, digest.doubt
        )
    if not found:
        raise InputError("there are no methods to compare")
    return list(found.values())


def _named(methods: Any) -> Iterable[tuple[str | None, Any]]:
    if isinstance(methods, Mapping):
        return [(str(name), x) for name, x in methods.items()]
    several = isinstance(methods, Iterable) and not (isinstance(methods, str) or callable(methods))
    return [(None, x) for x in {id(x): x for x in (methods if several else [methods])}.values()]


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, item: Any) -> Any:
        """After ``from random import shuffle``, a copy of the generator would ignore `seed`."""
        if home := module_of_generator(item):
            return attrgetter("random.__self__"), (home,)
        return super().reducer_override(item)


def _dumps(function: Callable[..., Any]) -> bytes:
    _Pickler(file := io.BytesIO()).dump(function)
    return file.getvalue()


def _pickled(function: Callable[..., Any], name: str, own: Collection[ModuleType]) -> bytes:
    """The user's own modules go along if they can, so that a worker needs no files and runs the
    code that is loaded here. Otherwise the worker imports them."""
    with suppress(Exception), ExitStack() as registered:
        for module in own:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return _dumps(function)
    try:
        return _dumps(function)
    except Exception as error:
        raise InputError(
            f"the method {show(name)} cannot be sent to a worker ({cause(error)}): "
            "make that object inside the function"
        ) from None
