"""Starting a second Python process."""

import os
import subprocess
import sys
from pathlib import Path

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_NEW_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows has no sessions


def start_python(*arguments: str, piped: bool = False) -> "subprocess.Popen[bytes] | None":
    """A process that finds the modules that this one does, or None if none can be started.

    If ``piped``, its standard input and output are unbuffered pipes, and it shares this process's
    standard error. Otherwise it prints nothing.
    """
    # In a program that embeds Python, `sys.executable` is that program.
    if "python" not in Path(sys.executable or "").name.lower():
        return None
    path = os.pathsep.join(str(entry) or os.curdir for entry in sys.path)
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    try:
        return subprocess.Popen(
            [sys.executable, "-P", *arguments],
            bufsize=0,
            stdin=stream,
            stdout=stream,
            stderr=None if piped and sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
            # It ends with its pipe, and Ctrl-C is for the parent alone.
            start_new_session=piped,
            creationflags=_NEW_GROUP if piped else 0,
        )
    except OSError:
        return None
