"""Alembic's scripts. A revision's name is the number of the format that it makes."""
