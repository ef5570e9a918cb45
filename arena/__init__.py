"""Matches, ratings, the exam and the ladder."""

from doublecross.arena.exam.marks import take_exam
from doublecross.arena.exam.sets import load_exam
from doublecross.arena.matches.match import play_match
from doublecross.arena.stats.results import MatchResult

__all__ = ["MatchResult", "load_exam", "play_match", "take_exam"]
