"""`Command`: a program in any language as a method. This is what it is given and must print."""

import glob
import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .._errors import InputError, InvalidCertificate, printable, show
from .._input.read import as_labelled
from .._input.write import as_pace, as_weights
from .._model.certificates import Certificate
from .._model.graph import LabelledGraph
from .._model.weights import vertex_weights
from .._runtime.program import Ending, run_program
from .check import certify

_PLACEHOLDER = re.compile(r"\{(seed|time_limit|weights)\}")
_LINE_BYTES = 64  # allowed for each vertex of an answer
_LAST_LINES, _LAST_CHARACTERS = 5, 500  # of standard error, in a message


class Command:
    """A program as a method, for `compare`, `solve` and the bounds.

    The program reads the graph in PACE format from standard input, with the vertices numbered from
    1, and prints a line ``vertex bag`` for each. Lines that begin with ``c`` are comments. At the
    time limit it gets SIGTERM, and three seconds to print. Its answer is checked.

    Parameters
    ----------
    command
        The program and its arguments, as a list or as one line, in which quotes keep words
        together. No shell is involved. ``{seed}`` and ``{time_limit}`` are filled in, and so is
        ``{weights}``, the name of a file with a line ``vertex weight`` for each vertex. The program
        is looked for now, and will run in the folder that is now the current one.
    """

    def __init__(self, command: str | os.PathLike[str] | Sequence[Any]) -> None:
        self._words, self._folder = _words(command), str(Path.cwd())
        line = command if isinstance(command, str) else subprocess.list2cmdline(self._words)
        self.__name__ = line  # as a function has, for results and rows
        for word in self._words:
            if re.fullmatch(r"(\S+=)?\{[\w-]+\}", word) and not _PLACEHOLDER.search(word):
                raise InputError(
                    f"the command has {show(word)}, but only {{seed}}, {{time_limit}} and "
                    "{weights} are filled in"
                )
        name = self._words[0]
        if not (program := shutil.which(name) or shutil.which(f"{name}.exe")):
            cause = "no such program"
            if os.path.lexists(name):
                cause = "it must be executable, and be named with its folder, as in ./program"
            raise InputError(f"cannot run {show(name)}: {cause}")
        self._program = str(Path(program).absolute())

    def __repr__(self) -> str:
        return f"Command({self.__name__!r})"

    def __call__(
        self, graph: Any, weights: Any = None, seed: int = 0, time_limit: float | None = None
    ) -> Certificate:
        """Run the program once, and return its checked answer."""
        labelled, who = as_labelled(graph), f"the command {show(self.__name__)}"
        try:
            ending = self._run(labelled, weights, seed, time_limit)
        except OSError as error:
            raise InputError(f"{who} could not be run: {error}") from None
        if ending.fault:
            raise InputError(f"{who} {ending.fault}{_last_lines(ending.errors)}")
        try:
            return certify(labelled, _bags(labelled, ending.output), weights)
        except InvalidCertificate as error:
            late = " was stopped at its time limit, and" if ending.overran else ""
            cause = f"{who}{late} gave no valid answer: {error}{_last_lines(ending.errors)}"
            raise InvalidCertificate(cause) from None

    def _run(self, graph: LabelledGraph, weights: Any, seed: int, seconds: float | None) -> Ending:
        values = {"seed": str(seed), "time_limit": "inf" if seconds is None else f"{seconds:.15g}"}
        with ExitStack() as stack:
            if any("{weights}" in word for word in self._words):
                folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
                file = Path(folder, "weights.txt")
                file.write_bytes(as_weights(vertex_weights(graph, weights)).encode())
                values["weights"] = str(file)
            arguments = (_PLACEHOLDER.sub(lambda x: values[x[1]], word) for word in self._words[1:])
            words, given = [self._program, *arguments], b"".join(as_pace(graph, labels=False))
            return run_program(words, self._folder, given, seconds, _LINE_BYTES * graph.n)

    def _files(self) -> list[str]:
        """The program, and each file that an argument names, as in ``a.cfg`` or ``--from=a.cfg``.

        ``a{seed}.cfg`` names the files of all seeds.
        """
        found = [self._program]
        for word in self._words[1:]:
            for name in dict.fromkeys([word, word.partition("=")[2], *re.split("[=,:@]", word)]):
                pattern = glob.escape(str(Path(self._folder, name)))
                found += sorted(glob.glob(_PLACEHOLDER.sub("[0-9]*", pattern)))  # noqa: PTH207
        return list(filter(os.path.isfile, found))

    def _digest(self) -> str:
        """Of the command and the bytes of its files."""
        digest = hashlib.sha256(ascii(self._words).encode())
        for name in self._files():
            try:
                with Path(name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as error:
                raise InputError(f"cannot read {name}: {error.strerror}") from None
        return digest.hexdigest()[:16]


def _words(command: Any) -> list[str]:
    if isinstance(command, str):
        lexer = shlex.shlex(command, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        if os.sep == "\\":
            lexer.escape = ""
        try:
            command = list(lexer)
        except ValueError as error:
            raise InputError(f"cannot read the command {show(command)}: {error}") from None
    words = [command] if isinstance(command, os.PathLike) else command
    if not (isinstance(words, list | tuple) and words) or "\0" in "".join(map(str, words)):
        raise InputError(f"a command is a program and its arguments, not {show(command)}")
    return list(map(str, words))


def _bags(graph: LabelledGraph, output: bytes) -> dict[Any, str]:
    """The bag of each label. Errors speak of vertices by the program's numbers."""
    bags: dict[int, str] = {}
    for number, raw in enumerate(BytesIO(output), 1):
        line = raw.decode(errors="backslashreplace").strip()
        if not line or line.startswith("c"):
            continue
        if not (match := re.fullmatch(r"([0-9]{1,18})\s+(\S+)", line)):
            raise InvalidCertificate(f"line {number} is {show(line)}, and not a vertex and a bag")
        vertex = int(match[1])
        if vertex in bags or not 1 <= vertex <= graph.n:
            cause = "comes twice" if vertex in bags else f"is not from 1 to {graph.n}"
            raise InvalidCertificate(f"line {number}: vertex {vertex} {cause}")
        bags[vertex] = match[2]
    if len(bags) < graph.n:
        missing = next(v for v in range(1, graph.n + 1) if v not in bags)
        raise InvalidCertificate(f"vertex {missing} is missing" if bags else "it printed none")
    return {label: bags[vertex] for vertex, label in enumerate(graph.labels, 1)}


def _last_lines(errors: bytes) -> str:
    lines = errors.decode(errors="replace").strip().splitlines()[-_LAST_LINES:]
    text = printable(" | ".join(lines))[-_LAST_CHARACTERS:]
    return text and f". Its standard error ends: {text}"
