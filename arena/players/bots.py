"""Rating the bots among people who choose their own opponents.

The people are integrated out, because fitting each of them a number would stretch the ladder when
most have played little. All is in log odds. The parameters are the K bots' ratings, what it is
worth to be Blue, and those of `Choices`.

Shapes: N games, P people, D parameters.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.optimize import minimize

from doublecross.arena.players import order
from doublecross.arena.players.choices import Choices
from doublecross.arena.players.results import Histories, Results
from doublecross.arena.stats.ratings import ELO_PER_LOGIT, Floats
from doublecross.core.progress import Progress

FEWEST_GAMES = 200

_BOT_FROM_PUBLISHED, _SEAT = 200, 100  # standard deviations before any game, in Elo
_MISFIT_OF_BOT, _MISFIT_OF_SPAN = 15, 0.03  # the errors that no number of games removes
_MOST_GAIN = 2  # in precision, over comparing each person with themselves
_BEYOND, _SPACING = 6, 0.4  # of the grid of strengths
_LONGEST_RUN, _MOST_RUNS, _MOST_GAMES = 100, 4000, 50_000
_ROUNDS = (15, 50, 250)  # of the search, between new measures of the curvature
_USUAL_EVALUATIONS = 400
_NUDGE = 1e-5


class Bots(NamedTuple):
    """The bots that were played keep their published mean.

    Attributes:
        ratings: `[K + 1]`, with the first-move advantage last.
        precision: `[K, K]`, before their mean is fixed; 0 if the games were not used.
        order_lost: If so, the games say nothing of the bots.
    """

    ratings: Floats
    covariance: Floats  # [K, K]
    precision: Floats
    order_lost: bool = False


class _Model:
    def __init__(self, games: Histories, published: Floats, progress: Progress) -> None:
        grid = np.arange(published.min() - _BEYOND, published.max() + _BEYOND, _SPACING)
        self.results = Results(games, len(published), grid)
        self.choices = Choices(games, published, grid)
        self.prior_mean = np.concatenate([published, [0], self.choices.prior_mean])
        elos = np.array([*[_BOT_FROM_PUBLISHED] * len(published), _SEAT])
        self.prior_deviation = np.concatenate([elos / ELO_PER_LOGIT, self.choices.prior_deviation])
        self._rated, self._progress, self._evaluations = len(elos), progress, 0

    def log_evidence(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """The log evidence, and each person's posterior and part of the gradient, `[P, D]`."""
        self._evaluations += 1
        self._progress("fitting", min(self._evaluations / _USUAL_EVALUATIONS, 0.99))
        ratings, habits = np.split(parameters, [self._rated])
        evidence, posterior, gradients = self.choices.log_evidence(
            habits, self.results.likelihood(ratings)
        )
        return (
            evidence,
            posterior,
            np.hstack([self.results.gradients(ratings, posterior), gradients]),
        )

    def loss(self, step: Floats, start: Floats, axes: Floats) -> tuple[float, Floats]:
        """Minus the log posterior, and its gradient, a `step` along these `axes` from `start`."""
        parameters = start + axes @ step
        evidence, _, gradients = self.log_evidence(parameters)
        z = (parameters - self.prior_mean) / self.prior_deviation
        return float(z @ z / 2 - evidence), (z / self.prior_deviation - gradients.sum(0)) @ axes

    def axes(self, parameters: Floats) -> Floats:
        """`[D, D]`: directions in which the people's gradients are independent, and vary by 1."""
        gradients = self.log_evidence(parameters)[2]
        variance = gradients.T @ gradients + np.diag(self.prior_deviation**-2)
        axes: Floats = np.linalg.inv(np.linalg.cholesky(variance)).T
        return axes

    def curvature(self, parameters: Floats, axes: Floats) -> tuple[Floats, Floats]:
        """The curvature's eigenvalues and vectors along `axes`.

        They are near 1 if the model is true.
        """
        steps = _NUDGE * np.vstack([np.zeros(len(axes)), np.eye(len(axes))])
        here, *there = (self.loss(step, parameters, axes)[1] for step in steps)
        curvatures = (np.array(there) - here) / _NUDGE
        values, vectors = np.linalg.eigh((curvatures + curvatures.T) / 2)
        return abs(values).clip(0.2), vectors


def rate_bots(
    games: Histories, published: Floats, played: NDArray[np.bool_], progress: Progress
) -> Bots:
    """`played` is true for each bot that anyone played."""
    count = len(published)
    before = np.eye(count) * (_BOT_FROM_PUBLISHED / ELO_PER_LOGIT) ** 2
    # Adding the same to every bot and person changes no game, so that is taken out.
    centring = np.eye(count) - np.outer(played, played / played.sum())
    unmoved = Bots(np.append(published, 0), centring @ before @ centring.T, 0 * before)
    if len(games.people) < FEWEST_GAMES or played.sum() < 2:
        return unmoved

    games, in_order = order.restore(games)
    games = _sample_runs(games)
    model = _Model(games, published, progress)
    best = model.prior_mean
    for rounds in _ROUNDS:
        best = _search(model, best, rounds)

    posterior = model.log_evidence(best)[1]
    chances = model.results.chances(best[: count + 1], posterior, games)
    if not in_order and order.choices_follow_results(games, games.scores - chances):
        return unmoved._replace(order_lost=True)

    # No model of people's choices is exactly true, so use White's sandwich estimator (1982).
    axes = model.axes(best)
    curvatures, directions = model.curvature(best, axes)
    root = (axes @ directions / curvatures)[:count]
    most = _MOST_GAIN * model.results.within_people(chances, games) + np.linalg.inv(before)
    gaps, covariance = _no_surer_than(most, best[:count] - published, root @ root.T)
    stretch = _MISFIT_OF_SPAN * (published - published.mean())
    covariance += np.outer(stretch, stretch) + np.eye(count) * (_MISFIT_OF_BOT / ELO_PER_LOGIT) ** 2
    ratings = np.append(published + centring @ gaps, best[count])
    precision = np.asarray(np.linalg.inv(covariance), np.float64)
    return Bots(ratings, centring @ covariance @ centring.T, precision)


def _no_surer_than(precision: Floats, gaps: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Only people who play several levels show how far apart those are.

    Where the model claims to know much more than their games could tell, that rests on its
    assumptions alone, so the claim is given up.
    """
    shares, directions = eigh(precision, np.linalg.inv(covariance))
    shares = shares.clip(max=1)
    kept = directions @ (shares * np.linalg.solve(directions, gaps))
    return kept, directions / shares @ directions.T


def _search(model: _Model, start: Floats, rounds: int) -> Floats:
    options = {"maxiter": rounds, "maxcor": rounds, "gtol": 0.02, "ftol": 0}
    step, axes = np.zeros(len(start)), model.axes(start)
    found = minimize(model.loss, step, (start, axes), "L-BFGS-B", jac=True, options=options)
    best: Floats = start + axes @ found.x
    return best


def _sample_runs(games: Histories) -> Histories:
    """Cut long histories into runs, since people change. Of a large log, keep the longest runs."""
    run = np.cumsum(games.earlier % _LONGEST_RUN == 0) - 1
    lengths = np.bincount(run) + np.random.default_rng(0).random(run[-1] + 1)
    longest = np.argsort(-lengths)[:_MOST_RUNS]
    longest = longest[lengths[longest].astype(int).cumsum() <= _MOST_GAMES]
    kept = np.flatnonzero(np.isin(run, longest))
    return games.only(kept, run[kept])
