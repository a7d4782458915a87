import os
import signal

from hypothesis import settings

from forest_complexity._kernels import jit

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Otherwise the tests that happen to come first would run no compiled code.
jit.stop_interpreting()
os.environ.setdefault("MPLBACKEND", "Agg")
# A run in the background inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
