"""The store of live games, in SQLite or PostgreSQL."""
