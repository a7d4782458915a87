"""Check that every dependency has a wheel on each usual system: python bench/wheels.py.

pip resolves them for each system and version of Python, and installs nothing. It reads markers such
as `sys_platform` from the machine that runs it, so a dependency of one system alone is not seen.
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

_GLIBC = ["2014", *(f"_2_{minor}" for minor in range(17, 29))]  # pip does not infer the older ones
_SYSTEMS = {
    "Windows on x86": ["win_amd64"],
    "macOS on Arm": ["macosx_14_0_arm64"],
    "Linux on x86": [f"manylinux{glibc}_x86_64" for glibc in _GLIBC],
    "Linux on Arm": [f"manylinux{glibc}_aarch64" for glibc in _GLIBC],
}


def _failure(dependencies: list[str], platforms: list[str], python: str) -> str | None:
    """The last line of pip's complaint, if it has one."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--only-binary=:all:"]
        command += ["--target", folder, "--python-version", python]
        command += [f"--platform={platform}" for platform in platforms]
        done = subprocess.run([*command, *dependencies], capture_output=True, text=True)
    return done.stderr.strip().rpartition("\n")[2] or "pip failed" if done.returncode else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", metavar="VERSION", default=["3.11", "3.14"])
    pythons = parser.parse_args().pythons
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    failed = False
    for python in pythons:
        for system, platforms in _SYSTEMS.items():
            failure = _failure(project["project"]["dependencies"], platforms, python)
            print(f"{system:16}Python {python:6}{failure or 'resolves'}", flush=True)
            failed |= failure is not None
    sys.exit(failed)


if __name__ == "__main__":
    main()
