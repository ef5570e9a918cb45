"""The table of the candidates' games, in which a candidate goes by its fingerprint."""

from collections.abc import Iterable

from doublecross.arena.exam.skills import SkillTest, free_box_misses
from doublecross.arena.ladder.choice.estimate import estimate
from doublecross.arena.ladder.choice.pool import Candidate
from doublecross.arena.ladder.criteria import Figures
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.arena.stats.results import MatchResult
from doublecross.env import Board

Player = Candidate | str
"""A candidate, or a name in the table."""


class Evidence:
    def __init__(self, context: Context, board: Board, opponents: list[str]) -> None:
        self.table, self._opponents = Table(context, board, "selection", {}), opponents
        self._gifts = SkillTest.practice(board, context.seed)
        self.box_misses: dict[Candidate, float] = {}  # of each that has played

    def __getitem__(self, pair: tuple[Player, Player]) -> MatchResult:
        return self.table.results[self._enter(pair[0]), self._enter(pair[1])]

    def play(
        self, pairs: Iterable[tuple[Player, Player]], games: int, doing: str, done: float
    ) -> bool:
        """Play the games that are still missing, and return whether there were any."""
        wanted = {(self._enter(a), self._enter(b)): games for a, b in pairs if a != b}
        return self.table.play(wanted, doing, done)

    def figures(self, untried: Iterable[Candidate] = ()) -> Figures:
        bots = dict.fromkeys(untried) | self.box_misses
        return estimate(self.table, bots, self._opponents)

    def _enter(self, player: Player) -> str:
        if isinstance(player, str):
            return player
        if player not in self.box_misses:
            self.table.bots[player.fingerprint] = player.agent
            self.box_misses[player] = free_box_misses(self._gifts.measure(player.agent))
        return player.fingerprint
