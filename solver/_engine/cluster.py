"""A connection to a Dask scheduler, as an executor whose workers all run this version."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.version import __version__

T = TypeVar("T")

_log = logging.getLogger("forest_complexity")


def require_address(scheduler: Any) -> None:
    if not (isinstance(scheduler, str) and scheduler):
        raise InputError(f"scheduler must be an address, not {show(scheduler)}")


class Cluster(Executor):
    """Connects at once. `close`, or the end of a ``with`` block, drops what has not finished.

    A worker of another version is refused with `InputError`. If one joins later, each call that it
    is given fails with `ChildProcessError`, before any of the call is unpickled.
    """

    def __init__(self, address: str) -> None:
        require_address(address)
        try:
            from distributed import Client
        except ImportError:
            raise InputError('a scheduler needs Dask: pip install ".[dask]"') from None
        try:
            self._client: Any = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".splitlines())
            raise InputError(f"no Dask scheduler at {show(address)}: {cause}") from None
        self._executor = self._client.get_executor(pure=False)
        self._guarded = _guard(__version__)
        try:
            self._require_version()
        except BaseException:
            self.close()
            raise

    def threads(self) -> int:
        """How many calls the workers can run at once. It asks the scheduler, and may be 0.

        Dask blames a death on every call that the worker holds, so submit no more than this.
        """
        return sum(self._client.nthreads().values())

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Run a call on some worker. If that worker dies, Dask gives the call to another."""
        import cloudpickle

        return self._executor.submit(self._guarded, cloudpickle.dumps((fn, args, kwargs)))

    def close(self) -> None:
        self._client.close()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.close()

    def _require_version(self) -> None:
        outcomes = self._client.run(self._guarded, None, on_error="return")
        for worker, outcome in sorted(outcomes.items()):
            if isinstance(outcome, ChildProcessError):
                raise InputError(f"{worker}: {outcome}")
        if not outcomes:
            _log.warning("Waiting for the Dask cluster's first worker.")


def _guard(wanted: str) -> Callable[[bytes | None], Any]:
    """A nested function travels as code, so it runs whatever the worker has installed."""

    def guarded(call: bytes | None) -> Any:
        import importlib
        import pickle

        try:
            found = f"version {importlib.import_module('forest_complexity').__version__}"
        except ImportError:
            found = "no copy"
        if found != f"version {wanted}":
            raise ChildProcessError(
                f"the Dask worker has {found} of forest-complexity, and this is {wanted}: "
                "install the same version on every worker"
            )
        if call is None:
            return None
        function, arguments, keywords = pickle.loads(call)
        return function(*arguments, **keywords)

    return guarded
