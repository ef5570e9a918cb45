import pytest

from doublecross.agents import load_agent
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.trials import Trials
from doublecross.arena.ladder.verification import judge_of, measure_habits
from doublecross.arena.matches.workers import Workers
from doublecross.env import Board


def test_selection_finds_the_blunders_that_the_published_games_will():
    board, bot, top = Board(2, 3), load_agent("altair"), load_agent("orion")
    published = measure_habits([bot], board, 1000, (1,), Workers(1), {0: judge_of(top)})[0]
    trials = Trials(board, None, (0,), Workers(1))
    candidate, judge = Candidate(bot, "run"), Candidate(top, "run")
    for games in 500, 1000:  # a second look adds to the first
        trials.play([(candidate, "Medium")], games)
        blunders, played = trials.blunders(candidate, judge)
        assert played == games
        assert blunders / games == pytest.approx(published["blunders_three"], rel=0.25)
    assert trials.blunders(candidate, judge) == (blunders, 1000)
    assert 0 < blunders < trials.habit(candidate, "gives_three")[0]
