"""Simulated sites, whose people and bots have known ratings. The tests use them too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doublecross.arena.ladder.directory import Ladder
from doublecross.export.runtime.matching import next_level

ELOS = np.array([level.elo for level in Ladder.shipped().levels])
LEVELS = np.arange(1, len(ELOS) + 1)

Game = tuple[int, float, int, float]  # the person, the level, 1 for Blue or -1, and the score


@dataclass
class Person:
    elo: float
    rng: np.random.Generator
    games: list[tuple[float, float]] = field(default_factory=list)  # each level and score

    def guess(self, error: float) -> int:
        """Their own level, give or take so many Elo."""
        return round(np.interp(self.elo + self.rng.normal(0, error), ELOS, LEVELS))

    def step(self, on_win: int, on_loss: int, first: float = 1) -> float:
        if not self.games:
            return first
        level, score = self.games[-1]
        return level + (on_win if score else on_loss)


@cache
def _offered(games: tuple[tuple[float, float], ...]) -> float:
    return next_level(ELOS.tolist(), games)


def _by_a_running_elo(person: Person) -> float:
    """A site's own matching: it starts in the middle, and moves less with each game."""
    moves = (600 * (score - 0.5) / n**0.5 for n, (_, score) in enumerate(person.games, 1))
    return round(float(np.interp(1200 + sum(moves), ELOS, LEVELS)), 1)


def _after_two_alike(person: Person) -> float:
    alike = len(person.games) > 1 and person.games[-1] == person.games[-2]
    return person.step(int(alike), -int(alike), first=2)


def _loyal(person: Person) -> float:
    return person.step(0, 0) if person.games and person.rng.random() < 0.7 else person.guess(250)


def _by_both(person: Person) -> float:
    return person.step(1, -1, 2) if person.rng.random() < 0.6 else person.guess(300)


def _with_a_liking(person: Person) -> float:
    """For games that are always easier or harder than their own level, by up to 400 Elo."""
    return Person(person.elo + 800 * (person.elo % 1 - 0.5), person.rng).guess(250)


HABITS: dict[str, Callable[[Person], float]] = {
    "near their own level": lambda person: person.guess(250),
    "by next_level": lambda person: _offered(tuple(person.games)),
    "up on a win": lambda person: person.step(1, 0),
    "up on a win, down on a loss": lambda person: person.step(1, -1),
    "up and down from a guess": lambda person: person.step(1, -1, person.guess(400)),
    "up or down after two alike": _after_two_alike,
    "near, and seldom changing": _loyal,
    "near, with a liking": _with_a_liking,
    "one level only": lambda person: person.step(0, 0, _with_a_liking(person)),
    "at random": lambda person: int(person.rng.choice(LEVELS)),
    "by a running Elo": _by_a_running_elo,
    "partly by results, partly near": _by_both,
}
USUAL = list(HABITS)[:4]


def play_site(
    habits: Sequence[str],
    seed: int,
    *,
    true: NDArray[np.float64] = ELOS,
    people: int = 500,
    games: int = 12,
    bell: bool = False,
) -> tuple[NDArray[np.float64], list[Game]]:
    """The people's ratings, and their games in order. They take the `habits` in turn.

    They are spread evenly over the ladder, or with `bell` around 1,200 Elo. Blue is worth 25.
    """
    rng = np.random.default_rng(seed)
    even = rng.uniform(ELOS[0] - 100, ELOS[-1] + 100, people)
    elos = rng.normal(1200, 500, people) if bell else even
    everyone, played = [Person(elo, rng) for elo in elos], []
    for _ in range(games):
        for number, person in enumerate(everyone):
            level = min(max(HABITS[habits[number % len(habits)]](person), 1), len(ELOS))
            seat = 1 if rng.random() < 0.5 else -1
            gap = person.elo - np.interp(level, LEVELS, true) + 25 * seat
            score = float(rng.random() < 1 / (1 + 10 ** (-gap / 400)))
            person.games.append((level, score))
            played.append((number, level, seat, score))
    return elos, played


def write_log(path: Path, games: Sequence[Game]) -> Path:
    seats = {1: "blue", -1: "red"}
    rows = (f"p{n},level{level:g},{seats[seat]},{score:g}\n" for n, level, seat, score in games)
    path.write_text("player,bot,seat,result\n" + "".join(rows))
    return path
