"""Concentration and generalisation bounds, for independent and for graph-dependent variables."""

from ._classical import azuma, hoeffding, m_dependent, mcdiarmid
from ._tail import TailBound

__all__ = ["TailBound", "azuma", "hoeffding", "m_dependent", "mcdiarmid"]
