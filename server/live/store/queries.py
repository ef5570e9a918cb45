"""The frequent queries, built once, since building one costs more than running it.

Each reads only open games, or a bounded number of finished ones, through an index of `tables.py`.
"""

from dataclasses import fields

from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    Text,
    bindparam,
    func,
    literal,
    or_,
    select,
    union_all,
)

from ..game import Game
from .tables import games, seeks, tokens, uses, visits

PLAYER, START, RECOVERY = "player", "start", "recovery"  # the uses that are counted
GAME_FIELDS = [each.name for each in fields(Game)]

_PLAYER, _ADDRESS = bindparam("player", type_=Text), bindparam("address", type_=Text)
_KEYS = bindparam("keys", type_=Text, expanding=True)
_SEATS, _LEVELS = (games.c.blue, games.c.red), (games.c.blue_level, games.c.red_level)


def count(table: Table, *where: ColumnElement[bool]) -> Select[int]:
    return select(func.count()).select_from(table).where(*where)


IS_OPEN, _IS_OVER = games.c.reason.is_(None), games.c.reason.is_not(None)
IS_PLAYED = IS_OPEN, games.c.blue.is_not(None), games.c.red.is_not(None)
IS_TIMED = *IS_PLAYED, games.c.bot_seat.is_(None)

GAMES = select(*(games.c[name] for name in GAME_FIELDS))
# The first fields of `Game`, which a store of any format has. They are all that a record needs.
RECORDED = select(*(games.c[name] for name in GAME_FIELDS[: GAME_FIELDS.index("version") + 1]))
BY_IDS = GAMES.where(games.c.id.in_(_KEYS))
# Always locked in the same order, so that two servers never wait for each other.
LOCKED_BY_IDS = BY_IDS.order_by(games.c.id).with_for_update()
VERSIONS = select(games.c.id, games.c.version).where(games.c.id.in_(_KEYS))
SEATED = select(games.c.id, *_SEATS).where(games.c.id.in_(_KEYS))
UPDATE = games.update().where(games.c.id == bindparam("key"))
REMOVE = games.delete().where(games.c.id.in_(_KEYS))

OPEN_GAMES = union_all(*(GAMES.where(seat == _PLAYER, IS_OPEN) for seat in _SEATS))
SOME_FINISHED = [
    # In the order of its index, or PostgreSQL may hope to find a busy player sooner by a scan.
    select(games.c.id)
    .where(seat == _PLAYER, _IS_OVER)
    .order_by(games.c.rated)
    .limit(bindparam("most"))
    for seat in _SEATS
]
# A game is rated once it is decided, which may be before it is over.
RESULTS = union_all(
    *(
        select(games.c.decided, literal(seat), _LEVELS[1 - seat], games.c.winner)
        .where(_SEATS[seat] == _PLAYER, state, games.c.rated)
        .where(games.c.rows == bindparam("rows"), games.c.cols == bindparam("cols"))
        .order_by(games.c.decided.desc())
        .limit(bindparam("most"))
        .subquery()
        .select()
        for seat in (0, 1)
        for state in (IS_OPEN, _IS_OVER)
    )
)

BY_TOKENS = select(tokens.c.token, tokens.c.player).where(tokens.c.token.in_(_KEYS))
VISITS = select(visits.c.game, visits.c.token).where(visits.c.worker == bindparam("worker"))
SEATS_PRESENT = select(visits.c.game, visits.c.seat).where(visits.c.game.in_(_KEYS))
REMOVE_VISIT = visits.delete().where(*(key == bindparam(key.name) for key in visits.primary_key))

USES = count(uses, uses.c.address == _ADDRESS, uses.c.what == bindparam("what"))
_IS_SEEKING = seeks.c.game.is_(None)
USAGE = select(
    count(games, games.c.blue == _PLAYER, IS_OPEN).scalar_subquery()
    + count(games, games.c.red == _PLAYER, IS_OPEN).scalar_subquery()
    + count(seeks, seeks.c.player == _PLAYER, _IS_SEEKING).scalar_subquery(),
    count(
        games, or_(games.c.blue_address == _ADDRESS, games.c.red_address == _ADDRESS)
    ).scalar_subquery()
    + count(seeks, seeks.c.address == _ADDRESS, _IS_SEEKING).scalar_subquery(),
    count(uses, uses.c.address == _ADDRESS, uses.c.what == START).scalar_subquery(),
)
