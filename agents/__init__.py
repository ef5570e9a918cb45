"""The players: scripted bots, networks, and the specs that name them."""

from doublecross.agents.protocols import Closable, HasBatchSize, HasProbabilities
from doublecross.agents.specs import load_agent

__all__ = ["Closable", "HasBatchSize", "HasProbabilities", "load_agent"]
