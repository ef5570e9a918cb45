"""The arena's statistics, on simulated players of known strength. `pytest -s` shows the rates."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import ndtri

from doublecross.arena.matches.blocks import Block
from doublecross.arena.matches.match import Tally
from doublecross.arena.stats.ratings import fit_ratings
from doublecross.arena.stats.sprt import BETTER, NOT_BETTER, UNDECIDED, Sprt
from doublecross.env import Board

BOARD = Board(2, 2)
KINDS = {
    "independent games": {},
    "draws": {"draws": 0.15},
    "openings that favour a seat": {"shared": -0.8},
    "openings that favour a player": {"shared": 0.6},
}


def expected(elo):
    return 1 / (1 + 10 ** (-np.asarray(elo) / 400))


def margins(rng, scores, games, draws=0.0, shared=0.0):
    """A player's margins, given its true scores as Blue and Red, and a pair's correlation."""
    luck = rng.multivariate_normal([0, 0], [[1, shared], [shared, 1]], games // 2)
    return (2 * (luck < ndtri(scores - draws / 2)) - 2 * (luck > ndtri(scores + draws / 2))).ravel()


def match(rng, scores, games, **kind):
    for_blue = margins(rng, scores, games, **kind) * np.tile([1, -1], games // 2)
    tally = Tally(BOARD)
    score = np.stack([2 + for_blue // 2, 2 - for_blue // 2], axis=1)
    tally.add(Block(np.zeros((games, 1), np.uint8), score, {}))
    return tally.result


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_matchs_intervals_cover_the_truth(kind):
    rng, draws, hits = np.random.default_rng(0), KINDS[kind].get("draws", 0), []
    for _ in range(1500):
        scores = expected(rng.uniform(-300, 300) + np.array([60, -60]))
        found = match(rng, scores, 2 * rng.integers(30, 200), **KINDS[kind]).to_json()
        both, blue = found["intervals"], found["seats"]["blue"]["intervals"]
        hits.append(
            [
                covers(both["score"], scores.mean()),
                covers(both["wins"], scores.mean() - draws / 2),
                covers(both["margin"], 4 * scores.mean() - 2),
                covers(blue["score"], scores[0]),
                covers(blue["margin"], 4 * scores[0] - 2),
            ]
        )
    rates = np.mean(hits, axis=0)
    print(f"{kind}: score, wins, margin, and as Blue score, margin: {rates.round(3)}")
    assert rates == pytest.approx(0.95, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_ratings_cover_the_truth(kind):
    rng, first_move, hits = np.random.default_rng(0), 60, []
    truth = {"a": 1500, "b": 1380, "c": 1560, "d": 1690}
    for _ in range(500):
        results = {}
        for a, b in combinations(truth, 2):
            scores = expected(truth[a] - truth[b] + np.array([first_move, -first_move]))
            results[a, b] = match(rng, scores, 200, **KINDS[kind])
        rated, blue = fit_ratings(results, {"a": 1500})
        hits += [covers(rated[name].interval, truth[name]) for name in "bcd"]
        hits.append(covers(blue.interval, first_move))
    print(f"{kind}: ratings and the first move: {np.mean(hits):.3f}")
    assert np.mean(hits) == pytest.approx(0.95, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "elo1", "alpha", "beta"),
    [
        ("independent games", 40, 0.05, 0.05),
        ("independent games", 200, 0.05, 0.05),
        ("draws", 40, 0.02, 0.1),
        ("openings that favour a seat", 40, 0.05, 0.05),
        ("openings that favour a player", 60, 0.05, 0.05),
    ],
)
def test_sprt_keeps_its_error_rates(kind, elo1, alpha, beta):
    rng, trials = np.random.default_rng(0), 1000
    for elo, wrong, allowed in ((0, BETTER, alpha), (elo1, NOT_BETTER, beta)):
        errors = games = 0
        for _ in range(trials):
            test = Sprt(0, elo1, alpha, beta)
            while test.verdict == UNDECIDED:
                games += test.weigh(margins(rng, expected([elo, elo]), 400, **KINDS[kind]))
            errors += test.verdict == wrong
        print(f"{kind}, 0 to {elo1}: {errors / trials} of {allowed}, in {games // trials} games")
        assert allowed / 4 < errors / trials < allowed + 2.5 * np.sqrt(allowed / trials)


def test_sprt_stops_at_the_same_pair_however_the_games_arrive():
    games = margins(np.random.default_rng(0), expected([80, 80]), 2000)
    at_once, by_pairs, taken = Sprt(), Sprt(), 0
    while by_pairs.verdict == UNDECIDED:
        taken += by_pairs.weigh(games[taken : taken + 2])
    assert (at_once.weigh(games), at_once.verdict) == (taken, BETTER)
