"""What every method stands on: arrays, the budget, the incumbent and the JIT decorator."""
