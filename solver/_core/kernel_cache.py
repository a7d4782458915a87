"""numba's cache on disk, made so that no fault of it can fail a solve."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from . import clock

ADVICE = "Set NUMBA_CACHE_DIR to a writable folder to keep them."


class _WithChecksum(CompileResultCacheImpl):
    """Damaged machine code would crash, or prove a false bound. zlib verifies what it unpacks."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(dumps(super().reduce(compiled)), level=1)

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class KernelCache(FunctionCache):
    """A kernel that cannot be loaded is compiled again. One that cannot be saved runs unsaved."""

    _impl_class = _WithChecksum

    def __init__(self, function: Any, on_miss: Callable[[], None] = lambda: None) -> None:
        super().__init__(function)
        self._on_miss = on_miss

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with clock.paused():
            try:
                loaded = super().load_overload(sig, target_context)
            except Exception:  # unpickling a damaged file can raise anything
                with suppress(OSError):
                    self.flush()
                loaded = None
        # The index is saved before the code. If that failed, it may name another signature's code.
        if loaded is None or loaded.signature.args != tuple(normalize_signature(sig)[0]):
            self._on_miss()
            return None
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        with clock.paused():
            try:
                super().save_overload(sig, data)
            except Exception as error:  # saving reads the index too, which may still be damaged
                _warn_once(getattr(error, "strerror", None) or "their cache is damaged")


@cache
def _warn_once(cause: str) -> None:
    logging.getLogger("forest_complexity").warning(
        "The compiled kernels cannot be saved: %s. %s", cause, ADVICE
    )
