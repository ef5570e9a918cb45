"""Features, several opponents and starting positions, and the environment of Stable-Baselines3."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from doublecross.agents import load_agent
from doublecross.arena.games.replays import positions_before
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import on_offer
from doublecross.env import Board, DoublecrossError, Games, Positions, observe_features
from doublecross.env.chains import find_chains
from doublecross.env.features import describe_lines
from doublecross.env.sb3 import DotsAndBoxesVecEnv

ID = "doublecross/DotsAndBoxes-v0"


class Counting:
    """Draws the first free line, and counts the positions that it is asked about."""

    def __init__(self):
        self.asked = 0

    def act(self, positions, rng):
        self.asked += len(positions)
        return positions.lines.argmin(axis=1)


def finish(env):
    while not env.step(env.unwrapped.action_masks().argmax())[2]:
        pass


@pytest.mark.parametrize(("size", "bot"), [("1x1", "easy"), ("3x4", "easy"), ("5x5", "hard")])
def test_the_features_are_what_playing_each_line_shows(size, bot):
    board, agent = Board.parse(size), load_agent(bot)
    moves = Match(agent, agent, 60, board, 0).play(0).moves
    positions = positions_before(board, moves, np.arange(60) % board.num_lines)
    for n, (planes, counts) in enumerate(zip(*describe_lines(board, positions.lines), strict=True)):
        free = np.flatnonzero(positions.lines[n] == 0)
        games = Games.from_positions(positions).copy([n] * len(free))
        takes, chains = games.play(free), find_chains(board, positions.lines[n])
        assert planes[0, free].tolist() == takes.tolist()
        given = [on_offer(board, lines) for lines in games.lines]
        assert (planes[1, free] == np.where(takes, 0, given)).all()
        kinds = [3 if chain.loop else min(len(chain.boxes), 3) - 1 for chain in chains]
        assert counts.tolist() == np.bincount(kinds, minlength=4).tolist()
        for chain in chains:
            lines = np.intersect1d(board.box_lines[list(chain.boxes)], free)
            assert ((len(chain.boxes), chain.loop) == planes[2:, lines].T).all()


@pytest.mark.parametrize("seat", ["blue", "red"])
def test_an_environment_observes_the_features(seat):
    options = {"rows": 3, "cols": 3, "seat": seat}
    plain, env = (gymnasium.make(ID, observation=kind, **options) for kind in ("lines", "features"))
    check_env(env.unwrapped, skip_render_check=True)
    (lines, info), (features, _), over = plain.reset(seed=1), env.reset(seed=1), False
    while not over:
        positions = Positions(3, 3, lines[None, :-1], lines[-1:])
        assert features in env.observation_space
        assert features.tolist() == observe_features(positions)[0].tolist()
        action = info["action_mask"].argmax()
        (lines, _, over, _, info), features = plain.step(action), env.step(action)[0]


def test_each_episode_meets_one_opponent_of_a_list():
    rivals, met = [Counting(), Counting()], []
    env = gymnasium.make(ID, rows=2, cols=2, opponent=rivals)
    for seed in range(20):
        rivals[0].asked = rivals[1].asked = 0
        env.reset(seed=seed)
        finish(env)
        met.append(tuple(bool(rival.asked) for rival in rivals))
    assert set(met) == {(True, False), (False, True)}


def test_a_new_opponent_waits_for_the_next_episode():
    old, new = Counting(), Counting()
    env = gymnasium.make(ID, rows=2, cols=2, opponent=old)
    env.reset(seed=0)
    env.unwrapped.set_opponent(new)
    finish(env)
    asked = old.asked
    assert asked and not new.asked
    env.reset()
    finish(env)
    assert old.asked == asked and new.asked


def test_a_runs_last_checkpoints_are_opponents_and_players(make_run, cli, refused):
    run = make_run()
    envs = gymnasium.make_vec(ID, num_envs=8, rows=2, cols=2, opponent=f"{run}@last2")
    steps = [agent.weights.step for agent, *_ in envs._versus.rivals.groups(np.arange(8))]
    assert steps == [200, 3000]
    assert (
        "run@200 " in (out := cli("arena", "run@last2", "--games", 2)[1]) and "run@10 " not in out
    )
    assert "is several players" in refused("play", "run@last10")
    assert "has not kept its best" in refused("play", "run@best")


@pytest.mark.parametrize("start", ["a1b1 a2b2 a1a2", "101000100000"])
def test_an_episode_may_start_from_a_position_with_the_learner_to_move(start):
    env = gymnasium.make(ID, rows=2, cols=2, start=start)
    for seed in range(4):
        assert np.flatnonzero(env.reset(seed=seed)[0]).tolist() == [0, 2, 6]
        assert env.step(7)[1] == 1
    assert np.flatnonzero(env.reset(options={"start": "a1b1"})[0]).tolist() == [0]


def test_each_game_starts_from_one_of_several_positions_with_its_lead():
    start = Positions(1, 2, np.array([[1, 0, 1, 0, 1, 1, 0]] * 2), np.array([1, -1]))
    seen, _ = gymnasium.make_vec(ID, num_envs=40, rows=1, cols=2, start=start).reset(seed=0)
    assert set(seen[:, -1]) == {1, -1} and (seen[:, :-1] == start.lines[0]).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "0 1 2 3"}, "it is over"),
        ({"start": Games(Board()).positions()}, "on 1x1"),
        ({"opponent": []}, "is empty"),
        ({"observation": "pixels"}, "lines, features"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(DoublecrossError, match=cause):
        gymnasium.make(ID, rows=1, cols=1, **options)


def test_a_game_restarts_in_the_step_that_ends_it():
    env = DotsAndBoxesVecEnv(3, rows=1, cols=1, seat="red", opponent="easy")
    env.reset()
    env.step(np.argmax(env.env_method("action_masks"), axis=1))
    seen, rewards, ended, infos = env.step(np.argmax(env.env_method("action_masks"), axis=1))
    assert ended.all() and (rewards == 1).all() and (seen.sum(axis=1) == 1).all()
    assert all(info["terminal_observation"].tolist() == [1] * 5 for info in infos)


@pytest.mark.slow
def test_maskable_ppo_learns_from_the_features_of_many_games():
    env = DotsAndBoxesVecEnv(64, rows=3, cols=3, opponent="easy", observation="features")
    model = MaskablePPO(
        "MlpPolicy", VecMonitor(env), 3e-3, 16, 256, 4, gamma=1, gae_lambda=0.5, seed=0
    )
    model.learn(30_000)
    assert np.mean([episode["r"] for episode in model.ep_info_buffer]) > 3
