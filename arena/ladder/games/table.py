"""The games between named players. A closer look at a pair costs only the further games."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from doublecross.agents.mixture import quickened
from doublecross.arena.games import habits
from doublecross.arena.games.habits import ALL_HABITS, BLUNDERS_THREE, HABITS, Flags, Moves
from doublecross.arena.games.symmetry import hash_positions_reached
from doublecross.arena.ladder.games.journal import Journal
from doublecross.arena.ladder.games.panel import OPPONENTS, PREDICTABLE, Pair
from doublecross.arena.matches.blocks import MAX_GAMES, Block, Match
from doublecross.arena.matches.match import Tally
from doublecross.arena.matches.schedule import refuse_broken
from doublecross.arena.stats.results import MatchResult
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent, Board
from doublecross.parallel.workers import Workers
from doublecross.storage import digest

if TYPE_CHECKING:
    from doublecross.agents.network.bot_files import Bot

_JUDGED_AGAINST = ALL_HABITS[BLUNDERS_THREE].opponent
# Positions that the judge's search looks at, for each move that gives three boxes away.
_JUDGES_POSITIONS = 32
_GAMES_TO_JUDGE = 8  # in one task


@dataclass(frozen=True)
class Context:
    """What all the games of one command share. No pair plays more than `most_games`."""

    seed: int
    workers: Workers
    progress: Progress = quietly
    most_games: int = MAX_GAMES
    references: Mapping[str, Agent] = field(default_factory=dict)
    journal: Journal | None = None


class Table:
    """The games of `bots`, against each other and against the fixed opponents.

    Tables of different `streams` share no random numbers.
    """

    def __init__(
        self, context: Context, board: Board, stream: str, bots: Mapping[str, Agent]
    ) -> None:
        self.context, self.board, self.stream, self.bots = context, board, stream, dict(bots)
        self.results: dict[Pair, MatchResult] = {}
        self._tallies: dict[Pair, Tally] = {}
        self._lapses = Counter[tuple[str, str]]()  # the games that show them, by bot and habit
        self._unjudged: dict[str, list[tuple[Moves, Flags]]] = {}
        self._seen: dict[Pair, set[tuple[int, int, int]]] = {}
        self._first_games: dict[Pair, int] = {}

    def games(self, pair: Pair) -> int:
        return self.results[pair].games if pair in self.results else 0

    def play(self, wanted: Mapping[Pair, int], doing: str, done: float | None = None) -> bool:
        """Bring each pair up to so many games. Return whether any had to be played."""
        context, blocks = self.context, []
        for pair, games in wanted.items():
            if (more := min(games, context.most_games) - self.games(pair)) > 0:
                seed = int(digest([context.seed, self.stream, pair, self.games(pair)]), 16)
                self._first_games.setdefault(pair, more)
                a, b = (quickened(self._player(name)) for name in pair)
                match = Match(a, b, more, self.board, seed)
                blocks += [(pair, match, at, self._key(pair, match, at)) for at in match.blocks()]
        journal = context.journal
        tasks = (
            partial(_play, match, first, journal.find(key) if journal and key else None, pair[1])
            for pair, match, first, key in blocks
        )
        for number, (block, lapses) in enumerate(context.workers.map(tasks)):
            pair, _, _, key = blocks[number]
            if journal and key:
                journal.add(key, block)
            self._add(pair, block, lapses)
            context.progress(doing, number / len(blocks) if done is None else done)
        return bool(blocks)

    def judge_gifts(self, names: Iterable[str], top: "Bot") -> bool:
        """Have the search of `top` find these bots' blunders. Return whether it had work to do."""
        tasks = []
        for name in names:
            self._lapses[name, BLUNDERS_THREE] += 0
            gifts, size = self._unjudged.pop(name, []), _GAMES_TO_JUDGE
            tasks += [(name, gifts[at : at + size]) for at in range(0, len(gifts), size)]
        found = self.context.workers.map(partial(_judge, self.board, own, top) for _, own in tasks)
        for (name, _), blunders in zip(tasks, found, strict=True):
            self._lapses[name, BLUNDERS_THREE] += blunders
        return bool(tasks)

    def habits(self, name: str) -> dict[str, float]:
        """The share of its games that show each habit, for those that have been counted."""
        return {
            key: round(self._lapses[name, key] / self.games((name, habit.opponent)), 6)
            for key, habit in ALL_HABITS.items()
            if (name, key) in self._lapses
            and not (key == BLUNDERS_THREE and self._unjudged.get(name))
        }

    def _player(self, name: str) -> Agent:
        return self.bots.get(name) or self.context.references.get(name) or OPPONENTS[name]

    def _key(self, pair: Pair, match: Match, first: int) -> object:
        """What decides a block's games; or None if a player may have changed unnoticed."""
        players = {name: self._player(name) for name in pair}
        known = [
            name if agent is OPPONENTS.get(name) else getattr(agent, "fingerprint", None)
            for name, agent in players.items()
        ]
        return [known, str(self.board), match.seed, match.games, first] if all(known) else None

    def _add(self, pair: Pair, block: Block, lapses: Flags | None) -> None:
        (bot, opponent), tally = pair, self._tallies.setdefault(pair, Tally(self.board))
        tally.add(block)
        self.results[pair] = tally.result
        refuse_broken(pair, tally.result)
        if opponent == PREDICTABLE:  # more games would repeat more, so they are counted in batches
            hashes = hash_positions_reached(self.board, block.moves).tolist()
            seen, batch = self._seen.setdefault(pair, set()), self._first_games[pair]
            before = tally.result.games - len(block)
            seen.update(((before + n) // batch, n % 2, each) for n, each in enumerate(hashes))
            tally.result.distinct = len(seen) / tally.result.games
        if lapses is not None:
            shown = np.asarray(lapses.any(axis=1))
            for key, count in zip(HABITS, shown.sum(axis=0).tolist(), strict=True):
                if HABITS[key].opponent == opponent:
                    self._lapses[bot, key] += count
            if opponent == _JUDGED_AGAINST:
                gave = shown[:, habits.GIFT]
                gifts = zip(block.moves[gave], lapses[gave, :, habits.GIFT], strict=True)
                self._unjudged.setdefault(bot, []).extend(gifts)


def _play(
    match: Match, first: int, saved: Block | None, opponent: str
) -> tuple[Block, Flags | None]:
    block = saved or match.play(first)
    if opponent not in habits.HABIT_OPPONENTS:
        return block, None
    return block, habits.find_lapses(match.board, block.moves, np.arange(len(block)) % 2)


def _judge(board: Board, games: list[tuple[Moves, Flags]], top: "Bot") -> int:
    from doublecross.agents.network.agent import SearchingAgent
    from doublecross.agents.network.bot_files import main_network  # late, because they need torch

    moves, gifts = map(np.stack, zip(*games, strict=True))
    judge = SearchingAgent(main_network(top), _JUDGES_POSITIONS)
    return habits.count_blunders(board, moves, gifts, judge)
