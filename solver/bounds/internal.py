"""What the command line may ask of the bounds. None of it is public."""

from ._ranking import rank_until_interrupted

__all__ = ["rank_until_interrupted"]
