"""Rating people and bots together, where people choose their own opponents.

A game is a coin toss with log odds `player - bot + seat`, and a setting of the dial lies between
its two bots. Each player is drawn from a normal distribution whose mean depends freely on the mix
of bots that they chose (Mundlak, 1978). So who chooses a bot says nothing of that bot's strength:
only people who played several do. The players are integrated out by Gauss-Hermite quadrature,
because fitting each of them a number would stretch the ladder when most have played little.

All is in log odds. The parameters are the K bots, what it is worth to be Blue, the mean of those
who choose each bot, and the log of the players' spread.

Shapes: P players, C cells (one player's games at one level and seat), Q nodes, D parameters.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logsumexp

from doublecross.arena.players.log import Log
from doublecross.arena.progress import Progress
from doublecross.arena.stats.ratings import ELO_PER_LOGIT, Floats

# What is believed before any game, as standard deviations in Elo:
_BOT_FROM_PUBLISHED, _CHOOSERS_FROM_BOT, _SEAT = 300, 400, 100
_USUAL_SPREAD = 200  # give or take a factor of e
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(11)
_CELLS_AT_ONCE = 20_000
_USUAL_ROUNDS = 10


@dataclass(frozen=True)
class Fit:
    """In Elo. The mean of the bots that were played is their published mean."""

    bots: Floats  # [K]
    covariance: Floats  # [K, K]
    bot_games: Floats  # [K]; a game on the dial is shared between its two bots
    players: Floats  # [P]
    errors: Floats  # [P]
    player_games: NDArray[np.int64]  # [P]


class _Block:
    """The cells of some players, sorted by player."""

    def __init__(self, cells: Floats, count: int) -> None:
        player, level, seat, self.games, self.points = cells
        self.player = (player - player[0]).astype(np.int64)
        self.starts = np.flatnonzero(np.diff(self.player, prepend=-1))
        rows, lower = np.arange(len(level)), level.astype(np.int64) - 1
        upper, fraction = np.minimum(lower + 1, count - 1), level % 1
        terms = np.concatenate([fraction - 1, -fraction, seat])
        rows, columns = np.tile(rows, 3), np.concatenate([lower, upper, np.full(len(seat), count)])
        self.design = csr_array((terms, (rows, columns)), (len(level), count + 1))  # [C, K + 1]
        each = self.player[rows] * (count + 1) + columns
        self.by_player = csr_array(
            (terms, (each, rows)), (len(self.starts) * (count + 1), len(level))
        )
        self.modes: Floats | None = None

    def played(self) -> Floats:
        """`[P, K]`: games against each bot."""
        games: Floats = -(self.by_player @ self.games).reshape(len(self.starts), -1)[:, :-1]
        return games

    def summed(self, by_cell: Floats) -> Floats:
        return np.add.reduceat(by_cell, self.starts)


class _Posterior:
    """Each player's rating given their games, at the nodes around its mode."""

    def __init__(self, block: _Block, parameters: Floats) -> None:
        self.block, self.shares = block, block.played()
        self.shares /= self.shares.sum(1, keepdims=True)
        count = self.shares.shape[1]
        offset = block.design @ parameters[: count + 1]
        mean, self.spread = self.shares @ parameters[count + 1 : -1], np.exp(parameters[-1])
        mode, width = self._mode(offset, mean)

        self.nodes = mode[:, None] + width[:, None] * _NODES  # [P, Q]
        self.z = (self.nodes - mean[:, None]) / self.spread
        odds = self.nodes[block.player] + offset[:, None]  # [C, Q]
        self.wins, games, points = expit(odds), block.games[:, None], block.points[:, None]
        logs = block.summed(games * log_expit(odds) - (games - points) * odds) - self.z**2 / 2
        logs += np.log(_WEIGHTS) + _NODES**2 / 2 + np.log(width / self.spread)[:, None]
        self.evidence = logsumexp(logs, axis=1)
        self.weights = np.exp(logs - self.evidence[:, None])

        by_bot = (block.by_player @ (points - games * self.wins)).reshape(len(mode), count + 1, -1)
        by_mean = self.shares[:, :, None] * (self.z / self.spread)[:, None]
        self.slopes = np.concatenate([by_bot, by_mean, self.z[:, None] ** 2 - 1], 1)  # [P, D, Q]

    def _mode(self, offset: Floats, mean: Floats) -> tuple[Floats, Floats]:
        block, precision = self.block, self.spread**-2
        mode = mean if block.modes is None else block.modes
        for _ in range(100):
            wins = expit(mode[block.player] + offset)
            curvature = block.summed(block.games * wins * (1 - wins)) + precision
            step = (
                block.summed(block.points - block.games * wins) - (mode - mean) * precision
            ) / curvature
            block.modes = mode = mode + step.clip(-1, 1)
            if abs(step).max() < 1e-4:
                break
        return mode, curvature**-0.5

    def derivatives(self) -> tuple[Floats, Floats]:
        """The gradient of the log evidence, and its curvature by Louis's identity (1982)."""
        block, weights, count = self.block, self.weights, self.shares.shape[1]
        each = np.einsum("pdq,pq->pd", self.slopes, weights)
        scaled = (
            (self.slopes * np.sqrt(weights)[:, None]).transpose(1, 0, 2).reshape(each.shape[1], -1)
        )
        curvature = each.T @ each - scaled @ scaled.T
        variance = block.games * (weights[block.player] * self.wins * (1 - self.wins)).sum(1)
        curvature[: count + 1, : count + 1] += block.design.T @ (block.design * variance[:, None])
        curvature[count + 1 : -1, count + 1 : -1] += self.shares.T @ self.shares / self.spread**2
        mixed = 2 * each[:, count + 1 : -1].sum(0)
        curvature[count + 1 : -1, -1] += mixed
        curvature[-1, count + 1 : -1] += mixed
        curvature[-1, -1] += 2 * (weights * self.z**2).sum()
        return each.sum(0), curvature

    def ratings(self, covariance: Floats) -> tuple[Floats, Floats]:
        """Each player's mean, and its variance with that of the parameters added."""
        mean = (self.weights * self.nodes).sum(1)
        apart = self.nodes - mean[:, None]
        follows = np.einsum("pdq,pq->pd", self.slopes, self.weights * apart)
        return mean, (self.weights * apart**2).sum(1) + (follows @ covariance * follows).sum(1)


