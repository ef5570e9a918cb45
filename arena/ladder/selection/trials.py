"""The games and tests that selection goes by. None of them counts towards a published figure."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from doublecross.agents.mixture import quickened
from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.games.habits import (
    ALL_HABITS,
    BLUNDERS_THREE,
    GIFT,
    HABIT_OPPONENTS,
    HABITS,
    Flags,
    Moves,
    count_blunders,
    find_lapses,
)
from doublecross.arena.ladder.panel import OPPONENTS
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.verification import judge_of
from doublecross.arena.matches.blocks import Block, Match
from doublecross.arena.matches.schedule import play_matches
from doublecross.arena.matches.workers import Workers
from doublecross.env import Agent, Board

Opponent = Candidate | str
"""Another candidate, or the name of a scripted bot or of a member of the panel."""
Pair = tuple[Candidate, Opponent]

_GAMES_TO_JUDGE = 16  # in one task


def log_odds(score: float) -> float:
    return math.log(score / (1 - score))


@dataclass
class Evidence:
    """Totals of one bot's games against another."""

    games: int = 0
    points: float = 0.0
    boxes: float = 0.0
    blue_points: float = 0.0  # from half of the games

    @property
    def seat_scores(self) -> tuple[float, float]:
        half = self.games / 2 + 1
        return (self.blue_points + 0.5) / half, (self.points - self.blue_points + 0.5) / half

    @property
    def score(self) -> float:
        """Kept from 0 and 1 by one extra drawn game."""
        return (self.points + 0.5) / (self.games + 1)

    @property
    def edge(self) -> float:
        return log_odds(self.score)

    @property
    def variance(self) -> float:
        """Of `edge`."""
        return 1 / ((self.games + 1) * self.score * (1 - self.score))


class Trials:
    """Remembers every result, so that a closer look costs only the further games."""

    def __init__(
        self,
        board: Board,
        practice: SkillTest,
        seed: tuple[int, ...],
        workers: Workers,
        guests: Mapping[str, Agent] | None = None,
    ) -> None:
        self._opponents = OPPONENTS | dict(guests or {})
        self._board, self._practice, self._seed, self._workers = board, practice, seed, workers
        self._evidence: dict[tuple[Opponent, Opponent], Evidence] = defaultdict(Evidence)
        self._skills: dict[Candidate, dict[str, float]] = {}
        self._habits: dict[Pair, Counter[str]] = defaultdict(Counter)
        self._unread: dict[Pair, list[Moves]] = defaultdict(list)
        self._gifts: dict[Pair, list[tuple[Moves, Flags]]] = defaultdict(list)
        self._judged: dict[tuple[Candidate, Candidate], tuple[int, int]] = {}
        self._matches = count()

    def __getitem__(self, pair: Pair) -> Evidence:
        return self._evidence[pair]

    def play(self, pairs: Iterable[Pair], games: int) -> None:
        """See that each pair has played at least `games` games."""
        matches = {}
        for a, b in dict.fromkeys(pairs):
            if a != b and (wanted := games - self[a, b].games) > 0:
                opponent = self._opponents[b] if isinstance(b, str) else quickened(b.agent)
                seed = (*self._seed, next(self._matches))
                matches[a, b] = Match(
                    quickened(a.agent), opponent, wanted + wanted % 2, self._board, seed
                )
        for (a, b), result in play_matches(matches, self._workers, watch=self._keep_moves).items():
            as_blue, as_red = result.by_seat @ (1, 0.5, 0)
            for key, sign in (((a, b), 1), ((b, a), -1)):
                evidence = self._evidence[key]
                evidence.games += result.games
                evidence.points += result.games * (0.5 + sign * (result.score - 0.5))
                evidence.blue_points += as_blue if sign > 0 else result.games / 2 - as_red
                evidence.boxes += result.games * sign * result.margin

    def examine(self, candidates: Iterable[Candidate]) -> None:
        new = [each for each in dict.fromkeys(candidates) if each not in self._skills]
        tasks = (partial(self._practice.measure, candidate.agent) for candidate in new)
        self._skills.update(zip(new, self._workers.map(tasks), strict=True))

    def skills(self, candidate: Candidate) -> dict[str, float]:
        self.examine([candidate])
        return self._skills[candidate]

    def habit(self, candidate: Candidate, habit: str) -> tuple[int, int]:
        """In how many of its games against the habit's opponent it showed that, and of how many."""
        pair = candidate, HABITS[habit].opponent
        self._read(pair)
        return self._habits[pair][habit], self[pair].games

    def blunders(self, candidate: Candidate, top: Candidate) -> tuple[int, int]:
        """As `habit`, for the gifts of three that the search of `top` calls mistakes."""
        pair = candidate, ALL_HABITS[BLUNDERS_THREE].opponent
        self._read(pair)
        gifts, (done, found) = self._gifts[pair], self._judged.get((candidate, top), (0, 0))
        parts = (gifts[n : n + _GAMES_TO_JUDGE] for n in range(done, len(gifts), _GAMES_TO_JUDGE))
        found += sum(self._workers.map(partial(_judge, self._board, p, top) for p in parts))
        self._judged[candidate, top] = len(gifts), found
        return found, self[pair].games

    def _read(self, pair: Pair) -> None:
        if unread := self._unread.pop(pair, None):
            moves = np.concatenate(unread)
            lapses = find_lapses(self._board, moves, np.arange(len(moves)) % 2)
            shown = np.asarray(lapses.any(axis=1))
            self._habits[pair].update(dict(zip(HABITS, shown.sum(axis=0).tolist(), strict=True)))
            gave = shown[:, GIFT]
            self._gifts[pair] += zip(moves[gave], lapses[gave, :, GIFT], strict=True)

    def _keep_moves(self, pair: Pair, _: Match, __: int, block: Block) -> None:
        if pair[1] in HABIT_OPPONENTS:
            self._unread[pair].append(block.moves)


def _judge(board: Board, games: list[tuple[Moves, Flags]], top: Candidate) -> int:
    moves, gifts = map(np.stack, zip(*games, strict=True))
    return count_blunders(board, moves, gifts, judge_of(top.agent))
