import numpy as np
import pytest

from doublecross.arena.stats.intervals import estimate_share


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda rng: rng.random(100) < 0.5, 0.5),
        (lambda rng: rng.random(400) < 0.99, 0.99),
        (lambda rng: rng.beta(0.2, 0.1, 400), 2 / 3),
        (lambda rng: rng.beta(2, 8, 400), 0.2),
    ],
)
def test_intervals_cover_the_truth_about_95_times_in_100(draw, truth):
    rng = np.random.default_rng(0)
    intervals = [estimate_share(draw(rng)).interval for _ in range(2000)]
    assert 0.935 < np.mean([low <= truth <= high for low, high in intervals]) < 0.985


def test_a_clean_sheet_still_leaves_doubt():
    assert estimate_share(np.ones(400)).interval == pytest.approx((0.9885, 1), abs=1e-4)
