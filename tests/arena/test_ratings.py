import math
from itertools import combinations

import numpy as np
import pytest

from doublecross.arena import MatchResult
from doublecross.arena.ratings import fit_ratings


def result(wins_by_seat, games_a_seat):
    return MatchResult(np.array([[games_a_seat - wins, 0, wins] for wins in wins_by_seat]))


def test_three_wins_in_four_is_191_points():
    ratings = fit_ratings({(0, 1): result([7500, 7500], 10_000)}, anchor=1)
    assert ratings[0].elo == pytest.approx(1500 + 400 * math.log10(3), abs=0.1)
    assert (ratings[1].elo, ratings[1].interval) == (1500, (1500, 1500))


def test_without_an_anchor_the_mean_is_1500():
    low, high = fit_ratings({(0, 1): result([10, 20], 100)}, anchor=None)
    assert low.elo < 1400
    assert low.elo + high.elo == pytest.approx(3000)


def test_a_perfect_score_is_finite_and_grows_with_the_games():
    few, many = (fit_ratings({(0, 1): result([n, n], n)}, anchor=1)[0] for n in (5, 50_000))
    assert 1500 < few.elo < many.elo < many.interval[1] < 5000


def test_intervals_cover_known_strengths_despite_a_first_move_advantage():
    rng, truth, first_move, covered = np.random.default_rng(0), [1500, 1300, 1620, 1800], 150, []
    for _ in range(200):
        results = {}
        for a, b in combinations(range(4), 2):
            gaps = truth[a] - truth[b] + np.array([first_move, -first_move])
            results[a, b] = result(rng.binomial(150, 1 / (1 + 10 ** (-gaps / 400))), 150)
        rated = fit_ratings(results, anchor=0)
        covered += [rated[i].interval[0] <= truth[i] <= rated[i].interval[1] for i in (1, 2, 3)]
    assert 0.92 <= np.mean(covered) <= 0.98
