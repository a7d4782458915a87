"""What the plots share: matplotlib, which is optional, new axes, and text that stays text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .._errors import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

# matplotlib, which is optional.


def pyplot() -> Any:
    try:
        import matplotlib.pyplot
    except ImportError:
        raise ImportError(
            'plots need matplotlib: pip install matplotlib, or pip install ".[plot]" in the project'
        ) from None
    return matplotlib.pyplot


# What the plots share: matplotlib, new axes, and text that stays text.

_LONGEST_LABEL = 60


def chart(ax: "Axes | None", height: float = 3.8) -> "Axes":
    """The caller's axes as they are, or new ones with a quiet frame."""
    if ax is not None:
        return ax
    new: Axes = pyplot().subplots(figsize=(6.4, height), layout="constrained")[1]
    new.spines[["top", "right"]].set_visible(False)
    new.grid(color="0.92")
    new.set_axisbelow(True)
    return new


def legend(ax: "Axes", handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    # Labels are set afterwards, as matplotlib hides those that start with an underscore.
    box = ax.legend(handles, ["?"] * len(labels), frameon=False, **options)
    for text, label in zip(box.get_texts(), labels, strict=True):
        set_literal(text, label)


def set_literal(text: "Text", label: str) -> None:
    label = printable(label)
    if len(label) > _LONGEST_LABEL:
        label = label[: _LONGEST_LABEL - 1] + "…"
    text.set(text=label, parse_math=False, usetex=False)
