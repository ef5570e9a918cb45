"""A store's finished games, as game records."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from ....core.errors import DoublecrossError
from ....core.rules import SEATS
from ..game import DRAW, Game
from .formats import stored_format
from .queries import RECORDED
from .snapshots import snapshot
from .tables import games

_AT_ONCE = 1000
_FORFEITS = {"resigned": "resigned", "time": "ran out of time", "boxes": "was beaten"}


def read_records(name: str) -> Iterator[bytes]:
    """One row for each game that has ended with a result, in the order of their results."""
    finished = RECORDED.where(games.c.reason.is_not(None), games.c.winner.is_not(None))
    query = finished.order_by(games.c.decided, games.c.id).execution_options(yield_per=_AT_ONCE)
    with snapshot(name) as connection:
        if stored_format(connection) is None:
            raise DoublecrossError("no server has kept games in it")
        for row in connection.execute(query):
            yield json.dumps(_record(Game(*row)), separators=(",", ":")).encode() + b"\n"


def _record(game: Game) -> dict[str, Any]:
    winner = DRAW if game.winner is None else game.winner
    time = datetime.fromtimestamp(game.decided or game.created, UTC)
    record: dict[str, Any] = {
        "format": 1,
        "rows": game.rows,
        "cols": game.cols,
        "blue": game.blue,
        "red": game.red,
        "people": [name for seat, name in enumerate(SEATS) if seat != game.bot_seat],
        "winner": (*SEATS, "draw")[winner],
        "score": game.score,
        "opening": 0,
        "moves": list(game.moves),
        "game": game.id,
        "time": time.isoformat(timespec="milliseconds"),
        "refereed": True,
    }
    if game.out_of_time is not None:
        record["out_of_time"] = SEATS[game.out_of_time]
    if len(game.moves) < game.board.num_lines and winner != DRAW:
        reason = "boxes" if winner == game.out_of_time else str(game.reason)
        record["forfeit"] = {"seat": SEATS[1 - winner], "reason": _FORFEITS[reason]}
    if game.bot_seat is not None:
        record |= {"bundle": game.bundle, "seed": game.seed, "search": game.search or 0}
        record |= {"hints": game.hints, "hinted": list(game.hinted), "undos": game.undos}
    return record
