"""A changed game, in the form that servers tell each other and their streams."""

from typing import NamedTuple

from ..game import Game
from ..schema import shown

CHANNEL = "doublecross"  # PostgreSQL's; a notice there takes 8,000 bytes, and a game under 1,500


class News(NamedTuple):
    game: str
    version: int
    text: str

    @classmethod
    def of(cls, game: Game) -> "News":
        return cls(game.id, game.version, shown(game).model_dump_json())

    @classmethod
    def parse(cls, notice: str) -> "News":
        game, version, text = notice.split(" ", 2)
        return cls(game, int(version), text)

    def notice(self) -> str:
        return f"{self.game} {self.version} {self.text}"
