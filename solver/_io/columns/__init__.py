"""What the columns of a table mean: what the user said, the guess, and the doubts about it."""
