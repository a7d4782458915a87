import random

import networkx as nx
import numpy as np
from elimination_by_hand import cost_of, elimination_component, random_case


def test_the_price_is_that_of_the_definition():
    for seed in range(400):
        graph, weights = random_case(seed, 2, 30)
        rng = random.Random(seed)
        blocks = rng.choices(range(rng.randint(1, len(graph))), k=len(graph))
        found = elimination_component(graph, weights).offer(np.array(blocks))
        assert found == cost_of(graph, weights, blocks)


def test_the_rim_is_that_of_the_whole_revealed_component():
    assert elimination_component(nx.path_graph(3)).offer(np.array([1, 0, 2])) == 9 + 4 + 1


def test_a_hub_may_come_first():
    n = 50_000
    found = elimination_component(nx.star_graph(n - 1)).offer(np.arange(n))
    assert found == n * (n + 1) * (2 * n + 1) // 6
