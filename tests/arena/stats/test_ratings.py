import math

import numpy as np
import pytest

from doublecross.arena import MatchResult
from doublecross.arena.stats.ratings import connected_groups, fit_ratings
from doublecross.env import DoublecrossError


def result(wins_by_seat, games_a_seat):
    return MatchResult(np.array([[games_a_seat - wins, 0, wins] for wins in wins_by_seat]))


def test_three_wins_in_four_is_191_points():
    ratings, first_move = fit_ratings({("a", "b"): result([7500, 7500], 10_000)}, {"b": 1500})
    assert ratings["a"].elo == pytest.approx(1500 + 400 * math.log10(3), abs=0.1)
    assert (ratings["b"].elo, ratings["b"].interval, first_move.elo) == (1500, (1500, 1500), 0)


def test_without_an_anchor_the_mean_is_1500():
    low, high = fit_ratings({("a", "b"): result([10, 20], 100)}, {})[0].values()
    assert low.elo < 1400
    assert low.elo + high.elo == pytest.approx(3000)


def test_a_perfect_score_is_finite_and_grows_with_the_games():
    few, many = (
        fit_ratings({("a", "b"): result([n, n], n)}, {"b": 1500})[0]["a"] for n in (5, 50_000)
    )
    assert 1500 < few.elo < many.elo < many.interval[1] < 5000


def test_a_newcomer_is_rated_among_fixed_players():
    results = {("new", "low"): result([750, 750], 1000), ("new", "high"): result([250, 250], 1000)}
    ratings, _ = fit_ratings(results, {"low": 1000, "high": 1382})
    assert [rating.elo for rating in ratings.values()] == [1191, 1000, 1382]


def test_a_pool_that_is_not_connected_is_told_apart():
    even, sweep = result([5, 5], 10), result([10, 10], 10)
    apart = {("a", "b"): even, ("c", "d"): even}
    assert sorted(connected_groups(apart | {("b", "c"): sweep})) == [["a", "b"], ["c", "d"]]
    assert len(connected_groups(apart | {("b", "c"): sweep, ("d", "a"): sweep})) == 1
    with pytest.raises(DoublecrossError, match="no game connects c, d"):
        fit_ratings(apart, {"a": 1500})
