"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision, down_revision = "1", None


def upgrade() -> None:
    op.create_table("players", _key("id"), sa.Column("token", sa.Text, nullable=False, unique=True))
    op.create_table(
        "games",
        _key("id"),
        *_required(sa.Text, "kind"),
        *_optional(sa.Text, "blue red blue_address red_address invitation bundle reason rematch"),
        *_required(sa.LargeBinary, "moves hinted"),
        *_required(sa.Integer, "rows cols mover version blue_boxes red_boxes hints undos"),
        *_optional(sa.Integer, "seconds untold bot_seat search winner"),
        *_optional(sa.BigInteger, "seed"),
        *_required(sa.Boolean, "rated"),
        *_required(sa.Double, "created"),
        *_optional(sa.Double, "blue_level red_level decided deadline due"),
    )
    for column in "blue", "red", "blue_address", "red_address", "due":
        op.create_index(f"ix_games_{column}", "games", [column])
    op.create_table(
        "seeks",
        _key("player"),
        *_required(sa.Text, "address board"),
        *_required(sa.Double, "level since seen"),
    )
    op.create_table("uses", *_required(sa.Text, "address what"), *_required(sa.Double, "time"))
    op.create_index("ix_uses_address", "uses", ["address", "what"])
    op.create_index("ix_uses_time", "uses", ["time"])
    op.bulk_insert(op.create_table("pulse", *_required(sa.Double, "time")), [{"time": 0.0}])


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, primary_key=True)


def _required(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names.split()]
