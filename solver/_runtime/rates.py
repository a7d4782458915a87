"""How much one core does in a second.

Methods plan their work from these and then count it, so an answer with no time limit does not
depend on the machine. They were measured on a 2 GHz Xeon. Changing one changes those answers.
A *size* is a number of vertices plus edges.
"""

SEARCH_STEPS = 4e6  # steps of the branch and bound
REVEALED_BLOCKS = 1e8  # that the enumeration for Γ tries
ANNEALING_WORK = 2e8  # the annealer's unit, which is about one look at a neighbour
ROUTING_VISITS = 1e8  # vertices and edge ends that a routing passes
RECURSION_STEPS = 3e8  # of the size recursion, which takes the cube of its number of ranges
SWEPT_VISITS = 3e8  # vertices and edge ends that a breadth-first search passes
PATH_VISITS = 3e7  # edge ends that the search for a round cycle passes
PRICED_PAIRS = 3e7  # of short cycles, in one step of tuning their shares
LAYERED_SIZE = 5e6  # layering, with its bags merged and priced
DISSECTED_SIZE = 1 / 1.5e-6  # one whole nested dissection
CUT_SIZE = 5e5  # multilevel cuts, all the way down to small parts
SET_UP_SIZE = 1e7  # taking a graph apart into its components
REVEALED_VERTICES = 3e5  # by the checker of eliminations, which is plain Python
DISSECTIONS = 1e3  # of the smallest graphs
COLOURED_SIZE = 2e6  # one order of the vertices, with its greedy colouring

# Orders of an elimination. The calls from Python add CALL_SIZE to the size of each.
ORDERED_SIZE = 3e5  # finding an order and cutting it
FINISHED_SIZE = 6e5  # cutting an order and pricing it
PRICED_SIZE = 1.5e6
CALL_SIZE = 300

# Blocks of sources. A *read* is a pair of a source and a variable that reads it.
CHECKED_READS, CHECKED_NAMES = 5e6, 4e5  # listing the blocks and checking them
ELIMINATED_VERTICES, ELIMINATED_EDGES = 5e4, 3e5  # the least that `eliminate` does
WALKED_READS = 5e5  # with less time than this, a better order of the reads would not pay
