import numpy as np
import pytest

from doublecross.training.gae import lambda_returns

# Blue opens a chain; Red takes two boxes, then must open the next; Blue takes the last box.
REWARDS = [0, 1, 1, 0, 1]
MOVES_AGAIN = [False, True, True, False, True]
VALUES = [-0.5, 2.0, 0.5, -0.25, 0.5]


def returns(gae_lambda, has_value=(True,) * 5):
    columns = (np.float32(REWARDS), np.float32(VALUES), np.array(MOVES_AGAIN), np.array(has_value))
    return lambda_returns(*(column[:, None] for column in columns), gae_lambda)[:, 0]


def test_worked_example_with_a_capture_run():
    # delta = r + sign * V(next) - V, and A = delta + sign * lambda * A(next), last move first:
    #   4: 1 - 0.5          =  0.5     A =  0.5
    #   3: 0 - 0.5 + 0.25   = -0.25    A = -0.25 - 0.5 * 0.5     = -0.5
    #   2: 1 - 0.25 - 0.5   =  0.25    A =  0.25 + 0.5 * -0.5    =  0
    #   1: 1 + 0.5 - 2      = -0.5     A = -0.5  + 0.5 * 0       = -0.5
    #   0: 0 - 2 + 0.5      = -1.5     A = -1.5  - 0.5 * -0.5    = -1.25
    assert (returns(0.5) - VALUES).tolist() == pytest.approx([-1.25, -0.5, 0, -0.5, 0.5])


def test_lambda_one_gives_the_movers_remaining_margin():
    assert returns(1.0).tolist() == [-1, 1, 0, -1, 1]


def test_the_return_passes_whole_through_an_opponents_turn():
    # Blue loses two boxes, then bootstraps from its own next value.
    assert returns(0.0, has_value=[True, False, False, False, True])[0] == -2 + 0.5
