"""The Python side of `search`: its goals, its jobs, and the threads or cluster that do them."""
