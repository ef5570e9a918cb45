"""How a long job tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is being done, and what share of that job is finished, from 0 to 1."""


def quietly(doing: str, done: float) -> None:
    """The `Progress` that tells nobody."""
