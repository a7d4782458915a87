"""The heuristics, one a file. They are private: reach them through ``solve(graph, method=…)``."""
