"""Matches, ratings and the ladder."""

from doublecross.arena.match import MatchResult, play_match

__all__ = ["MatchResult", "play_match"]
