"""People's results, as evidence of their strength and of the bots'.

A game is a coin toss with log odds `person - bot + seat`, and a setting of the dial lies between
its two bots. A person's strength is one of a grid of values, so it is integrated out by a sum.
The `ratings` are the K bots' and then the first-move advantage, all in log odds.

Shapes: N games, P people, C cells (a level and a seat), G points of the grid.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, log_expit

from doublecross.arena.stats.ratings import Floats

_SETTINGS_PER_LEVEL = 20
_FEWEST_FOR_A_HABIT = 4  # games

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Histories:
    """Games, person by person and oldest first. `seats` has 1 for Blue, -1 for Red, or 0."""

    people: Indices  # rising, from 0 and without gaps
    levels: Floats
    seats: Floats
    scores: Floats

    @cached_property
    def starts(self) -> Indices:
        """`[P]`: where each person's games begin."""
        return np.flatnonzero(np.diff(self.people, prepend=-1))

    @cached_property
    def earlier(self) -> Indices:
        """`[N]`: how many games its player had played before each."""
        return np.arange(len(self.people)) - self.starts[self.people]

    def only(self, games: Indices | slice, people: Indices | None = None) -> "Histories":
        """These games, in this order. `people` says anew whose each is."""
        owners = self.people[games] if people is None else people
        numbers = np.cumsum(np.diff(owners, prepend=owners[0]) != 0)
        return Histories(numbers, self.levels[games], self.seats[games], self.scores[games])

    def by_person(self, by_game: Floats) -> Floats:
        return np.add.reduceat(by_game, self.starts)


class Results:
    """The points won and lost in each cell."""

    def __init__(self, games: Histories, count: int, grid: Floats) -> None:
        settings = np.round(games.levels * _SETTINGS_PER_LEVEL)
        cells, self.cell_of = np.unique(3 * settings + games.seats + 1, return_inverse=True)
        shares = shares_on_dial(cells // 3 / _SETTINGS_PER_LEVEL, count)
        self.design, self.grid = np.column_stack([shares, 1 - cells % 3]), grid  # [C, K + 1]
        self.won, self.played = (
            csr_array((each, (games.people, self.cell_of)))  # [P, C]
            for each in (games.scores, np.ones(len(games.scores)))
        )

    def odds(self, ratings: Floats) -> Floats:
        """`[C, G]`: the log odds of a win."""
        return self.grid - (self.design @ ratings)[:, None]

    def likelihood(self, ratings: Floats) -> Floats:
        """`[P, G]`: each person's log likelihood at each strength."""
        odds = self.odds(ratings)
        logs: Floats = self.won @ odds + self.played @ log_expit(-odds)
        return logs

    def chances(self, ratings: Floats, posterior: Floats, games: Histories) -> Floats:
        """`[N]`: the chance of winning each game, averaged over its player's `posterior`."""
        by_cell: Floats = posterior @ expit(self.odds(ratings)).T
        return by_cell[games.people, self.cell_of]

    def within_people(self, chances: Floats, games: Histories) -> Floats:
        """`[K, K]`: the bots' Fisher information, were nothing known of anyone's strength.

        The shortest histories are left out, since they do not show how their players choose.
        """
        counted = np.bincount(games.people)[games.people] >= _FEWEST_FOR_A_HABIT
        variances = np.where(counted, chances * (1 - chances), 0)
        weights = csr_array((variances, (games.people, self.cell_of)))  # [P, C]
        shares = self.design[:, :-1]
        each = weights @ shares
        total: Floats = shares.T * weights.sum(0) @ shares
        explained: Floats = each.T / weights.sum(1).clip(1e-12) @ each
        return total - explained

    def gradients(self, ratings: Floats, posterior: Floats) -> Floats:
        """`[P, K + 1]`: the gradient of `likelihood`, averaged over each person's `posterior`."""
        expected = self.played * (posterior @ expit(self.odds(ratings)).T)
        gradients: Floats = (expected - self.won) @ self.design
        return gradients


def shares_on_dial(levels: Floats, count: int) -> Floats:
    """`[len(levels), K]`: each bot's share in each setting."""
    return np.maximum(1 - abs(levels[:, None] - np.arange(1, count + 1)), 0)
