"""The rest of Gymnasium's vector API, with its own `SyncVectorEnv` as the referee."""

import gymnasium
import numpy as np
import pytest

from doublecross.env import DoublecrossError

ID = "doublecross/DotsAndBoxes-v0"


def both(**keys):
    modes = "vector_entry_point", "sync"
    return [gymnasium.make_vec(ID, 3, mode, rows=2, cols=2, **keys) for mode in modes]


@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 3}])
def test_seeds_masks_and_a_step_limit_agree_with_single_environments(limit):
    envs, rng, truncations = both(opponent="easy", **limit), np.random.default_rng(0), 0
    np.testing.assert_equal(*(env.reset(seed=[5, 1, 9])[0] for env in envs))
    for step in range(60):
        if step % 7 == 3:
            mask, seed = np.arange(3) == step % 3, [None, step, [4, None, 2]][step % 3]
            seen = [env.reset(seed=seed, options={"reset_mask": mask}) for env in envs]
            np.testing.assert_equal(*((lines, info["_seat"]) for lines, info in seen))
        masks, theirs = (env.call("action_masks") for env in envs)
        np.testing.assert_equal(masks, theirs)
        actions = (np.array(masks) * rng.random((3, 12))).argmax(axis=1)
        ours, theirs = (env.step(actions)[:4] for env in envs)
        np.testing.assert_equal(ours, theirs)
        truncations += ours[3].sum()
    assert bool(truncations) == bool(limit)


def test_a_mask_resets_only_its_games():
    env, _ = both(seat="blue")
    env.reset(seed=0)
    before = env.step(np.zeros(3, int))[0]
    after, _ = env.reset(options={"reset_mask": [True, False, False]})
    assert not after[0].any() and (after[1:] == before[1:]).all() and before.any()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"options": {"reset_mask": [True]}}, "True or False for each of 3"),
        ({"options": {"reset_mask": [0, 1, 2]}}, "True or False for each of 3"),
        ({"seed": [1, 2]}, "one seed or 3, got 2"),
    ],
)
def test_a_reset_that_does_not_fit_is_refused(keys, cause):
    with pytest.raises(DoublecrossError, match=cause):
        both()[0].reset(**keys)


@pytest.mark.parametrize("name", ["render", "render_mode", "action_space"])
def test_call_gives_each_games_answer(name):
    envs = both(render_mode="ansi")
    for env in envs:
        env.reset(seed=[1, 2, 3])
    assert envs[0].call(name) == envs[1].call(name)
