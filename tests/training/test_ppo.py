"""PPO by itself: no lesson can stand in for it here."""

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.shape import NetworkShape
from doublecross.arena import play_match
from doublecross.env import Board, Games
from doublecross.training import PPOConfig, TeacherConfig, train
from doublecross.training.ppo import update
from doublecross.training.rollout import Batch
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import Snapshot, State
from doublecross.training.run.team import Team

ALONE = TeacherConfig(enabled=False)


def test_ppo_alone_learns_to_beat_easy(tiny, tmp_path):
    board, network = Board(3, 3), NetworkShape()
    ppo = PPOConfig(games=32, minibatch=128)
    train(tiny(tmp_path, board=board, network=network, steps=20_000, teacher=ALONE, ppo=ppo))
    assert play_match(load_agent(tmp_path), load_agent("easy"), games=400, board=board).score > 0.8


@pytest.mark.parametrize(
    ("ratios", "loss", "clipped", "learns"),
    [
        ((1.1, 0.9), -(1.1 - 0.9) / 2, 0, True),
        ((2.0, 0.5), -(1.2 - 0.8) / 2, 1, False),  # both have moved far enough the right way
        ((0.5, 2.0), -(0.5 - 2.0) / 2, 1, True),  # the clip is no shelter for the wrong way
    ],
)
def test_the_clip_ends_only_a_move_that_has_gone_far_enough(
    tiny, noisy_weights, ratios, loss, clipped, learns
):
    """Of two moves on the empty board, the first turned out well and the second badly."""
    ppo = PPOConfig(clip=0.2, entropy=0, value_weight=0, learning_rate=1e-3)
    config, weights = tiny("unused", teacher=ALONE, ppo=ppo, precision="float32"), noisy_weights()
    hardware = Hardware.choose(config, Team())
    state, positions = (
        State.restore(Snapshot({}, weights), hardware),
        Games(config.board, 2).positions(),
    )
    moves = np.array([0, 2])

    def chances():
        return NeuralAgent(state.weights(config.board), 1).probabilities(positions)[0, moves]

    before = chances()
    played_with = np.log(before / np.float32(ratios))
    values, returns = np.float32([0, 0]), np.float32([1, -1])
    batch = Batch(positions.lines, positions.lead, moves, played_with, values, returns)
    scalars = update(state, batch, config, np.random.default_rng(0), hardware)
    assert scalars["loss/policy"] == pytest.approx(loss, abs=1e-5)
    assert scalars["ppo/clip_fraction"] == clipped
    assert np.sign(chances() - before).tolist() == ([1, -1] if learns else [0, 0])
