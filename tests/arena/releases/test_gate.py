"""The comparison's two error rates, on simulated players."""

import pytest
from simulation import Simulated, compared, elo_for


def verdicts(comparison):
    return {level.name: level.verdict for level in comparison.failures}


@pytest.mark.slow
def test_a_release_that_is_as_good_fails_in_two_percent_of_tries_at_most():
    assert sum(not compared({}, seed).passed for seed in range(200)) <= 4


@pytest.mark.slow
def test_a_top_level_that_scores_36_percent_fails_every_time():
    weak = {"Orion": Simulated.of(2100 + elo_for(0.36))}
    assert {verdicts(compared(weak, seed)).get("Orion") for seed in range(200)} == {"weaker"}


@pytest.mark.parametrize(
    ("name", "bot", "verdict"),
    [
        ("Orion", Simulated.of(2500), None),
        ("Orion", Simulated.of(2100 + elo_for(0.42)), "weaker"),
        ("Halley", Simulated.of(650 + elo_for(0.43)), None),
        ("Halley", Simulated.of(650 + elo_for(0.64)), "stronger"),
        ("Halley", Simulated.of(650, "passes_box", 0.9), None),  # a beginner has every habit
        ("Juno", Simulated.of(1500, "passes_box", 0.03), "worse habits"),
        ("Orion", Simulated.of(2100, "gives_three", 0.05), "worse habits"),
        ("Nova", Simulated.of(900), None),
    ],
)
def test_each_level_has_its_own_bounds(name, bot, verdict):
    assert verdicts(compared({name: bot}, 0)) == ({name: verdict} if verdict else {})


def test_it_stops_once_it_is_clear():
    levels = compared(
        {"Orion": Simulated.of(1500), "Lyra": Simulated.of(1700 + elo_for(0.6))}, 0
    ).levels
    assert (levels[7].games, levels[5].games) == (200, 4000)


def test_too_few_games_pass_nothing():
    assert set(verdicts(compared({}, 0, games=20)).values()) == {"too few games"}
