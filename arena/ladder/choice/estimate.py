"""Filling in the table: a figure for every bot and pair, from the games of bots like them.

Scores come from a Gaussian process on log odds. A pair's log odds are the gap between two ratings,
plus a part that is the pair's own, because Elo does not add up in this game. Bots that are alike
have like ratings and like parts. A pair's own games soon outweigh all that.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import expit, logit

from doublecross.agents.network.bot_files import main_network
from doublecross.arena.games.habits import ALL_HABITS
from doublecross.arena.ladder.choice.pool import Candidate
from doublecross.arena.ladder.criteria import Figures
from doublecross.arena.ladder.games.panel import PREDICTABLE
from doublecross.arena.ladder.games.table import Table
from doublecross.arena.stats.ratings import ELO_PER_LOGIT

Floats = NDArray[np.float64]

NOMINAL_GAMES = 400
"""An estimate is judged as if so many games had given it."""

# Prior variances, in log odds.
_RATINGS = 100.0
_DRIFT = 1.0  # of a rating, for each unit of distance between two networks
_BEND = 0.3  # of a mix's rating, from the mean of its parts'
_PAIRS_OWN = 0.15
_STYLE = 10  # times that, against a fixed opponent, whose play is unlike any network's

_MODEL_GAMES = 64  # the model's estimate counts as this many games, beside a pair's real ones
_NEWTON_STEPS = 4
_ELO_ERROR = 30


def estimate(table: Table, bots: Mapping[Candidate, float | None], opponents: list[str]) -> Figures:
    """The figures of `bots` by their fingerprints, of any networks in them, and of `opponents`.

    Each bot comes with the share of free boxes that it passes over, if that is known.
    """
    parts = {bot: bot.parts() for bot in bots}
    networks = list(dict.fromkeys(part for own in parts.values() for part in own))
    mixes = [bot for bot, own in parts.items() if bot not in own]
    figures = Figures([*opponents, *(bot.fingerprint for bot in (*networks, *mixes))])

    size, pure = len(figures.names), len(opponents) + len(networks)
    shares = np.eye(size, pure)  # [P, pure]: who each player is a mix of
    for row, mix in enumerate(mixes, pure):
        for part, share in parts[mix].items():
            shares[row, figures.place[part.fingerprint]] = share
    distance = np.where(np.eye(pure), 0, np.inf)
    distance[len(opponents) :, len(opponents) :] = _distances(networks)
    scale = max(table.board.num_boxes / 25, 1)  # on a larger board, skill counts for more
    _fit_scores(figures, table, *_kernels(shares, distance, len(opponents), scale))
    box_misses = {bot.fingerprint: share for bot, share in bots.items()}
    _fill_the_rest(figures, table, box_misses, shares, distance)
    return figures


def _distances(networks: Sequence[Candidate]) -> Floats:
    """`[N, N]` distances between networks. A factor of e in steps, or of √e in temperature, is 1.

    Networks of different runs are far apart.
    """
    labels = [n.run if n.is_checkpoint else id(main_network(n.agent).weights) for n in networks]
    series = np.array(labels, str)
    places = np.log([(each.step + 1, each.temperature**2) for each in networks])
    apart = abs(places[:, None] - places).sum(axis=2)
    return np.where(series[:, None] == series, apart, np.inf)


def _kernels(shares: Floats, distance: Floats, fixed: int, scale: float) -> tuple[Floats, Floats]:
    """`[P, P]` each: the prior covariance of the ratings, and how alike players' own parts are."""
    bend, used = 2 - 2 * (shares**2).sum(axis=1), (shares > 0).astype(float)
    near = np.exp(-cdist(shares, shares, "cityblock")) * (used @ used.T > 1)
    mixes = np.outer(bend, bend) * near  # a mix is more than the mean of its networks
    ratings = shares @ (_RATINGS * np.exp(-distance * _DRIFT / (2 * _RATINGS))) @ shares.T
    alike = shares @ np.exp(-distance) @ shares.T + mixes
    alike[:fixed, :fixed] *= _STYLE
    return scale * (ratings + _BEND * mixes), np.sqrt(scale * _PAIRS_OWN) * alike


def _fit_scores(figures: Figures, table: Table, ratings: Floats, alike: Floats) -> None:
    played = {pair: result for pair, result in table.results.items() if pair[1] != PREDICTABLE}
    a, b = np.array([[figures.place[name] for name in pair] for pair in played]).T
    counts = np.array([result.by_seat for result in played.values()]).swapaxes(0, 1)
    counts = np.concatenate([counts.sum(axis=0, keepdims=True), counts])  # [3, pairs, 3]
    points, games = counts @ (1, 0.5, 0), counts.sum(axis=2)

    gaps = ratings[:, a] - ratings[:, b]  # [P, pairs]
    prior = gaps[a] - gaps[b] + alike[a][:, a] * alike[b][:, b] - alike[a][:, b] * alike[b][:, a]
    odds = logit((points[0] + 0.5) / (games[0] + 1))
    for _ in range(_NEWTON_STEPS):  # towards the likeliest log odds, as in logistic regression
        chance = expit(odds).clip(1e-3, 1 - 1e-3)
        noise = 1 / (games[0] * chance * (1 - chance))
        seen = odds + ((points[0] - games[0] * expit(odds)) * noise).clip(-3, 3)
        odds = prior @ (weights := np.linalg.solve(prior + np.diag(noise), seen))
    rating, own = gaps @ weights, (alike[:, a] * weights) @ alike[b]
    figures.elo, figures.elo_error[:] = rating * ELO_PER_LOGIT, _ELO_ERROR
    figures.games[:] = figures.habit_games[:] = NOMINAL_GAMES

    total, count = np.zeros((2, *own.shape))
    total[a, b], count[a, b] = points[0], games[0]
    total += count.T - total.T + _MODEL_GAMES * expit(rating[:, None] - rating + own - own.T)
    figures.score = total / (count + count.T + _MODEL_GAMES)
    # A pair that has played is judged from each seat by its own games. Any other is a rough guess.
    figures.seat_score[0], figures.seat_games[0] = figures.score, NOMINAL_GAMES / 4
    figures.seat_score[:, a, b] = points / games.clip(min=1)
    figures.seat_games[:, a, b] = games


def _fill_the_rest(
    figures: Figures,
    table: Table,
    box_misses: Mapping[str, float | None],
    shares: Floats,
    distance: Floats,
) -> None:
    """A bot without games takes a figure from the nearest networks, or a mix from its parts."""
    pure, nearness = len(distance), 1 / (distance + 1e-3) ** 2

    def filled(values: Sequence[float | None], usual: float) -> Floats:
        own = np.array(values, float)  # None becomes NaN
        weights = nearness * ~np.isnan(own[:pure])
        near = (weights @ np.nan_to_num(own[:pure]) + usual) / (weights.sum(axis=1) + 1)
        return np.where(np.isnan(own), shares @ near, own)

    counted = [table.habits(name) for name in figures.names]
    figures.habits = {key: filled([own.get(key) for own in counted], 0) for key in ALL_HABITS}
    figures.box_misses = filled([box_misses.get(name) for name in figures.names], 0)
    distinct = {a: result.distinct for (a, b), result in table.results.items() if b == PREDICTABLE}
    figures.distinct = filled([distinct.get(name) for name in figures.names], 1)
