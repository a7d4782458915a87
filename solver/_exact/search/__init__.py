"""A memoised branch and bound on bit sets. docs/proofs.md describes it."""
