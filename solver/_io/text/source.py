"""The bytes of a file or of standard input, unpacked within the limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from typing import Any

from forest_complexity._data.errors import InputError
from forest_complexity._data.files import FilePath

from . import limits

_CHUNK = 2**22
_PACKINGS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}


def name_of(path: FilePath) -> str:
    """What messages call the input, with control characters escaped."""
    name = os.fsdecode(path)
    if path == "-":
        return "standard input"
    return name if name.isprintable() and name else repr(name)


def suffix_of(path: FilePath) -> str:
    """The suffix in lower case, without the dot or that of a compression."""
    match = re.search(r"\.(\w+?)(\.(gz|gzip|bz2|xz))*$", os.fsdecode(path).lower())
    return match[1] if match else ""


def load(path: FilePath) -> bytes:
    name = name_of(path)
    try:
        data = _read(path, name)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', 0) or error}") from None
    for packing, (magic, opener) in _PACKINGS.items():
        if re.match(magic, data):
            try:
                return _unpack(data, opener, name)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                cause = f"the {packing} data is damaged or cut short ({error})"
                raise InputError(f"{name}: {cause}") from None
    return data


def require_size(size: int, packed: int, name: str) -> None:
    """Refuse ``size`` bytes that came out of ``packed`` bytes, if they pass a limit."""
    if size > limits.FILE_BYTES:
        raise InputError(f"{name}: its size passes the limit of {limits.FILE_BYTES:,} bytes")
    if size > max(limits.FREE_BYTES, limits.RATIO * packed):
        raise InputError(
            f"{name}: it unpacks to more than the limit of {limits.RATIO} times its size, as a "
            "compression bomb does; if you trust it, give it uncompressed"
        )


def _read(path: FilePath, name: str) -> bytes:
    if path == "-":
        if sys.stdin is None:
            raise ValueError("it is closed")
        if not hasattr(sys.stdin, "buffer"):
            return sys.stdin.read().encode()
        return _drain(sys.stdin.buffer, name)
    with open(path, "rb") as file:  # noqa: PTH123 (Path would take "" for the current folder)
        size = os.fstat(file.fileno()).st_size
        require_size(size, size, name)
        return file.read(size) + _drain(file, name)  # a pipe has no size


def _unpack(data: bytes, opener: Any, name: str) -> bytes:
    packed = io.BytesIO(data)
    with opener(packed) as file:
        return _drain(file, name, packed)


def _drain(file: Any, name: str, packed: io.BytesIO | None = None) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(_CHUNK):
        content.write(chunk)
        require_size(content.tell(), (packed or content).tell(), name)
    return content.getvalue()
