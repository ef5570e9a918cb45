"""How people choose their opponents, and what that says of their strength.

A choice that follows from earlier results says nothing more than those results do. One that follows
a person's own sense of their level does. Taking the first kind for the second stretches a ladder,
and the reverse shrinks it, so a site is fitted as a mixture of three kinds of person: those who
go by their sense, those who go by their results, and those who use both.

Within a kind, each change of level is normal around a linear function of three things: the person's
history, their sense of their own level, and a liking of their own for hard or easy games. Their
sense is a function of their strength, which is fitted too. Levels are counted from the middle one.

Shapes: N games, P people, M kinds, G points of the grid, F features of a history.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import log_expit, log_softmax, softmax

from doublecross.arena.players.results import Histories
from doublecross.arena.stats.ratings import Floats

# In levels. However exactly a rule is kept, the fit must not hang on how well it is described;
# and a kind that goes by its sense must not be so exact that it can pass for a rule.
_LEAST_NOISE, _LEAST_NOISE_OF_SENSE, _LEAST_LIKING, _LEAST_FIRST_NOISE = 0.15, 0.35, 0.15, 0.3
_LARGEST_LOG = 20  # a line search may try any value, and must not overflow
_SPLINES, _ROUGHNESS = 20, 3.5  # of the population's log density


class _Kind(NamedTuple):
    """One kind's parameters, or an array for each. The first F are weights of `_features`."""

    always: float = 0
    last_level: float = 0
    up_on_win: float = 0
    down_on_loss: float = 0
    to_estimate: float = 0
    sense: float = 0
    log_noise: float = -2
    log_liking: float = -2
    first: float = -1
    first_sense: float = 0
    log_first_noise: float = 0.3


_F = _Kind._fields.index("sense")
_KINDS = (  # where the search starts; a kind that starts without a sense never gains one
    _Kind(last_level=-1, sense=1, log_noise=-0.4, first=0, first_sense=1, log_first_noise=-0.4),
    _Kind(last_level=-0.2, up_on_win=0.2, down_on_loss=0.2, sense=0.2, log_noise=-1, first_sense=1),
    _Kind(up_on_win=1, down_on_loss=1),
)
_HAS_SENSE = np.array([kind.sense > 0 for kind in _KINDS])
_PRIOR_DEVIATION = _Kind(*[1] * len(_Kind._fields))._replace(first=3)


class Choices:
    """Its parameters are each kind's, then the sense's, then the population's.

    Attributes:
        prior_mean, prior_deviation: Of those parameters.
    """

    def __init__(self, games: Histories, published: Floats, grid: Floats) -> None:
        count = len(published)
        rising = np.maximum.accumulate(published) + 1e-3 * np.arange(count)
        dial = np.arange(count, dtype=np.float64) - (count - 1) / 2
        levels = games.levels - (count + 1) / 2
        features = _features(games, levels, _estimates(games, rising, dial, grid), dial[-1])
        self._first, self._later = levels[games.starts], np.bincount(games.people) - 1
        self._sums = games.by_person(features)  # [P, 1 + F]
        self._squares = np.stack([games.by_person(features * f[:, None]) for f in features.T], 1)

        knots = np.array([rising[0] - 2.5, *rising, rising[-1] + 2.5])
        self._sense = np.stack([np.interp(grid, knots, row) for row in np.eye(len(knots))], 1)
        self._bell, self._population = _population(grid)
        terms = self._population.shape[1]
        self.prior_mean = np.concatenate(
            [np.ravel(_KINDS), dial[:1], dial, dial[-1:], np.zeros(terms)]
        )
        deviations = [
            _PRIOR_DEVIATION if has else _PRIOR_DEVIATION._replace(sense=1e-3) for has in _HAS_SENSE
        ]
        self.prior_deviation = np.concatenate(
            [np.ravel(deviations), np.full(len(knots), 0.3), np.ones(terms)]
        )

    def log_evidence(self, parameters: Floats, results: Floats) -> tuple[float, Floats, Floats]:
        """Add the choices to `results`, the `[P, G]` log likelihood of each strength.

        Returns:
            The log evidence; each person's posterior `[P, G]`; and each one's part of the gradient.
        """
        table, knots, weights = np.split(parameters, [np.size(_KINDS), -self._population.shape[1]])
        columns = table.reshape(len(_KINDS), -1).T
        kind, sense = dict(zip(_Kind._fields, columns, strict=True)), self._sense @ knots
        noise, liking, first_noise = (
            np.exp(2 * kind[f"log_{name}"].clip(max=_LARGEST_LOG))
            for name in ("noise", "liking", "first_noise")
        )

        # What a history leaves unexplained: its mean measures the sense, and the rest is noise.
        any_later, later = (self._later > 0)[:, None], self._later.clip(1)[:, None]
        residual = np.vstack([np.ones(len(_KINDS)), -columns[:_F]])
        mean, products = self._sums @ residual / later, self._squares @ residual
        scatter = (products * residual).sum(1) - later * mean**2
        within = noise + np.where(_HAS_SENSE, _LEAST_NOISE_OF_SENSE, _LEAST_NOISE) ** 2
        between = within / later + liking + _LEAST_LIKING**2
        measures = (
            _Measure(mean, kind["sense"], any_later / between),
            _Measure(
                self._first[:, None] - kind["first"],
                kind["first_sense"],
                1 / (first_noise + _LEAST_FIRST_NOISE**2),
            ),
        )
        constant = np.log(measures[1].precision) - any_later * np.log(between)
        constant -= (later - 1) * np.log(within) + scatter / within
        constant -= sum(m.precision * m.value**2 for m in measures)
        linear = sum(m.precision * m.value * m.load for m in measures)
        square = sum(m.precision * m.load**2 for m in measures)
        powers = np.stack([np.ones(len(sense)), sense, sense**2])
        prior = log_softmax(self._bell + self._population @ weights)

        terms = np.stack([constant / 2, linear, -square / 2], 2)  # [P, M, 3]
        joint = (terms.reshape(-1, 3) @ powers).reshape(*constant.shape, -1)  # [P, M, G]
        joint += prior.reshape(len(_KINDS), -1) + results[:, None]
        most = joint.max((1, 2), keepdims=True)
        np.exp(np.maximum(joint - most, -50, out=joint), out=joint)
        total = joint.sum((1, 2), keepdims=True)
        joint /= total

        moments = (joint.reshape(-1, len(sense)) @ powers.T).T.reshape(3, *constant.shape)
        (by_mean, by_load, by_between), (by_first, by_first_load, by_first_noise) = (
            measure.gradients(moments) for measure in measures
        )
        share, sums = moments[0], self._sums[:, 1:, None]
        by_features = (products[:, 1:] - sums * mean[:, None]) * (share / within)[:, None]
        by_features -= sums * (by_mean / later)[:, None]
        by_within = share * (scatter / within - later + 1) / (2 * within) + by_between / later
        by_rest = [by_load, 2 * noise * by_within, 2 * liking * by_between]
        by_rest += [-by_first, by_first_load, 2 * first_noise * by_first_noise]
        by_kind = np.concatenate([by_features.transpose(0, 2, 1), np.stack(by_rest, 2)], 2)
        pulls = np.stack([linear, square], 1) @ joint
        gradients = [
            by_kind.reshape(len(joint), -1),
            (pulls[:, 0] - pulls[:, 1] * sense) @ self._sense,
            joint.reshape(len(joint), -1) @ self._population - np.exp(prior) @ self._population,
        ]
        return float((most + np.log(total)).sum()), joint.sum(1), np.hstack(gradients)


