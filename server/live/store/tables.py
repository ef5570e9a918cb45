"""The store's tables as they are today. A change here needs a migration, and a new format."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

FORMAT = 2
FORMAT_TABLE = "doublecross_format"

metadata = MetaData()


def _partial_index(name: str, columns: str, condition: str) -> Index:
    where = text(condition)
    return Index(f"ix_games_{name}", *columns.split(), sqlite_where=where, postgresql_where=where)


players = Table(
    "players",
    metadata,
    Column("id", Text, primary_key=True),
    Column("recovery", Text, unique=True),  # a hash
)

# A player has one token, and one more for each use of their recovery code.
tokens = Table(
    "tokens",
    metadata,
    Column("token", Text, primary_key=True),  # a hash
    Column("player", Text, nullable=False, index=True),
)

# Deleted players, for as long as some game still has their name.
deleted = Table("deleted", metadata, Column("player", Text, primary_key=True))

# `Game` explains the columns.
games = Table(
    "games",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    *(Column(name, Text) for name in ("blue", "red", "blue_address", "red_address")),
    *(Column(name, Text) for name in ("invitation", "bundle", "reason", "rematch")),
    *(Column(name, LargeBinary, nullable=False) for name in ("moves", "hinted")),
    *(Column(name, Integer, nullable=False) for name in ("rows", "cols", "mover", "version")),
    *(Column(name, Integer, nullable=False) for name in ("blue_boxes", "red_boxes")),
    *(Column(name, Integer, nullable=False) for name in ("hints", "undos")),
    *(Column(name, Integer) for name in ("seconds", "untold", "bot_seat", "search", "winner")),
    *(Column(name, Double) for name in ("blue_level", "red_level", "decided", "deadline")),
    Column("seed", BigInteger),
    Column("rated", Boolean, nullable=False),
    Column("created", Double, nullable=False),
    Column("due", Double),  # only a finished game with a result has none
    *(Column(name, Integer) for name in ("wait", "rematch_by")),
    Column("rematch_of", Text),
    Column("blue_present", Boolean, nullable=False, server_default=false()),
    Column("red_present", Boolean, nullable=False, server_default=false()),
    # No index of a player's has both open and finished games, so a planner cannot confuse them.
    _partial_index("finished_blue", "blue rated rows cols decided", "reason IS NOT NULL"),
    _partial_index("finished_red", "red rated rows cols decided", "reason IS NOT NULL"),
    _partial_index("open_blue", "blue created", "reason IS NULL"),
    _partial_index("open_red", "red created", "reason IS NULL"),
    _partial_index("between_people", "deadline", "reason IS NULL AND bot_seat IS NULL"),
    _partial_index("blue_address", "blue_address", "blue_address IS NOT NULL"),
    _partial_index("red_address", "red_address", "red_address IS NOT NULL"),
    _partial_index("due", "due", "due IS NOT NULL"),
)

seeks = Table(
    "seeks",
    metadata,
    Column("player", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("address", "board")),
    *(Column(name, Double, nullable=False) for name in ("level", "since", "seen")),
    Column("game", Text),  # the game for which it was withdrawn
)

# What each address has done in the last hour.
uses = Table(
    "uses",
    metadata,
    *(Column(name, Text, nullable=False) for name in ("address", "what")),
    Column("time", Double, nullable=False, index=True),
    Index("ix_uses_address", "address", "what"),
)

# The players who are connected to their games, at each worker.
visits = Table(
    "visits",
    metadata,
    Column("worker", Text, primary_key=True),
    Column("game", Text, primary_key=True, index=True),
    Column("token", Text, primary_key=True),
    Column("seat", Integer, nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seen", Double, nullable=False),
)

# When the upkeep last ran. Format 1 named the table.
heartbeat = Table("pulse", metadata, Column("time", Double, nullable=False))
