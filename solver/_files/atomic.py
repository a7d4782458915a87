"""Writing files so that neither a failure nor a success loses work.

The content goes to a hidden *draft* beside the file, which then takes the file's place in one step.
"""

import hashlib
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from .._errors import InputError, printable, show

FilePath = str | os.PathLike[str]
# What replacing a file would lose, in words such as "a better certificate", or None for nothing.
Loss = Callable[[Path], str | None]

_TURN_SECONDS = 10  # the longest wait for another run that is writing the same file

_log = logging.getLogger("forest_complexity")


def require_writable(path: FilePath) -> None:
    """Refuse a path that cannot be written, before any work, and remove a killed run's draft."""
    with errors_naming(path):
        if not is_stream(path):
            with drafting(path, wait=0) as draft:
                draft.touch(exist_ok=False)


def write_atomically(
    path: FilePath,
    content: str | bytes | Iterable[bytes],
    loss: Loss | None = None,
    *,
    is_last: bool = True,
) -> None:
    """Replace the file as `writing` does. Text is written as UTF-8."""
    with writing(path, loss, is_last=is_last) as file:
        data = content.encode() if isinstance(content, str) else content
        file.writelines([data] if isinstance(data, bytes) else data)


@contextmanager
def writing(
    path: FilePath, loss: Loss | None = None, *, is_last: bool = True
) -> Iterator[BinaryIO]:
    """The open draft, which goes to `put_in_place` if the block ends well.

    A device or a pipe has no draft, and is opened itself. Any failure is an `InputError`.
    """
    with errors_naming(path):
        if is_stream(path):
            with Path(path).open("wb") as file:
                yield file
            return
        with drafting(path) as draft:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            put_in_place(draft, path, loss, is_last=is_last)


@contextmanager
def drafting(path: FilePath, wait: float = _TURN_SECONDS) -> Iterator[Path]:
    """A free name for the file's draft. Whatever still has that name at the end is removed.

    Runs take turns at one name, so a draft that is found there is a killed run's. A run that cannot
    have its turn uses a name of its own.
    """
    target = Path(path).resolve()
    name = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]  # the file's may be too long
    with ExitStack() as stack:
        try:
            stack.enter_context(lock(target.with_name(f".{name}.lock"), wait))
        except (OSError, NotImplementedError):
            name = uuid.uuid4().hex
        draft = target.with_name(f".{name}.tmp")
        draft.unlink(missing_ok=True)
        try:
            yield draft
        finally:
            with suppress(OSError):
                draft.unlink()


def put_in_place(
    draft: Path, path: FilePath, loss: Loss | None = None, *, is_last: bool = True
) -> None:
    """Give a whole, closed draft the file's name. If ``loss`` names one, the file is moved first.

    Windows cannot replace a file that another program holds open. The draft is then kept as
    ``NAME.new``, and the `OSError` says so, unless the caller will write again in any case.
    """
    target = Path(path).resolve() if Path(path).is_symlink() else Path(path)
    try:
        if target.exists():
            with suppress(OSError):  # some file systems have no modes
                shutil.copymode(target, draft)
            if loss is not None and (lost := loss(target)):
                aside = target.rename(_free_name(target, "old"))
                _log.warning(printable(f"{target} held {lost}, which is now in {aside}."))
        draft.replace(target)
    except OSError as error:
        if not is_last:
            raise
        kept = shutil.move(draft, _free_name(target, "new"))
        raise OSError(f"{error.strerror or error}. What it should hold is in {kept}") from None


def _free_name(target: Path, ending: str) -> Path:
    """``NAME.old``, or else ``NAME.old.2`` and so on, as the earlier ones hold work too."""
    names = (f"{target}.{ending}" + (f".{number}" if number > 1 else "") for number in count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


@contextmanager
def lock(marker: Path, wait: float) -> Iterator[None]:
    """Hold a lock that ends with the process, however that ends, or raise `TimeoutError`.

    Some network file systems have no locks, and raise `OSError` or `NotImplementedError`.
    """
    from filelock import FileLock

    with FileLock(marker, timeout=wait, thread_local=False):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it only as the lock ends
                marker.unlink()


def is_stream(path: FilePath) -> bool:
    """Whether it is a device or a pipe, which has no draft. What cannot be written is refused."""
    target = Path(path)
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise ValueError("it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise ValueError("it is read-only")
    if target.exists() and not target.is_file():
        return True
    if not target.resolve().parent.is_dir():
        raise ValueError("its folder does not exist")
    return False


@contextmanager
def errors_naming(path: FilePath) -> Iterator[None]:
    """Turn a failure to write into an `InputError` that names the file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file is written to a path, not to {show(path)}")
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot write {os.fspath(path)}: {cause}") from None
