import pytest
from pettingzoo.test import api_test, seed_test

from doublecross.env.aec import DotsAndBoxesAECEnv


def after(moves, **options):
    env = DotsAndBoxesAECEnv(rows=1, cols=2, **options)
    env.reset()
    for move in moves:
        env.step(move)
    return env


# It advises against dictionary observations, which its own board games use, and seats with names.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"rows": 2, "cols": 3, "reward": "win"}])
def test_pettingzoos_checkers_pass(options):
    api_test(DotsAndBoxesAECEnv(**options), num_cycles=200)
    seed_test(lambda: DotsAndBoxesAECEnv(**options))


def test_a_capture_selects_the_same_agent_and_pays_both():
    env = after([0, 2, 4, 5])
    assert env.agent_selection == "red"
    assert env.rewards == {"red": 1, "blue": -1}
    assert [env.observe(agent)["observation"][-1] for agent in ("red", "blue")] == [1, -1]
    assert [env.observe(agent)["action_mask"].sum() for agent in ("red", "blue")] == [3, 0]


@pytest.mark.parametrize(("reward", "paid"), [("boxes", 2), ("win", 1)])
def test_both_agents_see_the_end(reward, paid):
    env, seen = after([0, 1, 2, 3, 4, 6, 5], reward=reward), {}
    for agent in env.agent_iter():
        _, seen[agent], terminated, _, _ = env.last()
        assert terminated
        env.step(None)
    assert seen == {"blue": paid, "red": -paid}


def test_an_illegal_action_forfeits():
    env = after([0, 0])
    assert env.rewards == {"red": -2, "blue": 2}
    assert env.infos["red"] == {"outcome": -1, "illegal_action": True}
    assert all(env.terminations.values())
