"""The pairwise model: solved by `cpsat` and `milp`, or written out for another solver."""
