"""Matches, ratings, the exam and the ladder."""

from doublecross.arena.exam import take_exam
from doublecross.arena.exam_file import load_exam
from doublecross.arena.match import MatchResult, play_match

__all__ = ["MatchResult", "load_exam", "play_match", "take_exam"]
