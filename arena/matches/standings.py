"""A tournament summed up: its matches, its ratings, and the warnings that go with them."""

from dataclasses import asdict, dataclass

from doublecross.arena.stats.ratings import Rating, Results, connected_groups
from doublecross.arena.stats.sprt import Sprt
from doublecross.env import Board
from doublecross.storage import Document

_FEW_DISTINCT = 0.5
_TOO_FEW_TO_TELL = 10


@dataclass(frozen=True)
class Standings:
    """
    Attributes:
        matches: By the two players' names, each counted for the first.
        first_move: The first-move advantage.
        anchor: The player whose rating is fixed at 1500. Without one, their mean is.
        habits: By name, if they were asked for.
    """

    board: Board
    seed: int
    openings: int
    matches: Results
    ratings: dict[str, Rating]
    first_move: Rating
    anchor: str | None
    sprt: Sprt | None
    habits: dict[str, Document] | None = None

    @property
    def warnings(self) -> list[str]:
        return _warnings(self.matches)

    def to_json(self) -> Document:
        return {
            "board": asdict(self.board),
            "seed": self.seed,
            "openings": self.openings,
            "pairs": pairs_to_json(self.matches),
            "ratings": [{"name": name} | rating.to_json() for name, rating in self.ratings.items()],
            "anchor": self.anchor,
            "first_move": self.first_move.to_json(),
            "groups": connected_groups(self.matches),
            "warnings": self.warnings,
            **({"sprt": self.sprt.to_json()} if self.sprt else {}),
            **({"habits": self.habits} if self.habits else {}),
        }


def pairs_to_json(results: Results) -> list[Document]:
    return [{"a": a, "b": b} | result.to_json() for (a, b), result in results.items()]


def _warnings(results: Results) -> list[str]:
    found = []
    for (a, b), result in results.items():
        for name, count, reason in zip((a, b), result.forfeits, result.reasons, strict=True):
            if count:
                found.append(
                    f"{name} forfeited {count:,} of {result.games:,} games against "
                    f"{b if name == a else a}; in the first it {reason}"
                )
        if result.distinct < _FEW_DISTINCT and result.games >= _TOO_FEW_TO_TELL:
            found.append(
                f"the games of {a} against {b} are nearly all the same ({result.distinct:.0%} "
                "distinct), so they show little; random openings would vary them"
            )
    if len(groups := connected_groups(results)) > 1:
        listed = " | ".join(", ".join(group) for group in groups)
        found.append(
            "the pool is not connected: one side took every point between these groups, so the "
            f"true gaps may be any larger than the ratings show: {listed}"
        )
    return found
