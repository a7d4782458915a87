"""The JSON envelope of our files: an object whose "format" and "version" say what it holds."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._errors import InputError, show
from .atomic import FilePath

_PREFIX = "forest-complexity "
MOST_BYTES = 500 * 10**6
_BLOCK = 2**20


def version_of(fields: Any, kind: str, newest: int) -> int:
    """The version of parsed JSON whose format must be ``"forest-complexity " + kind``."""
    found = fields.get("format") if isinstance(fields, dict) else None
    if found != _PREFIX + kind:
        wanted = f"not {a_file_of(kind)}"
        if isinstance(found, str) and found.startswith(_PREFIX):
            raise InputError(f"{wanted}, but a {show(found)}")
        raise InputError(f'{wanted}: it has no "format": "{_PREFIX}{kind}"')
    version = fields.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f'"version" must be a whole number from 1 up, not {show(version)}')
    if version > newest:
        raise InputError(
            f"the {kind} file has format version {show(version)}, and this release reads up to "
            f"{newest}: upgrade forest-complexity"
        )
    return version


def a_file_of(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind} file"


def kind_of(fields: Any) -> str:
    """What parsed JSON claims to hold, for choosing a reader."""
    return str(fields.get("format")).removeprefix(_PREFIX) if isinstance(fields, dict) else ""


def as_text(kind: str, version: int, fields: Mapping[str, Any]) -> str:
    """The header and then these fields, one a line."""
    encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
    fields = {"format": _PREFIX + kind, "version": version, **fields}
    try:
        text = "{\n" + ",\n".join(f'"{key}": {encode(x)}' for key, x in fields.items()) + "\n}\n"
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot save the {kind}: {error}") from None
    _require_size(len(text))
    return text


@contextmanager
def errors_naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def read(path: FilePath) -> bytearray:
    """Read in blocks, as a pipe does not tell its size."""
    data = bytearray()
    try:
        with Path(path).open("rb") as file:
            _require_size(os.fstat(file.fileno()).st_size)
            while block := file.read(_BLOCK):
                if not data and b"{" not in block:
                    raise InputError("not a certificate: it does not hold a JSON object")
                data += block
                _require_size(len(data))
    except OSError as error:
        raise InputError(f"cannot read the certificate: {error.strerror or error}") from None
    if not data:
        raise InputError("not a certificate: the file is empty")
    return data


def parse(data: bytes | bytearray) -> Any:
    _require_size(len(data))
    try:
        return json.loads(data, object_pairs_hook=mapping, parse_float=to_float)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        cause = f"the JSON is damaged or cut short at {place} ({error.msg})"
    except UnicodeDecodeError as error:
        cause = f"byte {error.start + 1} is not {error.encoding} text"
    except RecursionError:
        cause = "the JSON is nested too deeply"
    except ValueError:
        cause = "it has an integer of thousands of digits"
    raise InputError(f"cannot read the certificate: {cause}")


def lists(fields: dict[str, Any], key: str, length: int | None = None) -> list[list[Any]]:
    """A field that must be a list of lists, each of this length if one is given."""
    rows = fields.get(key)
    if not isinstance(rows, list):
        raise InputError(f'"{key}" must be a list of lists, not {show(rows)}')
    for i, row in enumerate(rows):
        if not isinstance(row, list) or (length and len(row) != length):
            wanted = f"a list of {length}" if length else "a list"
            raise InputError(f'entry {i} of "{key}" must be {wanted}, not {show(row)}')
    return rows


def _require_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"a certificate file may be at most {MOST_BYTES // 10**6} MB")


def to_float(word: str) -> float:
    """As `float`, but only 0 becomes 0: 1e-400 is still an edge, or a weight."""
    number = float(word)
    underflows = number == 0 and re.match("[^eE]*[1-9]", word)
    return math.copysign(math.ulp(0), number) if underflows else number


def mapping(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """JSON readers differ on a repeated key, so two checkers could see two certificates."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InputError(f"the key {show(repeated([key for key, _ in pairs]))} is there twice")
    return fields


def repeated(items: Sequence[Hashable]) -> Hashable:
    return Counter(items).most_common(1)[0][0]
