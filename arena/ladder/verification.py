"""The fresh games and tests behind a ladder's published figures."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import combinations, product

import numpy as np

from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.arena.exam.habits import HABITS, find_habits
from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.ladder.config import Criteria
from doublecross.arena.ladder.panel import OPPONENTS, panel
from doublecross.arena.matches.blocks import Match
from doublecross.arena.matches.schedule import play_matches, set_up
from doublecross.arena.matches.workers import Workers
from doublecross.arena.stats.results import MatchResult
from doublecross.core.progress import Progress
from doublecross.env import Agent, Board

Pairing = tuple[str, str]

_HABITS_STREAM = 205


def yardsticks(targets: Collection[str]) -> list[str]:
    return [bot.name for key, bot in SCRIPTED.items() if key in YARDSTICKS or key in targets]


def rated_pairings(targets: Mapping[str, str]) -> list[Pairing]:
    """The round robin of the levels and the scripted bots."""
    return list(combinations([*targets, *yardsticks(targets.values())], 2))


def panel_pairings(targets: Mapping[str, str], criteria: Criteria) -> list[Pairing]:
    """The other games that a level is judged by, which do not count towards its rating."""
    rated, others = yardsticks(targets.values()), [*panel(criteria), "Predictable"]
    return list(product(targets, [name for name in others if name not in rated]))


def play_pairings(
    bots: Mapping[str, Agent],
    pairings: Sequence[Pairing],
    board: Board,
    games: int,
    seed: tuple[int, ...],
    workers: Workers,
    progress: Progress,
) -> dict[Pairing, MatchResult]:
    # The bots come first, for their seeds, and last, since one may be called mirror.
    matches = set_up({**bots, **OPPONENTS, **bots}, pairings, games, board, seed)
    return play_matches(matches, workers, progress)


def measure_skills(
    bots: Mapping[str, Agent], board: Board, workers: Workers
) -> dict[str, dict[str, float]]:
    test = SkillTest.standard(board)
    return dict(
        zip(bots, workers.map(partial(test.measure, b) for b in bots.values()), strict=True)
    )


def measure_habits(
    bots: Sequence[Agent], board: Board, games: int, seed: tuple[int, ...], workers: Workers
) -> list[dict[str, float]]:
    """For each bot, the share of games that show each habit, against that habit's opponent."""
    rivals = list(dict.fromkeys(habit.opponent for habit in HABITS.values()))
    matches = {
        (number, rival): Match(
            bot,
            OPPONENTS[rival],
            games,
            board,
            (*seed, _HABITS_STREAM, number, rivals.index(rival)),
        )
        for number, bot in enumerate(bots)
        for rival in rivals
    }
    tasks = (partial(_habits, match) for match in matches.values())
    shown = dict(zip(matches, workers.map(tasks), strict=True))
    return [
        {key: shown[number, habit.opponent][key] for key, habit in HABITS.items()}
        for number in range(len(bots))
    ]


def _habits(match: Match) -> dict[str, float]:
    counts = np.zeros(len(HABITS))
    for first in match.blocks():
        moves = match.play(first).moves
        counts += find_habits(match.board, moves, np.arange(len(moves)) % 2).sum(axis=0)
    return dict(zip(HABITS, (counts / match.games).round(6).tolist(), strict=True))
