"""A changed game, in the form that servers tell each other and their streams."""

from typing import NamedTuple

from ..game import Game
from ..schema import shown

CHANNEL = "doublecross"  # of PostgreSQL's notices
_NOTICE_BYTES = 8000  # its limit; the largest game takes under 1,500


class News(NamedTuple):
    game: str
    version: int
    text: str

    @classmethod
    def of(cls, game: Game) -> "News":
        return cls(game.id, game.version, shown(game).model_dump_json())


def to_notices(news: list[News]) -> list[str]:
    """Pack the news into few notices, since each one costs every server some work."""
    notices = [""]
    for each in news:
        line = f"{each.game} {each.version} {each.text}\n"
        if len((notices[-1] + line).encode()) >= _NOTICE_BYTES:
            notices.append("")
        notices[-1] += line
    return notices


def from_notice(notice: str) -> list[News]:
    lines = (line.split(" ", 2) for line in notice.split("\n")[:-1])
    return [News(game, int(version), text) for game, version, text in lines]
