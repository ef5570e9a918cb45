"""Every query that live play makes."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Select,
    Table,
    Text,
    bindparam,
    func,
    or_,
    select,
    text,
)

from ....core.board import Board
from ....core.errors import quote
from ..game import DRAW, STRANGER, Game
from ..refusals import NoGameError, NoPlayerError
from .tables import games, players, pulse, seeks, uses

PLAYER, START = "player", "start"  # the uses that are counted

_NAMES = [each.name for each in fields(Game)]
_ID = re.compile("[0-9a-f]{24}")
_MOST_IDS = 5000  # in one query


def _count(table: Table, *where: ColumnElement[bool]) -> Select[int]:
    return select(func.count()).select_from(table).where(*where)


# Building a query costs more than running it, so the frequent ones are built once.
GAMES = select(*(games.c[name] for name in _NAMES))
# Always locked in the same order, so that two servers never wait for each other.
_LOCKED = GAMES.order_by(games.c.id).with_for_update()
_AMONG = games.c.id.in_(bindparam("ids", expanding=True))
_BY_IDS, _LOCKED_BY_IDS = GAMES.where(_AMONG), _LOCKED.where(_AMONG)
_BY_TOKENS = select(players.c.token, players.c.id).where(
    players.c.token.in_(bindparam("tokens", expanding=True))
)
_UPDATE = games.update().where(games.c.id == bindparam("key"))
_DATA_VERSION = text("PRAGMA data_version")
_IS_OPEN = games.c.due > 0, games.c.reason.is_(None)  # the first is for its index
_IS_PLAYED = *_IS_OPEN, games.c.blue.is_not(None), games.c.red.is_not(None)
_IS_TIMED = *_IS_PLAYED, games.c.bot_seat.is_(None)
_PLAYER, _ADDRESS = bindparam("player", type_=Text), bindparam("address", type_=Text)
_IS_THEIRS = or_(games.c.blue == _PLAYER, games.c.red == _PLAYER)
_WITH_STRANGER = _LOCKED.where(_IS_THEIRS, games.c.kind == STRANGER, games.c.reason.is_(None))
_RESULTS = (
    select(games.c.red == _PLAYER, games.c.blue_level, games.c.red_level, games.c.winner)
    .where(_IS_THEIRS, games.c.rated)
    .where(games.c.rows == bindparam("rows"), games.c.cols == bindparam("cols"))
    .order_by(games.c.decided.desc())
    .limit(bindparam("most"))
)
_NEW_PLAYERS = _count(uses, uses.c.address == _ADDRESS, uses.c.what == PLAYER)
_USAGE = select(
    _count(games, _IS_THEIRS, games.c.reason.is_(None)).scalar_subquery()
    + _count(seeks, seeks.c.player == _PLAYER).scalar_subquery(),
    _count(
        games, or_(games.c.blue_address == _ADDRESS, games.c.red_address == _ADDRESS)
    ).scalar_subquery()
    + _count(seeks, seeks.c.address == _ADDRESS).scalar_subquery(),
    _count(uses, uses.c.address == _ADDRESS, uses.c.what == START).scalar_subquery(),
)


class Usage(NamedTuple):
    """A player's open games, an address's, and its starts. A search for a game counts as one."""

    games: int
    address_games: int
    starts: int


class Seek(NamedTuple):
    """Someone who has looked for a stranger `since`, and was last `seen` to ask."""

    player: str
    address: str
    board: str
    level: float
    since: float
    seen: float


def no_player() -> NoPlayerError:
    return NoPlayerError("no player has this token")


def no_game(game_id: str) -> NoGameError:
    return NoGameError(f"there is no game {quote(game_id)}")


class Transaction:
    """With `locks`, a game that it reads is its own until it ends."""

    def __init__(
        self, connection: Connection, clock: Callable[[Connection], float], locks: bool
    ) -> None:
        self._run, self._clock, self._locks = connection.execute, partial(clock, connection), locks
        self.changed: list[Game] = []

    @cached_property
    def now(self) -> float:
        return self._clock()

    # Players

    def players(self, tokens: Collection[str]) -> dict[str, str]:
        return dict(self._run(_BY_TOKENS, {"tokens": list(tokens)}).all())

    def player(self, token: str) -> str:
        if (player := self.players([token]).get(token)) is None:
            raise no_player()
        return player

    def has_player(self, player: str) -> bool:
        return bool(self._run(_count(players, players.c.id == player)).scalar_one())

    def add_player(self, player: str, token: str) -> None:
        self._run(players.insert(), {"id": player, "token": token})

    def remove_player(self, player: str) -> None:
        self.remove_seek(player)
        self._run(players.delete().where(players.c.id == player))

    def results(self, player: str, board: Board, most: int) -> list[tuple[float, float]]:
        """The opponent's level and the player's score in their latest rated games, oldest first."""
        asked = {"player": player, "rows": board.rows, "cols": board.cols, "most": most}
        return [
            (blue if seat else red, 0.5 if winner == DRAW else float(winner == seat))
            for seat, blue, red, winner in reversed(self._run(_RESULTS, asked).all())
        ]

    # Games

    def games(self, ids: Collection[str]) -> dict[str, Game]:
        query = _LOCKED_BY_IDS if self._locks else _BY_IDS
        found = self._games(query, {"ids": [each for each in ids if _ID.fullmatch(each)]})
        return {game.id: game for game in found}

    def find_game(self, game_id: str) -> Game | None:
        return self.games([game_id]).get(game_id)

    def game(self, game_id: str) -> Game:
        if (game := self.find_game(game_id)) is None:
            raise no_game(game_id)
        return game

    def games_of(self, player: str) -> list[Game]:
        return self._games(_LOCKED.where(_IS_THEIRS), {"player": player})

    def game_with_stranger(self, player: str) -> Game | None:
        return next(iter(self._games(_WITH_STRANGER, {"player": player})), None)

    def newer_games(self, versions: Mapping[str, int]) -> list[Game]:
        ids, newer = list(versions), list[Game]()
        for start in range(0, len(ids), _MOST_IDS):
            some = [each for each in ids[start : start + _MOST_IDS] if _ID.fullmatch(each)]
            stored = self._run(select(games.c.id, games.c.version).where(_AMONG), {"ids": some})
            newer += self.games([key for key, n in stored.all() if n > versions[key]]).values()
        return newer

    def others_commits(self) -> int:
        """In SQLite, a number that changes whenever another connection commits."""
        return int(self._run(_DATA_VERSION).scalar_one())

    def add(self, game: Game) -> Game:
        self._run(games.insert(), _row(game))
        self.changed.append(game)
        return game

    def save(self, *changed: Game) -> list[Game]:
        """Returns them as they are stored, each with its next version."""
        saved = [replace(game, version=game.version + 1) for game in changed]
        if saved:
            self._run(_UPDATE, [_row(game, id_as="key") for game in saved])
        self.changed += saved
        return saved

    def remove_games(self, ids: Collection[str]) -> None:
        if ids:
            self._run(games.delete().where(_AMONG), {"ids": list(ids)})

    # Seekers

    def seek_of(self, player: str) -> Seek | None:
        row = self._run(select(seeks).where(seeks.c.player == player)).first()
        return Seek(*row) if row else None

    def seeks(self, board: str, since: float) -> list[Seek]:
        present = select(seeks).where(seeks.c.board == board, seeks.c.seen >= since)
        return [Seek(*row) for row in self._run(present)]

    def add_seek(self, seek: Seek) -> None:
        self._run(seeks.insert(), seek._asdict())

    def remove_seek(self, player: str) -> None:
        self._run(seeks.delete().where(seeks.c.player == player))

    # Limits

    def usage(self, player: str, address: str) -> Usage:
        return Usage(*self._run(_USAGE, {"player": player, "address": address}).one())

    def new_players(self, address: str) -> int:
        return int(self._run(_NEW_PLAYERS, {"address": address}).scalar_one())

    def add_use(self, address: str, what: str) -> None:
        self._run(uses.insert(), {"address": address, "what": what, "time": self.now})

    # Upkeep

    def pulse(self) -> float:
        return float(self._run(select(pulse)).scalar_one())

    def beat(self) -> None:
        self._run(pulse.update(), {"time": self._clock()})  # however long the work before it took

    def has_running_clocks(self) -> bool:
        return self._run(select(games.c.id).where(*_IS_TIMED).limit(1)).first() is not None

    def running_games(self, since: float) -> list[Game]:
        """Those whose mover's clock has run since then, or longer."""
        return self._games(_LOCKED.where(*_IS_TIMED, games.c.deadline - games.c.seconds < since))

    def due_games(self, most: int) -> list[Game]:
        due = select(games.c.id).where(games.c.due <= self.now).limit(most)
        found = self.games(ids).values() if (ids := self._run(due).scalars().all()) else ()
        return [game for game in found if game.due and game.due <= self.now]

    def forget(self, seeks_before: float, uses_before: float) -> None:
        self._run(seeks.delete().where(seeks.c.seen < seeks_before))
        self._run(uses.delete().where(uses.c.time < uses_before))

    def census(self, present: float) -> tuple[int, dict[str, int]]:
        """The seekers who have asked in the last seconds, and the games in progress by bundle."""
        playing = select(games.c.bundle, func.count()).where(*_IS_PLAYED).group_by(games.c.bundle)
        by_bundle = {bundle or "": count for bundle, count in self._run(playing)}
        return self._run(_count(seeks, seeks.c.seen >= self.now - present)).scalar_one(), by_bundle

    def _games(self, query: Executable, values: Mapping[str, Any] | None = None) -> list[Game]:
        return [Game(*row) for row in self._run(query, values).all()]


def _row(game: Game, id_as: str = "id") -> dict[str, Any]:
    row = {name: getattr(game, name) for name in _NAMES}
    row[id_as], row["due"] = row.pop("id"), game.due
    return row
