"""The searches behind the probability bounds, each for the *witness* that a bound rests on.

A search returns only what has passed a checker that shares no code with it: one in `checkers`, or
for blocks of sources the one in `_model`. `variables` has what they all search over.
"""
