from types import SimpleNamespace

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.careless import CarelessAgent
from doublecross.agents.policy import policy_of
from doublecross.env import Board, DoublecrossError, Games, Positions

EMPTY = Games(Board(1, 2), 2).positions()


@pytest.mark.parametrize("spec", ["random", "easy", "medium", "hard", "Perfect @ 12"])
def test_stated_probabilities_are_those_of_the_moves_played(spec):
    agent, games, rng = load_agent(spec), Games(Board(3, 3), 2), np.random.default_rng(0)
    while not games.over.any():
        now = games.positions()
        for lines, lead, chances in zip(now.lines, now.lead, agent.probabilities(now), strict=True):
            copies = Positions(3, 3, np.tile(lines, (600, 1)), np.full(600, lead))
            shares = np.bincount(agent.act(copies, rng), minlength=24) / 600
            assert ((shares > 0) == (chances > 0)).all()
            assert abs(shares - chances).max() < 0.08
        games.play(load_agent("medium").act(now, rng))


def test_an_agent_that_states_none_is_sampled():
    first = SimpleNamespace(act=lambda positions, rng: positions.lines.argmin(axis=1))
    assert policy_of(first, EMPTY, np.random.default_rng(0)).tolist() == [[1] + [0] * 6] * 2


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (SimpleNamespace(act=lambda *_: np.array([0, -1])), "not free"),
        (SimpleNamespace(probabilities=lambda _: np.ones((2, 7))), "sum to 1"),
        (SimpleNamespace(probabilities=lambda _: np.ones((2, 1))), r"\[2, 7\]"),
    ],
)
def test_an_impossible_policy_is_refused(agent, cause):
    with pytest.raises(DoublecrossError, match=cause):
        policy_of(agent, EMPTY, np.random.default_rng(0))


def test_a_careless_agent_lapses_at_its_rate():
    capture = Positions(1, 2, np.tile([1, 0, 1, 0, 1, 0, 0], (4000, 1)), np.zeros(4000))
    moves = CarelessAgent(load_agent("hard"), 0.4).act(capture, np.random.default_rng(0))
    assert (moves == 5).mean() == pytest.approx(0.6 + 0.4 / 4, abs=0.03)
