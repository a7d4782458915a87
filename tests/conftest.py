import os
import signal

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.setdefault("MPLBACKEND", "Agg")
# A run in the background inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
