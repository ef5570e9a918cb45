"""The fresh games and tests behind a ladder's published figures."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import combinations, product

from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.ladder.panel import OPPONENTS, PANEL
from doublecross.arena.matches.schedule import play_matches, set_up
from doublecross.arena.matches.workers import Workers
from doublecross.arena.progress import Progress
from doublecross.arena.stats.results import MatchResult
from doublecross.env import Agent, Board

Pairing = tuple[str, str]


def yardsticks(targets: Collection[str]) -> list[str]:
    return [bot.name for key, bot in SCRIPTED.items() if key in YARDSTICKS or key in targets]


def rated_pairings(targets: Mapping[str, str]) -> list[Pairing]:
    """The round robin of the levels and the scripted bots."""
    return list(combinations([*targets, *yardsticks(targets.values())], 2))


def panel_pairings(targets: Mapping[str, str]) -> list[Pairing]:
    """The other games that a level is judged by, which do not count towards its rating."""
    rated = yardsticks(targets.values())
    return list(product(targets, [name for name in (*PANEL, "Predictable") if name not in rated]))


def play_pairings(
    bots: Mapping[str, Agent],
    pairings: Sequence[Pairing],
    board: Board,
    games: int,
    seed: tuple[int, ...],
    workers: Workers,
    progress: Progress,
) -> dict[Pairing, MatchResult]:
    matches = set_up({**bots, **OPPONENTS}, pairings, games, board, seed)
    return play_matches(matches, workers, progress)


def measure_skills(
    bots: Mapping[str, Agent], board: Board, workers: Workers
) -> dict[str, dict[str, float]]:
    test = SkillTest.standard(board)
    return dict(
        zip(bots, workers.map(partial(test.measure, b) for b in bots.values()), strict=True)
    )
