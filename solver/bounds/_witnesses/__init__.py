"""The solvers behind the probability bounds, each of which finds the witness that a bound rests on.

Each folder has a ``find(variables, budget)``, which may take an earlier answer as its ``start``. It
returns only what a checker that shares no code with it has passed: the folder's ``check``, or for
sources the one in `_model`. Import a ``find`` where it is called, as it may load kernels.
"""
