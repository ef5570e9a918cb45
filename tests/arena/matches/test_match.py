import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.env import Board, DoublecrossError

RANDOM, HARD = load_agent("random"), load_agent("hard")


def test_seats_alternate():
    # Red draws the fourth side of the only box.
    result = play_match(HARD, RANDOM, games=4101, board=Board(1, 1))
    assert result.by_seat.tolist() == [[0, 0, 2051], [2050, 0, 0]]


def test_a_board_may_be_given_as_text():
    assert play_match(HARD, RANDOM, games=2, board="1x1").by_seat.tolist() == [[0, 0, 1], [1, 0, 0]]
    with pytest.raises(DoublecrossError, match="large"):
        play_match(HARD, RANDOM, games=2, board="large")


def test_draws_count_as_half():
    result = play_match(RANDOM, RANDOM, games=500, board=Board(2, 2))
    assert result.draws > 0
    assert result.wins + result.draws + result.losses == 500
    assert result.score == (2 * result.wins + result.draws) / 1000


def test_the_seed_decides_the_games():
    first, again, other = (play_match(HARD, HARD, games=200, seed=s).margins for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_later_blocks_do_not_repeat_the_first():
    one, two = (play_match(HARD, HARD, games=games).margins for games in (2048, 4096))
    assert not np.array_equal(2 * one, two)


def test_no_games_is_refused():
    with pytest.raises(DoublecrossError, match="got 0"):
        play_match(HARD, HARD, games=0)
