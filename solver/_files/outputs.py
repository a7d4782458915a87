"""The guard on outputs. A run may replace a file of ours only if nothing is lost by that.

- An input, another output, or another kind of our files is refused before any work, by `guard`.
- Better work of the same kind, or work on another problem, is moved to ``NAME.old``, by `write`.
- A file that another run keeps rewriting is refused, by `locked`.
"""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from .._errors import InputError, show
from .atomic import FilePath, Loss, errors_naming, lock, require_writable, write_atomically
from .envelope import MOST_BYTES, a_file_of

_HEAD, _INDENT = 4096, 32  # bytes that are read, and that may come before a JSON object
_MARK = re.compile(rb'(?:\{\s*"format":\s*"|# )forest-complexity ([a-z ]{1,40})(?:"|, format)')
# These name no format: a proof's steps, and a comparison as a table in each style.
_TABLE_MARK = re.compile(
    rb"graph,method,vertices,edges,value,"
    rb"|(\| |\\begin\{tabular\}\{\w+\}\s+\\hline\s+)?graph[ |&]+vertices[ |&]+edges[ |&]"
)
_STEPS_MARK = re.compile(rb'\["(levels|order|round|lane|flow|mirrors|steps|hosts)"')


def guard(
    outputs: Mapping[str, FilePath | None],
    inputs: Iterable[Any] = (),
    kinds: Mapping[str, str] | None = None,
) -> None:
    """Refuse, before any work, an output that is unwritable or that the run must not replace.

    ``outputs`` has each path, or None, under the name of its option. ``inputs`` are the arguments
    that the run reads. Those that are no paths are passed over, and ``-`` is standard input.
    ``kinds`` has the `kind_held` that an option writes, unless its last word says so, as in
    ``--proof``. Any other option writes a picture or the like, and may replace no file of ours.
    """
    named = {option: path for option, path in outputs.items() if path is not None}
    sources = list(inputs)
    for option, path in named.items():
        if path in ("", "-"):
            raise InputError(f"{option} needs the name of a file, not {show(path)}")
        require_writable(path)
        if any(replaces(path, source) for source in sources):
            raise InputError(f"cannot write {os.fspath(path)}: it is an input of this run")
        # A user's method may import any module at any time, and we write none.
        if Path(path).is_file() and Path(path).resolve().suffix == ".py":
            raise InputError(
                f"cannot write {os.fspath(path)}: it is Python source, which may be an input"
            )
        require_kind(path, (kinds or {}).get(option, option.removeprefix("--").split()[-1]))
    require_apart(named)


def require_kind(path: FilePath, kind: str) -> None:
    """Refuse to write this kind of file over another kind of ours."""
    with errors_naming(path):
        held = kind_held(path)
    if held not in (None, kind):
        raise InputError(
            f"cannot write {os.fspath(path)}: it is {a_file_of(held)}, and would be lost to "
            "another kind. Name another file, or delete this one"
        )


def write(path: FilePath, content: str | bytes | Iterable[bytes], kind: str, loss: Loss) -> None:
    """Write a file of ours. ``loss`` judges a file of the same kind that is there already."""
    write_atomically(path, content, partial(lost_to, kind, loss))


def lost_to(kind: str, loss: Loss, path: Path) -> str | None:
    """The `Loss` of any file. Another kind came after `guard`, when it is too late to refuse."""
    held = kind_held(path)
    return loss(path) if held == kind else held and a_file_of(held)


def kind_held(path: FilePath) -> str | None:
    """The format that a file of ours names, such as ``proof``. None for any other file, or none."""
    try:
        if not Path(path).is_file():
            return None
        with Path(path).open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            head = gzip.GzipFile(fileobj=file).readline(_HEAD) if is_packed else file.read(_HEAD)
            if is_packed and _STEPS_MARK.match(head):
                return "steps"
            if _TABLE_MARK.match(head):
                return "comparison"
            if not _MARK.match(head) and b"{" in head[:_INDENT]:
                head = _format_first(head if is_packed else head + file.read(MOST_BYTES))
    except (OSError, EOFError, zlib.error, ValueError, RecursionError):
        return None
    mark = _MARK.match(head)
    return mark[1].decode() if mark else None


def _format_first(data: bytes) -> bytes:
    """How we would begin this JSON, which an editor may have reordered or recoded."""
    text = data.decode(json.detect_encoding(data), "replace")
    fields, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    return json.dumps({"format": fields.get("format")}).encode()


def require_apart(outputs: Mapping[str, FilePath | None]) -> None:
    """Refuse two outputs with one name. Neither they nor their folders need exist yet."""
    named = [(option, path) for option, path in outputs.items() if path is not None]
    for (first, a), (second, b) in combinations(named, 2):
        if Path(a).resolve() == Path(b).resolve() or replaces(a, b):
            raise InputError(f"{first} and {second} name the same file, and need different files")


def replaces(output: FilePath, source: Any) -> bool:
    """Whether the output is the file that this argument names, by any link or spelling."""
    if not isinstance(source, str | os.PathLike):
        return False
    try:
        read = os.fstat(0) if source == "-" else Path(source).stat()
        return Path(output).is_file() and os.path.samestat(read, Path(output).stat())
    except (OSError, ValueError):  # one of the two is no file
        return False


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Hold a file that the run keeps rewriting. A second run gets an `InputError` at once.

    The lock is on a hidden file beside it, and ends with the process, however that ends.
    """
    require_writable(path)
    target = Path(path).resolve()
    with ExitStack() as held:
        try:
            held.enter_context(lock(target.with_name(f".{target.name}.lock"), wait=0))
        except TimeoutError:
            raise InputError(f"cannot write {os.fspath(path)}: another run is using it") from None
        except (OSError, NotImplementedError):
            pass  # the file system has no locks
        yield
