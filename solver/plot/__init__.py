"""Pictures. Each function draws on new axes or on those given, and returns them.

They need matplotlib, which the extra ``plot`` installs.
"""

from ._history import history
from ._methods import methods
from ._partition import partition
from ._tails import tails

__all__ = ["history", "methods", "partition", "tails"]
