"""Lower bounds on Λ. docs/proofs.md has the arguments."""
