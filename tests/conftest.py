"""Settings for every test, and the option ``--skip-optional``.

With that option, a test that imports an optional package which is absent is skipped, and so is a
file that imports one at its top. Without it they fail, so a full run cannot lose tests unseen.
"""

import os
import signal
import sys
import traceback
from pathlib import Path

import pytest
from hypothesis import settings

import forest_complexity
from forest_complexity._kernels import jit

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Otherwise the tests that happen to come first would run no compiled code.
jit.stop_interpreting()
os.environ.setdefault("MPLBACKEND", "Agg")
# A run in the background inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Those of the extra `test`. pandas is not among them, as OR-Tools needs it.
OPTIONAL = {
    "dask",
    "distributed",
    "geopandas",
    "igraph",
    "libpysal",
    "matplotlib",
    "polars",
    "pyarrow",
    "shapely",
    "sklearn",
}


class SkipAbsent:
    """The last finder that `import` asks, so it hears only of what is absent."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in OPTIONAL:
            files = (
                frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1))
            )
            importer = Path(next(file for file in files if "importlib" not in file))
            is_library = "site-packages" in importer.parts  # they try imports, and do without
            if not is_library or importer.is_relative_to(forest_complexity.__path__[0]):
                pytest.skip(f"needs {name}", allow_module_level=True)


def pytest_addoption(parser):
    parser.addoption(
        "--skip-optional", action="store_true", help="skip tests whose optional package is absent"
    )


def pytest_configure(config):
    if config.getoption("--skip-optional"):
        sys.meta_path.append(SkipAbsent)
