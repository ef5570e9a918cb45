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
)

FORMAT = 1
FORMAT_TABLE = "doublecross_format"

metadata = MetaData()

players = Table(
    "players",
    metadata,
    Column("id", Text, primary_key=True),
    Column("token", Text, nullable=False, unique=True),  # a hash
)

# `Game` explains the columns.
games = Table(
    "games",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    *(Column(name, Text, index=True) for name in ("blue", "red", "blue_address", "red_address")),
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
    Column("due", Double, index=True),  # only a finished game with a result has none
)

seeks = Table(
    "seeks",
    metadata,
    Column("player", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("address", "board")),
    *(Column(name, Double, nullable=False) for name in ("level", "since", "seen")),
)

# What each address has done in the last hour.
uses = Table(
    "uses",
    metadata,
    *(Column(name, Text, nullable=False) for name in ("address", "what")),
    Column("time", Double, nullable=False, index=True),
    Index("ix_uses_address", "address", "what"),
)

pulse = Table("pulse", metadata, Column("time", Double, nullable=False))
