"""Starting a second Python process, for work that must not share this one."""

import os
import subprocess
import sys
from pathlib import Path


def start_python(*arguments: str, piped: bool = False) -> "subprocess.Popen[bytes] | None":
    """A silent process that finds the modules that this one does, or None if none can be started.

    If ``piped``, its standard input and output are unbuffered pipes.
    """
    # In a program that embeds Python, `sys.executable` is that program.
    if not Path(sys.executable or "").name.lower().startswith("python"):
        return None
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    try:
        return subprocess.Popen(
            [sys.executable, "-P", *arguments],
            bufsize=0,
            stdin=stream,
            stdout=stream,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=piped,  # it ends with its pipe, and Ctrl-C is for the parent alone
        )
    except OSError:
        return None
