"""How often the verdicts are right, on simulated players."""

import pytest
from simulation import FAULTS, Simulated, elo_for, rated

from doublecross.arena.ladder.config import LadderConfig

NEARLY_OFF = {"Zhao": Simulated.of(1150 + elo_for(0.595), "gives_three", 0.009)}


def missed(ladder):
    return [level.name for level in ladder.levels if not level.target_met]


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault):
    name, bots = FAULTS[fault]
    assert sum(name in missed(rated(bots, seed)) for seed in range(20)) >= 19


@pytest.mark.slow
def test_a_ladder_that_is_just_inside_its_limits_is_not_marked_by_luck():
    assert [missed(rated(NEARLY_OFF, seed)) for seed in range(15)] == [[]] * 15


def test_only_doubtful_tests_get_more_games_and_never_more_than_the_cap():
    ladder = rated(NEARLY_OFF, 0)
    games = {pair: each["games"] for pair, each in ladder.pairs.items()}
    assert 400 < games["Zhao", "Medium"] == ladder.levels[3].habits["games"] <= 4000
    assert sum(count > 400 for count in games.values()) < 8


def test_a_miss_is_data():
    [miss] = rated(FAULTS["a level 15 points off its target"][1], 0).levels[3].misses
    assert (miss["test"], miss["limit"], miss["concerns"]) == ("target", 0.6, ["Zhao"])
    assert miss["figure"] == pytest.approx(0.65, abs=0.06)


@pytest.mark.parametrize("games", [8, 21])
def test_a_budget_is_kept_and_too_few_games_are_no_miss(games):
    ladder = rated(NEARLY_OFF, 1, LadderConfig().scaled(games))
    assert {pair["games"] for pair in ladder.pairs.values()} == {games}
    assert not missed(ladder)
    assert "Zhao" in {doubt["level"] for doubt in ladder.doubts}


def test_a_gross_fault_is_missed_even_on_few_games():
    bots = {"Juno": Simulated.of(1500, "passes_box", 0.6)}
    assert missed(rated(bots, 0, LadderConfig().scaled(20))) == ["Juno"]