class _Measure(NamedTuple):
    """A `value` `[P, M]` that is normal around `load` times the person's sense."""

    value: Floats
    load: Floats
    precision: Floats

    def gradients(self, moments: Floats) -> tuple[Floats, Floats, Floats]:
        """The gradients of its log likelihood, by the value, the load and the variance."""
        value, load, precision = self
        error, with_sense = value * moments[:2] - load * moments[1:]
        squared = value * error - load * with_sense
        by_variance = precision * (precision * squared - moments[0]) / 2
        return -precision * error, precision * with_sense, by_variance


def _features(games: Histories, levels: Floats, estimates: Floats, top: float) -> Floats:
    """`[N, 1 + F]`: the change of level, and what may explain it. A first game's row is 0."""
    last, result = np.roll(levels, 1), np.roll(games.scores, 1) - 0.5
    columns = [
        levels - last,
        np.ones(len(levels)),
        last,
        np.where(result > 0, np.minimum(top - last, 1), 0),
        np.where(result < 0, np.maximum(-top - last, -1), 0),
        estimates - last,
    ]
    return np.where((games.earlier > 0)[:, None], np.stack(columns, 1), 0)


def _estimates(games: Histories, published: Floats, dial: Floats, grid: Floats) -> Floats:
    """`[N]`: each player's level by their earlier results.

    With this among the features, a rule that goes by results leaves their strength nothing to
    explain, even where the other features describe that rule badly.
    """
    estimates, own = np.zeros(len(games.people)), np.interp(grid, published, dial)
    opponents = np.interp(games.levels, np.arange(1, len(dial) + 1), published)
    spread = np.ptp(grid) / 5
    logs = np.tile(-(((grid - grid.mean()) / spread) ** 2) / 2, (len(games.starts), 1))
    for turn in range(games.earlier.max()):
        rows = np.flatnonzero(games.earlier == turn + 1)
        who, odds = games.people[rows], grid - opponents[rows - 1, None]
        logs[who] += games.scores[rows - 1, None] * odds + log_expit(-odds)
        estimates[rows] = softmax(logs[who], axis=1) @ own
    return estimates


def _population(grid: Floats) -> tuple[Floats, Floats]:
    """The log share of each kind and strength: `[M * G]` to start from, and `[M * G, D]` terms.

    The curve may be rough, since a bell in its place bends the ladder wherever people are not
    spread like one. All the kinds share it. Only those with a sense may tilt it: someone's
    results decide whether they resemble the other kind, so that would count their results twice.
    """
    kinds, place = len(_KINDS), np.linspace(-1, 1, len(grid))
    knots = (np.arange(_SPLINES + 4) - 3) * 2 / (_SPLINES - 3) - 1
    splines = BSpline.design_matrix(place, knots, 3, extrapolate=True).toarray()
    curve = np.tile(_ROUGHNESS * splines.cumsum(1)[:, :-1], (kinds, 1))
    sizes = np.kron(np.eye(kinds), np.full((len(grid), 1), 3))
    of_sense = np.kron(_HAS_SENSE[:, None], 4 * np.stack([place, place**2], 1))
    return np.tile(-4 * place**2, kinds), np.hstack([curve, sizes, of_sense])
