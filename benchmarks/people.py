"""Scripted stand-ins for people, none of which plays as a built-in bot does, and their games."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doublecross.agents import load_agent
from doublecross.agents.policy import evenly, sample
from doublecross.arena.games.records import Record
from doublecross.arena.matches.blocks import Match
from doublecross.env import Agent, Board, Positions
from doublecross.env.features import GIVES, TAKES, describe_lines


@dataclass(frozen=True)
class Person:
    """Each is a chance, at every move.

    Attributes:
        lapses: Of drawing any line at all.
        counts: Of giving away the fewest boxes, once no line is safe.
        sacrifices: Of offering one box while ten safe lines remain.
        deals: Of a double-deal, once no line is safe and at least six boxes are left after it.
    """

    lapses: float
    counts: float
    sacrifices: float = 0
    deals: float = 0
    games_at_once = 2048

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)

    def probabilities(self, positions: Positions) -> NDArray[np.float64]:
        planes, free = describe_lines(positions.board, positions.lines)[0], positions.lines == 0
        takes, gives = planes[:, TAKES] > 0, planes[:, GIVES]
        quiet = free & ~takes
        safe, least = quiet & (gives == 0), gives.min(1, where=quiet, initial=255, keepdims=True)
        policy = _blend(evenly(free), quiet & (gives == least), self.counts)
        policy = _blend(policy, safe, 1)
        policy = _blend(policy, (gives == 1) & (safe.sum(1, keepdims=True) >= 10), self.sacrifices)
        policy = _blend(policy, takes, 1)
        is_late = (np.where(quiet, gives, 9) > 2).sum(1) >= quiet.sum(1) - 1
        can_deal = is_late & (takes.sum(1) == 1) & (free.sum(1) >= 9)
        policy = _blend(policy, quiet & (gives == 2) & can_deal[:, None], self.deals)
        return _blend(policy, free, self.lapses)


def _blend(
    policy: NDArray[np.float64], lines: NDArray[np.bool_], chance: float
) -> NDArray[np.float64]:
    """With that chance it draws one of the lines instead, where there are any."""
    return np.where(
        lines.any(1, keepdims=True), (1 - chance) * policy + chance * evenly(lines), policy
    )


def records(name: str, person: Agent, bot: str, games: int, seed: list[int]) -> list[Record]:
    """Games against a bot, from each seat in turn, as a site would keep them."""
    match, found = Match(person, load_agent(bot), games, Board(), seed), []
    for first in match.blocks():
        for number, moves in enumerate(match.play(first).moves.tolist()):
            players = (bot, name) if number % 2 else (name, bot)
            found.append(replace(Record.of(Board(), moves), players=players, people=(number % 2,)))
    return found


def write_games(path: Path, games: list[Record]) -> None:
    path.write_bytes(b"".join(game.to_row() for game in games))
