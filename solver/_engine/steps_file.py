"""The files of a proof: checkpoints while it runs, and the proof file at its end."""

import os
from pathlib import Path

from .._errors import InputError
from .._files.atomic import FilePath, errors_naming
from .._files.outputs import kind_held


def steps_file(checkpoint: FilePath | None, proof: FilePath | None) -> str | None:
    """Where a run keeps the records of its proof file until its end.

    That is beside the checkpoint, or else the proof. A pipe or a device has no such place.
    """
    if proof is None:
        return None
    if checkpoint is not None:
        return os.fspath(checkpoint) + ".steps"
    if Path(proof).exists() and not Path(proof).is_file():
        return None
    return f"{Path(proof).resolve()}.steps"


def remove_stale_steps(steps: str) -> None:
    """Remove what a killed run has left. The user never named this file, so any other stays."""
    path = Path(steps)
    if path.exists() and path.stat().st_size and kind_held(path) != "steps":
        raise InputError(f"cannot write {steps}: it is not the steps of a proof. Move it away")
    with errors_naming(path):
        path.unlink(missing_ok=True)
