import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena.games.habits import HABITS, find_habits
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.env import Board, parse_moves
from doublecross.parallel.workers import Workers

CORRIDOR = "a1-b1 a2-b2 b1-c1 b2-c2 c1-d1 c2-d2"  # three boxes, open at both ends


@pytest.mark.parametrize(
    ("size", "moves", "blue", "red"),
    [
        ("5x5", "a1-b1 a1-a2 a2-b2 b1-b2", "early_third_side", ""),
        ("5x5", "a1-b1 a1-a2 a2-b2 e6-f6", "early_third_side", "passes_box declines_capture"),
        ("2x2", "a1-b1 a1-a2 a2-b2 b1-b2", "", ""),  # there were eight safe lines
        ("5x5", f"{CORRIDOR} a1-a2", "early_third_side gives_three", ""),
        ("1x4", f"{CORRIDOR} a1-a2", "gives_three", ""),
        ("1x3", f"{CORRIDOR} a1-a2 d1-d2", "", "declines_capture"),  # there was none
    ],
)
def test_a_habit_is_charged_to_the_player_who_had_a_choice(size, moves, blue, red):
    board = Board.parse(size)
    found = find_habits(board, np.array([parse_moves(board, moves)] * 2), np.arange(2))
    assert [" ".join(np.array(list(HABITS))[row]) for row in found] == [blue, red]


def test_medium_and_hard_have_none_and_easy_has_all():
    bots = {name: load_agent(name) for name in ("medium", "hard", "easy")}
    table = Table(Context(0, Workers(1)), Board(), "", bots)
    table.play({(bot, other): 200 for bot in bots for other in ("Medium", "Careless")}, "")
    *careful, easy = map(table.habits, bots)
    assert careful == [dict.fromkeys(HABITS, 0)] * 2
    assert min(easy.values()) > 0.5
