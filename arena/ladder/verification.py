"""The fresh games and tests behind a ladder's published figures."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import TYPE_CHECKING

import numpy as np

from doublecross.agents.mixture import quickened
from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.games.habits import (
    ALL_HABITS,
    BLUNDERS_THREE,
    GIFT,
    HABIT_OPPONENTS,
    HABITS,
    count_blunders,
    find_lapses,
)
from doublecross.arena.ladder.config import Criteria, model_of
from doublecross.arena.ladder.panel import OPPONENTS, panel
from doublecross.arena.matches.blocks import Match
from doublecross.arena.matches.schedule import play_matches, set_up
from doublecross.arena.matches.workers import Workers
from doublecross.arena.stats.results import MatchResult
from doublecross.core.progress import Progress
from doublecross.env import Agent, Board

if TYPE_CHECKING:
    from doublecross.agents.network.bot_files import Bot
    from doublecross.agents.network.searcher import SearchingAgent

Pairing = tuple[str, str]

_HABITS_STREAM = 205
_JUDGED_AGAINST, _JUDGES_POSITIONS = ALL_HABITS[BLUNDERS_THREE].opponent, 32


def yardsticks(targets: Collection[str]) -> list[str]:
    return [bot.name for key, bot in SCRIPTED.items() if key in YARDSTICKS or key in targets]


def rated_pairings(targets: Mapping[str, str]) -> list[Pairing]:
    """The round robin of the levels and the scripted bots."""
    return list(combinations([*targets, *yardsticks(targets.values())], 2))


def panel_pairings(targets: Mapping[str, str], criteria: Criteria) -> list[Pairing]:
    """The other games that a level is judged by, which do not count towards its rating."""
    rated, others = yardsticks(targets.values()), [*panel(criteria), "Predictable"]
    models = [(name, model) for name, aim in targets.items() if (model := model_of(aim))]
    pairings = dict.fromkeys([*product(targets, others), *models])
    return [(name, other) for name, other in pairings if other not in rated]


def play_pairings(
    bots: Mapping[str, Agent],
    games: Mapping[Pairing, int],
    board: Board,
    seed: tuple[int, ...],
    workers: Workers,
    progress: Progress,
    guests: Mapping[str, Agent] | None = None,
) -> dict[Pairing, MatchResult]:
    bots = {name: quickened(bot) for name, bot in bots.items()}
    # The bots come first, for their seeds, and last, since one may be called mirror.
    matches = set_up({**bots, **OPPONENTS, **(guests or {}), **bots}, list(games), 1, board, seed)
    return play_matches(
        {k: replace(m, games=games[k]) for k, m in matches.items()}, workers, progress
    )


def measure_skills(
    bots: Mapping[str, Agent], board: Board, workers: Workers
) -> dict[str, dict[str, float]]:
    test = SkillTest.standard(board)
    return dict(
        zip(bots, workers.map(partial(test.measure, b) for b in bots.values()), strict=True)
    )


def measure_habits(
    bots: Sequence[Agent],
    board: Board,
    games: int,
    seed: tuple[int, ...],
    workers: Workers,
    judges: Mapping[int, "SearchingAgent"] | None = None,
) -> list[dict[str, float]]:
    """For each bot, the share of games that show each habit, against that habit's opponent.

    A bot's gifts of three are judged too, if `judges` has one under its index.
    """
    tasks = {}
    for (number, bot), (place, rival) in product(enumerate(bots), enumerate(HABIT_OPPONENTS)):
        match = Match(
            quickened(bot), OPPONENTS[rival], games, board, (*seed, _HABITS_STREAM, number, place)
        )
        judge = judges.get(number) if judges and rival == _JUDGED_AGAINST else None
        tasks[number, rival] = partial(_habits, match, judge)
    shown = dict(zip(tasks, workers.map(tasks.values()), strict=True))
    return [
        {
            key: shown[number, habit.opponent][key]
            for key, habit in ALL_HABITS.items()
            if key in shown[number, habit.opponent]
        }
        for number in range(len(bots))
    ]


def judge_of(top: "Bot") -> "SearchingAgent":
    """Who tells a ladder's sacrifices from its blunders."""
    from doublecross.agents.network.bot_files import main_network  # late, because they need torch
    from doublecross.agents.network.searcher import SearchingAgent

    return SearchingAgent(main_network(top), _JUDGES_POSITIONS)


def _habits(match: Match, judge: "SearchingAgent | None") -> dict[str, float]:
    counts = Counter[str]()
    for first in match.blocks():
        moves = match.play(first).moves
        lapses = find_lapses(match.board, moves, np.arange(len(moves)) % 2)
        counts.update(dict(zip(HABITS, lapses.any(axis=1).sum(axis=0).tolist(), strict=True)))
        if judge:
            counts[BLUNDERS_THREE] += count_blunders(match.board, moves, lapses[..., GIFT], judge)
    return {habit: round(count / match.games, 6) for habit, count in counts.items()}
