"""Making a store, checking its format, and bringing it up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, column, inspect, select, table

from ....core.errors import DoublecrossError, quote
from .database import Access, Database
from .tables import FORMAT, FORMAT_TABLE, metadata

_SECONDS_TO_MIGRATE = 600


def prepare(name: str) -> None:
    """Create or migrate the store before a server starts. Several servers may do this at once."""
    database = Database(name, create=True)
    with database.used_once():
        _allow_for_a_migration(database)
        with database.transaction(Access.ALONE) as connection:
            found = stored_format(connection)
            others = set(inspect(connection).get_table_names())
            if found is None and (others & set(metadata.tables) if database.is_shared else others):
                raise DoublecrossError("it holds another program's tables: give it a new database")
            if found != FORMAT:
                migrate(connection, FORMAT)
        if not database.is_shared:  # so that a reader, such as a backup, never holds up a move
            with database.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _allow_for_a_migration(database: Database) -> None:
    """Allow long waits: another server may be migrating, which is slow on a large store."""
    with database.transaction(Access.READ) as connection:  # the pool's one connection
        if stored_format(connection) not in (None, FORMAT):
            setting = "SET lock_timeout" if database.is_shared else "PRAGMA busy_timeout"
            connection.exec_driver_sql(f"{setting} = {1000 * _SECONDS_TO_MIGRATE}")


def stored_format(connection: Connection) -> int | None:
    """None if this is no store. One that is too new is refused."""
    if not inspect(connection).has_table(FORMAT_TABLE):
        return None
    found = str(connection.scalar(select(column("version_num")).select_from(table(FORMAT_TABLE))))
    if found not in [str(n) for n in range(1, FORMAT + 1)]:
        raise DoublecrossError(
            f"it has format {quote(found)}, and this release reads up to {FORMAT}: upgrade"
        )
    return int(found)


def migrate(connection: Connection, to_format: int) -> None:
    config = Config(attributes={"connection": connection, "version_table": FORMAT_TABLE})
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    command.upgrade(config, str(to_format))
