"""How much one core does in a second.

Methods plan their work from these and then count it, so an answer with no time limit does not
depend on the machine. They were measured on a 2 GHz Xeon. Changing one changes those answers.
A *size* is a number of vertices plus edges.
"""

SEARCH_STEPS = 4e6  # steps of the branch and bound
ANNEALING_WORK = 2e8  # the annealer's unit, which is about one look at a neighbour
ROUTING_VISITS = 1e8  # vertices and edge ends that a routing passes
RECURSION_STEPS = 3e8  # of the size recursion, which takes the cube of its number of ranges
LAYERED_SIZE = 5e6  # layering, with its bags merged and priced
DISSECTED_SIZE = 1 / 1.5e-6  # one whole nested dissection
METIS_SIZE = 5e5  # one call of METIS
SET_UP_SIZE = 1e7  # taking a graph apart into its components
REVEALED_VERTICES = 3e5  # by the checker of eliminations, which is plain Python
