"""``python -m forest_complexity``."""

import sys

from ._cli import script

if __name__ == "__main__":
    sys.exit(script())
