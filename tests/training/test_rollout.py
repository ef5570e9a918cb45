import numpy as np
import pytest

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.forward import evaluator
from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Board
from doublecross.env.captures import NONE, forced_lines
from doublecross.training.config import OpponentsConfig, PPOConfig
from doublecross.training.opponents import LEARNER, Seating, draw_seating
from doublecross.training.rollout import REWARD_PER_BOX, collect
from doublecross.training.stopwatch import Stopwatch


def play_out(weights, board, seats, **changes):
    seating = Seating(np.array(seats), [SCRIPTED["hard"]])
    plain = {"gae_lambda": 1, "win_reward": 0, "opening_share": 0, "skip_forced": 0}
    config, rng = PPOConfig(**plain | changes), np.random.default_rng(0)
    return collect(evaluator(weights), board, seating, config, rng, Stopwatch())


def play(*arguments, **changes):
    return play_out(*arguments, **changes)[0]


@pytest.mark.parametrize(
    ("seats", "expected"),
    [([LEARNER, LEARNER], [-1, 1, -1, 1]), ([LEARNER, 0], [-1, -1]), ([0, LEARNER], [1, 1])],
)
def test_only_the_learners_moves_are_kept_each_from_its_own_side(noisy_weights, seats, expected):
    batch = play(noisy_weights(), Board(1, 1), [seats])
    assert (batch.returns / REWARD_PER_BOX).tolist() == expected


def test_the_batch_records_the_policy_that_played(noisy_weights):
    weights = noisy_weights()
    batch = play(weights, Board(3, 3), [[LEARNER, LEARNER], [0, LEARNER]] * 4)
    lines = batch.positions.lines
    is_sharp = (lines.sum(axis=1) < 5) & (forced_lines(Board(3, 3), lines) == NONE)
    sharp, plain = (NeuralAgent(weights, t).probabilities(batch.positions) for t in (0.3, 1))
    policy = np.where(is_sharp[:, None], sharp, plain)
    chosen = policy[np.arange(len(policy)), batch.actions]
    np.testing.assert_allclose(np.exp(batch.log_probs), chosen, atol=1e-5)
    final_margins = batch.positions.lead + batch.returns / REWARD_PER_BOX
    assert (final_margins % 2 == 1).all()  # nine boxes never split evenly


def test_the_winner_gains_the_reward_and_the_loser_loses_it(noisy_weights):
    seats = [[LEARNER, LEARNER], [0, LEARNER]] * 8
    plain, paid = (play(noisy_weights(), Board(2, 2), seats, win_reward=r) for r in (0, 2))
    outcomes = np.sign(plain.positions.lead + plain.returns / REWARD_PER_BOX)
    assert set(outcomes) == {-1, 0, 1}
    np.testing.assert_allclose(paid.returns - plain.returns, 2 * outcomes)


def test_forced_moves_and_scripted_openings_are_not_the_learners(noisy_weights):
    board, seats = Board(4, 4), [[LEARNER, LEARNER]] * 20
    batch, played = play_out(noisy_weights(), board, seats, skip_forced=1)
    assert len(batch.actions) == (~played.forced).sum() < played.forced.size
    assert (forced_lines(board, batch.positions.lines) == NONE).all()
    assert (np.sort(played.moves) == np.arange(board.num_lines)).all()
    drawn = play(noisy_weights(), board, seats, opening_share=1).positions.lines.sum(axis=1)
    assert (drawn.min() >= 12, (drawn == 20).sum()) == (True, 20)


def test_opponents_get_their_shares_and_both_seats(noisy_weights):
    config, pool = OpponentsConfig(pool_share=0.3, fixed_share=0.2), [noisy_weights()]
    seating = draw_seating(config, 10_000, [SCRIPTED["hard"]], pool, np.random.default_rng(0))
    assert seating.opponents[0] is SCRIPTED["hard"]
    assert seating.opponents[1].weights is pool[0]
    assert (seating.seats == 0).mean(axis=0) == pytest.approx([0.1, 0.1], abs=0.015)
    assert (seating.seats == 1).mean(axis=0) == pytest.approx([0.15, 0.15], abs=0.015)
    assert (seating.seats == LEARNER).any(axis=1).all()
