import numpy as np
import pytest
import torch

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.features.boxes import BOX, LINE, describe
from doublecross.agents.network.features.boxes_compiled import describe_compiled
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.policy import sample
from doublecross.env import Board, IllegalMoveError, Positions
from doublecross.export.parity import varied_positions

SYMMETRIES = {
    "mirror": lambda board, row, col: (row, board.cols - col),
    "flip": lambda board, row, col: (board.rows - row, col),
    "quarter turn": lambda board, row, col: (col, board.rows - row),
    "transpose": lambda board, row, col: (col, row),
}


def features(board, lines, lead):
    tensors = (torch.tensor(np.array(x), dtype=torch.float32) for x in (lines, lead))
    return describe(geometry(board, torch.device("cpu")), *tensors)


def with_free_lines(board, free):
    return features(board, [[line not in free for line in range(board.num_lines)]], [0])


@pytest.mark.parametrize("size", ["5x5", "2x4"])
@pytest.mark.parametrize("name", SYMMETRIES)
def test_a_moved_position_gets_the_moved_policy(noisy_weights, size, name):
    board, move = Board.parse(size), SYMMETRIES[name]
    image = board if name in ("mirror", "flip") else Board(board.cols, board.rows)
    line_at = {frozenset(image.dots(line)): line for line in range(image.num_lines)}
    lands_on = [
        line_at[frozenset(move(board, *dot) for dot in board.dots(line))]
        for line in range(board.num_lines)
    ]
    agent, positions = NeuralAgent(noisy_weights()), varied_positions(board, 60)
    moved = Positions(
        image.rows, image.cols, positions.lines[:, np.argsort(lands_on)], positions.lead
    )
    policy, moved_policy = agent.probabilities(positions), agent.probabilities(moved)
    np.testing.assert_allclose(moved_policy[:, lands_on], policy, atol=1e-5)
    assert np.ptp(policy[10][positions.lines[10] == 0]) > 1e-3  # it is not merely uniform


@pytest.mark.parametrize("temperature", [0, 0.3, 1, 100])
def test_one_legal_move_left(noisy_weights, temperature):
    agent = NeuralAgent(noisy_weights(), temperature)
    positions = Positions(5, 5, 1 - np.eye(60), np.zeros(60))
    assert np.array_equal(agent.probabilities(positions), np.eye(60))
    assert agent.act(positions, np.random.default_rng(0)).tolist() == list(range(60))


def test_a_full_board_gives_zeros_and_no_move(noisy_weights):
    agent, full = NeuralAgent(noisy_weights()), Positions(2, 2, np.ones((1, 12)), np.zeros(1))
    assert agent.probabilities(full).tolist() == [[0] * 12]
    with pytest.raises(IllegalMoveError, match="game is over"):
        agent.act(full, np.random.default_rng(0))


def test_temperature_zero_shares_evenly_among_the_likeliest_lines(noisy_weights):
    empty = Positions(2, 2, np.zeros((1, 12)), np.zeros(1))
    warm, cold = (NeuralAgent(noisy_weights(), t).probabilities(empty)[0] for t in (1, 0))
    best = np.isclose(warm, warm.max())
    assert best.sum() in (4, 8)  # all the inner lines, or all the border
    np.testing.assert_allclose(cold, best / best.sum())


def test_sampling_follows_the_probabilities():
    chances = np.tile(np.float32([0, 0.25, 0, 0.75, 0]), (20_000, 1))
    counts = np.bincount(sample(chances, np.random.default_rng(0)), minlength=5)
    assert counts[::2].sum() == 0
    assert counts[1] == pytest.approx(5000, abs=200)


@pytest.mark.parametrize("size", ["1x1", "1x9", "2x2", "4x6", "5x5", "9x9"])
def test_compiled_features_equal_their_definition(size):
    board = Board.parse(size)
    positions = varied_positions(board, 600)
    scattered = np.random.default_rng(0).random(positions.lines.shape) < 0.55
    for lines in (positions.lines, scattered.astype(np.uint8), np.ones_like(positions.lines)):
        twin = describe_compiled(board, lines, positions.lead)
        torch.testing.assert_close(twin, features(board, lines, positions.lead), rtol=0, atol=0)


def test_a_chain_through_every_box_of_the_largest_board_is_found():
    board = Board(9, 9)
    snake = {board.vertical(row, col) for row in range(9) for col in range(1, 9)}
    snake |= {board.horizontal(row, 8 * (row % 2)) for row in range(10)}
    assert with_free_lines(board, snake).chain_mean.flatten().tolist() == pytest.approx(
        [1 / 81] * 81**2
    )


def test_loops_and_double_deals_are_marked():
    assert with_free_lines(Board(2, 2), {2, 3, 7, 10}).boxes[0, :, BOX.in_loop].tolist() == [1] * 4
    last_two_of_a_chain = with_free_lines(Board(1, 2), {5, 6})
    assert last_two_of_a_chain.lines[0, :, LINE.double_deals].nonzero().tolist() == [[6]]
    last_four_of_a_loop = with_free_lines(Board(2, 2), {2, 3, 10})
    assert last_four_of_a_loop.lines[0, :, LINE.double_deals].nonzero().tolist() == [[10]]
