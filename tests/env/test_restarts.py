"""Games that start from given positions, or as copies of others."""

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.env import Board, DoublecrossError, Games, Positions


def state(games):
    return [games.lines, games.score, games.mover, games.over, games.owner >= 0]


@pytest.mark.parametrize("size", ["1x1", "2x2", "3x5"])
def test_games_from_positions_go_on_as_the_games_that_reached_them(size):
    games, easy, rng = Games(Board.parse(size), 50), load_agent("easy"), np.random.default_rng(0)
    while not games.over.all():
        restarted = Games.from_positions(games.positions(), games.mover)
        np.testing.assert_equal(state(restarted), state(games))
        moves = easy.act(games.positions(), rng)
        np.testing.assert_equal(restarted.play(moves), games.play(moves))
        np.testing.assert_equal(state(restarted), state(games))
    assert Games.from_positions(games.positions()).over.all()


def test_the_mover_is_blue_unless_told_and_owns_the_first_boxes():
    positions = Positions(1, 4, [[1] * 12 + [0]], [1])
    blue, red = Games.from_positions(positions), Games.from_positions(positions, mover=1)
    assert (blue.owner.tolist(), blue.score.tolist()) == ([[0, 0, 1, -1]], [[2, 1]])
    assert (red.owner.tolist(), red.score.tolist()) == ([[1, 1, 0, -1]], [[1, 2]])
    blue.play(12)
    assert positions.lines[0, 12] == 0


@pytest.mark.parametrize(
    ("lead", "mover", "cause"),
    [
        ([1, 0], 0, "a lead of 0 is impossible"),
        ([1, -3], 0, "a lead of -3 is impossible"),
        ([1, 1], 2, "mover must be"),
        ([1, 1], "blue", "mover must be"),
        ([1, 1], [0, 1, 0], "mover must be"),
    ],
)
def test_an_impossible_start_is_refused(lead, mover, cause):
    with pytest.raises(DoublecrossError, match=cause):
        Games.from_positions(Positions(1, 2, [[1, 0, 1, 0, 1, 1, 0]] * 2, lead), mover)


def test_a_copy_goes_on_apart_and_may_repeat_a_game(played):
    game = played("1x2", [0, 2, 4, 5, 1, 3])
    tried, whole = game.copy([0, 0, 0]), game.copy()
    tried.play([6], [1])
    assert tried.owner.tolist() == [[1, -1], [1, 1], [1, -1]]
    assert (tried.over.tolist(), tried.score[:, 1].tolist()) == ([False, True, False], [1, 2, 1])
    np.testing.assert_equal(state(game), state(whole))
    assert not any(map(np.shares_memory, state(game), state(whole)))
    with pytest.raises(DoublecrossError, match="game numbers from 0 to 0"):
        game.copy([-1])
