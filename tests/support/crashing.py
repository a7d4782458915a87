"""Stand-ins for a row's work that kill their own worker. Workers import this module."""

import os
import signal

from forest_complexity._compare.task import run

FATAL = "cycle:8"


def always(row, work):
    if row.graph == FATAL:
        os.kill(os.getpid(), signal.SIGKILL)
    return run(row, work)


def once(marker, row, work):
    if row.graph == FATAL and not marker.exists():
        marker.touch()
        always(row, work)
    return run(row, work)
