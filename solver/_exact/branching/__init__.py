"""The compiled branch and bound behind `search`. `state.py` is the place to start reading."""
