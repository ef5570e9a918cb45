"""Selection, on simulated players whose true strengths are known."""

from dataclasses import dataclass, replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from doublecross.arena import selection
from doublecross.arena.candidates import Candidate
from doublecross.arena.ladder_config import TARGETS, LadderConfig
from doublecross.arena.tournament import quietly

SCRIPTED_ELO = {"Easy": 400, "Medium": 1150, "Hard": 1500}


@dataclass(frozen=True)
class Simulated:
    base: float
    temperature: float = 1.0
    drifted: bool = False

    @property
    def weights(self):
        return SimpleNamespace(board=None, step=self.base)

    @property
    def fingerprint(self):
        return self.base, self.temperature

    def at(self, temperature):
        return replace(self, temperature=temperature)


def elo(agent):
    if not isinstance(agent, Simulated):
        return SCRIPTED_ELO[agent.name]
    return agent.base - (400 if agent.temperature > 1 else 30) * np.log(agent.temperature)


def simulate(a, b, *, games, board, seed):
    gap = elo(a) - elo(b) - (500 if a.drifted and not isinstance(b, Simulated) else 0)
    chance, rng = 1 / (1 + 10 ** (-gap / 400)), np.random.default_rng(seed)
    margin = (gap + rng.normal(0, 20)) / 50
    return SimpleNamespace(score=rng.binomial(games, chance) / games, games=games, margin=margin)


@pytest.fixture
def choose(monkeypatch):
    monkeypatch.setattr(selection, "play_match", simulate)

    def run(strengths, drifted=()):
        candidates = [
            Candidate(Simulated(base, drifted=base in drifted), "run") for base in strengths
        ]
        config = LadderConfig(tuning_games=2000, refinements=6)
        picks = selection.Selection(candidates, config, (0,), quietly).choose(TARGETS)
        return [pick.agent for pick in picks]

    return run


def test_anchors_are_matched_and_steps_are_even_although_no_checkpoint_fits(choose):
    strengths = np.random.default_rng(0).permutation(np.arange(60, 2100, 230))
    levels = [elo(agent) for agent in choose(strengths)]
    top = elo(Simulated(1900, 0.3))
    assert levels == pytest.approx([400, 650, 900, 1150, *np.linspace(1500, top, 4)], abs=45)


def test_a_weak_run_gives_up_its_anchors_to_keep_the_order(choose):
    levels = [elo(agent) for agent in choose(range(0, 1300, 100))]
    assert all(upper - lower > 40 for lower, upper in pairwise(levels))
    assert levels[0] == pytest.approx(400, abs=45)


def test_a_checkpoint_that_has_forgotten_plain_play_is_left_out(choose):
    strengths = [*range(100, 1601, 150), 1750, 1900]
    assert 1750 in [agent.base for agent in choose(strengths)]
    assert 1750 not in [agent.base for agent in choose(strengths, drifted=[1750])]


def test_one_checkpoint_still_gives_eight_distinct_bots(choose):
    assert len({agent.fingerprint for agent in choose([200])}) == 8
