"""Rating the bots among a site's people, and then each person against those bots.

Whom people choose is evidence only for the first. A person's own rating rests on their results and
on one wide prior for everybody, so that a win can only raise it and a loss can only lower it.

Shapes: K bots, P people, G points of a grid of strengths.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

from doublecross.arena.players.bots import Bots, rate_bots
from doublecross.arena.players.results import Histories, Indices, Results, shares_on_dial
from doublecross.arena.stats.ratings import ELO_PER_LOGIT, Floats
from doublecross.core.progress import Progress

_LEAST_SPREAD = 400 / ELO_PER_LOGIT  # of the prior, which is otherwise a third of the ladder
_SPACING, _SPREADS = 0.08, 4  # of the grid, in log odds; and how far it reaches to each side
_PEOPLE_AT_ONCE = 2000


@dataclass(frozen=True)
class Fit:
    """In Elo. The mean of the bots that were played is their published mean."""

    bots: Floats  # [K]
    covariance: Floats  # [K, K]
    precision: Floats  # [K, K], before the mean is fixed
    bot_games: Floats  # [K]; a game on the dial is shared between its two bots
    order_lost: bool
    players: Floats  # [P]
    errors: Floats  # [P]
    player_games: Indices  # [P]
    best_wins: Floats  # [P]: the highest level that each has beaten, or 0


def fit_games(games: Histories, elos: Floats, progress: Progress) -> Fit:
    """`elos` are the bots' published ratings."""
    published = elos / ELO_PER_LOGIT
    settings, counts = np.unique(games.levels, return_counts=True)
    bot_games = counts @ shares_on_dial(settings, len(elos))
    bots = rate_bots(games, published, bot_games > 0, progress)
    cuts = pairwise([*games.starts[::_PEOPLE_AT_ONCE], len(games.people)])
    means, variances = np.hstack(
        [_rate_people(games.only(slice(*cut)), bots, published) for cut in cuts]
    )
    return Fit(
        bots=bots.ratings[:-1] * ELO_PER_LOGIT,
        covariance=bots.covariance * ELO_PER_LOGIT**2,
        precision=bots.precision / ELO_PER_LOGIT**2,
        bot_games=bot_games,
        order_lost=bots.order_lost,
        players=means * ELO_PER_LOGIT,
        errors=np.sqrt(variances) * ELO_PER_LOGIT,
        player_games=np.bincount(games.people),
        best_wins=np.maximum.reduceat(np.where(games.scores == 1, games.levels, 0), games.starts),
    )


def _rate_people(games: Histories, bots: Bots, published: Floats) -> tuple[Floats, Floats]:
    """Each person's posterior mean, and its variance with the bots' uncertainty added."""
    spread = max(np.ptp(published) / 3, _LEAST_SPREAD)
    z = np.arange(-_SPREADS, _SPREADS, _SPACING / spread)
    results = Results(games, len(published), (published.min() + published.max()) / 2 + spread * z)
    posterior = softmax(results.likelihood(bots.ratings) - z**2 / 2, axis=1)
    mean = posterior @ results.grid
    apart = results.grid - mean[:, None]

    wins = expit(results.odds(bots.ratings))
    follows = (results.played * ((posterior * apart) @ wins.T)) @ results.design[:, :-1]  # [P, K]
    variance = (posterior * apart**2).sum(1) + _SPACING**2 / 12
    return mean, variance + (follows @ bots.covariance * follows).sum(1)
