import pytest

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.env import Board, BudgetError, Games


@pytest.mark.parametrize("opponent", ["random", "hard", "perfect@17"])
def test_it_never_does_worse_than_the_value_of_the_board(opponent):
    board = Board(2, 3)  # worth -2 to Blue
    result = play_match(load_agent("perfect@17"), load_agent(opponent), games=200, board=board)
    as_blue, as_red = (counts.nonzero()[0] - board.num_boxes for counts in result.margins)
    assert as_blue.min() >= -2
    assert as_red.min() >= 2


def test_it_is_hard_until_exactly_its_horizon():
    empty = Games(Board(2, 2)).positions()
    hard = load_agent("hard").probabilities(empty)
    assert (load_agent("perfect@11").probabilities(empty) == hard).all()
    assert (load_agent("perfect@12").probabilities(empty) > 0).sum() == 8


def test_it_does_not_guess_beyond_its_budget():
    with pytest.raises(BudgetError, match="60 free lines"):
        play_match(load_agent("perfect@64"), load_agent("hard"), games=1)
