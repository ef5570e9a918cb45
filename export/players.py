"""`fit_players` is public here, beside the bundles that it rates."""

from doublecross.arena.players.job import fit_players

__all__ = ["fit_players"]
