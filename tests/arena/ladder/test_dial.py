import numpy as np
import pytest
from scipy.special import expit

from doublecross.agents import load_agent
from doublecross.agents.mixture import Mixture, quickened
from doublecross.arena.ladder.dial import _TRIED, even_weights
from doublecross.arena.ladder.directory import Ladder
from doublecross.env import Board, Positions
from doublecross.export.parity import varied_positions

POSITIONS = varied_positions(Board(), 30)


@pytest.mark.parametrize("curve", [lambda w: w, lambda w: w**2, lambda w: np.log2(1 + w)])
def test_the_weights_divide_a_step_evenly_whatever_its_curve(curve):
    weights = even_weights([expit(2.2 * curve(w)) for w in _TRIED], [2000] * len(_TRIED))
    assert curve(np.array(weights)) == pytest.approx(np.arange(1, 8) / 8, abs=0.02)


def test_a_step_lost_in_the_noise_is_not_calibrated():
    assert even_weights([0.52] * len(_TRIED), [100] * len(_TRIED)) == []


@pytest.mark.parametrize("spec", ["level4.5", " Level 4,50", "shipped:LEVEL4.5"])
def test_a_setting_mixes_its_neighbours_by_the_ladders_weight(spec):
    weight = Ladder.shipped().dial[3][3]
    low, high = (load_agent(name).probabilities(POSITIONS) for name in ("zhao", "juno"))
    mixed = load_agent(spec).probabilities(POSITIONS)
    assert abs(weight - 0.5) > 0.005
    np.testing.assert_allclose(mixed, (1 - weight) * low + weight * high, atol=1e-6)


def test_a_whole_number_is_that_level_and_every_setting_is_its_own_bot():
    specs = "zhao", "level4.0", "orion", "level8.00", "level4.25", "level4.26"
    assert len({load_agent(spec).fingerprint for spec in specs}) == 4


def test_a_ladder_without_a_dial_mixes_by_the_fraction(fixtures):
    assert load_agent(f"{fixtures / 'ladder-v1-missed'}:level2.25").shares == (0.75, 0.25)


def test_calibration_plays_the_policy_that_it_calibrates():
    mix = Mixture(tuple(map(load_agent, ("random", "medium", "easy"))), (0.5, 0.3, 0.2))
    lines = np.tile([1, 0, 1, 0, 1, 0, 0], (4000, 1))
    positions = Positions(1, 2, lines, np.zeros(len(lines)))
    drawn = np.bincount(quickened(mix).act(positions, np.random.default_rng(0))) / len(lines)
    assert drawn == pytest.approx(mix.probabilities(positions)[0], abs=0.025)
