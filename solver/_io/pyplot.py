"""matplotlib, which is optional."""

from typing import Any


def pyplot() -> Any:
    try:
        import matplotlib.pyplot
    except ImportError:
        raise ImportError(
            'plots need matplotlib: pip install matplotlib, or pip install ".[plot]" in the project'
        ) from None
    return matplotlib.pyplot
