"""Lower bounds on Λ."""
