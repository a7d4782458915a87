"""Lower bounds on Λ. docs/lower-bounds.md has the arguments."""
