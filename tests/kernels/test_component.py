"""A component refuses what no correct method would tell it."""

import networkx as nx
import numpy as np
import pytest
from components import component_of


@pytest.mark.parametrize("bags", [[0, 1, 3], [0, -1, 1], [0, 1], [0.0, 1.0, 2.0], [0, 1, 2**32]])
def test_bag_numbers_are_validated(bags):
    with pytest.raises(AssertionError, match="from 0 to 2"):
        component_of(nx.path_graph(3)).offer(np.array(bags))


def test_a_lower_bound_above_the_value_fails():
    with pytest.raises(AssertionError, match=r"17 \(guess\) is above 16"):
        component_of(nx.path_graph(4)).prove(17, "guess")


def test_a_value_below_the_lower_bound_fails():
    component = component_of(nx.path_graph(4))
    component.prove(14, "guess")
    with pytest.raises(AssertionError, match=r"14 \(guess\) is above 13"):
        component.offer(np.arange(4))
