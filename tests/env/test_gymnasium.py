import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from sb3_contrib import MaskablePPO

from doublecross.env import DoublecrossError, IllegalMoveError
from doublecross.env.vector import DotsAndBoxesVectorEnv

ID = "doublecross/DotsAndBoxes-v0"


class LowestLine:
    def act(self, positions, rng):
        return positions.lines.argmin(axis=1)


class Script:
    def __init__(self, *lines):
        self.lines = list(lines)

    def act(self, positions, rng):
        return np.array([self.lines.pop(0)])


def started(**options):
    env = gymnasium.make(ID, **{"rows": 1, "cols": 2, "seat": "blue"} | options)
    env.reset(seed=0)
    return env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seat", ["blue", "red", "random"])
@pytest.mark.parametrize("size", [(5, 5), (1, 1), (2, 3)])
def test_gymnasiums_checker_passes(seat, size):
    check_env(gymnasium.make(ID, rows=size[0], cols=size[1], seat=seat).unwrapped)


def test_red_sees_the_opponents_opening():
    observation, info = gymnasium.make(ID, seat="Red", opponent=LowestLine()).reset(seed=0)
    assert observation.dtype == np.float32
    assert observation.tolist() == [1] + [0] * 60
    assert info["action_mask"].dtype == np.int8
    assert info["action_mask"].tolist() == [0] + [1] * 59


def test_a_capture_returns_at_once_with_the_lead():
    env = started(seat="red", opponent=Script(0, 4))
    env.step(2)
    observation, reward, terminated, _, _ = env.step(5)
    assert (reward, terminated) == (1, False)
    assert observation.tolist() == [1, 0, 1, 0, 1, 1, 0, 1]


@pytest.mark.parametrize(("reward", "paid"), [("boxes", -2), ("win", -1)])
def test_a_game_that_ends_in_the_opponents_capture_run_pays_out(reward, paid):
    env = started(opponent=Script(1, 3, 5, 6), reward=reward)
    assert [env.step(line)[1] for line in (0, 2)] == [0, 0]
    observation, last, terminated, truncated, info = env.step(4)
    assert (last, terminated, truncated, info["outcome"]) == (paid, True, False, -1)
    assert observation[-1] == -2


@pytest.mark.parametrize("reward", ["boxes", "win"])
def test_rewards_add_up_to_the_result(reward):
    env, results = gymnasium.make(ID, rows=2, cols=2, opponent="random", reward=reward), set()
    env.action_space.seed(0)
    for seed in range(60):
        (_, info), total, terminated = env.reset(seed=seed), 0, False
        while not terminated:
            action = env.action_space.sample(mask=info["action_mask"])
            observation, paid, terminated, _, info = env.step(action)
            total += paid
        assert total == (observation[-1] if reward == "boxes" else np.sign(observation[-1]))
        results.add((info["seat"], info["outcome"]))
    assert len(results) == 6  # wins, draws and losses, from both seats


@pytest.mark.parametrize("action", [0, -1, 7])
@pytest.mark.parametrize(("reward", "paid"), [("boxes", -1), ("win", -1)])
def test_an_illegal_action_loses_even_from_ahead(action, reward, paid):
    env = started(seat="red", opponent=Script(0, 4), reward=reward)
    env.step(2)
    env.step(5)
    _, last, terminated, _, info = env.step(action)
    assert (last, terminated, info["illegal_action"], info["outcome"]) == (paid, True, True, -1)
    with pytest.raises(IllegalMoveError, match="game is over"):
        env.step(1)


def test_an_illegal_action_forfeits_every_unclaimed_box():
    assert started(rows=5, cols=5).step(60)[1] == -25


def test_strict_raises_and_play_goes_on():
    env = started(opponent=LowestLine(), strict=True)
    env.step(0)
    with pytest.raises(IllegalMoveError, match="already drawn"):
        env.step(1)
    assert env.step(2)[0].tolist() == [1, 1, 1, 1, 0, 0, 0, 0]


def test_an_opponent_that_cheats_is_blamed():
    with pytest.raises(IllegalMoveError, match="opponent"):
        started(opponent=Script(0)).step(0)


@pytest.mark.parametrize(
    "options",
    [{"seat": "green"}, {"reward": "x"}, {"opponent": "x"}, {"opponent": 3}, {"rows": 10}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(DoublecrossError):
        gymnasium.make(ID, **options)


def test_rendering_shows_the_game():
    assert "Blue to move" in started(render_mode="ansi").render()
    env = started(render_mode="rgb_array", opponent=Script(2, 5, 1))
    empty = env.render()
    env.step(0)
    env.step(4)
    red, _, blue = env.render()[48, 48].tolist()
    assert (empty.shape, empty.dtype) == ((96, 144, 3), np.uint8)
    assert empty[48, 48].tolist() == [255, 255, 255]
    assert red > 2 * blue


def test_the_vector_environment_is_native_and_declares_its_autoreset():
    envs = gymnasium.make_vec(ID, num_envs=3, render_mode="ansi")
    assert isinstance(envs, DotsAndBoxesVectorEnv)
    assert envs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert envs.reset(seed=0)[0] in envs.observation_space
    assert len(envs.render()) == 3


@pytest.mark.parametrize("seat", ["blue", "red"])
def test_the_vector_environment_equals_single_ones_across_resets_and_forfeits(seat):
    options = {"num_envs": 5, "rows": 2, "cols": 3, "seat": seat, "opponent": LowestLine()}
    native = RecordEpisodeStatistics(gymnasium.make_vec(ID, **options))
    plain = gymnasium.make_vec(ID, vectorization_mode="sync", **options)
    rng, endings = np.random.default_rng(0), set()
    (_, info), _ = native.reset(seed=0), plain.reset(seed=0)
    for _ in range(150):
        actions = (rng.random((5, 17)) + 0.8 * info["action_mask"]).argmax(axis=1)
        (*ours, info), (*theirs, their_info) = native.step(actions), plain.step(actions)
        for mine, other in zip(ours, theirs, strict=True):
            assert np.array_equal(mine, other)
        for key, value in their_info.items():
            assert np.array_equal(info[key], value), key
        endings.update(info["illegal_action"][ours[2]].tolist())
    assert endings == {True, False}


@pytest.mark.slow
def test_maskable_ppo_learns_on_the_environment_unchanged():
    env = gymnasium.make(ID, rows=2, cols=2, opponent="random", strict=True)
    model = MaskablePPO("MlpPolicy", env, n_steps=512, learning_rate=3e-3, n_epochs=4, seed=0)
    model.learn(8000)
    total = 0
    for seed in range(200):
        (observation, info), terminated = env.reset(seed=seed), False
        while not terminated:
            action, _ = model.predict(observation, action_masks=info["action_mask"])
            observation, reward, terminated, _, info = env.step(action)
            total += reward
    assert total / 200 > 0.7  # random play gets 0, give or take 0.2
