"""The choice of all the levels together: a pure function of the table's figures.

A ladder's cost adds up its risk of failing each test, and how far it is from the ideal.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np
from scipy.special import logit

from doublecross.arena.ladder.config import EVEN, STRONGEST, model_of
from doublecross.arena.ladder.criteria import Test, Tests, Values

# Costs, beside about 1 for a figure that is at its limit and 5 for one far beyond it.
_OFF_TARGET = 2.0  # for the square of a level's log odds against the player that it copies
_UNEVEN = 0.15  # for the square of the gap between two steps' log odds
_WEAKER_TOP = 15, 4  # for the square of its log odds behind the strongest, and for those log odds
_NO_RISE = 6.0  # for each standard error by which a step is too small: the order comes first
_SAME_BOT = 1e6


def choose(tests: Tests, options: Sequence[Mapping[int, float]]) -> list[int]:
    """The ladder of lowest cost, given each level's options and an extra cost for each option.

    This is the Viterbi algorithm: it keeps the cheapest way to each pair of neighbours.
    """
    bots = [np.array(list(each)) for each in options]
    everyone = np.unique(np.concatenate(bots))
    order = np.zeros((len(tests.figures.names),) * 2)
    order[np.ix_(everyone, everyone)] = _order_cost(tests, *np.ix_(everyone, everyone))
    own = [
        np.array([*handicaps.values()]) + _own_cost(tests, name, each)
        for name, each, handicaps in zip(tests.targets, bots, options, strict=True)
    ]
    # For each bot of the level below and each of this level: a cost [A, B], and a ladder [A, B, n].
    costs, ladders = own[0][None], bots[0][None, :, None]
    for at, target in enumerate(list(tests.targets.values())[:-1]):
        new = bots[at + 1]
        total = costs[..., None] + own[at + 1] + _step_cost(tests, *np.ix_(bots[at], new))
        for lower in np.moveaxis(ladders, 2, 0):
            total += order[:, new][lower]
        if target == EVEN:
            total += _evenness_cost(tests, *np.ix_(bots[at - 1], bots[at], new))
        costs, best = total.min(axis=0), total.argmin(axis=0)
        ladders = ladders[best, np.arange(len(best))[:, None]]
        ladders = np.dstack([ladders, np.broadcast_to(new, best.shape)])
    cheapest: list[int] = ladders[np.unravel_index(costs.argmin(), costs.shape)].tolist()
    return cheapest


def _own_cost(tests: Tests, name: str, bots: Values) -> Values:
    figures, cost = tests.figures, sum(map(_risk, tests.of_level(name, bots)))
    if model := model_of(tests.targets[name]):
        # A weak run may have to set it far lower, but nothing is worth setting it far higher.
        lead = logit(figures.against(bots, model)[0].clip(1e-4, 1 - 1e-4))
        return cost + _OFF_TARGET * np.maximum(lead, -np.sqrt(3)) ** 2
    if tests.targets[name] == STRONGEST:
        strength = _log_odds(tests, *np.ix_(bots, bots)).mean(axis=0)
        return cost + np.polyval([*_WEAKER_TOP, 0], strength.max() - strength)
    return cost


def _step_cost(tests: Tests, below: Values, bot: Values) -> Values:
    small, *others = tests.of_step(below, bot)
    return _NO_RISE * np.logaddexp(0, small.excess) + sum(map(_risk, others))


def _evenness_cost(tests: Tests, below: Values, bot: Values, above: Values) -> Values:
    gap = _log_odds(tests, below, bot) - _log_odds(tests, bot, above)
    return _risk(tests.of_evenness(below, bot, above)) + _UNEVEN * gap**2


def _order_cost(tests: Tests, lower: Values, bot: Values) -> Values:
    return _soft(_worst(tests.of_order(lower, bot))) + _SAME_BOT * (lower == bot)


def _log_odds(tests: Tests, lower: Values, upper: Values) -> Values:
    return logit(tests.figures.score[upper, lower].clip(1e-4, 1 - 1e-4))


def _worst(tests: Iterable[Test]) -> Values:
    return reduce(np.maximum, (test.excess - test.allowance for test in tests))


def _risk(test: Test) -> Values:
    return _soft(_worst([test]))


def _soft(excess: Values) -> Values:
    """The cost of a test: 0 well inside its limit.

    Beyond the limit it grows slowly, so that a ladder with one large miss beats a ladder with many
    small ones.
    """
    return 2 * np.log1p(np.logaddexp(0, 2.5 * np.minimum(excess, 1e3)))
