"""The pairwise model: solved by `cpsat` and `milp`, or written out for another solver."""

from .export import write_model

__all__ = ["write_model"]
