"""What the command line may ask of the bounds. None of it is public."""

from ._ranking import ranked

__all__ = ["ranked"]
