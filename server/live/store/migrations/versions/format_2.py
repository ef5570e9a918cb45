"""Presence, recovery codes, offers that can be declined, and indexes that skip finished games."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "2", "1"

_DEFAULT_WAIT = 3600  # format 1 kept no invitation's length once a friend had joined


def upgrade() -> None:
    _move_tokens()
    _add_presence()
    op.add_column("seeks", sa.Column("game", sa.Text))
    op.add_column("games", sa.Column("wait", sa.Integer))
    op.add_column("games", sa.Column("rematch_of", sa.Text))
    op.add_column("games", sa.Column("rematch_by", sa.Integer))
    _link_rematches()
    _time_open_games()
    _replace_indexes()


def _move_tokens() -> None:
    op.create_table(
        "tokens",
        sa.Column("token", sa.Text, primary_key=True),
        sa.Column("player", sa.Text, nullable=False, index=True),
    )
    op.execute("INSERT INTO tokens (token, player) SELECT token, id FROM players")
    op.drop_table("players")  # SQLite cannot drop a unique column
    op.create_table(
        "players",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("recovery", sa.Text, unique=True),
    )
    op.execute("INSERT INTO players (id) SELECT player FROM tokens")
    op.create_table("deleted", sa.Column("player", sa.Text, primary_key=True))


def _add_presence() -> None:
    for name in "blue_present", "red_present":
        op.add_column(
            "games", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("seen", sa.Double, nullable=False),
    )
    op.create_table(
        "visits",
        sa.Column("worker", sa.Text, primary_key=True),
        sa.Column("game", sa.Text, primary_key=True, index=True),
        sa.Column("token", sa.Text, primary_key=True),
        sa.Column("seat", sa.Integer, nullable=False),
    )


def _link_rematches() -> None:
    """An offer's free seat is the one that its maker had in the finished game."""
    following = "FROM games AS later WHERE later.id = games.rematch"
    op.execute(
        "UPDATE games SET rematch = NULL, version = version + 1 WHERE rematch IS NOT NULL AND NOT "
        f"EXISTS (SELECT 1 {following} AND (later.reason IS NULL OR later.winner IS NOT NULL))"
    )
    links = op.get_bind().execute(
        sa.text(
            "SELECT games.id, later.id, later.blue, later.red FROM games "
            "JOIN games AS later ON later.id = games.rematch WHERE later.reason IS NULL"
        )
    )
    for old, new, *players in links.all():
        values = {"old": old, "new": new, "by": players.index(None) if None in players else None}
        for change in "rematch_of = :old WHERE id = :new", "rematch_by = :by WHERE id = :old":
            op.get_bind().execute(sa.text(f"UPDATE games SET {change}"), values)


def _time_open_games() -> None:
    """Friends who have not both drawn a line now have as long as an invitation lasts."""
    friends = "kind = 'friend' AND reason IS NULL"
    op.execute(
        "UPDATE games SET wait = CASE WHEN blue IS NULL OR red IS NULL "
        f"THEN round(deadline - created) ELSE {_DEFAULT_WAIT} END WHERE {friends}"
    )
    later = "deadline - seconds + wait"
    op.execute(
        f"UPDATE games SET deadline = {later}, due = {later}, version = version + 1 "
        f"WHERE {friends} AND blue IS NOT NULL AND red IS NOT NULL "
        "AND rematch_of IS NULL AND length(moves) < 2"
    )


def _replace_indexes() -> None:
    for column in "blue", "red", "blue_address", "red_address", "due":
        op.drop_index(f"ix_games_{column}")
    for seat in "blue", "red":
        columns = [seat, "rated", "rows", "cols", "decided"]
        _partial_index(f"finished_{seat}", columns, "reason IS NOT NULL")
        _partial_index(f"open_{seat}", [seat, "created"], "reason IS NULL")
    for column in "blue_address", "red_address", "due":
        _partial_index(column, [column], f"{column} IS NOT NULL")
    _partial_index("between_people", ["deadline"], "reason IS NULL AND bot_seat IS NULL")


def _partial_index(name: str, columns: list[str], condition: str) -> None:
    where = sa.text(condition)
    op.create_index(
        f"ix_games_{name}", "games", columns, sqlite_where=where, postgresql_where=where
    )
