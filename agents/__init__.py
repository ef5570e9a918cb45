"""The players: scripted bots, networks, and the specs that name them."""

from doublecross.agents.specs import load_agent

__all__ = ["load_agent"]