def fit_log(log: Log, published: Floats, progress: Progress) -> Fit:
    count, blocks = len(published), list(_blocks(log, len(published)))
    expected, precision = _prior(published / ELO_PER_LOGIT)

    @lru_cache(maxsize=2)
    def loss(packed: bytes) -> tuple[float, Floats, Floats]:
        parameters, rounds = np.frombuffer(packed), loss.cache_info().misses
        progress("fitting", rounds / (rounds + _USUAL_ROUNDS))
        gradient, curvature = precision @ (parameters - expected), precision.copy()
        value = float((parameters - expected) @ gradient / 2)
        for block in blocks:
            posterior = _Posterior(block, parameters)
            slope, bend = posterior.derivatives()
            value -= float(posterior.evidence.sum())
            gradient, curvature = gradient - slope, curvature + bend
        return value, gradient, curvature

    best = minimize(
        lambda x: loss(x.tobytes())[:2],
        expected,
        jac=True,
        hess=lambda x: loss(x.tobytes())[2],
        method="trust-exact",
        options={"gtol": 1e-3 * len(log.players) ** 0.5, "maxiter": 30},
    ).x

    games = sum(block.played().sum(0) for block in blocks) + np.zeros(count)
    played = games > 0
    # Adding the same to every bot and player changes no game, so that is taken out.
    moves_along = np.concatenate([played, [0], played, [0]])
    centring = np.eye(len(best)) - np.outer(
        moves_along, np.pad(played / played.sum(), (0, count + 2))
    )
    bends, axes = np.linalg.eigh(loss(best.tobytes())[2])
    covariance = centring @ (axes / abs(bends) @ axes.T) @ centring.T
    best = expected + centring @ (best - expected)
    means, variances = np.hstack([_Posterior(block, best).ratings(covariance) for block in blocks])
    return Fit(
        bots=best[:count] * ELO_PER_LOGIT,
        covariance=covariance[:count, :count] * ELO_PER_LOGIT**2,
        bot_games=games,
        players=means * ELO_PER_LOGIT,
        errors=np.sqrt(variances) * ELO_PER_LOGIT,
        player_games=np.bincount(log.players),
    )


def _prior(published: Floats) -> tuple[Floats, Floats]:
    """The parameters' mean and precision."""
    count = len(published)
    expected = np.concatenate([published, [0], published, [np.log(_USUAL_SPREAD / ELO_PER_LOGIT)]])
    contrasts = np.eye(len(expected))
    contrasts[count + 1 : -1, :count] = -np.eye(count)
    elos = [*[_BOT_FROM_PUBLISHED] * count, _SEAT, *[_CHOOSERS_FROM_BOT] * count, ELO_PER_LOGIT]
    contrasts *= ELO_PER_LOGIT / np.array(elos)[:, None]
    return expected, contrasts.T @ contrasts


def _blocks(log: Log, count: int) -> Iterator[_Block]:
    order = np.lexsort((log.seats, log.levels, log.players))
    keys = np.stack([np.asarray(column)[order] for column in (log.players, log.levels, log.seats)])
    starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    points = np.add.reduceat(np.asarray(log.scores, np.float64)[order], starts)
    cells = np.vstack([keys[:, starts], np.diff(starts, append=len(order)), points])
    cuts = np.unique(np.searchsorted(cells[0], cells[0, ::_CELLS_AT_ONCE]))
    for start, end in pairwise([*cuts, len(starts)]):
        yield _Block(cells[:, start:end], count)
