"""Each player's habits, in the games of a tournament."""

from collections import Counter, defaultdict

import numpy as np

from doublecross.arena.games.habits import HABITS, find_habits
from doublecross.arena.matches.blocks import Block, Match
from doublecross.arena.matches.match import SAMPLED_GAMES
from doublecross.storage import Document


class HabitTally:
    """It looks at the first `SAMPLED_GAMES` of each match."""

    def __init__(self) -> None:
        self._totals: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, names: tuple[str, str], match: Match, first: int, block: Block) -> None:
        if first >= SAMPLED_GAMES:
            return
        for player, name in enumerate(names):
            seats = (np.arange(len(block)) + player) % 2
            counts = find_habits(match.board, block.moves, seats, match.book.length).sum(axis=0)
            self._totals[name].update(dict(zip(HABITS, counts.tolist(), strict=True)))
            gaps = int(abs(block.margins(match.board)).sum())
            self._totals[name].update(games=len(block), gap=gaps)

    def by_player(self) -> dict[str, Document]:
        """The share of its games that show each habit, and the mean `gap` in their scores."""
        return {
            name: {"games": own["games"]}
            | {k: round(own[k] / own["games"], 4) for k in (*HABITS, "gap")}
            for name, own in self._totals.items()
        }
