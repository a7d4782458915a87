"""Stand-ins for a batch's work that kill their own worker. Workers import this module."""

import os

from forest_complexity._compare.task import run_batch

FATAL = "cycle:8"


def always(tasks):
    if any(task.row.graph == FATAL for task in tasks):
        os.kill(os.getpid(), 9)  # SIGKILL, for which Windows has no name
    return run_batch(tasks)


def once(marker, tasks):
    if any(task.row.graph == FATAL for task in tasks) and not marker.exists():
        marker.touch()
        always(tasks)
    return run_batch(tasks)
