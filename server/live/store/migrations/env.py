"""Alembic runs this, inside the transaction that `formats.py` hands it."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
