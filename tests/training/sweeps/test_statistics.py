import numpy as np
import pytest
from scipy import stats

from doublecross.training.sweeps.statistics import Sample, difference

SWEEPS = 1000
SPREADS = {
    "normal": lambda rng, size, _: rng.normal(0.6, 0.04, size),
    "unequal": lambda rng, size, group: rng.normal(0.6, 0.08 if group else 0.01, size),
    "some never learn": lambda rng, size, _: (
        rng.normal(0.6, 0.01, size) - 0.3 * (rng.random(size) < 0.3)
    ),
    "all but perfect": lambda rng, size, _: rng.binomial(1000, 0.9995, size) / 1000,
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (5, 5), (8, 3), (5, 5, 5, 5)])
def test_with_no_real_difference_at_most_one_sweep_in_twenty_claims_one(spread, seeds):
    rng, claims = np.random.default_rng(49), 0
    groups = [SPREADS[spread](rng, (SWEEPS, n), group) for group, n in enumerate(seeds)]
    for sweep in zip(*groups, strict=True):
        baseline, *others = (Sample(scores, 1e-6) for scores in sweep)
        found = (difference(each, baseline, len(others)) for each in others)
        claims += any(each.verdict != "cannot tell" for each in found)
    # Where the smaller group has nearly all the spread the rate is 5% itself, so allow for luck.
    is_at_limit = spread == "unequal" and len(set(seeds)) > 1
    assert claims <= (stats.binom.ppf(0.99, SWEEPS, 0.05) if is_at_limit else 0.05 * SWEEPS)


def test_an_interval_is_students_over_the_seeds():
    scores = np.array([0.52, 0.61, 0.55, 0.58, 0.49])
    assert Sample(scores).interval == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval()
    )


def test_a_clear_difference_is_better_or_worse():
    low, high = Sample(np.array([0.5, 0.52, 0.51])), Sample(np.array([0.6, 0.63, 0.61]))
    found = difference(high, low, 1)
    assert (found.verdict, difference(low, high, 1).verdict) == ("better", "worse")
    assert 0 < found.interval[0] < found.mean == pytest.approx(0.31 / 3)


def test_seeds_that_agree_more_closely_than_their_games_allow_prove_nothing():
    low, high = (Sample(np.full(3, score), 0.25 / 100) for score in (0.5, 0.53))
    assert difference(high, low, 1).verdict == "cannot tell"


def test_the_seeds_that_it_asks_for_mostly_settle_it():
    rng, shape = np.random.default_rng(0), np.array([-1, 0, 1])  # whose deviation is 1
    first = difference(Sample(0.53 + 0.03 * shape), Sample(0.5 + 0.03 * shape), 1)
    again = rng.normal([[0.53], [0.5]], 0.03, (500, 2, 3 + first.more_seeds))
    settled = [difference(*map(Sample, each), 1).verdict == "better" for each in again]
    assert first.verdict == "cannot tell" and 0.75 < np.mean(settled) < 0.9
