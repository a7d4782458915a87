"""Pictures. Each function draws on new axes or on those given, and returns them.

They need matplotlib, which the extra ``plot`` installs.
"""

from ._charts import history, methods, tails
from ._charts import pyplot as pyplot  # for the command line, and not public
from ._partition import partition

__all__ = ["history", "methods", "partition", "tails"]
