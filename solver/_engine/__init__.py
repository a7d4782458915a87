"""From a user's call to a checked answer: options, components, budgets and portfolios."""
