"""Running a user's program to PACE's conventions, so that nothing it does can harm the caller.

A `Worker` of its own starts the program, and closing that worker ends all that the program left.
The worker imports this file, which therefore loads no NumPy.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from typing import IO, NamedTuple

from .workers import NEW_GROUP, Worker, adopt_orphans, descendants, how_it_ended, users_environment

GRACE_SECONDS = 3.0  # from the signal to the end
MOST_BYTES = 64 * 10**6  # of each stream, beyond the length of an answer

_BLOCK = 2**16
# The statuses that our signal causes: its own, a shell's or Java's, and that of Windows.
_STOPPED = (-signal.SIGTERM, 128 + signal.SIGTERM, 0xC000013A)


class Ending(NamedTuple):
    output: bytes
    errors: bytes  # the end of standard error
    fault: str | None  # why the output does not count
    overran: bool  # whether it was still running at the time limit


def run_program(
    words: list[str], folder: str, given: bytes, seconds: float | None, answer_bytes: int
) -> Ending:
    """Run it in the folder, with ``given`` on its standard input. `OSError` says that it cannot."""
    arguments = words, folder, users_environment(), given, seconds
    with closing(Worker()) as worker:
        return worker.call(_watch, *arguments, GRACE_SECONDS, MOST_BYTES + answer_bytes)


def _watch(
    words: list[str],
    folder: str,
    environment: dict[str, str],
    given: bytes,
    seconds: float | None,
    grace: float,
    most_bytes: int,
) -> Ending:
    adopt_orphans()
    with tempfile.TemporaryFile() as file:  # a pipe would block us if the program did not read it
        file.write(given)
        file.seek(0)
        program = subprocess.Popen(
            words,
            bufsize=0,
            stdin=file,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            creationflags=NEW_GROUP,
        )
    assert program.stdout and program.stderr
    ended, flooded = threading.Event(), threading.Event()
    output, errors = bytearray(), bytearray()

    def wait() -> None:
        program.wait()
        ended.set()

    def read(stream: IO[bytes], kept: bytearray, most_kept: int) -> None:
        size = 0
        while block := stream.read(_BLOCK):
            kept += block
            del kept[:-most_kept]
            if (size := size + len(block)) > most_bytes:
                flooded.set()
                ended.set()
                return

    streams = (program.stdout, output, most_bytes), (program.stderr, errors, _BLOCK)
    readers = [threading.Thread(target=read, args=stream) for stream in streams]
    for thread in (threading.Thread(target=wait), *readers):
        thread.start()

    overran = not ended.wait(seconds and min(seconds, threading.TIMEOUT_MAX))
    deadline = time.monotonic() + grace
    if overran:
        _ask_to_stop(program.pid)
        ended.wait(grace)
    if (status := program.returncode) is not None:
        # What it started may hold the streams open, or have the answer, as under a shell script.
        for pid in descendants(os.getpid()):
            _ask_to_stop(pid)
        for reader in readers:
            reader.join(deadline - time.monotonic())

    if flooded.is_set():
        return Ending(b"", bytes(errors), f"printed over {most_bytes // 10**6} MB", overran)
    fault = None
    if status and not (overran and status in _STOPPED):
        fault = f"ended with {how_it_ended(status)}"
    return Ending(bytes(output), bytes(errors), fault, overran)


def _ask_to_stop(pid: int) -> None:
    """Windows has no SIGTERM. It has Ctrl-Break, which without a console does nothing."""
    if sys.platform == "win32":
        import ctypes

        # Without a console, `os.kill` would kill the program at once.
        ctypes.windll.kernel32.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, pid)
    else:
        with suppress(OSError):
            os.kill(pid, signal.SIGTERM)
