"""PPO by itself: no lesson can stand in for it here."""

from doublecross.agents import load_agent
from doublecross.agents.network.shape import NetworkShape
from doublecross.arena import play_match
from doublecross.env import Board
from doublecross.training import PPOConfig, TeacherConfig, train

ALONE = TeacherConfig(enabled=False)


def test_ppo_alone_learns_to_beat_easy(tiny, tmp_path):
    board, network = Board(3, 3), NetworkShape()
    ppo = PPOConfig(games=32, minibatch=128)
    train(tiny(tmp_path, board=board, network=network, steps=20_000, teacher=ALONE, ppo=ppo))
    assert play_match(load_agent(tmp_path), load_agent("easy"), games=400, board=board).score > 0.8
