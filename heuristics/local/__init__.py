"""Local search: annealing the tree of bags, and solving its subtrees afresh."""
