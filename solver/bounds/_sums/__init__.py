"""The weights w of the bound for sums, D = Σ c²/w. docs/bounds-proofs.md has the proofs."""
