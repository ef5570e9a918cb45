import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.env import Board, format_move, parse_moves


def choices(played, size, moves, bot="Mirror"):
    board = Board.parse(size)
    positions, agent = played(size, parse_moves(board, moves)).positions(), load_agent(bot)
    allowed = np.flatnonzero(agent.probabilities(positions))
    assert {agent.act(positions, np.random.default_rng(s))[0] for s in range(9)} <= {*allowed}
    return [format_move(board, line) for line in allowed]


@pytest.mark.parametrize(
    ("size", "moves", "answer"),
    [
        ("5x5", "a1-b1", "e6-f6"),
        ("2x3", "b1-b2", "c2-c3"),
        ("2x2", "a1-b1 b3-c3 a1-a2 c2-c3 b1-b2", "a2-b2"),  # a box comes before the copy
        ("2x2", "a1-b1 b3-c3 a1-a2", "c2-c3"),
    ],
)
def test_it_takes_a_box_or_else_copies(played, size, moves, answer):
    assert choices(played, size, moves) == [answer]


@pytest.mark.parametrize("moves", ["a1-b1 c4-d4", "a1-b1 b1-c1", "a1-b1 b1-c1 a1-a2"])
def test_where_no_line_restores_the_symmetry_it_plays_as_hard(played, moves):
    assert choices(played, "3x3", moves) == choices(played, "3x3", moves, "hard")
